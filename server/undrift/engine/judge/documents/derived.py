"""The figures of a changed file that are worked out from others, going by its old version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.judge.documents.formulas import (
    MAX_GAP,
    MAX_TOTALS,
    Formula,
    row_formulas,
    total_formulas,
)
from undrift.engine.judge.documents.sheets import AMBIGUOUS, Figure, Sheet, likely_reading

_MAX_TABLES = 20
_MAX_BROKEN_ROWS = 3
# A wrong balance makes all below it wrong. So many are worked out anew, and the rest only checked.
MAX_CARRIED = 3000


class Derived(NamedTuple):
    figure: Figure
    formula: Formula
    old: Figure | None  # None in a new row


class Workings:
    def __init__(self, file: FilePair, changes: Sequence[Change]) -> None:
        self.file, self._changes = file, changes
        sheets = [Sheet(file.old, 0)]
        if AMBIGUOUS.search(content := file.old.source.content):
            sheets.insert(0 if likely_reading(content) else 1, Sheet(file.old, -1))
        has_figures = any(re.search(r"\d", c.old.text + c.new.text) for c in changes)
        found = [(list(total_formulas(sheet)) if has_figures else [], sheet) for sheet in sheets]
        self._totals, self.old = max(found, key=lambda pair: len(pair[0]))
        self.new = Sheet(file.new, self.old.reading)

    @cached_property
    def derived(self) -> list[Derived]:
        """From the top down, so that each comes after those that it builds on."""
        totals = [
            Derived(figure, formula, self.old.row(line)[formula.column])
            for line, formula in self._totals
            if (figure := self.new.row(self.old_to_new.get(line, -1)).get(formula.column))
        ]
        summed = {total.figure for total in totals}
        rows = (row for row in self._in_rows() if row.figure not in summed)
        return [*sorted(rows, key=lambda row: row.figure.range), *totals]

    @property
    def has_more_totals(self) -> bool:
        """Whether the search for them ended at its limit."""
        return len({line for line, _ in self._totals}) > MAX_TOTALS

    @cached_property
    def old_to_new(self) -> dict[int, int]:
        return self.old.lines_in(self.new)

    def place(self, figure: Figure) -> Place:
        return Place(self.file, self.file.new, figure.range)

    def old_terms(self, derived: Derived) -> list[Figure]:
        return derived.formula.terms(self.old, derived.old.line) if derived.old else []

    def with_new_terms(self) -> Iterator[Figure]:
        """The figures that have reason to change, even if one that they build on was left stale."""
        sheet = self.new.copy() if self.derived else self.new
        for derived in self.derived:
            figure, formula, _ = derived
            olds = [term.value for term in self.old_terms(derived)]
            terms = (formula.terms(version, figure.line) for version in (self.new, sheet))
            if olds and any(found and [t.value for t in found] != olds for found in terms):
                yield figure
            if (value := formula.work_out(sheet, figure.line)) is not None:
                sheet.correct(figure.line, formula.column, value)

    def _in_rows(self) -> Iterator[Derived]:
        for formula, lines in self._row_formulas():
            sites = {c.new.lines.start: c.old.lines.start for c in self._changes if c.site}
            rows = [line for line in lines if formula.work_out(self.new, line) is not None]
            broken = sum(not formula.holds(self.new, line) for line in rows)
            # If most rows break it, the columns have another meaning now.
            if broken > _MAX_BROKEN_ROWS and 2 * broken > len(rows):
                continue
            for line in rows:
                was = sites.get(line)
                old = self.old.row(was).get(formula.column) if was is not None else None
                if was is None or formula.holds(self.old, was):
                    yield Derived(self.new.row(line)[formula.column], formula, old)

    def _row_formulas(self) -> Iterator[tuple[Formula, list[int]]]:
        """Each formula of a table, with the new lines on which it has to be checked."""
        tables: dict[str, tuple[int, list[int]]] = {}
        for change in self._changes:
            if (
                change.op in (Op.MOVE, Op.LAYOUT)
                or change.is_run
                or not re.search(r"\d", change.old.text + change.new.text)
            ):
                continue
            line = change.old.lines.start
            near = next(
                (n for n in (line - (not change.site), line) if len(self.old.row(n)) > 1), None
            )
            if near is not None:
                cells = self.file.old.cells(self.old.source.of_lines(near, near + 1))
                key = "\0".join(cell.name for cell in cells)
                tables.setdefault(key, (near, []))[1].extend(change.new.lines)
        is_reordered = any(change.op is Op.MOVE for change in self._changes)
        for near, lines in list(tables.values())[:_MAX_TABLES]:
            for formula in row_formulas(self.old, near):
                if not formula.is_running:
                    yield formula, sorted(set(lines))
                elif not is_reordered:
                    below = range(min(lines), len(self.new.source.lines))
                    suspects = self._near_changes(below[MAX_CARRIED:])
                    far = (n for n in suspects if not formula.holds(self.new, n))
                    yield formula, sorted({*below[:MAX_CARRIED], *islice(far, MAX_CARRIED), *lines})

    def _near_changes(self, lines: range) -> Iterator[int]:
        """A row that follows the same rows as before works out as it did."""
        old, new, since = self.old.source.lines, self.new.source.lines, 0
        neighbours = set(pairwise(old)) if lines else set()
        for line in lines:
            since = since + 1 if (new[line - 1], new[line]) in neighbours else 0
            if since <= MAX_GAP:
                yield line
