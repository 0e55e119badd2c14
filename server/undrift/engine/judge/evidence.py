"""How strongly the request points at an item: by its own words, its line, its symbol or its file."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from undrift.engine.diff.model import Change, Diff, Op, Place
from undrift.engine.judge.items import Item
from undrift.engine.judge.request import Request
from undrift.engine.judge.terms import fold, is_identifier, number_of, stems, stems_of, words_of
from undrift.engine.structure.base import Range, Unit
from undrift.engine.structure.tokens import is_name

_NEAR_LINES = 3
_MAX_CHANGES = 200
_MAX_TEXT = 20_000
# A request says "5 minutes" or "20%" where the file has 300 or 0.2.
_UNIT_FACTORS = [
    Decimal(n)
    for n in ("1", "60", "1000", "1024", "3600", "60000", "86400", "1048576", "0.01", "0.001")
]


class Lexicon:
    """How common each word is in the touched files. A rare word says more than a common one."""

    def __init__(self, diff: Diff) -> None:
        self._old = [_counts(file.old.source.content) for file in diff.files]
        self._cache: dict[str, int] = {}
        if len(self._old) > 4:
            self._old = [
                (_total(words for words, _ in self._old), _total(parts for _, parts in self._old))
            ]
        self._removed = Counter(
            word
            for change in diff.changes
            if change.op is not Op.MOVE
            for word in words_of(change.old.text)
        )

    def before(self, word: str) -> int:
        return sum(words[word] for words, _ in self._old)

    def untouched(self, word: str) -> int:
        """How often a word stands in text that did not change."""
        return max(self.before(word) - self._removed[word], 0)

    def stem_rarity(self, stem: str) -> float:
        return rarity(sum(parts[stem] for _, parts in self._old) / 2)


def rarity(occurrences: float) -> float:
    return 1 / (1 + math.log1p(occurrences) ** 2 / 4)


@lru_cache(maxsize=8)
def _counts(content: str) -> tuple[Counter[str], Counter[str]]:
    words = Counter(words_of(content))
    parts: Counter[str] = Counter()
    for word, occurrences in words.items():
        for stem in stems(word) if is_name(word) else ():
            parts[stem] += occurrences
    return words, parts


def _total(counters: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return total


class Profile:
    """The words in and around an item."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.changes: Sequence[Change] = item.substance[:_MAX_CHANGES]
        self.removed = _words(change.old.text for change in self.changes)
        self.added = _words(change.new.text for change in self.changes)
        self.own = self.removed | self.added

    @cached_property
    def line(self) -> set[str]:
        """The unchanged words on its lines."""
        return _words(c.site.new.text for c in self.changes if c.site) - self.own

    @cached_property
    def nearby(self) -> set[str]:
        return _words(_surrounding(change.new) for change in self.changes[:20])

    @cached_property
    def units(self) -> list[Unit]:
        """The innermost unit around or in each change."""
        found = (
            change.whole_unit or next(reversed(change.main.units), None) for change in self.changes
        )
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def names(self) -> set[str]:
        return _words(unit.name for unit in self.units)

    @cached_property
    def outer_names(self) -> set[str]:
        return _words(unit.name for change in self.changes for unit in change.main.units)

    @cached_property
    def size(self) -> int:
        return sum(len(change.old.tokens) + len(change.new.tokens) for change in self.changes)


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_of(text[:_MAX_TEXT])}


def _surrounding(place: Place) -> str:
    source, lines = place.source, place.lines
    above = source.of_lines(max(lines.start - _NEAR_LINES, 0), lines.start)
    below = source.of_lines(lines.stop, lines.stop + _NEAR_LINES)
    return source[Range(max(above.start, above.end - 1000), above.end)] + source[below][:1000]


@dataclass(frozen=True)
class Evidence:
    """Each part is from 0 to 1."""

    own: dict[str, float]  # the request's terms in the changed text, each with its weight
    line: dict[str, float]
    symbol: dict[str, float]
    nearby: float
    file: float
    spellings: Mapping[str, str]  # each stem as the request spells it

    @property
    def mentioned(self) -> list[str]:
        """The request's words that point here, the most telling first."""
        ranked = sorted(self.terms, key=lambda term: (-self.terms[term], term))
        return list(dict.fromkeys(self.spellings.get(term, term) for term in ranked))

    @cached_property
    def terms(self) -> dict[str, float]:
        parts = ((self.line, 0.7), (self.symbol, 0.9), (self.own, 1))
        terms: dict[str, float] = {}
        for matches, factor in parts:
            terms.update(
                {t: max(factor * weight, terms.get(t, 0)) for t, weight in matches.items()}
            )
        return terms

    @cached_property
    def strength(self) -> float:
        return either([*self.terms.values(), 0.3 * self.nearby, 0.15 * self.file])


def either(chances: Iterable[float]) -> float:
    """The chance that at least one holds. Only the best few count, or long texts would match all."""
    return 1 - math.prod(1 - chance for chance in sorted(chances, reverse=True)[:5])


class Matcher:
    def __init__(self, request: Request, lexicon: Lexicon, profiles: Sequence[Profile]) -> None:
        self._request, self._lexicon = request, lexicon
        self._words = request.asked.words
        self._numbers = {
            n * factor: factor for factor in reversed(_UNIT_FACTORS) for n in request.asked.numbers
        }
        known = stems_of(
            {word for profile in profiles for word in profile.own | profile.names | profile.line}
        )
        self._stems = {stem: 1.0 for stem in request.asked.stems}
        typed = words_of(request.asked.text)
        self._spellings = {term: word for word in typed for term in (*stems(word), fold(word))}
        for stem in sorted(request.asked.stems - known)[:200]:
            for similar in _similar_stems(stem, known):
                self._stems.setdefault(similar, 0.6)
                self._spellings.setdefault(similar, self._spellings[stem])

    def evidence(self, profile: Profile) -> Evidence:
        file, asked = profile.item.file, self._request.asked
        symbol = self.match(profile.outer_names, 0.5) | self.match(profile.names)
        for unit in profile.units:
            if len(unit.name) > 2 and asked.quotes(unit.name) and stems_of(words_of(unit.name)):
                symbol[fold(unit.name)] = 0.9 if is_identifier(unit.name) else 0.6
        line = self.match(profile.line)
        if any(self._is_pointed_at(change) for change in profile.changes):
            line[f"{file.path}:{profile.changes[0].old.lines.start + 1}"] = 1.0
        named = (
            1.0
            if asked.names_path(file.path)
            else either(self.match(set(words_of(file.path.rpartition(".")[0]))).values())
        )
        return Evidence(
            self.match(profile.own),
            line,
            symbol,
            either(self.match(profile.nearby).values()),
            named,
            self._spellings,
        )

    def match(self, words: Iterable[str], factor: float = 1) -> dict[str, float]:
        """The request's terms among `words`, weighted by how little chance explains that."""
        found: dict[str, float] = {}
        for word in words:
            for term, weight in self._terms(word):
                found[term] = max(factor * weight, found.get(term, 0))
        return found

    def _terms(self, word: str) -> Iterable[tuple[str, float]]:
        if not is_name(word):
            number = number_of(word)
            if word in self._words or number in self._numbers:
                exact = word in self._words or (number is not None and self._numbers[number] == 1)
                yield word, (0.4 if word in ("0", "1") else 0.85) * (1 if exact else 0.7)
            return
        if is_identifier(word) and fold(word) in self._words:
            yield fold(word), 0.5 + 0.4 * rarity(self._lexicon.untouched(word))
            return
        for stem in stems(word):
            if stem in self._stems:
                yield stem, 0.6 * self._stems[stem] * self._lexicon.stem_rarity(stem)

    def _is_pointed_at(self, change: Change) -> bool:
        name = change.old.path.rpartition("/")[2]
        return any(
            path.rpartition("/")[2] == name
            and change.old.lines.start - 1 <= line <= change.old.lines.stop + 1
            for path, line in self._request.locations
        )


def _similar_stems(stem: str, known: set[str]) -> list[str]:
    """Allow for a typo or an abbreviation."""
    similar = [stem[:length] for length in range(3, len(stem)) if stem[:length] in known]
    if len(stem) >= 5:
        close = process.extract(stem, known, scorer=OSA.distance, score_cutoff=1, limit=None)
        similar += [other for other, _, _ in close if other[0] == stem[0]]
    return similar
