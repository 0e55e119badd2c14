"""A sort left a column behind, or took one alone, so its values now stand in other rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.office.cells import area_of, by_sheet, changed_cells
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent

_MIN_CELLS = 3  # two may have been swapped on purpose


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if not (case.request and case.request.wants(Intent.MOVE)) or case.request.wants(
        Intent.RENUMBER
    ):
        return
    values = (
        cell for cell in changed_cells(case, claims) if "=" not in (cell.old[:1], cell.new[:1])
    )
    columns = grouped(values, lambda cell: (cell.file, cell.sheet.new.name, cell.column)).values()
    torn = (
        cell
        for cells in columns
        if len(cells) >= _MIN_CELLS
        and Counter(c.old for c in cells) == Counter(c.new for c in cells)
        if not _counts_rows([cell.new for cell in sorted(cells, key=lambda cell: cell.row)])
        for cell in cells
    )
    for cells, changes in by_sheet(torn):
        message = f"{area_of(cells)}: {count(len(cells), 'value')} ended up in other rows"
        yield Proposal(
            Kind.VALUE_CHANGED, Stance.DEVIATES, "A sort keeps each row together", changes, message
        )


def _counts_rows(values: list[str]) -> bool:
    """A running number or a rank rightly stays where it is."""
    numbers = [int(value) for value in values if value.isdecimal()]
    return (
        len(numbers) == len(values)
        and numbers == sorted(set(numbers))
        and numbers[-1] <= 2 * len(numbers)
    )
