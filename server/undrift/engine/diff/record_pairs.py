"""The one pairing of records: by a key where there are many, and the rest by their rare values."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Protocol

from undrift.engine.collect import spread
from undrift.engine.diff.lines import common_runs, increasing

_SAMPLE = 200
# Comparing a record with the others by its values takes about 50 microseconds.
_FEW, _MAX_COMPARED = 300, 5000
_EDITED = 20  # so few records are paired sooner by their values than by a key
_STABLE_SHARE = 0.95
_MIN_AGREEMENT, _MUCH = 0.2, 0.55  # shares of the values that paired records have in common
_RAREST_VALUES, _MAX_CANDIDATES = 4, 12
_MIN_LIKENESS = 0.45

Pairs = list[tuple[int, int]]
Keys = tuple[Sequence[Hashable], Sequence[Hashable]]


class Rows(Protocol):
    """The records of one version, by their numbers."""

    @property
    def keys(self) -> Sequence[str]:
        """Their texts, without what depends on their place in a list."""

    def columns(self, rows: range) -> list[list[str]]:
        """Those in which the values vary."""

    def values(self, row: int) -> frozenset[str]: ...


@dataclass
class Pairing:
    stayed: Pairs = field(default_factory=list)  # they keep their order
    moved: Pairs = field(default_factory=list)
    gone: list[int] = field(default_factory=list)
    fresh: list[int] = field(default_factory=list)


def pair_records(old: Rows, new: Rows, olds: range, news: range) -> Pairing:
    was, now = _best_keys(old, new, olds, news)
    in_order = _in_order(was, now)
    gone, fresh = list[int](), list[int]()
    for (a, b), (i, j) in pairwise([(-1, -1), *in_order, (len(was), len(now))]):
        if i - a > 1 or j - b > 1:
            gone += olds[a + 1 : i]
            fresh += news[b + 1 : j]
    keys = [was[n - olds.start] for n in gone], [now[n - news.start] for n in fresh]
    moved, gone, fresh = pair_by_key(gone, fresh, keys)
    stayed = [(olds.start + i, news.start + j) for i, j in in_order]
    if not 0 < min(len(gone), len(fresh)) <= _MAX_COMPARED:
        return Pairing(stayed, moved, gone, fresh)
    arrived = {new.keys[j] for _, j in stayed + moved}
    unknown = [j for j in fresh if new.keys[j] not in arrived]  # the others are second copies
    alike = _Likeness(old, new, gone, unknown, spread(stayed + moved, _FEW)).pairs()
    if alike:
        pairs = sorted(stayed + moved + alike, key=lambda pair: pair[1])
        stayed = increasing(pairs)
        moved = sorted(set(pairs).difference(stayed), key=lambda pair: pair[1])
    gone = sorted(set(gone).difference(i for i, _ in alike))
    return Pairing(stayed, moved, gone, sorted(set(fresh).difference(j for _, j in alike)))


def pair_by_key(
    olds: Sequence[int], news: Sequence[int], keys: Keys
) -> tuple[Pairs, list[int], list[int]]:
    """Records with one key are paired in their order. Also gives those left on either side."""
    waiting: dict[Hashable, list[int]] = {}
    for row, key in zip(olds[::-1], keys[0][::-1], strict=True):
        waiting.setdefault(key, []).append(row)
    pairs, fresh = [], []
    for row, key in zip(news, keys[1], strict=True):
        if rows := waiting.get(key):
            pairs.append((rows.pop(), row))
        else:
            fresh.append(row)
    return pairs, sorted(row for rows in waiting.values() for row in rows), fresh


def _in_order(was: Sequence[Hashable], now: Sequence[Hashable]) -> Pairs:
    """Keys that each side has once, and then the others between them."""
    if was == now:
        return [(n, n) for n in range(len(was))]
    position = dict(zip(was, range(len(was)), strict=True))
    if len(position) == len(was) and len(set(now)) == len(now):
        return increasing([(i, j) for j, i in enumerate(map(position.get, now)) if i is not None])
    old_counts, new_counts = Counter(was), Counter(now)
    position = {key: n for key, n in position.items() if old_counts[key] == 1}
    anchors = increasing(
        [
            (position[key], n)
            for n, key in enumerate(now)
            if key in position and new_counts[key] == 1
        ]
    )
    between = [
        (a + 1 + x + n, b + 1 + y + n)
        for (a, b), (i, j) in pairwise([(-1, -1), *anchors, (len(was), len(now))])
        if i - a > 1 and j - b > 1
        for x, y, length in common_runs(was[a + 1 : i], now[b + 1 : j])
        for n in range(length)
    ]
    return sorted(anchors + between)


def _best_keys(old: Rows, new: Rows, olds: range, news: range) -> Keys:
    """What to know the records by: whatever pairs those that have the most in common."""
    texts = old.keys[olds.start : olds.stop], new.keys[news.start : news.stop]
    shorter, longer = sorted(texts, key=len)
    distinct = set(shorter)
    are_texts_kept = len(distinct.difference(longer)) < _EDITED and 2 * len(distinct) >= len(
        shorter
    )
    if len(shorter) <= _FEW or are_texts_kept:
        return texts
    best: Keys = texts
    best_score = _MIN_AGREEMENT * min(len(olds) / len(news), 1)
    # A column comes first, since it also pairs the few records that were edited.
    for keys in chain(_column_keys(old.columns(olds), new.columns(news)), [texts]):
        score = _agreement(old, new, olds, news, keys)
        if 0.99 * score > best_score:
            best, best_score = keys, score
        if score > _MUCH and keys[0] == keys[1]:
            break
    return best


def _column_keys(was: Sequence[list[str]], now: Sequence[list[str]]) -> Iterator[Keys]:
    """Each column that kept its values and has no repeats, and all that kept theirs together."""
    stable: list[tuple[list[str], list[str]]] = []
    counted = [(column, Counter(column)) for column in now]
    for values in was:
        counts = Counter(values)
        for others, other_counts in counted:
            is_shorter = len(values) <= len(others)
            few, many = (counts, other_counts) if is_shorter else (other_counts, counts)
            sample = spread(values if is_shorter else others, _SAMPLE)
            if sum(min(many[v] / few[v], 1) for v in sample) >= _STABLE_SHARE * len(sample):
                stable.append((values, others))
                if len(counts) >= _STABLE_SHARE * len(values):
                    yield values, others
                break
    if stable:
        old_columns, new_columns = zip(*stable, strict=True)
        yield list(zip(*old_columns, strict=True)), list(zip(*new_columns, strict=True))


def _agreement(old: Rows, new: Rows, olds: range, news: range, keys: Keys) -> float:
    """How many of their values a sample of the new records share with those that they would be."""
    sample = spread(range(len(news)), _SAMPLE)
    wanted = {keys[1][n] for n in sample}
    was, now = ([n for n, key in enumerate(side) if key in wanted] for side in keys)
    pairs, _, _ = pair_by_key(was, now, ([keys[0][n] for n in was], [keys[1][n] for n in now]))
    origin = {j: i for i, j in pairs}
    values = [new.values(news[n]) for n in sample]
    everywhere = frozenset.intersection(*values[1:-1])
    shares = (
        len(own & old.values(olds[origin[n]])) / len(own)
        for n, mine in zip(sample, values, strict=True)
        if n in origin and (own := mine - everywhere)
    )
    return sum(shares) / len(sample)


class _Likeness:
    """Pairs records by the values that they share. Some that are paired show which are rare."""

    def __init__(
        self, old: Rows, new: Rows, gone: Sequence[int], fresh: Sequence[int], paired: Pairs
    ) -> None:
        self._olds = {row: old.values(row) for row in gone}
        self._news = {row: new.values(row) for row in fresh}
        every_old = [*self._olds.values(), *(old.values(i) for i, _ in paired)]
        every_new = [*self._news.values(), *(new.values(j) for _, j in paired)]
        self._counts = Counter(value for values in every_old for value in values)
        self._shared = frozenset(self._counts).intersection(frozenset().union(*every_new))

    def pairs(self) -> Pairs:
        """Those that agree in all values that both sides have come first, in their order."""
        was, now = ([self._key(side, row) for row in side] for side in (self._olds, self._news))
        pairs, gone, fresh = pair_by_key(list(self._olds), list(self._news), (was, now))
        left, right = set(gone), set(fresh)
        for _, _, i, j in sorted(self._offers(gone, fresh)):
            if i in left and j in right:
                pairs.append((i, j))
                left.remove(i)
                right.remove(j)
        return pairs

    def _key(self, side: dict[int, frozenset[str]], row: int) -> Hashable:
        common = side[row] & self._shared
        return common if 2 * len(common) > len(side[row]) else object()

    def _offers(
        self, gone: Sequence[int], fresh: Sequence[int]
    ) -> Iterator[tuple[float, int, int, int]]:
        holders = defaultdict(list)
        for i in gone:
            for value in self._olds[i] & self._shared:
                holders[value].append(i)
        for j in fresh:
            rarest = sorted(self._news[j] & holders.keys(), key=lambda v: (len(holders[v]), v))
            for i in {i for v in rarest[:_RAREST_VALUES] for i in holders[v][:_MAX_CANDIDATES]}:
                if likeness := self._of(self._olds[i], self._news[j]):
                    yield -round(likeness, 6), abs(i - j), i, j

    def _of(self, old: frozenset[str], new: frozenset[str]) -> float:
        """0 unless they are alike enough. Sharing a status or a year is not."""
        common, own = old & new, (old | new) & self._shared
        if 2 * len(common) < len(old) and min(map(self._counts.__getitem__, common)) > 1:
            return 0
        likeness = self._weight(common) / self._weight(own)
        return likeness if likeness >= _MIN_LIKENESS * (0.6 if len(common) > 2 else 1) else 0

    def _weight(self, values: frozenset[str]) -> float:
        return float(sum(self._counts[value] ** -0.5 for value in values))
