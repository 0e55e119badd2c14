"""Shows a finding's text before and after."""

from __future__ import annotations

from pathlib import PurePosixPath

from lsprotocol import types

from undrift.engine.report.model import Entry
from undrift.lsp.hub import Hub
from undrift.lsp.placing import Placed
from undrift.lsp.protocol import OPEN_VERDICTS
from undrift.lsp.wording import escaped, fenced, unquoted, visible


def register(hub: Hub) -> None:
    @hub.server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        _, path, findings = hub.changes_in(params.text_document.uri) or (None, "", [])
        at_issue = (placed for placed in findings if placed.verdict in OPEN_VERDICTS)
        entries = [placed.entry for placed in at_issue if _is_at(placed, path, params.position)]
        if not entries or hub.abilities.draws_marks:
            return None
        if hub.abilities.markdown_hover:
            kind = types.MarkupKind.Markdown
            value = "\n\n---\n\n".join(_markdown(entry, _language(path)) for entry in entries)
        else:
            kind, value = types.MarkupKind.PlainText, "\n\n".join(map(_plain, entries))
        return types.Hover(contents=types.MarkupContent(kind=kind, value=visible(value)))


def _is_at(placed: Placed, path: str, position: types.Position) -> bool:
    """A deletion has no text to point at, so its whole line counts."""
    ranges = (place.range for place in placed.places if place.path == path)
    return any(
        at.start.line == position.line if at.start == at.end else at.start <= position <= at.end
        for at in ranges
    )


def _markdown(entry: Entry, language: str) -> str:
    sides = (
        f"{label}:\n\n{fenced(text, language)}" if text else f"{label}: nothing"
        for label, text in _sides(entry)
    )
    return "\n\n".join(
        [
            f"**undrift:** {escaped(unquoted(entry.message))}",
            *sides,
            escaped(unquoted(entry.reason)),
        ]
    )


def _plain(entry: Entry) -> str:
    sides = (f"{label}:\n{text}" if text else f"{label}: nothing" for label, text in _sides(entry))
    return "\n".join([f"undrift: {entry.message}", *sides, entry.reason])


def _sides(entry: Entry) -> list[tuple[str, str]]:
    if not entry.old and not entry.new:
        return []
    return [("Before", entry.old.removesuffix("\n")), ("After", entry.new.removesuffix("\n"))]


def _language(path: str) -> str:
    suffix = PurePosixPath(path).suffix[1:]
    return suffix if suffix.isalnum() else ""
