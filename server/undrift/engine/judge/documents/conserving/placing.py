"""Where in the targets a record belongs: its file, its group, and its place in their order."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving.model import Pair, Record, Rewrite, point, texts_of
from undrift.engine.judge.documents.conserving.pairing import Matching
from undrift.engine.judge.documents.conserving.records import SAMPLE
from undrift.engine.judge.documents.conserving.spelling import is_numeric, keys_of
from undrift.engine.text.tokens import has_substance, indent_of
from undrift.engine.text.words import fold

_Value = tuple[Decimal | int, str]  # what a record is sorted by
_Rank = Callable[[Record], tuple[_Value, int]]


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
                own = zip(group.pairs, _values(group.pairs, column), strict=True)
                yield from ((pair, column) for pair, other in own if other != value)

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
            usual, odd = list[tuple[str, ...]](), 0
            for group in groups:
                # A large group shows at its start whether it has one value.
                if len(set(_values(group.pairs[:SAMPLE], column))) > SAMPLE / 2:
                    break
                value, count = Counter(_values(group.pairs, column)).most_common(1)[0]
                usual.append(value)
                odd += len(group.pairs) - count
            if len(set(usual)) == len(groups) and odd <= max(len(pairs) // 10, len(pairs) > 5):
                options.append((odd, column, usual))
        if not options:
            return None
        _, column, usual = min(options)
        return column, {
            value: list(compress(group.pairs, map(value.__eq__, _values(group.pairs, column))))
            for value, group in zip(usual, groups, strict=True)
        }

    @cached_property
    def _usual_gap(self) -> str | None:
        gaps = Counter(_between(*two) for two in pairwise(self._matching.news[:500]))
        return next((gap for gap, _ in gaps.most_common() if gap is not None), None)

    def _follows_stray(self, record: Record) -> bool:
        """Whether all that stands above it is a record like it, which has no old one."""
        above = self._matching.news[record.index - 1]
        return above.columns == record.columns and _between(above, record) is not None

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


def _values(pairs: Sequence[Pair], column: str) -> list[tuple[str, ...]]:
    return list(map(keys_of, texts_of([pair.old for pair in pairs], [column])))


def _order(peers: Sequence[Pair]) -> tuple[_Rank, list[Pair], bool]:
    """What the peers are sorted by, the peers from least to most, and whether they stand so."""
    for rank in (_by_position, *map(_by_column, peers[0].old.columns)):
        if steps := _steady(rank(pair.old) for pair in peers):
            order = sorted(range(len(peers)), key=steps.__getitem__)
            return rank, [peers[n] for n in order], steps[0][0] < steps[-1][0]
    return _by_position, sorted(peers, key=lambda pair: pair.old.index), True


def _steady(ranks: Iterable[tuple[_Value, int]]) -> list[tuple[_Value, int]]:
    """The ranks if their values only rise or only fall, and else none."""
    seen: list[tuple[_Value, int]] = []
    is_rising = None
    for rank in ranks:
        if seen and seen[-1][0] != rank[0]:
            rises = seen[-1][0] < rank[0]
            if is_rising is (not rises):
                return []
            is_rising = rises
        seen.append(rank)
    return [] if is_rising is None else seen


def _by_position(record: Record) -> tuple[_Value, int]:
    return (record.index, ""), record.index


def _by_column(column: str) -> _Rank:
    def rank(record: Record) -> tuple[_Value, int]:
        text = record.text(column)
        return (Decimal(keys_of(text)[0]), "") if is_numeric(text) else (
            0,
            fold(text),
        ), record.index

    return rank
