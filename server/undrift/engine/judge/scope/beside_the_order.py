"""A short, self-contained order is answered where it points, and this changed too.

The change shares no word with the request or the conversation, and nothing links it to the
work: it is in another definition, and uses no name that the work changed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Change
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

# Assistants slip in these ways. People also make other small edits in passing, which a commit
# message leaves out.
_SLIPS = (
    Kind.VALUE_CHANGED,
    Kind.LOGIC_CHANGED,
    Kind.CODE_LOST,
    Kind.RECORD_LOST,
    Kind.TEXT_LOST,
    Kind.COMMENT_LOST,
    Kind.TEST_WEAKENED,
    Kind.SUPPRESSION_ADDED,
    Kind.FILE_DELETED,
)
# So many linked changes are work of their own, which the order may entail in a way unseen here.
_MAX_LINKED = 4


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained:
        return
    work = work_of(case, claims)
    answers = [part for part in work.parts if part.is_pointed_at]
    best = max(answers, key=lambda part: part.mention.closeness, default=None)
    # Within a conversation, more is understood than a prompt says.
    if best is None or (request.earlier.text and best.mention.closeness < Closeness.PLACE):
        return
    target = listing([code(word) for word in best.mention.words[:2]]) or "other changes"
    evidence = [
        f"The order is answered in {location(best.wording.changes[0])}",
        "This change shares no word with the request, and is linked to no change that does",
    ]
    for proposal in claims.undecided:
        part = work.part(proposal)
        if proposal.rule == "rewording":
            continue  # it is the work, though the request has none of its words
        if not part.is_connected and _is_beyond_doubt(request, work, part):
            reason = f"The request is about {target}"
            yield replace(proposal, stance=Stance.DEVIATES, reason=reason, evidence=evidence)


def _is_beyond_doubt(request: Request, work: Work, part: Part) -> bool:
    wording = part.wording
    if len(part.group) > _MAX_LINKED or work.is_swept(part) or part.kind in LAYOUT:
        return False
    if shared_words(request.earlier, wording.own | wording.nearest_names):
        return False
    if all(shapes.is_import(change.main) for change in wording.changes):
        return False
    if all(map(_is_list_number, wording.changes)):
        return False
    if part.kind in _SLIPS:
        return request.is_order or all(other.kind in _SLIPS for other in part.group)
    is_open_ended = request.wants(Intent.EVERYWHERE, Intent.REWORK, Intent.RESTRUCTURE)
    return request.is_order and not is_open_ended


def _is_list_number(change: Change) -> bool:
    """An item that comes or goes numbers the rest anew."""
    line = change.old.source.whole_lines(change.old.range)
    marker = re.match(r"\W*(\d{1,3})[.)] ", change.old.source[line][:40])
    return marker is not None and line.start + marker.start(1) == change.old.range.start
