"""The records of large documents as plain lists, which can be worked on a column at a time."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain, pairwise
from operator import eq, itemgetter

from undrift.engine.collect import spread
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Family, Range, Source, Structure
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.text.tokens import has_substance

PADDING = " \t\r\n\"'"

_MAX_FRAME = 1000
_SAMPLE = 200
_MAX_KEY_COLUMNS = 30
_BETWEEN_VALUES = re.compile(r'([,;\n<>=|]\s*|[{}\[\]]|:(?:(?<=":)|(?=\s))|\t|  +|" (?=\w+="))')


class Records:
    """Those of one version of several files, numbered through. Each takes up whole lines."""

    def __init__(self) -> None:
        self.texts: list[str] = []  # with the blank lines that follow
        self.ranges: list[Range] = []  # as the file's reader gives them
        self.firsts: list[int] = []  # lines
        self.stops: list[int] = []
        self.homes: list[FilePair] = []
        self.of_file: dict[FilePair, range] = {}
        self.structures: dict[FilePair, Structure] = {}
        self._follows: list[bool] = []  # whether it starts where the one before it ends

    def add(self, file: FilePair, structure: Structure) -> None:
        source, ranges = structure.source, _listed(structure)
        starts, keys = source.starts, source.keys
        ranges, firsts, stops = _on_whole_lines(source, ranges)
        for number, stop in enumerate(stops) if "" in source.key_counts else ():
            while stop < len(keys) and not keys[stop]:
                stops[number] = stop = stop + 1
        self.of_file[file] = range(len(self.texts), len(self.texts) + len(ranges))
        self.structures[file] = structure
        self.texts += [
            source.lines[a] if b - a == 1 else source.content[starts[a] : starts[b]]
            for a, b in zip(firsts, stops, strict=True)
        ]
        self.ranges += ranges
        self.firsts += firsts
        self.stops += stops
        self.homes += [file] * len(ranges)
        self._follows += map(eq, firsts, [-1, *stops])

    @cached_property
    def keys(self) -> list[str]:
        """The texts without what depends on their place in a list."""
        return [text.strip(" \t\r\n,") for text in self.texts]

    def parts(self, rows: Sequence[int]) -> list[Sequence[str]]:
        """Each record's values, and between each two what sets them apart. Nothing is left out."""
        known = self._parts
        if not all(found := list(map(known.__getitem__, rows))):
            texts, homes, splitters = self.texts, self.homes, self._splitters
            for row in rows:
                known[row] = known[row] or tuple(splitters[homes[row]](texts[row]))
            found = list(map(known.__getitem__, rows))
        return found

    def column(self, rows: Sequence[int], where: slice) -> list[str]:
        """The same parts of each record. They are empty where a record is too short."""
        parts = self.parts(rows)
        if where.stop - where.start == 1:
            with suppress(IndexError):
                return list(map(itemgetter(where.start), parts))
        return list(map("".join, map(itemgetter(where), parts)))

    def columns(self, rows: range) -> list[list[str]]:
        sample = spread(rows, _SAMPLE)
        width = min(sorted(map(len, self.parts(sample)))[len(sample) // 2 :], default=0)
        places = (slice(n, n + 1) for n in range(0, width, 2))
        varying = [where for where in places if len(set(bare(self.column(sample, where)))) > 1]
        return [bare(self.column(rows, where)) for where in varying[:_MAX_KEY_COLUMNS]]

    def values(self, row: int) -> frozenset[str]:
        return frozenset(filter(has_substance, bare(self.parts([row])[0])))

    def part_at(self, row: int, offset: int) -> int:
        ends = accumulate(map(len, self.parts([row])[0]), initial=self.place(row, row).range.start)
        return bisect_right(list(ends), offset) - 1

    def place(self, first: int, last: int) -> Place:
        file = self.homes[first]
        structure = self.structures[file]
        starts = structure.source.starts
        return Place(file, structure, Range(starts[self.firsts[first]], starts[self.stops[last]]))

    def places(self, rows: Sequence[int]) -> list[Place]:
        return [self.place(first, last) for first, last in self.runs(rows)]

    def lines(self, first: int, last: int) -> range:
        return range(self.firsts[first], self.stops[last])

    def at(self, place: Place) -> int | None:
        own, line = self.of_file.get(place.file, range(0)), place.lines.start
        row = bisect_right(self.firsts, line, own.start, own.stop) - 1
        return row if row in own and line < self.stops[row] else None

    def numbers(self, rows: Sequence[int]) -> list[int]:
        """Where some records of one file are among those that its reader gives."""
        if not rows:
            return []
        own, listed = (
            self.of_file[self.homes[rows[0]]],
            self.structures[self.homes[rows[0]]].records,
        )
        if len(own) == len(listed):
            return [row - own.start for row in rows]
        return [bisect_left(listed, self.ranges[row]) for row in rows]

    def breaks(self, rows: Sequence[int]) -> set[int]:
        """The positions in `rows` where a record does not adjoin the one before it."""
        follows = self._follows
        return {n for n, (a, b) in enumerate(pairwise(rows), 1) if b - a != 1 or not follows[b]}

    def runs(self, rows: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The first and the last of each run of adjoining records."""
        rows = sorted(rows)
        return ((rows[a], rows[b - 1]) for a, b in stretches(len(rows), self.breaks(rows)))

    @cached_property
    def _parts(self) -> list[Sequence[str]]:
        return [()] * len(self.texts)

    @cached_property
    def _splitters(self) -> dict[FilePair, Callable[[str], Sequence[str]]]:
        return {file: _splitter(structure) for file, structure in self.structures.items()}


def stretches(length: int, breaks: set[int]) -> Iterator[tuple[int, int]]:
    return pairwise([0, *sorted(breaks), length] if length else [])


def bare(values: Sequence[str]) -> list[str]:
    return [value.strip(PADDING) for value in values]


def is_list(structure: Structure) -> bool:
    """Whether records make up most of it. A short text may be only their frame."""
    size, listed = len(structure.source.content), _listed(structure)
    is_frame = size < _MAX_FRAME and structure.family is Family.DATA
    if isinstance(structure, WorkbookStructure):
        return True
    return not size or is_frame or 2 * sum(end - start for start, end in listed) > size


def _listed(structure: Structure) -> Sequence[Range]:
    """Sentences are not records, so of prose only the rows of tables count."""
    if structure.family is not Family.PROSE:
        return structure.records
    has_rows = structure.source.content.count("|") > len(structure.source.lines)
    rows = structure.records if has_rows else ()
    return rows if rows and structure.cells(rows[len(rows) // 2]) else ()


def _on_whole_lines(
    source: Source, ranges: Sequence[Range]
) -> tuple[Sequence[Range], list[int], list[int]]:
    """Those that are, with the line on which each starts and the line after it."""
    starts, ends = (list(map(itemgetter(side), ranges)) for side in (0, 1))
    first = source.line_at(starts[0]) if ranges else 0
    stop = first + len(ranges)
    if starts == source.starts[first:stop] and ends == source.starts[first + 1 : stop + 1]:
        return ranges, list(range(first, stop)), list(range(first + 1, stop + 1))
    line_of = dict(zip(source.starts, range(len(source.starts)), strict=True))
    whole = [where for where in ranges if where.start in line_of and where.end in line_of]
    return whole, [line_of[start] for start, _ in whole], [line_of[end] for _, end in whole]


def _splitter(structure: Structure) -> Callable[[str], Sequence[str]]:
    if structure.family is Family.DATA and not isinstance(
        structure, TableStructure | ProseStructure
    ):
        return _BETWEEN_VALUES.split
    delimiter = structure.delimiter if isinstance(structure, TableStructure) else "|"
    stop, marked = re.escape(delimiter), f"\0{delimiter}\0"
    quoted = re.compile(rf'((?:[^{stop}\n"]+|"[^"]*"|")*)([{stop}\n]|\Z)').findall

    is_simple = re.compile(rf'[^"]*+(?:"[^"{stop}\n]*+"[^"]*+)*+').fullmatch

    def split(text: str) -> Sequence[str]:
        if ('"' in text and not is_simple(text)) or "\0" in text:
            return list(chain.from_iterable(quoted(text)))[:-1]
        return text.replace(delimiter, marked).replace("\n", "\0\n\0").split("\0")

    return split
