"""Which sheet, row and column of one version is which of another."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from undrift.engine.collect import spread
from undrift.engine.diff.lines import increasing
from undrift.engine.diff.record_pairs import Pairs, pair_records
from undrift.engine.office.excel.grid import Grid

_SAMPLE = 200
_MAX_KEY_COLUMNS = 30


class Axis:
    """Rows or columns, counted from 1. Those that both versions have are the survivors."""

    def __init__(self, pairs: Pairs, old_size: int, new_size: int) -> None:
        self.forward = {
            old + 1: new + 1 for old, new in _with_gaps_filled(pairs, old_size, new_size)
        }
        self.back = {new: old for old, new in self.forward.items()}
        self._olds, self._news = sorted(self.forward), sorted(self.back)
        self._old_size, self._new_size = old_size, new_size
        self.is_still = len(self.forward) == old_size and all(o == n for n, o in self.back.items())

    def follow(self, old: int) -> int | None:
        """None if it is gone."""
        if old > self._old_size:
            return old if self.is_still else old + self._new_size - self._old_size
        return self.forward.get(old)

    def first_from(self, old: int) -> int:
        """Where a range that started here starts now. A sort leaves ranges as they are."""
        rank = bisect_left(self._olds, old)
        return self._news[rank] if rank < len(self._news) else self.follow(old) or old

    def last_until(self, old: int) -> int:
        if old > self._old_size:
            return old if self.is_still else max(old, self._new_size)
        rank = bisect_right(self._olds, old)
        return self._news[rank - 1] if rank else 0

    def is_level(self, old: int, new: int) -> bool:
        """Whether as many survivors come up to the one as up to the other."""
        return bisect_right(self._olds, old) == bisect_right(self._news, new)

    def is_sorted_away(self, old: int) -> bool:
        return old in self.forward and self.forward[old] != self.first_from(old)


def pair_sheets(olds: Sequence[Grid], news: Sequence[Grid]) -> dict[int, int]:
    """By name, and those that were renamed by their values."""
    names = {grid.name.casefold(): n for n, grid in enumerate(news)}
    pairs = {i: names[name] for i, old in enumerate(olds) if (name := old.name.casefold()) in names}
    fresh = {j: _some_values(news[j]) for j in range(len(news)) if j not in pairs.values()}
    for i in (i for i in range(len(olds)) if i not in pairs):
        own = _some_values(olds[i])
        best = max(fresh, key=lambda j: len(own & fresh[j]), default=None)
        if best is not None and 2 * len(own & fresh[best]) >= len(own | fresh[best]):
            pairs[i] = best
            del fresh[best]
    return pairs


def pair_cells(old: Grid, new: Grid) -> tuple[Axis, Axis]:
    """The columns and the rows."""
    was, now = _Rows(old), _Rows(new)
    pairing = pair_records(was, now, range(len(old.rows)), range(len(new.rows)))
    rows = pairing.stayed + [(i, j) for i, j in pairing.moved if was.keys[i]]
    votes = Counter[tuple[int, int]]()
    for i, j in spread(rows, _SAMPLE):
        places = {value: n for n, value in enumerate(new.rows[j]) if value}
        for n, value in enumerate(old.rows[i]):
            if value in places:
                votes[n, n if new.cell(j + 1, n + 1) == value else places[value]] += 1
    columns: dict[int, int] = {}
    for (i, j), _ in votes.most_common():
        if i not in columns and j not in columns.values():
            columns[i] = j
    return (
        Axis(list(columns.items()), was.width, now.width),
        Axis(rows, len(old.rows), len(new.rows)),
    )


class _Rows:
    """For `pair_records`. Formulas depend on their place, so they do not count."""

    def __init__(self, grid: Grid) -> None:
        self._rows = grid.rows
        self.width = max(map(len, grid.rows), default=0)

    @cached_property
    def keys(self) -> Sequence[str]:
        return ["\t".join([cell for cell in row if cell[:1] != "="]) for row in self._rows]

    def columns(self, rows: range) -> list[list[str]]:
        columns = (
            [row[n] if n < len(row) else "" for row in self._rows]
            for n in range(min(self.width, _MAX_KEY_COLUMNS))
        )
        return [c for c in columns if len({v for v in spread(c, _SAMPLE)[1:] if v[:1] != "="}) > 1]

    def values(self, row: int) -> frozenset[str]:
        return frozenset(cell for cell in self._rows[row] if cell and cell[0] != "=")


def _with_gaps_filled(pairs: Pairs, old_size: int, new_size: int) -> Pairs:
    """Where as many went as came between two that stayed, they were edited in place."""
    olds, news = {old for old, _ in pairs}, {new for _, new in pairs}
    anchors = [(-1, -1), *increasing(sorted(pairs, key=lambda pair: pair[1])), (old_size, new_size)]
    filled = list(pairs)
    for (a, b), (i, j) in pairwise(anchors):
        if i - a > 1 and j - b > 1:
            gone = [n for n in range(a + 1, i) if n not in olds]
            fresh = [n for n in range(b + 1, j) if n not in news]
            is_end = (i, j) == anchors[-1]
            filled += zip(gone, fresh, strict=False) if is_end or len(gone) == len(fresh) else ()
    return filled


def _some_values(grid: Grid) -> set[str]:
    return {cell for row in grid.rows[:_SAMPLE] for cell in row if cell[:1] != "="}
