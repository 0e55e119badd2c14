"""The `undrift` command. Each command imports what it needs only when it runs."""

from __future__ import annotations

import gc
import os
import sys

# A short process makes little garbage, and by default looks for it after every 700 objects.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: list[str] | None = None) -> int:
    """Without `arguments` this is the whole process, and may end it."""
    if arguments is not None:
        return _act(arguments)
    if sys.argv[1:2] != ["server"]:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = _act(sys.argv[1:])
    # The user waits for these. They close what they open, so Python need not tidy up after them.
    if sys.argv[1:2] in (["hook"], ["start"]):
        os._exit(code)
    return code


def _act(arguments: list[str]) -> int:
    # A hook goes round argparse, whose exit code for a usage error would block the prompt.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from undrift.cli.hook import hook

        return hook(arguments[1:])
    from undrift.cli.dispatch import dispatch

    return dispatch(arguments)
