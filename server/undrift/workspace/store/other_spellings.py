"""Finds the store that an earlier release made under another spelling of a workspace's path."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from undrift.workspace.store import store_files
from undrift.workspace.system import location, spelling


def find_root(folder: Path) -> Path:
    """`location.find_root`, after which `location.store_folder` gives such a store too."""
    root = location.find_root(folder)
    if os.name == "nt" or not spelling.has_other_spellings(root) or location.is_pinned(root):
        return root
    stores = _stores()
    with suppress(OSError):  # Opening the store will say what is wrong with the state folder.
        # Without git, the workspace may be one that is known above this folder.
        for place in (*root.parents, root):
            own = (store for store, made_for in stores if _names(made_for, place))
            if ((store := next(own, None)) or place == root) and not location.is_pinned(place):
                location.pin(place, store or location.store_folder(place))
    return location.find_root(folder)


def _names(path: str, folder: Path) -> bool:
    is_alike = spelling.folded(path) == spelling.folded(str(folder))
    return is_alike and spelling.real_path(path) == folder


def _stores() -> list[tuple[Path, str]]:
    """Each store's folder and workspace. That with the latest snapshot comes first."""
    found = []
    for folder in location.state_folder().glob("workspaces/*"):
        with suppress(OSError):
            file = store_files.file_of(folder, store_files.latest(os.listdir(folder)))
            if isinstance(root := store_files.root_of(file), bytes):
                seen = store_files.peek(file, "SELECT value FROM meta WHERE key = 'seen_at'")
                found.append((seen if isinstance(seen, int) else 0, folder, os.fsdecode(root)))
    return [(folder, root) for _, folder, root in sorted(found, reverse=True)]
