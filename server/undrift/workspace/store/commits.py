"""The user's commits that have yet to archive the findings that they hold."""

from __future__ import annotations

from typing import NamedTuple

from undrift.workspace.store.database import Store


class QueuedCommit(NamedTuple):
    row: int
    old: str | None
    new: str
    last_turn: int  # the last that had ended when it was made


def queued(store: Store) -> list[QueuedCommit]:
    return list(map(QueuedCommit._make, store.rows("SELECT rowid, * FROM commits")))


def add(store: Store, old: str | None, new: str, last_turn: int) -> None:
    store.rows("INSERT INTO commits VALUES (?, ?, ?)", old, new, last_turn)
    store.announce()


def remove(store: Store, commit: QueuedCommit) -> None:
    store.rows("DELETE FROM commits WHERE rowid = ? AND new = ?", commit.row, commit.new)
