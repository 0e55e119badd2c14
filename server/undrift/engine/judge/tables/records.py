"""The one reader of records: the values of each by their columns, whatever the notation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from undrift.engine import effort
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range, Structure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.tables.cells import OWN_KEY, Cell, cell_at, cells_in
from undrift.engine.judge.tables.values import is_numeric, keys_of

HEADING = "#heading"  # the column that holds the heading or key which a record stands under
SAMPLE = 200
WORK_PER_CELL = 25

_MAX_STENCILS = 12
_LISTED = re.compile(r"[)\]}\"'\d][,;]")
_ID = re.compile(r"(?:^|[_ #])(?:id|no|nr|key|code|sku|ref|name|title|summary)$", re.IGNORECASE)


@dataclass(eq=False)
class Record:
    """There may be very many, so each is only read when it is asked for its values."""

    reader: Reader
    range: Range  # without the comma and line end that set it apart from the next
    index: int = 0
    heading: Cell | None = None

    @property
    def home(self) -> Place:
        return self.reader.home

    @property
    def place(self) -> Place:
        return self.home.at(self.range)

    @cached_property
    def values(self) -> dict[str, str]:
        """By column. The items of a list are joined."""
        return self.reader.values(self.range)

    @cached_property
    def cells(self) -> list[Cell]:
        """In the order in which they are written."""
        return self.reader.cells(self.range)

    @property
    def filled(self) -> list[str]:
        """The columns that have a value, each once for every item."""
        return [cell.name for cell in self.cells if cell.keys]

    def cells_of(self, *columns: str) -> list[Cell]:
        every = (self.heading, *self.cells)
        return [cell for cell in every if cell and cell.name in columns]

    def text(self, *columns: str) -> str:
        return "\n".join([self.values[name] for name in columns if name in self.values])

    def terms(self, *columns: str) -> list[str]:
        """The words and numbers in these columns, or else in all its own."""
        names = columns or [name for name in self.values if name != HEADING]
        return [key for name in names for key in keys_of(self.values.get(name, ""))]


class Reader:
    """Reads the records of one text in the way that its first ones call for."""

    def __init__(self, home: Place, ranges: Sequence[Range], *, is_table: bool) -> None:
        self.home, self.is_table, self._ranges = home, is_table, ranges
        self._stencils: dict[re.Pattern[str], list[str]] = {}

    def __len__(self) -> int:
        return len(self._ranges)

    def records(self, limit: int | None = None) -> list[Record]:
        return [Record(self, self._trimmed(r), n) for n, r in enumerate(self._ranges[:limit])]

    def cells(self, where: Range) -> list[Cell]:
        cells, seen = self._keyed(where), Counter[str]()
        effort.book(self.home.path, WORK_PER_CELL * len(cells))
        for number, cell in enumerate(cells):
            if cell.name in self._repeated:
                seen[cell.name] += 1
                cells[number] = cell._replace(name=f"{cell.name}[{seen[cell.name]}]")
        return cells

    def values(self, where: Range) -> dict[str, str]:
        """In a long list, a record that is written like an earlier one needs only one match."""
        for stencil, names in self._stencils.items():
            if found := stencil.fullmatch(self.home.source.content, *where):
                return dict(zip(names, found.groups(), strict=True))
        cells, values = self.cells(where), dict[str, str]()
        for cell in cells:
            is_item = cell.name in values
            values[cell.name] = f"{values[cell.name]}\n{cell.text}" if is_item else cell.text
        is_plain = len(values) == len(cells) and "#text" not in values
        if is_plain and self._is_long_list and len(self._stencils) < _MAX_STENCILS:
            self._stencils[self._stencil(where, cells)] = list(values)
        return values

    @cached_property
    def _is_long_list(self) -> bool:
        """The tables of a Markdown file look alike, but have other columns."""
        if len(self._ranges) <= SAMPLE:
            return False
        first, last = (self._written(self._ranges[end]) for end in (0, -1))
        return not self.is_table or [c.name for c in first[:1]] == [c.name for c in last[:1]]

    @cached_property
    def _is_map(self) -> bool:
        """One key a record, and each time another: the keys are values too."""
        sample = [] if self.is_table else self.records(SAMPLE)
        names = [{cell.name for cell in self._written(record.range)} for record in sample]
        return len({min(own) for own in names if len(own) == 1}) > max(0.8 * len(sample), 2)

    @cached_property
    def _repeated(self) -> set[str]:
        """The names that nearly all records repeat equally often. They are told by position."""
        sample = [Counter(c.name for c in self._keyed(r.range)) for r in self.records(SAMPLE)]
        counts = Counter(pair for names in sample for pair in names.items())
        holders = Counter(name for names in sample for name in names)
        return {name for (name, n), own in counts.items() if n > 1 and own >= 0.7 * holders[name]}

    def _keyed(self, where: Range) -> list[Cell]:
        cells, source = self._written(where), self.home.source
        if not self._is_map or not cells:
            return cells
        start = source.content.find(cells[0].name, where.start, cells[0].range.start)
        if start < 0:
            return cells
        key = cell_at(source, OWN_KEY, Range(start, start + len(cells[0].name)))
        return [key, *(cell._replace(name="#value") for cell in cells)]

    def _written(self, where: Range) -> list[Cell]:
        source, structure = self.home.source, self.home.structure
        if not self.is_table:
            return list(cells_in(source, where))
        table = structure.table if isinstance(structure, TableStructure) else structure
        return [cell_at(source, name, outer) for name, outer in table.cells(where)]

    def _trimmed(self, where: Range) -> Range:
        text = self.home.source.content[where.start : where.end]
        body = text.rstrip("\r\n")
        if self.is_table:
            return Range(where.start, where.start + len(body))
        is_listed = _LISTED.match(body[-2:]) is not None
        return Range(where.end - len(text.lstrip()), where.start + len(body) - is_listed)

    def _stencil(self, where: Range, cells: Sequence[Cell]) -> re.Pattern[str]:
        """The record's text with a hole for each value."""
        content, structure = self.home.source.content, self.home.structure
        stop = re.escape(structure.delimiter if isinstance(structure, TableStructure) else "|")
        word = rf"""[^{stop}\s"\\]++"""
        bare = rf"(?!')(?:{word}(?: ++{word})*+)?+" if self.is_table else r"-?\w++(?:[ .@/-]\w++)*+"
        ends = [where.start, *(end for cell in cells for end in cell.range), where.end]
        glue = [re.escape(content[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
        if self.is_table:
            glue = [re.sub(r"(?:\\ )+", " *+", part) for part in glue]
        quotes = (content[cell.outer.start : cell.range.start] for cell in cells)
        holes = (rf"([^{quote}\\\n]*+)" if quote else f"({bare})" for quote in quotes)
        return re.compile(glue[0] + "".join(map(str.__add__, holes, glue[1:])))


def whole(file: FilePair, structure: Structure) -> Place:
    return Place(file, structure, Range(0, len(structure.source.content)))


def records_of(file: FilePair, structure: Structure) -> list[Record]:
    """The like things that one version of a file lists."""
    ranges = structure.records
    is_table = isinstance(structure, TableStructure) or (
        bool(ranges) and bool(structure.cells(ranges[len(ranges) // 2]))
    )
    return Reader(whole(file, structure), ranges, is_table=is_table).records()


def column_of(records: Iterable[Record], *columns: str) -> list[str]:
    if len(columns) == 1:
        return [record.values.get(columns[0], "") for record in records]
    return [record.text(*columns) for record in records]


def usual_columns(records: Sequence[Record], share: float = 0.7) -> list[str]:
    counts = Counter(name for record in records[:SAMPLE] for name in record.values)
    enough = share * len(records[:SAMPLE])
    return [name for name, count in counts.items() if count > enough and name != HEADING]


def key_column(records: Sequence[Record]) -> str:
    """The column by which a person would tell the records apart."""
    sample = records[:SAMPLE]
    columns = [name for name in sample[0].values if name != HEADING]
    distinct = [c for c in columns if len(set(column_of(sample, c))) == len(sample)] or columns
    worded = (c for c in distinct if not is_numeric(sample[0].text(c)))
    return next(filter(_ID.search, distinct), None) or next(worded, distinct[0])
