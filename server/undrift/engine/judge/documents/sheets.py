"""A document as lines of figures, whether it is a table, a list or keys with values."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.lines import common_runs
from undrift.engine.judge.documents.measures import readings
from undrift.engine.structure.base import Range, Structure

LAST = -1  # outside tables, columns are counted from the right

_DIGITS = r"(?:(?<![\w)])-)?(?:\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
_CELL = re.compile(
    rf"""[^\w-]{{0,6}}(?:[A-Z]{{3}} )?(?P<digits>{_DIGITS})\W{{0,2}}[^\W\d]{{0,3}}\W{{0,4}}"""
)
_IN_LINE = re.compile(rf"(?<![\w.,/])(?P<digits>{_DIGITS})(?![\d/]|\s?%|[-:]\d)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_MAX_LINE = 500
_MAX_DIGITS = 24
_WIDE = Context(prec=5 * _MAX_DIGITS)  # room for a product of the longest figures


class Figure(NamedTuple):
    value: Decimal
    range: Range
    line: int

    def fits(self, expected: Decimal) -> bool:
        """Equal, as far as it is written out."""
        return 2 * abs(self.value - expected) <= self.step

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))


class Sheet:
    def __init__(self, structure: Structure, reading: int) -> None:
        """`reading` picks among the meanings of `1.500`: 0 for a decimal point, -1 for a comma."""
        self.structure, self.source, self.reading = structure, structure.source, reading
        self._rows: dict[int, dict[Hashable, Figure]] = {}
        self._read_row: Callable[[int], dict[Hashable, Figure]] = self._read

    def row(self, line: int) -> dict[Hashable, Figure]:
        if line not in self._rows:
            self._rows[line] = self._read_row(line) if 0 <= line < len(self.source.lines) else {}
        return self._rows[line]

    def copy(self) -> Sheet:
        """To be corrected without reading the text again."""
        other = Sheet(self.structure, self.reading)
        other.labels, other._read_row = self.labels, self.row
        return other

    def correct(self, line: int, column: Hashable, value: Decimal) -> None:
        """Work on with another value, so that what follows from it is right too."""
        figure = self.row(line)[column]
        rounded = value.quantize(figure.step, ROUND_HALF_UP, _WIDE)
        self._rows[line] = self.row(line) | {column: figure._replace(value=rounded)}

    @cached_property
    def labels(self) -> list[str]:
        """Each line's words."""
        return [_NOT_LETTERS.sub(" ", line[:_MAX_LINE]).strip() for line in self.source.lines]

    def lines_in(self, other: Sheet) -> dict[int, int]:
        """Where the lines stand in another version."""
        runs = common_runs(self.labels, other.labels)
        return {a + n: b + n for a, b, length in runs for n in range(length)}

    def spell(self, value: Decimal, like: Figure) -> str:
        text = self.source[like.range]
        places = -int(like.value.as_tuple().exponent)
        point = text[-places - 1] if places else "."
        group = re.search(r"\d(\D)\d", text[: len(text) - places - bool(places)])
        written = f"{value.quantize(like.step, ROUND_HALF_UP, _WIDE):,f}"
        return written.translate({ord(","): group[1] if group else "", ord("."): point})

    def _read(self, line: int) -> dict[Hashable, Figure]:
        where, content = self.source.of_lines(line, line + 1), self.source.content
        if where.size > _MAX_LINE:
            return {}
        found: dict[Hashable, re.Match[str] | None]
        if cells := self.structure.cells(where):
            found = {name: _CELL.fullmatch(content, *cell) for name, cell in cells}
        else:
            numbers = list(_IN_LINE.finditer(content, *where))
            found = dict(enumerate(numbers, -len(numbers)))
        figures = {name: self._figure(match, line) for name, match in found.items() if match}
        return {name: figure for name, figure in figures.items() if figure}

    def _figure(self, match: re.Match[str], line: int) -> Figure | None:
        digits = match["digits"]
        values = readings(digits.lstrip("-")) if len(digits) <= _MAX_DIGITS else []
        if not values:
            return None
        start = match.start("digits")
        is_negative = digits[0] == "-" or re.fullmatch("[-−][$€£]", match.string[start - 2 : start])
        value = values[self.reading]
        return Figure(-value if is_negative else value, Range(*match.span("digits")), line)
