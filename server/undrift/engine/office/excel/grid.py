"""A workbook as text, and back. The lines above the first sheet belong to the whole workbook.

    Named range: "Rate" Budget!$F$1
    # Budget
    | Item | Count | Cost |
    | Paper | 12 | =B2*Rate |
    Validation: B2:B40 whole greaterThan 0

Row 7 is the seventh line below the sheet's name, so an empty row is an empty line. Text that looks
like a number or a formula starts with `'`, as it is typed in Excel, and a space at either end of a
text is `␣`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from undrift.engine.office.errors import UnsafeError

_HEAD_ROWS = 20
_MAX_PADDED_CELLS = 5_000_000
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


@dataclass
class Grid:
    """One sheet. The first grid of a workbook has no name and no rows."""

    name: str
    rows: list[list[str]] = field(default_factory=list)  # none ends in an empty cell
    features: list[str] = field(default_factory=list)

    def cell(self, row: int | None, column: int | None) -> str:
        cells = self.rows[row - 1] if row and row <= len(self.rows) else ()
        return cells[column - 1] if column and column <= len(cells) else ""


def render(grids: Sequence[Grid]) -> str:
    return "".join(f"{line}\n" for grid in grids for line in _lines(grid))


def parse(text: str) -> list[Grid]:
    grids = [Grid("")]
    for line in text.split("\n"):
        if line.startswith("# "):
            grids.append(Grid(line[2:]))
        elif line.startswith("|") or not line.strip():
            grids[-1].rows.append(cells_in(line))
        else:
            grids[-1].features.append(line)
    for grid in grids:
        for row in grid.rows:
            trim(row)
        trim(grid.rows)
    if grids[0].rows or len({grid.name.casefold() for grid in grids}) < len(grids):
        raise UnsafeError("its rows would not each belong to one sheet")
    return grids


def cells_in(line: str) -> list[str]:
    cells = _BETWEEN_CELLS.split(line)[1:]
    return [cell.strip(" ").replace("\\|", "|").replace("↵", "\n") for cell in cells]


def column_at(line: str, offset: int) -> int:
    return len(_BETWEEN_CELLS.findall(line, 0, offset))


def trim(values: list[str] | list[list[str]]) -> None:
    while values and not values[-1]:
        values.pop()


def _lines(grid: Grid) -> Iterator[str]:
    if grid.name:
        yield f"# {grid.name}"
    width = _header_width(grid.rows)
    width *= width * len(grid.rows) <= _MAX_PADDED_CELLS
    yield from (_row_line(row, width) if row else "" for row in grid.rows)
    yield from sorted(grid.features)


def _row_line(row: list[str], width: int) -> str:
    cells = " | ".join([cell.replace("|", "\\|") for cell in row]).replace("\n", "↵")
    return f"| {cells}{' | ' * (width - len(row))} |"


def _header_width(rows: Sequence[list[str]]) -> int:
    """Rows are filled up to the header, so that a note far to the right changes only its line."""
    counts = [sum(map(bool, row)) for row in rows[:_HEAD_ROWS]]
    return next((len(rows[n]) for n, count in enumerate(counts) if 2 * count > max(counts)), 0)
