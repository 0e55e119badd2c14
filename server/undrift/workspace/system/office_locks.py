"""The files that Word, Excel, PowerPoint and LibreOffice keep beside a document that is open."""

from __future__ import annotations

import os
import re
from pathlib import Path

# Locks, and then the files that Word, Excel, PowerPoint and LibreOffice save through.
_SIDE_FILE = re.compile(
    r"~\$.+\.\w+|\.~lock\..+#|(~WR.+|[0-9A-F]{7,8}|ppt[0-9A-F]{1,4}|lu\d\w+)\.tmp"
)
_OWNERS = {".do": "Word", ".xl": "Excel", ".pp": "PowerPoint", ".po": "PowerPoint"}


def is_side_file(path: str) -> bool:
    return _SIDE_FILE.fullmatch(path.rpartition("/")[2]) is not None


def why_locked(root: Path, path: str) -> str | None:
    """What to tell the user, if a lock file says that a program has this file open."""
    folder, slash, name = path.rpartition("/")
    stem, suffix = os.path.splitext(name)
    locks = {f".~lock.{name}#": "LibreOffice"}
    if owner := _OWNERS.get(suffix[:3].lower()):
        # Word drops one letter of a name that has seven, and two of a longer one.
        dropped = min(max(len(stem) - 6, 0), 2) if owner == "Word" else 0
        locks |= {f"~${name}": owner, f"~${name[dropped:]}": owner}
    for lock, program in locks.items():
        if os.path.lexists(root / folder / lock):
            return (
                f"{path} is open in {program}: close it there first. "
                f"If it is not open, delete the hidden lock file {folder}{slash}{lock}"
            )
    return None
