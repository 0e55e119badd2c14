"""A cell has the same value in another type: a number or a date became text, or the reverse.

A script that loads a sheet as a data frame does this. An id loses its leading zeros, and a sum
leaves out the numbers that became text.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.office.cells import Cell, area_of, by_sheet, changed_cells
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request and (request.wants(Intent.CELL_TYPES) or not request.is_self_contained):
        return
    for cells, changes in by_sheet(filter(_is_retyped, changed_cells(case, claims))):
        first = cells[0]
        what = f"{_described(first.old)} became {_described(first.new)}"
        more = f", and {count(len(cells) - 1, 'more cell')}" if len(cells) > 1 else ""
        reason = "The request does not ask for another type"
        yield Proposal(
            Kind.VALUE_CHANGED, Stance.DEVIATES, reason, changes, f"{area_of(cells)}: {what}{more}"
        )


def _is_retyped(cell: Cell) -> bool:
    old, new = (text.removeprefix("'").removesuffix(" 00:00:00") for text in (cell.old, cell.new))
    return old[:1] != "=" and (old == new or (old.isdecimal() and old.lstrip("0") == new != ""))


def _described(text: str) -> str:
    is_text = text[0] == "'" or (text[0] == "0" and text[1:2].isdecimal())
    return "the text " * is_text + code(text.removeprefix("'"))
