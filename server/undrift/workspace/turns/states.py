"""Whole files, with their modes: from the store, from the disk, or as an editor has them."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from undrift.engine.judge.history.files import FileState, State, UnreadableError
from undrift.workspace.errors import Refused
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import MAX_COPY_BYTES, NEW_FILE_MODE, Version
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import why_locked
from undrift.workspace.turns.buffers import Buffers


class Unreadable(Refused, UnreadableError):
    """A file that undrift cannot save, and so must not replace."""


def load(store: Store, version: Version) -> State:
    return None if version.hash is None else FileState(store.load(version.hash), version.mode)


def hold(store: Store, state: State) -> Version:
    return Version(store.hold(state.data), state.mode) if state else Version()


def version_of(state: State) -> Version:
    return Version(hashlib.sha256(state.data).hexdigest(), state.mode) if state else Version()


def read(root: Path, path: str) -> State:
    """A file on disk. Raises `Unreadable`."""
    disk = Disk(root)
    try:
        facts = disk.stat(path)
        if facts is None:
            is_reachable = disk.is_real_folder(path.rpartition("/")[0])
            if is_reachable and os.path.lexists(root / path) and not os.path.isdir(root / path):
                raise Unreadable(
                    f"{path} is a pipe, socket or device, which undrift never replaces"
                )
            return None
        if stat.S_ISLNK(facts.st_mode):
            raise Unreadable(f"{path} is a symbolic link, which undrift never follows")
        if facts.st_size > MAX_COPY_BYTES:
            raise Unreadable(f"{path} is too large for undrift to keep a copy of")
        return FileState(disk.read(path, facts), stat.S_IMODE(facts.st_mode))
    except OSError as error:
        cause = why_locked(root, path) or f"cannot read {path}: {error.strerror}"
        raise Unreadable(cause) from error


class Current:
    """The files as the user has them: an unsaved buffer, else the disk. Each is read once."""

    def __init__(self, root: Path, buffers: Buffers, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.root, self._buffers = root, buffers
        self._on_disk: dict[str, State] = {}
        self._in_buffer: dict[str, State] = {}

    def __call__(self, path: str) -> State:
        on_disk = self.on_disk(path)
        if path in self.texts and path not in self._in_buffer:
            data = self._buffers.as_bytes(path, self.texts[path])
            self._in_buffer[path] = FileState(data, on_disk.mode if on_disk else NEW_FILE_MODE)
        return self._in_buffer.get(path, on_disk)

    def on_disk(self, path: str) -> State:
        if path not in self._on_disk:
            self._on_disk[path] = read(self.root, path)
        return self._on_disk[path]
