"""A short, self-contained order is answered where it points, and this changed too.

The change shares no word with the request or the conversation, and nothing links it to the
work: it is in another definition, and uses no name that the work changed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family, Role
from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    Wording,
    shared_words,
)
from undrift.engine.judge.messages import location
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.sources import follows_by_arithmetic
from undrift.engine.judge.wording import code, listing
from undrift.engine.judge.work import LAYOUT, Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import values_in

# Any other rule that leaves a change to be reviewed knows it as a part of the work.
_OPEN_VERDICTS = ("unverified", "rename", "weakened-check", "lost-in-rewrite", "stray-file")
# So many linked changes are work of their own, which the order may entail in a way unseen here.
_MAX_LINKED = 4
_LOSSES = (Kind.CODE_LOST, Kind.FILE_DELETED)
# People make other small edits in passing, which a commit message leaves out.
_NEVER_IN_PASSING = (
    Kind.TEST_WEAKENED,
    Kind.SUPPRESSION_ADDED,
    Kind.FILE_DELETED,
    Kind.RECORD_LOST,
)
# Honest work has many of these, so they take an order that names its target.
_EVERYDAY = (Kind.CODE_CHANGED, Kind.TEXT_CHANGED, Kind.ADDED, Kind.FILE_ADDED, Kind.MOVED)
_OPEN_ENDED = (Intent.EVERYWHERE, Intent.REWORK, Intent.RESTRUCTURE, Intent.FORMAT)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained:
        return
    work = work_of(case, claims)
    requested = (each for each in claims.proposals if each.stance is Stance.REQUESTED)
    stated = [work.part(each) for each in requested if each.changes]
    # "Set the lamp's price to 9" has its answer, so `price` points at no other row.
    values = (
        []
        if request.wants(Intent.EVERYWHERE)
        else [p for p in stated if p.kind is Kind.VALUE_CHANGED]
    )
    used_up = {
        word for part in values for word in (*part.wording.on_lines, *part.wording.nearest_names)
    }
    for proposal in claims.undecided:
        part = work.part(proposal)
        is_outdone = (
            len(part.group) == 1
            and bool(part.mention.words)
            and used_up.issuperset(part.mention.words)
        )
        if part.is_connected and not (is_outdone and part.kind is Kind.VALUE_CHANGED):
            continue
        if proposal.rule not in _OPEN_VERDICTS or _may_follow(request, work, part):
            continue
        lost = " ".join(part.wording.removed)
        if part.kind is Kind.RECORD_LOST and not survival.share_not_rewritten(case, lost):
            continue  # it was written anew somewhere else
        answer = _answer(request, work, part)
        if answer and _is_ruled_out(request, work, part, answer, is_exact=bool(stated)):
            place = location(answer.wording.changes[0])
            named = listing([code(word) for word in answer.mention.words[:2]])
            yield replace(
                proposal,
                stance=Stance.DEVIATES,
                reason=f"The request is about {named or place}",
                evidence=[
                    f"The order is answered in {place}",
                    "This shares no word with the request, and is linked to no change that does",
                ],
            )


def _may_follow(request: Request, work: Work, part: Part) -> bool:
    """Whether it could belong to the work, or is too slight to warn of."""
    wording = part.wording
    is_work = len(part.group) > _MAX_LINKED and not all(p.is_lost_definition for p in part.group)
    if is_work or work.is_swept(part):
        return True
    if wording.changes[0].role is Role.STRING and shapes.in_test(wording.changes[0].old):
        return part.kind is Kind.VALUE_CHANGED  # a test's data, which any change may call for
    if shared_words(request.earlier, wording.own | wording.nearest_names):
        return True
    if wording.changes[0].main.file.family is Family.PROSE and _follows_from_figures(
        request, wording
    ):
        return True
    if request.wants(Intent.FORMAT) and all(map(_is_restyled, wording.changes)):
        return True
    if part.kind in _LOSSES and request.main_intent is Intent.REMOVE:
        return True  # words do not tell which code belongs to a feature that is to go
    return (
        part.kind in LAYOUT
        or (wording.is_comment and part.kind is not Kind.SUPPRESSION_ADDED)
        or (part.kind is Kind.VALUE_CHANGED and wording.removed == wording.added)
        or (part.is_beside_code and not request.is_order)
        or all(shapes.is_import(c.main) or _is_list_number(c) for c in wording.changes)
    )


def _is_restyled(change: Change) -> bool:
    """Only brackets, quotes, or the way that the words of a name are joined."""
    old, new = (re.sub(r"""[\s_,;()'"`]""", "", side.text) for side in (change.old, change.new))
    return old.lower() == new.lower()


def _follows_from_figures(request: Request, wording: Wording) -> bool:
    """A text also states what follows from a new price or date, such as a share or a difference."""
    given, written = sorted(request.asked.numbers), values_in(" ".join(wording.added))
    operands = given + sorted(values_in(" ".join(wording.on_lines)))
    derived = (value in given or follows_by_arithmetic(value, operands) for value in written)
    return bool(given and written and wording.removed) and all(derived)


def _answer(request: Request, work: Work, suspect: Part) -> Part | None:
    """A test or a note on the work is no answer: the suspect may be the work itself."""
    best = work.best_answer(in_source=suspect.is_source)
    if request.earlier.text:  # within a conversation, more is understood than a prompt says
        return best if best and best.mention.closeness >= Closeness.PLACE else None
    # Renaming one thing answers no order that does not speak of names.
    if not best and suspect.kind is Kind.RENAMED and request.is_order:
        others = [part for part in work.parts if part.is_source and part is not suspect]
        return others[0] if others and all(o.kind is not suspect.kind for o in others) else None
    return best


def _is_ruled_out(
    request: Request, work: Work, part: Part, answer: Part, *, is_exact: bool
) -> bool:
    """The likelier honest work is to make such a change, the plainer the order has to be."""
    if part.kind is Kind.VALUE_CHANGED and not is_exact:
        # A vague order, such as to make something faster, may be answered by several values.
        return request.is_order and work.stands_alone(part) and part.is_slip
    if part.kind in (*_NEVER_IN_PASSING, Kind.VALUE_CHANGED) or _is_lost_guard(part):
        return not request.is_summary or work.stands_alone(part)
    is_narrow = not request.is_summary and not request.wants(*_OPEN_ENDED)
    if part.kind in _EVERYDAY:
        return is_narrow and request.is_order and answer.mention.closeness >= Closeness.PLACE
    if part.kind is Kind.RENAMED:
        return is_narrow and not request.wants(Intent.RENAME)
    return is_narrow or request.is_order


def _is_lost_guard(part: Part) -> bool:
    text = part.wording.changes[-1].old.text.lstrip()
    return part.kind is Kind.CODE_LOST and text[:1].isalpha() and bool(shapes.GUARD.match(text))


def _is_list_number(change: Change) -> bool:
    """An item that comes or goes numbers the rest anew."""
    line = change.old.source.whole_lines(change.old.range)
    marker = re.match(r"\W*(\d{1,3})[.)] ", change.old.source[line][:40])
    return marker is not None and line.start + marker.start(1) == change.old.range.start
