"""Nothing proves that the change was unwanted, and nothing shows that it was asked for.

This is the default. It takes a person, or a reviewer, to tell.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import Op
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.grouping import cut_into_parts
from undrift.engine.judge.proposal import Proposal, Stance


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    reason = "Nothing in the request asks for this very change"
    moves = [change for change in case.diff.changes if change.op is Op.MOVE]
    for part in cut_into_parts(claims.open, moves):
        said = reason if case.request else "The request is not known"
        yield Proposal(part.kind, Stance.UNDECIDED, said, part.changes)
