"""A guard, an error handler, a clean-up or a decorator is gone, and the lines around it stayed.

It is a warning if a short order asks for no removal, other changes answer it, and it names neither
the safeguard nor its function. In a function that it names, the loss is only to review.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    shared_words,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_MAY_REMOVE = (Intent.REMOVE, Intent.RESTRUCTURE, Intent.REWORK, Intent.ALLOW)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained or request.wants(*_MAY_REMOVE):
        return
    work = work_of(case, claims)
    if not any(part.is_source and part.kind is not Kind.CODE_LOST for part in work.parts):
        return
    for proposal in claims.undecided:
        part, last = work.part(proposal), proposal.substance[-1]
        is_safeguard = (
            proposal.kind is Kind.CODE_LOST and not last.site and shapes.GUARD.match(last.old.text)
        )
        if not is_safeguard or not part.is_source or not work.stands_alone(part):
            continue
        if _may_be_meant(request, work, part) or not survival.lost_from_code(
            case, proposal.substance
        ):
            continue
        reason = "The request asks for no removal, and nothing took its place"
        yield replace(proposal, stance=Stance.DEVIATES, reason=reason)


def _may_be_meant(request: Request, work: Work, part: Part) -> bool:
    is_spoken_of = any(
        shared_words(said, part.wording.removed) for said in (request.asked, request.earlier)
    )
    is_in_work = part.is_connected and (request.is_summary or bool(request.earlier.text))
    return (
        is_spoken_of
        or is_in_work
        or work.is_repeated(part)
        or part.mention.closeness >= Closeness.PLACE
    )
