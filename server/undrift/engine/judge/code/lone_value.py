"""One number, constant or operator changed, and nothing around it did, while the work that a short
order asks for was done by other changes.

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
from undrift.engine.judge.work import Part, Work, work_of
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
    lone = {each: part for each in claims.undecided if _is_lone(work, part := work.part(each))}
    others = [
        part for part in work.parts if not part.is_slip and (part.is_source or part.is_pointed_at)
    ]
    # A test or a note on the work is no answer, unless that is what the order is about.
    is_answered = any(part.is_source for part in others) or request.is_about_tests_or_docs
    if not others or not is_answered or len(lone) > _MAX_VALUES:
        return
    for proposal, part in lone.items():
        if not _may_be_meant(request, work, part):
            yield replace(
                proposal,
                stance=Stance.DEVIATES,
                reason="The request does not mention this value, and the work is elsewhere",
                evidence=[f"The work is in {location(others[0].wording.changes[0])}"],
            )


def _is_lone(work: Work, part: Part) -> bool:
    first, *more = part.wording.changes
    is_swap = len(first.old.tokens) == len(first.new.tokens) == 1 and not more
    is_bare = (
        first.role is Role.BODY
        and first.old.file.family is Family.CODE
        and not first.old.path.endswith(_STYLES)
    )
    return part.is_slip and is_swap and is_bare and not work.is_repeated(part)


def _may_be_meant(request: Request, work: Work, part: Part) -> bool:
    wording, first = part.wording, part.wording.changes[0]
    on_line = (wording.own | wording.on_lines) - {"0", "1"}
    if part.mention.closeness is Closeness.EXACT or stated_numbers(request.whole, on_line):
        return True
    if not part.is_connected:
        return bool(shared_words(request.earlier, wording.on_lines | wording.nearest_names))
    is_setting = not part.function and part.is_pointed_at
    is_only_answer = not any(other.is_pointed_at for other in work.parts if other is not part)
    is_followed = shapes.in_test(first.old) or (len(part.group) > 1 and not part.function)
    return bool(
        is_setting
        or is_only_answer
        or is_followed
        or request.earlier.text
        or not work.stands_alone(part)
    )
