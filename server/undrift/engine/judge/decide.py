"""The one place where a proposal becomes a verdict."""

from __future__ import annotations

from dataclasses import dataclass

from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.risk import rate
from undrift.engine.report.model import Severity

_SEVERITIES = {
    Stance.DAMAGE: Severity.ERROR,
    Stance.LOCKED: Severity.ERROR,
    Stance.FORBIDDEN: Severity.ERROR,
    Stance.DEVIATES: Severity.WARNING,
    Stance.UNDECIDED: Severity.INFO,
    Stance.REQUESTED: None,
}
# What is proved always ranks above what is only to review.
_RISK_RANGES = {
    Severity.ERROR: (0.9, 1.0),
    Severity.WARNING: (0.8, 0.9),
    Severity.INFO: (0.0, 0.79),
}


@dataclass(frozen=True)
class Decision:
    proposal: Proposal
    severity: Severity | None  # None if the changes were requested
    risk: float
    reason: str


def decide(case: Case, claims: Claims, proposal: Proposal) -> Decision:
    severity, reason = _SEVERITIES[proposal.stance], proposal.reason
    if proposal.stance is Stance.DEVIATES and case.request is None:
        severity, reason = Severity.INFO, "The request is not known"
    level = case.surroundings.settings.severity.get(proposal.kind.code)
    if level and severity in (Severity.ERROR, Severity.WARNING):
        severity = None if level == "off" else Severity(level)
        reason = reason if severity else f"The settings switch `{proposal.kind.code}` off"
    if severity is None:
        return Decision(proposal, None, 0, reason)
    lowest, highest = _RISK_RANGES[severity]
    risk = lowest + (highest - lowest) * rate(case, claims, proposal)
    return Decision(proposal, severity, round(risk, 3), reason)
