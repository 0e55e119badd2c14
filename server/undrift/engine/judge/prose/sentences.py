"""Pairs each new sentence with the old ones that it says again.

Shared words pair them first, wherever they stand. The rest are paired by order and length, which
also works across languages.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from undrift.engine.collect import grouped
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range, Structure
from undrift.engine.judge.prose.facts import Fact, Sort, facts_in
from undrift.engine.text.tokens import WORD, has_substance
from undrift.engine.text.words import stems_of, words_of

# Facts are compared each with each. A longer sentence is text without punctuation.
_MAX_SENTENCE = 5000
# A word in more sentences than this does not tell which of them is meant.
_COMMON = 30
_ALIKE = 0.5
# How far from the diagonal the pairing by order looks.
_BAND = 12
# The cost of each step, by how many old and new sentences it takes.
_STEPS = {(1, 1): 0.0, (1, 0): 1.0, (0, 1): 1.0, (2, 1): 0.8, (1, 2): 0.6}
_WHOLE_WORD = re.compile(rf"{WORD.pattern}(?:['\u2019]\w+)?")


@dataclass(eq=False)
class Sentence:
    place: Place  # with the white space after it
    partners: list[Sentence] = field(default_factory=list)  # in the other version
    is_kept: bool = False  # both versions have it word for word

    @cached_property
    def text(self) -> str:
        return " ".join(self.place.text.split())

    @cached_property
    def words(self) -> list[Place]:
        """With what an apostrophe joins to them."""
        found = _WHOLE_WORD.finditer(self.place.source.content, *self.place.range)
        return [self.place.at(Range(*word.span())) for word in found]

    @cached_property
    def facts(self) -> list[Fact]:
        return facts_in(self.place) if len(self.text) <= _MAX_SENTENCE else []

    @cached_property
    def stems(self) -> set[str]:
        return stems_of(words_of(self.text))

    @cached_property
    def terms(self) -> set[Hashable]:
        stated = (fact for fact in self.facts if fact.sort is not Sort.NAME)
        return {*self.stems, *(min(fact.keys, key=str) for fact in stated)}

    @property
    def likeness_to_partners(self) -> float:
        """The share of its words and facts that they have too."""
        shared = set().union(*(self.terms & other.terms for other in self.partners))
        return len(shared) / max(len(self.terms), 1)

    @property
    def ends_line(self) -> bool:
        return self.place.text.endswith("\n")


def sentences_of(file: FilePair, version: Structure) -> list[Sentence]:
    atoms = version.atoms(Range(0, len(version.source.content)))
    places = (Place(file, version, atom) for atom in atoms)
    return [Sentence(place) for place in places if has_substance(place.text)]


def likeness(one: Sentence, other: Sentence) -> float:
    """The share of the shorter one's words and facts that the longer one has too."""
    return len(one.terms & other.terms) / max(min(len(one.terms), len(other.terms)), 1)


def pair_sentences(olds: Sequence[Sentence], news: Sequence[Sentence]) -> None:
    """Fills in `partners` and `is_kept`."""
    waiting = grouped(reversed(olds), lambda old: old.text)
    for new in news:
        if waiting.get(new.text):
            old = waiting[new.text].pop()
            old.is_kept = new.is_kept = True
            _link(old, new)
    changed_olds, changed_news = ([s for s in side if not s.is_kept] for side in (olds, news))
    if not changed_news:
        return
    for new, old in _most_alike(changed_news, changed_olds):
        _link(old, new)
    for old, new in _most_alike([old for old in changed_olds if not old.partners], changed_news):
        _link(old, new)
    for old_run, new_run in list(_gaps(olds, news)):
        _pair_in_order(old_run, new_run)
    _pair_leftovers(olds, news)


def _pair_leftovers(olds: Sequence[Sentence], news: Sequence[Sentence]) -> None:
    # Half of a sentence that was split may share only one word with it.
    for one, other in (*pairwise(news), *pairwise(news[::-1])):
        for old in other.partners[:1] if not one.partners and not other.is_kept else ():
            if one.terms & (old.terms - other.terms):
                _link(old, one)
    # A blank that was filled in, as in a catalogue of messages, renders the line above it.
    for above, old in pairwise(olds):
        for new in old.partners if old.text.endswith('""') and not old.is_kept else ():
            new.partners.append(above)
    # An added summary or table says again what still stands.
    for new, old in _most_alike([new for new in news if not new.partners], olds):
        new.partners.append(old)


def _link(old: Sentence, new: Sentence) -> None:
    old.partners.append(new)
    new.partners.append(old)


def _most_alike(
    seekers: Sequence[Sentence], others: Sequence[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    holders: dict[Hashable, list[int]] = {}
    for number, other in enumerate(others if seekers else ()):
        for term in other.terms:
            holders.setdefault(term, []).append(number)
    for seeker in seekers:
        found = (holders.get(term, ()) for term in seeker.terms)
        shared = Counter(
            number for numbers in found if len(numbers) <= _COMMON for number in numbers
        )
        if shared:
            best = min(shared, key=lambda n: (-shared[n], len(others[n].terms), n))
            if shared[best] > 1 and likeness(seeker, others[best]) >= _ALIKE:
                yield seeker, others[best]


def _gaps(
    olds: Sequence[Sentence], news: Sequence[Sentence]
) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Runs without partners that follow, or else precede, the same sentence on both sides."""
    new_runs = list(_runs(news))
    after = {above: run for above, run, _ in new_runs}
    before = {below: run for _, run, below in new_runs}
    taken = set()
    for above, run, below in _runs(olds):
        found = (
            *(after.get(partner) for partner in (above.partners if above else [None])),
            *(before.get(partner) for partner in (below.partners if below else [None])),
        )
        if other := next((each for each in found if each and each[0] not in taken), None):
            taken.add(other[0])
            yield run, other


def _runs(
    sentences: Sequence[Sentence],
) -> Iterator[tuple[Sentence | None, list[Sentence], Sentence | None]]:
    runs = [list(run) for _, run in groupby(sentences, lambda each: bool(each.partners))]
    for number, run in enumerate(runs):
        if not run[0].partners:
            above = runs[number - 1][-1] if number else None
            yield above, run, runs[number + 1][0] if number + 1 < len(runs) else None


def _pair_in_order(olds: Sequence[Sentence], news: Sequence[Sentence]) -> None:
    """The cheapest way through both runs, after Gale and Church (1993)."""
    growth = _length(news) / _length(olds) if min(len(olds), len(news)) > 3 else 1
    slope = len(news) / len(olds)
    best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0, 0, 0)}
    for i in range(len(olds) + 1):
        first, last = int((i - 1) * slope) - _BAND, int(i * slope) + _BAND
        for j in range(max(first, not i), min(last, len(news)) + 1):
            best[i, j] = min(
                (
                    best[i - a, j - b][0]
                    + cost
                    + _unlikeness(olds[i - a : i], news[j - b : j], growth),
                    a,
                    b,
                )
                for (a, b), cost in _STEPS.items()
                if (i - a, j - b) in best
            )
    i, j = len(olds), len(news)
    while i or j:
        _, a, b = best[i, j]
        for old in olds[i - a : i]:
            for new in news[j - b : j]:
                _link(old, new)
        i, j = i - a, j - b


def _unlikeness(olds: Sequence[Sentence], news: Sequence[Sentence], growth: float) -> float:
    if not olds or not news:
        return 0
    lengths = abs(math.log((_length(news) + 15) / (_length(olds) * growth + 15)))
    breaks = (olds[-1].ends_line != news[-1].ends_line) / 3
    breaks += sum(each.ends_line for each in (*olds[:-1], *news[:-1]))
    shared = max(likeness(old, new) for old in olds for new in news)
    return 2 * lengths + breaks - 2 * shared


def _length(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.text) for sentence in sentences)
