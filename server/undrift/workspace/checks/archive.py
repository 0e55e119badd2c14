"""The store's runs, each under its command and the files that it ran on."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import NamedTuple

from undrift.workspace.checks.output import Item, Run
from undrift.workspace.store import check_runs
from undrift.workspace.store.database import Store


class StoredRun(NamedTuple):
    id: int
    run: Run
    is_from_copy: bool


class Archive:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, command: str, moment: str) -> StoredRun | None:
        found = check_runs.find(self._store, command, moment)
        return self.get(found) if found else None

    def save(self, command: str, moment: str, run: Run, *, is_from_copy: bool) -> StoredRun:
        # Next time, the missing tool may have been installed.
        name = None if run.could_not_start else moment
        record = json.dumps(asdict(run))
        saved = check_runs.add(self._store, command, name, record, is_from_copy=is_from_copy)
        return StoredRun(saved, run, is_from_copy)

    def get(self, run: int) -> StoredRun:
        record, is_from_copy = check_runs.get(self._store, run)
        fields = json.loads(record)
        fields["items"] = [Item(*item) for item in fields["items"]]
        return StoredRun(run, Run(**fields), is_from_copy)
