"""Links in scratch folders. Windows lets few users make symbolic ones, but anyone a junction."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from pathlib import Path

from undrift.workspace.system.disk import is_junction


def is_link(path: Path | os.DirEntry[str]) -> bool:
    try:
        facts = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(facts.st_mode) or is_junction(facts)


def goal_of(link: Path, target: str) -> Path:
    """The absolute path that a link with this text names."""
    if sys.platform == "win32":
        # A junction's text has this prefix. Going to the end lets links be made in any order.
        return Path(os.path.realpath(link.parent / target.removeprefix("\\\\?\\")))
    return Path(os.path.normpath(link.parent / target))


def make(link: Path, goal: Path) -> None:
    """On Windows a file is copied, and nothing is made for a goal that is not there."""
    if sys.platform == "win32":
        from _winapi import CreateJunction

        if goal.is_dir():
            CreateJunction(str(goal), str(link))
        elif goal.exists():
            shutil.copy2(goal, link)
    else:
        os.symlink(goal, link)


def remove_folder(folder: Path) -> None:
    """With what is read-only in it, and without touching what its links lead to."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and not is_link(folder):
        for at, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not is_link(Path(at, name))]
            # Only on Windows does a file's own mode keep it from being deleted.
            for name in (*folders, *(files if sys.platform == "win32" else ())):
                if not is_link(path := Path(at, name)):
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)
