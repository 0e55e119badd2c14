"""Learns from a sample what happened to a column of a large file, and checks every cell by that."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import sub
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.bulks import Bulk, Column
from undrift.engine.diff.folding import MIN_FOLDED
from undrift.engine.diff.record_pairs import spread
from undrift.engine.diff.records import bare
from undrift.engine.judge.documents.rules import Pair, Rule, best_rule
from undrift.engine.judge.documents.values import DECIMAL_COMMA, SPELLINGS
from undrift.engine.request.reader import Request

MISFIT = "misfit"  # the label of a cell that follows no rule

_SAMPLE = 120
_MAX_RULES = 4
_MAX_SWAPS = 100
_MIN_SHARE = 0.25
# A rule that was applied this many times as often as it was not has left those cells behind.
_BEHIND = 4
_SORTS = ("date", "time", "number")  # the groups of a spelling
_STEP = len(_SORTS) + 1
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?")


class _Way(NamedTuple):
    label: Callable[[str, str], Hashable]  # None unless the cell changed in this way
    would_change: Callable[[str], object] = lambda _: False


def label_cells(
    request: Request | None, own: Sequence[Bulk], spared: Sequence[Bulk], column: Column
) -> dict[Bulk, list[Hashable]]:
    """A label for each record of `own`, and of those `spared` that have a cell left behind."""
    raw = {b: (b.old.column(b.olds, column.old), b.new.column(b.news, column.new)) for b in own}
    values = {bulk: (bare(was), bare(now)) for bulk, (was, now) in raw.items()}
    if all(was == now for was, now in values.values()):
        return {bulk: _with_quotes([None] * len(bulk), *raw[bulk]) for bulk in own}
    cells = {bulk: list(zip(*sides, strict=True)) for bulk, sides in values.items()}
    if (copied := _copies(cells, column)) is not None:
        return copied
    counts = Counter(pair for pairs in cells.values() for pair in pairs if pair[0] != pair[1])
    known, ways = _label_pairs(request, counts)
    still = {bulk: bare(bulk.old.column(bulk.olds, column.old)) for bulk in spared if ways}
    unchanged = Counter(was for pairs in cells.values() for was, now in pairs if was == now)
    unchanged.update(chain.from_iterable(still.values()))
    behind = {value for way, times in ways for value in _left_behind(way, times, unchanged)}
    known.update({(value, value): MISFIT for value in behind})
    labels = {bulk: _with_quotes(list(map(known.get, cells[bulk])), *raw[bulk]) for bulk in own}
    for bulk, texts in still.items() if behind else ():
        labels[bulk] = [MISFIT if text in behind else None for text in texts]
    return labels


def _with_quotes(labels: list[Hashable], was: list[str], now: list[str]) -> list[Hashable]:
    """A cell that gained or lost other quotes than the rest stands out too."""
    gained = list(map(sub, map(str.count, now, repeat('"')), map(str.count, was, repeat('"'))))
    if len(set(gained)) == 1:
        return labels
    both = zip(labels, gained, strict=True)
    return [MISFIT if label is MISFIT else (label, more) for label, more in both]


def _copies(cells: dict[Bulk, list[Pair]], column: Column) -> dict[Bulk, list[Hashable]] | None:
    """Where the column now holds what another one held."""
    largest = max(cells, key=len)
    rows, sample = spread(largest.olds, _SAMPLE), spread(cells[largest], _SAMPLE)
    for number in range(0, len(largest.old.parts(rows[:1])[0]), 2):
        where = slice(number, number + 1)
        pairs = zip(bare(largest.old.column(rows, where)), sample, strict=True)
        if where != column.old and sum(other == now for other, (_, now) in pairs) > 0.9 * len(rows):
            return {
                bulk: [
                    None if other == now else MISFIT
                    for other, (_, now) in zip(
                        bare(bulk.old.column(bulk.olds, where)), own, strict=True
                    )
                ]
                for bulk, own in cells.items()
            }
    return None


def _label_pairs(
    request: Request | None, counts: Counter[Pair]
) -> tuple[dict[Pair, Hashable], list[tuple[_Way, int]]]:
    """Also gives the ways in which cells changed, each with how often."""
    known: dict[Pair, Hashable] = {}
    ways: list[tuple[_Way, int]] = []
    rest, total = counts, counts.total()
    # What a rule leaves over is only a rule of its own if it is a fair part of the column.
    while len(ways) < _MAX_RULES and rest.total() >= max(MIN_FOLDED, total // 20):
        sample = spread(list(rest.elements()), _SAMPLE)
        scores = {
            way: sum(way.label(*pair) is not None for pair in sample)
            for way in _ways(request, sample, rest)
        }
        enough = max(0.9 * max(scores.values()), _MIN_SHARE * len(sample))
        way = next((way for way, score in scores.items() if score >= enough), None)
        if way is None:
            break
        number, label, left = len(ways), way.label, Counter[Pair]()
        for pair, times in rest.items():
            if (found := label(*pair)) is None:
                left[pair] = times
            else:
                known[pair] = number, found
        ways.append((way, rest.total() - left.total()))
        rest = left
    return known | dict.fromkeys(rest, MISFIT), ways


def _left_behind(way: _Way, times: int, unchanged: Counter[str]) -> list[str]:
    due = list(islice(filter(way.would_change, unchanged), times // _BEHIND + 1))
    return due if _BEHIND * sum(unchanged[value] for value in due) <= times else []


def _ways(request: Request | None, sample: Sequence[Pair], counts: Counter[Pair]) -> Iterator[_Way]:
    """The plainest first."""
    has_commas = any(re.search(r"\d,\d", was + " " + now) for was, now in sample)
    for spelling in SPELLINGS[: 1 + 2 * has_commas]:
        cut = [(spelling.split(was), spelling.split(now)) for was, now in sample]
        for group, sort in enumerate(_SORTS, 1):
            pairs = [
                (was, now)
                for olds, news in cut
                for was, now in zip(olds[group::_STEP], news[group::_STEP], strict=False)
                if was and now and was != now
            ]
            asked = request.asked.numbers if request else ()
            mark = "," if spelling is DECIMAL_COMMA else "."
            if pairs and (rule := best_rule(sort, pairs, asked, mark)):
                yield _by_rule(rule, spelling, group)
    yield _Way(lambda was, now: was.casefold().split() == now.casefold().split() or None)
    if 2 * len({_swap(*pair) for pair in sample}) < len(sample) + _MAX_SWAPS // 2:
        yield _by_swaps(counts)
    ((usual, _),) = Counter(now for _, now in sample).most_common(1)
    yield _Way(lambda _, now: now == usual or None)


def _by_rule(rule: Rule, spelling: re.Pattern[str], group: int) -> _Way:
    is_plain = _PLAIN.fullmatch if spelling is SPELLINGS[0] and group == len(_SORTS) else None

    def label(was: str, now: str) -> Hashable:
        """Which of the cell's values changed, and the text around them if that did too."""
        if is_plain and is_plain(was) and is_plain(now):
            return True if rule.fits(was, now) else None
        olds, news = spelling.split(was), spelling.split(now)
        if len(olds) != len(news):
            return None
        changed = tuple(n for n in range(group, len(olds), _STEP) if olds[n] != news[n])
        if not changed or not all(
            olds[n] and news[n] and rule.fits(olds[n], news[n]) for n in changed
        ):
            return None
        for n in changed:
            olds[n] = news[n] = None
        return changed, olds != news and _swap(*("".join(filter(None, s)) for s in (olds, news)))

    def would_change(was: str) -> bool:
        values = filter(None, spelling.split(was)[group::_STEP])
        return any(not rule.fits(value, value) and rule.apply(value) for value in values)

    return _Way(label, would_change)


def _by_swaps(counts: Counter[Pair]) -> _Way:
    """Some words became others, each mostly the same one."""
    swaps = {pair: _swap(*pair) for pair in counts}
    times = Counter[Pair]()
    for pair, swap in swaps.items():
        times[swap] += counts[pair]
    usual: dict[str, Pair] = {}
    for swap, often in times.most_common(_MAX_SWAPS):
        if often >= MIN_FOLDED:
            usual.setdefault(swap[0], swap)
    words = "|".join(re.escape(word) for word in usual if word.strip()) or "(?!)"
    return _Way(
        lambda *pair: swaps[pair] if usual.get(swaps[pair][0]) == swaps[pair] else None,
        re.compile(rf"(?<!\w)(?:{words})(?!\w)").search,
    )


def _swap(was: str, now: str) -> Pair:
    """Both without the whole words that they start and end with alike."""
    head = Prefix.similarity(was, now)
    while (
        head and was[head - 1].isalnum() and (was[head : head + 1] + now[head : head + 1]).isalnum()
    ):
        head -= 1
    was, now = was[head:], now[head:]
    tail = Postfix.similarity(was, now)
    while (
        tail
        and was[-tail].isalnum()
        and (was[-tail - 1 : -tail] + now[-tail - 1 : -tail]).isalnum()
    ):
        tail -= 1
    return was[: len(was) - tail], now[: len(now) - tail]
