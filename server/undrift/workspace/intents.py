"""What a revert is about to write, noted beside the store so that a kill can be made good."""

from __future__ import annotations

from pathlib import Path

from undrift.workspace.journal import Journal
from undrift.workspace.store import Store


def recover(file: Path, root: Path, store: Store, journal: Journal) -> None:
    """No revert leaves an intent yet."""
