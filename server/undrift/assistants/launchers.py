"""How a hook reaches this installation of undrift."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from undrift.executables import find_program

# A shared file names no path of one machine. Where undrift is not on the assistant's PATH, as in a
# virtual environment or the extension's own copy, its command finds a launcher here.
FOLDER = ".local/share/undrift/bin"

_CHCP = r'"%SystemRoot%\System32\chcp.com"'


def programs() -> list[list[str]]:
    """The ways to start this very installation, best first.

    Links stay unresolved: the extension runs undrift through one, which its updates repoint.
    """
    script = find_program("undrift", path=os.path.dirname(sys.executable))
    python = Path(sys.executable).as_posix()
    # Both flags keep the workspace's modules from shadowing Python's. -I, with which the extension
    # starts its copy, also keeps out the user's PYTHONPATH and PYTHONHOME.
    isolated, plain = ([python, flag, "-m", "undrift"] for flag in ("-I", "-P"))
    usual = [*([[Path(script).as_posix()]] if script else []), plain]
    return [isolated, *usual] if sys.flags.isolated else [*usual, isolated]


def folder() -> Path:
    return Path.home() / FOLDER


def scripts() -> dict[Path, str]:
    """The launchers and their text. On Windows, the first serves Git Bash."""
    program = programs()[0]
    found = {folder() / "undrift": f'#!/bin/sh\nexec {shlex.join(program)} "$@"\n'}
    if sys.platform == "win32":
        found[folder() / "undrift.cmd"] = _batch_file(program)
    return found


def can_be_typed() -> bool:
    """Not if this is the extension's own copy, which it marks as ready, outside its terminal."""
    return not Path(sys.prefix, "ready").exists() or bool(find_program("undrift"))


def _batch_file(program: list[str]) -> str:
    """cmd reads it in the console's code page, which may be unable to spell the path."""
    path, home = Path(program[0]), Path.home()
    base = "%USERPROFILE%\\" if path.is_relative_to(home) else ""
    name = base + str(path.relative_to(home) if base else path).replace("%", "%%")
    lines = [f'set "program={name}"']
    if not name.isascii():
        # chcp would swallow the payload without `<nul`.
        remember = f"""for /f "tokens=2 delims=:." %%p in ('{_CHCP} ^<nul') do set "page=%%p\""""
        lines = [remember, f"{_CHCP} 65001 <nul >nul", *lines, f"{_CHCP} %page% <nul >nul"]
    run = " ".join(['"%program%"', *program[1:], "%*"])
    return "\r\n".join(["@echo off", "setlocal", *lines, run, ""])
