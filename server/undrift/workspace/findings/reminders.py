"""Decides when to suggest a review. Each cause is raised once, and again only after a review."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edits
from undrift.workspace.store.turns import Turns

if TYPE_CHECKING:
    from undrift.workspace.views import TurnView

# Turns that changed files for a known request. Small losses add up unseen over about this many.
LONG_CHAIN = 10


def note_review(store: Store) -> None:
    with store.writing():
        store.set("reviewed_edit", Edits(store, Turns(store)).latest_id())
        store.set("suggested", None)


def suggest_review(store: Store, turns: Sequence[TurnView]) -> str | None:
    if not _due(store, turns):  # without the lock, since this is asked after every change
        return None
    with store.writing():
        cause, sentence = _due(store, turns) or (None, None)
        if cause:
            store.set("suggested", cause)
        return sentence


def _due(store: Store, turns: Sequence[TurnView]) -> tuple[str, str] | None:
    """A critical turn may follow a long chain, but nothing follows a critical turn."""
    from undrift.engine.report.integrity import percent

    suggested = store.get("suggested")
    if suggested == "critical":
        return None
    unseen = Edits(store, Turns(store)).turns_at_work_since(store.get("reviewed_edit") or 0)
    ended = [t for t in turns if t.id in unseen and t.paths and t.request and not t.is_open]
    critical = (t for t in turns if t.id in unseen and t.is_critical and not t.is_open)
    if turn := next((t for t in critical if any(e.is_alarm for e in t.findings)), None):
        left = percent(turn.integrity)
        return "critical", f"Turn {turn.number} left only {left} of its files intact. Review it."
    if len(ended) >= LONG_CHAIN and not suggested:
        return "chain", f"{len(ended)} turns have changed files since your last review."
    return None
