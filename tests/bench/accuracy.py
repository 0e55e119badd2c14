"""Measure undrift's judgement on any git repository, or on scenario files.

    python -m tests.bench.accuracy PATH... [--commits N] [--seed N] [--failures]

docs/accuracy.md explains the cases and the figures.
"""

import argparse
from pathlib import Path
from subprocess import CalledProcessError

from tests.bench import history, scenarios, scoring
from tests.bench.repos import Repo


def load(path, commits, seed):
    if path.suffix == ".toml":
        return scenarios.load(path)
    return history.load(Repo(path.resolve().name, path), commits, seed)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path, help="repositories or scenario files")
    parser.add_argument("--commits", type=int, default=40, help="commits of each repository")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--failures", action="store_true", help="list every failing case")
    options = parser.parse_args(arguments)
    try:
        cases = [c for path in options.paths for c in load(path, options.commits, options.seed)]
    except (OSError, CalledProcessError) as error:
        cause = getattr(error, "stderr", b"").decode(errors="replace").strip() or error
        parser.error(f"cannot read the cases: {cause}")
    if not cases:
        parser.error("no commit is a modest change to source code with a message of four words")
    scores = scoring.score(cases, scoring.undrift_reviewer)
    total = scores.pop("all")
    for group, figures in (("all", total), *sorted(scores.items())):
        print(f"{group:16}{figures}")
    if options.failures:
        print(*total.failures, sep="\n")


if __name__ == "__main__":
    main()
