"""How strongly the request points at an item: by its own words, its line, symbol or file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from undrift.engine.diff.model import Change
from undrift.engine.judge.items import Case
from undrift.engine.judge.weighing.lexicon import Lexicon, rarity
from undrift.engine.judge.weighing.profile import Profile
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import FILLER
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import fold, is_identifier, number_of, stems, stems_of, words_of

_MAX_NAMED = 8
# A line with the name, and the more indented lines below it.
_DEFINITION = r"^([ \t]*)\w[\w <>*()]{{0,60}} {}\b.*\n(?:\1[ \t].*\n|\n){{1,40}}"
# A request says "5 minutes" or "20%" where the file has 300 or 0.2.
_UNIT_FACTORS = [
    Decimal(n) for n in ("60", "1000", "1024", "3600", "60000", "86400", "1048576", "0.001")
]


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
    def direct(self) -> float:
        """What points at the change itself, and not merely at the symbol or file that it is in."""
        return either([*self.own.values(), *(0.7 * weight for weight in self.line.values())])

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
        # `apply_discount` names one function, and says little about other things called discount.
        symbols = {name for profile in profiles for name in profile.names if is_identifier(name)}
        loose = stems_of(word for word in words_of(request.asked.text) if word not in symbols)
        self._stems = {stem: 1.0 if stem in loose else 0.4 for stem in request.asked.stems}
        meant = self._reached | set(words_of(request.asked.text))
        places = (profile.outer_names | profile.names for profile in profiles)
        self.names_untouched_code = bool(self._reached) and all(
            p and meant.isdisjoint(p) for p in places
        )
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
        # "Two quotes" does not mean section 2.
        outer, inner = (
            {w for w in names if is_name(w) or w in self._words}
            for names in (profile.outer_names, profile.names)
        )
        symbol = self.match(outer, 0.5) | self.match(inner)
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
        if not word.isalpha() and is_name(word):
            figures = re.findall(r"\d{2,}", word)
            yield from ((figure, 0.7) for figure in figures if figure in self._words)
        if word[-1].isdigit() and not is_name(word):
            number = number_of(word)
            is_id = len(word) > 2 and word[0] == "0" and word.isdecimal()
            if word in self._words or (number in self._request.asked.numbers and not is_id):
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
            if found := _first_match(definition, content, f" {name}"):
                reached.update(set(words_of(found)) - {name})
    return reached


def _first_match(pattern: re.Pattern[str], content: str, needle: str) -> str | None:
    """Only lines that hold `needle` are tried, which is far faster than a search."""
    position = content.find(needle)
    while position >= 0:
        if found := pattern.match(content, content.rfind("\n", 0, position) + 1):
            return found[0]
        line_end = content.find("\n", position)
        position = content.find(needle, line_end) if line_end >= 0 else -1
    return None
