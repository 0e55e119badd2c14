"""An empty file came or went. Any other file comes or goes with its content."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Facet


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    holders: dict[FilePair, list[Change]] = defaultdict(list)
    for change in case.diff.changes:
        places = (change.old, change.new) if change.op is Op.MOVE else (change.main,)
        for place in () if change.move else places:
            if place.file.created or place.file.deleted:
                holders[place.file].append(change)
    for file in case.diff.files:
        facet = file.path, Facet.PRESENCE
        if file in holders:
            # Reverting a slip in a new file must not take the file away.
            holder = min(map(claims.holder, holders[file]), key=lambda each: each.is_alarm)
            yield replace(holder, facets=(*holder.facets, facet))
        elif file.created or file.deleted:
            kind, verb = (
                (Kind.FILE_ADDED, "Created") if file.created else (Kind.FILE_DELETED, "Deleted")
            )
            is_named = case.request is not None and case.request.asked.names_path(file.path)
            doubt = Stance.UNDECIDED, "The request does not mention this file"
            stance, reason = bounds.for_file(case, file.path, doubt, is_asked=is_named)
            message = f"{verb} the empty file {file.path}"
            yield Proposal(kind, stance, reason, message=message, risk=0.1, facets=[facet])
