"""Pairs the lines or sentences of a gap with those that they became."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from rapidfuzz.distance import Indel

from undrift.engine.formats.base import Range, Role
from undrift.engine.text.tokens import TOKEN, WORD, has_substance

_ALIKE = 0.5
# Each cell costs about 3 microseconds. A larger gap is aligned in strips along its diagonal.
_MAX_CELLS = 10_000
_STRIP = 16
_MAX_JOINED = 40
# So many atoms come from one long line, and most of them are as they were.
_MANY = 1000
_MAX_COMPARED_TOKENS, _MAX_COMPARED_CHARACTERS = 2000, 20_000

_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
# The name says that it is the same value. Two calls of one function may be unrelated.
_LABEL = re.compile(r"(?:\w\]?\s*(?::?=|:|=>)|^return)\s*[a-z]?$")

_Item = TypeVar("_Item")


@dataclass(eq=False)
class Atom:
    range: Range
    text: str
    role: Role  # COMMENT if it is nothing else, STRING if it starts inside one
    body: str  # the text without a trailing comment
    apart: bool = False  # it must not be paired
    block: int | None = None  # it stands for a moved block
    is_data: bool = False
    key: str = ""  # the id of its row, or its key

    @cached_property
    def tokens(self) -> list[str]:
        return TOKEN.findall(self.body, 0, _MAX_COMPARED_CHARACTERS)[:_MAX_COMPARED_TOKENS]

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.body[:_MAX_COMPARED_CHARACTERS].lower())[:_MAX_COMPARED_TOKENS]

    @cached_property
    def head(self) -> str:
        return self.body.strip()[:500]

    @cached_property
    def frame(self) -> str | None:
        """A line of code without the text of its one string, if that is a named value."""
        parts = _STRING.split(self.head) if self.role is Role.BODY and not self.is_data else []
        return '""'.join(parts) if len(parts) == 2 and _LABEL.search(parts[0]) else None

    @cached_property
    def shape(self) -> list[str]:
        return ["0" if t[-1].isdigit() else "a" if t[-1].isalpha() else t for t in self.tokens]


@dataclass
class Segment:
    """Atoms that became each other. If `paired` is false, they only share a place."""

    old: list[Atom]
    new: list[Atom]
    paired: bool


def pair_atoms(olds: Sequence[Atom], news: Sequence[Atom]) -> list[Segment]:
    """Cover both sides, in order."""
    if min(len(olds), len(news)) <= _MANY:
        return _pair_atoms(olds, news)
    head = _equal_count(olds, news)
    tail = _equal_count(olds[head:][::-1], news[head:][::-1])
    i, j = len(olds) - tail, len(news) - tail
    segments = (
        Segment(list(olds[:head]), list(news[:head]), paired=True),
        *_pair_atoms(olds[head:i], news[head:j]),
        Segment(list(olds[i:]), list(news[j:]), paired=True),
    )
    return [segment for segment in segments if segment.old or segment.new]


def _equal_count(olds: Sequence[Atom], news: Sequence[Atom]) -> int:
    pairs = zip(olds, news, strict=False)
    equal = takewhile(lambda p: p[0].text == p[1].text and not (p[0].apart or p[1].apart), pairs)
    return sum(1 for _ in equal)


def _pair_atoms(olds: Sequence[Atom], news: Sequence[Atom]) -> list[Segment]:
    segments: list[Segment] = []
    i = j = 0
    for a, b in (*best_pairs(olds, news, _likeness), (len(olds), len(news))):
        if (a, b) != (i, j):
            between = Segment(list(olds[i:a]), list(news[j:b]), paired=False)
            between.paired = _is_one_rewrite(between)
            segments.append(between)
        if a < len(olds):
            segments.append(Segment([olds[a]], [news[b]], paired=True))
        i, j = a + 1, b + 1
    return _join_rewrapped(segments)


def best_pairs(
    olds: Sequence[_Item], news: Sequence[_Item], worth: Callable[[_Item, _Item], float]
) -> list[tuple[int, int]]:
    """The pairs of indexes, rising on both sides, that are worth most together."""
    if not olds or not news:
        return []
    if len(olds) * len(news) <= _MAX_CELLS:
        return _best_pairs(olds, news, worth)
    if len(olds) == len(news):
        in_step = [(n, n) for n in range(len(olds)) if worth(olds[n], news[n]) > 0]
        if len(in_step) > 0.98 * len(olds):
            return in_step
    pairs: list[tuple[int, int]] = []
    i = j = 0
    while i < len(olds) and j < len(news):
        strip = _best_pairs(olds[i : i + _STRIP], news[j : j + _STRIP], worth)
        kept = strip[: max(len(strip) * 3 // 4, 1)]
        pairs += [(i + a, j + b) for a, b in kept]
        steps = (kept[-1][0] + 1, kept[-1][1] + 1) if kept else (_STRIP, _STRIP)
        i, j = i + steps[0], j + steps[1]
    return pairs


def _best_pairs(
    olds: Sequence[_Item], news: Sequence[_Item], worth: Callable[[_Item, _Item], float]
) -> list[tuple[int, int]]:
    # best[i][j] is the worth of olds[i:] with news[j:], so that ties go to the earliest pair.
    best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
    paired = set()
    for i in reversed(range(len(olds))):
        row, below = best[i], best[i + 1]
        for j in reversed(range(len(news))):
            row[j] = max(row[j + 1], below[j])
            if (gain := worth(olds[i], news[j])) > 0 and gain + below[j + 1] >= row[j]:
                row[j] = gain + below[j + 1]
                paired.add((i, j))
    pairs, i, j = [], 0, 0
    while i < len(olds) and j < len(news):
        if (i, j) in paired:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i + 1][j] >= best[i][j + 1]:
            i += 1
        else:
            j += 1
    return pairs


def _likeness(old: Atom, new: Atom) -> float:
    if old.apart or new.apart or (old.role is Role.COMMENT) != (new.role is Role.COMMENT):
        return 0
    if not old.words or not new.words:
        return 0.2 * (old.text == new.text) + 0.05 * (old.tokens == new.tokens)
    words = Indel.normalized_similarity(old.words, new.words)
    if old.key and old.key == new.key:
        return max(_ALIKE, words) ** 2 + 0.05
    if old.frame and old.frame == new.frame:
        return max(_ALIKE, (words + Indel.normalized_similarity(old.head, new.head)) / 2) ** 2
    if words < 0.2 and old.shape != new.shape:
        return 0
    letters = Indel.normalized_similarity(old.head, new.head)
    likeness = (words + letters) / 2
    if (
        old.shape == new.shape
        and old.role is not Role.COMMENT
        and (len(old.shape) > len(old.words) or "0" in old.shape)
    ):
        likeness = max(likeness, _ALIKE + likeness / 4)
    elif _grew(old, new) or _grew(new, old):
        likeness = max(likeness, _ALIKE)
    return likeness**2 if likeness >= _ALIKE else 0


def _grew(short: Atom, long: Atom) -> bool:
    """Whether one is the other with words added."""
    added = len(long.words) - len(short.words)
    return len(short.words) > 1 and Indel.distance(short.words, long.words) == added


def _is_one_rewrite(segment: Segment) -> bool:
    """Whether the two sides are alike as a whole, although no single lines are."""
    if not segment.old or not segment.new or not _can_join(segment):
        return False
    old, new = _words(segment.old), _words(segment.new)
    if not old and not new:
        return _tokens(segment.old) == _tokens(segment.new)
    is_one_line = len(segment.old) == len(segment.new) == 1
    if is_one_line and segment.old[0].is_data and 0 < min(len(old), len(new)) <= 2:
        return True  # too short to be alike, but one value plainly took another's place
    return Indel.normalized_similarity(old, new) >= (_ALIKE if is_one_line else 0.6)


def _join_rewrapped(segments: list[Segment]) -> list[Segment]:
    """Join neighbours whose words crossed a line break."""
    joined: list[Segment] = []
    for segment in segments:
        last = joined[-1] if joined else None
        if last and last.paired and segment.paired and _words_cross(last, segment):
            last.old += segment.old
            last.new += segment.new
            continue
        if last and last.paired != segment.paired:
            pair, rest, end = (last, segment, 0) if last.paired else (segment, last, -1)
            _absorb(pair, rest, end)
            if not (last.old or last.new):
                joined.pop()
        if segment.old or segment.new:
            joined.append(segment)
    return joined


def _words_cross(first: Segment, second: Segment) -> bool:
    both = Segment(first.old + second.old, first.new + second.new, paired=True)
    if not _can_join(both) or not (_distance(first) and _distance(second)):
        return False
    ends_differ = first.old[-1].tokens[-1:] != first.new[-1].tokens[-1:]
    crossed = _distance(both) < _distance(first) + _distance(second)
    return crossed and ends_differ and second.old[0].tokens[:1] != second.new[0].tokens[:1]


def _absorb(pair: Segment, rest: Segment, end: int) -> None:
    """Move atoms from one end of `rest` into `pair`, while they hold what `pair` lacks."""
    for mine, spare in ((pair.old, rest.old), (pair.new, rest.new)):
        while spare and spare[end].tokens and (before := _distance(pair)):
            atom, place = spare[end], len(mine) if end == 0 else 0
            mine.insert(place, atom)
            is_bracket = not has_substance(atom.body)
            needed = 1 if is_bracket else 0.3 * len(atom.tokens)
            if not _can_join(pair) or before - _distance(pair) < needed:
                del mine[place]
                break
            del spare[end]


def _can_join(segment: Segment) -> bool:
    atoms = (*segment.old, *segment.new)
    if len(atoms) > _MAX_JOINED or any(atom.apart for atom in atoms):
        return False
    return len({atom.role is Role.COMMENT for atom in atoms if atom.tokens}) <= 1


def _distance(segment: Segment) -> int:
    return Indel.distance(_tokens(segment.old), _tokens(segment.new))


def _tokens(atoms: Sequence[Atom]) -> list[str]:
    """Comment marks are left out, because re-wrapping moves them."""
    return [t for atom in atoms for t in (atom.words if atom.role is Role.COMMENT else atom.tokens)]


def _words(atoms: Sequence[Atom]) -> list[str]:
    return [word for atom in atoms for word in atom.words]
