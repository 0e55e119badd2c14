"""A workbook's text for the diff: each sheet is a section that holds one table."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from undrift.engine.formats.base import Family, Range, Source, Structure
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.formats.tables import Table


class WorkbookStructure(ProseStructure):
    family = Family.DATA
    comment_pattern = None

    def __init__(self, source: Source, other: Source) -> None:
        """`other` is the other version."""
        super().__init__(source)
        self._other = other

    def atoms(self, where: Range) -> list[Range]:
        return Structure.atoms(self, where)

    @cached_property
    def records(self) -> Sequence[Range]:
        """Rules learn an order or a condition from them, so sheets that stayed are left out."""
        changed = (t for t in self._tables if not _stands_in(self.source[t.range], self._other))
        return [row for table in changed for row in table.rows]

    @property
    def titles(self) -> list[str]:
        """Of the columns of all sheets."""
        return [name for table in self._tables for name in table.names]

    def heading_above(self, line: int) -> int | None:
        index = bisect_right(self._heading_lines, line)
        return self._heading_lines[index - 1] if index else None

    def column_title(self, offset: int, column: int) -> str:
        """On the sheet that holds `offset`. Columns count from 1."""
        sheets = self.units_at(offset)[:1]
        tables = (t for t in self._tables for sheet in sheets if sheet.range.covers(t.range))
        return next((name for table in tables for name in table.names[column - 1 : column]), "")

    @cached_property
    def _heading_lines(self) -> list[int]:
        return [n for n, line in enumerate(self.source.lines) if line[0] == "#"]

    @cached_property
    def _tables(self) -> list[Table]:
        lines, tables = self.source.lines, []
        for heading, end in pairwise((*self._heading_lines, len(lines))):
            last = next((n for n in range(end - 1, heading, -1) if lines[n][0] == "|"), None)
            if last:
                tables.append(Table(self.source, range(heading + 1, last + 1), "|"))
        return tables

    def _headings(self) -> Iterator[tuple[int, int, str]]:
        return ((n, 1, self.source.keys[n][2:]) for n in self._heading_lines)


def _stands_in(rows: str, other: Source) -> bool:
    """With no row added below."""
    start = other.content.find(rows)
    return start >= 0 and not other.content[start + len(rows) :].lstrip("\n").startswith("|")
