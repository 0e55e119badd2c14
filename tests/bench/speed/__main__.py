"""Prints speed as ratios from one run: `python -m tests.bench.speed [PART[:FILTER] ...]`."""

import compileall
import sys
from importlib import import_module
from pathlib import Path

import undrift

PARTS = ("review", "formatter", "growth", "oversize", "office", "hooks", "server")


def main(chosen):
    # An installed package has bytecode. Without it, every process would time the compiler.
    compileall.compile_dir(Path(undrift.__file__).parent, quiet=2)
    for part, _, only in (name.partition(":") for name in chosen or PARTS):
        if part not in PARTS:
            sys.exit(f"{part} is not one of {', '.join(PARTS)}")
        for row in import_module(f"tests.bench.speed.{part}").rows(only):
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
