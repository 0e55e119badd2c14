"""Where a lost line or record belongs, once the text around it was sorted or split."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import FilePair, Place
from undrift.engine.judge.documents.rules import read_date
from undrift.engine.judge.terms import fold, number_of
from undrift.engine.structure.base import Family, Range, Structure

_CONTEXT_LINES = (6, 2, 1)
_SORTED_SHARE = 0.8
_SAMPLE = 300

Key = tuple[tuple[int, Decimal | str], ...]
Context = tuple[str, str]  # the text above and below


class Spot(NamedTuple):
    place: Place  # empty
    lead: str  # what goes before and after the returning text
    trail: str


class Placer:
    def __init__(self, files: Sequence[FilePair]) -> None:
        self._files = [file for file in files if not file.deleted]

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
        best: tuple[float, int] = (0, 0)
        for key_of in self._orderings(lost):
            keys = [key_of(file.new, record) for record in records]
            mine = key_of(lost.structure, lost.range)
            best = max(
                best, *(_slot(keys, mine, step) for step in (1, -1)), key=lambda slot: slot[0]
            )
            if best[0] == 1:
                break
        return _between(file, records, best[1]) if best[0] >= _SORTED_SHARE else None

    def _home_of(self, lost: Place) -> FilePair | None:
        """The file whose records all share a value with it, or else its neighbours' file."""
        alike = [
            file
            for file in self._files
            if type(file.new) is type(lost.structure) and file.new.records
        ]
        if len(alike) < 2:
            return alike[0] if alike else None
        mine = _values(lost.structure, lost.range)
        sharing = [
            f
            for f in alike
            if mine.intersection(*(_values(f.new, r) for r in f.new.records[:_SAMPLE]))
        ]
        if len(sharing) == 1:
            return sharing[0]
        spot = self._by_context(_contexts(lost)[1])
        return spot.place.file if spot else None

    def _orderings(self, lost: Place) -> Iterator[Callable[[Structure, Range], Key | None]]:
        offsets = {lost.source[r].strip(" \r\n,"): r.start for r in lost.structure.records}

        def by_origin(structure: Structure, record: Range) -> Key | None:
            is_lost = structure is lost.structure
            offset = (
                record.start if is_lost else offsets.get(structure.source[record].strip(" \r\n,"))
            )
            return None if offset is None else ((0, Decimal(offset)),)

        yield by_origin
        yield lambda structure, record: ((1, structure.source[record].strip()),)
        for number in range(min(len(lost.structure.fields(lost.range)), 30)):
            yield _by_field(number)
        yield lambda structure, record: _natural(structure.source[record])


def _by_field(number: int) -> Callable[[Structure, Range], Key | None]:
    def key_of(structure: Structure, record: Range) -> Key | None:
        fields = structure.fields(record)
        return _natural(structure.source[fields[number].range]) if number < len(fields) else None

    return key_of


def _natural(text: str) -> Key:
    """As people sort: dates by time, numbers by size, words without case."""
    if day := read_date(text, "dmy"):
        return ((0, Decimal(day.toordinal())),)
    if (number := number_of(text.strip("$€£% ").replace(",", "."))) is not None:
        return ((0, number),)
    parts = re.findall(r"\d{1,30}|[^\W\d_]+", fold(text[:200]))
    return tuple((0, Decimal(part)) if part.isdecimal() else (1, part) for part in parts)


def _slot(keys: Sequence[Key | None], mine: Key | None, step: int) -> tuple[float, int]:
    """How well the records follow this order, and before which of them `mine` belongs."""
    known = [(key, index) for index, key in enumerate(keys) if key is not None][::step]
    if mine is None or len({key for key, _ in known}) < 2:
        return 0, 0
    share = sum(a <= b for (a, _), (b, _) in pairwise(known)) / (len(known) - 1)
    fitting = [(a, b) for a, b in pairwise(known) if a[0] <= mine < b[0]]
    if fitting:
        return share, max(fitting[0][0][1], fitting[0][1][1])
    goes_first = (mine < known[0][0]) == (step == 1)
    return share, min(known[0][1], known[-1][1]) if goes_first else max(
        known[0][1], known[-1][1]
    ) + 1


def _between(file: FilePair, records: Sequence[Range], index: int) -> Spot:
    source = file.new.source
    blanks = [source.content[a.end : b.start] for a, b in pairwise(records[:_SAMPLE])]
    usual = max(set(blanks), key=lambda gap: (blanks.count(gap), -len(gap)))
    usual = "" if usual.strip() else usual
    if index == len(records):
        end = records[-1].end
        return Spot(
            Place(file, file.new, Range(end, end)),
            ("" if source.content[:end].endswith("\n") else "\n") + usual,
            "",
        )
    start = records[index].start
    # The blank lines that set it off may have stayed behind.
    has_room = (
        bool(usual) and index > 0 and source.content[records[index - 1].end : start] == 2 * usual
    )
    start -= len(usual) * has_room
    return Spot(Place(file, file.new, Range(start, start)), "", "" if has_room else usual)


def _values(structure: Structure, record: Range) -> set[tuple[str, str]]:
    return {(name, structure.source[where]) for name, where in structure.fields(record)}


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
        source.content[lost.range.end :][:3000],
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
