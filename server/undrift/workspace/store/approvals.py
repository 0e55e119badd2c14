"""The checks' commands that the user has approved, and the turns that they have run for."""

from __future__ import annotations

from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import Turn


def approved(store: Store) -> dict[str, int]:
    """Each approved command, and the first turn that it is run for."""
    return dict(store.rows("SELECT command, first_turn FROM approvals"))


def approve(store: Store, command: str) -> None:
    """The last turn that changed files is checked too, but not the whole session."""
    with store.writing():
        if command not in approved(store):
            last = store.value("SELECT max(turn) FROM edits WHERE author != 'user'") or 0
            store.rows("INSERT INTO approvals VALUES (?, ?)", command, last)
            store.rows("DELETE FROM checked WHERE turn = ?", last)
            store.announce()


def revoke(store: Store, command: str) -> None:
    with store.writing():
        store.rows("DELETE FROM approvals WHERE command = ?", command)
        store.announce()


def unchecked_turns(store: Store, first: int) -> set[int]:
    """Those that changed files, and that have not been taken up since they last ended."""
    sql = """SELECT id FROM turns WHERE id >= ?
        AND EXISTS (SELECT 1 FROM edits WHERE turn = turns.id AND author != 'user')
        AND NOT EXISTS (SELECT 1 FROM checked WHERE turn = id AND ended_at = ends_at)"""
    return {turn for (turn,) in store.rows(sql, first)}


def take_up(store: Store, turn: Turn) -> None:
    store.rows("INSERT OR REPLACE INTO checked VALUES (?, ?)", turn.id, turn.ends_at)
