"""A job that one background process at a time does for a workspace."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from undrift.workspace.store.database import Store
from undrift.workspace.system import background

# How long a new process may take to reach its lock on a busy machine before it counts as dead.
START_SECONDS = 20
POLL_SECONDS = 0.05


class Job:
    """Its lock is SQLite's on an empty file, which the system frees however a process ends."""

    def __init__(self, name: str, root: Path, store: Store) -> None:
        self._name, self._root, self._store = name, root, store
        self._lock_file, self._launched_at = store.folder / f"{name}.lock", f"{name}_launched_at"

    def launch(self) -> None:
        """Call it in a transaction. A process that unlocks in one then cannot miss new work."""
        self._store.set(self._launched_at, time.time())
        background.start(self._name, self._root)

    def lock(self) -> sqlite3.Connection:
        """Become the one process that does the job, until the result is closed."""
        lock = sqlite3.connect(self._lock_file, timeout=START_SECONDS, isolation_level=None)
        self._lock_file.chmod(0o600)
        lock.execute("BEGIN EXCLUSIVE")
        self._store.set(self._launched_at, None)
        return lock

    def is_busy(self) -> bool:
        is_starting = 0 <= time.time() - (self._store.get(self._launched_at) or 0) < START_SECONDS
        return is_starting or self.is_locked()

    def wait(self) -> None:
        while self.is_busy():
            time.sleep(POLL_SECONDS)

    def is_locked(self) -> bool:
        if not self._lock_file.exists():
            return False
        with closing(sqlite3.connect(self._lock_file, timeout=0)) as probe:
            try:
                probe.execute("SELECT 1 FROM sqlite_master")
            except sqlite3.OperationalError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False
