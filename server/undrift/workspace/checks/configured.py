"""The checks that the settings name."""

from __future__ import annotations

from pathlib import Path

from undrift.engine import settings
from undrift.engine.report.kinds import Kind
from undrift.engine.settings import Check, Settings
from undrift.workspace.snapshot.tree import Tree
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edits
from undrift.workspace.store.turns import Turn
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system.disk import Disk


def now(root: Path) -> Settings:
    kinds = [kind.code for kind in Kind]
    return settings.load(None, lambda path: Disk(root).content(path, MAX_COPY_BYTES), kinds)


def before(turn: Turn, root: Path, store: Store, edits: Edits) -> list[Check]:
    """As they were when a turn began, so that it cannot switch its own checks off."""

    def read(path: str) -> bytes | None:
        if edit := edits.first_after(path, turn.since):
            return Tree(root, store).content(edit.old)
        return Disk(root).content(path, MAX_COPY_BYTES)

    # Most projects name no checks, and this is asked after every turn.
    files = {path: read(path) for path in (settings.OWN_FILE, settings.PROJECT_FILE)}
    is_named = any(data and b"checks" in data for data in files.values())
    return list(settings.load(None, files.get, ()).checks) if is_named else []
