"""Finds where each stretch of the new words comes from, and what differs along the way.

Stretches may come from anywhere, in any order, and more than once. As in the alignment of genes,
rare words seed exact matches, and matches that follow each other on both sides form chains.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from undrift.engine.judge.trace.stream import Stream

# A seed is one word that the old text has once, or so many that it has only a few times.
_SEED_WORDS, _FEW = 3, 3
# A chain bridges no more words than this, and looks back over so many matches.
_MAX_GAP, _LOOK_BACK = 120, 20
# In matched words: what it costs to go on after a gap, and to go on somewhere else.
_GAP_COST, _COST_PER_WORD, _JUMP_COST = 0.5, 0.05, 3.0
# So many words at the end of a line are compared, although no match follows them.
_EDGE = 4
_DETOUR = 6  # matches


class Match(NamedTuple):
    new: int
    old: int
    size: int


class Difference(NamedTuple):
    """Old words, and the new ones that stand between the same neighbours. One may be empty."""

    old: range
    new: range


class Alignment:
    def __init__(self, old: Stream, new: Stream) -> None:
        self.old, self.new = old, new
        self.arrivals: dict[int, int] = {}  # where each old word is now
        self.origins: dict[int, int] = {}  # where each new word was
        matches = list(_without_detours(_best_path(sorted(_matches(old.keys, new.keys)))))
        self.jumps = sum(first.old > second.old for first, second in pairwise(matches))
        for match in matches:
            self._note(match)
        gaps = [gap for pair in pairwise([None, *matches, None]) for gap in self._gaps(*pair)]
        self.differences = [difference for gap in gaps for difference in self._compare(gap)]
        self.differences += self._left_behind()

    def _note(self, match: Match) -> None:
        olds, news = (range(start, start + match.size) for start in (match.old, match.new))
        self.arrivals.update(zip(olds, news, strict=True))
        self.origins.update(zip(news, olds, strict=True))

    def _left_behind(self) -> list[Difference]:
        """The old words between chains. They would follow the word that they followed before."""
        compared = {index for difference in self.differences for index in difference.old}
        rest = (
            i for i in range(len(self.old.keys)) if i not in self.arrivals and i not in compared
        )
        found = []
        for _, run in groupby(enumerate(filter(self.old.is_word, rest)), lambda n: n[1] - n[0]):
            words = [index for _, index in run]
            here = self.arrivals.get(words[0] - 1, -1) + 1 or self.arrivals.get(words[-1] + 1, 0)
            found.append(Difference(range(words[0], words[-1] + 1), range(here, here)))
        return found

    def _gaps(self, first: Match | None, second: Match | None) -> Iterator[Difference]:
        start = first.new + first.size if first else 0
        new = range(start, second.new if second else len(self.new.keys))
        if first and second and _is_near(first, second):
            old = range(first.old + first.size, second.old)
            went_elsewhere = sum(index in self.arrivals for index in old) > len(new) + _EDGE
            if self.old.is_one_part(old) and self.new.is_one_part(new) and not went_elsewhere:
                yield Difference(old, new)
                return
        if first:
            old_end = self.old.line_around(first.old + first.size - 1, _EDGE + 1).stop
            new_end = self.new.line_around(new.start - 1, _EDGE + 1).stop
            tail = Difference(range(first.old + first.size, old_end), range(new.start, new_end))
            if len(tail.old) == len(tail.new) <= min(_EDGE, len(new)):
                new = new[len(tail.new) :]
                yield tail
        if second:
            old_start = self.old.line_around(second.old, _EDGE + 1).start
            new_start = self.new.line_around(second.new, _EDGE + 1).start
            head = Difference(range(old_start, second.old), range(new_start, second.new))
            if len(head.old) == len(head.new) <= min(_EDGE, len(new)):
                yield head

    def _compare(self, gap: Difference) -> Iterator[Difference]:
        old, new = gap
        keys = self.old.keys[old.start : old.stop], self.new.keys[new.start : new.stop]
        i = j = 0
        for a, b, size in Levenshtein.opcodes(*keys).as_matching_blocks():
            if (a, b) != (i, j):
                yield from self._by_lines(old[i:a], new[j:b])
            self._note(Match(new.start + b, old.start + a, size))
            i, j = a + size, b + size

    def _by_lines(self, old: range, new: range) -> Iterator[Difference]:
        """Whole lines that went beside an edit are a difference of their own."""
        if new and len(old) > len(new) and self.old.starts_line(old.stop):
            cut = next((n for n in range(1, len(old)) if self.old.starts_line(old[n])), None)
            if cut and not any(map(self.new.starts_line, new)):
                yield Difference(old[:cut], new)
                old, new = old[cut:], new[len(new) :]
        yield Difference(old, new)


def _matches(old: Sequence[str], new: Sequence[str]) -> Iterator[Match]:
    seeds: dict[object, list[int]] = {}
    for index, key in enumerate(old):
        seeds.setdefault(key, []).append(index)
        seeds.setdefault(tuple(old[index : index + _SEED_WORDS]), []).append(index)
    reached: dict[int, int] = {}  # how far each diagonal has been matched
    for j, key in enumerate(new):
        alone, together = seeds.get(key, []), seeds.get(tuple(new[j : j + _SEED_WORDS]), [])
        for i in alone if len(alone) == 1 else together if len(together) <= _FEW else ():
            if reached.get(i - j, 0) > j:
                continue
            back, size = 0, 0
            while back < min(i, j) and old[i - back - 1] == new[j - back - 1]:
                back += 1
            while old[i + size] == new[j + size]:
                size += 1
            reached[i - j] = j + size
            yield Match(j - back, i - back, back + size)


def _best_path(matches: Sequence[Match]) -> list[Match]:
    """Those that cover the most new words with the fewest gaps and jumps, without overlaps."""
    scores: list[float] = []
    steps: list[tuple[int, Match]] = []  # the match before, and what is left of this one after it
    best = -1
    for number, match in enumerate(matches):
        score, step = match.size - _JUMP_COST, (-1, match)
        for earlier in dict.fromkeys([*range(max(number - _LOOK_BACK, 0), number), best]):
            if earlier >= 0:
                for rest, cost in _ways_on(steps[earlier][1], match):
                    if scores[earlier] + rest.size - cost > score:
                        score, step = scores[earlier] + rest.size - cost, (earlier, rest)
        scores.append(score)
        steps.append(step)
        best = number if best < 0 or score > scores[best] else best
    path = []
    while best >= 0:
        best, match = steps[best]
        path.append(match)
    return path[::-1]


def _without_detours(path: Sequence[Match]) -> Iterator[Match]:
    """A few words between two matches that are in step were edited there, and came from nowhere."""
    number = 0
    while number < len(path):
        yield (first := path[number])
        ahead = range(number + 2, min(number + _DETOUR, len(path)))
        number = next((n for n in ahead if _is_in_step(first, path[n])), number + 1)


def _is_in_step(first: Match, second: Match) -> bool:
    skipped = second.new - first.new - first.size
    drift = abs(second.old - first.old - second.new + first.new)
    return _is_near(first, second) and skipped <= 2 * _DETOUR and drift <= 2


def _ways_on(first: Match, second: Match) -> Iterator[tuple[Match, float]]:
    """What is left of the second match after a jump, and within the same chain, with the costs."""
    overlap = max(first.new + first.size - second.new, 0)
    if overlap >= second.size:
        return
    yield _without(second, overlap), _JUMP_COST
    overlap = max(first.old + first.size - second.old, overlap)
    if overlap < second.size and _is_near(first, rest := _without(second, overlap)):
        skipped = rest.old - first.old + rest.new - first.new - 2 * first.size
        yield rest, min(_GAP_COST + _COST_PER_WORD * skipped, _JUMP_COST - _GAP_COST)


def _without(match: Match, words: int) -> Match:
    return Match(match.new + words, match.old + words, match.size - words)


def _is_near(first: Match, second: Match) -> bool:
    gaps = second.old - first.old - first.size, second.new - first.new - first.size
    return min(gaps) >= 0 and max(gaps) <= _MAX_GAP
