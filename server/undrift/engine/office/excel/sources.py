"""The two workbooks that a repair draws on, and how their formulas read in its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.excel.grid import Grid
from undrift.engine.office.excel.references import Extent, Index, Reference, references, rewritten
from undrift.engine.office.excel.shift import Host, SheetShift, Shift
from undrift.engine.office.excel.workbook import Workbook


class Source:
    """`grids` are the workbook's, spelled as in the text that `wanted` was parsed from."""

    def __init__(self, book: Workbook, grids: Sequence[Grid], wanted: Sequence[Grid]) -> None:
        self.book, self.shift = book, Shift(grids, wanted)
        self._written = {grid.name: grid for grid in book.grids}
        self._from_donor: Shift | None = None

    def shift_from(self, donor: Source) -> Shift:
        self._from_donor = self._from_donor or Shift(donor.book.grids, self.book.grids)
        return self._from_donor

    def written(self, sheet: SheetShift) -> Grid:
        """With its formulas as the file has them."""
        return self._written[sheet.old.name]


class Formula(NamedTuple):
    text: str
    shift: Shift
    host: Host

    def moved(self) -> list[Reference | None]:
        return [self.shift.moved(each, self.host) for each in references(self.text)]


def placed(own: Formula, twin: Formula | None = None) -> str:
    """The formula as it has to read in the result. `twin` is the same one in the other workbook."""
    mine, theirs = own.moved(), twin.moved() if twin else []
    if twin and len(mine) == len(theirs):
        neighbours = map(_neighbour, _offsets(own), _offsets(twin))
        row = own.host.row[1] if own.host.row else 0
        mine = [
            _merged(a, b, n and row + n) for a, b, n in zip(mine, theirs, neighbours, strict=True)
        ]
    if None in mine:
        raise UnsafeError(f"`{own.text}` would refer to cells that are gone")
    found = iter(mine)
    return rewritten(own.text, lambda each: next(found) or each)


def _offsets(formula: Formula) -> list[int]:
    row = formula.host.row[0] if formula.host.row else None
    return [
        each.rows[0].number - row if row and not (each.sheet or each.rows[0].is_fixed) else 0
        for each in references(formula.text)
    ]


def _neighbour(mine: int, theirs: int) -> int:
    """A running balance goes by the row above it, also by one that comes back."""
    return mine if mine == theirs and abs(mine) == 1 else 0


def _merged(mine: Reference | None, theirs: Reference | None, row: int) -> Reference | None:
    if not (mine and theirs):
        return mine or theirs
    if row and not mine.is_range:
        return mine._replace(rows=(Index(row, False),) * 2)
    if not (mine.is_range or theirs.is_range):
        return mine
    # A range takes in the rows that were added, and those that come back at its edge.
    columns, rows = _hull(mine.columns, theirs.columns), _hull(mine.rows, theirs.rows)
    return Reference(mine.sheet, columns, rows, is_range=True)


def _hull(mine: Extent, theirs: Extent) -> Extent:
    first, last = min(mine[0].number, theirs[0].number), max(mine[1].number, theirs[1].number)
    return Index(first, mine[0].is_fixed), Index(last, mine[1].is_fixed)
