"""The `undrift/marks` notification: what a client needs to draw the changes in an open file."""

from __future__ import annotations

from types import SimpleNamespace

from undrift.engine.formats.paths import is_secret
from undrift.engine.text.secrets import MASK
from undrift.lsp.changes import Json, described
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.notes import notes_of
from undrift.lsp.placing import Placed
from undrift.lsp.protocol import Message
from undrift.lsp.wording import visible

# More lost text than this is read in the diff.
MAX_OLD_TEXT = 4000


def register(hub: Hub) -> None:
    sent: dict[str, tuple[object, Json]] = {}

    def publish() -> None:
        if not hub.abilities.draws_marks:
            return
        # An editor moves or drops the marks as its buffer changes, so those are sent again.
        current = {
            buffer.uri: ((buffer, buffer.version), marks)
            for folder in hub.folders
            for path, buffer in folder.buffers.items()
            if (marks := _marks(folder, path))
        }
        changed = {uri: pair[1] for uri, pair in current.items() if pair != sent.get(uri)}
        changed |= {
            uri: {"folder": None, "note": None, "changes": []} for uri in sent.keys() - current
        }
        for uri, marks in changed.items():
            hub.server.protocol.notify(Message.MARKS, SimpleNamespace(uri=uri, **marks))
        sent.clear()
        sent.update(current)

    hub.listeners.append(publish)


def _marks(folder: Folder, path: str) -> Json | None:
    picture, note = folder.picture, notes_of(folder).get(path)
    # A stale buffer does not hold the text that the changes are about.
    changes = picture.drawn.get(path, []) if picture and path not in picture.stale else []
    if not changes and not note:
        return None
    return {"folder": folder.uri, "note": note, "changes": [mark(path, c) for c in changes]}


def mark(path: str, placed: Placed) -> Json:
    entry = placed.entry
    hides = is_secret(path) or MASK in entry.old
    pieces = [
        {"range": place.range, "old": MASK if old and hides else visible(old[:MAX_OLD_TEXT])}
        for place, old in placed.replaced
        if place.path == path
    ]
    return {
        **described(entry),
        "turn": placed.turn,
        "verdict": placed.verdict,
        "evidence": [visible(line) for line in entry.evidence],
        "ranges": [place.range for place in placed.by_path[path]],
        "pieces": pieces,
    }
