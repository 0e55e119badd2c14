"""Puts a session's changes at the client's positions. These calls block."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from undrift.engine.formats.paths import is_office
from undrift.engine.report.model import Entry, Side, Span
from undrift.lsp import files
from undrift.lsp.positions import Positions, carried
from undrift.lsp.protocol import Verdict
from undrift.workspace.views import Located, TurnView
from undrift.workspace.workspace import Workspace

Carry = Callable[[types.Range], types.Range]
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


@dataclass(frozen=True)
class Place:
    path: str
    range: types.Range


@dataclass(frozen=True)
class Placed:
    """A change and all its places in the current text."""

    entry: Entry
    turn: int
    verdict: Verdict
    places: tuple[Place, ...]
    replaced: tuple[tuple[Place, str], ...] = ()  # in open files, each new piece and the old one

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

    def carried(self, path: str, carry: Carry) -> Placed:
        places = (Place(path, carry(p.range)) if p.path == path else p for p in self.places)
        return replace(self, places=tuple(places), replaced=())

    def for_any_editor(self) -> Placed:
        """An editor does not show the text of an Office file, so there it has only the top."""
        if not (office := [*filter(is_office, self.by_path)]):
            return self
        others = (place for place in self.places if place.path not in office)
        return replace(self, places=(*others, *(Place(path, _TOP) for path in office)))


@dataclass(frozen=True)
class Unsaved:
    """The text of the unsaved buffers, by path."""

    current: Mapping[str, str]  # these stand in for their files
    stale: Mapping[str, str]  # these lack a later write, so their files are judged instead

    @property
    def paths(self) -> set[str]:
        return {*self.current, *self.stale}


def verdict_of(finding: Entry) -> Verdict:
    return Verdict.UNREQUESTED if finding.is_alarm else Verdict.REVIEW


class Placer:
    def __init__(self, workspace: Workspace, unsaved: Unsaved, codec: PositionCodec) -> None:
        self._workspace, self._unsaved, self._codec = workspace, unsaved, codec
        self.texts: dict[str, str] = {}  # of the files that were asked about
        self._files: dict[str, tuple[Positions, Carry]] = {}
        self._located: dict[str, Located] = {}

    def placed(self, entry: Entry, turn: int, verdict: Verdict) -> Placed:
        places = (self._place(span) for span in entry.spans if span.side is Side.AFTER)
        return Placed(entry, turn, verdict, tuple(places))

    def text(self, path: str) -> str:
        """The judged text."""
        if path not in self.texts:
            text = self._unsaved.current.get(path)
            if text is None:
                text = files.text_of(files.read(self._workspace.root / path), path)
            self.texts[path] = text
        return self.texts[path]

    def line(self, path: str, line: int) -> Place:
        positions, carry = self._file(path)
        return Place(path, carry(positions.of_line(line)))

    def settled(self, turns: Iterable[TurnView], paths: Collection[str] | None) -> list[Placed]:
        """The requested and kept changes that are still in the text: all, or those in `paths`."""
        wanted = {
            entry.id: (turn.id, verdict)
            for turn in turns
            for verdict, entries in ((Verdict.REQUESTED, turn.explained), (Verdict.KEPT, turn.kept))
            for entry in entries
            if paths is None or not (entry.patch.paths or set(turn.paths)).isdisjoint(paths)
        }
        self._locate(wanted, paths or ())
        located = (self._located[name] for name in wanted if name in self._located)
        return [self.placed(each.entry, *wanted[each.entry.id]) for each in located]

    def in_detail(self, changes: Iterable[Placed], paths: Collection[str]) -> list[Placed]:
        """Those in these files, with the text that they replaced there."""
        chosen = [placed for placed in changes if not placed.by_path.keys().isdisjoint(paths)]
        self._locate([p.entry.id for p in chosen if p.entry.id not in self._located], paths)

        def detailed(placed: Placed) -> Placed:
            located = self._located.get(placed.entry.id)
            pieces = located.replacements if located else ()
            return replace(placed, replaced=tuple((self._place(p.span), p.old) for p in pieces))

        return [detailed(placed) for placed in chosen]

    def _locate(self, ids: Collection[str], paths: Collection[str]) -> None:
        found = self._workspace.locate(ids, paths, self._unsaved.current) if ids else ()
        self._located |= {each.entry.id: each for each in found}

    def _place(self, span: Span) -> Place:
        positions, carry = self._file(span.path)
        return Place(span.path, carry(positions.of_span(span)))

    def _file(self, path: str) -> tuple[Positions, Carry]:
        """The places in the judged text, and the way from there to a stale buffer's."""
        if path not in self._files:
            text, stale = self.text(path), self._unsaved.stale.get(path)
            carry: Carry = (lambda at: at) if stale is None else carried(text, stale)
            self._files[path] = Positions(text, self._codec), carry
        return self._files[path]
