"""A short order asks only for documentation, the turn mostly writes that, and code changed too."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import Wording, shared_words
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import LAYOUT


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.only_documents:
        return
    wordings = {each: Wording(each.substance) for each in claims.undecided}
    in_code = [
        each
        for each, wording in wordings.items()
        if each.file.family is Family.CODE and not wording.is_comment and each.kind not in LAYOUT
    ]
    if 2 * len(in_code) <= len(wordings):
        for proposal in in_code:
            if not shared_words(request.asked, wordings[proposal].own):
                reason = "The request is about documentation, and this changes code"
                yield replace(proposal, stance=Stance.DEVIATES, reason=reason)
