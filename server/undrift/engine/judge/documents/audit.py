"""Checks derived figures as they would stand once the alarms are reverted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.judge.describe import qualified
from undrift.engine.judge.documents.derived import MAX_CARRIED, Derived, Workings
from undrift.engine.judge.documents.formulas import add_up
from undrift.engine.judge.documents.sheets import Sheet
from undrift.engine.judge.items import Case, Item, Verdict, grouped
from undrift.engine.judge.phrases import code
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit, Patch, apply
from undrift.engine.request.reader import Phrase

_BROKEN = Verdict(Severity.WARNING, "It was right before, and is not now")
_LEFT_OUT = Verdict(
    Severity.WARNING,
    "The request does not mention it, and the total is only right without this change",
)


class Audit:
    """Checks one file's derived figures as they would stand with the alarms reverted."""

    def __init__(self, case: Case, workings: Workings, changes: Sequence[Change]) -> None:
        self._case, self._workings, self._changes = case, workings, changes
        self._file, self._owners = workings.file, case.owners()
        self._by_line = grouped(changes, lambda change: change.new.lines.start)
        self._alarms = [
            i for i in case.items if i.is_alarm and any(e.path == self._file.path for e in i.edits)
        ]
        self._marks = {(m.path, m.range) for item in self._alarms for m in item.new_marks}
        self._works = [i for i in dict.fromkeys(self._owners[c] for c in changes) if not i.is_alarm]

    def run(self) -> None:
        mended = self._mended()
        lines = self._workings.new.lines_in(mended)
        checked = {derived.figure.line for derived in self._workings.derived}
        for derived in self._workings.derived:
            line, formula = lines.get(derived.figure.line, -1), derived.formula
            expected = formula.work_out(mended, line)
            if expected is None or mended.row(line)[formula.column].fits(expected):
                continue
            if self._is_meant(derived, expected):
                continue
            stands = mended.row(line)[formula.column]
            if self._blame_term(derived, stands.value - expected):
                Audit(self._case, self._workings, self._changes).run()
                return
            mended.correct(line, formula.column, expected)
            self._correct(derived, expected)
            is_last = derived.figure.line + 1 not in checked
            if (
                formula.is_running
                and is_last
                and len(checked) >= MAX_CARRIED // 2
                and mended.row(line + 1)
            ):
                reason = f"its balance was worked out anew for only {MAX_CARRIED:,} rows"
                self._case.cut_short(self._file.path, reason)

    @cached_property
    def _causes(self) -> list[Item]:
        return [item for item in self._alarms if _has_figures(item)]

    @cached_property
    def _causes_by_line(self) -> dict[int, list[Item]]:
        by_line: dict[int, list[Item]] = {}
        for item in self._causes:
            for line in {self._file.new.source.line_at(edit.start) for edit in item.edits}:
                by_line.setdefault(line, []).append(item)
        return by_line

    def _mended(self) -> Sheet:
        path, old = self._file.path, self._file.old.source
        if not self._alarms:
            return self._workings.new.copy()
        patches = [Patch(i.reverts, (), tuple(i.repairs)) for i in self._alarms]
        before, after = (
            {
                f.path: (f.new if is_new else f.old).source.content.encode("utf-8", "replace")
                for f in self._case.diff.files
            }
            for is_new in (False, True)
        )
        text = Source(
            apply(patches, self._case.diff.blocks, before, after)[path].decode("utf-8", "replace")
        )
        return Sheet(read_versions(path, old, text, [])[1], self._workings.new.reading)

    def _is_meant(self, derived: Derived, expected: Decimal) -> bool:
        """The request gives this figure, or it was rounded on its own like all of its terms."""
        figure, workings = derived.figure, self._workings
        assert self._case.request
        is_changed = derived.old is None or derived.old.value != figure.value
        if is_changed and figure.value in self._case.request.asked.numbers:
            return True
        terms = derived.formula.terms(workings.new, figure.line)
        olds = {term.value for term in workings.old_terms(derived)}
        is_scaled = (
            is_changed
            and bool(olds)
            and 2 * sum(term.value in olds for term in terms) <= len(terms)
        )
        if derived.formula.combine is add_up:
            slack = len(terms) * figure.step / 2
        else:
            slack = figure.step + abs(expected) / 500
        return is_scaled and not self._alarms and abs(figure.value - expected) <= slack

    def _blame_term(self, derived: Derived, excess: Decimal) -> bool:
        """Flag a lost or changed row that was not asked for, if the total is off by just that."""
        workings, request = self._workings, self._case.request
        assert request
        if derived.formula.combine is not add_up or derived.formula.is_running:
            return False
        for term in workings.old_terms(derived):
            line = workings.old_to_new.get(term.line)
            now = workings.new.figure(line, derived.formula.column) if line is not None else None
            if term.value - (now.value if now else 0) != excess:
                continue
            culprits = [
                c
                for c in self._changes
                if c.old.range.start <= term.range.end
                and term.range.start <= c.old.range.end
                and (
                    c.site
                    if now
                    else c.op is Op.DELETE and not c.site and c.old.range.overlaps(term.range)
                )
            ]
            owner = self._owners[culprits[0]] if culprits else None
            row = Phrase(workings.old.source.lines[term.line])
            values = {term.value, abs(excess), *([now.value] if now else [])}
            is_asked = row.stems & request.asked.stems or values & request.asked.numbers
            has_other_work = any(c not in culprits for work in self._works for c in work.substance)
            if (
                owner
                and not owner.is_alarm
                and set(culprits) <= set(owner.changes)
                and has_other_work
                and not is_asked
            ):
                self._case.reassign(
                    owner,
                    Item(Kind.VALUE_CHANGED if now else Kind.RECORD_LOST, culprits, _LEFT_OUT),
                )
                return True
        return False

    def _correct(self, derived: Derived, expected: Decimal) -> None:
        figure, sheet = derived.figure, self._workings.new
        place, text = self._workings.place(figure), sheet.spell(expected, figure)
        if derived.old and derived.old.fits(expected):
            text = self._workings.old.source[derived.old.range]
        own = [
            c
            for c in self._by_line.get(figure.line, ())
            if c.new.range.start <= figure.range.end and figure.range.start <= c.new.range.end
        ]
        if any(self._owners[c].is_alarm for c in own) or (place.path, place.range) in self._marks:
            return
        blocks = enumerate(self._case.diff.blocks)
        inside = next(
            (
                n
                for n, b in blocks
                if b.path == place.path and b.start <= figure.range.start < b.end
            ),
            None,
        )
        edit = Edit(place.path, *_with_padding(place, text), 0, inside)
        works = [self._owners[change] for change in own]
        causes = self._causes
        on_line = self._causes_by_line.get(figure.line, [])
        if works and derived.formula.holds(sheet, figure.line) and len(on_line or causes) == 1:
            fit_to((on_line or causes)[0], edit, works[0])
        elif works or self._works:
            name = (
                ""
                if place.units and place.units[-1].kind != "section"
                else f"{sheet.labels[figure.line][:40]} "
            )
            flag_figure(
                self._case,
                place,
                f"{name}is {place.text}, expected {text}".removeprefix("is "),
                edit,
                works or self._works,
            )


def fit_to(alarm: Item, edit: Edit, work: Item) -> None:
    alarm.repairs.append(edit)
    alarm.undone_with.append(work)


def flag_figure(case: Case, place: Place, message: str, edit: Edit, works: Sequence[Item]) -> Item:
    label = code(qualified(place.units)) if place.units else place.path
    item = Item(Kind.TOTAL_BROKEN, [], _BROKEN, f"{label}: {message}", new_marks=[place])
    item.repairs.append(edit)
    item.undone_with += works
    return case.add(item)


def _has_figures(item: Item) -> bool:
    places = (*item.old_marks, *item.new_marks, *(p for c in item.changes for p in (c.old, c.new)))
    return any(re.search(r"\d", place.text) for place in places)


def _with_padding(place: Place, text: str) -> tuple[int, int, str]:
    """Keep a column lined up when a figure grows or shrinks."""
    (start, end), content = place.range, place.source.content
    more = len(text) - place.range.size
    room = " " * (max(more, 1) + 1)
    if content.endswith(room, 0, start):
        return start - max(more, 0), end, " " * -more + text
    if content.startswith(room, end):
        return start, end + max(more, 0), text + " " * -more
    return start, end, text
