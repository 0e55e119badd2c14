"""Follows a passage of a reviewed text to the current text, so that only it has to be merged."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, compress, count
from operator import add, ne
from typing import NamedTuple

from undrift.engine.report.merge import PositionMap

# Lines beside a difference that are compared with it, since among equal lines it can slide.
MARGIN = 50
# How far from a change its landmarks are looked for.
REACH = 200


class Passage(NamedTuple):
    """A range of the old text, and what stands there now.

    It begins and ends with a landmark, a line that is unique and has stayed, or with the text.
    """

    start: int
    end: int
    inner_start: int  # less the landmarks
    inner_end: int
    now: str


class Passages:
    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self._old, self._new = old.split("\n"), new.split("\n")
        head, tail = shared_ends(self._old, self._new)
        self._head, self._tail = max(0, head - MARGIN), max(0, tail - MARGIN)

    def start(self, line: int, column: int) -> tuple[int, int]:
        """As `PositionMap.start`."""
        return self._follow(line, column, is_start=True)

    def end(self, line: int, column: int) -> tuple[int, int]:
        """As `PositionMap.end`."""
        return self._follow(line, column, is_start=False)

    def around(self, start: int, end: int) -> Passage | None:
        """The passage around these offsets of the old text, unless landmarks are too rare."""
        starts = self._starts
        first, last = (bisect_right(starts, offset) - 1 for offset in (start, end))
        above = self._landmark(range(first - 1, first - REACH, -1))
        below = self._landmark(range(last + 1, last + REACH))
        if not above or not below or above[1] >= below[1]:
            return None
        now = "\n".join(self._new[max(above[1], 0) : below[1] + 1])
        if below[0] < len(self._old):
            inner_end, end = starts[below[0]], starts[below[0] + 1] - 1
        else:
            inner_end = end = len(self.old)
        return Passage(starts[max(above[0], 0)], end, starts[above[0] + 1], inner_end, now)

    def _landmark(self, rows: range) -> tuple[int, int] | None:
        """Its row in either text. The ends of the texts count as landmarks."""
        for row in rows:
            if row < 0:
                return row, row
            if row >= len(self._old):
                return row, len(self._new)
            if self._counts[line := self._old[row]] == 1 and line.strip():
                new_row = self.start(row + 1, 0)[0] - 1
                if self._new[new_row] == line:
                    return row, new_row
        return None

    def _follow(self, line: int, column: int, *, is_start: bool) -> tuple[int, int]:
        if line <= self._head:
            return line, column
        if self._tail and line > len(self._old) - self._tail:
            return min(line, len(self._old)) + len(self._new) - len(self._old), column
        follow = self._middle.start if is_start else self._middle.end
        line, column = follow(line - self._head, column)
        return line + self._head, column

    @cached_property
    def _middle(self) -> PositionMap:
        sides = (rows[self._head : len(rows) - self._tail] for rows in (self._old, self._new))
        return PositionMap(*map("\n".join, sides))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *map(add, accumulate(map(len, self._old)), count(1))]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._old)


def shared_ends(one: list[str], other: list[str]) -> tuple[int, int]:
    """How many lines the two begin with, and how many more they end with."""
    shortest = min(len(one), len(other))
    head = _shared(one, other, shortest)
    return head, _shared(reversed(one), reversed(other), shortest - head)


def _shared(one: Iterable[str], other: Iterable[str], most: int) -> int:
    return min(most, next(compress(count(), map(ne, one, other)), most))
