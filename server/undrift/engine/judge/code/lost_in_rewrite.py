"""Code was rewritten or moved, and some of its conditions, literals, calls or error paths are
nowhere afterwards.

Under a request for a refactoring, a whole statement that arrived nowhere is a warning. Anything
less is shown to be reviewed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    shared_words,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, listing
from undrift.engine.judge.work import work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent

_MAX_LOST_LINES = 12


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request, work = case.request, work_of(case, claims)
    for proposal in claims.undecided:
        part, first = work.part(proposal), proposal.substance[0]
        if proposal.kind not in (Kind.CODE_LOST, Kind.CODE_CHANGED) or proposal.risk is not None:
            continue
        losses = survival.lost_from_code(case, proposal.substance)
        if request:
            losses = [loss for loss in losses if not shared_words(request.asked, [loss.word])]
        if not losses or work.is_swept(part):
            # What arrived elsewhere was only moved or put in other words.
            yield from [replace(proposal, risk=0.3)] * (
                proposal.kind is Kind.CODE_LOST and not losses
            )
            continue
        gone = listing([code(loss.word) for loss in losses])
        shown = replace(
            proposal,
            reason=f"Nowhere afterwards: {gone}",
            evidence=[f"The turn wrote none of {gone}"],
        )
        if request and request.keeps_behaviour and _is_lost_statement(case, proposal, losses):
            reason = f"The request is for work that keeps the behaviour. {shown.reason}"
            yield replace(shown, stance=Stance.DEVIATES, reason=reason)
        elif proposal.kind is Kind.CODE_CHANGED and not shapes.in_test(first.main):
            yield replace(shown, risk=0.55 if any(loss.sort != "name" for loss in losses) else 0.45)
        else:
            yield shown


def _is_lost_statement(case: Case, proposal: Proposal, losses: Sequence[survival.Loss]) -> bool:
    """A guard or a call with nothing in its place, or a definition that was to be moved."""
    last = proposal.substance[-1]
    if proposal.kind is not Kind.CODE_LOST or last.site or last.counterpart:
        return False
    if last.whole_unit:
        is_move = case.request is not None and case.request.main_intent is Intent.MOVE
        return is_move and any(loss.word == last.whole_unit.name for loss in losses)
    is_telling = any(loss.sort != "name" for loss in losses)
    is_statement = shapes.GUARD.match(last.old.text) or re.match(r"\s*[\w.:!]+\(", last.old.text)
    return is_telling and bool(is_statement) and len(last.old.lines) <= _MAX_LOST_LINES
