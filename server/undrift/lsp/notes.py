"""Says where a buffer and its file disagree about a turn, since the assistant reads the file."""

from __future__ import annotations

from lsprotocol import types

from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub

_NOT_SAVED = (
    "Save it: the file on disk, which the assistant reads, still has a change that is gone here"
)
_STALE = "The assistant wrote this file while you were typing: saving would overwrite its work"
_SAVED_OVER = "You saved over what the assistant wrote: see that the requested work is still there"


def register(hub: Hub) -> None:
    told: set[tuple[str, str]] = set()

    def tell() -> None:
        current = {note for folder in hub.folders for note in notes_of(folder).items()}
        for path, note in sorted(current - told):
            if note != _NOT_SAVED:  # which typing can cause
                hub.show(types.MessageType.Warning, f"{path}: {note}")
        told.clear()
        told.update(current)

    hub.listeners.append(tell)


def notes_of(folder: Folder) -> dict[str, str]:
    """By path."""
    picture = folder.picture
    if picture is None:
        return {}
    latest = picture.view.latest_work
    notes = {
        p: _SAVED_OVER for p, turn in folder.saved_over.items() if latest and latest.id == turn
    }
    shown = {entry.id for entry in picture.view.findings} if picture.on_disk else set()
    for entry in picture.on_disk or ():
        if entry.id not in shown:
            notes |= {span.path: _NOT_SAVED for span in entry.spans if span.path in picture.unsaved}
    return notes | dict.fromkeys(picture.stale, _STALE)
