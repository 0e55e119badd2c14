"""What the user kept and reopened, in order, and the last decision of any kind."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Sequence

from undrift.workspace.store.database import Store
from undrift.workspace.store.entries import Entries
from undrift.workspace.store.turns import Turn
from undrift.workspace.views import Decision, DecisionKind


def set_kept(store: Store, ids: Iterable[str], *, is_kept: bool) -> list[str]:
    """Keep or reopen entries as one decision. Gives those that were not so already."""
    with store.writing():
        sql = "SELECT turn FROM entries WHERE id = ? AND kept != ?"
        turns = {name: turn for name in ids if (turn := store.value(sql, name, is_kept))}
        if turns:
            _mark(store, turns, is_kept=is_kept)
            store.rows(
                "INSERT INTO keeps (turn, made_at, ids, kept) VALUES (?, ?, ?, ?)",
                *(max(turns.values()), time.time(), json.dumps([*turns]), is_kept),
            )
    return [*turns]


def take_back(store: Store, decision: Decision) -> None:
    """Reverse a keep or a reopening."""
    with store.writing():
        _mark(store, decision.ids, is_kept=decision.kind is DecisionKind.REOPEN)
        store.rows("DELETE FROM keeps WHERE id = ?", decision.number)


def last(store: Store, session: Sequence[Turn]) -> Decision | None:
    """The latest that is not undone. A keep counts only in its own session."""
    found, first_turn = [], session[0].id if session else None
    sql = "SELECT id, made_at, ids, kept FROM keeps WHERE turn >= ? ORDER BY id DESC LIMIT 1"
    for number, made_at, ids, is_kept in store.rows(sql, first_turn):
        kind = DecisionKind.KEEP if is_kept else DecisionKind.REOPEN
        found.append(Decision(kind, number, made_at, tuple(json.loads(ids))))
    sql = "SELECT id, made_at, ids FROM reverts WHERE NOT undone ORDER BY id DESC LIMIT 1"
    for number, made_at, ids in store.rows(sql):
        names = tuple(json.loads(ids))
        is_rewind = names and store.value("SELECT rewound FROM entries WHERE id = ?", names[0])
        kind = DecisionKind.REWIND if is_rewind else DecisionKind.REVERT
        found.append(Decision(kind, number, made_at, names))
    return max(found, key=lambda decision: decision.made_at, default=None)


def _mark(store: Store, ids: Iterable[str], *, is_kept: bool) -> None:
    Entries(store).change(ids, kept=is_kept)
    store.announce()
