"""The records that were folded away go to the items that their leaders ended in."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.folding import Fold
from undrift.engine.diff.followers import (
    Aspect,
    aspect_of,
    edits_by_aspect,
    whole_edits,
)
from undrift.engine.diff.model import Change
from undrift.engine.judge.documents.screening import MAX_READ
from undrift.engine.judge.items import Case, Followers, Item, Verdict, grouped
from undrift.engine.judge.phrases import count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit

_AGREED_SHARE = 0.9
# These take all of a file's changes for a reason that holds whatever the records say.
_WHOLESALE = (Kind.MOVED, Kind.DEPENDENCY_CHANGED)


def settle_folds(case: Case) -> None:
    votes = {fold: _by_aspect(fold) for fold in case.diff.folds if fold.changes}
    for fold, by_aspect in votes.items():
        for changes in by_aspect.values():
            _unite(case, fold, changes)
    owners = case.owners() if case.diff.bulks else {}
    heirs = {fold: {a: _commonest(owners, own) for a, own in votes[fold].items()} for fold in votes}
    for fold in case.diff.folds:
        if not fold.changes and not fold.leaders.stands_still:
            heirs[fold] = {Aspect(None): _leaderless(case, fold)}
    _hand_over(case, heirs)
    for bulk in case.diff.bulks:
        own = (owners[c] for c in case.diff.changes if c.main.file is bulk.file)
        if not bulk.is_checked and not all(item.kind in _WHOLESALE for item in own):
            case.cut_short(
                bulk.file.path,
                f"over {MAX_READ:,} records changed by no rule, and were not judged one by one",
            )


def _leaderless(case: Case, fold: Fold) -> Item:
    """The comparison of lines found another account of its leaders."""
    path, records = fold.leaders.file.path, count(len(fold.followers), "record")
    case.cut_short(path, f"{records} changed, and were not judged")
    verdict = Verdict(Severity.INFO, "They were not judged")
    return case.add(Item(Kind.TEXT_CHANGED, [], verdict, f"{path}: {records} changed"))


def _by_aspect(fold: Fold) -> dict[Aspect, list[Change]]:
    changes = {c: aspect_of(fold, n, c) for n, own in fold.changes.items() for c in own}
    return grouped(changes, changes.__getitem__)


def _commonest(owners: dict[Change, Item], changes: Sequence[Change]) -> Item:
    return Counter(map(owners.__getitem__, changes)).most_common(1)[0][0]


def _unite(case: Case, fold: Fold, changes: Sequence[Change]) -> None:
    """Leaders that were judged one by one, and alike, become one item."""
    owners = case.owners()
    adopted = {change for item in case.items for change in item.adopted}
    fates = grouped(changes, lambda c: (owners[c].is_alarm, c in adopted))
    usual = max(fates.values(), key=len)
    if len(usual) < _AGREED_SHARE * len(changes) or usual[0] in adopted:
        reason = f"of {len(fold.followers) + len(fold.leaders):,} like changes, a sample was judged"
        case.cut_short(fold.leaders.file.path, reason)
    items = [item for item, _ in Counter(map(owners.__getitem__, usual)).most_common()]
    if len(items) > 1:
        items[0].message = None
        case.merge([items])


def _hand_over(case: Case, heirs: dict[Fold, dict[Aspect, Item]]) -> None:
    shares: dict[Item, list[Bulk]] = defaultdict(list)
    wholes: dict[Item, list[Bulk]] = defaultdict(list)
    edits: dict[Item, list[Edit]] = defaultdict(list)
    for fold, by_aspect in heirs.items():
        items = list(dict.fromkeys(by_aspect.values()))
        for item in items:
            shares[item].append(fold.followers)
        if len(items) == 1:
            wholes[items[0]].append(fold.followers)
            continue
        for aspect, own in edits_by_aspect(case.diff, fold.followers):
            twin = Aspect(aspect.column, not aspect.is_padding)
            edits[by_aspect.get(aspect) or by_aspect.get(twin) or items[0]] += own
    for item, bulks in wholes.items():
        edits[item] += whole_edits(case.diff, bulks)
    for item, bulks in shares.items():
        olds = bulks[0].old.places([row for bulk in bulks for row in bulk.olds])
        news = bulks[0].new.places([row for bulk in bulks for row in bulk.news])
        item.followers.append(Followers(edits[item], olds, news))
