"""A document as lines of figures, whether it is a table, a list or keys with values."""

from __future__ import annotations

import re
from collections.abc import Hashable
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.lines import common_runs
from undrift.engine.formats.base import Range, Structure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.text.numbers import NUMBER, decimals_of, rounded, value_of
from undrift.engine.text.words import fold

LAST = -1  # outside tables, columns are counted from the right

_DIGITS = rf"(?P<digits>{NUMBER.pattern})"
_CELL = re.compile(rf"[^\w-]{{0,6}}(?:[A-Z]{{3}} )?{_DIGITS}\W{{0,2}}[^\W\d]{{0,3}}\W{{0,4}}")
_IN_LINE = re.compile(rf"(?<![\w.,/]){_DIGITS}(?![\d/]|\s?%|[-:]\d)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NO_DIGITS = str.maketrans("_", " ", "0123456789")
_MAX_LINE = 500


class Figure(NamedTuple):
    value: Decimal
    line: int

    def fits(self, expected: Decimal) -> bool:
        """Equal, as far as it is written out."""
        return self.value == expected or 2 * abs(self.value - expected) <= self.step

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(-decimals_of(self.value))


class Sheet:
    def __init__(self, structure: Structure, mark: str) -> None:
        self.structure, self.source, self.mark = structure, structure.source, mark
        self._ranges: dict[int, dict[Hashable, Range]] = {}
        self._figures: dict[tuple[int, Hashable], Figure | None] = {}
        self._saying: dict[re.Pattern[str], set[int]] = {}

    def row(self, line: int) -> dict[Hashable, Range]:
        """Where the line has figures, by their columns."""
        if line not in self._ranges:
            self._ranges[line] = self._read(line) if 0 <= line < len(self.source.lines) else {}
        return self._ranges[line]

    def figure(self, line: int, column: Hashable) -> Figure | None:
        if (line, column) not in self._figures:
            value = self._in_plain_cell(line, column)
            if value is None and (where := self.row(line).get(column)):
                value = value_of(self.source[where], self.mark)
                lead = self.source.content[max(where.start - 2, 0) : where.start]
                value = -value if value and re.fullmatch("[-−][$€£]", lead) else value
            self._figures[line, column] = None if value is None else Figure(value, line)
        return self._figures[line, column]

    def copy(self) -> Sheet:
        """To be corrected without reading the text again."""
        other = copy(self)
        other._figures = dict(self._figures)
        return other

    def correct(self, figure: Figure, column: Hashable, value: Decimal) -> None:
        """Work on with another value, so that what follows from it is right too."""
        value = rounded(value, decimals_of(figure.value))
        self._figures[figure.line, column] = Figure(value, figure.line)

    def label(self, line: int) -> str:
        return _NOT_LETTERS.sub(" ", self.source.lines[line][:_MAX_LINE]).strip()

    def saying(self, words: re.Pattern[str]) -> set[int]:
        """The lines that have one of the words."""
        if words not in self._saying:
            having = set(filter(words.search, map(fold, set(self._wordings))))
            numbered = enumerate(self._wordings) if having else ()
            self._saying[words] = {line for line, text in numbered if fold(text) in having}
        return self._saying[words]

    def lines_in(self, other: Sheet, lines: list[int], others: list[int]) -> dict[int, int]:
        """Which of `others` in another version each of `lines` is, going by their words."""
        runs = common_runs(list(map(self.label, lines)), list(map(other.label, others)))
        return {lines[a + n]: others[b + n] for a, b, length in runs for n in range(length)}

    @cached_property
    def _wordings(self) -> list[str]:
        """The lines without their digits. A long table has few different ones."""
        lines = self.source.content.translate(_NO_DIGITS).split("\n")
        return [line[:_MAX_LINE] for line in lines[: len(self.source.lines)]]

    def _in_plain_cell(self, line: int, column: Hashable) -> Decimal | None:
        """Ten times as quick as reading the row, for a sum down a long table."""
        structure, lines = self.structure, self.source.lines
        if not isinstance(structure, TableStructure) or not 0 < line < len(lines):
            return None
        names, cells = structure.table.names, lines[line].split(structure.delimiter)
        if len(cells) != len(names) or column not in names or '"' in lines[line]:
            return None
        return value_of(cells[names.index(str(column))].strip(), self.mark)

    def _read(self, line: int) -> dict[Hashable, Range]:
        where, content = self.source.of_lines(line, line + 1), self.source.content
        if where.size > _MAX_LINE:
            return {}
        found: dict[Hashable, re.Match[str] | None]
        if cells := self.structure.cells(where):
            found = {name: _CELL.fullmatch(content[a:b]) for name, (a, b) in cells}
            starts: dict[Hashable, int] = {name: cell.start for name, cell in cells}
        else:
            numbers = list(_IN_LINE.finditer(content, *where))
            found, starts = dict(enumerate(numbers, -len(numbers))), {}
        return {
            name: Range(*(starts.get(name, 0) + end for end in match.span("digits")))
            for name, match in found.items()
            if match
        }
