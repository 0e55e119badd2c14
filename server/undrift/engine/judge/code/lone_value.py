"""One number, constant, operator or order of arguments changed, and nothing around it did, while
the work that a short order asks for was done by other changes.

The request does not give the value, and does not name what it is the value of.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.formats.base import Family, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    shared_words,
    stated_numbers,
)
from undrift.engine.judge.messages import location
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import LAYOUT, Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request

# More than these are a tuning, which a vague order may well ask for.
_MAX_VALUES = 3
# Work on a look consists of such changes.
_STYLES = (".css", ".scss", ".less")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained:
        return
    work = work_of(case, claims)
    if case.surroundings.context.selection:
        return  # what is left lies inside it, and the user pointed at all of that
    lone = [each for each in claims.undecided if _is_lone(work, work.part(each))]
    requested = (each for each in claims.proposals if each.stance is Stance.REQUESTED)
    stated = {work.part(each) for each in requested if each.changes}
    others = [
        part for part in work.parts if part in stated or not (part.is_slip or _is_lone(work, part))
    ]
    answers = [part for part in others if _may_be_the_work(request, part)]
    # Where the request spells out all the work, not even a value on the same line belongs to it.
    is_spelled_out = all(part in stated and part.kind is Kind.VALUE_CHANGED for part in answers)
    if not answers or (len(lone) > _MAX_VALUES and not is_spelled_out):
        return
    for proposal in lone:
        part = work.part(proposal)
        is_apart = is_spelled_out or (
            part.is_slip and (work.stands_alone(part) or not part.is_connected)
        )
        if is_apart and not _may_be_meant(request, work, part):
            yield replace(
                proposal,
                stance=Stance.DEVIATES,
                reason="The request does not mention this value, and the work is elsewhere",
                evidence=[f"The work is in {location(answers[0].wording.changes[0])}"],
            )


def _is_lone(work: Work, part: Part) -> bool:
    changes = part.wording.changes
    if part.kind not in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED) or work.is_repeated(part):
        return False
    first = changes[0]
    is_code = first.old.file.family is Family.CODE and not first.old.path.endswith(_STYLES)
    is_one_token = len(changes) == len(first.old.tokens) == 1 >= len(first.new.tokens)
    return is_code and first.role is Role.BODY and (is_one_token or bool(shapes.swapped(changes)))


def _may_be_the_work(request: Request, part: Part) -> bool:
    """A test or a note is not, unless that is what the order is about."""
    if part.kind in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED) and not part.is_pointed_at:
        return False
    return part.is_source or (request.is_about_tests_or_docs and part.kind not in LAYOUT)


def _may_be_meant(request: Request, work: Work, part: Part) -> bool:
    wording = part.wording
    numbers = (wording.own | wording.on_lines if part.is_slip else wording.own) - {"0", "1"}
    if part.mention.closeness is Closeness.EXACT or stated_numbers(request.whole, numbers):
        return True
    if not part.is_connected:
        return bool(shared_words(request.earlier, wording.on_lines | wording.nearest_names))
    # A setting that is named or used by the work, and a test's expectation, may follow from it.
    is_expectation = part.kind is Kind.VALUE_CHANGED and shapes.in_test(wording.changes[0].old)
    may_follow = (not part.function and part.kind is Kind.VALUE_CHANGED) or is_expectation
    is_only_answer = not any(other.is_pointed_at for other in work.parts if other is not part)
    return may_follow or is_only_answer or bool(request.earlier.text)
