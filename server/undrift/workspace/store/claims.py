"""Which assistant's tool is working on which file."""

from __future__ import annotations

import time
from collections.abc import Collection
from typing import NamedTuple

from undrift.workspace.store.database import Store

# A tool that is denied or cancelled never reports its end.
LONGEST_TOOL_SECONDS = 600
# An editor may report a tool's edit to a buffer just after the tool's hook has run.
BUFFER_LAG_SECONDS = 1
_ANY_FILE = ""


class Claim(NamedTuple):
    turn: int
    path: str | None  # sqlite3 reads an empty OSTEXT as None
    in_buffer: bool

    @property
    def names_file(self) -> bool:
        return bool(self.path)


class Claims:
    """No paths stand for a shell command, which may write anywhere."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def open(self, turn: int, paths: Collection[str], *, in_buffer: bool) -> None:
        now = time.time()
        self._store.rows("DELETE FROM claims WHERE ends_at < ?", now - LONGEST_TOOL_SECONDS)
        for path in paths or [_ANY_FILE]:
            self._store.rows(
                "INSERT INTO claims VALUES (?, ?, ?, ?, ?)",
                *(turn, path, in_buffer, now, now + LONGEST_TOOL_SECONDS),
            )

    def close(self, turn: int, paths: Collection[str]) -> None:
        for path in paths or [_ANY_FILE]:
            self._close("turn = ? AND path = ?", turn, path)

    def close_all(self, turn: int) -> None:
        self._close("turn = ?", turn)

    def clear(self) -> None:
        self._store.rows("DELETE FROM claims")

    def on_disk(self, path: str) -> Claim | None:
        """The latest running tool that names this file, else the latest running shell command."""
        clause = "path IN (?, ?) AND ends_at > ? ORDER BY path DESC, rowid DESC"
        return self._first(clause, path, _ANY_FILE, time.time())

    def on_buffer(self, path: str, moment: float) -> Claim | None:
        clause = (
            "path = ? AND in_buffer AND ? BETWEEN opened_at AND ends_at + ? ORDER BY rowid DESC"
        )
        return self._first(clause, path, moment, BUFFER_LAG_SECONDS)

    def had_shell(self, turn: int, moment: float) -> bool:
        clause = "turn = ? AND path = ? AND ? BETWEEN opened_at AND ends_at"
        return self._first(clause, turn, _ANY_FILE, moment) is not None

    def is_open(self, turn: int, path: str) -> bool:
        clause = "turn = ? AND path = ? AND ends_at > ?"
        return self._first(clause, turn, path, time.time()) is not None

    def _close(self, clause: str, *values: object) -> None:
        sql = f"UPDATE claims SET ends_at = min(ends_at, ?) WHERE {clause}"
        self._store.rows(sql, time.time(), *values)

    def _first(self, clause: str, *values: object) -> Claim | None:
        sql = f"SELECT turn, path, in_buffer FROM claims WHERE {clause} LIMIT 1"
        return next(map(Claim._make, self._store.rows(sql, *values)), None)
