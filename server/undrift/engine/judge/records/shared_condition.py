"""The request picks records by a condition: a word, a value, a bound, or that they are duplicates.

undrift learns it from the records that were removed or edited and those that were not. Removing
those that meet it is one change. A record that misses it is a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.shapes import removed_pieces
from undrift.engine.judge.tables import conditions, sweeps
from undrift.engine.judge.tables.conditions import Condition
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_WHOLE = 0.8  # of a record's text
_ITEM = re.compile(r"\s*(?:\||[-*+•] )")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not case.is_about_documents or not request.is_self_contained:
        return
    changes = sweeps.open_in_documents(claims)
    updates = (c for c in changes if c.site and c.op is Op.UPDATE and c.old.units)
    for alike in grouped(updates, lambda c: (c.old.file, c.old.units[-1].name)).values():
        yield from _stray_edits(case, request, alike)
    gone = [change for change in removed_pieces(changes) if _is_listed(change.old)]
    is_asked = request.wants(Intent.REMOVE, Intent.DEDUPLICATE, Intent.SELECT)
    if gone and (is_asked or sweeps.is_only_answer(case, request, gone)):
        for file, own in grouped(gone, lambda change: change.old.file).items():
            yield from _removals(case, request, file, own)


def _is_listed(place: Place) -> bool:
    """A sentence is no record: it may go with its section, whatever its own words."""
    return place.file.family is Family.DATA or _ITEM.match(place.text) is not None


def _stray_edits(case: Case, request: Request, changes: Sequence[Change]) -> Iterator[Proposal]:
    condition, strays = conditions.strays(case, changes)
    if condition and condition.is_stated and 3 * len(strays) <= len(changes):
        for own in grouped(strays, lambda change: change.site).values():
            is_named = any(request.asked.quotes(unit.name) for unit in own[0].old.units[:-1])
            if not is_named and not request.asked.between(own[0].old.text, own[0].new.text):
                yield _misfit(Kind.VALUE_CHANGED, own, condition, "changed")


def _removals(
    case: Case, request: Request, file: FilePair, changes: Sequence[Change]
) -> Iterator[Proposal]:
    by_record = {
        number: own
        for number, own in grouped(changes, lambda c: conditions.number_at(c.old)).items()
        if number is not None
        and sum(change.old.range.size for change in own) >= _WHOLE * file.old.records[number].size
    }
    gone = conditions.records_behind(case, (c for own in by_record.values() for c in own))
    condition = case.once(conditions.condition_of, file, gone) if len(gone) > 1 else None
    if condition is None or condition.misfits >= gone:
        return
    meeting = [
        c for number, own in by_record.items() if number not in condition.misfits for c in own
    ]
    answers = [*request.clauses_that(Intent.REMOVE), *request.clauses_that(Intent.SELECT)]
    reason = f"They all {condition.description}"
    yield sweeps.Sweep(Kind.RECORD_LOST, Stance.REQUESTED, reason, meeting, answers=answers)
    for number in sorted(condition.misfits.intersection(by_record)):
        yield _misfit(Kind.RECORD_LOST, by_record[number], condition, "removed")


def _misfit(kind: Kind, changes: Sequence[Change], condition: Condition, verb: str) -> Proposal:
    reason = f"It does not meet the condition that the other {verb} records meet"
    evidence = [f"The other {verb} records {condition.description}"]
    return Proposal(kind, Stance.DEVIATES, reason, changes, evidence=evidence)
