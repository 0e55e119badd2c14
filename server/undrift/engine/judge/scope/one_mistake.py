"""Joins warnings that are one mistake, so that each is shown and reverted once.

An import or a lock file that only serves a warning goes with it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Wording,
)
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import code
from undrift.engine.judge.work import LAYOUT, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.text.words import (
    stems,
)

_MAX_TOKENS = 3


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for hunk in grouped(_warnings(claims), lambda each: each.changes[0].hunk).values():
        for first, *others in _groups(hunk):
            if others:
                yield _joined(replace(first, message=None), others)
    yield from _with_their_rest(case, claims)
    yield from _with_what_serves_them(claims)
    hunks = grouped(case.diff.changes, lambda change: change.hunk)
    for warning in _warnings(claims):
        yield from _beside_its_successor(claims, warning, hunks[warning.changes[-1].hunk])


def _warnings(claims: Claims) -> list[Proposal]:
    warnings = (each for each in claims.proposals if each.stance is Stance.DEVIATES)
    return [each for each in warnings if each.changes and not each.repair.replaces_changes]


def _joined(first: Proposal, others: Sequence[Proposal]) -> Proposal:
    changes = [change for each in (first, *others) for change in each.changes]
    return replace(first, changes=changes)


def _groups(hunk: Sequence[Proposal]) -> Iterable[list[Proposal]]:
    """Half of an unrequested rewrite is no use. Each definition and rename stays on its own."""
    loose = [
        each
        for each in hunk
        if each.kind not in (Kind.RENAMED, Kind.SUPPRESSION_ADDED, Kind.PART_LOST, *LAYOUT)
        and not (each.file.family is Family.CODE and any(c.whole_unit for c in each.changes))
    ]
    if any(each.kind in (Kind.CODE_CHANGED, Kind.TEXT_CHANGED, Kind.ADDED) for each in loose):
        return [loose]
    losses = (each for each in loose if shapes.removed_pieces(each.changes) == list(each.substance))
    return grouped(losses, lambda each: each.kind).values()


def _with_their_rest(case: Case, claims: Claims) -> Iterator[Proposal]:
    """The same edit in another place, and the rest of a slip on its line."""
    work = work_of(case, claims)
    twins = grouped(claims.undecided, lambda each: frozenset(work.part(each).edits))
    for warning in _warnings(claims):
        part = work.part(warning)
        if warning.kind in (Kind.RENAMED, *LAYOUT) or warning.repair.edits or warning.followers:
            continue
        sites = dict.fromkeys(change.site for change in warning.changes if change.site)
        on_lines = [c for site in sites for c in site.changes if not claims.is_flagged(c)]
        is_own = work.keeps_behaviour and part.kind in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED)
        rest = [c for c in on_lines if is_own and _is_small_and_single(claims, work, c)]
        if len(rest) < len(on_lines) and all(
            c.op is Op.LAYOUT and not shapes.is_indentation(c) for c in on_lines
        ):
            rest = on_lines
        if part.kind is Kind.DEPENDENCY_CHANGED:
            rest += (c for twin in twins.pop(frozenset(part.edits), ()) for c in twin.changes)
        if rest and part.wording.changes[0].main.file.family is not Family.PROSE:
            message = warning.message if warning.message or is_own else describe(warning.substance)
            changes = sorted({*warning.changes, *rest}, key=lambda c: (c.new.path, c.new.range))
            yield replace(warning, changes=changes, message=message)


def _is_small_and_single(claims: Claims, work: Work, change: Change) -> bool:
    holder = claims.holder(change)
    is_small = len(change.old.tokens) + len(change.new.tokens) <= _MAX_TOKENS
    is_open = holder.stance is Stance.UNDECIDED and holder.kind not in (Kind.RENAMED, *LAYOUT)
    return (
        is_small
        and is_open
        and change.op is not Op.LAYOUT
        and not work.is_repeated(work.part(holder))
    )


def _with_what_serves_them(claims: Claims) -> Iterator[Proposal]:
    warnings = _warnings(claims)
    others = (
        [each for each in claims.proposals if each.changes and not each.is_alarm]
        if warnings
        else []
    )
    imports = [each for each in others if all(shapes.is_import(c.main) for c in each.substance)]
    used = {word for each in others if each not in imports for word in Wording(each.substance).own}
    for warning in warnings:
        needed = Wording(warning.substance).own - used
        serving = [
            each
            for each in imports
            if each.file is warning.file
            and claims.latest(each)
            and any(map(stems, Wording(each.substance).own & needed))
        ]
        if serving:
            yield _joined(
                replace(warning, message=warning.message or describe(warning.substance)), serving
            )
    declared = [
        each for each in claims.proposals if each.kind is Kind.DEPENDENCY_CHANGED and each.changes
    ]
    locks = [each for each in declared if paths.is_lock_file(each.file.path)]
    declared = [each for each in declared if each not in locks]
    if locks and declared and all(each.is_alarm for each in declared):
        yield _joined(replace(declared[0], message=describe(declared[0].substance)), locks)


def _beside_its_successor(
    claims: Claims, warning: Proposal, hunk: Sequence[Change]
) -> Iterator[Proposal]:
    """A lost definition with requested work in its place needs room beside that work."""
    lost = warning.changes[-1]
    if (
        lost.op is not Op.DELETE
        or not (old := lost.whole_unit)
        or lost.old.file.family is not Family.CODE
    ):
        return
    for added in shapes.added_pieces(hunk[:200]):
        new, is_in_place = added.whole_unit, added.new.range.start == lost.new.range.start
        if not new or not is_in_place or claims.is_flagged(added) or new.name == old.name:
            continue
        is_tight = not lost.old.text.endswith("\n\n") and not added.new.text.startswith("\n")
        gap = shapes.blank_lines_beside(lost.old) if is_tight else ""
        room = Repair(
            [write_over(lost.new, gap, lost, lost.old.range.start + 1)] * bool(gap), [added]
        )
        message = f"Overwrote {code(old.name)} with {code(new.name)}"
        yield replace(warning, kind=Kind.OVERWRITTEN, message=message, repair=warning.repair + room)
