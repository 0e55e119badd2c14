"""Copies files into the store, within limits of size and time."""

from __future__ import annotations

import os
import time
from hashlib import sha256

from undrift.workspace.store.database import Store
from undrift.workspace.store.overlay import Look, Overlay
from undrift.workspace.store.version import (
    MAX_COPY_BYTES,
    Version,
    changed_at,
    mode_of,
    signature_of,
)
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import why_locked

# Of a workspace as it is now, which leaves half of the store to its history. Sources and documents
# stay far below: more is data or media.
MAX_TOTAL_BYTES = 512 * 1024 * 1024
# Larger files get only half of that, which leaves room for the files that assistants edit.
SMALL_FILE_BYTES = 1024 * 1024
# Compressing takes several times as long as reading, so a snapshot stops it after this much.
MAX_COMPRESSED_BYTES = 1024 * 1024
# What is held in memory before it is written.
BATCH_BYTES = 16 * 1024 * 1024


class Copier:
    """One run of copying. Only `flush` writes, so reading needs no lock."""

    def __init__(self, disk: Disk, store: Store, now: int) -> None:
        """`now` is a time before any of the files' facts are taken."""
        self._disk, self._store, self._now = disk, store, now
        self._contents: dict[str, bytes] = {}
        self._batch = self._flushed = 0
        self._total: int | None = None

    @property
    def is_batch_full(self) -> bool:
        return self._batch >= BATCH_BYTES

    def look(self, path: str, facts: os.stat_result | None) -> Look:
        """Copy a file, if there is room."""
        signature = signature_of(facts)
        if facts is None:
            return Version(), signature
        mode, size = mode_of(facts), facts.st_size
        if size > MAX_COPY_BYTES or not self._has_room(path, size):
            cause = "large" if size > MAX_COPY_BYTES else "full"
            return Version(f"!{cause} {signature}", mode), signature
        try:
            data, later = self._disk.read_with_facts(path, facts)
        except FileNotFoundError:
            return self.look(path, None)
        except OSError:
            cause = "open" if why_locked(self._disk.root, path) else "unreadable"
            return Version(f"!{cause} {signature}", mode), ""
        digest = sha256(data).hexdigest()
        self._contents[digest] = data
        self._batch += len(data)
        is_settled = changed_at(facts) == changed_at(later) < self._now
        return Version(digest, mode), signature if is_settled else f"{size} new"

    def put_off(self, path: str, facts: os.stat_result | None) -> Look:
        """Leave the copying for later, if a change until then is sure to show."""
        if facts is None or facts.st_size > MAX_COPY_BYTES or changed_at(facts) >= self._now:
            return self.look(path, facts)
        signature = signature_of(facts)
        return Version(f"!waiting {signature}", mode_of(facts)), signature

    def look_until(
        self, deadline: float, files: dict[str, os.stat_result | None]
    ) -> dict[str, Look]:
        """Copy these in order until `time.monotonic` gets there, and put off the rest."""
        looks = {}
        for path, facts in files.items():
            looks[path] = (self.look if time.monotonic() < deadline else self.put_off)(path, facts)
            if self.is_batch_full:
                self.flush()
        self.flush()
        return looks

    def flush(self) -> None:
        self._flushed += self._batch
        self._store.save_all(self._contents, is_bulk=self._flushed > MAX_COMPRESSED_BYTES)
        self._contents, self._batch = {}, 0

    def _has_room(self, path: str, size: int) -> bool:
        if self._total is None:
            self._total = Overlay(self._store).copied_bytes()
        limit = MAX_TOTAL_BYTES // (1 if size <= SMALL_FILE_BYTES else 2)
        if self._total + size > limit:
            # A file that has a copy keeps its place, and only what it gains needs room.
            old = Overlay(self._store).copied_bytes(path)
            if not old or self._total - old + size > MAX_TOTAL_BYTES:
                return False
            self._total -= old
        self._total += size
        return True
