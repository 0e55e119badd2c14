"""The `undrift` command. Each command imports what it needs only when it runs."""

from __future__ import annotations

import sys


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # A hook goes round argparse, whose exit code for a usage error would block the prompt.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from undrift.cli.hook import hook

        return hook(arguments[1:])
    from undrift.cli.dispatch import dispatch

    return dispatch(arguments)
