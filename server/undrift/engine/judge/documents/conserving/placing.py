"""Where in the targets a record belongs: its file, its group, and its place in their order."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.judge.documents.conserving.model import Pair, Record, Rewrite, point
from undrift.engine.judge.documents.conserving.pairing import Matching
from undrift.engine.judge.documents.conserving.spelling import is_numeric, keys_of
from undrift.engine.judge.terms import fold
from undrift.engine.structure.base import Range
from undrift.engine.structure.tokens import has_substance, indent_of

_Rank = Callable[[Record], tuple[tuple[Decimal, str], ...]]


class Spot(NamedTuple):
    neighbour: Pair
    is_after: bool


class Group(NamedTuple):
    """Records that stand together under one heading or key, or in one file."""

    label: str
    pairs: list[Pair]


class Placer:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._orders: dict[int, tuple[_Rank, list[Pair], bool]] = {}

    def spot(self, record: Record) -> Spot | None:
        """None if its group is gone too."""
        peers = self._matching.pairs
        if self._grouping:
            column, groups = self._grouping
            peers = groups.get(tuple(record.keys([column])), [])
        if not peers:
            return None
        if id(peers) not in self._orders:
            self._orders[id(peers)] = _order(peers)
        rank, ranked, is_rising = self._orders[id(peers)]
        index = bisect_left(ranked, rank(record), key=lambda pair: rank(pair.old))
        return Spot(ranked[max(index - 1, 0)], is_after=(index > 0) == is_rising)

    def insertion(self, spot: Spot, text: str) -> Rewrite:
        new = spot.neighbour.new
        gap = self._gap(new)
        if spot.is_after:
            return Rewrite(point(new.home, new.range.end), gap + text)
        return Rewrite(point(new.home, new.range.start), text + gap)

    def removal(self, record: Record) -> Rewrite:
        """The record, and what sets it apart from a neighbour."""
        news, (start, end) = self._matching.news, record.range
        above, below = news[max(record.index - 1, 0)], news[min(record.index + 1, len(news) - 1)]
        if _between(above, record) is not None:
            start = above.range.end
        elif _between(record, below) is not None:
            end = below.range.start
        else:
            start, end = record.home.source.whole_lines(record.range)
        return Rewrite(record.home.at(Range(start, end)), "")

    def misfiled(self) -> Iterator[tuple[Pair, str]]:
        """Records in a group that is named after another value than theirs, and that column."""
        if not self._grouping:
            return
        column, groups = self._grouping
        for value, group in zip(groups, self._groups, strict=True):
            if value and set(value) <= set(keys_of(group.label)):
                strangers = (p for p in group.pairs if tuple(p.old.keys([column])) != value)
                yield from ((pair, column) for pair in strangers)

    @cached_property
    def _groups(self) -> list[Group]:
        groups: list[Group] = []
        above = None
        for pair in self._matching.pairs:
            new = pair.new
            start = above.range.end if above and above.home is new.home else 0
            gap = new.home.source.content[max(start, new.range.start - 200) : new.range.start]
            if not start or (has_substance(gap) and not self._follows_stray(new)):
                groups.append(Group(gap if start else f"{new.home.path} {gap}", []))
            groups[-1].pairs.append(pair)
            above = new
        return groups

    @cached_property
    def _grouping(self) -> tuple[str, dict[tuple[str, ...], list[Pair]]] | None:
        """The column that has one value in each group, and the records by that value."""
        groups, pairs = self._groups, self._matching.pairs
        if not 1 < len(groups) < len(pairs):
            return None
        options = []
        for column in pairs[0].old.columns:
            values = [
                Counter(tuple(p.old.keys([column])) for p in g.pairs).most_common(1)[0]
                for g in groups
            ]
            odd = len(pairs) - sum(count for _, count in values)
            if len(dict(values)) == len(groups) and odd <= max(len(pairs) // 10, len(pairs) > 5):
                options.append((odd, column, [value for value, _ in values]))
        if not options:
            return None
        _, column, usual = min(options)
        return column, {
            value: [pair for pair in group.pairs if tuple(pair.old.keys([column])) == value]
            for value, group in zip(usual, groups, strict=True)
        }

    @cached_property
    def _usual_gap(self) -> str | None:
        gaps = Counter(_between(*two) for two in pairwise(self._matching.news[:500]))
        return next((gap for gap, _ in gaps.most_common() if gap is not None), None)

    def _follows_stray(self, record: Record) -> bool:
        """Whether all that stands above it is a record like it, which has no old one."""
        above = self._matching.news[record.index - 1]
        return above.columns.keys() == record.columns.keys() and _between(above, record) is not None

    def _gap(self, record: Record) -> str:
        source = record.home.source
        indent = indent_of(source.lines[source.line_at(record.range.start)])
        return f"\n{indent}" if self._usual_gap is None else self._usual_gap


def _between(above: Record, below: Record) -> str | None:
    """What sets two records apart, if they follow each other directly."""
    if above.home is not below.home or above.range.end > below.range.start:
        return None
    gap = above.home.source.content[above.range.end : below.range.start]
    return None if has_substance(gap) or any(bracket in gap for bracket in "[]{}") else gap


def _order(peers: Sequence[Pair]) -> tuple[_Rank, list[Pair], bool]:
    """What the peers are sorted by, the peers from least to most, and whether they stand so."""
    ranks = [_by_position, *map(_by_column, peers[0].old.columns)]
    for rank in ranks:
        steps = [(rank(a.old), rank(b.old)) for a, b in pairwise(peers)]
        if any(a[0] != b[0] for a, b in steps):
            if all(a[0] <= b[0] for a, b in steps):
                return rank, sorted(peers, key=lambda pair: rank(pair.old)), True
            if all(a[0] >= b[0] for a, b in steps):
                return rank, sorted(peers, key=lambda pair: rank(pair.old)), False
    return _by_position, sorted(peers, key=lambda pair: pair.old.index), True


def _by_position(record: Record) -> tuple[tuple[Decimal, str], ...]:
    return ((Decimal(record.index), ""),)


def _by_column(column: str) -> _Rank:
    def rank(record: Record) -> tuple[tuple[Decimal, str], ...]:
        text = record.text(column)
        value = (Decimal(keys_of(text)[0]), "") if is_numeric(text) else (Decimal(0), fold(text))
        return value, *_by_position(record)

    return rank
