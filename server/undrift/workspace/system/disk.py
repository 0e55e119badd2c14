"""Reads a workspace's files without ever following a symbolic link."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path

_READ = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_JUNCTION = 0xA0000003


class Disk:
    """One short look at the workspace: it remembers which folders are real."""

    def __init__(self, root: Path) -> None:
        self.root, self._root = root, os.path.join(root, "")
        self._real = {"": True}

    def stat(self, path: str) -> os.stat_result | None:
        """The facts of a file or link. None for anything else, and for what lies behind a link."""
        folder = path.rpartition("/")[0]
        if not (self._real.get(folder) or self.is_real_folder(folder)):
            return None
        try:
            facts = os.lstat(self._root + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return facts if stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode) else None

    def read(self, path: str, facts: os.stat_result) -> bytes:
        """A file's bytes, or a link's target."""
        return self.read_with_facts(path, facts)[0]

    def read_with_facts(self, path: str, facts: os.stat_result) -> tuple[bytes, os.stat_result]:
        """The same, and the file's facts once it has been read."""
        location = self._root + path
        if stat.S_ISLNK(facts.st_mode):
            return os.fsencode(os.readlink(location)), facts
        descriptor = os.open(location, _READ)
        try:
            data = os.read(descriptor, facts.st_size + 1)
            opened = os.fstat(descriptor)
            # Since `stat`, a device may have taken its place, or a link that of its folder.
            if not (stat.S_ISREG(opened.st_mode) and os.path.samestat(opened, facts)):
                self._real = {"": True}
                if not ((now := self.stat(path)) and os.path.samestat(now, opened)):
                    raise OSError(errno.EBUSY, "it was replaced while it was read", location)
            if len(data) != opened.st_size:
                with open(descriptor, "rb", closefd=False) as file:
                    data += file.read()
            return data, opened
        finally:
            os.close(descriptor)

    def content(self, path: str, limit: int) -> bytes | None:
        """The bytes of a readable, regular file of at most `limit` bytes."""
        try:
            facts = self.stat(path)
            if facts and stat.S_ISREG(facts.st_mode) and facts.st_size <= limit:
                return self.read(path, facts)
        except OSError:
            pass
        return None

    def is_real_folder(self, folder: str) -> bool:
        if folder not in self._real:
            above, _, name = folder.rpartition("/")
            self._real[folder] = (
                name != ".." and self.is_real_folder(above) and _is_folder(self._root + folder)
            )
        return self._real[folder]


def is_junction(facts: os.stat_result) -> bool:
    """Windows' other kind of link to a folder, which `lstat` shows as a folder."""
    return getattr(facts, "st_reparse_tag", 0) == _JUNCTION


def _is_folder(location: str) -> bool:
    try:
        facts = os.lstat(location)
    except (OSError, ValueError):
        return False
    return stat.S_ISDIR(facts.st_mode) and not is_junction(facts)
