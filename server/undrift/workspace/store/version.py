"""One state of one file, and the reasons for which there may be no copy of it."""

from __future__ import annotations

import os
import stat
from typing import NamedTuple

# Above the engine's limit, so that a file too large to review can still be put back.
MAX_COPY_BYTES = 32 * 1024 * 1024
NEW_FILE_MODE = 0o644
# The coarsest timestamps, on FAT.
COARSE_STEP_NS = 2 * 10**9
# Finer ones still come from a clock that lags the system's, by up to 16 ms on Windows.
FINE_STEP_NS = 10**8

_NO_COPY = {
    "large": f"larger than the {MAX_COPY_BYTES >> 20} MB that undrift keeps a copy of",
    "full": "the workspace has more data than undrift keeps a copy of",
    "unreadable": "could not be read",
    "open": "it was open in Word, Excel or the like, and could not be read: close it before a turn",
    "git": "only git has a copy of it",
    "pruned": "git no longer has the old version",
    "ignored": "it may have been there as an ignored file, of which undrift keeps no copy",
    "waiting": "undrift had not yet had the time to copy it",
    "overtaken": "it changed before undrift had had the time to copy it",
    "unseen": "it may have been there before, in a folder that undrift had not listed",
}


class Version(NamedTuple):
    """Where there is no copy, the hash is "!cause detail"."""

    hash: str | None = None  # None if the file is absent
    mode: int = 0  # permission bits, or S_IFLNK

    @property
    def cause(self) -> str | None:
        """Why there is no copy."""
        return self.hash[1:].split()[0] if self.hash and self.hash.startswith("!") else None

    @property
    def obstacle(self) -> str | None:
        """Why this version cannot be reviewed."""
        if cause := self.cause:
            return _NO_COPY[cause]
        return "a symbolic link, which undrift never follows" if stat.S_ISLNK(self.mode) else None


class Change(NamedTuple):
    path: str
    old: Version
    new: Version
    checked_out: bool = False  # git has rewritten it, and it is as HEAD has it
    was_dirty: bool = False  # it had uncommitted changes
    by_git: bool = False  # git brought it in, so it is nobody's drift


def mode_of(facts: os.stat_result) -> int:
    return stat.S_IFLNK if stat.S_ISLNK(facts.st_mode) else stat.S_IMODE(facts.st_mode)


def signature_of(facts: os.stat_result | None) -> str:
    """What stays the same while a file does. It begins with the size, which SQL can read."""
    if facts is None:
        return "absent"
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"


def change_time(facts: os.stat_result) -> int:
    if os.name == "nt":
        # Only `fstat` has that time there, and only since Python 3.12. `lstat` gives the creation.
        return max(facts.st_mtime_ns, getattr(facts, "st_birthtime_ns", facts.st_ctime_ns))
    return facts.st_ctime_ns  # No program can set it.


def changed_at(facts: os.stat_result) -> int:
    """The latest time at which a file may have changed. Until then, it can do so unnoticed."""
    stamp = change_time(facts)
    return stamp + (FINE_STEP_NS if stamp % 10**9 else COARSE_STEP_NS)
