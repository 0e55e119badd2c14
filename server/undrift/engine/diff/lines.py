"""Finds the lines of a file that stayed in place, so that only the rest needs a closer look."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from undrift.engine.formats.base import Range, Source
from undrift.engine.text.tokens import has_substance, indent_of

# A shorter line that matches on its own, such as `else:`, says little about alignment.
_TELLING_LENGTH = 14
# The exact common subsequence is quadratic. Two sides of 50,000 lines take about a second.
_MAX_EXACT_CELLS = 2_500_000_000
_WINDOW = 6000
_MAX_SLIDE = 100
_CLOSER = re.compile(r"\s*(end\s*$|END:|</)")


class Run(NamedTuple):
    """Consecutive lines that correspond."""

    old: int
    new: int
    length: int


class Gap(NamedTuple):
    old: range
    new: range


class Version:
    """One side's lines, and which of them are still free to be matched."""

    def __init__(self, source: Source) -> None:
        self.source, self.lines = source, source.lines
        self.keys, self.counts = source.keys, source.key_counts
        self.free = bytearray(b"\1") * len(self.lines)
        self.apart: set[int] = set()  # lines of units that the other version does not have
        self.aside: dict[int, tuple[bool, range]] = {}  # by first line: records that are not read

    def set_aside(self, lines: range, *, is_change: bool) -> None:
        """They are one change together, or else part of none."""
        self.take(lines.start, len(lines))
        self.aside[lines.start] = is_change, lines

    def take(self, first: int, length: int) -> None:
        self.free[first : first + length] = bytes(length)

    def is_open(self, line: int) -> bool:
        return bool(self.free[line]) and line not in self.apart

    def free_lines(self) -> Iterator[int]:
        line = self.free.find(1)
        while line >= 0:
            yield line
            line = self.free.find(1, line + 1)


class Alignment:
    """Runs of matching lines, in the same order on both sides."""

    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = Version(old), Version(new)
        self.runs: list[Run] = []
        self.skipped: list[Gap] = []  # records that changed where they stand, and are not read
        self.reformatted: set[Gap] = set()  # those of `skipped` that are each a change of layout

    def clear(self) -> None:
        self.runs = []
        for side in (self.old, self.new):
            side.free = bytearray(b"\1") * len(side.lines)

    def anchor(self) -> None:
        """Match the lines that occur once on each side, and then their neighbours."""
        self.clear()
        runs: list[Run] = []
        for run in self._unique_runs():
            if runs and runs[-1].old > run.old:
                twins = enumerate(map(self._twin, range(len(self.new.lines))))
                runs = _as_runs(increasing([(i, j) for j, i in twins if i is not None]))
                break
            runs.append(run)
        self.grow(runs)

    def skip(self, gaps: Sequence[Gap]) -> None:
        for old, new in gaps:
            self.old.take(old.start, len(old))
            self.new.take(new.start, len(new))
        self.skipped += gaps

    def set_reformatted(self, gaps: Sequence[Gap]) -> None:
        """Lines that were matched within them, or across one, no longer are."""
        old_bounds, new_bounds = (
            [line for gap in gaps for line in (gap[side].start, gap[side].stop)] for side in (0, 1)
        )

        def is_clear(i: int, j: int) -> bool:
            passed = bisect_right(old_bounds, i)
            return passed % 2 == 0 and passed == bisect_right(new_bounds, j)

        pairs = [(i + n, j + n) for i, j, length in self.runs for n in range(length)]
        self.clear()
        self.reformatted = set(gaps)
        self.skip(gaps)
        self.add(pair for pair in pairs if is_clear(*pair))

    def match_in_step(self) -> None:
        """Match each line with the one at its own number."""
        self.runs = []
        self._insert([Run(0, 0, len(self.old.lines))])

    def match_repeated(self) -> None:
        """Match the lines that occur more than once, gap by gap."""
        pairs: list[tuple[int, int]] = []
        for gap in self.two_sided_gaps():
            olds, news = (
                [n for n in lines if side.is_open(n) and has_substance(side.keys[n])]
                for side, lines in ((self.old, gap.old), (self.new, gap.new))
            )
            keys = [self.old.keys[n] for n in olds], [self.new.keys[n] for n in news]
            is_small = len(olds) * len(news) < _TELLING_LENGTH**3
            for i, j, length in common_runs(*keys):
                if not is_small or sum(map(len, keys[0][i : i + length])) >= _TELLING_LENGTH:
                    pairs += zip(olds[i : i + length], news[j : j + length], strict=True)
        self.add(pairs)

    def add(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Add pairs of lines that keep the order, and grow all runs over equal neighbours."""
        self.grow(_as_runs(pairs))

    def grow(self, runs: Sequence[Run]) -> None:
        self._insert(runs)
        grown = []
        for gap in self.two_sided_gaps():
            room = min(len(gap.old), len(gap.new))
            ahead = self._equal_steps(gap.old, gap.new, room)
            behind = self._equal_steps(gap.old[::-1], gap.new[::-1], room - ahead)
            grown += [
                Run(gap.old.start, gap.new.start, ahead),
                Run(gap.old.stop - behind, gap.new.stop - behind, behind),
            ]
        self._insert([run for run in grown if run.length])

    def gaps(self) -> list[Gap]:
        return [Gap(range(i, a), range(j, b)) for i, a, j, b in self._between() if i < a or j < b]

    def two_sided_gaps(self) -> list[Gap]:
        """Those with a free line on each side."""
        old, new = self.old.free, self.new.free
        return [
            Gap(range(i, a), range(j, b))
            for i, a, j, b in self._between()
            if i < a and j < b and old.find(1, i, a) >= 0 and new.find(1, j, b) >= 0
        ]

    def unequal_pairs(self) -> Iterator[tuple[int, int]]:
        """Matched lines that are not the same to the letter."""
        old, new = self.old.lines, self.new.lines
        for i, j, length in self.runs:
            if old[i : i + length] != new[j : j + length]:
                yield from ((i + n, j + n) for n in range(length) if old[i + n] != new[j + n])

    def differing_lines(self) -> list[Gap]:
        pairs = (Gap(range(i, i + 1), range(j, j + 1)) for i, j in self.unequal_pairs())
        return sorted((*self.gaps(), *pairs), key=lambda gap: (gap.old.start, gap.new.start))

    def differences(self) -> list[tuple[Range, Range]]:
        return sorted(map(self.ranges, self.differing_lines()))

    def ranges(self, gap: Gap) -> tuple[Range, Range]:
        return (
            self.old.source.of_lines(gap.old.start, gap.old.stop),
            self.new.source.of_lines(gap.new.start, gap.new.stop),
        )

    def slide(self) -> None:
        """Where a pure insertion or deletion could start on several lines, take the natural one.

        Of `b) f(a, b) f(a,` it makes `f(a, b)`. Runs grow downwards first, so gaps only slide up.
        """
        if self.skipped or self.old.aside or self.new.aside:
            return  # whole records were aligned
        for number, (run, below) in enumerate(zip(self.runs, self._followers(), strict=True)):
            run = self.runs[number]
            i, j = run.old + run.length, run.new + run.length
            if (below.old == i) == (below.new == j):
                continue
            side, first, stop = (
                (self.new, j, below.new) if below.old == i else (self.old, i, below.old)
            )
            steps = _best_slide(side, first, stop, min(run.length - 1, _MAX_SLIDE))
            if steps and number + 1 < len(self.runs):
                self.runs[number] = run._replace(length=run.length - steps)
                moved = Run(below.old - steps, below.new - steps, below.length + steps)
                self.runs[number + 1] = moved
                side.free[first - steps : first] = b"\1" * steps
                side.take(stop - steps, steps)

    def _twin(self, line: int) -> int | None:
        """The old line that a new one equals, if no other line on either side does."""
        old, new, key = self.old, self.new, self.new.keys[line]
        if old.counts.get(key) != 1 or new.counts[key] != 1 or not has_substance(key):
            return None
        twin = old.source.key_lines[key]
        return None if twin in old.apart or line in new.apart else twin

    def _unique_runs(self) -> Iterator[Run]:
        """Equal stretches from one twin to another. Most lines are only ever compared in bulk."""
        old, new, j = self.old, self.new, 0
        old_ends, new_ends = ([*sorted(side.apart), len(side.lines)] for side in (old, new))
        while j < len(new.lines):
            if (i := self._twin(j)) is None:
                j += 1
                continue
            room = min(
                old_ends[bisect_left(old_ends, i)] - i, new_ends[bisect_left(new_ends, j)] - j
            )
            length = equal = 1 + _equal_length(old.lines, i + 1, new.lines, j + 1, room - 1)
            while length > 1 and self._twin(j + length - 1) is None:
                length -= 1
            yield Run(i, j, length)
            j += equal

    def _between(self) -> Iterator[tuple[int, int, int, int]]:
        """The old lines and the new ones from each run to the next."""
        taken = [(i, i + length, j, j + length) for i, j, length in self.runs]
        if self.skipped:
            taken += [(old.start, old.stop, new.start, new.stop) for old, new in self.skipped]
            taken.sort()
        i = j = 0
        for a, old_stop, b, new_stop in taken:
            yield i, a, j, b
            i, j = old_stop, new_stop
        yield i, len(self.old.lines), j, len(self.new.lines)

    def _followers(self) -> list[Run]:
        end = Run(len(self.old.lines), len(self.new.lines), 0)
        if not self.runs or self.runs[-1].length:
            self.runs.append(end)
        return [*self.runs[1:], end]

    def _insert(self, runs: Sequence[Run]) -> None:
        if not runs:
            return
        for run in runs:
            self.old.take(run.old, run.length)
            self.new.take(run.new, run.length)
        merged: list[Run] = []
        for run in sorted((*self.runs, *runs)):
            last = merged[-1] if merged else None
            if last and (last.old + last.length, last.new + last.length) == run[:2]:
                merged[-1] = Run(last.old, last.new, last.length + run.length)
            else:
                merged.append(run)
        self.runs = merged

    def _equal_steps(self, olds: range, news: range, room: int) -> int:
        old, new = self.old, self.new
        for steps in range(room):
            i, j = olds[steps], news[steps]
            # A bracket or an `end` at another depth closes something else.
            respaced = old.keys[i] == new.keys[j] and len(old.keys[i]) > len("end")
            if not (old.lines[i] == new.lines[j] or respaced):
                return steps
            if not (old.is_open(i) and new.is_open(j)):
                return steps
        return room


def increasing(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest selection of pairs, given in the second's order, in which the first rises too."""
    firsts = [first for first, _ in pairs]
    if firsts == sorted(firsts):
        return list(pairs)
    tails: list[int] = []
    tail_indexes: list[int] = []
    previous = []
    for index, first in enumerate(firsts):
        length = bisect_left(tails, first)
        previous.append(tail_indexes[length - 1] if length else -1)
        if length < len(tails):
            tails[length], tail_indexes[length] = first, index
        else:
            tails.append(first)
            tail_indexes.append(index)
    chosen, index = [], tail_indexes[-1]
    while index >= 0:
        chosen.append(pairs[index])
        index = previous[index]
    return chosen[::-1]


def common_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Run]:
    """A longest common subsequence. In huge inputs, a match that lies far off may be missed."""
    if not old or not new:
        return []
    if len(old) * len(new) > _MAX_EXACT_CELLS:
        return list(_runs_by_window(old, new))
    ids: dict[Hashable, int] = {}
    a, b = ([ids.setdefault(key, len(ids)) for key in keys] for keys in (old, new))
    blocks = Indel.editops(a, b).as_matching_blocks()
    return [Run(block.a, block.b, block.size) for block in blocks if block.size]


def _runs_by_window(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Run]:
    """Only the first half of what a window shows is trusted. The next starts where that ends."""
    tail = _equal_length(old[::-1], 0, new[::-1], 0, min(len(old), len(new)))
    old_end, new_end, i, j = len(old) - tail, len(new) - tail, 0, 0
    while i < old_end and j < new_end:
        if length := _equal_length(old, i, new, j, min(old_end - i, new_end - j)):
            yield Run(i, j, length)
            i, j = i + length, j + length
            continue
        runs = common_runs(old[i : min(i + _WINDOW, old_end)], new[j : min(j + _WINDOW, new_end)])
        trusted = [run for run in runs if min(run.old, run.new) < _WINDOW // 2] or runs[:1]
        yield from (Run(i + a, j + b, length) for a, b, length in trusted)
        a, b, length = trusted[-1] if trusted else (0, 0, _WINDOW // 2)
        i, j = i + a + length, j + b + length
    yield from [Run(old_end, new_end, tail)] * (tail > 0)


def _equal_length(
    old: Sequence[Hashable], i: int, new: Sequence[Hashable], j: int, room: int
) -> int:
    """How many lines are the same from here on. Steps double while they hold, and then halve."""
    length, step = 0, 1
    while step := min(step, room - length):
        if old[i + length : i + length + step] == new[j + length : j + length + step]:
            length, step = length + step, step * 2
        else:
            room, step = length + step - 1, step // 2
    return length


def _as_runs(pairs: Iterable[tuple[int, int]]) -> list[Run]:
    runs = []
    first_old = first_new = length = 0
    for i, j in pairs:
        if i != first_old + length or j != first_new + length:
            runs.append(Run(first_old, first_new, length))
            first_old, first_new, length = i, j, 0
        length += 1
    return [run for run in (*runs, Run(first_old, first_new, length)) if run.length]


def _best_slide(side: Version, first: int, stop: int, room: int) -> int:
    lines, steps = side.lines, 0
    if not all(side.free[first:stop]):
        return 0
    while steps < room and lines[first - steps - 1] == lines[stop - steps - 1]:
        if stop - steps - 1 in side.apart or stop - steps <= first:
            break
        steps += 1
    return min(
        range(steps + 1), key=lambda n: _cut_cost(side, first - n) + _cut_cost(side, stop - n)
    )


def _cut_cost(side: Version, line: int) -> int:
    """How unnatural it is to cut above a line: best at little indentation, after a blank."""
    below = next((text for text in side.lines[line : line + 4] if text.strip()), "")
    closes = below.strip()[:1] in (")", "]", "}") or _CLOSER.match(below) is not None
    after_blank = line == 0 or not side.keys[line - 1]
    after_closer = line > 0 and _CLOSER.match(side.lines[line - 1]) is not None
    return 4 * len(indent_of(below)) + 40 * closes + (not after_blank and not after_closer)
