"""`undrift hook`: whatever happens, it prints nothing on stdout and exits 0."""

from __future__ import annotations

import sys
from contextlib import suppress


def hook(arguments: list[str]) -> int:
    try:
        from undrift.assistants import ADAPTERS
        from undrift.assistants.hook import handle

        if len(arguments) != 1 or arguments[0] not in ADAPTERS:
            raise ValueError(f"name one assistant of: {', '.join(ADAPTERS)}")
        handle(ADAPTERS[arguments[0]], sys.stdin.buffer.read())
    except (Exception, KeyboardInterrupt) as error:
        with suppress(Exception):
            _report(error)
    return 0


def _report(error: BaseException) -> None:
    """Assistants hide a hook's stderr, so the last fault is also kept in a file."""
    import time
    import traceback

    from undrift.cli.terminal import safe
    from undrift.workspace.location import state_folder

    print(safe(f"undrift hook: {error}"), file=sys.stderr)
    log = state_folder() / "hook-error.log"
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    log.touch(0o600)
    lines = [time.ctime(), *"".join(traceback.format_exception(error)).splitlines(), ""]
    log.write_text("\n".join(map(safe, lines)), "utf-8")
