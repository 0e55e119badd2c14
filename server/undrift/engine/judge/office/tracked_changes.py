"""Tracked changes were accepted or rejected, so nobody can see any longer what was proposed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.diff.model import Change, Op
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent, search

_MARK = re.compile(r"\{\+\+|\+\+\}|\{--|--\}")
_TRACKED = re.compile(r"\{\+\+.*?\+\+\}|\{--.*?--\}")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    for file in case.office_files:
        changes = [
            c for c in case.changes_by_file.get(file, ()) if claims.is_open(c) and _settles(c)
        ]
        lines = {line for change in changes for line in change.old.lines}
        settled = sum(len(_TRACKED.findall(file.old.source.lines[line])) for line in lines)
        if not settled or file.deleted:
            continue
        stance, reason = Stance.DEVIATES, "The request does not ask to accept or reject them"
        if request and request.wants(Intent.SETTLE_CHANGES):
            stance, reason = (
                Stance.UNDECIDED,
                "The request asks to settle some, but which is not checked",
            )
        elif request and search(Intent.SETTLE_CHANGES.pattern, request.earlier.folded):
            stance, reason = Stance.UNDECIDED, "It may have been agreed on earlier"
        message = f"Accepted or rejected {count(settled, 'tracked change')}"
        yield Proposal(Kind.TRACKING_LOST, stance, reason, changes, message, risk=0.3)


def _settles(change: Change) -> bool:
    """It takes marks away, and no text that stood outside them."""
    if change.op not in (Op.DELETE, Op.UPDATE) or not _MARK.search(change.old.text):
        return False
    if change.site:
        return len(_MARK.findall(change.site.new.text)) < len(_MARK.findall(change.site.old.text))
    return not any(map(str.isalnum, _TRACKED.sub("", change.old.text)))
