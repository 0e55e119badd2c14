"""The files of stored reports, loaded only when they are read."""

from __future__ import annotations

import threading
from contextlib import closing
from pathlib import Path

from cachetools import LRUCache

from undrift.workspace.errors import Outdated, WorkspaceError
from undrift.workspace.store.database import Store

# Enough for the files that are being worked on. A longer session must not hold more.
RECENT_BYTES = 4 * 1024 * 1024
# However large they are: a merge has three sides.
MIN_RECENT_FILES = 3


class Contents:
    """The store's contents by hash, of which the last used stay in memory."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._recent: LRUCache[str, bytes] = LRUCache(RECENT_BYTES, _counted_size)
        self._lock = threading.Lock()

    def load(self, digest: str) -> bytes:
        with self._lock:
            data = self._recent.get(digest)
        return self._note(digest, self._read(digest)) if data is None else data

    def hold(self, data: bytes) -> str:
        digest = self._store.hold(data)
        self._note(digest, data)
        return digest

    def _read(self, digest: str) -> bytes:
        try:
            return self._store.load(digest)
        except Outdated:
            raise
        except WorkspaceError:  # A view is still read after its workspace was closed.
            with closing(Store(self._store.folder, self._root)) as store:
                return store.load(digest)

    def _note(self, digest: str, data: bytes) -> bytes:
        with self._lock:
            self._recent[digest] = data
        return data


def _counted_size(data: bytes) -> int:
    return min(len(data), RECENT_BYTES // MIN_RECENT_FILES)
