"""Rows and columns: CSV with any delimiter, and the pipe tables of Markdown."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import compress, pairwise, repeat
from operator import itemgetter

from undrift.engine.formats.base import Fault, Field, Range, Source, Structure, Unit
from undrift.engine.text.tokens import has_substance

_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 60
_MAX_ROW_LINES = 50  # a quote that stays open for longer is a stray one
_MAX_TITLE_ROWS = 10
_MAX_REMEMBERED_ROWS = 10_000  # each step of the judge asks for the cells of the changed rows
_RULE = re.compile(r"[\s|:+-]*-{2}[\s|:+-]*")
_PERIOD = re.compile(r"(?:\d\d?[./-]){0,2}(?:19|20)\d\d(?:[ ./-]?(?:Q\d|\d\d)){0,2}")
_KEY_NAME = re.compile(r"(^|[_ ])(id|no|nr|number|key|code|sku|ref)$", re.IGNORECASE)


class Table:
    """One table within a text. `rows` holds those below the header."""

    def __init__(self, source: Source, lines: range, delimiter: str) -> None:
        self.source, self.delimiter = source, delimiter
        self._cells: dict[Range, list[Field]] = {}
        rows = _rows(source, lines)
        texts = (
            source.lines[lines.start : lines.stop]
            if len(rows) == len(lines)
            else list(map(source.__getitem__, rows))
        )
        filled = [text[:1].isalnum() or _is_filled(text) for text in texts]
        rows, self._texts = list(compress(rows, filled)), list(compress(texts, filled))
        widths = [len(self._cut(row)) for row in rows[:_SAMPLE_ROWS]]
        self.width = Counter(widths).most_common(1)[0][0] if widths else 0
        first = next((n for n, row in enumerate(rows[:_MAX_TITLE_ROWS]) if self._fills(row)), 0)
        titles = [self._text(cell) for cell in self._cut(rows[first])] if rows else []
        below = [self._text(cell) for row in rows[first + 1 : first + 2] for cell in self._cut(row)]
        is_header = _is_header(titles, below)
        self.header = rows[first] if is_header else None
        self.names = [
            title if is_header and title else f"column {n + 1}" for n, title in enumerate(titles)
        ]
        self.rows = rows[first + is_header :]
        self.range = source.of_lines(lines.start, lines.stop)
        self._starts = list(map(itemgetter(0), self.rows))
        del self._texts[: first + is_header]

    def row_at(self, offset: int) -> Range | None:
        index = bisect_right(self._starts, offset) - 1
        return self.rows[index] if index >= 0 and offset < self.rows[index].end else None

    def rows_in(self, where: Range) -> Sequence[Range]:
        first = max(bisect_right(self._starts, where.start) - 1, 0)
        rows = self.rows[first : bisect_right(self._starts, where.end)]
        return [row for row in rows if row.overlaps(where)]

    def cells(self, row: Range) -> list[Field]:
        """Each cell as it is written, with its quotes."""
        if row not in self._cells:
            if len(self._cells) >= _MAX_REMEMBERED_ROWS:
                self._cells.clear()
            cells = self._cut(row)
            names = (*self.names, *(f"column {n + 1}" for n in range(len(self.names), len(cells))))
            self._cells[row] = list(map(Field, names, cells))
        return self._cells[row]

    def fields(self, row: Range) -> list[Field]:
        return [Field(name, unquoted(self.source, cell)) for name, cell in self.cells(row)]

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        row = self.row_at(offset)
        if row is None:
            is_header = self.header and self.header.start <= offset < self.header.end
            return (
                (Unit("header", "header", self.header, offset),)
                if self.header and is_header
                else ()
            )
        cells = self.cells(row)
        key = cells[min(self._key_column, len(cells) - 1)].range
        units = [Unit("row", self._text(key), row, key.start)]
        for name, cell in cells:
            if cell.start <= offset <= cell.end:
                return (*units, Unit("column", name, cell, cell.start))
        return tuple(units)

    def ragged_rows(self) -> list[Range]:
        cuts = -1 if self.delimiter == "|" else self.width - 1
        return [
            row
            for row, text in zip(self.rows, self._texts, strict=True)
            if (text.count(self.delimiter) != cuts or '"' in text)
            and self._count(row) != self.width
        ]

    @cached_property
    def _key_column(self) -> int:
        """The column that tells rows apart: one named like an id, or the first without repeats."""
        sample = [[self._text(cell) for cell in self._cut(row)] for row in self.rows[:_SAMPLE_ROWS]]
        columns = zip(*(row for row in sample if len(row) == self.width), strict=True)
        distinct = [n for n, values in enumerate(columns) if len(set(values)) == len(values)]
        named = (n for n in distinct if n < len(self.names) and _KEY_NAME.search(self.names[n]))
        return next(named, distinct[0] if distinct else 0)

    def _count(self, row: Range) -> int:
        text = self.source[row]
        is_plain = '"' not in text and self.delimiter != "|"
        if is_plain or (self.delimiter != "|" and _simple_row(self.delimiter).fullmatch(text)):
            return text.count(self.delimiter) + 1
        return len(self._cut(row))

    def _fills(self, row: Range) -> bool:
        """A title may be padded with delimiters, but it leaves most cells empty."""
        cells = self._cut(row)
        return len(cells) == self.width and 2 * sum(cell.size > 0 for cell in cells) > self.width

    def _text(self, cell: Range) -> str:
        return self.source[unquoted(self.source, cell)]

    def _cut(self, row: Range) -> list[Range]:
        content, (start, end) = self.source.content, row
        end = start + len(content[start:end].rstrip("\r\n"))
        cells, position, match = [], start, _cell_pattern(self.delimiter).match
        while position <= end:
            found = match(content, position, end)
            assert found is not None
            cell = Range(*found.span("cell"))
            # An empty cell lies where its text would: one space after the bar.
            is_padded = self.delimiter == "|" and not cell.size and cell.start > position
            cells.append(Range(position + 1, position + 1) if is_padded else cell)
            position = found.end() + 1
        if self.delimiter == "|" and len(cells) > 2 and not cells[0].size and not cells[-1].size:
            return cells[1:-1]
        return cells


class TableStructure(Structure):
    def __init__(self, source: Source, delimiter: str) -> None:
        super().__init__(source)
        self.delimiter = delimiter

    @cached_property
    def table(self) -> Table:
        return Table(self.source, range(len(self.source.lines)), self.delimiter)

    def atoms(self, where: Range) -> list[Range]:
        return _rows(self.source, self.source.line_span(where)) if where.size else []

    def cells(self, where: Range) -> Sequence[Field]:
        row = self.source.whole_lines(where)
        return self.table.cells(row) if len(self.atoms(row)) == 1 else ()

    def fields(self, where: Range) -> list[Field]:
        return [field for row in self.table.rows_in(where) for field in self.table.fields(row)]

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        return self.table.units_at(offset)

    @cached_property
    def records(self) -> Sequence[Range]:
        return self.table.rows

    @cached_property
    def faults(self) -> Sequence[Fault]:
        wanted = f"the row does not have {self.table.width} cells"
        return [Fault(row.start, wanted) for row in self.table.ragged_rows()[:1]]


def sniff_delimiter(source: Source, min_width: int) -> str | None:
    """The delimiter that cuts nearly all rows into as many cells."""
    lines = range(min(len(source.lines), _SAMPLE_ROWS))
    rows = [source[row] for row in _rows(source, lines)]
    bare = [re.sub(r'"[^"]*"', "", row) for row in rows if _is_filled(row)]
    best, best_score = None, 0.0
    for delimiter in _DELIMITERS:
        for cuts, rows_alike in Counter(row.count(delimiter) for row in bare).most_common(1):
            share = rows_alike / len(bare)
            fits = (
                cuts + 1 >= min_width
                and share >= (0.5 if min_width == 2 else 0.85)
                and rows_alike > 1
            )
            # Decimal commas are as regular as a delimiter, so the comma must do better to win.
            if fits and share > best_score + 0.1:
                best, best_score = delimiter, share
    return best


def unquoted(source: Source, cell: Range) -> Range:
    text = source[cell]
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return Range(cell.start + 1, cell.end - 1) if is_quoted else cell


def _is_header(titles: Sequence[str], below: Sequence[str]) -> bool:
    """Titles are words, or else years and dates above values of another kind."""
    periods = [bool(_PERIOD.fullmatch(text)) for text in below]
    return bool(titles) and all(
        not title[:1].isdigit() or (_PERIOD.fullmatch(title) and periods[n : n + 1] == [False])
        for n, title in enumerate(titles[:2])
    )


def _is_filled(row: str) -> bool:
    return has_substance(row) or (
        bool(row.strip(_DELIMITERS + ' "\r\n')) and not _RULE.fullmatch(row)
    )


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    stop = re.escape(delimiter)
    bare = (
        rf"(?:(?:\\{stop}|[^{stop}])*[^{stop} ])?"
        if delimiter == "|"
        else rf"(?:[^{stop}]*[^{stop} ])?"
    )
    return re.compile(rf' *(?P<cell>"[^"]*(?:""[^"]*)*"(?= *(?:{stop}|$))|{bare}) *')


@cache
def _simple_row(delimiter: str) -> re.Pattern[str]:
    """No quoted cell holds a delimiter."""
    stop = re.escape(delimiter)
    return re.compile(rf'[^"]*+(?:"[^"{stop}]*+"(?![^{stop}\r\n])[^"]*+)*+')


def _rows(source: Source, lines: range) -> list[Range]:
    """Lines, joined while a quoted cell is open."""
    quotes = map(str.count, source.lines[lines.start : lines.stop], repeat('"'))
    if not any(count % 2 for count in set(quotes)):
        starts = source.starts[lines.start : lines.stop + 1]
        return list(map(tuple.__new__, repeat(Range), pairwise(starts)))
    rows, line = [], lines.start
    while line < lines.stop:
        stop = line + 1
        if source.lines[line].count('"') % 2 and re.search(
            r'(^|[\t;|,]) *"[^"]*(""[^"]*)*$', source.lines[line]
        ):
            ahead = range(stop, min(line + _MAX_ROW_LINES, lines.stop))
            stop = next((n + 1 for n in ahead if source.lines[n].count('"') % 2), stop)
        rows.append(source.of_lines(line, stop))
        line = stop
    return rows
