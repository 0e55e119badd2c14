"""Gives a sheet the wanted rows. A cell stays if it is right, and else comes from the donor."""

from __future__ import annotations

from collections.abc import Collection
from copy import deepcopy
from typing import NamedTuple

from undrift.engine.office import xml
from undrift.engine.office.excel.cells import Cells, formula_in, numbered_cells, numbered_rows
from undrift.engine.office.excel.grid import Grid
from undrift.engine.office.excel.references import copied, letters, references
from undrift.engine.office.excel.shift import Host, SheetShift
from undrift.engine.office.excel.sources import Formula, Source, placed
from undrift.engine.office.xml import Element


class _Origin(NamedTuple):
    """The cell of a source that stands where a wanted one will."""

    source: Source
    sheet: SheetShift
    host: Host
    column: int
    row: int

    @property
    def text(self) -> str:
        return self.sheet.old.cell(self.row, self.column)

    @property
    def formula(self) -> Formula:
        written = self.source.written(self.sheet).cell(self.row, self.column)
        return Formula(written, self.source.shift, self.host)


class RowWriter:
    def __init__(self, cells: Cells, own: Source, donor: Source, wanted: Grid) -> None:
        self._cells, self._wanted = cells, wanted
        self._own, self._donor = own, donor
        self._mine, self._theirs = own.shift.into(wanted), donor.shift.into(wanted)
        self._donated: dict[int, Element] = {}

    def write(self, data: Element) -> None:
        """`data` is the sheet's `sheetData`."""
        rows = self._kept_rows(data)
        changed = [n for n in range(1, len(self._wanted.rows) + 1) if self._differs(n)]
        if self._theirs:
            self._donated = self._donor_rows(self._theirs, changed)
        for number in changed:
            if number not in rows:
                rows[number] = self._new_row(data, number)
            self._write_row(rows[number], number)
        for number, row in rows.items():
            self._place_formulas(row, number)
        if list(rows) != sorted(rows):
            for number in sorted(rows):
                data.append(rows[number])

    def _kept_rows(self, data: Element) -> dict[int, Element]:
        """Those of the file that stay, with their cells, under their new numbers."""
        rows, mine = {}, self._mine
        for old, row in list(numbered_rows(data)):
            number = mine and mine.rows.follow(old)
            is_taken = mine and number and mine.rows.back.get(number, old) != old
            if not (mine and number) or is_taken:
                del row[:]  # lxml takes long to remove a large element
                data.remove(row)
                continue
            rows[number] = row
            row.set("r", str(number))
            row.attrib.pop("spans", "")
            cells = {}
            for column, cell in list(numbered_cells(row)):
                if (formula := formula_in(cell)) is not None and formula.get("t") == "shared":
                    formula.attrib.clear()
                    formula.text = self._own.written(mine).cell(old, column)[1:]
                if now := mine.columns.follow(column):
                    cells[now] = cell
                    cell.set("r", f"{letters(now)}{number}")
            if not mine.columns.is_still:
                row[:] = [cells[column] for column in sorted(cells)]
        return rows

    def _differs(self, number: int) -> bool:
        mine, cells = self._mine, self._wanted.rows[number - 1]
        if not (mine and (old := mine.rows.back.get(number))):
            return bool(cells)
        return not mine.columns.is_still or cells != mine.old.rows[old - 1]

    def _donor_rows(self, theirs: SheetShift, numbers: Collection[int]) -> dict[int, Element]:
        """With their shared strings written out, since those have other numbers here."""
        book, wanted = self._donor.book, {theirs.rows.back.get(number) for number in numbers}
        rows = {}
        part = book.sheets[theirs.old.name].part
        for old, row in numbered_rows(book.package.stream(part, "row") if numbers else ()):
            if old in wanted:
                rows[theirs.rows.forward[old]] = deepcopy(row)
            row.clear()
        cells = (cell for row in rows.values() for cell in row if cell.get("t") == "s")
        book.cells.write_out_strings(list(cells))
        return rows

    def _new_row(self, data: Element, number: int) -> Element:
        row, model = xml.add(data, "row"), self._donated.get(number)
        for key, value in () if model is None else model.items():
            if key != "spans" and "}" not in key:
                row.set(key, self._style(value) if key == "s" else value)
        row.set("r", str(number))
        return row

    def _write_row(self, row: Element, number: int) -> None:
        cells = dict(numbered_cells(row))
        donated = dict(numbered_cells(self._donated[number])) if number in self._donated else {}
        width = max(len(self._wanted.rows[number - 1]), *cells, *donated, 0)
        for column in range(1, width + 1):
            text = self._wanted.cell(number, column)
            mine, theirs = self._origins(column, number)
            model = donated.get(theirs.column) if theirs else None
            if (mine.text == text) if mine else (not text and model is None):
                continue
            if column not in cells:
                cells[column] = xml.add(row, "c", r=f"{letters(column)}{number}")
            cell = cells[column]
            self._cells.write(cell, text)
            if theirs and model is not None:
                if theirs.text == text:
                    _take_value(cell, model)
                self._take_style(cell, model)
        row[:] = [cells[column] for column in sorted(cells)]

    def _take_style(self, cell: Element, model: Element) -> None:
        """A cell keeps its look, unless that would turn a date into a number or the reverse."""
        was_date = model.get("s", "0") in self._donor.book.cells.styles.dates
        is_date = cell.get("s", "0") in self._cells.styles.dates
        if (cell.get("s") is None and model.get("s")) or was_date != is_date:
            cell.set("s", self._style(model.get("s", "0")))

    def _style(self, number: str) -> str:
        return self._cells.styles.adopt(self._donor.book.cells.styles, number)

    def _place_formulas(self, row: Element, number: int) -> None:
        for column, cell in numbered_cells(row):
            text = self._wanted.cell(number, column)
            if text[:1] == "=" and (formula := formula_in(cell)) is not None:
                formula.text = self._formula(text, column, number)[1:]
                if formula.get("t") == "array":
                    formula.set("ref", _anchored(formula.get("ref", ""), column, number))
                # Its result is worked out again when the file is opened.
                del cell[1:]
                cell.attrib.pop("t", "")

    def _formula(self, text: str, column: int, row: int) -> str:
        origins = [origin for origin in self._origins(column, row) if origin]
        same = [origin.formula for origin in origins if origin.text == text]
        if len(same) == 2 and same[1].shift.is_still and same[0].shift.is_still:
            return same[0].text if same[0].text == same[1].text else placed(*same)
        if not same and origins:
            same = [origins[0].formula._replace(text=text)]
        return placed(*same) if same else text

    def _origins(self, column: int, row: int) -> list[_Origin | None]:
        origins: list[_Origin | None] = []
        for source, sheet in ((self._own, self._mine), (self._donor, self._theirs)):
            a, i = (sheet.columns.back.get(column), sheet.rows.back.get(row)) if sheet else (0, 0)
            if sheet and a and i:
                origins.append(
                    _Origin(source, sheet, Host(sheet.old.name, (a, column), (i, row)), a, i)
                )
            else:
                origins.append(None)
        return origins


def _take_value(cell: Element, model: Element) -> None:
    """As the donor has it, with all its digits or its formatted words."""
    if (formula := formula_in(model)) is not None and formula.get("t") != "array":
        return
    cell[:] = list(model)
    cell.attrib.pop("t", "")
    if kind := model.get("t"):
        cell.set("t", kind)


def _anchored(area: str, column: int, row: int) -> str:
    """An array formula's area starts at its own cell."""
    corner = references(area)[0]
    return copied(area, column - corner.columns[0].number, row - corner.rows[0].number)
