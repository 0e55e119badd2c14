"""Where a lost line or record belongs, once the text around it was sorted or split."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import FilePair, Place
from undrift.engine.diff.record_pairs import spread
from undrift.engine.formats.base import Family, Range, Structure
from undrift.engine.judge.documents.rules import read_date
from undrift.engine.text.words import fold, number_of

_CONTEXT_LINES = (6, 2, 1)
_SORTED_SHARE = 0.8
_SAMPLE, _CLOSER_SAMPLE = 300, 8
_MIN_TELLING = 4  # fewer records follow some order by chance

Key = tuple[tuple[int, Decimal | str], ...]
KeyOf = Callable[[Structure, Range], Key | None]
Context = tuple[str, str]  # the text above and below


class Spot(NamedTuple):
    place: Place  # empty
    lead: str  # what goes before and after the returning text
    trail: str


class Placer:
    def __init__(self, files: Sequence[FilePair]) -> None:
        self._files = [file for file in files if not file.deleted]
        self._orders, self._shared_values = cache(_orders), cache(_shared_values)

    def spot_for(self, lost: Place) -> Spot | None:
        """`lost` is whole lines of an old version, without the blank ones around them."""
        records = lost.structure.records
        index = bisect_right(records, (lost.range.start + 1,)) - 1
        is_record = index >= 0 and lost.range.covers(lost.at(records[index]).core)
        close, loose = _contexts(lost)
        is_listed = is_record and (
            lost.file.family is Family.DATA
            or not any(close[-1])
            or lost.structure.cells(lost.range)
        )
        if spot := self._by_context(close[:-1] if is_listed else close):
            return spot
        return (self._by_order(lost) if is_listed else None) or self._by_context(
            [close[-1], *loose]
        )

    def _by_context(self, contexts: Sequence[Context]) -> Spot | None:
        """The one place where the lines that stood around it still stand."""
        for above, below in contexts:
            hits = [
                (file, at)
                for file in self._files
                for at in _find(file.new.source.content, above + below)
            ]
            if len(hits) == 1 and (above + below).strip():
                file, at = hits[0]
                return Spot(Place(file, file.new, Range(at + len(above), at + len(above))), "", "")
        return None

    def _by_order(self, lost: Place) -> Spot | None:
        file = self._home_of(lost)
        records = file.new.records if file else ()
        if file is None or len(records) < 2:
            return None
        orders = self._orders(lost.structure, file, min(len(lost.structure.fields(lost.range)), 30))
        share, order, step = _best_order(orders, lost, range(len(records)))
        if share < _SORTED_SHARE:
            return None
        index = order.slot(lost, range(len(records)), step)
        # Among its equals it keeps its old place, unless they are sorted by something else.
        equals = order.equals(lost, index, step)
        share, order, step = _best_order(orders, lost, equals)
        if share == 1 and len(equals) >= _MIN_TELLING:
            index = order.slot(lost, equals, step)
        elif equals and (later := orders[0].first_after(lost, equals)) is not None:
            index = later
        return _between(file, records, index)

    def _home_of(self, lost: Place) -> FilePair | None:
        """The file whose records all share a value with it, or else its neighbours' file."""
        alike = [
            file
            for file in self._files
            if type(file.new) is type(lost.structure) and file.new.records
        ]
        if len(alike) < 2:
            return alike[0] if alike else None
        mine = set(lost.structure.values(lost.range))
        sharing = [file for file in alike if mine & self._shared_values(file)]
        if len(sharing) == 1:
            return sharing[0]
        spot = self._by_context(_contexts(lost)[1])
        return spot.place.file if spot else None


class _Order:
    """One way in which the records of a file may be sorted."""

    def __init__(self, file: FilePair, key_of: KeyOf) -> None:
        self._key_of, self._count = key_of, len(file.new.records)
        self._key = cache(lambda index: key_of(file.new, file.new.records[index]))
        self.fit = cache(self._fit)

    def mine(self, lost: Place) -> Key | None:
        return self._key_of(lost.structure, lost.range)

    def slot(self, lost: Place, among: range, step: int) -> int:
        """Before which record it belongs. Each sample shows where to take the next."""
        mine, size = self.mine(lost), _SAMPLE
        assert mine is not None
        while known := self._known(among, size)[::step]:
            between = next(((a, b) for a, b in pairwise(known) if a[0] <= mine < b[0]), None)
            if between is None:
                first, last = sorted((known[0][1], known[-1][1]))
                goes_first = (mine < known[0][0]) == (step == 1)
                closer = range(among.start, first + 1) if goes_first else range(last, among.stop)
                index = first if goes_first else last + 1
            else:
                first, index = sorted((between[0][1], between[1][1]))
                closer = range(first, index + 1)
            if len(among) <= size or len(closer) == len(among):
                return index
            among, size = closer, _CLOSER_SAMPLE
        return among.stop

    def equals(self, lost: Place, slot: int, step: int) -> range:
        """The records with its own key, which adjoin its slot."""
        mine = self.mine(lost)
        near = range(slot - 1, -1, -1) if step == 1 else range(slot, self._count)
        count = bisect_left(near, True, key=lambda index: self._key(index) != mine)
        return range(slot - count, slot) if step == 1 else range(slot, slot + count)

    def first_after(self, lost: Place, among: range) -> int | None:
        """None unless these records follow the order."""
        keys = [key for key, _ in self._known(among, _SAMPLE)]
        is_sorted = keys and keys == sorted(keys) and self.mine(lost) is not None
        return self.slot(lost, among, 1) if is_sorted else None

    def _fit(self, among: range, step: int) -> tuple[float, bool]:
        """How well the records follow this order, and whether it has a place for most of them."""
        keys = [key for key, _ in self._known(among, _SAMPLE)][::step]
        if len(set(keys)) < 2:
            return 0, False
        share = sum(a <= b for a, b in pairwise(keys)) / (len(keys) - 1)
        return share, len(keys) >= _SORTED_SHARE * min(len(among), _SAMPLE)

    def _known(self, among: range, size: int) -> list[tuple[Key, int]]:
        keys = ((self._key(index), index) for index in spread(among, size))
        return [(key, index) for key, index in keys if key is not None]


def _best_order(orders: Sequence[_Order], lost: Place, among: range) -> tuple[float, _Order, int]:
    best = (0.0, False), orders[0], 1
    for order in (order for order in orders if order.mine(lost) is not None):
        options = ((order.fit(among, step), order, step) for step in (1, -1))
        best = max(best, *options, key=lambda option: option[0])
        if best[0] == (1, True):
            break
    return best[0][0], best[1], best[2]


def _orders(origin: Structure, file: FilePair, fields: int) -> list[_Order]:
    """The first is the order in which the records stood."""
    offsets = {origin.source[record].strip(" \r\n,"): record.start for record in origin.records}

    def by_origin(structure: Structure, record: Range) -> Key | None:
        is_lost = structure is origin
        offset = record.start if is_lost else offsets.get(structure.source[record].strip(" \r\n,"))
        return None if offset is None else ((0, Decimal(offset)),)

    keys: list[KeyOf] = [
        by_origin,
        lambda structure, record: ((1, structure.source[record].strip()),),
        *map(_by_field, range(fields)),
        lambda structure, record: _natural(structure.source[record]),
    ]
    return [_Order(file, key_of) for key_of in keys]


def _by_field(number: int) -> KeyOf:
    def key_of(structure: Structure, record: Range) -> Key | None:
        values = structure.values(record)
        return _natural(values[number][1]) if number < len(values) else None

    return key_of


def _natural(text: str) -> Key:
    """As people sort: dates by time, numbers by size, words without case."""
    if day := read_date(text, "dmy"):
        return ((0, Decimal(day.toordinal())),)
    if (number := number_of(text.strip("$€£% ").replace(",", "."))) is not None:
        return ((0, number),)
    parts = re.findall(r"\d{1,30}|[^\W\d_]+", fold(text[:200]))
    return tuple((0, Decimal(part)) if part.isdecimal() else (1, part) for part in parts)


def _between(file: FilePair, records: Sequence[Range], index: int) -> Spot:
    source = file.new.source
    blanks = [source.content[a.end : b.start] for a, b in pairwise(records[:_SAMPLE])]
    usual = max(set(blanks), key=lambda gap: (blanks.count(gap), -len(gap)))
    usual = "" if usual.strip() else usual
    if index == len(records):
        end = records[-1].end
        return Spot(
            Place(file, file.new, Range(end, end)),
            ("" if source.content.endswith("\n", 0, end) else "\n") + usual,
            "",
        )
    start = records[index].start
    # The blank lines that set it off may have stayed behind.
    has_room = (
        bool(usual) and index > 0 and source.content[records[index - 1].end : start] == 2 * usual
    )
    start -= len(usual) * has_room
    return Spot(Place(file, file.new, Range(start, start)), "", "" if has_room else usual)


def _shared_values(file: FilePair) -> set[tuple[str, str]]:
    return set.intersection(*(set(file.new.values(r)) for r in file.new.records[:_SAMPLE]))


def _contexts(lost: Place) -> tuple[list[Context], list[Context]]:
    """Those that hardly recur by chance, ending with its paragraph, and then the rest."""
    source, lines = lost.source, lost.lines
    sides = [
        (
            source[source.of_lines(max(lines.start - n, 0), lines.start)],
            source[source.of_lines(lines.stop, lines.stop + n)],
        )
        for n in _CONTEXT_LINES
    ]
    above, below = (
        source.content[max(lost.range.start - 3000, 0) : lost.range.start],
        source.content[lost.range.end : lost.range.end + 3000],
    )
    paragraph = (
        f"\n{above}".rpartition("\n\n")[2].removeprefix("\n"),
        re.split(r"(?<=\n)\n|^\n", below)[0],
    )
    one_sided = [(paragraph[0], ""), ("", paragraph[1])]
    one_sided += (context for up, down in sides for context in ((up, ""), ("", down)))
    return [*(side for side in sides[:2] if all(side)), paragraph], [sides[2], *one_sided]


def _find(content: str, text: str) -> list[int]:
    """Up to two places, each at the start of a line."""
    hits, at = list[int](), content.find(text) if text else -1
    while at >= 0 and len(hits) < 2:
        hits += [at] * (at == 0 or content[at - 1] == "\n")
        at = content.find(text, at + 1)
    return hits
