"""Edits a workbook until it reads as a wanted text. What it lacks comes from an older one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from undrift.engine.office import xml
from undrift.engine.office.draft import Draft
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.excel.cells import Cells
from undrift.engine.office.excel.feature_writer import ORDER, FeatureWriter
from undrift.engine.office.excel.grid import Grid, trim
from undrift.engine.office.excel.references import references, skeleton
from undrift.engine.office.excel.row_writer import RowWriter
from undrift.engine.office.excel.shift import SheetShift
from undrift.engine.office.excel.sources import Source
from undrift.engine.office.excel.workbook import Sheet, Workbook, sheets_of
from undrift.engine.office.package import Package


def write(data: bytes, own: Source, donor: Source, wanted: Sequence[Grid]) -> bytes:
    for grid in wanted:
        _fit_returning_rows(own.shift.into(grid), donor.shift.into(grid))
    draft = Draft(data)
    cells, old_sheets = Cells(draft), sheets_of(draft)
    sheets = {grid.name: _sheet(draft, old_sheets, own, donor, grid) for grid in wanted[1:]}
    stale, writers = _stale(own, wanted), []
    for grid in wanted:
        mine, sheet = own.shift.into(grid), sheets.get(grid.name)
        is_same = mine and Counter(mine.old.features) == Counter(grid.features)
        if is_same and not stale:
            continue
        features = FeatureWriter(draft, cells.styles, sheet, grid, own if mine else donor, donor)
        features.remove_unwanted()
        if sheet and not mine:
            for part in (sheet.part, *draft.related(sheet.part, "table")):
                features.adopt_formats(draft.tree(part))
        features.shift_ranges()
        if sheet and grid.name in stale:
            for rows in draft.tree(sheet.part).iterfind("{*}sheetData"):
                RowWriter(cells, own, donor, grid).write(rows)
        writers.append(features)
    _list_sheets(draft, list(old_sheets.values()), sheets)
    for features in writers:
        features.restore_missing()
    _register_adopted(draft, donor.book.package)
    if stale:
        _recalculate_on_opening(draft)
    result = draft.save()
    _verify(Workbook(Package(result)), own.book, wanted)
    return result


def _fit_returning_rows(mine: SheetShift | None, theirs: SheetShift | None) -> None:
    """A lost row comes back as it was, but columns may have come, gone or moved since."""
    if not (mine and theirs) or theirs.columns.is_still:
        return
    origins = theirs.columns.back
    for i, j in theirs.rows.forward.items():
        if j not in mine.rows.back and (row := theirs.new.rows[j - 1]) == theirs.old.rows[i - 1]:
            row[:] = [
                theirs.old.cell(i, origins.get(n + 1)) for n in range(max(origins, default=0))
            ]
            trim(row)


def _sheet(draft: Draft, old: dict[str, Sheet], own: Source, donor: Source, grid: Grid) -> Sheet:
    if mine := own.shift.into(grid):
        return old[mine.old.name]
    if not (theirs := donor.shift.into(grid)):
        raise UnsafeError(f"neither version has the sheet {grid.name}")
    package, (entry, part) = donor.book.package, donor.book.sheets[theirs.old.name]
    copy = draft.graft(draft.main, package, package.main, entry)
    listed = xml.ensure(draft.tree(draft.main), "sheets", ORDER)
    taken = {each.get("sheetId") for each in listed}
    free = (str(n) for n in count(int(copy.get("sheetId", 1))) if str(n) not in taken)
    copy.set("sheetId", next(free))
    listed.append(copy)
    for view in draft.tree(draft.adopted[part]).iterfind("{*}sheetViews/*"):
        view.attrib.pop("tabSelected", "")  # with two selected, typing would go into both
    return Sheet(copy, draft.adopted[part])


def _stale(own: Source, wanted: Sequence[Grid]) -> set[str]:
    """The sheets whose cells change, and those whose formulas may depend on these."""
    found = ((grid, own.shift.into(grid)) for grid in wanted[1:])
    stale = {
        g.name
        for g, mine in found
        if not mine or (mine.old.name, mine.old.rows) != (g.name, g.rows)
    }
    gone = {grid.name for grid in own.book.grids} - {grid.name for grid in wanted}
    lines = (line for grid in wanted for line in grid.features)
    names = [m[1] for line in lines if (m := re.match('(?:Named range|Table): "(.*?)"', line))]
    has_other_names = Counter(own.book.grids[0].features) != Counter(wanted[0].features)
    formulas = {
        grid.name: "".join(cell for row in grid.rows for cell in row if cell[:1] == "=").casefold()
        for grid in wanted[1:]
    }
    while stale or gone or has_other_names:
        words = [
            word.replace("'", "''").casefold() for word in (*stale, *gone, *names, "INDIRECT(")
        ]
        more = {name for name, text in formulas.items() if any(word in text for word in words)}
        if more <= stale:
            break
        stale |= more
    return stale


def _list_sheets(draft: Draft, old: Sequence[Sheet], sheets: dict[str, Sheet]) -> None:
    root = draft.tree(draft.main)
    listed = xml.ensure(root, "sheets", ORDER)
    for sheet in old:
        if sheet not in sheets.values():
            draft.discard(draft.main, sheet.entry)
    for name, sheet in sheets.items():
        sheet.entry.set("name", name)
        listed.append(sheet.entry)
    if all(sheet.entry.get("state", "visible") != "visible" for sheet in sheets.values()):
        raise UnsafeError("it would have no visible sheet")
    # These go by a sheet's position.
    now = {str(n): str(listed.index(s.entry)) for n, s in enumerate(old) if s in sheets.values()}
    for view in root.iterfind("{*}bookViews/*"):
        view.attrib.update(
            {k: now.get(v, "0") for k, v in view.items() if k in ("activeTab", "firstSheet")}
        )
    for local in root.iterfind("{*}definedNames/*[@localSheetId]"):
        if local.get("localSheetId") in now:
            local.set("localSheetId", now[local.get("localSheetId", "")])
        else:
            xml.remove(local)


def _register_adopted(draft: Draft, donor: Package) -> None:
    """Tables and the caches of pivot tables have numbers that are unique in their workbook."""
    adopted = set(draft.adopted.values())
    tables = [p for sheet in sheets_of(draft).values() for p in draft.related(sheet.part, "table")]
    taken = {draft.tree(part).get("id") for part in tables if part not in adopted}
    free = (str(n) for n in count(1) if str(n) not in taken)
    for part in (part for part in tables if part in adopted):
        draft.tree(part).set("id", next(free))
    for cache in donor.tree(donor.main).iterfind("{*}pivotCaches/*"):
        if any(each.target in draft.adopted for each in donor.targets(donor.main, cache)):
            caches = xml.ensure(draft.tree(draft.main), "pivotCaches", ORDER)
            if any(each.get("cacheId") == cache.get("cacheId") for each in caches):
                raise UnsafeError("its pivot tables share their data")
            caches.append(draft.graft(draft.main, donor, donor.main, cache))


def _recalculate_on_opening(draft: Draft) -> None:
    xml.ensure(draft.tree(draft.main), "calcPr", ORDER).set("fullCalcOnLoad", "1")
    # Excel calls a file damaged if this list of formulas is wrong, but rebuilds a missing one.
    draft.unlink_all(draft.main, "calcChain")


def _verify(result: Workbook, own: Workbook, wanted: Sequence[Grid]) -> None:
    for grid, target in zip(result.grids, wanted, strict=True):
        if Counter(map(skeleton, grid.features)) != Counter(map(skeleton, target.features)):
            raise UnsafeError(
                f"what {target.name or 'it'} has besides cells would not be as wanted"
            )
        pairs = zip(grid.rows, target.rows, strict=False)
        if len(grid.rows) != len(target.rows) or not all(_is_same_row(*pair) for pair in pairs):
            raise UnsafeError(f"the cells of {target.name} would not be as wanted")
    if broken := set(_broken_tables(result)) - set(_broken_tables(own)):
        raise UnsafeError(f"the table {min(broken)} would not match its header")


def _is_same_row(cells: list[str], wanted: list[str]) -> bool:
    pairs = zip(cells, wanted, strict=False)
    return len(cells) == len(wanted) and all(a == b or a[:1] == b[:1] == "=" for a, b in pairs)


def _broken_tables(book: Workbook) -> Iterator[str]:
    """Excel calls a file damaged if a table names its columns otherwise than its cells do."""
    for grid in book.grids[1:]:
        parts = book.package.related(book.sheets[grid.name].part, "table")
        for table in map(book.package.tree, parts):
            area = references(table.get("ref", "A1"))[0]
            columns = range(area.columns[0].number, area.columns[1].number + 1)
            titles = [grid.cell(area.rows[0].number, n).removeprefix("'") for n in columns]
            names = [each.get("name") for each in table.iterfind("{*}tableColumns/*")]
            has_header = table.get("headerRowCount") != "0"
            if len(names) != len(titles) or (has_header and names != titles):
                yield table.get("displayName", "")
