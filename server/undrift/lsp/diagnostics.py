"""Publishes one diagnostic for each finding in each file, open or not, and for each new
failure of the project's checks.
"""

from __future__ import annotations

from itertools import chain, islice

from lsprotocol import types

from undrift.engine.formats.paths import is_office
from undrift.engine.report.model import Entry, Severity
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.picture import Picture
from undrift.lsp.placing import Placed
from undrift.lsp.positions import END_OF_LINE
from undrift.lsp.protocol import CHECK_FAILED, SOURCE
from undrift.lsp.wording import shortened, unquoted, visible

# Each file of a finding lists its other places, so a rename in many would square their number.
MAX_RELATED = 50
_OLD_TEXT_LENGTH = 200
_REQUEST_LENGTH = 80
_SEVERITIES: dict[Severity | None, types.DiagnosticSeverity] = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Hint,
}


def register(hub: Hub) -> None:
    shown: dict[str, tuple[object, list[types.Diagnostic]]] = {}

    def publish() -> None:
        # An editor moves or drops the marks as its buffer changes, so those are sent again.
        current: dict[str, tuple[object, list[types.Diagnostic]]] = {
            folder.uri_of(path): (
                (buffer, buffer.version) if (buffer := folder.buffers.get(path)) else None,
                found,
            )
            for folder in hub.folders
            if folder.picture
            for path, found in _by_path(hub, folder, folder.picture).items()
        }
        cleared = [uri for uri in shown if uri not in current]
        for uri in (*cleared, *(uri for uri in current if current[uri] != shown.get(uri))):
            hub.server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(
                    uri=uri, diagnostics=current[uri][1] if uri in current else []
                )
            )
        shown.clear()
        shown.update(current)

    hub.listeners.append(publish)


def diagnostic(folder: Folder, path: str, placed: Placed) -> types.Diagnostic:
    entry, first = placed.entry, placed.first_in(path)
    places = placed.places
    if len(places) > MAX_RELATED:
        elsewhere = (place for place in places if place.path != path)
        places = tuple(islice(chain(placed.by_path[path], elsewhere), MAX_RELATED + 1))
    others = [
        types.DiagnosticRelatedInformation(
            location=types.Location(uri=folder.uri_of(place.path), range=place.range),
            message="Part of the same change",
        )
        for place in places
        if place != first
    ]
    return types.Diagnostic(
        range=first.range,
        message=_message(entry),
        severity=_SEVERITIES[entry.severity],
        code=entry.kind,
        source=SOURCE,
        related_information=others or None,
        data={"id": entry.id},
    )


def _listings(folder: Folder, picture: Picture) -> dict[str, list[types.Diagnostic]]:
    """For a client that draws the changes itself: each alarm once, for its list of problems."""
    found: dict[str, list[types.Diagnostic]] = {}
    for path, findings in picture.by_path.items():
        for placed in findings:
            if placed.entry.is_alarm and path == min(placed.by_path):
                listing = diagnostic(folder, path, placed)
                listing.message = visible(unquoted(placed.entry.message))
                listing.range = _off_the_next_word(listing.range)
                if is_office(path):
                    listing.related_information = None  # They would open the file itself.
                    listing.data = {"id": placed.entry.id, "office": True}
                found.setdefault(path, []).append(listing)
    return found


def _off_the_next_word(at: types.Range) -> types.Range:
    """Given an empty range, an editor underlines the innocent word that follows a deletion."""
    line, column = at.start.line, at.start.character
    if at.start != at.end or not (line or column):
        return at
    before = types.Position(line, column - 1) if column else types.Position(line - 1, END_OF_LINE)
    return types.Range(start=before, end=at.end)


def _by_path(hub: Hub, folder: Folder, picture: Picture) -> dict[str, list[types.Diagnostic]]:
    if hub.abilities.draws_marks:
        found = _listings(folder, picture)
    else:
        found = {
            path: [diagnostic(folder, path, placed.for_any_editor()) for placed in findings]
            for path, findings in picture.by_path.items()
        }
    checks = ((turn, check) for turn in picture.view.turns for check in turn.checks)
    for turn, check in checks:
        for failure in filter(picture.failures.__contains__, check.failures):
            place = picture.failures[failure]
            request = f": {shortened(turn.request, _REQUEST_LENGTH)}" if turn.request else ""
            message = f"{check.name}: {failure.message}\nNew in turn {turn.number}{request}"
            found.setdefault(place.path, []).append(
                types.Diagnostic(
                    range=place.range,
                    message=visible(message),
                    severity=types.DiagnosticSeverity.Warning,
                    code=CHECK_FAILED,
                    source=SOURCE,
                    data={"turn": turn.id},
                )
            )
    return found


def _message(entry: Entry) -> str:
    lines = [unquoted(entry.message), unquoted(entry.reason)]
    if entry.old.strip() not in entry.message:
        lines.insert(1, f"Was: {shortened(entry.old, _OLD_TEXT_LENGTH)}")
    return visible("\n".join(filter(None, lines)))
