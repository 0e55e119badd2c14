"""A file that parsed before does not now. The smallest change that mends it takes the blame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Fault
from undrift.engine.formats.formats import syntax_gap
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.trial import parses_with
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Unchecked
from undrift.engine.report.patch import Edit

# Each try parses the file again.
_MAX_TRIES = 12
_MAX_TRIED_CHARACTERS = 1_000_000


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    for file, changes in grouped(case.diff.changes, lambda change: change.new.file).items():
        if file.deleted or file.created or file.is_reformatted:
            continue
        fault = file.new.broken_since(file.old, [change.new.range for change in changes])
        if fault is None:
            if gap := syntax_gap(file.new):
                yield Unchecked(file.path, f"its syntax was not checked, because {gap}")
            continue
        alarms = [
            each
            for each in claims.proposals
            if each.is_alarm and any(edit.path == file.path for edit in each.edits)
        ]
        reverts = [edit for each in alarms for edit in each.edits if edit.path == file.path]
        if reverts and parses_with(file, reverts):
            yield _escalated(alarms, file, fault)
        else:
            suspects = [c for c in changes if not claims.is_flagged(c) and c.op is not Op.MOVE]
            yield _blame(claims, file, fault, suspects, reverts)


def _escalated(alarms: Sequence[Proposal], file: FilePair, fault: Fault) -> Proposal:
    def distance(alarm: Proposal) -> int:
        return min(abs(edit.start - fault.offset) for edit in alarm.edits if edit.path == file.path)

    nearest = min(alarms, key=distance)
    if nearest.stance is not Stance.DEVIATES:
        return nearest
    reason = f"{nearest.reason}, and the file no longer parses"
    return replace(nearest, stance=Stance.DAMAGE, reason=reason)


def _blame(
    claims: Claims,
    file: FilePair,
    fault: Fault,
    suspects: Sequence[Change],
    reverts: Sequence[Edit],
) -> Proposal:
    line = file.new.source.line_at(fault.offset)
    reason = f"It parsed before. Now, on line {line + 1}: {fault.description}"
    message = f"Broke the syntax of {file.path}"
    tries = min(_MAX_TRIES, _MAX_TRIED_CHARACTERS // (len(file.new.source.content) + 1))
    near = sorted(suspects, key=lambda change: abs(change.new.range.start - fault.offset))[:tries]
    smallest_first = sorted(near, key=lambda change: change.old.range.size + change.new.range.size)
    wholes = [holder.changes for holder in dict.fromkeys(map(claims.holder, near))][:3]
    for culprits in (*([change] for change in smallest_first), *wholes):
        if parses_with(file, [*reverts, *(edit for c in culprits for edit in c.edits)]):
            cause = f"{message}. {describe(culprits)}"
            return Proposal(Kind.SYNTAX_BROKEN, Stance.DAMAGE, reason, culprits, cause)
    place = Place(file, file.new, file.new.source.of_lines(line, line + 1))
    return Proposal(Kind.SYNTAX_BROKEN, Stance.DAMAGE, reason, message=message, new_marks=[place])
