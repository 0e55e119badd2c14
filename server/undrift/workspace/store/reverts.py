"""What each revert or rewind replaced, so that it can be undone."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from undrift.workspace.store.database import Store
from undrift.workspace.store.version import Version


class Step(NamedTuple):
    path: str
    old: Version
    new: Version


class Revert(NamedTuple):
    id: int
    ids: list[str]  # of the entries that it took back
    steps: list[Step]


def add(store: Store, ids: Sequence[str], steps: Sequence[Step]) -> None:
    sql = "INSERT INTO reverts (made_at, ids, files) VALUES (?, ?, ?)"
    store.rows(sql, time.time(), json.dumps(ids), json.dumps(steps))


def can_undo(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM reverts WHERE NOT undone LIMIT 1"))


def last(store: Store) -> Revert | None:
    """The latest that has not been undone."""
    sql = "SELECT id, ids, files FROM reverts WHERE NOT undone ORDER BY id DESC LIMIT 1"
    for revert, ids, files in store.rows(sql):
        steps = [Step(path, Version(*old), Version(*new)) for path, old, new in json.loads(files)]
        return Revert(revert, json.loads(ids), steps)
    return None


def mark_undone(store: Store, revert: int) -> None:
    store.rows("UPDATE reverts SET undone = 1 WHERE id = ?", revert)


def drop_before(store: Store, moment: float) -> None:
    """Those that were undone go too. The latest always stays."""
    store.rows(
        """DELETE FROM reverts WHERE undone
        OR (made_at < ? AND id < (SELECT max(id) FROM reverts WHERE NOT undone))""",
        moment,
    )
