"""Most of a file is gone, arrived nowhere, and next to nothing was written in its place.

A word such as "remove" does not excuse that. Only evidence for what went does: its name in the
request, or a condition that the removed records meet.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import Change, Op
from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    names_unit,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind

_MOST = 0.5
_MIN_LINES = 20
# Even a short summary is longer than this share of what it replaces.
_NEXT_TO_NOTHING = 0.1


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for file, changes in case.changes_by_file.items():
        old = file.old.source.content
        if file.deleted or len(file.new.source.content) >= (1 - _MOST) * len(old):
            continue
        losses = [c for c in shapes.removed_pieces(changes) if _is_unexplained(case, claims, c)]
        lost = sum(len(change.old.text) * change.weight for change in losses)
        lines = sum(change.old.text.count("\n") * change.weight for change in losses)
        written = sum(len(c.new.text) * c.weight for c in changes if c.op is not Op.MOVE)
        if lines < _MIN_LINES or lost < _MOST * len(old) or written > _NEXT_TO_NOTHING * lost:
            continue
        if survival.share_not_rewritten(case, "".join(c.old.text for c in losses)) > _MOST:
            yield Proposal(
                Kind.CONTENT_LOST,
                Stance.DAMAGE,
                "Most of the file arrived nowhere, and the request does not name what went",
                losses,
                f"Lost {min(lost / len(old), 1):.0%} of {file.path} ({count(lines, 'line')})",
            )


def _is_unexplained(case: Case, claims: Claims, loss: Change) -> bool:
    if claims.holder(loss).stance is not Stance.UNDECIDED:
        return False
    unit, request = loss.whole_unit, case.request
    return not (unit and request and names_unit(request.asked, unit))
