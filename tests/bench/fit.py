"""Fit the judge's weights, and write them to server/undrift/engine/judge/weights.py.

    python -m tests.bench.fit --clones DIR

DIR holds clones of TRAINING_REPOSITORIES as `owner+name`. The model is a logistic regression: a
weight for each signal that all columns share, plus a more heavily penalised one for each column.
"""

import argparse
import random
from collections import namedtuple
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy
from rapidfuzz.distance import Indel

from tests.bench import history, planting, scenarios
from tests.bench.repos import Repo
from undrift.engine import patch
from undrift.engine.inputs import Inputs
from undrift.engine.judge import weigh, weights
from undrift.engine.judge.signals import read_items
from undrift.engine.judge.steps import sort_changes

TRAINING_REPOSITORIES = """axios/axios encode/httpx expressjs/express gin-gonic/gin go-chi/chi google/gson
    honojs/hono jqlang/jq pallets/flask psf/requests puma/puma redis/hiredis sharkdp/fd
    sinatra/sinatra square/javapoet tokio-rs/bytes""".split()
COMMITS = 100
SCENARIOS = Path(__file__).parent.parent / "scenarios"
TRAINING_SCENARIOS = ("code-1.toml", "code-2.toml", "code-3.toml")

# Scenarios are few, but they alone have drift beside the requested edit, and real prompts.
SCENARIO_WEIGHT = 4
PLANTED_IN_SCENARIOS, PLANTED_IN_COMMITS = 4, 0.25
SPARSITY, RIDGE = 4, 0.5

# A weight may not take the sign that would make nonsense of its signal, whatever the data say.
EXCUSES = {
    *(
        "request in the change",
        "request on its line",
        "request names its symbol",
        "request leads here",
    ),
    *("request names its file", "best answer to a word", "kind of work asked", "rework asked"),
    *(
        "sweep asked",
        "removal allowed",
        "its removal asked",
        "shares a new name",
        "uses or is used",
    ),
    *("same edit elsewhere", "shares words", "near the work", "hunk follows", "group's share"),
    *(
        "group's evidence",
        "its words survive",
        "has a replacement", "new value asked", "old value asked", "its key or column asked", "its record asked", "key and record asked",
        "its users went too",
        "only change to the source",
    ),
}
ACCUSATIONS = {
    "switches a check off",
    "loosens a check",
    "a safeguard",
    "still in use",
    "unsupported",
    "nothing uses it",
    "answered beside it",
    "a classic slip",
    "a lone slip",
}

Example = namedtuple("Example", "case tables signals is_drift weight")


def examples_of(case):
    """One example for each item that the judge has to weigh."""
    review = Inputs(case.before, case.after, case.request).open_case()
    sort_changes(review)
    readings = [r for r in read_items(review, review.request) if r.item.verdict is None]
    labels = [bool(case.wanted) and _is_drift(case, review, r.item) for r in readings]
    # One sprawling commit must not outvote many small ones, and a drifted case repeats its clean one.
    share = (0.3 if case.wanted else 1) / max(len(readings) / 8, 1) ** 0.5
    scale = 1 if case.origin or (case.wanted and not case.drift) else SCENARIO_WEIGHT
    return [
        Example(
            case.id,
            weigh.tables_for(r),
            r.signals,
            drift,
            scale * (1 / sum(labels) if drift else share),
        )
        for r, drift in zip(readings, labels, strict=True)
    ]


def _is_drift(case, review, item):
    """Whether reverting the item brings the files closer to what was wanted."""
    undo = patch.Patch(tuple(item.edits))
    reverted = patch.apply([undo], review.diff.blocks, case.before, case.after)
    now, then = (
        sum(Indel.distance(files.get(p, b""), case.wanted.get(p, b"")) for p in undo.paths)
        for files in (case.after, reverted)
    )
    return then < now


def fit(examples):
    """Each table's weights. Most come out as zero, and are left out."""
    keys, inputs = design(examples)
    labels, importance = numpy.array([(e.is_drift, e.weight) for e in examples]).T
    fitted = sparse_logistic_regression(inputs, labels, importance, keys)
    tables = {}
    for (table, signal), weight in zip(keys, fitted.round(1), strict=True):
        if weight:
            tables.setdefault(table, {})[signal] = weight
    return tables


def design(examples):
    """A column for each signal in each table."""
    keys = sorted(
        {(t, s) for e in examples for t in e.tables for s, value in e.signals.items() if value}
    )
    columns = {key: number for number, key in enumerate(keys)}
    inputs = numpy.zeros((len(examples), len(keys)))
    for row, example in zip(inputs, examples, strict=True):
        for signal, value in example.signals.items():
            for table, share in example.tables.items() if value else ():
                row[columns[table, signal]] = share * value
    return keys, inputs


def sparse_logistic_regression(inputs, labels, importance, keys):
    """Newton steps, each solved by coordinate descent under the L1 penalty and the sign limits."""
    fitted = numpy.zeros(len(keys))
    highest = [0 if signal in EXCUSES else numpy.inf for _, signal in keys]
    lowest = [0 if signal in ACCUSATIONS else -numpy.inf for _, signal in keys]
    cost = [SPARSITY * (0.5 if table in ("any", "document") else 1) for table, _ in keys]
    for _ in range(8):
        chance = 1 / (1 + numpy.exp(-inputs @ fitted))
        slope = inputs.T @ (importance * (chance - labels)) + RIDGE * fitted
        curve = (inputs.T * (importance * chance * (1 - chance))) @ inputs + RIDGE * numpy.eye(
            len(keys)
        )
        for n in [*range(len(keys))] * 60:
            free = fitted[n] - slope[n] / curve[n, n]
            shrunk = numpy.sign(free) * max(abs(free) - cost[n] / curve[n, n], 0)
            if step := min(max(shrunk, lowest[n]), highest[n]) - fitted[n]:
                fitted[n] += step
                slope += step * curve[n]
    return fitted


def write(tables):
    lines = [
        '"""What each signal adds to the log-odds that an item is drift.',
        "",
        "Written by tests/bench/fit.py. `weigh.tables_for` says which tables an item is scored by.",
        '"""',
        "",
        "WEIGHTS = {",
    ]
    for table, row in tables.items():
        ranked = sorted(row.items(), key=lambda entry: -entry[1])
        lines += [f'    "{table}": {{', *(f'        "{s}": {w:.1f},' for s, w in ranked), "    },"]
    Path(weights.__file__).write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


def with_planted(cases):
    """The cases, and more drift planted in the clean ones."""
    for case in cases:
        yield case
        if not case.drift:
            rng = random.Random(case.id)
            count = (
                rng.random() < PLANTED_IN_COMMITS
                if case.group == "commit"
                else PLANTED_IN_SCENARIOS
            )
            yield from planting.planted(case, rng, count) if count else ()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clones", type=Path, required=True)
    clones = parser.parse_args().clones
    cases = [case for name in TRAINING_SCENARIOS for case in scenarios.load(SCENARIOS / name)]
    for name in TRAINING_REPOSITORIES:
        cases += history.load(Repo.find(clones, name), COMMITS, seed=0)
    with ProcessPoolExecutor() as pool:
        examples = [e for found in pool.map(examples_of, cases, chunksize=16) for e in found]
    write(*fit(examples))
    print(f"Fitted on {len(examples):,} items of {len(cases):,} cases")


if __name__ == "__main__":
    main()
