"""Reads a workbook."""

from __future__ import annotations

from typing import NamedTuple

from undrift.engine.office.errors import DamagedError
from undrift.engine.office.excel import features
from undrift.engine.office.excel.cells import Cells
from undrift.engine.office.excel.grid import Grid
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element


class Sheet(NamedTuple):
    entry: Element  # in the workbook's list
    part: str


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package, self.cells = package, Cells(package)
        self.sheets = sheets_of(package)
        self.cells.read_strings()
        self.features = {"": features.of_workbook(package)}
        self.grids = [Grid("", [], [each.text for each in self.features[""]])]
        for name, sheet in self.sheets.items():
            rows = self.cells.read(sheet.part)
            found = self.features[name] = features.of_sheet(package, *sheet)
            self.grids.append(Grid(name, rows, [each.text for each in found]))


def sheets_of(package: Package) -> dict[str, Sheet]:
    sheets = {}
    for entry in package.tree(package.main).iterfind("{*}sheets/{*}sheet"):
        name = entry.get("name", "").replace("\n", " ")
        if not name or name in sheets:
            raise DamagedError("its sheets do not each have a name of their own")
        # A module of old macros is listed as a sheet without a part.
        for relation in package.targets(package.main, entry):
            sheets[name] = Sheet(entry, relation.target)
    return sheets
