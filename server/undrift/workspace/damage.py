"""Tells the user that a store was set aside, for as long as its findings would have been open."""

from __future__ import annotations

import logging
import time
from pathlib import Path

from undrift.workspace import health
from undrift.workspace.store import Store

# As long as a file that was not checked stays listed.
NOTICE_SECONDS = 7 * 24 * 3600
# The fault is recorded under this name and no assistant's, so that no hook's success clears it.
SOURCE = "undrift"


def notice(file: Path, cause: str) -> str:
    path = str(file).encode(errors="backslashreplace").decode()
    return (
        f"the store {path} was damaged ({cause}) and is set aside, so earlier turns are not "
        "checked and cannot be undone. `undrift clean --damaged` deletes it and this notice"
    )


def give_notice(root: Path, text: str) -> None:
    health.record(root, SOURCE, "store", text)
    logging.getLogger(__name__).warning("undrift: %s", text)


def standing_notice(root: Path, store: Store) -> str | None:
    text: str | None = store.get("loss")
    if text and time.time() > store.get("lost_at") + NOTICE_SECONDS:
        dismiss(root, store)
        return None
    return text


def dismiss(root: Path, store: Store) -> None:
    if store.get("loss"):
        with store.writing():
            store.set("loss", None)
            store.announce()
        health.forget(root, SOURCE)
