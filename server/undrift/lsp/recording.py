"""Tells the workspace what happened in the editor and on disk. These calls block."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence

from undrift.lsp.buffer import Event, Happening
from undrift.lsp.positions import with_line_feeds
from undrift.workspace.views import Author, Origin, TurnView
from undrift.workspace.workspace import Workspace


def record(
    workspace: Workspace,
    turn: TurnView | None,
    events: Sequence[tuple[str, list[Event]]],
    written: Collection[str] | None,
) -> None:
    # Any report may have the whole disk checked, so all saved texts are made known first.
    for path, happened in events:
        for event in happened:
            if event.what is Happening.SAVED:
                workspace.expect_save(path, event.text)
    for path, happened in events:
        saves = [event for event in happened if event.what is Happening.SAVED]
        for event in happened:
            _record(workspace, turn, path, event)
            if saves and event is saves[-1]:
                workspace.buffer_saved(path, event.text)
    if written is not None:
        workspace.files_changed(written)


def revision(workspace: Workspace) -> int:
    """A store that has replaced a damaged one is given its snapshot, or a write would be missed."""
    workspace.revision()  # This moves on to the new store.
    if not workspace.has_snapshot():
        workspace.snapshot()
    return workspace.revision()


def was_on_disk(workspace: Workspace, path: str, text: str) -> bool:
    """Whether `text` is what the file held before one of the session's turns changed it."""
    turns = (turn for turn in workspace.view().turns if path in turn.paths)
    earlier = (workspace.text_before(turn.id, path) for turn in turns)
    return with_line_feeds(text) in (
        with_line_feeds(old) for old in earlier if isinstance(old, str)
    )


def _record(workspace: Workspace, turn: TurnView | None, path: str, event: Event) -> None:
    if event.what in (Happening.MATCHED, Happening.DISCARDED):
        workspace.buffer_discarded(path)
    else:
        # Unless a tool claims it, only a turn started in the editor has an assistant in a buffer.
        is_anyones = event.what is Happening.EDITED
        is_unknown = is_anyones and turn and turn.origin is Origin.EDITOR
        author = Author.UNKNOWN if is_unknown else Author.USER
        made_at = time.time() - (time.monotonic() - event.at) if is_anyones else None
        workspace.buffer_changed(path, event.text, author, made_at=made_at)
        if event.typed_over is not None:
            workspace.buffer_was_typed(path, event.typed_over, event.text)
