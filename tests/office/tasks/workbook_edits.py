"""Steps of a script that edits a workbook. Each function returns a function of the workbook."""

import io
import re
from copy import copy

import openpyxl
from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.formula.translate import Translator

_REFERENCE = re.compile(r"(?:(\w+)!)?(\$?\b[A-Z]\$?)(\d+)(?:(:\$?[A-Z]\$?)(\d+))?")


def on(title, change):
    return lambda book: change(book[title])


def put(title, **values):
    def edit(book):
        for address, value in values.items():
            book[title][address] = value

    return edit


def each(title, area, change, attribute="value"):
    """Set an attribute of each cell to `change(cell)`."""

    def edit(book):
        for row in book[title][area]:
            for cell in row:
                setattr(cell, attribute, change(cell))

    return edit


def substitute(old, new):
    def edit(book):
        for cell in _cells(book):
            if cell.data_type == "s":
                cell.value = cell.value.replace(old, new)

    return edit


def add_sheet(title, *rows):
    def edit(book):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)

    return edit


def drop_sheet(title):
    return lambda book: book.remove(book[title])


def drop_validation(title):
    return on(title, lambda sheet: sheet.data_validations.dataValidation.clear())


def drop_conditional_formats(title):
    return lambda book: setattr(book[title], "conditional_formatting", ConditionalFormattingList())


def freeze(base, title=None, area=None):
    """Formulas become their stored results, as after a load with `data_only=True`."""

    def edit(book):
        results = openpyxl.load_workbook(io.BytesIO(base.data), data_only=True)
        for cell in (c for row in book[title][area] for c in row) if title else _cells(book):
            if cell.data_type == "f":
                cell.value = results[cell.parent.title][cell.coordinate].value

    return edit


def insert_row(title, at, *values):
    """As Excel does it. The formats, and the formulas where a value is None, come from above."""

    def edit(book):
        sheet = book[title]
        _shift(sheet, at, 1)
        sheet.insert_rows(at)
        for above, value in zip(sheet[at - 1], values, strict=True):
            cell = above.offset(row=1)
            cell._style = copy(above._style)
            cell.value = _moved(above, cell.row) if value is None else value

    return edit


def delete_rows(title, *keys):
    """As Excel does it, for each row that has a cell with one of these values."""

    def edit(book):
        sheet = book[title]
        doomed = [row[0].row for row in sheet.rows if any(cell.value in keys for cell in row)]
        assert doomed, keys
        for at in reversed(doomed):
            sheet.delete_rows(at)
            _shift(sheet, at, -1)

    return edit


def sort(title, area, column, reverse=False):
    """By the area's column at this index, with formulas that follow their rows."""

    def edit(book):
        rows = book[title][area]
        order = sorted(rows, key=lambda row: row[column].value, reverse=reverse)
        moves = [
            (target, _moved(source, target.row), source.comment)
            for targets, sources in zip(rows, order, strict=True)
            for target, source in zip(targets, sources, strict=True)
        ]
        for target, value, comment in moves:
            target.value, target.comment = value, copy(comment)

    return edit


def leave(base, title, area):
    """These cells are as they were, as if the edit had missed them."""

    def edit(book):
        original = openpyxl.load_workbook(io.BytesIO(base.data))[title]
        each(title, area, lambda cell: original[cell.coordinate].value)(book)

    return edit


def _cells(book):
    return (cell for sheet in book for row in sheet.rows for cell in row if cell.value is not None)


def _moved(cell, row):
    if cell.data_type != "f":
        return cell.value
    return Translator(cell.value, cell.coordinate).translate_formula(f"{cell.column_letter}{row}")


def _shift(sheet, at, by):
    """Adjust all that refers to the sheet for a row inserted or deleted at `at`."""

    def shifted(text, home=sheet.title):
        def reference(match):
            title, column, first, colon, last = match.groups()
            if (title or home) != sheet.title:
                return match[0]
            start = int(first) + by * (int(first) >= at + (by < 0))
            end = f"{colon}{int(last) + by * (int(last) >= at)}" if last else ""
            return f"{title + '!' if title else ''}{column}{start}{end}"

        return _REFERENCE.sub(reference, str(text))

    for cell in _cells(sheet.parent):
        if cell.data_type == "f":
            cell.value = shifted(cell.value, cell.parent.title)
    for name in sheet.parent.defined_names.values():
        name.attr_text = shifted(name.attr_text)
    for validation in sheet.data_validations.dataValidation:
        validation.sqref = shifted(validation.sqref)
    formats, sheet.conditional_formatting = (
        sheet.conditional_formatting,
        ConditionalFormattingList(),
    )
    for area in formats:
        for rule in area.rules:
            sheet.conditional_formatting.add(shifted(area.sqref), rule)
    for table in sheet.tables.values():
        table.ref = table.autoFilter.ref = shifted(table.ref)
    for row in [row for row, size in sheet.row_dimensions.items() if size.hidden and row >= at]:
        sheet.row_dimensions[row].hidden, sheet.row_dimensions[row + by].hidden = False, True
