"""Says what snapshots have left out, so that it is never taken for clean."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from undrift.workspace.snapshot.copying import MAX_TOTAL_BYTES
from undrift.workspace.snapshot.listing import MAX_FILES
from undrift.workspace.store.database import Store
from undrift.workspace.store.gaps import CROWDED, DELETED, DELETED_MORE, JOINED_LATE, LATE, outline
from undrift.workspace.store.overlay import Overlay

if TYPE_CHECKING:
    from undrift.workspace.views import SessionView, TurnView

_REASONS = {
    CROWDED: f"files here were left out, since undrift watches {MAX_FILES:,} beside git's",
    LATE: "the first snapshot had not yet listed all files here, so a deletion may be missed",
    DELETED: "the turn deleted it. It is ignored, so undrift had no copy",
    DELETED_MORE: "the turn deleted more ignored files than are listed here",
    JOINED_LATE: "it changed before undrift knew that the assistant was at work in this folder",
}


def notes(store: Store, gaps: Mapping[str, str]) -> list[str]:
    """What the last snapshot lacks for its limits."""
    lines = [f"{folder}: {_REASONS[c]}" for folder, c in outline(gaps).items() if c == CROWDED]
    count, example = Overlay(store).without_room()
    if count:
        lines.append(
            f"{example}{f' and {count - 1:,} more' * (count > 1)}: no copy, since undrift copies "
            f"{MAX_TOTAL_BYTES >> 20:,} MB at most. A change will be listed as not checked"
        )
    return lines


def with_gaps(view: SessionView, store: Store) -> SessionView:
    """Lists as not checked the folders that a turn's snapshots did not have in full."""
    from dataclasses import replace

    from undrift.engine.report.model import Unchecked
    from undrift.workspace.findings.turn_views import is_idle
    from undrift.workspace.store.turns import Turns

    gaps = Turns(store).gaps()
    if not gaps:
        return view
    unchecked = dict.fromkeys(view.summary.unchecked)

    def amended(turn: TurnView) -> TurnView:
        causes = gaps.get(turn.id, {}).items()
        own = [Unchecked(folder, _REASONS[cause]) for folder, cause in causes]
        if own and not is_idle(Turns(store).get(turn.id)):
            unchecked.update(dict.fromkeys(own))
        lost = tuple(path for path, cause in causes if cause == DELETED)
        return replace(turn, unchecked=(*turn.unchecked, *own), lost=lost) if own else turn

    turns = tuple(map(amended, view.turns))
    return replace(view, turns=turns, summary=replace(view.summary, unchecked=tuple(unchecked)))
