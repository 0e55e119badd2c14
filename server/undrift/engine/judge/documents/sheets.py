"""A document as lines of figures, whether it is a table, a list or keys with values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, cached_property
from typing import NamedTuple

from undrift.engine.diff.lines import common_runs
from undrift.engine.formats.base import Range, Structure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.lexicon import folded
from undrift.engine.judge.documents.measures import readings

LAST = -1  # outside tables, columns are counted from the right

_DIGITS = r"(?:(?<![\w)])-)?(?:\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
_CELL = re.compile(
    rf"""[^\w-]{{0,6}}(?:[A-Z]{{3}} )?(?P<digits>{_DIGITS})\W{{0,2}}[^\W\d]{{0,3}}\W{{0,4}}"""
)
_IN_LINE = re.compile(rf"(?<![\w.,/])(?P<digits>{_DIGITS})(?![\d/]|\s?%|[-:]\d)")
AMBIGUOUS = re.compile(r"\.(?<=\d\.)\d{3}\b")
_DECIMAL_COMMA = re.compile(r"\d,\d\d(?![\d,.])")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ONLY_LETTERS = {n: " " for n in range(128) if not chr(n).isalpha() and chr(n) != "\n"}
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,2})?")  # it can be read in only one way
_NOWHERE = Range(0, 0)
_QUOTED = re.compile(r'"[^"]*"')
_MAX_LINE = 500
_MAX_DIGITS = 24
_WIDE = Context(prec=5 * _MAX_DIGITS)  # room for a product of the longest figures


class Figure(NamedTuple):
    value: Decimal
    range: Range
    line: int

    def fits(self, expected: Decimal) -> bool:
        """Equal, as far as it is written out."""
        return self.value == expected or 2 * abs(self.value - expected) <= self.step

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))


def likely_reading(content: str) -> int:
    return -1 if AMBIGUOUS.search(content) and _DECIMAL_COMMA.search(content) else 0


class Sheet:
    def __init__(self, structure: Structure, reading: int) -> None:
        """`reading` picks among the meanings of `1.500`: 0 for a decimal point, -1 for a comma."""
        self.structure, self.source, self.reading = structure, structure.source, reading
        self._rows: dict[int, dict[Hashable, Figure]] = {}
        self._read_row: Callable[[int], dict[Hashable, Figure]] = self._read
        self._read_figure: Callable[[int, Hashable], Figure | None] = self._read_cell
        self._figures: dict[Hashable, dict[int, Figure | None]] = defaultdict(dict)
        self._guides: dict[Hashable, tuple[int, re.Pattern[str] | None]] = {}
        self._sayings: dict[str, list[bool]] = {}
        self.runs: dict[Hashable, list[Figure]] = {}  # terms found so far

    def figure(self, line: int, column: Hashable) -> Figure | None:
        """As in its `row`, but quick where one column is read all the way down."""
        if line in self._rows:
            return self._rows[line].get(column)
        known = self._figures[column]
        if line not in known:
            known[line] = self._read_figure(line, column)
        return known[line]

    def row(self, line: int) -> dict[Hashable, Figure]:
        if line not in self._rows:
            self._rows[line] = self._read_row(line) if 0 <= line < len(self.source.lines) else {}
        return self._rows[line]

    def copy(self) -> Sheet:
        """To be corrected without reading the text again."""
        other = Sheet(self.structure, self.reading)
        other.labels, other._read_row = self.labels, self.row
        other._read_figure, other.runs = self.figure, dict(self.runs)
        other._sayings = self._sayings
        return other

    def correct(self, line: int, column: Hashable, value: Decimal) -> None:
        """Work on with another value, so that what follows from it is right too."""
        figure = self.row(line)[column]
        rounded = value.quantize(figure.step, ROUND_HALF_UP, _WIDE)
        if rounded != figure.value:
            self._rows[line] = self.row(line) | {column: figure._replace(value=rounded)}
            self.runs.clear()

    @cached_property
    def labels(self) -> list[str]:
        """Each line's words."""
        lines = self.source.lines
        if self.source.content.isascii():
            clipped = "\n".join([line[:_MAX_LINE].rstrip("\n") for line in lines])
            spaced = clipped.translate(_ONLY_LETTERS).split("\n")
            return [" ".join(line.split()) for line in spaced[: len(lines)]]
        return list(map(self.label, range(len(lines))))

    def label(self, line: int) -> str:
        return _NOT_LETTERS.sub(" ", self.source.lines[line][:_MAX_LINE]).strip()

    def says(self, words: re.Pattern[str]) -> list[bool]:
        """For each line, whether its label has one of the words."""
        if words.pattern not in self._sayings:
            having = {label for label in set(self.labels) if words.search(folded(label))}
            self._sayings[words.pattern] = [label in having for label in self.labels]
        return self._sayings[words.pattern]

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

    def figure_in(self, cell: str) -> Figure | None:
        """Of a cell that stands nowhere."""
        if _PLAIN.fullmatch(cell):
            return Figure(Decimal(cell), _NOWHERE, 0)
        match = _CELL.fullmatch(cell)
        return self._figure(match, 0) if match else None

    def _read_cell(self, line: int, column: Hashable) -> Figure | None:
        """A row that is laid out like its neighbour has the figure in the same cell."""
        last, guide = self._guides.get(column, (line, None))
        starts = self.source.starts
        is_next = guide and abs(line - last) <= 2 and 0 <= line < len(self.source.lines)
        if (
            guide
            and is_next
            and (cell := guide.fullmatch(self.source.content, starts[line], starts[line + 1]))
        ):
            self._guides[column] = line, guide
            return Figure(Decimal(cell[1]), Range._make(cell.span(1)), line)
        figure = self.row(line).get(column)
        self._guides[column] = line, self._guide_to(figure) if isinstance(column, str) else None
        return figure

    def _guide_to(self, figure: Figure | None) -> re.Pattern[str] | None:
        if figure is None:
            return None
        structure, text = self.structure, self.source.lines[figure.line]
        stop = structure.delimiter if isinstance(structure, TableStructure) else "|"
        ahead = _QUOTED.sub("", text[: figure.range.start - self.source.starts[figure.line]])
        cuts = _QUOTED.sub("", text).count(stop)
        return _row_pattern(stop, ahead.count(stop), cuts - ahead.count(stop))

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


@cache
def _row_pattern(delimiter: str, cells_before: int, cells_after: int) -> re.Pattern[str]:
    stop = re.escape(delimiter)
    cell = rf'(?:"[^"]*+"|[^{stop}"\\\n]*+)'
    figure = rf' *+"?({_PLAIN.pattern})"? *+'
    return re.compile(
        rf"(?:{cell}{stop}){{{cells_before}}}{figure}(?:{stop}{cell}){{{cells_after}}}\s*"
    )
