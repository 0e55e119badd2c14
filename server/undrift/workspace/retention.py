"""Keeps the store within its limits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from undrift.engine.report import Unchecked
from undrift.workspace import damage
from undrift.workspace.journal import Journal
from undrift.workspace.session import Session
from undrift.workspace.store import Store
from undrift.workspace.views import SessionView


class Retention:
    def __init__(self, root: Path, store: Store, journal: Journal, session: Session) -> None:
        self._root, self._store, self._journal, self._session = root, store, journal, session

    def view(self, buffers: Mapping[str, str]) -> SessionView:
        view = self._session.view(buffers)
        if notice := damage.standing_notice(self._root, self._store):
            unchecked = (Unchecked(".", notice), *view.unchecked)
            return replace(view, summary=replace(view.summary, unchecked=unchecked))
        return view
