"""A total, a product or a balance was right before, and is not now.

It is checked as it would stand with the warnings reverted, so a total that was bent to fit a wrong
value goes back with that value. If it is off by one lost or changed row, that row is the fault.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import Wording, shared_words, stated_numbers
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.judge.tables.derived import Derived, Workings, workings_of
from undrift.engine.judge.tables.formulas import add_up
from undrift.engine.judge.tables.repairs import Rewrite, edits_for
from undrift.engine.judge.tables.sheets import Sheet
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Unchecked
from undrift.engine.report.patch import Patch, apply
from undrift.engine.request.model import Request
from undrift.engine.text.numbers import spell_like


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    for workings in case.once(workings_of):
        if workings.gap:
            yield Unchecked(workings.file.path, workings.gap)
        if workings.derived and case.request:
            yield from _Audit(case, case.request, claims, workings).run()


class _Audit:
    def __init__(self, case: Case, request: Request, claims: Claims, workings: Workings) -> None:
        self._case, self._request, self._claims, self._workings = case, request, claims, workings
        self._file = workings.file
        alarms = (each for each in claims.proposals if each.is_alarm)
        self._alarms = [a for a in alarms if any(e.path == self._file.path for e in a.edits)]
        self._marks = {mark for alarm in self._alarms for mark in alarm.new_marks}
        self._by_line = grouped(workings.changes, lambda change: change.new.lines.start)
        self._work = [change for change in workings.changes if not claims.is_flagged(change)]

    def run(self) -> Iterator[Proposal]:
        mended, lines = self._mended()
        for derived in self._workings.derived:
            line, formula = lines.get(derived.figure.line, -1), derived.formula
            expected, stands = formula.work_out(mended, line), mended.figure(line, formula.column)
            if expected is None or not stands or stands.fits(expected):
                continue
            if self._is_meant(derived, expected):
                continue
            if culprit := self._wrong_term(derived, stands.value - expected):
                yield culprit
                yield from _Audit(self._case, self._request, self._claims, self._workings).run()
                return
            mended.correct(stands, formula.column, expected)
            yield from self._corrected(derived, expected)

    def _mended(self) -> tuple[Sheet, dict[int, int]]:
        """The file without the alarms, and where the lines of its derived figures are then."""
        file, new = self._file, self._workings.new
        if not self._alarms:
            return new.copy(), {d.figure.line: d.figure.line for d in self._workings.derived}
        patches = [
            Patch(
                () if each.repair.replaces_changes else each.reverts, (), tuple(each.repair.edits)
            )
            for each in self._alarms
        ]
        files = self._case.diff.files
        before = {f.path: f.old.source.content.encode("utf-8", "replace") for f in files}
        after = {f.path: f.new.source.content.encode("utf-8", "replace") for f in files}
        text = apply(patches, self._case.diff.blocks, before, after)[file.path].decode("utf-8")
        sheet = Sheet(read_versions(file.path, file.old.source, Source(text), [])[1], new.mark)
        was, now = (list(range(len(side.source.lines))) for side in (new, sheet))
        return sheet, new.lines_in(sheet, was, now)

    def _is_meant(self, derived: Derived, expected: Decimal) -> bool:
        """The request gives this figure, or it was rounded on its own like all of its terms."""
        figure, formula, old = derived
        if old and old.value == figure.value:
            return False
        if figure.value in self._request.asked.numbers:
            return True
        terms = formula.terms(self._workings.new, figure.line)
        olds = {term.value for term in self._workings.old_terms(derived)}
        is_scaled = bool(olds) and 2 * sum(term.value in olds for term in terms) <= len(terms)
        is_sum = formula.combine is add_up
        slack = len(terms) * figure.step / 2 if is_sum else figure.step + abs(expected) / 500
        return is_scaled and not self._alarms and abs(figure.value - expected) <= slack

    def _wrong_term(self, derived: Derived, excess: Decimal) -> Proposal | None:
        """A lost or changed row that was not asked for, if the total is off by just that."""
        workings, asked, column = self._workings, self._request.asked, derived.formula.column
        if derived.formula.combine is not add_up or derived.formula.inputs:
            return None
        olds = {term.line: term.value for term in workings.old_terms(derived)}
        for each in self._claims.undecided:
            first, wording = each.substance[0], Wording(each.substance)
            was = olds.get(first.old.lines.start) if first.main.file is self._file else None
            now = workings.new.figure(first.new.lines.start, column) if first.site else None
            if was is None or first.op is Op.INSERT or was - (now.value if now else 0) != excess:
                continue
            words = wording.own | wording.on_lines
            is_asked = shared_words(asked, words) or stated_numbers(asked, words)
            if not is_asked and len(self._work) > len(each.changes):
                reason = "The request does not mention it, and the total is only right without it"
                evidence = [
                    f"The total is off by {abs(excess)}, and this change makes up just that"
                ]
                return replace(each, stance=Stance.DEVIATES, reason=reason, evidence=evidence)
        return None

    def _corrected(self, derived: Derived, expected: Decimal) -> Iterator[Proposal]:
        workings, (figure, formula, old) = self._workings, derived
        place = workings.place(derived)
        own = [c for c in self._by_line.get(figure.line, ()) if _meets(c, place)]
        if any(map(self._claims.is_flagged, own)) or place in self._marks or not self._work:
            return
        has_sign_apart = figure.value < 0 and place.text[0].isdigit()  # as in `-$5`
        text = spell_like(-expected if has_sign_apart else expected, place.text, workings.new.mark)
        if old and old.fits(expected):
            text = workings.old.source[workings.old.row(old.line)[formula.column]]
        repair = Repair(edits_for(self._case, [_padded(place, text)]), (own or self._work)[:1])
        causes = self._causes(figure.line)
        if own and formula.holds(workings.new, figure.line) and len(causes) == 1:
            cause = self._claims.latest(causes[0]) or causes[0]
            yield replace(cause, repair=cause.repair + repair)
            return
        terms = count(len(formula.terms(workings.new, figure.line)), "figure")
        verb = "Wrote" if own or not old else "Left"
        yield Proposal(
            Kind.TOTAL_BROKEN,
            # Open-ended work may have rewritten the table, so that the sum is no longer meant.
            Stance.DEVIATES if self._request.is_self_contained else Stance.UNDECIDED,
            "It was right before, and is not now",
            message=f"{verb} {place.text} in {location_of(place)}, expected {text}",
            evidence=[f"It is worked out from {terms}, going by the old version"],
            repair=repair,
            new_marks=[place],
        )

    def _causes(self, line: int) -> Sequence[Proposal]:
        """The alarms on a line, or else all."""
        where = self._file.new.source.of_lines(line, line + 1)
        near = [a for a in self._alarms if any(where.start <= e.start < where.end for e in a.edits)]
        return near or self._alarms


def _meets(change: Change, place: Place) -> bool:
    return change.new.range.start <= place.range.end and place.range.start <= change.new.range.end


def _padded(place: Place, text: str) -> Rewrite:
    """Keeps a column lined up when a figure grows or shrinks."""
    (start, end), content = place.range, place.source.content
    more = len(text) - place.range.size
    room = " " * (max(more, 1) + 1)
    if content.endswith(room, 0, start):
        return Rewrite(place.at(Range(start - max(more, 0), end)), " " * -more + text)
    if content.startswith(room, end):
        return Rewrite(place.at(Range(start, end + max(more, 0))), text + " " * -more)
    return Rewrite(place, text)
