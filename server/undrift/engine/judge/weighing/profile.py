"""The words in and around an item."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats.base import Range, Source, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Item
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import words_of

# A very large item is judged by its start.
MAX_CHANGES = 200
_MAX_TEXT, _MAX_CONTEXT = 20_000, 2000


class Profile:
    """The words in and around an item."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.changes: Sequence[Change] = item.substance[:MAX_CHANGES]
        # What changed inside moved text is an item of its own, and no part of the move.
        moved = {
            w
            for c in self.changes
            if c.op is Op.MOVE
            for w in _words([c.old.text]) & _words([c.new.text])
        }
        self.removed = _words(c.old.text for c in self.changes if c.op is not Op.MOVE) | moved
        self.added = _words(c.new.text for c in self.changes if c.op is not Op.MOVE) | moved
        self.hunk = self.changes[0].hunk
        self.in_test = shapes.in_test(self.changes[0].main)
        rewritten = any(change.site for change in self.changes)
        self.own = (self.removed ^ self.added if rewritten else None) or self.removed | self.added

    @cached_property
    def line(self) -> set[str]:
        """The unchanged words on its lines."""
        return _words(site.new.text for site in {c.site for c in self.changes} if site) - self.own

    @cached_property
    def label(self) -> set[str]:
        """On a line with other changes, only the name right before a value says what it is."""
        first = self.changes[0]
        shares_line = first.site and any(
            c not in self.changes and c.op is not Op.LAYOUT for c in first.site.changes
        )
        if not first.site or not shares_line or self.item.kind is Kind.CODE_CHANGED:
            return self.line
        start = max(first.site.old.range.start, first.old.range.start - 200)
        before = first.old.source.content[start : first.old.range.start]
        return set([word for word in words_of(before) if is_name(word)][-1:])

    @cached_property
    def units(self) -> list[Unit]:
        """The innermost unit around or in each change."""
        found = (
            change.whole_unit or next(reversed(change.main.units), None) for change in self.changes
        )
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def body(self) -> set[str]:
        """The words of the unit around it."""
        place = self.changes[0].main
        return _words(_head(place.source, unit.range) for unit in place.units[-1:])

    @cached_property
    def record(self) -> set[str]:
        """The words of the innermost row or record around it, or else of its line."""
        place = self.changes[0].main
        around = [
            u.range for u in place.units if u.kind in ("row", "record") or 80 < u.range.size < 600
        ]
        where = around[-1] if around else place.source.whole_lines(place.range)
        return _words([_head(place.source, where)])

    def changes_header(self, unit: Unit) -> bool:
        places = (change.main for change in self.changes[:10])
        return any(place.source.line_at(unit.name_offset) in place.lines for place in places)

    @cached_property
    def names(self) -> set[str]:
        return _words(unit.name for unit in self.units)

    @cached_property
    def outer_names(self) -> set[str]:
        return _words(unit.name for change in self.changes for unit in change.main.units)

    @cached_property
    def size(self) -> int:
        return sum(len(change.old.tokens) + len(change.new.tokens) for change in self.changes)


def _head(source: Source, where: Range) -> str:
    return source.content[where.start : min(where.end, where.start + _MAX_CONTEXT)]


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_of(text[:_MAX_TEXT])}
