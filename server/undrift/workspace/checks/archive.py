"""The store's runs, each under its command and the files that it ran on."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import NamedTuple

from undrift.workspace.checks.output import Item, Run
from undrift.workspace.store.database import Store

# Of the runs that no turn's failures rest on: enough for each check's next baseline, and an undo.
MAX_SPARE_RUNS = 30


class StoredRun(NamedTuple):
    id: int
    run: Run
    is_from_copy: bool


class Archive:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, command: str, moment: str) -> StoredRun | None:
        sql = "SELECT max(id) FROM check_runs WHERE command = ? AND moment = ?"
        found = self._store.value(sql, command, moment)
        return self.get(found) if found else None

    def save(self, command: str, moment: str, run: Run, *, is_from_copy: bool) -> StoredRun:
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

    def get(self, run: int) -> StoredRun:
        sql = "SELECT record, is_from_copy FROM check_runs WHERE id = ?"
        record, is_from_copy = self._store.rows(sql, run)[0]
        fields = json.loads(record)
        fields["items"] = [Item(*item) for item in fields["items"]]
        return StoredRun(run, Run(**fields), bool(is_from_copy))
