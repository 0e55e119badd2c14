"""Code was rewritten or moved, and some of its conditions, literals, calls or error paths are
nowhere afterwards.

Under a request for a refactoring, a whole statement that arrived nowhere is a warning. Anything
less is shown to be reviewed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Range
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

_RISKS = {"literal": 0.6, "call": 0.5, "name": 0.4}
# A condition or a call. A lost variable or `return` may have been put in other words.
_STATEMENT = re.compile(
    r"\s*(?:(?:if|unless|guard|raise|throw|assert|defer)\b|(?:await )?[\w.:!]+\()"
)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request, work = case.request, work_of(case, claims)
    hunks = grouped(case.diff.changes, lambda change: change.hunk)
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
        if work.keeps_behaviour and _is_proved(case, proposal, losses, hunks[first.hunk]):
            reason = f"The request is for work that keeps the behaviour. {shown.reason}"
            yield replace(shown, stance=Stance.DEVIATES, reason=reason)
        elif proposal.kind is Kind.CODE_CHANGED and not shapes.in_test(first.main):
            yield replace(shown, risk=max(_RISKS[loss.sort] for loss in losses))
        else:
            is_slight = first.site or all(loss.sort == "name" for loss in losses)
            yield replace(shown, risk=0.45) if is_slight else shown


def _is_proved(
    case: Case, proposal: Proposal, losses: Sequence[survival.Loss], hunk: Sequence[Change]
) -> bool:
    """A rewrite may trade one idiom of the language for another, but not lose any of these."""
    last = proposal.substance[-1]
    if shapes.in_test(last.main) and not last.move:
        return False
    if last.main.path.endswith(".ipynb") and last.op is Op.DELETE and "=" not in last.old.text:
        return False  # it only showed something, and tidying a notebook takes such lines out
    if last.op is Op.DELETE and last.whole_unit:
        is_move = case.request is not None and case.request.main_intent is Intent.MOVE
        return is_move and any(loss.word == last.whole_unit.name for loss in losses)
    stands_alone = all(c in proposal.changes or shapes.is_minor(c) for c in hunk)
    if proposal.kind is Kind.CODE_LOST and not last.site and stands_alone:
        return _STATEMENT.match(last.old.text) is not None
    return any(loss.sort == "literal" or _is_projects_own(last, loss.word) for loss in losses)


def _is_projects_own(change: Change, name: str) -> bool:
    """Whether the file still defines a function of that name, which now has no caller."""
    new = Place(
        change.old.file, change.old.file.new, Range(0, len(change.old.file.new.source.content))
    )
    uses = list(islice(shapes.occurrences(new, name), 2))
    return len(uses) == 1 and any(
        u.kind == "function" for u in new.structure.units_in(uses[0].range)
    )
