"""Matches lines that left one place with lines that arrived in another, across all files."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from undrift.engine.diff.lines import Alignment, Version, increasing
from undrift.engine.text.tokens import WORD, has_substance

# Shorter text turns up in two places by chance, unless the files are being rearranged anyway.
_MIN_UNIQUE_LENGTH = 24
_MIN_REPEATED_LENGTH = 60
_REARRANGED_SHARE = 0.7
_MAX_BRIDGE = 8  # changed lines that one moved block may hold in a row
_MAX_CANDIDATES = 6
_ALIKE = 0.7
_SHARED_WORDS = 0.6


class Line(NamedTuple):
    file: int
    number: int


class Move(NamedTuple):
    old_file: int
    old: range
    new_file: int
    new: range


class MoveFinder:
    def __init__(self, alignments: Sequence[Alignment], *, is_rearranged: bool) -> None:
        self._alignments = alignments
        self._olds = [alignment.old for alignment in alignments]
        self._news = [alignment.new for alignment in alignments]
        self.moves: list[Move] = []
        self._left, self._arrived = _free_by_key(self._olds), _free_by_key(self._news)
        left, arrived = (
            {key: len(lines) for key, lines in side.items() if has_substance(key)}
            for side in (self._left, self._arrived)
        )
        kept = sum(min(count, arrived.get(key, 0)) for key, count in left.items())
        self._is_rearranged = is_rearranged or kept >= _REARRANGED_SHARE * max(
            sum(left.values()), 1
        )

    def match_unique(self) -> None:
        for key, (arrived, *others) in self._arrived.items():
            left = self._left.get(key, ())
            if others or len(left) != 1 or not has_substance(key):
                continue
            if self._olds[left[0].file].counts[key] == self._news[arrived.file].counts[key] == 1:
                self._accept(self._grow(left[0], arrived), _MIN_UNIQUE_LENGTH)

    def match_repeated(self) -> None:
        left = {key: lines[::-1] for key, lines in _free_by_key(self._olds).items()}
        for arrived in _free(self._news):
            key = self._news[arrived.file].keys[arrived.number]
            candidates = left.get(key, []) if has_substance(key) else []
            while candidates and not self._olds[candidates[-1].file].free[candidates[-1].number]:
                candidates.pop()
            nearest = candidates[-_MAX_CANDIDATES:][::-1]
            grown = filter(None, (self._grow(candidate, arrived) for candidate in nearest))
            self._accept(max(grown, key=lambda m: len(m.new), default=None), _MIN_REPEATED_LENGTH)

    def match_edited(self) -> None:
        """Pair lines that changed by a word that only they share, such as a record's key."""
        if not all(any(1 in version.free for version in side) for side in (self._olds, self._news)):
            return
        in_gap: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        old_gaps, new_gaps = self._gap_numbers()
        elsewhere = []
        for left, arrived in self._alike_lines():
            if left.file == arrived.file and old_gaps[left] == new_gaps[arrived]:
                in_gap[left.file, old_gaps[left]].append((left.number, arrived.number))
            else:
                elsewhere.append((left, arrived))
        anchors: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (file, _), pairs in in_gap.items():
            ordered = increasing(pairs)
            crossing = sorted(set(pairs) - set(ordered))
            elsewhere += [(Line(file, i), Line(file, j)) for i, j in crossing]
            anchors[file] += ordered if crossing or len(pairs) > _MAX_BRIDGE**2 else []
        for left, arrived in elsewhere:
            if self._is_rearranged or not self._has_local_match(left, arrived):
                self._accept(self._grow(left, arrived), _MIN_UNIQUE_LENGTH)
        for file, pairs in anchors.items():
            old, new = self._olds[file], self._news[file]
            self._alignments[file].add(p for p in pairs if old.is_open(p[0]) and new.is_open(p[1]))

    def _alike_lines(self) -> Iterator[tuple[Line, Line]]:
        old_words, new_words = (
            {line: WORD.findall(side[line.file].keys[line.number]) for line in _free(side)}
            for side in (self._olds, self._news)
        )
        old_counts, new_counts = (
            Counter(word for words in side.values() for word in set(words))
            for side in (old_words, new_words)
        )
        holder = {word: line for line, words in old_words.items() for word in words}
        taken = set()
        for arrived, words in new_words.items():
            votes = Counter(holder[w] for w in words if old_counts[w] == new_counts[w] == 1)
            for left, _ in votes.most_common(1):
                shared = Indel.normalized_similarity(old_words[left], words)
                is_alike = shared >= _SHARED_WORDS and len(words) > 2
                has_key = self._is_rearranged and shared >= 0.5 and old_words[left][0] == words[0]
                if left not in taken and (is_alike or has_key):
                    taken.add(left)
                    yield left, arrived

    def _gap_numbers(self) -> tuple[dict[Line, int], dict[Line, int]]:
        self._gaps = [alignment.gaps() for alignment in self._alignments]
        old_stops = [[gap.old.stop for gap in gaps] for gaps in self._gaps]
        new_stops = [[gap.new.stop for gap in gaps] for gaps in self._gaps]
        old, new = (
            {line: bisect_right(stops[line.file], line.number) for line in _free(side)}
            for side, stops in ((self._olds, old_stops), (self._news, new_stops))
        )
        self._gap_of = old, new
        return old, new

    def _has_local_match(self, left: Line, arrived: Line) -> bool:
        """Whether either line is explained nearly as well as an edit in place."""
        was, now = (
            self._olds[left.file].keys[left.number],
            self._news[arrived.file].keys[arrived.number],
        )
        moved = Indel.normalized_similarity(was, now)
        replacing = self._gaps[left.file][self._gap_of[0][left]].new[:_MAX_BRIDGE]
        replaced = self._gaps[arrived.file][self._gap_of[1][arrived]].old[:_MAX_BRIDGE]
        rivals = [(was, self._news[left.file].keys[n]) for n in replacing]
        rivals += [(self._olds[arrived.file].keys[n], now) for n in replaced]
        return any(
            Indel.normalized_similarity(*rival) > moved - 0.2
            for rival in rivals
            if rival != (was, now)
        )

    def _grow(self, left: Line, arrived: Line) -> Move | None:
        old, new = self._olds[left.file], self._news[arrived.file]
        i, j = left.number, arrived.number
        if not (old.free[i] and new.free[j]):
            return None
        last_i, last_j = self._reach(old, new, i, j, 1)
        first_i, first_j = self._reach(old, new, i, j, -1)
        return Move(left.file, range(first_i, last_i + 1), arrived.file, range(first_j, last_j + 1))

    def _reach(self, old: Version, new: Version, i: int, j: int, step: int) -> tuple[int, int]:
        """Follow a moved block in one direction, across the few lines that changed inside it."""
        while _is_free(old, i + step) and _is_free(new, j + step):
            if old.keys[i + step] == new.keys[j + step]:
                i, j = i + step, j + step
                continue
            olds = _bridge(old, i, step, self._arrived)
            news = _bridge(new, j, step, self._left)
            meetings = [
                (abs(a - i) + abs(b - j), a, b)
                for a in olds
                for b in news
                if old.keys[a] == new.keys[b] and has_substance(old.keys[a])
            ]
            if meetings:
                _, i, j = min(meetings)
            elif self._was_edited(old.keys[i + step], new.keys[j + step]):
                i, j = i + step, j + step
            else:
                break
        return i, j

    def _was_edited(self, was: str, now: str) -> bool:
        orphans = was not in self._arrived and now not in self._left
        if not orphans or Indel.normalized_similarity(was, now) < _ALIKE:
            return False
        return Indel.normalized_similarity(WORD.findall(was), WORD.findall(now)) >= 0.5

    def _accept(self, move: Move | None, min_length: int) -> None:
        if move is None:
            return
        old, new = self._olds[move.old_file], self._news[move.new_file]
        length = sum(len(new.keys[line]) for line in move.new)
        if length >= min_length or self._is_rearranged:
            old.take(move.old.start, len(move.old))
            new.take(move.new.start, len(move.new))
            self.moves.append(move)


def _free(versions: Sequence[Version]) -> Iterator[Line]:
    for file, version in enumerate(versions):
        yield from (Line(file, number) for number in version.free_lines())


def _free_by_key(versions: Sequence[Version]) -> dict[str, list[Line]]:
    lines: dict[str, list[Line]] = {}
    for line in _free(versions):
        lines.setdefault(versions[line.file].keys[line.number], []).append(line)
    return lines


def _is_free(version: Version, line: int) -> bool:
    return 0 <= line < len(version.free) and bool(version.free[line])


def _bridge(version: Version, line: int, step: int, other_side: dict[str, list[Line]]) -> list[int]:
    """The next free lines, up to and including the first that has a twin on the other side."""
    lines: list[int] = []
    while len(lines) <= _MAX_BRIDGE and _is_free(version, line := line + step):
        lines.append(line)
        if version.keys[line] in other_side and has_substance(version.keys[line]):
            break
    return lines
