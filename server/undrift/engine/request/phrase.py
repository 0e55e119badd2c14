"""A piece of text as the words, names and numbers that it can be compared by."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from undrift.engine.request import vocabulary
from undrift.engine.request.vocabulary import search
from undrift.engine.text.dates import MONTHS
from undrift.engine.text.numbers import number_of, values_in
from undrift.engine.text.words import fold, is_identifier, stems_of, words_of

_ORDER_STEMS = stems_of(vocabulary.ORDER_WORDS.split())
_MARKED_AS_CODE = re.compile(r"`[^`\n]{1,80}`|\b\w+(?=\()")


@dataclass(frozen=True)
class Phrase:
    """Some of the request's text, and the names and numbers in it."""

    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text).replace("\u2019", "'")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.folded))

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stems_of(words_of(self.text)))

    @cached_property
    def subjects(self) -> frozenset[str]:
        """Its stems without those of the words that any order has."""
        return self.stems - _ORDER_STEMS

    @cached_property
    def numbers(self) -> frozenset[Decimal]:
        implied = (vocabulary.IMPLIED_NUMBERS.get(word) for word in self.words)
        as_in_code = (number_of(word) for word in self.words)
        found = (number for number in (*implied, *as_in_code) if number is not None)
        return frozenset([*map(Decimal, found), *values_in(self.text)])

    @cached_property
    def names(self) -> frozenset[str]:
        """Its words that are set off as code, or that only code would spell so."""
        marked = words_of(" ".join(_MARKED_AS_CODE.findall(self.text)))
        return frozenset([*marked, *filter(is_identifier, words_of(self.text))])

    @property
    def names_month(self) -> bool:
        return any(month.lower() in self.words for month in MONTHS)

    def quotes(self, text: str) -> bool:
        """Whether `text` stands in the phrase as whole words."""
        wanted = fold(text).strip()
        if not wanted or wanted not in self.folded:
            return False
        return search(rf"(?<![a-z\d_]){re.escape(wanted)}(?![a-z\d_])", self.folded)

    def spells(self, text: str) -> bool:
        """Whether these very characters stand in the phrase."""
        return bool(text.strip()) and text.strip() in self.text

    def names_category(self, category: vocabulary.Category) -> bool:
        return search(rf"\b{category.value}\b", self.folded)

    def between(self, first: str, second: str) -> list[str]:
        """What stands between a mention of `first` and the next of `second`."""
        a, b = (
            rf"(?<![a-z\d_]){re.escape(fold(text).strip())}(?![a-z\d_])" for text in (first, second)
        )
        return re.findall(rf"{a}(?=(.{{0,200}}?){b})", self.folded)

    def names_path(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        folders = path.split("/")[:-1]
        return (("." in name or len(name) > 5) and self.quotes(name)) or any(
            search(
                rf"(?<![\w.-]){re.escape(fold(folder))}(?:/(?![\w.])| (?:folder|dir))",
                self.folded,
            )
            for folder in folders
        )
