"""Where a record belongs among those that arrived: its file, its group and its place in order."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.collect import spread
from undrift.engine.formats.base import Range
from undrift.engine.judge.tables.matching import Matching, Pair
from undrift.engine.judge.tables.records import SAMPLE, Record
from undrift.engine.judge.tables.repairs import Rewrite, point
from undrift.engine.judge.tables.values import keys_of
from undrift.engine.text.dates import read_date
from undrift.engine.text.numbers import value_of
from undrift.engine.text.tokens import has_substance, indent_of
from undrift.engine.text.words import fold

_SORTED_SHARE = 0.9
_MAX_COLUMNS = 30

_Rank = tuple[tuple[int, Decimal | str], ...]


class Spot(NamedTuple):
    neighbour: Pair
    is_after: bool


class _Group(NamedTuple):
    """Records that stand together under one heading or key, or in one file."""

    label: str
    pairs: list[Pair]


class _Order(NamedTuple):
    rank: Callable[[Record], _Rank]
    step: int  # -1 if it is descending


class Placer:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._order = cache(self._order_within)

    def spot(self, record: Record) -> Spot | None:
        """None if its group is gone too, or the others follow no order."""
        group = self._group_of(record)
        peers = self._peers(group)
        among = range(len(peers))
        if not peers or not self._order(group, 0, len(peers)):
            return None
        # Among records with the same key it goes by the next order, at last by where they stood.
        while among and (order := self._order(group, among.start, among.stop)):
            among, wider = _equals(order, peers, among, record), among
            if among == wider:
                break
        return Spot(peers[max(among.stop - 1, 0)], is_after=among.stop > 0)

    def keeps_old_order(self, record: Record) -> bool:
        group = self._group_of(record)
        return self._order(group, 0, len(self._peers(group))) == _Order(_by_position, 1)

    def insertion(self, spot: Spot, text: str) -> Rewrite:
        new = spot.neighbour.new
        line = new.home.source.lines[new.home.source.line_at(new.range.start)]
        gap = f"\n{indent_of(line)}" if self._usual_gap is None else self._usual_gap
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
        column, groups = self._grouping
        for value, group in groups.items():
            if value and set(value) <= set(keys_of(group.label)):
                yield from ((p, column) for p in group.pairs if _value(p.old, column) != value)

    def _group_of(self, record: Record) -> tuple[str, ...] | None:
        column, groups = self._grouping
        return _value(record, column) if groups else None

    def _peers(self, group: tuple[str, ...] | None) -> Sequence[Pair]:
        if group is None:
            return self._matching.pairs
        column, groups = self._grouping
        own = groups[group].pairs if group in groups else []
        return own if len(own) > SAMPLE else [p for p in own if _value(p.old, column) == group]

    def _order_within(self, group: tuple[str, ...] | None, start: int, stop: int) -> _Order | None:
        """The order that the records follow best. Of equals, the one in which they stood."""
        sample = [pair.old for pair in spread(self._peers(group)[start:stop], SAMPLE)]
        if len(sample) < 2:
            return _Order(_by_position, 1)
        columns = list(sample[0].values)[:_MAX_COLUMNS]
        by_column = (partial(way, name) for way in (_by_size, _by_letters) for name in columns)
        best, best_share = None, _SORTED_SHARE
        ranks: list[Callable[[Record], _Rank]] = [_by_position, *by_column, _by_text]
        for rank in ranks:
            steps = [a < b for a, b in pairwise(map(rank, sample)) if a != b]
            rising = sum(steps) / len(steps) if steps else 0.5
            if (share := max(rising, 1 - rising)) > best_share:
                best, best_share = _Order(rank, 1 if rising > 0.5 else -1), share
            if best_share == 1:
                break
        return best

    @cached_property
    def _grouping(self) -> tuple[str, dict[tuple[str, ...], _Group]]:
        """The column that has one value in each group, and the groups by that value."""
        groups, pairs = self._groups(), self._matching.pairs
        options = []
        for column in pairs[0].old.values if 1 < len(groups) < len(pairs) else ():
            samples = (spread(group.pairs, SAMPLE) for group in groups)
            counts = [Counter(_value(pair.old, column) for pair in own) for own in samples]
            usual = [own.most_common(1)[0][0] for own in counts]
            read = sum(own.total() for own in counts)
            odd = read - sum(max(own.values()) for own in counts)
            if len(set(usual)) == len(groups) and odd <= max(read // 10, read > 5):
                options.append((odd, column, usual))
        if not options:
            return "", {}
        _, column, usual = min(options)
        return column, dict(zip(usual, groups, strict=True))

    def _groups(self) -> list[_Group]:
        groups: list[_Group] = []
        for pair in self._matching.pairs:
            new, above = pair.new, self._matching.news[pair.new.index - 1]
            is_first = not groups or groups[-1].pairs[-1].new.reader is not new.reader
            start = 0 if is_first else above.range.end
            if is_first or new.range.start - start > 2:
                gap = new.home.source.content[max(start, new.range.start - 200) : new.range.start]
                if is_first or has_substance(gap):
                    groups.append(_Group(f"{new.home.path} {gap}" if is_first else gap, []))
            groups[-1].pairs.append(pair)
        return groups

    @cached_property
    def _usual_gap(self) -> str | None:
        gaps = Counter(_between(*two) for two in pairwise(self._matching.news[:SAMPLE]))
        return next((gap for gap, _ in gaps.most_common() if gap is not None), None)


def _equals(order: _Order, peers: Sequence[Pair], among: range, record: Record) -> range:
    """Those that rank as the record does. If there are none, an empty range where it belongs."""
    ranked, mine = among[:: order.step], order.rank(record)
    low, high = (
        search(ranked, mine, key=lambda n: order.rank(peers[n].old))
        for search in (bisect_left, bisect_right)
    )
    if order.step < 0:
        low, high = len(among) - high, len(among) - low
    return range(among.start + low, among.start + high)


def _between(above: Record, below: Record) -> str | None:
    """What sets two records apart, if they follow each other directly."""
    if above.home is not below.home or above.range.end > below.range.start:
        return None
    gap = above.home.source.content[above.range.end : below.range.start]
    return None if has_substance(gap) or any(bracket in gap for bracket in "[]{}") else gap


def _value(record: Record, column: str) -> tuple[str, ...]:
    return keys_of(record.text(column))


def _by_position(record: Record) -> _Rank:
    return ((0, Decimal(record.index)),)


def _by_text(record: Record) -> _Rank:
    return ((1, record.place.text),)


def _by_letters(column: str, record: Record) -> _Rank:
    return ((1, fold(record.text(column))),)


def _by_size(column: str, record: Record) -> _Rank:
    """As people sort: dates by time, numbers by size, and `item 2` before `item 10`."""
    text = record.text(column)
    if day := read_date(text):
        return ((0, Decimal(day.toordinal())),)
    if (number := value_of(text.strip("$€£% "))) is not None:
        return ((0, number),)
    parts = re.findall(r"\d{1,30}|[^\W\d_]+", fold(text[:200]))
    return tuple((0, Decimal(part)) if part.isdecimal() else (1, part) for part in parts)
