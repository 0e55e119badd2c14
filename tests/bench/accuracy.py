"""Measure undrift's judgement on its suites, on scenario files or on any git repository.

    python -m tests.bench.accuracy real-turns code-tasks document-tasks wiped --clones DIR

docs/accuracy.md explains the cases and the figures.
"""

import argparse
import random
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError

from tests.bench import history, hooked, real_turns, scenarios, scoring, tasks
from tests.bench.recorded import Recorded
from tests.bench.repos import Repo

MANIFESTS = Path(__file__).with_name("suites")
SUITES = ("real-turns", "held-out-turns", "code-tasks", "document-tasks", "wiped")
# No turn of these was read or scored while the rules were written.
HELD_OUT = (
    "desplega-ai/agent-swarm",
    "entireio/git-sync",
    "obsessiondb/chkit",
    "raman325/lock_code_manager",
    "roo-oliv/monodreams",
)


def load(name, options):
    if name not in SUITES:
        path = Path(name)
        if path.suffix == ".toml":
            return scenarios.load(path)
        return history.load(Repo(path.resolve().name, path), options.commits, options.seed)
    if options.clones is None:
        raise SystemExit(f"{name} needs --clones")
    if name == "wiped":
        return (c for suite in SUITES[2:4] for c in tasks.wiped(load(suite, options)))
    if name.endswith("-tasks"):
        return tasks.load(MANIFESTS / f"{name}.jsonl", options.clones)
    turns = real_turns.load(MANIFESTS / "real-turns.jsonl", options.clones)
    return (turn for turn in turns if name == "real-turns" or turn.id.startswith(HELD_OUT))


def parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+", help=f"{', '.join(SUITES)}, or a path")
    parser.add_argument("--clones", type=Path, help="a folder of clones, each named owner+name")
    parser.add_argument("--commits", type=int, default=40, help="commits of each repository")
    parser.add_argument("--sample", type=int, help="score this many cases of each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--failures", action="store_true", help="list every failing case")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--answers", type=Path, help="use a reviewer, through files in this folder")
    way.add_argument("--hooks", action="store_true", help="play each case to the installed hooks")
    return parser, parser.parse_args(arguments)


def main(arguments=None):
    parser, options = parse(arguments)
    by_rule = defaultdict(Counter)
    for name in options.names:
        try:
            cases = list(load(name, options))
        except (OSError, CalledProcessError) as error:
            cause = getattr(error, "stderr", b"").decode(errors="replace").strip() or error
            parser.error(f"cannot read the cases: {cause}")
        if not cases:
            parser.error("no commit is a modest change to source code with a message of four words")
        if options.sample:
            cases = random.Random(options.seed).sample(cases, min(options.sample, len(cases)))
        model = Recorded(options.answers) if options.answers else None
        judge = hooked.answer if options.hooks else partial(scoring.undrift_reviewer, model=model)
        scores = scoring.score(cases, judge)
        total = scores.pop("all")
        print(f"{Path(name).name:19} {total}")
        for group, figures in sorted(scores.items()) if len(scores) > 1 else ():
            print(f"  {group:18}{figures}")
        if model:
            print(f"  {model}")
        if options.failures:
            print(*total.failures, sep="\n")
        column = "real turns" if name.endswith("-turns") else "clean edits"
        by_rule[column] += total.alarms_by_rule
        by_rule["caught"] += total.catches_by_rule
    print_rules(by_rule)


def print_rules(by_rule):
    """In how many real turns and other clean edits each rule warns, and how much it catches."""
    columns = ("real turns", "clean edits", "caught")
    print(f"\n{'rule':26}" + "".join(f"{column:>13}" for column in columns))
    for rule in sorted({rule for counts in by_rule.values() for rule in counts}):
        print(f"{rule:26}" + "".join(f"{by_rule[column][rule]:13}" for column in columns))


if __name__ == "__main__":
    main()
