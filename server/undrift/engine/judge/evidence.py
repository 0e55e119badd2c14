"""How strongly the request points at an item: by its own words, its line, symbol or file."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from undrift.engine.diff.model import Change, Diff, Op
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.request import Request
from undrift.engine.judge.terms import fold, is_identifier, number_of, stems, stems_of, words_of
from undrift.engine.judge.vocabulary import FILLER
from undrift.engine.structure.base import Unit
from undrift.engine.structure.tokens import is_name

_MAX_CHANGES = 200
_MAX_TEXT = 20_000
_MAX_NAMED = 8
# A line with the name, and the more indented lines below it.
_DEFINITION = r"^([ \t]*)\w[\w <>*()]{{0,60}} {}\b.*\n(?:\1[ \t].*\n|\n){{1,40}}"
# A request says "5 minutes" or "20%" where the file has 300 or 0.2.
_UNIT_FACTORS = [
    Decimal(n) for n in ("60", "1000", "1024", "3600", "60000", "86400", "1048576", "0.001")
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
        # What changed inside moved text is an item of its own, and no part of the move.
        moved = {
            w
            for c in self.changes
            if c.op is Op.MOVE
            for w in _words([c.old.text]) & _words([c.new.text])
        }
        self.removed = _words(c.old.text for c in self.changes if c.op is not Op.MOVE) | moved
        self.added = _words(c.new.text for c in self.changes if c.op is not Op.MOVE) | moved
        self.in_test = shapes.in_test(self.changes[0].main)
        rewritten = any(change.site for change in self.changes)
        self.own = (self.removed ^ self.added if rewritten else None) or self.removed | self.added

    @cached_property
    def line(self) -> set[str]:
        """The unchanged words on its lines."""
        return _words(c.site.new.text for c in self.changes if c.site) - self.own

    @cached_property
    def label(self) -> set[str]:
        """On a line with other changes, only the name right before a value says what it is."""
        first = self.changes[0]
        shares_line = first.site and any(
            c not in self.changes and c.op is not Op.LAYOUT for c in first.site.changes
        )
        if not first.site or not shares_line or self.item.kind is Kind.CODE_CHANGED:
            return self.line
        before = first.old.source.content[first.site.old.range.start : first.old.range.start]
        return set([word for word in words_of(before[-200:]) if is_name(word)][-1:])

    @cached_property
    def units(self) -> list[Unit]:
        """The innermost unit around or in each change."""
        found = (
            change.whole_unit or next(reversed(change.main.units), None) for change in self.changes
        )
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def body(self) -> set[str]:
        """The words of the unit around it."""
        place = self.changes[0].main
        return _words(place.source[unit.range][:2000] for unit in place.units[-1:])

    @cached_property
    def record(self) -> set[str]:
        """The words of the innermost row or record around it, or else of its line."""
        place = self.changes[0].main
        around = [
            u.range for u in place.units if u.kind in ("row", "record") or 80 < u.range.size < 600
        ]
        return _words(
            [place.source[around[-1] if around else place.source.whole_lines(place.range)][:2000]]
        )

    def changes_header(self, unit: Unit) -> bool:
        places = (change.main for change in self.changes[:10])
        return any(place.source.line_at(unit.name_offset) in place.lines for place in places)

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


@dataclass(frozen=True)
class Evidence:
    """Each part is from 0 to 1."""

    own: dict[str, float]  # the request's terms in the changed text, each with its weight
    line: dict[str, float]
    symbol: dict[str, float]
    reached: bool  # its symbol is used by one that the request names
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
        return either([*self.terms.values(), 0.5 * self.reached, 0.15 * self.file])


def either(chances: Iterable[float]) -> float:
    """The chance that at least one holds. Only the best few count, or long texts would win."""
    return 1 - math.prod(1 - chance for chance in sorted(chances, reverse=True)[:5])


class Matcher:
    def __init__(
        self, case: Case, request: Request, lexicon: Lexicon, profiles: Sequence[Profile]
    ) -> None:
        self._reached = _reached_from(case, request)
        self._request, self._lexicon = request, lexicon
        self._words = request.asked.words
        self._converted = {n * factor for factor in _UNIT_FACTORS for n in request.asked.numbers}
        if re.search("%|per ?cent", request.asked.folded):
            self._converted |= {n / 100 for n in request.asked.numbers}
        known = stems_of(
            {word for profile in profiles for word in profile.own | profile.names | profile.line}
        )
        self._stems = dict.fromkeys(request.asked.stems, 1.0)
        typed = words_of(request.asked.text)
        self._spellings = {term: word for word in typed for term in (*stems(word), fold(word))}
        for stem in sorted(request.asked.stems - known)[:200]:
            for similar in _similar_stems(stem, known):
                self._stems.setdefault(similar, 0.6)
                self._spellings.setdefault(similar, self._spellings[stem])

    def evidence(self, profile: Profile) -> Evidence:
        path, asked = profile.item.file.path, self._request.asked
        own = self.match(profile.own) | self._quoted_signs(profile)
        if profile.item.kind is Kind.RENAMED:
            exact = {fold(word): 0.9 for word in profile.own if fold(word) in self._words}
            return Evidence(self.match(profile.own, 0.5) | exact, {}, {}, False, 0, self._spellings)
        symbol = self.match(profile.outer_names, 0.5) | self.match(profile.names)
        for unit in profile.units:
            if len(unit.name) > 2 and asked.quotes(unit.name) and stems_of(words_of(unit.name)):
                symbol[fold(unit.name)] = 0.9 if is_identifier(unit.name) else 0.6
        line = self.match(profile.label)
        if profile.label is profile.line and any(map(self._is_pointed_at, profile.changes)):
            line[f"{path}:{profile.changes[0].old.lines.start + 1}"] = 1.0
        in_path = self.match(set(words_of(path.rpartition(".")[0]))).values()
        file = 1.0 if asked.names_path(path) else either(in_path)
        reached = not self._reached.isdisjoint(unit.name for unit in profile.units)
        return Evidence(own, line, symbol, reached, file, self._spellings)

    def _quoted_signs(self, profile: Profile) -> dict[str, float]:
        """Operators, keywords and whole strings that the request spells out."""
        texts = (side.text.strip() for c in profile.changes[:10] for side in (c.old, c.new))
        asked = self._request.asked
        return {
            fold(text): 0.7
            for text in texts
            if 1 < len(text) < 80
            and (text.lower() in FILLER or not text.isalnum())
            and (
                re.search(rf"[`'\"]{re.escape(text)}[`'\"]", asked.text)
                or (len(text) > 5 and asked.quotes(text))
            )
        }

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
            if word in self._words or number in self._request.asked.numbers:
                yield word, 0.3 if word in ("0", "1") else 0.85
            elif number in self._converted and word not in ("0", "1"):
                yield word, 0.55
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
            path.rpartition("/")[2] in (name, "")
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


def _reached_from(case: Case, request: Request) -> set[str]:
    """What the definitions that the request names use. A failing test names the symptom's place."""
    reached: set[str] = set()
    names = dict.fromkeys(filter(is_identifier, words_of(request.asked.text)))
    for name in list(names)[:_MAX_NAMED]:
        contents = [file.old.source.content for file in case.diff.files]
        contents += (content for _, content in case.surroundings.passed_containing(name))
        definition = re.compile(_DEFINITION.format(re.escape(name)), re.MULTILINE)
        for content in contents:
            if name in content and (found := definition.search(content)):
                reached.update(set(words_of(found[0])) - {name})
    return reached
