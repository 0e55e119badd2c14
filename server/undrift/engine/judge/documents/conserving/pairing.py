"""Finds the record that each old record became, by the rare values that they share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from undrift.engine.diff.model import Place
from undrift.engine.judge.documents.conserving.columns import Layout
from undrift.engine.judge.documents.conserving.model import HEADING, Pair, Record
from undrift.engine.judge.documents.conserving.records import (
    SAMPLE,
    Cut,
    alike,
    cuts_of,
    read_records,
)

_RAREST_KEYS = 4
_MAX_CANDIDATES = 12  # for each key
_MIN_LIKENESS = 0.45
_MIN_PAIRS = 2
_MAX_GROWTH = 50  # of a record, by the markup around its values

_Keys = Sequence[frozenset[str]]  # for each record, its words and numbers


@dataclass(frozen=True)
class Matching:
    olds: list[Record]
    news: list[Record]
    pairs: list[Pair]  # in the order of the new records

    @property
    def lost(self) -> list[Record]:
        paired = {pair.old for pair in self.pairs}
        return [record for record in self.olds if record not in paired]

    @cached_property
    def folded(self) -> set[Record]:
        """Those that went into one new record together with another, as an order's lines do."""
        holders = defaultdict(list)
        lost = self.lost
        for old, new in self.pairs if lost else ():
            for key in set(new.keys()).difference(old.keys()):
                holders[key].append(new)
        return {
            record
            for record in lost
            if any(
                set(record.keys()).issubset(new.keys())
                for key in record.keys(record.columns)
                for new in holders.get(key, [])[:_MAX_CANDIDATES]
            )
        }

    @property
    def vanished(self) -> list[Record]:
        """The lost ones, but for a preamble that only looked like a record."""
        shapes = {_shape(pair.old) for pair in self.pairs}
        return [
            record
            for record in self.lost
            if record not in self.folded
            and (record.index or record.is_row or _shape(record) in shapes)
        ]

    @property
    def strays(self) -> list[Record]:
        paired = {pair.new for pair in self.pairs}
        return [record for record in self.news if record not in paired]


def match_records(sources: Sequence[Place], targets: Sequence[Place]) -> Matching | None:
    """Of all ways to cut both sides, the one in which most stays together in most records."""
    ways = [_regular_cuts(source) for source in sources]
    new_cuts = [cuts_of(target) for target in targets]
    best, best_score = None, 0.0
    for rank in range(min(max(map(len, ways)), 3) if all(ways) else 0):
        olds = [r for cuts in ways for r in alike(read_records(cuts[min(rank, len(cuts) - 1)]))]
        old_keys = _keys(olds)
        news = [r for cuts in new_cuts for r in _best_cut(cuts, olds, old_keys)]
        for side in (olds, news):
            for index, record in enumerate(side):
                record.index = index
        pairs = _pair_up(olds, old_keys, news, _keys(news))
        score = _share_kept(pairs) * len(pairs) / max(len(news), 1)
        if len(pairs) >= _MIN_PAIRS and score > max(best_score + 0.15, 0.25):
            best, best_score = Matching(olds, news, pairs), score
        if best_score > 0.6:
            break
    return best and _refined(best)


def _refined(matching: Matching) -> Matching:
    """Pairs again with each value tied to its column: an id of 7 is not the 7 in a date."""
    if not matching.lost or not matching.strays or len({r.home for r in matching.olds}) > 1:
        return matching
    routes = [route for route in Layout(matching.pairs).routes.values() if route.slots]
    old_keys = [
        frozenset(
            f"{n} {key}" for n, route in enumerate(routes) for key in old.keys([route.column])
        )
        for old in matching.olds
    ]
    new_keys = [
        frozenset(f"{n} {key}" for n, route in enumerate(routes) for key in new.keys(route.slots))
        for new in matching.news
    ]
    pairs = _pair_up(matching.olds, old_keys, matching.news, new_keys)
    return replace(matching, pairs=pairs) if len(pairs) > len(matching.pairs) else matching


def _shape(record: Record) -> frozenset[str]:
    return frozenset(name for name in record.columns if name != HEADING and record.keys([name]))


def _keys(records: Sequence[Record]) -> _Keys:
    return [frozenset(record.keys()) for record in records]


def _pair_up(
    olds: Sequence[Record], old_keys: _Keys, news: Sequence[Record], new_keys: _Keys
) -> list[Pair]:
    old_counts, new_counts = (
        Counter(k for keys in side for k in keys) for side in (old_keys, new_keys)
    )
    shared = frozenset(old_counts.keys() & new_counts.keys())
    waiting = defaultdict(list)
    for i in reversed(range(len(olds))):
        waiting[old_keys[i] & shared].append(i)
    weight = {key: count**-0.5 for key, count in old_counts.items()}
    partners: dict[int, int] = {}
    for j, keys in enumerate(new_keys):
        common = keys & shared
        if (twins := waiting.get(common)) and 2 * len(common) > len(old_keys[twins[-1]]):
            partners[j] = twins.pop()
    taken = set(partners.values())
    holders = defaultdict(list)
    for i, keys in enumerate(old_keys):
        for key in keys & shared if i not in taken else ():
            holders[key].append(i)
    offers = []
    for j, keys in enumerate(new_keys):
        if j in partners:
            continue
        rarest = sorted((k for k in keys if k in holders), key=lambda k: (len(holders[k]), k))
        for i in {i for key in rarest[:_RAREST_KEYS] for i in holders[key][:_MAX_CANDIDATES]}:
            common, own = old_keys[i] & keys, (old_keys[i] | keys) & shared
            likeness = sum(weight[k] for k in common) / sum(weight[k] for k in own)
            if likeness >= _MIN_LIKENESS * (0.6 if len(common) > 2 else 1):
                offers.append((-round(likeness, 6), abs(i - j), i, j))
    for _, _, i, j in sorted(offers):
        if i not in taken and j not in partners:
            partners[j] = i
            taken.add(i)
    _pair_leftovers(partners, old_keys, new_keys)
    return [Pair(olds[i], news[j]) for j, i in sorted(partners.items())]


def _pair_leftovers(partners: dict[int, int], old_keys: _Keys, new_keys: _Keys) -> None:
    """What is left over at the same spot on both sides is one record, if half of it is the same."""
    taken, end = set(partners.values()), len(old_keys)
    for j, keys in enumerate(new_keys):
        i = partners.get(j - 1, end if j else -1) + 1
        is_free = j not in partners and i not in taken and partners.get(j + 1, end) == i + 1
        if is_free and 2 * len(old_keys[i] & keys) >= len(old_keys[i]):
            partners[j] = i
            taken.add(i)


def _regular_cuts(source: Place) -> list[Cut]:
    """Those whose records are alike and fill much of the text, the one with most columns first."""
    ranked = []
    for cut in (cut for cut in cuts_of(source) if len(cut.ranges) > 1):
        sample = read_records(cut, limit=SAMPLE)
        kept = alike(sample)
        counts = Counter(name for record in kept for name in record.columns)
        usual = {name.partition("[")[0] for name, n in counts.items() if 2 * n > len(kept)}
        cells = sum(len(record.cells) for record in kept)
        fills = (
            sum(r.range.size for r in kept) * max(len(cut.ranges) / SAMPLE, 1) / source.range.size
        )
        is_regular = (
            2 * len(kept) > len(sample)
            and sum(counts.values()) > 0.5 * len(counts) * len(kept) ** 0.7
        )
        if (
            len(kept) > 1
            and is_regular
            and fills > 0.25
            and (cells > 1.5 * len(kept) or fills > 0.7)
        ):
            is_rich = cells > 1.5 * len(kept)
            ranked.append(
                (
                    (
                        not cut.is_table,
                        not is_rich,
                        fills < 0.5,
                        -len(usual) * len(cut.ranges) ** 0.5,
                    ),
                    cut,
                )
            )
    return [cut for _, cut in sorted(ranked, key=lambda entry: entry[0])]


def _best_cut(cuts: Sequence[Cut], olds: Sequence[Record], old_keys: _Keys) -> list[Record]:
    """The cut whose first records each hold most of one old record, and little of any other."""
    largest = _MAX_GROWTH * max((record.range.size for record in olds), default=0)
    fitting = [
        cut
        for cut in cuts
        if len(cut.ranges) <= 2 * len(olds) + 10
        and sum(where.size for where in cut.ranges) <= largest * len(cut.ranges)
    ]

    known = frozenset[str]().union(*old_keys)

    def fit(cut: Cut) -> tuple[float, bool, float]:
        sample = read_records(cut, limit=SAMPLE)
        pairs = _pair_up(olds, old_keys, sample, _keys(sample))
        held = sum(len(set(pair.old.keys()) & set(pair.new.keys())) for pair in pairs)
        spare = sum(len(set(r.keys()) & known) for r in sample) - held
        score = _share_kept(pairs) * (held - spare / 2) * max(len(cut.ranges) / SAMPLE, 1)
        return round(score, 3), cut.is_table, -sum(pair.new.range.size for pair in pairs)

    if not fitting:
        return []
    return read_records(max(fitting, key=fit) if len(fitting) > 1 else fitting[0])


def _share_kept(pairs: Sequence[Pair]) -> float:
    keys = [(set(pair.old.keys()), set(pair.new.keys())) for pair in pairs[:SAMPLE]]
    return sum(len(old & new) for old, new in keys) / max(sum(len(old) for old, _ in keys), 1)
