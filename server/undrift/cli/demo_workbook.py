"""Writes the demo's table as a workbook of one sheet."""

from __future__ import annotations

from pathlib import Path
from string import ascii_uppercase
from zipfile import ZipFile

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def write_workbook(file: Path, table: str) -> None:
    """Commas part the cells, and a formula is followed by a space and its result."""
    rows = "".join(_row(number, line) for number, line in enumerate(table.splitlines(), 1))
    parts = {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPES}.sheet.main+xml"/>'
            f'<Override PartName="/xl/sheet.xml" ContentType="{_TYPES}.worksheet+xml"/></Types>'
        ),
        "_rels/.rels": _relation("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><sheets>'
            f'<sheet name="{file.stem.title()}" sheetId="1" r:id="rId1"/></sheets></workbook>'
        ),
        "xl/_rels/workbook.xml.rels": _relation("worksheet", "sheet.xml"),
        "xl/sheet.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData></worksheet>',
    }
    with ZipFile(file, "w") as package:
        for name, xml in parts.items():
            package.writestr(name, xml)


def _relation(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_RELATIONS}/{kind}" Target="{target}"/></Relationships>'
    )


def _row(number: int, line: str) -> str:
    cells = zip(ascii_uppercase, line.split(","), strict=False)
    xml = "".join(_cell(f"{column}{number}", text) for column, text in cells if text)
    return f'<row r="{number}">{xml}</row>'


def _cell(address: str, text: str) -> str:
    if text[0].isalpha():
        return f'<c r="{address}" t="inlineStr"><is><t>{text}</t></is></c>'
    formula, _, value = text.rpartition(" ")
    return f'<c r="{address}">{formula and f"<f>{formula[1:]}</f>"}<v>{value}</v></c>'
