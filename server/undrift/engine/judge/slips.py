"""Turns a difference that a rule found in the two versions into a proposal.

The diff may have cut the text elsewhere, or see only a rewrite. If some of its changes are just
this difference, the proposal takes them. If not, it marks the places and repairs the new text.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.report.patch import Edit
from undrift.engine.text.tokens import has_substance


class Slip(NamedTuple):
    """`old` is empty for invented text, and `new` for lost text."""

    old: Place
    new: Place
    mend: str | None  # what to write over `new`. None if nothing is known to be right


def with_slips(case: Case, claims: Claims, verdict: Proposal, *slips: Slip) -> Proposal:
    """The verdict, with the changes or else the marks and repairs of the slips."""
    if earlier := _marking(claims, slips[0]):
        if not verdict.is_alarm:
            return earlier[0]
        # It proves what that one doubted, and takes its place.
        verdict = replace(verdict, key=earlier[0].key, rule=earlier[0].rule)
    touched = [changes_at(case, slip) for slip in slips]
    changes = list(dict.fromkeys(change for own in touched for change in own))
    if all(map(_are_just, touched, slips)) and not any(map(claims.is_flagged, changes)):
        return replace(verdict, changes=changes)
    mends = [_edit(case, slip) for slip in slips if slip.mend is not None]
    repair = Repair(mends, changes or case.diff.changes[:1])
    return replace(
        verdict,
        old_marks=[
            slip.old for slip in slips if slip.old.text and slip.old.path in case.inputs.before
        ],
        new_marks=[slip.new for slip in slips],
        repair=repair if len(mends) == len(slips) else Repair(),
    )


def changes_at(case: Case, slip: Slip) -> list[Change]:
    """The changes that removed its old text or wrote its new text."""
    olds, news = case.once(_index, _old), case.once(_index, _new)
    found = (
        change
        for index, place in ((olds, slip.old), (news, slip.new))
        if place.text and place.file in index
        for change in index[place.file].overlapping(place.range)
    )
    return list(dict.fromkeys(found))


def is_spoken_for(case: Case, claims: Claims, slip: Slip) -> bool:
    """Whether an earlier rule has flagged the place, or verified all that changed there."""
    effort.book(slip.new.path, len(claims.proposals))
    changes = [change for change in changes_at(case, slip) if _reverts_in(change, slip.new)]
    holders = [claims.holder(change) for change in changes if not claims.is_open(change)]
    if any(each.is_alarm for each in (*holders, *_marking(claims, slip))):
        return True
    # That new text belongs to the work does not say that all in it is right.
    is_new = all(change.op is Op.INSERT for change in changes)
    return not is_new and sum(each.stance is Stance.REQUESTED for each in holders) == len(changes)


def _reverts_in(change: Change, place: Place) -> bool:
    """What became of the old text in one file says nothing of its copy in another."""
    return change.new.file is place.file or change.old.file.deleted


def _marking(claims: Claims, slip: Slip) -> list[Proposal]:
    """The proposals without changes of their own that point at the same text."""
    place = slip.old if slip.old.text else slip.new
    return [
        each
        for each in claims.proposals
        if not each.changes and any(_meet(m, place) for m in (*each.old_marks, *each.new_marks))
    ]


def _meet(one: Place, other: Place) -> bool:
    return one.structure is other.structure and one.range.overlaps(other.range)


def _are_just(changes: Sequence[Change], slip: Slip) -> bool:
    """Whether reverting these changes does what the slip's mend would."""
    if not changes or slip.mend is None or has_substance(slip.mend) != has_substance(slip.old.text):
        return False
    is_local = len({change.hunk for change in changes}) == 1 and slip.old.text.strip() in slip.mend
    return (
        is_local
        and all(
            _lies_in(change.old, slip.old) and _lies_in(change.new, slip.new) for change in changes
        )
        and _words_changed(changes, slip)
    )


def _words_changed(changes: Sequence[Change], slip: Slip) -> bool:
    """A deletion here and an insertion far away are not one edit."""
    return not slip.new.text or all(
        abs(change.new.range.start - slip.new.range.start) <= slip.new.range.size + 2
        for change in changes
    )


def _lies_in(inner: Place, outer: Place) -> bool:
    """Punctuation and white space may stick out."""
    if not has_substance(inner.text):
        return True
    content = inner.source.content
    ahead = content[inner.range.start : outer.range.start]
    behind = content[outer.range.end : inner.range.end]
    return inner.file is outer.file and not has_substance(ahead + behind)


def _edit(case: Case, slip: Slip) -> Edit:
    path, (start, end) = slip.new.path, slip.new.range
    blocks = enumerate(case.diff.blocks)
    holders = (n for n, b in blocks if b.path == path and b.start <= start < b.end and end <= b.end)
    return Edit(path, start, end, slip.mend or "", slip.old.range.start, next(holders, None))


class _Index:
    """One file's changes, by where they are in one version."""

    def __init__(self, changes: Iterable[Change], side: Callable[[Change], Place]) -> None:
        self._side = side
        self._changes = sorted(changes, key=lambda change: side(change).range)
        self._starts = [side(change).range.start for change in self._changes]
        self._reach = list(accumulate((side(change).range.end for change in self._changes), max))

    def overlapping(self, where: Range) -> list[Change]:
        first, stop = bisect_right(self._reach, where.start), bisect_left(self._starts, where.end)
        return [c for c in self._changes[first:stop] if self._side(c).range.end > where.start]


def _index(case: Case, side: Callable[[Change], Place]) -> dict[FilePair, _Index]:
    edits = (change for change in case.diff.changes if change.op is not Op.MOVE)
    by_file = grouped(edits, lambda change: side(change).file)
    return {file: _Index(changes, side) for file, changes in by_file.items()}


def _old(change: Change) -> Place:
    return change.old


def _new(change: Change) -> Place:
    return change.new
