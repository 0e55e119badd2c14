"""A dependency or version changed that a short order does not name and the work does not use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.formats import paths
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import (
    fold,
    stems,
)

# More than this are an update of everything, which names no package.
_MAX_STRAY = 2


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.is_short_order:
        return
    work = work_of(case, claims)
    declared = [each for each in claims.undecided if each.kind is Kind.DEPENDENCY_CHANGED]
    others = [part for part in work.parts if part.kind is not Kind.DEPENDENCY_CHANGED]
    used = {fold(word) for part in others for word in part.wording.own}
    strays = [each for each in declared if _is_stray(request, each, used)]
    is_answered = any(
        part.is_pointed_at for part in work.parts if part not in map(work.part, strays)
    )
    if is_answered and len(strays) <= _MAX_STRAY:
        reason = "The request does not name it, and the work does not use it"
        yield from (replace(each, stance=Stance.DEVIATES, reason=reason) for each in strays)


def _is_stray(request: Request, proposal: Proposal, used: set[str]) -> bool:
    if paths.is_lock_file(proposal.file.path):
        return False
    line = Phrase("".join(shapes.texts_of(proposal.substance)))
    names = {word for word in line.words if stems(word)}
    if "version" in names:
        return not request.wants(Intent.DEPENDENCIES)
    is_named = any(
        not said.stems.isdisjoint(line.stems) for said in (request.whole, request.earlier)
    )
    return (
        bool(names)
        and not is_named
        and names.isdisjoint(used)
        and line.numbers.isdisjoint(request.asked.numbers)
    )
