"""A file's permissions changed. Becoming executable is only to review."""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Facet
from undrift.engine.request.vocabulary import Intent


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    context = case.surroundings.context
    is_asked = case.request is not None and case.request.wants(Intent.PERMISSIONS)
    for path, old in sorted(context.modes_before.items()):
        new = context.modes_after.get(path, old)
        if new == old or case.surroundings.settings.ignored.match(path):
            continue
        doubt = Stance.UNDECIDED if new & ~old & 0o111 else Stance.DEVIATES
        unasked = doubt, "The request does not mention permissions"
        stance, reason = bounds.for_file(case, path, unasked, is_asked=is_asked)
        message = f"Changed the mode of {path} from {old & 0o7777:o} to {new & 0o7777:o}"
        yield Proposal(Kind.FILE_MODE, stance, reason, (), message, facets=[(path, Facet.MODE)])
