"""What a view has to say about all that the store no longer has, or never finished."""

from __future__ import annotations

import time
from bisect import bisect_left
from dataclasses import replace
from pathlib import Path

from undrift.engine.report.model import Unchecked
from undrift.workspace.revert import intents
from undrift.workspace.store import damage, dropping, health
from undrift.workspace.store.database import Store
from undrift.workspace.views import WHOLE_WORKSPACE, SessionView


def standing(root: Path, store: Store) -> list[str]:
    found = [notice] if (notice := damage.standing_notice(root, store)) else []
    unfinished = intents.unfinished(store)
    if unfinished and time.time() < unfinished.at + damage.NOTICE_SECONDS:
        found.append(unfinished.notice)
    return found


def shown_in(view: SessionView, root: Path, store: Store) -> SessionView:
    """Turns keep their numbers when earlier ones are dropped."""
    if view.turns and (dropped := dropping.dropped_beside(store, view.turns[-1].id)):
        turns = (replace(t, number=t.number + bisect_left(dropped, t.id)) for t in view.turns)
        view = replace(view, turns=tuple(turns))
    if unchecked := [
        Unchecked(WHOLE_WORKSPACE, notice) for notice in (*standing(root, store), *_misses(store))
    ]:
        summary = replace(view.summary, unchecked=(*unchecked, *view.unchecked))
        view = replace(view, summary=summary)
    return view


def _misses(store: Store) -> list[str]:
    times = health.misses(store.folder)
    if not times or time.time() > times[-1] + damage.NOTICE_SECONDS:
        return []
    return [
        f"a hook failed at {time.strftime('%Y-%m-%d %H:%M', time.localtime(times[-1]))}, so "
        "changes of that turn may have been missed. `undrift clean --damaged` clears this notice"
    ]
