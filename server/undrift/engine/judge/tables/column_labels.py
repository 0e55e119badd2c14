"""Learns from a sample what happened to a column of a large table, and labels all its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import NamedTuple

from undrift.engine.collect import spread
from undrift.engine.diff.bulks import Bulk, Column
from undrift.engine.diff.folding import MIN_FOLDED
from undrift.engine.diff.records import bare
from undrift.engine.judge.tables.transforms import SPELLINGS, Texts, Transform, best_transform
from undrift.engine.text.numbers import decimal_mark
from undrift.engine.text.tokens import TOKEN

MISFIT = "misfit"  # the label of a cell that follows no rule

_SAMPLE = 120
_MAX_RULES = 4
_MAX_SWAPS = 100
_MIN_SHARE = 0.25
# A rule that was applied this many times as often as it was not has left those cells behind.
_BEHIND = 4


class _Way(NamedTuple):
    label: Callable[[str, str], Hashable]  # None unless the cell changed in this way
    would_change: Callable[[str], object] = lambda _: False


def label_cells(
    asked: Collection[Decimal], own: Sequence[Bulk], spared: Sequence[Bulk], column: Column
) -> dict[Bulk, list[Hashable]]:
    """A label for each record of `own`, and of those `spared` that have a cell left behind."""
    cells = {
        b: list(
            zip(
                bare(b.old.column(b.olds, column.old)),
                bare(b.new.column(b.news, column.new)),
                strict=True,
            )
        )
        for b in own
    }
    counts = Counter(pair for pairs in cells.values() for pair in pairs if pair[0] != pair[1])
    known, ways = _label_pairs(asked, counts)
    still = {bulk: bare(bulk.old.column(bulk.olds, column.old)) for bulk in spared if ways}
    unchanged = Counter(
        was for pairs in cells.values() for was, now in pairs if ways and was == now
    )
    unchanged.update(chain.from_iterable(still.values()))
    behind = {value for way, times in ways for value in _left_behind(way, times, unchanged)}
    known.update({(value, value): MISFIT for value in behind})
    labels = {bulk: list(map(known.get, pairs)) for bulk, pairs in cells.items()}
    for bulk, texts in still.items() if behind else ():
        labels[bulk] = [MISFIT if text in behind else None for text in texts]
    return labels


def _label_pairs(
    asked: Collection[Decimal], counts: Counter[Texts]
) -> tuple[dict[Texts, Hashable], list[tuple[_Way, int]]]:
    """Also gives the ways in which cells changed, each with how often."""
    known: dict[Texts, Hashable] = {}
    ways: list[tuple[_Way, int]] = []
    rest, total = counts, counts.total()
    # What a rule leaves over is only a rule of its own if it is a fair part of the column.
    while len(ways) < _MAX_RULES and rest.total() >= max(MIN_FOLDED, total // 20):
        sample = spread(list(rest.elements()), _SAMPLE)
        options = _ways(asked, sample, rest)
        scores = {way: sum(way.label(*pair) is not None for pair in sample) for way in options}
        enough = max(0.9 * max(scores.values()), _MIN_SHARE * len(sample))
        if (way := next((way for way, score in scores.items() if score >= enough), None)) is None:
            break
        left = Counter[Texts]()
        for pair, times in rest.items():
            if (found := way.label(*pair)) is None:
                left[pair] = times
            else:
                known[pair] = len(ways), found
        ways.append((way, rest.total() - left.total()))
        rest = left
    return known | dict.fromkeys(rest, MISFIT), ways


def _left_behind(way: _Way, times: int, unchanged: Counter[str]) -> list[str]:
    due = list(islice(filter(way.would_change, unchanged), times // _BEHIND + 1))
    return due if _BEHIND * sum(unchanged[value] for value in due) <= times else []


def _ways(
    asked: Collection[Decimal], sample: Sequence[Texts], counts: Counter[Texts]
) -> Iterator[_Way]:
    """The plainest first."""
    mark = decimal_mark(" ".join(was for was, _ in sample))
    for spelling in SPELLINGS:
        pairs = [found for pair in sample for found in _changed_values(spelling, *pair)]
        for sort in sorted({sort for sort, _ in pairs}):
            own = [pair for other, pair in pairs if other == sort]
            if transform := best_transform(sort, own, asked, mark):
                yield _by_transform(transform, spelling)
    yield _Way(lambda was, now: was.casefold().split() == now.casefold().split() or None)
    if 2 * len({_swap(*pair) for pair in sample}) < len(sample) + _MAX_SWAPS // 2:
        yield _by_swaps(counts)
    ((usual, _),) = Counter(now for _, now in sample).most_common(1)
    yield _Way(lambda _, now: now == usual or None)


def _changed_values(spelling: re.Pattern[str], was: str, now: str) -> list[tuple[str, Texts]]:
    pairs = zip(spelling.finditer(was), spelling.finditer(now), strict=False)
    return [(old.lastgroup or "", (old[0], new[0])) for old, new in pairs if old[0] != new[0]]


def _by_transform(transform: Transform, spelling: re.Pattern[str]) -> _Way:
    def label(was: str, now: str) -> Hashable:
        """How many of the cell's values changed, and the text around them if that did too."""
        if transform.fits(was, now):
            return True
        changed = _changed_values(spelling, was, now)
        if not changed or not all(transform.fits(*pair) for _, pair in changed):
            return None
        return len(changed), _swap(spelling.sub("0", was), spelling.sub("0", now))

    def would_change(was: str) -> bool:
        values = (found[0] for found in spelling.finditer(was))
        return any(not transform.fits(value, value) and transform.apply(value) for value in values)

    return _Way(label, would_change)


def _by_swaps(counts: Counter[Texts]) -> _Way:
    """Some words became others, each mostly the same one."""
    swaps = {pair: _swap(*pair) for pair in counts}
    times = Counter[Texts]()
    for pair, swap in swaps.items():
        times[swap] += counts[pair]
    usual = {s[0]: s for s, often in reversed(times.most_common(_MAX_SWAPS)) if often >= MIN_FOLDED}
    words = "|".join(re.escape(word) for word in usual if word) or "(?!)"
    return _Way(
        lambda *pair: swaps[pair] if usual.get(swaps[pair][0]) == swaps[pair] else None,
        re.compile(rf"(?<!\w)(?:{words})(?!\w)").search,
    )


def _swap(was: str, now: str) -> Texts:
    """The tokens that went, and those that came."""
    old, new = (Counter(TOKEN.findall(text)) for text in (was, now))
    return " ".join(old - new), " ".join(new - old)
