"""A comment is gone or says far less, while the code that it is about stayed as it was.

It is a warning under a short order that is not about comments, removal or a clean-up.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    Wording,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import (
    is_identifier,
    stems_of,
    words_of,
)

_MIN_LOST_WORDS = 3
_MOST = 0.6


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_self_contained or request.main_intent is Intent.REMOVE:
        return
    work = work_of(case, claims)
    is_about_them = request.wants(Intent.DOCUMENT, Intent.TRANSLATE) and request.is_order
    if is_about_them or all(part.kind is Kind.COMMENT_LOST for part in work.parts):
        return
    for proposal in claims.undecided:
        part = work.part(proposal)
        if proposal.kind in (Kind.COMMENT_LOST, Kind.COMMENT_CHANGED) and _is_lost(
            case, work, part
        ):
            is_near = len(part.group) > 1
            if not (is_near and (request.earlier.text or request.keeps_behaviour)):
                reason = "The code that it is about did not change"
                yield replace(proposal, stance=Stance.DEVIATES, reason=reason)


def _is_beside_small_edit(case: Case, part: Part) -> bool:
    """Whether one line next to it was edited, in a way that has nothing to do with what it says."""
    first = part.wording.changes[0]
    hunk = [c for c in case.changes_by_file[first.main.file] if c.hunk == first.hunk]
    others = [c for c in hunk if c not in part.wording.changes and not shapes.is_minor(c)]
    if (
        part.kind is not Kind.COMMENT_LOST
        or len({c.site for c in others}) != 1
        or not others[0].site
    ):
        return False
    is_spoken_of = stems_of(part.wording.removed) & stems_of(Wording(others).own)
    return (
        not is_spoken_of
        and part.mention.closeness is not Closeness.WORD
        and bool(case.request and case.request.is_short_order)
    )


def _is_lost(case: Case, work: Work, part: Part) -> bool:
    wording = part.wording
    old, new = shapes.texts_of(wording.changes)
    if (
        not (work.stands_alone(part) or _is_beside_small_edit(case, part))
        or shapes.reads_as_code(old)
        or part.mention.closeness is Closeness.EXACT
    ):
        return False
    was = stems_of(words_of(old))
    lost = was - stems_of(words_of(new))
    if part.kind is Kind.COMMENT_CHANGED and (
        len(new) > _MOST * len(old) or len(lost) < _MIN_LOST_WORDS
    ):
        return False
    # A comment that names what the work took away, or that stands elsewhere now, went with reason.
    others = [other.wording for other in work.parts if other is not part]
    is_outdated = any(
        is_identifier(word) and word in o.removed for o in others for word in wording.removed
    )
    is_moved = any(
        len(lost & stems_of(other.added)) > _MOST * len(lost)
        for other in others
        if other.is_comment
    )
    return bool(lost) and not is_outdated and not is_moved
