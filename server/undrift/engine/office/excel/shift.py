"""How formulas read once sheets were renamed, and rows and columns inserted, deleted or sorted."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from math import isclose
from typing import NamedTuple

from undrift.engine.office.excel.axes import Axis, pair_cells, pair_sheets
from undrift.engine.office.excel.grid import Grid
from undrift.engine.office.excel.references import (
    Extent,
    Index,
    Reference,
    references,
    rewritten,
    skeleton,
)

NAMED_RANGE = "Named range"

_DIGITS = 15  # that Excel keeps of a number
_FRACTION = re.compile(r"-?\d+\.\d+(?:e-\d+)?")
_ELSEWHERE = re.compile(r"![$\w:]*\0")
_Move = tuple[int, int]  # a formula's own row or column, before and after


class SheetShift(NamedTuple):
    old: Grid
    new: Grid
    columns: Axis
    rows: Axis


class Host(NamedTuple):
    """Where a formula stands: its old sheet, and its column and row if it is in a cell."""

    sheet: str
    column: _Move | None = None
    row: _Move | None = None


class Shift:
    def __init__(self, olds: Sequence[Grid], news: Sequence[Grid]) -> None:
        self._olds = olds
        self.sheets = {
            olds[i].name.casefold(): SheetShift(olds[i], news[j], *pair_cells(olds[i], news[j]))
            for i, j in pair_sheets(olds, news).items()
        }
        self.is_still = all(
            each.columns.is_still and each.rows.is_still and each.old.name == each.new.name
            for each in self.sheets.values()
        )

    def into(self, new: Grid) -> SheetShift | None:
        return next((each for each in self.sheets.values() if each.new is new), None)

    def differences(self) -> Iterator[tuple[SheetShift, int, int, str, str]]:
        """Each cell's new column and row, and its old text as respelled and as it was written."""
        for old in self.respelled:
            if sheet := self.sheets.get(old.name.casefold()):
                for i, j in sheet.rows.forward.items():
                    if not sheet.columns.is_still or old.rows[i - 1] != sheet.new.rows[j - 1]:
                        yield from (
                            (sheet, b, j, text, sheet.old.cell(i, a))
                            for a, b in sheet.columns.forward.items()
                            if (text := old.cell(i, a)) != sheet.new.cell(j, b)
                        )

    @cached_property
    def respelled(self) -> list[Grid]:
        """The old grids, with formulas as they should read now, so that a shift is no change."""
        found = (self.sheets.get(grid.name.casefold()) for grid in self._olds)
        return [
            Grid(old.name, self._rows(sheet), self._features(sheet)) if sheet else old
            for old, sheet in zip(self._olds, found, strict=True)
        ]

    def moved(self, reference: Reference, host: Host) -> Reference | None:
        """None if what it refers to is gone."""
        key = (reference.sheet or host.sheet).casefold()
        if (sheet := self.sheets.get(key)) is None:
            return None if any(grid.name.casefold() == key for grid in self._olds) else reference
        own = host if sheet.old.name == host.sheet else Host("")
        columns = _moved(sheet.columns, reference.columns, own.column)
        rows = _moved(sheet.rows, reference.rows, own.row)
        is_renamed = reference.sheet and sheet.old.name != sheet.new.name
        name = sheet.new.name if is_renamed else reference.sheet
        return Reference(name, columns, rows, reference.is_range) if columns and rows else None

    def formula(self, formula: str, host: Host) -> str:
        """A reference to what is gone stays as it is."""
        return rewritten(formula, lambda each: self.moved(each, host) or each)

    def is_same(self, old: str, new: str, host: Host) -> bool:
        """Whether the one formula is the other, shifted. A range may take in rows that are new."""
        if skeleton(old) != skeleton(new):
            return False
        pairs = zip(references(old), references(new), strict=False)
        return all(self._fits(was, now, host) for was, now in pairs)

    def _fits(self, was: Reference, now: Reference, host: Host) -> bool:
        sheet = self.sheets.get((was.sheet or host.sheet).casefold())
        if sheet is None:
            return was == now
        home = self.sheets.get(host.sheet.casefold(), sheet).new.name
        own = host if sheet.old.name == host.sheet else Host("")
        return (
            (now.sheet or home).casefold() == sheet.new.name.casefold()
            and _fits(sheet.columns, was.columns, now.columns, own.column)
            and _fits(sheet.rows, was.rows, now.rows, own.row)
        )

    def _rows(self, sheet: SheetShift) -> list[list[str]]:
        rows, filled = list(sheet.old.rows), _FilledDown()
        for i, j in sheet.rows.forward.items():
            if self.is_still and rows[i - 1] == sheet.new.rows[j - 1]:
                continue
            cells = rows[i - 1] = list(rows[i - 1])
            for a, old in enumerate(cells, 1):
                if old[:1] == "=" and (b := sheet.columns.forward.get(a)):
                    host, new = Host(sheet.old.name, (a, b), (i, j)), sheet.new.cell(j, b)
                    work = partial(self._formula_like, old, new, host)
                    cells[a - 1] = filled.result((a, old, new), (i, j), work)
                elif len(old) > _DIGITS:
                    new = sheet.new.cell(j, sheet.columns.forward.get(a))
                    cells[a - 1] = new if _is_rounded_otherwise(old, new) else old
        return rows

    def _formula_like(self, old: str, new: str, host: Host) -> str:
        return new if new[:1] == "=" and self.is_same(old, new, host) else self.formula(old, host)

    def _features(self, sheet: SheetShift) -> list[str]:
        """Scripts seldom shift the range of a feature. Only for a name is that a fault."""
        host, olds = Host(sheet.old.name), set(sheet.old.features)
        news, fresh = set(sheet.new.features), [f for f in sheet.new.features if f not in olds]

        def respelled(old: str) -> str:
            if old in news and (self.is_still or not old.startswith(NAMED_RANGE)):
                return old
            alike = (new for new in (*news & {old}, *fresh) if self.is_same(old, new, host))
            return next(alike, None) or self.formula(old, host)

        return list(map(respelled, sheet.old.features))


class _FilledDown:
    """Saves working out a formula again that differs from those above it only by its own row."""

    def __init__(self) -> None:
        self._once: dict[Hashable, str] = {}
        self._twice: dict[Hashable, str] = {}

    def result(self, cell: tuple[int, str, str], row: _Move, work: Callable[[], str]) -> str:
        (column, old, new), (was, now) = cell, map(str, row)
        key = (
            column,
            old.replace(was, "\0"),
            new == old or (new[:1] == "=" and new.replace(now, "\0")),
        )
        if key in self._twice:
            return self._twice[key].replace("\0", now)
        result = work()
        # Only a second row shows that the number was the row's. Other sheets shift on their own.
        if self._once.get(key) == result.replace(now, "\0") and not _ELSEWHERE.search(key[1]):
            self._twice[key] = self._once[key]
        self._once[key] = result.replace(now, "\0")
        return result


def _is_rounded_otherwise(old: str, new: str) -> bool:
    """Programs differ in the last digit of a fraction."""
    are_fractions = old != new and _FRACTION.fullmatch(old) and _FRACTION.fullmatch(new)
    return bool(are_fractions) and isclose(float(old), float(new), rel_tol=10 ** (1 - _DIGITS))


def _moved(axis: Axis, extent: Extent, own: _Move | None) -> Extent | None:
    if not extent[0].number:
        return extent
    is_single = extent[0].number == extent[1].number
    ends = []
    for index, as_range in zip(extent, (axis.first_from, axis.last_until), strict=True):
        offset = index.number - own[0] if own and not index.is_fixed else None
        # A running balance goes by its neighbour, whichever row a sort puts there.
        if own and (offset == 0 or (offset in (-1, 1) and axis.is_sorted_away(own[0]))):
            number: int | None = own[1] + index.number - own[0]
        else:
            number = axis.follow(index.number) if is_single else as_range(index.number)
        if not number:
            return None
        ends.append(Index(number, index.is_fixed))
    is_gone = ends[0].number > ends[1].number and extent[0].number <= extent[1].number
    return None if is_gone else (ends[0], ends[1])


def _fits(axis: Axis, was: Extent, now: Extent, own: _Move | None) -> bool:
    if not (was[0].number and now[0].number):
        return was[0].number == now[0].number
    is_single = was[0].number == was[1].number and now[0].number == now[1].number
    for (old, is_fixed), (new, _), edge in zip(was, now, (-1, 0), strict=True):
        offset = old - own[0] if own and not is_fixed else None
        if own and offset in (-1, 0, 1) and new - own[1] == offset:
            continue
        if not is_single:
            fits = axis.is_level(old + edge, new + edge)
        elif old in axis.forward:
            fits = offset != 0 and new in (axis.forward[old], axis.first_from(old))
        elif own is None and axis.is_level(old - 1, new - 1):
            fits = True  # a rule is written for the first row of its range, whichever that is
        else:
            is_level = axis.is_level(old, new) and new not in axis.back
            fits = new == axis.follow(old) or (is_level and (new == old or not axis.follow(old)))
        if not fits:
            return False
    return True
