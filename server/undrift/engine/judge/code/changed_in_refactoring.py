"""The request is for a refactoring, a move or formatting, and a value or an operator changed.

It counts if the rest of its line is as it was, and the same edit was made nowhere else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family, Role
from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    shared_words,
    stated_numbers,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import work_of
from undrift.engine.report.kinds import Kind


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    work = work_of(case, claims)
    if request is None or not work.keeps_behaviour:
        return
    hunks = grouped(case.diff.changes, lambda change: change.hunk)
    for proposal in claims.undecided:
        first, part = proposal.substance[0], work.part(proposal)
        if proposal.kind not in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED) or not first.site:
            continue
        if (
            first.old.file.family is not Family.CODE
            or shapes.is_import(first.old)
            or (first.role is Role.STRING and shapes.in_test(first.old))
        ):
            continue
        if work.is_repeated(part) or shared_words(request.asked, part.wording.own):
            continue
        others = [
            change
            for change in (first.site.changes if first.move else hunks[first.hunk])
            if change not in proposal.changes
            and not shapes.is_minor(change)
            and (change.old.text.strip(), change.new.text.strip()) not in work.sweeps
        ]
        if _is_plain_slip(case, proposal, others) and not stated_numbers(
            request.asked, part.wording.own
        ):
            reason = "The request is for work that keeps the behaviour"
            yield replace(proposal, stance=Stance.DEVIATES, reason=reason)


def _is_plain_slip(case: Case, proposal: Proposal, others: Sequence[Change]) -> bool:
    """Among other edits, a condition may have been inverted or a value passed in."""
    first = proposal.substance[0]
    if not first.old.tokens:
        return False
    if proposal.kind is Kind.VALUE_CHANGED and first.role is Role.STRING:
        return (
            not others
            and bool(first.new.tokens)
            and bool(survival.lost_from_code(case, proposal.substance))
        )
    is_bound = {*first.old.tokens, *first.new.tokens} in ({"<", "<="}, {">", ">="})
    is_swap = len(first.old.tokens) == len(first.new.tokens) == 1 and first.old.text.isalpha()
    return (
        not others
        or is_bound
        or (
            proposal.kind is Kind.VALUE_CHANGED
            and len(first.old.tokens) == len(first.new.tokens) == 1
        )
        or (is_swap and bool(first.move))
    )
