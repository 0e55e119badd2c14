"""A text was put into other markup, such as Markdown into HTML.

Its words were traced one by one, and any that changed are findings of their own. Whether the new
markup shows them as the old did takes a reader.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.trace.tracing import trace_of
from undrift.engine.report.kinds import Kind

_TRACED = 0.9  # of the old words
_RISK = 0.15


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    files = case.diff.files
    if len(files) != 2 or any(not file.created and not file.deleted for file in files):
        return
    old, new = sorted(files, key=lambda file: file.created)
    if old.created or new.deleted or Family.PROSE not in (old.family, new.family):
        return
    trace = trace_of(case, claims)
    changes = [change for each in claims.undecided for change in each.changes]
    if changes and trace and len(trace.arrivals) >= _TRACED * (len(trace.old.keys) - 1):
        reason = "Its words were compared, but not its markup"
        message = f"Converted {old.path} to {new.path}"
        yield Proposal(Kind.MOVED, Stance.UNDECIDED, reason, changes, message, risk=_RISK)
