"""What each check said of each turn."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from undrift.workspace.enums import CheckState
from undrift.workspace.store.database import Store


class StoredFailure(NamedTuple):
    message: str
    path: str | None
    line: int | None
    item: int | None
    content: str | None  # the hash of the text that `line` is in
    is_gone: bool = False


class Result(NamedTuple):
    turn: int
    name: str
    command: str
    state: CheckState
    note: str = ""
    run: int | None = None  # the one that has the failures
    old_tally: int = -1  # the tool's count before the turn, or -1 if it passed
    failures: Sequence[StoredFailure] = ()


class Results:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_turn(self, turn: int) -> list[Result]:
        rows = self._store.rows("SELECT * FROM check_results WHERE turn = ? ORDER BY rowid", turn)
        return [
            Result(
                *(turn, name, command, CheckState(state), note or "", run, old_tally),
                [StoredFailure(*failure) for failure in json.loads(failures)],
            )
            for _, name, command, state, note, run, old_tally, failures in rows
        ]

    def has_failures(self) -> bool:
        return bool(self._store.value("SELECT 1 FROM check_results WHERE run IS NOT NULL"))

    def abandon_running(self) -> None:
        """What a runner left when it died must not seem to be running again."""
        self._store.rows("UPDATE check_results SET state = 'unknown' WHERE state = 'running'")
        self._store.announce()

    def clear(self, turn: int) -> None:
        self._store.rows("DELETE FROM check_results WHERE turn = ?", turn)
        self._store.announce()

    def save(self, result: Result) -> None:
        with self._store.writing():
            self._store.rows(
                """INSERT INTO check_results VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (turn, name) DO UPDATE
                SET state = ?4, note = ?5, run = ?6, old_tally = ?7, failures = ?8""",
                *(result.turn, result.name, result.command, result.state, result.note),
                *(result.run, result.old_tally, json.dumps(result.failures)),
            )
            self._store.announce()
