"""What the diff hands to the judge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from undrift.engine.formats.base import Family, Range, Role, Source, Structure, Unit
from undrift.engine.report.patch import Block, Edit
from undrift.engine.text.tokens import BLANKS, TOKEN

if TYPE_CHECKING:
    from undrift.engine.diff.bulks import Bulk
    from undrift.engine.diff.folding import Fold

Lines = range  # the name `range` is taken inside `Place`


class Op(Enum):
    INSERT = auto()
    DELETE = auto()
    UPDATE = auto()
    MOVE = auto()
    LAYOUT = auto()


@dataclass(eq=False)
class FilePair:
    """Both versions of a touched text file. An absent version is empty."""

    path: str
    old: Structure
    new: Structure
    created: bool = False
    deleted: bool = False
    is_reformatted: bool = False  # its code is the same, statement by statement

    @property
    def family(self) -> Family:
        return self.new.family


@dataclass(frozen=True)
class Place:
    """A range in one version of a file."""

    file: FilePair
    structure: Structure
    range: Range

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def source(self) -> Source:
        return self.structure.source

    @cached_property
    def text(self) -> str:
        return self.source[self.range]

    @cached_property
    def tokens(self) -> list[str]:
        return TOKEN.findall(self.text)

    @cached_property
    def lines(self) -> Lines:
        return self.source.line_span(self.range)

    @cached_property
    def core(self) -> Range:
        """The range without the white space around it, unless that is all it holds."""
        stripped = self.text.strip(BLANKS)
        start = self.range.end - len(self.text.lstrip(BLANKS))
        return Range(start, start + len(stripped)) if stripped else self.range

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The units that hold all of it. An empty place must lie strictly inside them."""
        core = self.core
        around = self.structure.units_at(core.start)
        if self.text.strip(BLANKS):
            return tuple(unit for unit in around if unit.range.covers(core))
        return tuple(unit for unit in around if unit.range.start < core.start)

    def at(self, where: Range) -> Place:
        return Place(self.file, self.structure, where)

    def around(self, characters: int) -> Range:
        return Range(max(self.range.start - characters, 0), self.range.end + characters)

    def line_around(self, characters: int) -> Range:
        """Its lines, but no more of them than this on either side. One line can be a whole file."""
        line, near = self.source.whole_lines(self.range), self.around(characters)
        return Range(max(line.start, near.start), min(line.end, near.end))


@dataclass(eq=False)
class Site:
    """An old line or sentence, and the new one that it became.

    Of a very long line of code, it is only the part around the changes.
    """

    old: Place
    new: Place
    changes: list[Change] = field(default_factory=list)


@dataclass(eq=False)
class Change:
    """The smallest difference that can be reverted alone."""

    op: Op
    role: Role
    old: Place
    new: Place
    edits: tuple[Edit, ...]
    hunk: int  # changes with no unchanged line between them share one
    site: Site | None = None  # None if whole lines or sentences came or went
    move: Change | None = None  # the move that this change happened inside
    counterpart: Change | None = None  # a deletion's most alike insertion in the same hunk
    weight: int = 1  # how many records it stands for, where the like of it were folded away
    is_run: bool = False  # it is a great many records that came or went together

    @property
    def main(self) -> Place:
        """The side that has the text: the old one for a deletion, else the new one."""
        return self.old if self.op is Op.DELETE else self.new

    @cached_property
    def whole_unit(self) -> Unit | None:
        """The unit that came, went or moved as a whole."""
        if self.site or self.is_run:
            return None
        place = self.main
        units = place.structure.units_at(place.core.start)
        whole = (u for u in units if place.range.covers(place.at(u.range).core))
        return next(whole, None)


@dataclass(frozen=True)
class Succession:
    """A unit that is gone, and the unit with another name and much the same body in its place."""

    file: FilePair
    old: Unit
    new: Unit


# Where each run of folded records starts in the old text, and where it would return in the new.
Returns = dict[FilePair, tuple[list[int], list[int]]]


@dataclass(frozen=True)
class Reading:
    changes: list[Change]
    blocks: list[Block]
    returns: Returns
    folds: Sequence[Fold] = ()


class Diff:
    """Every record is read, unless `fold` is called before the changes are asked for."""

    def __init__(
        self,
        files: list[FilePair],
        successions: list[Succession],
        bulks: Sequence[Bulk],
        read: Callable[[Sequence[Bulk]], Reading],
    ) -> None:
        self.files, self.successions, self.bulks, self._read = files, successions, bulks, read
        self._reading: Reading | None = None

    @property
    def may_fold(self) -> bool:
        return bool(self.bulks) and self._reading is None

    def fold(self, bulks: Sequence[Bulk]) -> None:
        """Read only a sample of each of these, and all records that are in none."""
        self.bulks, self._reading = bulks, self._read(bulks)

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self.bulks, self._reading = (), self._read(())
        return self._reading

    @property
    def changes(self) -> list[Change]:
        return self.reading.changes

    @property
    def blocks(self) -> list[Block]:
        return self.reading.blocks

    @property
    def folds(self) -> Sequence[Fold]:
        return self.reading.folds
