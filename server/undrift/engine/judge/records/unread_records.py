"""In a large table, records that changed in just the same way share the verdict of a sample.

Every record was held against the others first, and any that stood out was judged on its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.folding import Fold
from undrift.engine.diff.followers import Aspect, aspect_of, edits_by_aspect, whole_edits
from undrift.engine.diff.model import Change
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Followers, Proposal, Stance
from undrift.engine.judge.tables.screening import MAX_READ
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Unchecked
from undrift.engine.report.patch import Edit

_AGREED_SHARE = 0.9
# These take all of a file's changes for a reason that holds whatever the records say.
_WHOLESALE = (Kind.MOVED, Kind.DEPENDENCY_CHANGED)


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    votes = {fold: _by_aspect(fold) for fold in case.diff.folds if fold.changes}
    for fold, by_aspect in votes.items():
        for changes in by_aspect.values():
            yield from _united(claims, fold, changes)
    heirs = {
        fold: {aspect: _commonest(claims, own)[0] for aspect, own in by_aspect.items()}
        for fold, by_aspect in votes.items()
    }
    for fold in (f for f in case.diff.folds if not f.changes and not f.leaders.stands_still):
        # The comparison of lines found another account of its sample.
        path, records = fold.leaders.file.path, count(len(fold.followers), "record")
        yield Unchecked(path, f"{records} changed, and were not judged")
        reason, message = "They were not judged", f"Changed {records} in {path}"
        heirs[fold] = {
            Aspect(None): Proposal(Kind.TEXT_CHANGED, Stance.UNDECIDED, reason, (), message)
        }
    yield from _with_followers(case, heirs)
    for file in dict.fromkeys(bulk.file for bulk in case.diff.bulks if not bulk.is_checked):
        if any(claims.holder(c).kind not in _WHOLESALE for c in case.changes_by_file.get(file, ())):
            reason = f"over {MAX_READ:,} records changed by no rule, and were not judged one by one"
            yield Unchecked(file.path, reason)


def _by_aspect(fold: Fold) -> dict[Aspect, list[Change]]:
    changes = {c: aspect_of(fold, n, c) for n, own in fold.changes.items() for c in own}
    return grouped(changes, changes.__getitem__)


def _commonest(claims: Claims, changes: Sequence[Change]) -> list[Proposal]:
    return [holder for holder, _ in Counter(map(claims.holder, changes)).most_common()]


def _united(
    claims: Claims, fold: Fold, changes: Sequence[Change]
) -> Iterator[Proposal | Unchecked]:
    """Records of the sample that were judged one by one, and alike, become one proposal."""

    def fate(change: Change) -> tuple[Stance, bool]:
        holder = claims.holder(change)
        return holder.stance, holder.repair.replaces_changes

    usual = max(grouped(changes, fate).values(), key=len)
    if len(usual) < _AGREED_SHARE * len(changes):
        size = len(fold.followers) + len(fold.leaders)
        yield Unchecked(fold.leaders.file.path, f"of {size:,} like changes, a sample was judged")
    first, *others = _commonest(claims, usual)
    if others:
        joined = [change for each in (first, *others) for change in each.changes]
        yield replace(first, changes=joined, message=None)


def _with_followers(case: Case, heirs: dict[Fold, dict[Aspect, Proposal]]) -> Iterator[Proposal]:
    shares: dict[Proposal, list[Bulk]] = defaultdict(list)
    wholes: dict[Proposal, list[Bulk]] = defaultdict(list)
    edits: dict[Proposal, list[Edit]] = defaultdict(list)
    for fold, by_aspect in heirs.items():
        holders = list(dict.fromkeys(by_aspect.values()))
        for holder in holders:
            shares[holder].append(fold.followers)
        if len(holders) == 1:
            wholes[holders[0]].append(fold.followers)
            continue
        for aspect, own in edits_by_aspect(case.diff, fold.followers):
            twin = Aspect(aspect.column, not aspect.is_padding)
            edits[by_aspect.get(aspect) or by_aspect.get(twin) or holders[0]] += own
    for holder, bulks in wholes.items():
        edits[holder] += whole_edits(case.diff, bulks)
    for holder, bulks in shares.items():
        olds = bulks[0].old.places([row for bulk in bulks for row in bulk.olds])
        news = bulks[0].new.places([row for bulk in bulks for row in bulk.news])
        yield replace(holder, followers=[*holder.followers, Followers(edits[holder], olds, news)])
