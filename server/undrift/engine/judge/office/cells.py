"""The cells that differ between two versions of a workbook, and the diff's changes in each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Place
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import shared_words
from undrift.engine.judge.wording import listing
from undrift.engine.office.excel.grid import column_at
from undrift.engine.office.excel.references import letters, sheet_prefix
from undrift.engine.office.excel.shift import SheetShift, Shift
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.office.versions import OfficeCodec, WorkbookVersion
from undrift.engine.request.phrase import Phrase
from undrift.engine.text.words import words_of


class Position(NamedTuple):
    sheet: str
    column: int
    row: int


class Cell(NamedTuple):
    """Its column and row are those of the new version."""

    file: FilePair
    sheet: SheetShift
    column: int
    row: int
    old: str  # a formula is spelled as it should read now
    new: str
    written: str  # as the old file has it
    changes: Sequence[Change]  # none if its row was folded away

    @property
    def address(self) -> str:
        return f"{letters(self.column)}{self.row}"

    def has_row_named_in(self, phrase: Phrase) -> bool:
        """By the row's first text. Ids have their letters in common, so one must stand whole."""
        label = next((text for text in self.sheet.new.rows[self.row - 1] if text[:1].isalpha()), "")
        is_id = any(map(str.isdigit, label))
        return phrase.quotes(label) or (not is_id and bool(shared_words(phrase, words_of(label))))


def changed_cells(case: Case, claims: Claims) -> list[Cell]:
    """Without those that a rule has taken."""
    return [cell for cell in case.once(_cells) if all(map(claims.is_open, cell.changes))]


def by_sheet(cells: Iterable[Cell]) -> Iterator[tuple[list[Cell], list[Change]]]:
    for own in grouped(cells, lambda cell: (cell.file, cell.sheet.new.name)).values():
        if changes := [change for cell in own for change in cell.changes]:
            yield own, changes


def shift_of(case: Case, file: FilePair) -> Shift | None:
    codec = case.inputs.texts[file.path][1].codec
    old = codec.donor if isinstance(codec, OfficeCodec) else None
    return old.shift if isinstance(old, WorkbookVersion) else None


def position_of(place: Place) -> Position | None:
    """Its column and row are 0 if it is not within one cell, or not in a row."""
    if not isinstance(structure := place.structure, WorkbookStructure) or not place.source.lines:
        return None
    line = place.at(place.core).lines.start
    if (heading := structure.heading_above(line)) is None:
        return None
    name, text = place.source.lines[heading][2:-1], place.source.lines[line]
    if text[0] != "|":
        return Position(name, 0, 0)
    start, end = (offset - place.source.starts[line] for offset in place.range)
    start += 3 * place.text.startswith(" | ")  # a cell that came or went has its bar with it
    is_cell = start > 0 and end < len(text) and column_at(text, start) == column_at(text, end)
    return Position(name, column_at(text, start) * is_cell, line - heading)


def area(sheet: str, cells: Iterable[tuple[int, int]]) -> str:
    """Columns and rows as Excel names them: `Budget!D2:E40, G7`."""
    runs = [
        (first, last, column)
        for column, own in sorted(grouped(set(cells), lambda cell: cell[0]).items())
        for first, last in runs_of(row for _, row in own)
    ]
    blocks = sorted(
        (left, first, right, last)
        for (first, last), own in grouped(runs, lambda run: run[:2]).items()
        for left, right in runs_of(run[2] for run in own)
    )
    corners = (dict.fromkeys([f"{letters(a)}{i}", f"{letters(b)}{j}"]) for a, i, b, j in blocks)
    return sheet_prefix(sheet) + listing([":".join(own) for own in corners])


def area_of(cells: Sequence[Cell]) -> str:
    return area(cells[0].sheet.new.name, ((cell.column, cell.row) for cell in cells))


def runs_of(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        own = list(run)
        yield own[0][1], own[-1][1]


def _cells(case: Case) -> list[Cell]:
    cells = []
    for file in case.office_files:
        edits = (change for change in case.changes_by_file.get(file, ()) if change.site)
        changes = grouped(edits, lambda change: position_of(change.new))
        shift = shift_of(case, file)
        for sheet, column, row, old, written in shift.differences() if shift else ():
            own = changes.get(Position(sheet.new.name, column, row), ())
            cells.append(
                Cell(file, sheet, column, row, old, sheet.new.cell(row, column), written, own)
            )
    return cells
