"""An Office file was written anew. Each program does that with other ids, styles and order.

Its text, formulas and parts are judged on their own. Reverting this takes back the whole file.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Facet


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    reason = "Any edit saves it anew. Fonts, colours and layout were not compared"
    for file in case.office_files:
        if not (file.created or file.deleted):
            verdict = bounds.for_file(case, file.path, (Stance.REQUESTED, reason), is_asked=False)
            message = f"Saved {file.path} anew (reverts the whole file)"
            yield Proposal(
                Kind.FILE_CHANGED, *verdict, (), message, facets=[(file.path, Facet.BYTES)]
            )
