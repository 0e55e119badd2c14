"""Reads records in bulk: those written like one that was read with care need only one match."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.conserving.cells import Cell, cell_at

# Making a stencil costs as much as reading so many records, so the first few must earn the others.
_COST, _ON_CREDIT = 50, 4
# Past these, records are only read more slowly.
_MAX_AT_HAND = 12
_MAX_CELLS = 300
_MAX_GLUE = 5000

_PUNCTUATION = re.compile(r"(\W*+)(?:(\w(?:.*\w)?)(\W*))?", re.DOTALL)
_QUOTED = {'"': r'[^"\\\n]*+(?:\\.[^"\\\n]*+)*+', "'": r"[^'\\\n]*+"}
_LOOSE = {"#text": r"(?=[^\W\d_])", "#figure": r"(?![^\W\d])"}


class Stencil(NamedTuple):
    """A record's text with holes. Each hole is two groups: the opening quote, and the value."""

    pattern: re.Pattern[str]
    names: tuple[str, ...]

    def cells(self, source: Source, where: Range) -> list[Cell]:
        found = self.pattern.fullmatch(source.content, *where)
        assert found is not None
        cells = []
        for number, name in enumerate(self.names, 1):
            (start, end), quote = found.span(2 * number), len(found[2 * number - 1] or "")
            cells.append(cell_at(source, name, Range(start - quote, end + quote)))
        return cells


class _Marks(NamedTuple):
    """The punctuation that has stood in one hole without quotes, and so does not end its value."""

    alone: frozenset[str] = frozenset()
    before: frozenset[str] = frozenset()
    between: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()

    def including(self, text: str) -> _Marks:
        parts = _PUNCTUATION.fullmatch(text)
        assert parts is not None
        if not parts[2]:
            return self._replace(alone=self.alone | {text})
        inner = re.findall(r"\W+", parts[2])
        return _Marks(
            self.alone, self.before | {parts[1]}, self.between.union(inner), self.after | {parts[3]}
        )

    @property
    def pattern(self) -> str:
        alone, before, between, after = (
            "|".join(map(re.escape, sorted(filter(None, marks), key=lambda m: (-len(m), m))))
            or "(?!)"
            for marks in self
        )
        return rf"(?>(?:{before})?\w++(?:(?:{between})\w++)*+(?:{after})?|{alone})"


class _Shape(NamedTuple):
    names: tuple[str, ...]
    glue: tuple[str, ...]  # the patterns around the holes


class Stencils:
    """Those of one text. `at_hand` has the ones to try, the latest first."""

    def __init__(self, home: Place, *, is_table: bool) -> None:
        structure = home.structure
        delimiter = structure.delimiter if isinstance(structure, TableStructure) else "|"
        self._content, self._delimiter = home.source.content, delimiter if is_table else None
        self._known: dict[_Shape, tuple[list[_Marks], Stencil]] = {}
        self._made = self._missed = 0
        self.at_hand: list[Stencil] = []

    def learn(self, where: Range, cells: Sequence[Cell], tried: int) -> None:
        """From a record that fitted none, after so many were tried."""
        self._missed += 1
        may_make = self._made < _ON_CREDIT + (tried - self._missed) // _COST + tried // _COST**2
        shape = self._shape(where, cells)
        if shape is None:
            return
        marks, stencil = self._known.get(shape) or ([_Marks()] * len(cells), None)
        wider = [
            own if self._delimiter or cell.outer != cell.range else own.including(cell.text)
            for own, cell in zip(marks, cells, strict=True)
        ]
        if stencil in self.at_hand:
            self.at_hand.remove(stencil)
        if (stencil is None or wider != marks) and may_make:
            self._made += 1
            made = self._make(shape, wider, cells)
            found = made.pattern.fullmatch(self._content, *where)
            if found and found.groups()[1::2] == tuple(cell.text for cell in cells):
                stencil = made
                self._known[shape] = wider, made
        if stencil:
            self.at_hand[:] = [stencil, *self.at_hand[: _MAX_AT_HAND - 1]]

    def _shape(self, where: Range, cells: Sequence[Cell]) -> _Shape | None:
        ends = [where.start, *(end for cell in cells for end in cell.outer), where.end]
        glue = [self._content[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True)]
        if ends != sorted(ends) or len(cells) > _MAX_CELLS or sum(map(len, glue)) > _MAX_GLUE:
            return None
        if self._delimiter:
            patterns = (" *+".join(["", *map(re.escape, g.replace(" ", "")), ""]) for g in glue)
        else:
            patterns = (" {2,}+".join(map(re.escape, re.split(" {2,}", g))) for g in glue)
        return _Shape(tuple(cell.name for cell in cells), tuple(patterns))

    def _make(self, shape: _Shape, marks: Sequence[_Marks], cells: Sequence[Cell]) -> Stencil:
        parts = [shape.glue[0]]
        for number, (own, cell) in enumerate(zip(marks, cells, strict=True)):
            quote, quoted, bare = self._hole(own, cell)
            opened = f"(?({2 * number + 1})"
            parts += (
                f"({quote})?+({opened}{quoted}|{bare})){opened}{quote})",
                shape.glue[number + 1],
            )
        return Stencil(re.compile("".join(parts)), shape.names)

    def _hole(self, marks: _Marks, cell: Cell) -> tuple[str, str, str]:
        """The quote, a value within quotes, and one without."""
        if self._delimiter:
            stop = re.escape(self._delimiter) + r"\\" * (self._delimiter == "|")
            word = rf"[^{stop} \n]++"
            return '"', r'[^"]*+(?:""[^"]*+)*+', rf"(?!')(?:{word}(?: ++{word})*+)?+"
        if cell.name in _LOOSE:
            return "(?!)", "", _LOOSE[cell.name] + marks.pattern
        quote = self._content[cell.outer.start : cell.range.start] or '"'
        return quote, _QUOTED[quote], marks.pattern
