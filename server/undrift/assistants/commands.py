"""The shell commands that hooks run. Each is harmless once undrift is gone."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from undrift.assistants.adapter import Adapter

# A shared file names no path of one machine. Where undrift is not on the assistant's PATH, as in a
# virtual environment or the extension's own copy, the command finds a launcher here.
_LAUNCHER_FOLDER = ".local/share/undrift/bin"
_SEARCH = f'PATH="$PATH:$HOME/{_LAUNCHER_FOLDER}"'
_GUARD = "2>/dev/null || true"


def personal(arguments: list[str]) -> str:
    return f"{shlex.join([*_program(), *arguments])} {_GUARD}"


def shared(arguments: list[str]) -> str:
    return f"{_SEARCH} undrift {shlex.join(arguments)} {_GUARD}"


def powershell(arguments: list[str]) -> str:
    return f"try {{ undrift {' '.join(arguments)} 2>$null }} catch {{}}; exit 0"


def runs_hook(command: object, adapter: Adapter) -> bool:
    pattern = rf"""(?<![\w-])undrift(\.exe)?['"]? hook {re.escape(adapter.name)}(?![\w-])"""
    return isinstance(command, str) and re.search(pattern, command, re.IGNORECASE) is not None


def launcher() -> Path:
    return Path.home() / _LAUNCHER_FOLDER / "undrift"


def launcher_text() -> str:
    return f'#!/bin/sh\nexec {shlex.join(_program())} "$@"\n'


def can_be_typed() -> bool:
    """Not if this is the extension's own copy, which it marks as ready, outside its terminal."""
    return not Path(sys.prefix, "ready").exists() or bool(shutil.which("undrift"))


def missing_program(command: str) -> str | None:
    """The program that a command of undrift's making would fail to find, if any."""
    try:
        program = shlex.split(command.removeprefix(_SEARCH))[0]
        if command.startswith(_SEARCH) and not shutil.which(program) and launcher().is_file():
            program = shlex.split(launcher().read_text("utf-8"), comments=True)[1]
    except (ValueError, IndexError):
        return "undrift"
    is_plain = not re.search(r"[$=~]", program)  # Else only a shell can tell.
    return program if is_plain and not shutil.which(program) else None


def _program() -> list[str]:
    """This very installation. Links stay unresolved, since an update may repoint them."""
    script = shutil.which("undrift", path=os.path.dirname(sys.executable))
    # -P keeps the workspace's own modules from shadowing Python's.
    return [Path(script or sys.executable).as_posix(), *([] if script else ["-P", "-m", "undrift"])]
