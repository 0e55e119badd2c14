"""Reads the cells of a sheet as text, and writes a text into a cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from datetime import datetime, time, timedelta

from undrift.engine.collect import grouped
from undrift.engine.office import xml
from undrift.engine.office.errors import DamagedError, UnreadableError
from undrift.engine.office.excel.grid import trim
from undrift.engine.office.excel.references import column_number, copied, references
from undrift.engine.office.excel.styles import Styles
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

# A row counts as ten, a cell as three even if it is empty, and a shared string wherever it is used.
MAX_CHARACTERS = 20_000_000
_LAST_COLUMN = 16_384
_NUMBER = r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]\d+)?"
_DATE = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d)?)?|\d\d:\d\d(?::\d\d)?"
_NOT_TEXT = re.compile(rf"(?:{_NUMBER}|{_DATE}|TRUE|FALSE)$|[=']")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Cells:
    def __init__(self, package: Package) -> None:
        self.styles = Styles(package)
        settings = package.tree(package.main).find("{*}workbookPr")
        is_1904 = xml.is_on(xml.attribute(settings, "date1904"))
        self._epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        self._package, self._room = package, MAX_CHARACTERS
        self._strings: list[str] = []

    def read_strings(self) -> None:
        for part in self._package.related(self._package.main, "sharedStrings")[:1]:
            for string in self._package.stream(part, "si"):
                self._strings.append(_marked(text_in(string)))
                string.clear()

    def read(self, part: str) -> list[list[str]]:
        """Of the rows, only the hidden ones stay in the part's tree, and without their cells."""
        rows: list[list[str]] = []
        formulas = _Formulas()
        for number, row in numbered_rows(self._package.stream(part, "row")):
            cells: list[str] = []
            for column, cell in numbered_cells(row):
                first = cell[0] if len(cell) else cell
                is_formula = str(first.tag)[-2:] == "}f"
                if text := (is_formula and formulas.of(first, column, number)) or self._value(cell):
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = text
            if cells:
                self._spend(10 * max(number - len(rows), 0) + 3 * len(cells) + sum(map(len, cells)))
                rows += [[] for _ in range(number - len(rows))]
                rows[number - 1] = cells
            row.set("r", str(number))
            del row[:]
            if not xml.is_on(row.get("hidden")):
                xml.remove(row)
        formulas.blank_spills(rows)
        return rows

    def write(self, cell: Element, text: str) -> None:
        """The cell keeps its style."""
        for key in set(cell.keys()) - {"r", "s"}:
            del cell.attrib[key]
        del cell[:]
        if text[:1] == "=":
            xml.add(cell, "f").text = text[1:]
        elif re.fullmatch(_NUMBER, text):
            xml.add(cell, "v").text = text
        elif re.fullmatch(_DATE, text):
            is_time = ":" in text[:3]
            moment = datetime.fromisoformat(f"{self._epoch.date()} {text}" if is_time else text)
            xml.add(cell, "v").text = f"{(moment - self._epoch) / timedelta(days=1):.15g}"
        elif text in ("TRUE", "FALSE"):
            cell.set("t", "b")
            xml.add(cell, "v").text = str(int(text == "TRUE"))
        elif text:
            cell.set("t", "inlineStr")
            xml.set_text(
                xml.add(xml.add(cell, "is"), "t"), text.removeprefix("'").replace("␣", " ")
            )

    def write_out_strings(self, cells: Sequence[Element]) -> None:
        """Puts a copy of its shared string into each of these cells."""
        users = grouped(cells, lambda cell: int(cell.findtext("{*}v") or -1))
        for part in self._package.related(self._package.main, "sharedStrings")[: bool(cells)]:
            for number, string in enumerate(self._package.stream(part, "si")):
                for cell in users.get(number, ()):
                    del cell[:]
                    cell.set("t", "inlineStr")
                    xml.add(cell, "is").extend(map(deepcopy, string))
                string.clear()

    def _value(self, cell: Element) -> str:
        if not len(cell):
            return ""
        kind, last = cell.get("t"), cell[-1]
        if kind == "inlineStr":
            return _marked(text_in(last))
        if not (value := last.text if str(last.tag)[-2:] == "}v" else cell.findtext("{*}v")):
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if xml.is_on(value) else "FALSE"
        if kind == "d":
            return value.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00")
        if kind not in (None, "n"):
            return _marked(value)
        # Excel keeps 15 digits, and programs differ in those that they write beyond.
        is_date = cell.get("s", "0") in self.styles.dates
        return (is_date and self._date(float(value))) or f"{float(value) + 0:.15g}"

    def _date(self, days: float) -> str | None:
        with suppress(OverflowError, ValueError):
            moment = self._epoch + timedelta(seconds=round(days * 86_400))
            clock = moment.time().isoformat().removesuffix(":00")
            if 0 <= days < 1:
                return clock
            return f"{moment.date()}" + f" {clock}" * (moment.time() != time())
        return None

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise UnreadableError(f"its cells hold more than {MAX_CHARACTERS:,} characters")


class _Formulas:
    """One formula may be written down once for many cells."""

    def __init__(self) -> None:
        self._shared: dict[str | None, tuple[str, int, int]] = {}
        self._arrays: list[str] = []

    def of(self, element: Element, column: int, row: int) -> str | None:
        text, kind = element.text, element.get("t")
        if kind == "shared" and text:
            self._shared[element.get("si")] = text, column, row
        elif kind == "shared" and (first := self._shared.get(element.get("si"))):
            text = copied(first[0], column - first[1], row - first[2])
        elif kind == "array":
            self._arrays.append(element.get("ref", ""))
        if text in ("TRUE()", "FALSE()"):
            return text[:-2]  # LibreOffice writes a truth value as a formula
        return text and "=" + text.strip().replace("\r", "").replace("↵", "\n")

    def blank_spills(self, rows: list[list[str]]) -> None:
        """The other cells of an array formula hold only its cached results."""
        for area in references(" ".join(self._arrays)):
            columns = slice(area.columns[0].number - 1, area.columns[1].number)
            for cells in rows[area.rows[0].number - 1 : area.rows[1].number]:
                cells[columns] = [text if text[:1] == "=" else "" for text in cells[columns]]
                trim(cells)
        trim(rows)


def formula_in(cell: Element) -> Element | None:
    return cell[0] if len(cell) and str(cell[0].tag)[-2:] == "}f" else None


def numbered_rows(rows: Iterable[Element]) -> Iterator[tuple[int, Element]]:
    number = 0
    for row in rows:
        number = int(row.get("r") or number + 1)
        yield number, row


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    column = 0
    for cell in row.iterchildren("{*}c"):
        column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
        if column > _LAST_COLUMN:
            raise DamagedError("a cell lies beyond the last column")
        yield column, cell


def text_in(string: Element) -> str:
    """Without its phonetic guides."""
    text = string[0].text if len(string) == 1 else None
    if not text or text.isspace():
        parts = (*string.iterfind("{*}t"), *string.iterfind("{*}r/{*}t"))
        text = "".join(part.text or "" for part in parts)
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _marked(text: str) -> str:
    text = text.replace("\r", "").replace("↵", "\n")
    if " " in (text[:1], text[-1:]):
        text = re.sub("^ | $", "␣", text)
    return f"'{text}" if _NOT_TEXT.match(text) else text
