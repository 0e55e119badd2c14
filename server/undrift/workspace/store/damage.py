"""Tells the user that a store was set aside, for as long as its findings would have been open."""

from __future__ import annotations

import time
from pathlib import Path

from undrift.workspace.store import health
from undrift.workspace.store.database import Store

# As long as a file that was not checked stays listed.
NOTICE_SECONDS = 7 * 24 * 3600


def standing_notice(root: Path, store: Store) -> str | None:
    text: str | None = store.get("loss")
    if text and time.time() > store.get("lost_at") + NOTICE_SECONDS:
        dismiss(root, store)
        return None
    return text


def dismiss(root: Path, store: Store) -> None:
    health.forget_misses(store.folder)
    if store.get("loss"):
        with store.writing():
            store.set("loss", None)
            store.announce()
        health.forget(root, health.OWN_FAULTS)
