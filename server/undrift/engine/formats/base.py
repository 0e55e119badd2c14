"""What every reader tells about one version of a file. The base class reads plain lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from undrift.engine.text.decoding import split_lines


class Family(Enum):
    CODE = auto()
    DATA = auto()
    PROSE = auto()


class Role(Enum):
    """What a piece of text is to its file."""

    BODY = auto()
    STRING = auto()
    COMMENT = auto()


class Range(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def covers(self, other: Range) -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: Range) -> bool:
        return self.start < other.end and other.start < self.end


class Region(NamedTuple):
    """A whole comment or string."""

    range: Range
    role: Role


class Field(NamedTuple):
    """A value, and its key or column. A name such as `#2` only gives its position."""

    name: str
    range: Range


class Fault(NamedTuple):
    """A place where the file does not parse."""

    offset: int
    description: str


@dataclass(frozen=True, slots=True)
class Unit:
    """A named part of a file: a definition, a section, a key or a record."""

    kind: str
    name: str
    range: Range  # with its decorators and the comment above it
    name_offset: int


class Source:
    """A text, addressed by character offset or by 0-based line."""

    def __init__(self, content: str, lines: list[str] | None = None) -> None:
        self.content = content
        self.lines = split_lines(content) if lines is None else lines
        self.starts = [0, *accumulate(map(len, self.lines))]

    def __getitem__(self, where: Range) -> str:
        return self.content[where.start : where.end]

    @cached_property
    def keys(self) -> list[str]:
        """The lines without the white space around them."""
        return list(map(str.strip, self.lines))

    @cached_property
    def key_counts(self) -> Counter[str]:
        return Counter(self.keys)

    @cached_property
    def key_lines(self) -> dict[str, int]:
        """The last line that has each key."""
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def line_at(self, offset: int) -> int:
        """The line that holds `offset`. The end of the text belongs to the last line."""
        return max(min(bisect_right(self.starts, offset), len(self.lines)) - 1, 0)

    def line_span(self, where: Range) -> range:
        return range(self.line_at(where.start), self.line_at(max(where.end - 1, where.start)) + 1)

    def of_lines(self, first: int, stop: int) -> Range:
        last = len(self.lines)
        return Range(self.starts[min(first, last)], self.starts[min(stop, last)])

    def whole_lines(self, where: Range) -> Range:
        lines = self.line_span(where)
        return self.of_lines(lines.start, lines.stop)


class Structure:
    family = Family.DATA
    comment_pattern: re.Pattern[str] | None = None
    limitation: str | None = None  # why the format's own reader was not used

    def __init__(self, source: Source) -> None:
        self.source = source

    def atoms(self, where: Range) -> list[Range]:
        """Cut whole lines into the pieces that are aligned with each other."""
        if not where.size:
            return []
        lines = self.source.line_span(where)
        return [Range(*ends) for ends in pairwise(self.source.starts[lines.start : lines.stop + 1])]

    def cells(self, where: Range) -> Sequence[Field]:
        """The cells of a table's row as they are written, to be compared column by column."""
        return ()

    def fields(self, where: Range) -> list[Field]:
        """The values in some whole lines, without their quotes."""
        return [Field("#1", atom) for atom in self.atoms(where)]

    def values(self, record: Range) -> list[tuple[str, str]]:
        """The name and the text of each of a record's fields."""
        return [(name, self.source[where]) for name, where in self.fields(record)]

    @cached_property
    def records(self) -> Sequence[Range]:
        """The like things that the file lists, in order. They need not cover it."""
        atoms = self.atoms(Range(0, len(self.source.content)))
        return [atom for atom in atoms if any(map(str.isalnum, self.source[atom]))]

    def record_at(self, offset: int) -> Range | None:
        index = bisect_right(self.records, (offset + 1,)) - 1
        return self.records[index] if index >= 0 and offset < self.records[index].end else None

    def regions(self, where: Range) -> list[Region]:
        """The comments and strings that overlap `where`, in order."""
        if self.comment_pattern is None:
            return []
        lines = self.source.whole_lines(where)
        comments = self.comment_pattern.finditer(self.source.content, lines.start, lines.end)
        found = (Range(*comment.span("comment")) for comment in comments)
        return [Region(comment, Role.COMMENT) for comment in found if comment.overlaps(where)]

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        """The units around `offset`, outermost first."""
        return ()

    def units_in(self, where: Range) -> list[Unit]:
        """The units whose name lies in `where`, in order."""
        return []

    def nesting(self, offset: int) -> int:
        """How deep indentation puts `offset`. Constant where indentation means nothing."""
        return 0

    def is_import(self, offset: int) -> bool:
        return False

    @cached_property
    def faults(self) -> Sequence[Fault]:
        return ()

    def broken_since(self, old: Structure, changed: Sequence[Range]) -> Fault | None:
        """A fault that the changes brought in, as far as the reader can be sure of it."""
        return self.faults[0] if self.faults and not old.faults else None
