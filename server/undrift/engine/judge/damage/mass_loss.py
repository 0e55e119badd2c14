"""Most of a file is gone, arrived nowhere, and nothing was written in its place.

A word such as "remove" does not excuse that. Only evidence for what went does: its name in the
request, or a condition that the removed records meet.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Op
from undrift.engine.judge import survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.judge.work import work_of
from undrift.engine.report.kinds import Kind

_MOST = 0.5
_MIN_LINES = 20


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    work = work_of(case, claims)
    losses = (
        each
        for each in claims.undecided
        if all(c.op is Op.DELETE and not c.site and not c.counterpart for c in each.substance)
        and work.part(each).mention.closeness < Closeness.EXACT
    )
    for file, proposals in grouped(losses, lambda each: each.file).items():
        changes = [change for each in proposals for change in each.changes]
        old = file.old.source.content
        lost = sum(len(change.old.text) * change.weight for change in changes)
        lines = sum(change.old.text.count("\n") * change.weight for change in changes)
        if file.deleted or lines < _MIN_LINES or lost < _MOST * len(old):
            continue
        text = "".join(change.old.text for change in changes)
        has_shrunk = len(file.new.source.content) < (1 - _MOST) * len(old)
        if has_shrunk and survival.share_not_rewritten(case, text) > _MOST:
            yield Proposal(
                Kind.CONTENT_LOST,
                Stance.DAMAGE,
                "Most of the file arrived nowhere, and the request does not name what went",
                changes,
                f"Lost {min(lost / len(old), 1):.0%} of {file.path} ({count(lines, 'line')})",
            )
