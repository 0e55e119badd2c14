"""Reads a workspace's files without ever following a symbolic link."""

from __future__ import annotations

import os
import stat
from pathlib import Path

_READ = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Disk:
    """One short look at the workspace: it remembers which folders are real."""

    def __init__(self, root: Path) -> None:
        self._root = os.fspath(root)
        self._real = {"": True}

    def stat(self, path: str) -> os.stat_result | None:
        """The facts of a file or link. None for anything else, and for what lies behind a link."""
        if not self.is_real_folder(path.rpartition("/")[0]):
            return None
        try:
            facts = os.lstat(os.path.join(self._root, path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return facts if stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode) else None

    def read(self, path: str, facts: os.stat_result) -> bytes:
        """A file's bytes, or a link's target."""
        location = os.path.join(self._root, path)
        if stat.S_ISLNK(facts.st_mode):
            return os.fsencode(os.readlink(location))
        with open(os.open(location, _READ), "rb") as file:
            return file.read()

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
            location = os.path.join(self._root, folder)
            self._real[folder] = (
                name != ".."
                and self.is_real_folder(above)
                and os.path.isdir(location)
                and not os.path.islink(location)
            )
        return self._real[folder]
