"""Each turn's report, as the engine's record of it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from typing import Any

from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import Turn


def load(store: Store, turn: Turn) -> tuple[dict[str, Any], int] | None:
    """The record and the edition that it is for, unless the turn has to be judged again."""
    sql = "SELECT record, edition FROM reports WHERE turn = ? AND edition >= ?"
    for sealed, edition in store.rows(sql, turn.id, turn.edition):
        # It holds text that a revert writes, so a damaged one is made anew from the edits.
        if sealed == _sealed(text := str(sealed).partition(" ")[2]):
            return json.loads(text), edition
    return None


def save(store: Store, turn: Turn, record: Mapping[str, Any]) -> None:
    sql = "INSERT OR REPLACE INTO reports VALUES (?, ?, ?)"
    store.rows(sql, turn.id, turn.edition, _sealed(json.dumps(record)))


def _sealed(text: str) -> str:
    return f"{zlib.crc32(text.encode())} {text}"
