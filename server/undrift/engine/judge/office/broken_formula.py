"""A formula no longer reads the cells that it did.

It was not shifted when rows or columns came, went or were sorted; or its range now leaves out
filled cells; or it was like the formulas beside it, and is not now; or it holds `#REF!`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import shared_words
from undrift.engine.judge.office.cells import Cell, area_of, by_sheet, changed_cells
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count
from undrift.engine.office.excel.references import Reference, copied, references, skeleton
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.text.words import words_of

_UNSHIFTED = "It was not shifted with the cells that it read"
_NEIGHBOURS = ((0, -1), (0, 1), (-1, 0), (1, 0))
_MAX_COMPARED = 200  # more formulas than this were changed on purpose, or left unshifted


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    cells = [c for c in changed_cells(case, claims) if c.old[:1] == c.new[:1] == "="]
    changed = {(cell.file, cell.sheet.new.name, cell.column, cell.row) for cell in cells}

    def fault(cell: Cell) -> str | None:
        if cell.new == cell.written:
            return _UNSHIFTED
        if "#REF!" in cell.new and "#REF!" not in cell.old:
            return "It refers to cells that are gone"
        if len(cells) > _MAX_COMPARED or (case.request and _is_named(case.request, cell)):
            return None
        return _slip(
            case.request, cell, lambda *at: (cell.file, cell.sheet.new.name, *at) in changed
        )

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


def _slip(
    request: Request | None, cell: Cell, is_changed: Callable[[int, int], bool]
) -> str | None:
    if skeleton(cell.old) == skeleton(cell.new) and not (request and request.may_remove_content):
        pairs = zip(references(cell.old), references(cell.new), strict=False)
        if any(_leaves_out(cell, was, now) for was, now in pairs):
            return "Its range leaves out cells that it took in"
    words = words_of(cell.label)
    if request and (shared_words(request.whole, words) or shared_words(request.earlier, words)):
        return None
    beside = [(cell.column + right, cell.row + down) for right, down in _NEIGHBOURS]
    alike = [
        at
        for at in beside
        if min(at) > 0
        and copied(cell.sheet.new.cell(at[1], at[0]), cell.column - at[0], cell.row - at[1])
        == cell.old
    ]
    if alike and not any(is_changed(*at) for at in beside[:2]):
        return "It was like the formulas beside it, and the request does not mention its row"
    return None


def _leaves_out(cell: Cell, was: Reference, now: Reference) -> bool:
    """Only for a range on its own sheet that lost rows at either end."""
    if was.sheet or now.sheet or was.columns != now.columns:
        return False
    olds, news = (range(each.rows[0].number, each.rows[1].number + 1) for each in (was, now))
    if not (news and news[0] in olds and news[-1] in olds):
        return False
    left = (
        *range(olds.start, news.start),
        *range(news.stop, min(olds.stop, len(cell.sheet.new.rows) + 1)),
    )
    return any(cell.sheet.new.cell(row, was.columns[0].number) for row in left)
