"""A cell held a formula, and now holds a fixed value or nothing.

A script does this to a whole workbook when it loads only the results and saves them. The figures
look right, and never change again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import stated_numbers
from undrift.engine.judge.office.cells import Cell, area_of, by_sheet, changed_cells
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent, search


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    lost = [c for c in changed_cells(case, claims) if c.old[:1] == "=" != c.new[:1]]
    request = case.request
    named = {
        cell.sheet.new.name
        for cell in lost
        if request and request.asked.quotes(cell.sheet.new.name)
    }
    for cells, changes in by_sheet(
        cell for cell in lost if not (request and _is_given(request, cell))
    ):
        stance, reason = Stance.DEVIATES, "The request does not ask to replace formulas"
        if request and request.wants(Intent.FIX_VALUES):
            if cells[0].sheet.new.name in named and all(cell.new for cell in cells):
                stance, reason = Stance.REQUESTED, "The request asks for values on this sheet"
            elif not named:
                stance, reason = Stance.UNDECIDED, "The request asks for values, but not where"
        elif request and _may_be_meant(request, cells):
            stance, reason = Stance.UNDECIDED, "It may be part of what the request asks for"
        yield Proposal(Kind.FORMULA_LOST, stance, reason, changes, _message(cells), risk=0.9)


def _is_given(request: Request, cell: Cell) -> bool:
    """The request names the cell or its row, and has the new value."""
    asked = request.asked
    is_named = asked.quotes(cell.address) or cell.has_row_named_in(asked)
    return is_named and (asked.quotes(cell.new) or bool(stated_numbers(asked, [cell.new])))


def _may_be_meant(request: Request, cells: Sequence[Cell]) -> bool:
    if search(Intent.FIX_VALUES.pattern, request.earlier.folded):
        return True
    # Whoever has a row or a column cleared names it. Its formulas do not go on other sheets too.
    first = cells[0]
    is_strip = len({cell.row for cell in cells}) == 1 or len({cell.column for cell in cells}) == 1
    return request.may_remove_content and is_strip and not first.new


def _message(cells: Sequence[Cell]) -> str:
    if len(cells) == 1:
        now = f"the fixed value {code(cells[0].new)}" if cells[0].new else "empty"
        return f"{area_of(cells)}: the formula {code(cells[0].old)} became {now}"
    fate = "became fixed values" if any(cell.new for cell in cells) else "were emptied"
    return f"{area_of(cells)}: {count(len(cells), 'formula')} {fate}"
