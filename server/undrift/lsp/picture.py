"""A workspace's findings at one moment, placed in the client's terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from undrift.engine.report.model import Entry, Side
from undrift.lsp import files
from undrift.lsp.positions import Positions, carried
from undrift.workspace.views import CheckFailure, SessionView
from undrift.workspace.workspace import Workspace


@dataclass(frozen=True)
class Place:
    path: str
    range: types.Range


@dataclass(frozen=True)
class Placed:
    """A finding and all its places in the current text."""

    entry: Entry
    turn: int
    places: tuple[Place, ...]

    @cached_property
    def by_path(self) -> Mapping[str, list[Place]]:
        places = defaultdict(list)
        for place in self.places:
            places[place.path].append(place)
        return dict(places)

    def first_in(self, path: str) -> Place:
        return self.by_path[path][0]

    def touches(self, path: str, at: types.Range) -> bool:
        ranges = (place.range for place in self.by_path.get(path, ()))
        return any(own.start <= at.end and at.start <= own.end for own in ranges)


@dataclass(frozen=True)
class Picture:
    view: SessionView
    by_path: Mapping[str, list[Placed]]
    texts: Mapping[str, str]  # what the places in each of those files refer to
    failures: Mapping[CheckFailure, Place]  # those of the project's checks that name a file

    def carried_to(self, path: str, text: str) -> list[Placed]:
        """A file's findings, moved along to a text that was typed since the picture was taken."""
        carry = carried(self.texts[path], text)
        return [
            replace(
                placed,
                places=tuple(
                    Place(path, carry(place.range)) if place.path == path else place
                    for place in placed.places
                ),
            )
            for placed in self.by_path[path]
        ]


@dataclass(frozen=True)
class Unsaved:
    """The text of the unsaved buffers, by path."""

    current: Mapping[str, str]  # these stand in for their files
    stale: Mapping[str, str]  # these lack a later write, so their files are judged instead


def take_picture(workspace: Workspace, unsaved: Unsaved, codec: PositionCodec) -> Picture:
    view = workspace.view(unsaved.current)
    findings = [(turn.id, entry) for turn in view.turns for entry in turn.findings]
    paths = {span.path for _, entry in findings for span in entry.spans if span.side is Side.AFTER}
    failures = {
        failure: failure.path
        for turn in view.turns
        for check in turn.checks
        for failure in check.failures
        if failure.path
    }
    paths.update(failures.values())
    texts = {
        path: unsaved.current[path]
        if path in unsaved.current
        else files.text_of(files.read(workspace.root / path))
        for path in paths
    }
    positions = {path: Positions(text, codec) for path, text in texts.items()}
    carry = {
        path: carried(texts[path], text) for path, text in unsaved.stale.items() if path in texts
    }

    def place(path: str, at: types.Range) -> Place:
        return Place(path, carry[path](at) if path in carry else at)

    by_path = defaultdict(list)
    for turn, entry in findings:
        spans = (span for span in entry.spans if span.side is Side.AFTER)
        places = [place(span.path, positions[span.path].of_span(span)) for span in spans]
        placed = Placed(entry, turn, tuple(places))
        for path in placed.by_path:
            by_path[path].append(placed)
    lines = {f: place(path, positions[path].of_line(f.line or 1)) for f, path in failures.items()}
    return Picture(view, dict(by_path), {**texts, **unsaved.stale}, lines)
