"""Forgets what the project's checks said, when the user asks."""

from __future__ import annotations

from undrift.workspace.store.database import Store


def forget_runs(store: Store, turn: int) -> None:
    """No stored run stands in for a new one, and the turn is due again unless it has failures."""
    with store.writing():
        store.rows("UPDATE check_runs SET moment = NULL")
        states = {s for (s,) in store.rows("SELECT state FROM check_results WHERE turn = ?", turn)}
        if states != {"failed"}:
            store.rows("DELETE FROM checked WHERE turn = ?", turn)
        store.announce()


def forget_result(store: Store, turn: int, name: str) -> None:
    with store.writing():
        store.rows("DELETE FROM check_results WHERE turn = ? AND name = ?", turn, name)
        store.announce()
