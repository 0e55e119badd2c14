"""Finds the programs that undrift starts. Hooks load this, so it imports next to nothing."""

from __future__ import annotations

import os
import sys
from pathlib import Path

_DEFAULT_EXTENSIONS = ".COM;.EXE;.BAT;.CMD"


def find_program(name: str, *, path: str | None = None, outside: Path | None = None) -> str | None:
    """The absolute path of a program, with links left as they are.

    A bare name is looked for in the absolute entries of `path`, by default PATH, less those within
    the folder `outside`. Windows and `shutil.which` look in the current folder first, where anyone
    who wrote the project could have put a `git.exe`.
    """
    if os.path.dirname(name):
        places = [os.path.abspath(name)]
    else:
        entries = (os.environ.get("PATH", os.defpath) if path is None else path).split(os.pathsep)
        folders = (Path(entry.strip('"')) for entry in entries)
        places = [os.path.join(folder, name) for folder in folders if folder.is_absolute()]
    for file in (place + extension for place in places for extension in _extensions(name)):
        if os.path.isfile(file) and os.access(file, os.X_OK) and not _is_within(file, outside):
            return file
    return None


def _extensions(name: str) -> list[str]:
    if sys.platform == "win32":
        known = (os.environ.get("PATHEXT") or _DEFAULT_EXTENSIONS).lower().split(";")
        known = [extension for extension in known if extension]
        # npm puts a shell script with no extension beside each `.cmd`, and Windows cannot run it.
        return [""] if name.lower().endswith(tuple(known)) else known
    return [""]


def _is_within(file: str, folder: Path | None) -> bool:
    return folder is not None and Path(file).parent.resolve().is_relative_to(folder)
