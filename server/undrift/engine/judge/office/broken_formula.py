"""A formula no longer reads the cells that it did.

It was not shifted when rows or columns came, went or were sorted; or its range now leaves out
filled cells; or it was like the formulas beside it, and is not now; or it holds `#REF!`.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.office.cells import Cell, area_of, by_sheet, changed_cells
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count
from undrift.engine.office.excel.references import Reference, copied, references, skeleton
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_UNSHIFTED = "It was not shifted with the cells that it read"
_NEIGHBOURS = ((0, -1), (0, 1), (-1, 0), (1, 0))
_NARROWING = (Intent.REMOVE, Intent.SELECT)
_MAX_COMPARED = 200  # more formulas than this were changed on purpose, or left unshifted


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    cells = [c for c in changed_cells(case, claims) if c.old[:1] == c.new[:1] == "="]
    changed = {
        sheet: {(cell.column, cell.row) for cell in own}
        for sheet, own in grouped(cells, lambda cell: id(cell.sheet)).items()
    }

    def fault(cell: Cell) -> str | None:
        if cell.new == cell.written:
            return _UNSHIFTED
        if "#REF!" in cell.new and "#REF!" not in cell.old:
            return "It refers to cells that are gone"
        if len(cells) > _MAX_COMPARED or (case.request and _is_named(case.request, cell)):
            return None
        return _slip(case.request, cell, changed[id(cell.sheet)])

    for reason, alike in grouped(cells, fault).items():
        for own, changes in by_sheet(alike) if reason else ():
            first = own[0]
            what = f"{code(first.old)} became {code(first.new)}"
            if reason == _UNSHIFTED:
                what = f"{code(first.new)} should now read {code(first.old)}"
            more = f", and {count(len(own) - 1, 'more formula')}" if len(own) > 1 else ""
            message = f"{area_of(own)}: {what}{more}"
            yield Proposal(Kind.FORMULA_CHANGED, Stance.DEVIATES, reason or "", changes, message)


def _is_named(request: Request, cell: Cell) -> bool:
    said = (request.whole, request.earlier)
    return any(each.quotes(cell.address) or each.spells(cell.new[1:]) for each in said)


def _slip(request: Request | None, cell: Cell, changed: Container[tuple[int, int]]) -> str | None:
    """`changed` are the columns and rows of its sheet's changed formulas."""

    def is_named(row: int) -> bool:
        said = (request.whole, request.earlier) if request else ()
        return any(cell._replace(row=row).has_row_named_in(each) for each in said)

    if skeleton(cell.old) == skeleton(cell.new):
        pairs = zip(references(cell.old), references(cell.new), strict=False)
        if left_out := [row for was, now in pairs for row in _left_out(cell, was, now)]:
            is_meant = any(map(is_named, left_out)) or (request and request.wants(*_NARROWING))
            return None if is_meant else "Its range leaves out cells that it took in"
    column, row = cell.column, cell.row
    was_like_others = any(
        copied(cell.sheet.new.cell(row + down, column + right), -right, -down) == cell.old
        for right, down in _NEIGHBOURS
    )
    is_alone = (column, row - 1) not in changed and (column, row + 1) not in changed
    if was_like_others and is_alone and not is_named(row):
        return "It was like the formulas beside it, and the request does not mention its row"
    return None


def _left_out(cell: Cell, was: Reference, now: Reference) -> list[int]:
    """The filled rows that a range on its own sheet lost at either end."""
    olds, news = (range(each.rows[0].number, each.rows[1].number + 1) for each in (was, now))
    is_inside = news and news[0] in olds and news[-1] in olds
    if was.sheet or now.sheet or was.columns != now.columns or not is_inside:
        return []
    grid, column = cell.sheet.new, was.columns[0].number
    return [row for row in olds[: len(grid.rows)] if row not in news and grid.cell(row, column)]
