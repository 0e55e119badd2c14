"""The request only asks a question, or only to investigate, and files changed.

A question within a conversation, or one that also complains or suggests, does not count.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import Change
from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if case.request and case.request.forbids_edits:
        reason = "The request only asks to be told something, which permits no edit"
        # Notes and scripts that are made on the way are left to be reviewed.
        yield from bounds.crossing(claims, _is_in_old_file, Stance.FORBIDDEN, reason)


def _is_in_old_file(change: Change) -> bool:
    return not change.old.file.created
