"""A workbook's text for the diff: each sheet is a section that holds one table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from undrift.engine.formats.base import Family, Range, Structure
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.formats.tables import Table


class WorkbookStructure(ProseStructure):
    family = Family.DATA
    comment_pattern = None

    def atoms(self, where: Range) -> list[Range]:
        return Structure.atoms(self, where)

    @cached_property
    def records(self) -> Sequence[Range]:
        return self.table_rows

    @cached_property
    def sheet_lines(self) -> list[int]:
        return [n for n, line in enumerate(self.source.lines) if line[0] == "#"]

    @cached_property
    def _tables(self) -> list[Table]:
        lines, tables = self.source.lines, []
        for heading, end in pairwise((*self.sheet_lines, len(lines))):
            last = next((n for n in range(end - 1, heading, -1) if lines[n][0] == "|"), None)
            if last:
                tables.append(Table(self.source, range(heading + 1, last + 1), "|"))
        return tables

    def _headings(self) -> Iterator[tuple[int, int, str]]:
        return ((n, 1, self.source.keys[n][2:]) for n in self.sheet_lines)
