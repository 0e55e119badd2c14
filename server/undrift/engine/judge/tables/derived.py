"""The figures of a changed file that are worked out from others, going by its old version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.judge.case import Case
from undrift.engine.judge.tables import formulas
from undrift.engine.judge.tables.formulas import MAX_TOTALS, Formula
from undrift.engine.judge.tables.sheets import Figure, Sheet
from undrift.engine.text.numbers import decimal_mark

_MAX_TABLES = 20
_MAX_BROKEN_ROWS = 3
_MAX_CARRIED = 3000  # rows below a change, in which a balance is followed
_DIGIT = re.compile(r"\d")


class Derived(NamedTuple):
    figure: Figure
    formula: Formula
    old: Figure | None  # None in a new row


class Workings:
    def __init__(self, file: FilePair, changes: Sequence[Change]) -> None:
        self.file, self.changes = file, changes
        mark = decimal_mark(file.old.source.content[:20_000])
        self.old, self.new = Sheet(file.old, mark), Sheet(file.new, mark)
        self.gap: str | None = None  # what was not checked
        totals = list(self._totals())
        summed = {(total.figure.line, total.formula.column) for total in totals}
        rows = [row for row in self._rows() if (row.figure.line, row.formula.column) not in summed]
        rows.sort(key=lambda row: self.place(row).range)
        self.derived = rows + totals  # each comes after those that it builds on

    def place(self, derived: Derived) -> Place:
        where = self.new.row(derived.figure.line)[derived.formula.column]
        return Place(self.file, self.file.new, where)

    def old_terms(self, derived: Derived) -> list[Figure]:
        return derived.formula.terms(self.old, derived.old.line) if derived.old else []

    def _totals(self) -> Iterator[Derived]:
        lines = formulas.summing_lines(self.old)
        found = list(
            formulas.total_formulas(
                self.old, lines[: MAX_TOTALS - 1] + lines[MAX_TOTALS - 1 :][-1:]
            )
        )
        if len(lines) > MAX_TOTALS and len(found) > 1:
            self.gap = f"totals past the first {MAX_TOTALS:,} were not checked"
        now = self.old.lines_in(self.new, lines, formulas.summing_lines(self.new)) if found else {}
        for line, formula in found:
            if figure := self.new.figure(now.get(line, -1), formula.column):
                yield Derived(figure, formula, self.old.figure(line, formula.column))

    def _rows(self) -> Iterator[Derived]:
        sites = {c.new.lines.start: c.old.lines.start for c in self.changes if c.site}
        for formula, lines in self._row_formulas():
            rows = [line for line in lines if formula.work_out(self.new, line) is not None]
            broken = sum(not formula.holds(self.new, line) for line in rows)
            # If most rows break it, the columns have another meaning now.
            if broken > _MAX_BROKEN_ROWS and 2 * broken > len(rows):
                continue
            for line in rows:
                was, figure = sites.get(line, -1), self.new.figure(line, formula.column)
                if figure and (was < 0 or formula.holds(self.old, was)):
                    yield Derived(figure, formula, self.old.figure(was, formula.column))

    def _row_formulas(self) -> Iterator[tuple[Formula, list[int]]]:
        """Each formula of a table, with the new lines on which it has to be checked."""
        tables: dict[tuple[str, ...], tuple[int, set[int]]] = {}
        for change in filter(_has_figures, self.changes):
            line = change.old.lines.start
            near = [n for n in (line - (not change.site), line) if len(self.old.row(n)) > 1]
            if near and not change.is_run:
                cells = self.file.old.cells(self.old.source.of_lines(near[0], near[0] + 1))
                names = tuple(cell.name for cell in cells)
                tables.setdefault(names, (near[0], set()))[1].update(change.new.lines)
        is_reordered = any(change.op is Op.MOVE for change in self.changes)
        for model, lines in list(tables.values())[:_MAX_TABLES]:
            for formula in formulas.row_formulas(self.old, model):
                below = range(min(lines), len(self.new.source.lines))
                if not formula.is_running:
                    yield formula, sorted(lines)
                elif not is_reordered:
                    if len(below) > _MAX_CARRIED:
                        self.gap = f"its balance was followed for only {_MAX_CARRIED:,} rows"
                    yield formula, sorted(lines.union(below[:_MAX_CARRIED]))


def workings_of(case: Case) -> list[Workings]:
    """For each edited document in which a figure changed. Get it with `case.once`."""
    return [
        Workings(file, changes)
        for file, changes in case.changes_by_file.items()
        if case.request and case.is_about_documents and not (file.created or file.deleted)
        if any(map(_has_figures, changes))
    ]


def _has_figures(change: Change) -> bool:
    is_edit = change.op not in (Op.MOVE, Op.LAYOUT)
    return is_edit and _DIGIT.search(change.old.text + change.new.text) is not None
