"""Pairs old sentences with those that they became, through splits, joins and another order."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.lines import common_runs
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range, Structure
from undrift.engine.judge.documents.facts import Fact, Sort, facts_in
from undrift.engine.judge.documents.lexicon import Lexicon, any_of, folded
from undrift.engine.text.tokens import has_substance
from undrift.engine.text.words import stems_of, words_of

# How many old and new sentences may become each other, and what each shape costs.
_SHAPES = {
    (1, 1): 0,
    (1, 0): 0.25,
    (0, 1): 0.2,
    (1, 2): 0.2,
    (2, 1): 0.25,
    (1, 3): 0.3,
    (3, 1): 0.4,
}
_WINDOW = 24
_SURELY_SAME = 0.6
_SAME_LENGTH = 0.6
# Aligning costs a millisecond a sentence. In a longer gap, paragraphs that are in step skip it.
_LONG_GAP = 300
_MAX_STRAYS = 300
_LIST_MARK = re.compile(r"(?:[-*+•]|\d+[.)]|\\item)\s")


@dataclass(eq=False)
class Sentence:
    """One sentence, or some that follow each other, without the space around it."""

    place: Place
    lexicon: Lexicon

    @property
    def text(self) -> str:
        return self.place.text

    @cached_property
    def plain(self) -> str:
        return folded(self.text)

    @cached_property
    def facts(self) -> list[Fact]:
        return facts_in(self.text, self.lexicon)

    @cached_property
    def negations(self) -> list[Range]:
        return [Range(*word.span()) for word in any_of(self.lexicon.negations).finditer(self.plain)]

    @cached_property
    def stems(self) -> set[str]:
        return content_stems(self.plain, self.lexicon)

    @cached_property
    def marks(self) -> frozenset[object]:
        """What it is recognised by, even in another language."""
        facts = (fact for fact in self.facts if fact.is_firm and fact.sort is not Sort.NAME)
        return frozenset([*(s[:4] for s in self.stems), *(k for fact in facts for k in fact.keys)])

    @cached_property
    def gap_before(self) -> str:
        return self.place.source.content[_gap_start(self.place) : self.place.range.start]

    @cached_property
    def opens_paragraph(self) -> bool:
        return self.gap_before.count("\n") > 1 or not self.place.range.start

    @property
    def is_list_item(self) -> bool:
        return _LIST_MARK.match(self.text) is not None

    def part(self, where: Range) -> Place:
        start = self.place.range.start
        return self.place.at(Range(start + where.start, start + where.end))


@dataclass(eq=False)
class Pair:
    """What some text became. One side is None if it came or went."""

    old: Sentence | None
    new: Sentence | None
    parts: list[Sentence] = field(default_factory=list)  # the old sentences, one by one
    before: Sentence | None = None  # the new sentence that a lost one would follow


def content_stems(plain: str, lexicon: Lexicon) -> set[str]:
    return stems_of(word for word in words_of(plain) if word not in lexicon.function_words)


def sentences_of(file: FilePair, structure: Structure, lexicon: Lexicon) -> list[Sentence]:
    atoms = structure.atoms(Range(0, len(structure.source.content)))
    places = (Place(file, structure, atom) for atom in atoms)
    return [Sentence(p.at(p.core), lexicon) for p in places if has_substance(p.text)]


def pair_sentences(olds: Sequence[Sentence], news: Sequence[Sentence]) -> Iterator[Pair]:
    """The pairs whose words differ, in the order of the old text. Each takes time."""
    keys = [["".join(s.text.split()) for s in side] for side in (olds, news)]
    gaps, i, j = [], 0, 0
    for a, b, length in (*common_runs(*keys), (len(olds), len(news), 0)):
        gaps.append((range(i, a), range(j, b)))
        i, j = a + length, b + length
    left, came = (Counter(keys[n][at] for gap in gaps for at in gap[n]) for n in (0, 1))
    moved = {key for key in left if left[key] == came[key]}
    for was, now in gaps:
        found = _pair_gap(
            [olds[at] for at in was if keys[0][at] not in moved],
            [news[at] for at in now if keys[1][at] not in moved],
        )
        last = news[now.start - 1] if now.start else None
        for pair in found:
            pair.before, last = last, pair.new or last
            yield pair


def likeness(old: frozenset[object], new: frozenset[object]) -> float:
    return 2 * len(old & new) / (len(old) + len(new) or 1)


def _pair_gap(olds: list[Sentence], news: list[Sentence]) -> Iterator[Pair]:
    growth = (1 + sum(len(s.text) for s in news)) / (1 + sum(len(s.text) for s in olds))
    # In a short gap, a change of length says more about a loss than about the new style.
    if len(olds) < 6:
        growth = (
            math.sqrt(growth) if olds and news and olds[0].lexicon is not news[0].lexicon else 1
        )
    i = j = 0
    while i < len(olds) or j < len(news):
        if len(olds) > _WINDOW and _is_in_step(olds[i : i + 2], news[j : j + 2]):
            yield Pair(olds[i], news[j], [olds[i]])
            i, j = i + 1, j + 1
            continue
        was, now = olds[i : i + _WINDOW], news[j : j + _WINDOW]
        if len(olds) > _LONG_GAP and (length := _paragraph_in_step(was, now, growth)):
            yield from (Pair(was[n], now[n], [was[n]]) for n in range(length))
            i, j = i + length, j + length
            continue
        is_last = i + _WINDOW >= len(olds) and j + _WINDOW >= len(news)
        found = list(_align(was, now, growth))
        for a, b in _uncrossed(found if is_last else found[: len(found) // 2]):
            yield Pair(_joined(a), _joined(b), a)
            i, j = i + len(a), j + len(b)


def _is_in_step(olds: list[Sentence], news: list[Sentence]) -> bool:
    """If two sentences in a row are plainly alike, the first needs no aligning."""
    alike = (likeness(a.marks, b.marks) >= _SURELY_SAME for a, b in zip(olds, news, strict=False))
    return sum(alike) == 2


def _paragraph_in_step(olds: list[Sentence], news: list[Sentence], growth: float) -> int:
    """How many sentences the paragraph has left, if all agree in length and digits."""
    for count, (old, new) in enumerate(zip(olds, news, strict=False)):
        if (
            old.opens_paragraph != new.opens_paragraph
            or _Stretch.of([old], growth).fit(_Stretch.of([new], 1)) < _SAME_LENGTH
            or sorted(filter(str.isdigit, old.text)) != sorted(filter(str.isdigit, new.text))
        ):
            break
        if count and old.opens_paragraph:
            return count
    return 0


class _Stretch(NamedTuple):
    """Sentences in a row, as the aligning sees them."""

    sentences: list[Sentence]
    marks: frozenset[object]
    size: float
    breaks: int  # between paragraphs

    @staticmethod
    def of(sentences: list[Sentence], growth: float) -> _Stretch:
        marks = frozenset[object]().union(*(s.marks for s in sentences))
        size = sum(len(s.text) for s in sentences) * growth + 10
        return _Stretch(sentences, marks, size, sum(s.opens_paragraph for s in sentences[1:]))

    def fit(self, other: _Stretch) -> float:
        return self.size / other.size if self.size < other.size else other.size / self.size


Bead = tuple[list[Sentence], list[Sentence]]


def _align(olds: list[Sentence], news: list[Sentence], growth: float) -> Iterator[Bead]:
    was, now = (
        [[_Stretch.of(side[at : at + n], scale) for n in range(4)] for at in range(len(side) + 1)]
        for side, scale in ((olds, growth), (news, 1))
    )
    best: dict[tuple[int, int], tuple[float, int, int]] = {(len(olds), len(news)): (0, 0, 0)}
    for i in reversed(range(len(olds) + 1)):
        for j in reversed(range(len(news) + 1)):
            if options := [
                (rest[0] + (_worth(was[i][a], now[j][b]) if a and b else 0) - cost, a, b)
                for (a, b), cost in _SHAPES.items()
                if (rest := best.get((i + a, j + b)))
            ]:
                best[i, j] = max(options)
    i = j = 0
    while (i, j) != (len(olds), len(news)):
        _, a, b = best[i, j]
        yield olds[i : i + a], news[j : j + b]
        i, j = i + a, j + b


def _worth(old: _Stretch, new: _Stretch) -> float:
    alike = likeness(old.marks, new.marks)
    worth = 1.5 * alike + 0.5 * (old.fit(new) - 0.7)
    worth += 0.15 if old.sentences[0].opens_paragraph == new.sentences[0].opens_paragraph else -0.15
    side, other = (old, new) if len(old.sentences) > 1 else (new, old)
    if len(side.sentences) > 1:
        worth -= 0.4 * side.breaks
        # A sentence that shares nothing has no place in a join that is otherwise plain.
        worth -= alike and alike * sum(s.marks.isdisjoint(other.marks) for s in side.sentences)
    return worth


def _uncrossed(beads: list[Bead]) -> list[Bead]:
    """Split the pairs in which a sentence has a far better partner elsewhere."""
    news = [new for _, side in beads for new in side]
    split: list[Bead] = []
    for was, now in beads:
        inside = max((likeness(a.marks, b.marks) for a in was for b in now), default=1)
        outside = (likeness(a.marks, b.marks) for a in was for b in news if b not in now)
        if len(was) == len(now) == 1 and max(outside, default=0) >= max(_SURELY_SAME, inside + 0.2):
            split += [(was, []), ([], now)]
        else:
            split.append((was, now))
    return split


def pair_strays(pairs: list[Pair]) -> list[Pair]:
    """Join the sentences that went in one place with those like them that came in another."""
    strays = [pair for pair in pairs if not pair.old][:_MAX_STRAYS]
    taken = set()
    for pair in pairs:
        if pair.old and not pair.new and strays:
            scores = [likeness(pair.old.marks, s.new.marks) if s.new else 0 for s in strays]
            if max(scores) >= _SURELY_SAME / 2:
                stray = strays.pop(scores.index(max(scores)))
                pair.new = stray.new
                taken.add(stray)
    return [pair for pair in pairs if pair not in taken]


def _joined(sentences: list[Sentence]) -> Sentence | None:
    if len(sentences) < 2:
        return sentences[0] if sentences else None
    first, last = sentences[0].place, sentences[-1].place
    return Sentence(first.at(Range(first.range.start, last.range.end)), sentences[0].lexicon)


def _gap_start(place: Place) -> int:
    start, content = place.range.start, place.source.content
    while start and content[start - 1].isspace():
        start -= 1
    return start
