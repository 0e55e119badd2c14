"""Finds the record that each old record became, by the rare values that they share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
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
from undrift.engine.judge.documents.conserving.spelling import keys_of
from undrift.engine.judge.documents.conserving.twins import Holders, find_twins
from undrift.engine.judge.items import grouped

_RAREST_KEYS = 4
_MAX_CANDIDATES = 12  # for each key
_MIN_LIKENESS = 0.45
_MIN_PAIRS = 2
_MAX_GROWTH = 50  # of a record, by the markup around its values
# More records than this are paired in bulk, and the rest of them among this many others.
MAX_PAIRED_SINGLY = 1000
_MAX_LAYOUTS = 4  # for sources that were merged though their columns differ

_Keys = Sequence[frozenset[str]]  # for each record, its words and numbers


@dataclass(frozen=True)
class Matching:
    olds: list[Record]
    news: list[Record]
    pairs: list[Pair]  # in the order of the new records

    @cached_property
    def lost(self) -> list[Record]:
        paired = {pair.old for pair in self.pairs}
        return [record for record in self.olds if record not in paired]

    @cached_property
    def folded(self) -> set[Record]:
        """Those that went into one new record together with another, as an order's lines do."""
        holders = defaultdict(list)
        lost = self.lost
        wanted = {key for record in lost for key in record.keys(record.columns)}
        for old, new in self.pairs if lost else ():
            fresh = set(new.texts).difference(old.texts)
            if fresh and not all(map(wanted.isdisjoint, map(keys_of, fresh))):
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
        return [
            record
            for record in self.lost
            if record not in self.folded
            and (
                record.index
                or record.is_row
                or any(_shape(record) == _shape(old) for old, _ in self.pairs)
            )
        ]

    @cached_property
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
        fitter = _Fitter(olds)
        news = [r for cuts in new_cuts for r in fitter.best_records(cuts)]
        for side in (olds, news):
            for index, record in enumerate(side):
                record.index = index
        twins = _twins(olds, news, fitter.holders)
        pairs = _pair_rest(olds, _keys, news, _keys, twins)
        score = _share_kept(pairs) * len(pairs) / max(len(news), 1)
        if len(pairs) >= _MIN_PAIRS and score > max(best_score + 0.15, 0.25):
            best, best_score = (Matching(olds, news, pairs), twins), score
        if best_score > 0.6:
            break
    return best and _refined(*best)


def _refined(matching: Matching, twins: Mapping[Record, Record]) -> Matching:
    """Pairs again with each value tied to its column: an id of 7 is not the 7 in a date."""
    if (
        not matching.lost
        or not matching.strays
        or matching.olds[0].home is not matching.olds[-1].home
    ):
        return matching
    routes = [route for route in Layout(matching.pairs).routes.values() if route.slots]
    old_keys, new_keys = (
        _tied([[route.column] for route in routes]),
        _tied([r.slots for r in routes]),
    )
    pairs = _pair_rest(matching.olds, old_keys, matching.news, new_keys, twins)
    return replace(matching, pairs=pairs) if len(pairs) > len(matching.pairs) else matching


def _shape(record: Record) -> frozenset[str]:
    return frozenset(name for name in record.columns if name != HEADING and record.keys([name]))


def _keys(records: Sequence[Record]) -> _Keys:
    return [frozenset(record.keys()) for record in records]


def _tied(columns: Sequence[Sequence[str]]) -> Callable[[Sequence[Record]], _Keys]:
    return lambda records: [
        frozenset(f"{n} {key}" for n, names in enumerate(columns) for key in record.keys(names))
        for record in records
    ]


def _twins(olds: list[Record], news: list[Record], holders: Holders) -> dict[Record, Record]:
    """Learns from a sample where the values go, and pairs all records that show just that."""
    twins: dict[Record, Record] = {}
    for _ in range(_MAX_LAYOUTS):
        if min(len(olds), len(news)) <= MAX_PAIRED_SINGLY:
            break
        sample = news[: SAMPLE // 2] + news[SAMPLE // 2 :: 2 * len(news) // SAMPLE + 1]
        likely = holders.likely(sample)
        pairs = _pair_up(likely, _keys(likely), sample, _keys(sample))
        kinds = grouped(pairs, lambda pair: pair.old.home.file).values()
        columns = set(max(kinds, key=len)[0].old.columns) if pairs else set()
        pairs = [pair for pair in pairs if 2 * len(columns & pair.old.columns) > len(columns)]
        if not pairs or not (found := find_twins(Layout(pairs), olds, news)):
            break
        twins |= found
        taken = set(found.values())
        olds, news = [r for r in olds if r not in taken], [r for r in news if r not in found]
        holders = Holders(olds)
    return twins


def _pair_rest(
    olds: Sequence[Record],
    old_keys: Callable[[Sequence[Record]], _Keys],
    news: Sequence[Record],
    new_keys: Callable[[Sequence[Record]], _Keys],
    twins: Mapping[Record, Record],
) -> list[Pair]:
    """The twins, and what else pairs. Some twins go along, to show what is rare or near."""
    if not twins:
        return _pair_up(olds, old_keys(olds), news, new_keys(news))
    partners = dict(twins)
    if len(twins) < min(len(olds), len(news)):
        heirs = {old: new for new, old in twins.items()}
        was, now = _with_neighbours(olds, heirs), _with_neighbours(news, twins)
        now.update(news[:: len(news) // MAX_PAIRED_SINGLY + 1])
        was, now = (
            was | {twins[r] for r in now if r in twins},
            now | {heirs[r] for r in was if r in heirs},
        )
        few_olds, few_news = (sorted(side, key=lambda r: r.index) for side in (was, now))
        at = {old: i for i, old in enumerate(few_olds)}
        known = {j: at[twins[new]] for j, new in enumerate(few_news) if new in twins}
        rest = _pair_up(few_olds, old_keys(few_olds), few_news, new_keys(few_news), known)
        partners.update((new, old) for old, new in rest)
    return [Pair(partners[new], new) for new in news if new in partners]


def _with_neighbours(records: Sequence[Record], paired: Mapping[Record, Record]) -> set[Record]:
    single = (record.index for record in records if record not in paired)
    return {near for index in single for near in records[max(index - 1, 0) : index + 2]}


def _pair_up(
    olds: Sequence[Record],
    old_keys: _Keys,
    news: Sequence[Record],
    new_keys: _Keys,
    known: Mapping[int, int] | None = None,
) -> list[Pair]:
    """`known` has the old number of each new record that is paired already."""
    partners = dict(known or {})
    old_counts, new_counts = (
        Counter(k for keys in side for k in keys) for side in (old_keys, new_keys)
    )
    shared = frozenset(old_counts.keys() & new_counts.keys())
    weight = {key: count**-0.5 for key, count in old_counts.items()}
    _pair_equals(partners, old_keys, new_keys, shared)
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


def _pair_equals(
    partners: dict[int, int], old_keys: _Keys, new_keys: _Keys, shared: frozenset[str]
) -> None:
    """Those that agree in all the keys that both sides have, in their order."""
    waiting, taken = defaultdict(list), set(partners.values())
    for i in reversed(range(len(old_keys))):
        if i not in taken:
            waiting[old_keys[i] & shared].append(i)
    for j, keys in enumerate(new_keys):
        common = keys & shared
        same = None if j in partners else waiting.get(common)
        if same and 2 * len(common) > len(old_keys[same[-1]]):
            partners[j] = same.pop()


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
    for cut in (cut for cut in cuts_of(source) if len(cut.starts) > 1):
        sample = read_records(cut, limit=SAMPLE)
        kept = alike(sample)
        counts = Counter(name for record in kept for name in record.columns)
        usual = {name.partition("[")[0] for name, n in counts.items() if 2 * n > len(kept)}
        cells = sum(len(record.cells) for record in kept)
        fills = (
            sum(r.range.size for r in kept) * max(len(cut.starts) / SAMPLE, 1) / source.range.size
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
                        -len(usual) * len(cut.starts) ** 0.5,
                    ),
                    cut,
                )
            )
    return [cut for _, cut in sorted(ranked, key=lambda entry: entry[0])]


class _Fitter:
    """Chooses among the cuts of a target by the old records."""

    def __init__(self, olds: Sequence[Record]) -> None:
        self._olds, self.holders = olds, Holders(olds)
        self._largest = _MAX_GROWTH * max((r.range.end - r.range.start for r in olds), default=0)

    def best_records(self, cuts: Sequence[Cut]) -> list[Record]:
        """Of the cut whose first records each hold most of one old record, and little of others."""
        fitting = [
            cut
            for cut in cuts
            if len(cut.starts) <= 2 * len(self._olds) + 10
            and sum(cut.ends) - sum(cut.starts) <= self._largest * len(cut.starts)
        ]
        if not fitting:
            return []
        return read_records(max(fitting, key=self._fit) if len(fitting) > 1 else fitting[0])

    def _fit(self, cut: Cut) -> tuple[float, bool, float]:
        sample = read_records(cut, limit=SAMPLE)
        if len(self._olds) > MAX_PAIRED_SINGLY:
            olds: Sequence[Record] = self.holders.likely(sample)
            old_keys = _keys(olds)
        else:
            olds, old_keys = self._olds, self._all_keys
        known = frozenset[str]().union(*old_keys)
        pairs = _pair_up(olds, old_keys, sample, _keys(sample))
        held = sum(len(set(pair.old.keys()) & set(pair.new.keys())) for pair in pairs)
        spare = sum(len(set(r.keys()) & known) for r in sample) - held
        score = _share_kept(pairs) * (held - spare / 2) * max(len(cut.starts) / SAMPLE, 1)
        return round(score, 3), cut.is_table, -sum(pair.new.range.size for pair in pairs)

    @cached_property
    def _all_keys(self) -> _Keys:
        return _keys(self._olds)


def _share_kept(pairs: Sequence[Pair]) -> float:
    keys = [(set(pair.old.keys()), set(pair.new.keys())) for pair in pairs[:SAMPLE]]
    return sum(len(old & new) for old, new in keys) / max(sum(len(old) for old, _ in keys), 1)
