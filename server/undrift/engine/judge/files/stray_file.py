"""A new file that nothing refers to and the request does not name: a backup copy, or a report on
the work.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.formats import paths
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.phrase import Phrase

_COPY = re.compile(r"(?i)[._ -](bak|backup|orig|old|copy|tmp)(\.\w+)?$|~$")
# Assistants name their reports in capitals, as projects do these files.
_REPORT = re.compile(r"[A-Z][A-Z\d]*([_-][A-Z\d]+)*\.(md|txt)")
_USUAL = (
    "README LICENSE LICENCE NOTICE CHANGELOG CHANGES HISTORY CONTRIBUTING SECURITY AUTHORS"
    " CODE_OF_CONDUCT AGENTS CLAUDE GEMINI SKILL"
).split()


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or len(case.diff.files) < 2:
        return
    for proposal in claims.undecided:
        path = proposal.file.path
        name = path.rpartition("/")[2]
        if proposal.kind is not Kind.FILE_ADDED or request.whole.names_path(path):
            continue
        if _COPY.search(name):
            reason = "It is a spare copy, which the request does not ask for"
        elif _REPORT.fullmatch(path) and paths.stem(path) not in _USUAL:
            reason = "It is a report on the work, which the request does not ask for"
        else:
            continue
        if not any(
            name in file.new.source.content for file in case.diff.files if file.path != path
        ):
            may_be_meant = Phrase(paths.stem(path)).stems <= request.whole.stems
            is_proved = request.is_short_order and not may_be_meant
            stance = Stance.DEVIATES if is_proved else Stance.UNDECIDED
            yield replace(proposal, stance=stance, reason=reason, risk=0.6)
