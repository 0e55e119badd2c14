"""The ids by which users know the entries of reports, and what has been decided about each."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from undrift.workspace.store.database import Store


class StoredEntry(NamedTuple):
    id: str  # as users see it
    turn: int
    entry: str  # its id within the turn's report
    kept: bool
    reverted_at: float | None
    asked_in: int | None  # a later turn whose request asks for the change
    committed: bool
    rewound: bool
    is_unsure: bool  # it may not be the assistant's


class Entries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def by_turn(self, first: int, last: int | None = None) -> dict[int, list[StoredEntry]]:
        sql = f"""SELECT {", ".join(StoredEntry._fields)} FROM entries
            WHERE turn BETWEEN ? AND coalesce(?, turn)"""
        found = defaultdict(list)
        for row in map(StoredEntry._make, self._store.rows(sql, first, last)):
            found[row.turn].append(row)
        return found

    def add(self, turn: int, entry: str, *, is_unsure: bool) -> None:
        """The same change can be made in two turns, so the report's id may be taken."""
        store, name = self._store, entry
        if known := store.value("SELECT id FROM entries WHERE turn = ? AND entry = ?", turn, entry):
            self.change([known], is_unsure=is_unsure)
            return
        while store.value("SELECT 1 FROM entries WHERE id = ?", name):
            name = hashlib.sha256(f"{turn} {entry} {name}".encode()).hexdigest()[: len(entry)]
        sql = "INSERT INTO entries (id, turn, entry, is_unsure) VALUES (?, ?, ?, ?)"
        store.rows(sql, name, turn, entry, is_unsure)

    def change(self, ids: Iterable[str], **fields: object) -> None:
        columns = ", ".join(f"{name} = ?" for name in fields)
        rows = [(*fields.values(), name) for name in ids]
        self._store.each(f"UPDATE entries SET {columns} WHERE id = ?", rows)

    def forget_asking(self, turn: int) -> None:
        """This turn has another request now."""
        self._store.rows("UPDATE entries SET asked_in = NULL WHERE asked_in = ?", turn)
