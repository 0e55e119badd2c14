"""The user turned down a numbered item of a proposal, and the change carries it out.

The change has to be in a definition that only that item names.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Wording,
    names_unit,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if not request or not request.declined.text:
        return
    for proposal in claims.undecided:
        for unit in Wording(proposal.substance).units:
            if names_unit(request.declined, unit) and not request.asked.quotes(unit.name):
                reason = f"The request turns down the item about {code(unit.name)}"
                yield replace(
                    proposal, kind=Kind.LIMIT_CROSSED, stance=Stance.FORBIDDEN, reason=reason
                )
                break
