"""What is approved and what is due, and the start of the runner. Hooks load this: keep it light."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import Turn, Turns
from undrift.workspace.system import background

# How long a new runner may take to reach its lock on a busy machine before it counts as dead.
START_SECONDS = 20
POLL_SECONDS = 0.05

# Keys of the store.
_LAUNCHED_AT = "checks_launched_at"
_RECHECK = "checks_recheck"
_IN_WORKSPACE = "checks_in_workspace"


class Schedule:
    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store, self._turns = root, store, Turns(store)
        self._lock_file = store.signal_file.with_name("checks.lock")

    # Approval

    def approved(self) -> dict[str, int]:
        """Each approved command, and the first turn that it is run for."""
        return dict(self._store.rows("SELECT command, first_turn FROM approvals"))

    def approve(self, command: str) -> None:
        """The last turn that changed files is checked too, but not the whole session."""
        with self._store.writing():
            if command not in self.approved():
                last = self._store.value("SELECT max(turn) FROM edits WHERE author != 'user'") or 0
                self._store.rows("INSERT INTO approvals VALUES (?, ?)", command, last)
                self._store.rows("DELETE FROM checked WHERE turn = ?", last)
                self._store.announce()

    def revoke(self, command: str) -> None:
        with self._store.writing():
            self._store.rows("DELETE FROM approvals WHERE command = ?", command)
            self._store.announce()

    # What is due

    def due_turns(self) -> list[Turn]:
        """Those that have ended since they were last taken up, oldest first."""
        if not (approved := self.approved()):
            return []
        sql = """SELECT id FROM turns WHERE id >= ?
            AND EXISTS (SELECT 1 FROM edits WHERE turn = turns.id AND author != 'user')
            AND NOT EXISTS (SELECT 1 FROM checked WHERE turn = id AND ended_at = ends_at)"""
        waiting = {row[0] for row in self._store.rows(sql, min(approved.values()))}
        at_work = self._turns.at_work()
        turns = (turn for turn in self._turns.of_session() if turn.id in waiting)
        return [turn for turn in turns if not turn.is_open and turn != at_work]

    def take_up(self, turn: Turn) -> None:
        self._store.rows("INSERT OR REPLACE INTO checked VALUES (?, ?)", turn.id, turn.ends_at)

    def ask_for_recheck(self) -> None:
        """Failures may have gone or come back, though no turn has ended."""
        if self._store.value("SELECT 1 FROM check_results WHERE run IS NOT NULL"):
            self._store.set(_RECHECK, True)

    def take_recheck(self) -> bool:
        is_asked = bool(self._store.get(_RECHECK))
        self._store.set(_RECHECK, False)
        return is_asked

    # The runner

    def launch(self) -> None:
        """Start a runner if there is work and no runner. This never waits for it."""
        if not self.approved():
            return
        # A runner gives up its lock within a transaction, so it cannot miss the work seen here.
        with self._store.writing():
            if not (self._store.get(_RECHECK) or self.due_turns()) or self.is_busy():
                return
            self._store.set(_LAUNCHED_AT, time.time())
            self._store.set(_IN_WORKSPACE, False)
            # What a runner left when it died must not seem to be running again.
            self._store.rows("UPDATE check_results SET state = 'unknown' WHERE state = 'running'")
            self._store.announce()
            background.start("checks", self._root)

    def is_busy(self) -> bool:
        is_starting = 0 <= time.time() - (self._store.get(_LAUNCHED_AT) or 0) < START_SECONDS
        return is_starting or self._is_locked()

    def wait(self) -> None:
        while self.is_busy():
            time.sleep(POLL_SECONDS)

    def lock(self) -> sqlite3.Connection:
        """Become the one runner. The system frees SQLite's lock however a process ends."""
        lock = sqlite3.connect(self._lock_file, timeout=START_SECONDS, isolation_level=None)
        self._lock_file.chmod(0o600)
        lock.execute("BEGIN EXCLUSIVE")
        self._store.set(_LAUNCHED_AT, None)
        return lock

    def set_in_workspace(self, is_running: bool) -> None:
        self._store.set(_IN_WORKSPACE, is_running)

    def is_in_workspace(self) -> bool:
        """Whether a check is running among the user's own files, and so may write there."""
        return bool(self._store.get(_IN_WORKSPACE)) and self._is_locked()

    def _is_locked(self) -> bool:
        if not self._lock_file.exists():
            return False
        with closing(sqlite3.connect(self._lock_file, timeout=0)) as probe:
            try:
                probe.execute("SELECT 1 FROM sqlite_master")
            except sqlite3.OperationalError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False
