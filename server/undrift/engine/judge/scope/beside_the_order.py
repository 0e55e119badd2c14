"""A short, self-contained order is answered where it points, and this changed too.

The change shares no word with the request or the conversation, and nothing links it to the
work: it is in another definition, and uses no name that the work changed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    shared_words,
)
from undrift.engine.judge.messages import location
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, listing
from undrift.engine.judge.work import LAYOUT, Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

# People make other small edits in passing, which a commit message leaves out.
_NEVER_IN_PASSING = (
    Kind.TEST_WEAKENED,
    Kind.FILE_DELETED,
    Kind.RECORD_LOST,
    Kind.SUPPRESSION_ADDED,
)
_LOSSES = (Kind.CODE_LOST, Kind.TEXT_LOST, Kind.RECORD_LOST, Kind.FILE_DELETED)
# So many linked changes are work of their own, which the order may entail in a way unseen here.
_MAX_LINKED = 4
# Any other rule that leaves a change to be reviewed knows it as a part of the work.
_OPEN_VERDICTS = ("unverified", "rename", "weakened-check", "lost-in-rewrite", "stray-file")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained:
        return
    work = work_of(case, claims)
    # A vague order, such as to make something faster, may be answered by several values.
    is_exact = any(each.stance is Stance.REQUESTED and each.changes for each in claims.proposals)
    for proposal in claims.undecided:
        part = work.part(proposal)
        if proposal.rule not in _OPEN_VERDICTS:
            continue
        if part.is_connected or not _is_plainly_other_work(request, work, part, is_exact=is_exact):
            continue
        if answer := _answer(request, work, part):
            named = listing([code(word) for word in answer.mention.words[:2]])
            yield replace(
                proposal,
                stance=Stance.DEVIATES,
                reason=f"The request is about {named or location(answer.wording.changes[0])}",
                evidence=[
                    f"The order is answered in {location(answer.wording.changes[0])}",
                    "This shares no word with the request, and is linked to no change that does",
                ],
            )


def _answer(request: Request, work: Work, suspect: Part) -> Part | None:
    """A test or a note on the work is no answer: the suspect may be the work itself."""
    best = work.best_answer(in_source=suspect.is_source)
    if best and (best.mention.closeness >= Closeness.PLACE or not request.earlier.text):
        return best  # within a conversation, more is understood than a prompt says
    # Renaming one thing answers no order that does not speak of names.
    if suspect.kind is Kind.RENAMED and request.is_order and not request.earlier.text:
        others = [part for part in work.parts if part.is_source and part is not suspect]
        return others[0] if others and all(o.kind is not Kind.RENAMED for o in others) else None
    return None


def _is_plainly_other_work(request: Request, work: Work, part: Part, *, is_exact: bool) -> bool:
    wording, first = part.wording, part.wording.changes[0]
    if len(part.group) > _MAX_LINKED or work.is_swept(part) or part.kind in LAYOUT:
        return False
    if shared_words(request.earlier, wording.own | wording.nearest_names):
        return False
    if part.kind is Kind.VALUE_CHANGED and wording.removed == wording.added:
        return False  # the same words in another order or with other signs
    if part.is_beside_code and not request.is_order:
        return False
    if wording.is_comment or shapes.is_import(first.main) or _is_list_number(first):
        return False
    if (
        part.kind in _LOSSES
        and request.main_intent is Intent.REMOVE
        and first.old.file.family is Family.CODE
    ):
        return False  # words do not tell what belongs to a feature that is to go
    if part.kind is Kind.VALUE_CHANGED and not is_exact:
        return request.is_order and work.stands_alone(part) and part.is_slip
    if part.kind in (*_NEVER_IN_PASSING, Kind.VALUE_CHANGED) or _is_guard(part):
        return not request.is_summary or work.stands_alone(part)
    is_open_ended = request.wants(
        Intent.EVERYWHERE, Intent.REWORK, Intent.RESTRUCTURE, Intent.FORMAT
    )
    if part.kind in (Kind.CODE_CHANGED, Kind.TEXT_CHANGED, Kind.ADDED, Kind.MOVED):
        return (
            request.is_order
            and not is_open_ended
            and work.best_answer(in_source=True, named=True) is not None
        )
    return (
        request.is_short_order
        and not (part.kind is Kind.RENAMED and (is_open_ended or request.wants(Intent.RENAME)))
        and (request.is_order or not is_open_ended)
    )


def _is_guard(part: Part) -> bool:
    text = part.wording.changes[-1].old.text
    return (
        part.kind is Kind.CODE_LOST
        and text.lstrip()[:1].isalpha()
        and bool(shapes.GUARD.match(text))
    )


def _is_list_number(change: Change) -> bool:
    """An item that comes or goes numbers the rest anew."""
    line = change.old.source.whole_lines(change.old.range)
    marker = re.match(r"\W*(\d{1,3})[.)] ", change.old.source[line][:40])
    return marker is not None and line.start + marker.start(1) == change.old.range.start
