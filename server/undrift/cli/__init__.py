"""The `undrift` command. Each command imports what it needs only when it runs."""

from __future__ import annotations

import gc
import os
import sys

# A short process makes little garbage, and by default looks for it after every 700 objects.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: list[str] | None = None) -> int:
    """Without `arguments` this is the whole process, and may end it."""
    if arguments is not None or sys.argv[1:2] not in (["hook"], ["start"]):
        return _act(sys.argv[1:] if arguments is None else arguments)
    # The user waits for these. They close what they open, so Python need not tidy up after them.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = _act(sys.argv[1:])
    os._exit(code)


def _act(arguments: list[str]) -> int:
    # A hook goes round argparse, whose exit code for a usage error would block the prompt.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from undrift.cli.hook import hook

        return hook(arguments[1:])
    from undrift.cli.dispatch import dispatch

    return dispatch(arguments)
