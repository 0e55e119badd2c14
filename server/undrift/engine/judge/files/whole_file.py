"""The file is binary, too large or ignored, so it was not looked into, and reverts whole.

It is a warning if it was deleted or lost much of its size, and no removal was asked for. It is an
error if an Office file no longer opens.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.office.errors import DAMAGED
from undrift.engine.office.texts import is_packed, text_of
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Unchecked
from undrift.engine.report.patch import Facet
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_SHRUNK = 0.6
_SHRINKING = (Intent.REMOVE, Intent.MOVE, Intent.REPLACE, Intent.REWORK, Intent.FORMAT)
_KINDS = {"created": Kind.FILE_ADDED, "deleted": Kind.FILE_DELETED, "changed": Kind.FILE_CHANGED}


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    inputs = case.inputs
    for path, cause in inputs.wholes.items():
        yield Unchecked(path, cause)
        fate, stance = inputs.fate(path), Stance.UNDECIDED
        message, reason = f"{fate.capitalize()} {path}", f"Its content was not compared: {cause}"
        if fate == "deleted" and _is_unasked(case.request, path, Intent.REMOVE, Intent.MOVE):
            stance = Stance.DEVIATES
        elif fate == "changed" and path in inputs.set_aside:
            left = len(inputs.after[path]) / max(len(inputs.before[path]), 1)
            if left < _SHRUNK and _is_unasked(case.request, None, *_SHRINKING):
                stance, message = Stance.DEVIATES, f"Made {path} {1 - left:.0%} shorter"
        elif fate == "changed" and _no_longer_opens(case, path, cause):
            stance, message = Stance.DAMAGE, f"Damaged {path}, so that it no longer opens"
        stance, reason = bounds.for_file(case, path, (stance, reason), is_asked=False)
        yield Proposal(_KINDS[fate], stance, reason, (), message, facets=[(path, Facet.BYTES)])
    for path in inputs.ignored:
        yield Proposal(
            Kind.FILE_CHANGED,
            Stance.REQUESTED,
            "The settings ignore this path",
            message=f"{inputs.fate(path).capitalize()} {path}",
            facets=[(path, Facet.BYTES)],
        )


def _is_unasked(request: Request | None, path: str | None, *intents: Intent) -> bool:
    if request is None or not request.is_self_contained:
        return False
    return not request.wants(*intents) and not (path and request.asked.names_path(path))


def _no_longer_opens(case: Case, path: str, cause: str) -> bool:
    before = case.inputs.before[path]
    return cause.startswith(DAMAGED) and is_packed(before) and text_of(path, before) is not None
