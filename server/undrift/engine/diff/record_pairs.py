"""Finds which record became which, among many thousands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from undrift.engine.diff.lines import common_runs, increasing
from undrift.engine.diff.model import FilePair
from undrift.engine.diff.records import Records, bare
from undrift.engine.text.tokens import has_substance

_SAMPLE = 200
_MAX_KEY_COLUMNS = 30
_STABLE_SHARE = 0.95
# Two records that have less than this in common are not the same record.
_MIN_AGREEMENT, _MUCH = 0.2, 0.55
# In a gap this small, a record that went may be the one that came, edited past knowing.
_SMALL_GAP = 8

_Value = TypeVar("_Value")
Pairs = list[tuple[int, int]]
Keys = tuple[Sequence[Hashable], Sequence[Hashable]]


@dataclass
class Pairing:
    stayed: Pairs = field(default_factory=list)  # they keep their order
    moved: Pairs = field(default_factory=list)
    gone: list[int] = field(default_factory=list)
    fresh: list[int] = field(default_factory=list)
    doubtful: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))


def pair_records(old: Records, new: Records) -> Pairing:
    """Within each file first, and then what is left across files."""
    pairing = Pairing()
    for file in old.of_file:
        _pair_within(pairing, old, new, file)
    keys = [old.keys[n] for n in pairing.gone], [new.keys[n] for n in pairing.fresh]
    across, pairing.gone, pairing.fresh = _by_key(pairing.gone, pairing.fresh, keys)
    pairing.moved += across
    return pairing


def spread(values: Sequence[_Value], size: int) -> list[_Value]:
    """An even sample, with the first and the last."""
    if len(values) <= size:
        return list(values)
    return [values[n * (len(values) - 1) // (size - 1)] for n in range(size)]


def _pair_within(pairing: Pairing, old: Records, new: Records, file: FilePair) -> None:
    olds, news = old.of_file[file], new.of_file[file]
    was, now = _best_keys(old, new, olds, news)
    in_order = _in_order(was, now)
    gone, fresh = list[int](), list[int]()
    for (a, b), (i, j) in pairwise([(-1, -1), *in_order, (len(was), len(now))]):
        if i - a > 1 or j - b > 1:
            gone += olds[a + 1 : i]
            fresh += news[b + 1 : j]
            if min(i - a, j - b) > 1 and max(i - a, j - b) <= _SMALL_GAP:
                pairing.doubtful[0].update(olds[a + 1 : i])
                pairing.doubtful[1].update(news[b + 1 : j])
    keys = [was[n - olds.start] for n in gone], [now[n - news.start] for n in fresh]
    moved, gone, fresh = _by_key(gone, fresh, keys)
    pairing.stayed += [(olds.start + i, news.start + j) for i, j in in_order]
    pairing.moved += moved
    pairing.gone += gone
    pairing.fresh += fresh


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


def _by_key(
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


def _best_keys(old: Records, new: Records, olds: range, news: range) -> Keys:
    """What to know the records by: whatever pairs those that have the most in common."""
    texts = old.keys[olds.start : olds.stop], new.keys[news.start : news.stop]
    shorter, longer = sorted(texts, key=len)
    if set(longer).issuperset(shorter) and 2 * len(set(shorter)) >= len(shorter):
        return texts
    in_step = [(range(len(olds)), range(len(news)))] * (len(olds) == len(news))
    if in_step and _is_in_step(old, new, olds, news):
        return in_step[0]
    options: list[Keys] = [texts, *_column_keys(old, new, olds, news), *in_step]
    scores = [_agreement(old, new, olds, news, keys) for keys in options]
    best = max(scores)
    if best < _MIN_AGREEMENT * min(len(olds) / max(len(news), 1), 1):
        return texts
    # Of near equals, a column also pairs the few records that were edited.
    order = [*range(1, len(options)), 0]
    return options[next(n for n in order if scores[n] >= 0.99 * best)]


def _is_in_step(old: Records, new: Records, olds: range, news: range) -> bool:
    """Whether a column without repeats is as it was, line for line, and so is much of the rest."""
    sample = spread(olds, _SAMPLE)
    return (
        any(
            len(set(old.column(sample, where))) == len(sample)
            and bare(old.column(sample, where)) == bare(new.column(spread(news, _SAMPLE), where))
            and bare(old.column(olds, where)) == bare(new.column(news, where))
            for where in _varying(old, olds)
        )
        and _agreement(old, new, olds, news, (range(len(olds)),) * 2) > _MUCH
    )


def _column_keys(old: Records, new: Records, olds: range, news: range) -> Iterator[Keys]:
    """Each column that kept its values and has no repeats, and all that kept theirs together."""
    was, now = _columns(old, olds), _columns(new, news)
    stable: list[tuple[list[str], list[str]]] = []
    for values, counts in was:
        for others, other_counts in now:
            few, many = (counts, other_counts)[:: 1 if len(olds) <= len(news) else -1]
            sample = spread(values if few is counts else others, _SAMPLE)
            if sum(min(many[v] / few[v], 1) for v in sample) >= _STABLE_SHARE * len(sample):
                stable.append((values, others))
                if len(counts) >= _STABLE_SHARE * len(values):
                    yield values, others
                break
    if stable:
        old_columns, new_columns = zip(*stable, strict=True)
        yield (
            list(map("\0".join, zip(*old_columns, strict=True))),
            list(map("\0".join, zip(*new_columns, strict=True))),
        )


def _columns(records: Records, rows: range) -> list[tuple[list[str], Counter[str]]]:
    columns = (bare(records.column(rows, where)) for where in _varying(records, rows))
    return [(column, Counter(column)) for column in columns]


def _varying(records: Records, rows: range) -> list[slice]:
    sample = spread(rows, _SAMPLE)
    width = min(sorted(map(len, records.parts(sample)))[len(sample) // 2 :], default=0)
    places = [slice(n, n + 1) for n in range(0, width, 2)]
    varying = [where for where in places if len(set(bare(records.column(sample, where)))) > 1]
    return varying[:_MAX_KEY_COLUMNS]


def _agreement(old: Records, new: Records, olds: range, news: range, keys: Keys) -> float:
    """How many of their values a sample of the new records share with those that they would be."""
    sample = spread(range(len(news)), _SAMPLE)
    wanted = {keys[1][n] for n in sample}
    was, now = ([n for n, key in enumerate(side) if key in wanted] for side in keys)
    pairs, _, _ = _by_key(was, now, ([keys[0][n] for n in was], [keys[1][n] for n in now]))
    origin = {j: i for i, j in pairs}
    values = [_values(new, news[n]) for n in sample]
    everywhere = set.intersection(*values[1:-1]) if values[2:] else set()
    shares = (
        len(own & _values(old, olds[origin[n]])) / len(own)
        for n, mine in zip(sample, values, strict=True)
        if n in origin and (own := mine - everywhere)
    )
    return sum(shares) / max(len(sample), 1)


def _values(records: Records, row: int) -> set[str]:
    return set(filter(has_substance, bare(records.parts([row])[0])))
