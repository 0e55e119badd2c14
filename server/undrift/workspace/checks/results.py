"""The store's runs, and what each check said of each turn."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from undrift.workspace.checks.comparison import pairs
from undrift.workspace.checks.output import Item, Run
from undrift.workspace.store import Store
from undrift.workspace.views import CheckState

# Of the runs that no turn's failures rest on: enough for each check's next baseline, and an undo.
MAX_SPARE_RUNS = 30


class StoredRun(NamedTuple):
    id: int
    run: Run
    is_from_copy: bool


class StoredFailure(NamedTuple):
    message: str
    path: str | None
    line: int | None
    items: Sequence[int]
    content: str | None  # the hash of the text that `line` is in
    is_gone: bool = False


@dataclass(frozen=True)
class Result:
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
                *(turn, name, command, CheckState(state), note, run, old_tally),
                [StoredFailure(*failure) for failure in json.loads(failures)],
            )
            for _, name, command, state, note, run, old_tally, failures in rows
        ]

    def clear(self, turn: int) -> None:
        self._store.rows("DELETE FROM check_results WHERE turn = ?", turn)
        self._store.announce()

    def save(self, result: Result) -> None:
        with self._store.writing():
            self._store.rows(
                """INSERT INTO check_results VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET state = ?4, note = ?5, run = ?6, old_tally = ?7, failures = ?8""",
                *(result.turn, result.name, result.command, result.state, result.note),
                *(result.run, result.old_tally, json.dumps(result.failures)),
            )
            self._store.announce()

    def find_run(self, command: str, moment: str) -> StoredRun | None:
        sql = "SELECT max(id) FROM check_runs WHERE command = ? AND moment = ?"
        found = self._store.value(sql, command, moment)
        return self._run(found) if found else None

    def save_run(self, command: str, moment: str, run: Run, *, is_from_copy: bool) -> StoredRun:
        # Next time, the missing tool may have been installed.
        name = None if run.could_not_start else moment
        with self._store.writing():
            sql = "INSERT INTO check_runs VALUES (NULL, ?, ?, ?, ?)"
            saved = self._store.insert(sql, command, name, is_from_copy, json.dumps(asdict(run)))
            self._store.rows(
                """DELETE FROM check_runs WHERE id <= ?
                AND id NOT IN (SELECT run FROM check_results WHERE run IS NOT NULL)""",
                saved - MAX_SPARE_RUNS,
            )
        return StoredRun(saved, run, is_from_copy)

    def settle(self, results: Sequence[Result], latest: Run) -> None:
        """Show only the failures that the latest run still has. `results` are oldest first.

        One that was fixed and then made again belongs to the later turn alone.
        """
        if latest.could_not_start or latest.is_cut:
            return
        claimed: set[int | None] = set()
        for result in reversed(results):
            if result.run is None:
                continue
            now = pairs(self._run(result.run).run.items, latest.items)
            failures = []
            for failure in result.failures:
                # The first item is the one that names it. None stands for the run as a whole.
                twin = now.get(failure.items[0], -1) if failure.items else None
                is_there = twin != -1 if failure.items else latest.tally > result.old_tally
                is_gone = not latest.has_failed or not is_there or twin in claimed
                failures.append(failure._replace(is_gone=is_gone))
                claimed.add(twin)
            if failures != result.failures:
                self.save(replace(result, failures=failures))

    def _run(self, run: int) -> StoredRun:
        sql = "SELECT record, is_from_copy FROM check_runs WHERE id = ?"
        record, is_from_copy = self._store.rows(sql, run)[0]
        fields = json.loads(record)
        fields["items"] = [Item(*item) for item in fields["items"]]
        return StoredRun(run, Run(**fields), bool(is_from_copy))
