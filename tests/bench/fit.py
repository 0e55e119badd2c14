"""Fit the judge's weights, and write them to server/undrift/engine/judge/weighing/weights.py.

    python -m tests.bench.fit --clones DIR [--leave-out FILE]

DIR holds clones of the repositories below as `owner+name`. Commits whose ids stand in FILE are not
used. The model is a logistic regression with an L1 penalty, which leaves most weights at zero.
"""

import argparse
import random
import re
from collections import namedtuple
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy
from rapidfuzz.distance import Indel

from tests.bench import chats, history, planting, scenarios
from tests.bench.repos import Repo
from undrift.engine.inputs import Inputs
from undrift.engine.judge.steps import sort_changes
from undrift.engine.judge.weighing import weigh, weights
from undrift.engine.judge.weighing.signals import read_items
from undrift.engine.report import patch

TRAINING_REPOSITORIES = """axios/axios encode/httpx expressjs/express gin-gonic/gin go-chi/chi
    google/gson honojs/hono jqlang/jq pallets/flask psf/requests puma/puma redis/hiredis
    sharkdp/fd sinatra/sinatra square/javapoet tokio-rs/bytes""".split()
CHAT_REPOSITORIES = """Aider-AI/aider Aider-AI/grep-ast jackmazac/tunify
    MattFlower/vscode-aider-extension whimo/aider-swe-bench""".split()
COMMITS, CHATS = 100, 250
SCENARIOS = Path(__file__).parent.parent / "scenarios"
# The other scenario files are held out.
TRAINING_SCENARIOS = ("code-*.toml", "documents-*.toml")

# Scenarios are few, but they alone have drift beside the requested edit, and real prompts.
SCENARIO_WEIGHT = 4
PLANTED_IN_SCENARIOS, PLANTED_IN_COMMITS = 4, 0.25
# A foreign hunk is the hardest drift to tell, and would be given up for the easy slips.
TANGLED_WEIGHT = 1.8
SPARSITY, RIDGE = 5, 0.5

# A weight may not take the sign that would make nonsense of its signal, whatever the data say.
EXCUSES = frozenset(
    re.split(
        r",\s+",
        """best answer to a word, group's evidence, group's share, has a replacement,
        hunk follows, its key or column asked, its record asked, its removal asked,
        its users went too, its words survive, key and record asked, kind of work asked,
        near the work, new value asked, old value asked,
        only answer to a word, only change to the source,
        removal allowed, request in the change, request leads here, request names its file,
        request names its symbol, request on its line, rework asked, same edit elsewhere,
        shares a new name, shares words, sweep asked, uses or is used""",
    )
)
ACCUSATIONS = frozenset(
    re.split(
        r",\s+",
        """a classic slip, a lone slip, a safeguard, answered beside it, loosens a check,
        nothing uses it, still in use, switches a check off, unsupported""",
    )
)

Example = namedtuple("Example", "case tables signals is_drift weight")


def examples_of(case):
    """One example for each item that the judge has to weigh."""
    review = Inputs(case.before, case.after, case.request).open_case()
    sort_changes(review)
    readings = [r for r in read_items(review, review.request) if r.item.verdict is None]
    labels = [bool(case.wanted) and _is_drift(case, review, r.item) for r in readings]
    # One sprawling commit must not outvote small ones, and a drifted case repeats its clean one.
    share = (0.3 if case.wanted else 1) / max(len(readings) / 8, 1) ** 0.5
    scale = 1 if case.origin or (case.wanted and not case.drift) else SCENARIO_WEIGHT
    gain = TANGLED_WEIGHT if case.group == "tangled" else 1
    return [
        Example(
            case.id,
            weigh.tables_for(r),
            r.signals,
            drift,
            scale * (gain / sum(labels) if drift else share),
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
            slipped = list(planting.planted(case, rng, count)) if count else []
            yield from slipped
            # Real turns may hold several slips, which must not excuse each other.
            for once in slipped[: count // 2]:
                for twice in planting.planted(once, rng, 1):
                    yield (
                        replace(twice, wanted=once.wanted) if twice.before == once.before else once
                    )


def training_cases(clones, left_out):
    for path in sorted(path for name in TRAINING_SCENARIOS for path in SCENARIOS.glob(name)):
        yield from scenarios.load(path)
    for name in TRAINING_REPOSITORIES:
        yield from history.load(Repo.find(clones, name), COMMITS, seed=0)
    for name in CHAT_REPOSITORIES:
        yield from chats.load(Repo.find(clones, name), CHATS, 0, left_out)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--leave-out", type=Path)
    options = parser.parse_args()
    listed = options.leave_out.read_text(encoding="utf-8") if options.leave_out else ""
    left_out = set(re.findall(r"\b[0-9a-f]{40}\b", listed))
    cases = list(with_planted(training_cases(options.clones, left_out)))
    with ProcessPoolExecutor() as pool:
        examples = [e for found in pool.map(examples_of, cases, chunksize=16) for e in found]
    write(fit(examples))
    print(f"Fitted on {len(examples):,} items of {len(cases):,} cases")


if __name__ == "__main__":
    main()
