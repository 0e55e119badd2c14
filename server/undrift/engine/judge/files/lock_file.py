"""A lock file is generated, so it is one change, which follows from its manifest."""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.formats import paths
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    locks = (change for change in claims.open if paths.is_lock_file(change.main.path))
    for path, changes in grouped(locks, lambda change: change.main.path).items():
        stance, reason = Stance.UNDECIDED, "No declared dependency changed with it"
        is_asked = case.request and case.request.wants(Intent.DEPENDENCIES)
        if is_asked or any(paths.is_manifest(file.path) for file in case.diff.files):
            stance, reason = Stance.REQUESTED, "A lock file follows from the dependencies"
        yield Proposal(Kind.DEPENDENCY_CHANGED, stance, reason, changes, f"Regenerated {path}")
