"""Tells the workspace what happened in the editor and on disk. These calls block."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from undrift.lsp.buffer import Event, Happening
from undrift.lsp.positions import with_line_feeds
from undrift.workspace.terms import Author, Origin
from undrift.workspace.views import TurnView
from undrift.workspace.workspace import Workspace


def record(
    workspace: Workspace,
    turn: TurnView | None,
    events: Sequence[tuple[str, list[Event]]],
    written: Collection[str] | None,
) -> None:
    """A save has the whole disk checked, so every buffer's text is made known before any save."""
    saves: list[tuple[str, Event, list[Event]]] = []
    for path, happened in events:
        last = max((n for n, e in enumerate(happened) if e.what is Happening.SAVED), default=None)
        for event in happened if last is None else happened[: last + 1]:
            _record(workspace, turn, path, event)
        if last is not None:
            saves.append((path, happened[last], happened[last + 1 :]))
    for path, save, later in saves:
        workspace.buffer_saved(path, save.text)
        for event in later:
            _record(workspace, turn, path, event)
    if written is not None:
        workspace.files_changed(written)


def was_on_disk(workspace: Workspace, path: str, text: str) -> bool:
    """Whether `text` is what the file held before one of the session's turns changed it."""
    turns = (turn for turn in workspace.view().turns if path in turn.paths)
    earlier = (workspace.text_before(turn.id, path) for turn in turns)
    return with_line_feeds(text) in (with_line_feeds(old) for old in earlier if old is not None)


def _record(workspace: Workspace, turn: TurnView | None, path: str, event: Event) -> None:
    if event.what in (Happening.MATCHED, Happening.DISCARDED):
        workspace.buffer_discarded(path)
    else:
        # Only a turn that was started in the editor can have an assistant that edits buffers.
        is_unknown = event.what is Happening.EDITED and turn and turn.origin is Origin.EDITOR
        workspace.buffer_changed(path, event.text, Author.UNKNOWN if is_unknown else Author.USER)
