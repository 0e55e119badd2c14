"""One version of the touched files as a row of words and numbers, without any format."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.text.numbers import number_of
from undrift.engine.text.tokens import WORD

# What only belongs to a format: escaped characters, the numbers of a list and the tags of text.
_MARKUP = re.compile(
    r"\\[nrt](?![a-z]*\{)|\\u[\da-fA-F]{4}|&(?:\w{2,5}|#\w{2,6});|^[ \t#]*\d\d?[.)](?= )"
    r"|</?(?:h\d|p|[ou]l|li|em|strong|code|pre|div|span|blockquote)\b",
    re.MULTILINE,
)
_SAME = {"yes": "true", "no": "false"}
# A hash is one word, whatever it starts with, and a number has its sign.
_SIGNED_WORD = re.compile(rf"\b[\da-f]{{12,}}\b|(?:(?<![\w)\]-])-(?=\.?\d))?{WORD.pattern}")
_MAX_SPELLED = 200


class Stream:
    """Each part ends in a key that equals no other, so that no match runs from one to the next."""

    def __init__(self, parts: Iterable[Place], name: str) -> None:
        self.keys: list[str] = []
        self._spans: list[tuple[int, int]] = []
        self._parts: list[Place] = []
        for part in parts:
            text = _MARKUP.sub(lambda found: " " * len(found[0]), part.text)
            words = list(_SIGNED_WORD.finditer(text))
            self.keys += [*(key_of(word[0]) for word in words), f" {name}{len(self.keys)}"]
            self._spans += [*(word.span() for word in words), (len(text), len(text))]
            self._parts += [part] * (len(words) + 1)

    def __getitem__(self, words: range) -> tuple[str, ...]:
        return tuple(self.keys[words.start : words.stop])

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.keys)

    @cached_property
    def counts_by_file(self) -> Counter[tuple[str, str]]:
        return Counter(zip((part.path for part in self._parts), self.keys, strict=True))

    @cached_property
    def paths(self) -> set[str]:
        return {part.path for part in self._parts if part.text}

    def is_word(self, index: int) -> bool:
        return 0 <= index < len(self.keys) and self.keys[index][0] != " "

    def place(self, words: range) -> Place:
        """From the first to the last of some words of one part."""
        part = self._parts[words[0]]
        start, end = self._spans[words[0]][0], self._spans[words[-1]][1]
        return part.at(Range(part.range.start + start, part.range.start + end))

    def word(self, index: int) -> Place:
        return self.place(range(index, index + 1))

    def point(self, index: int) -> Place:
        """The empty place where a word starts."""
        word = self.word(index)
        return word.at(Range(word.range.start, word.range.start))

    def spelled(self, words: range) -> list[str]:
        """The first of some words, as the file has them."""
        return [self.word(index).text for index in words[:_MAX_SPELLED]]

    def between(self, words: range) -> Place:
        """Some words, or none, with all the signs up to their neighbours."""
        part = self._parts[words.start]
        start = self._spans[words.start - 1][1] if self.is_word(words.start - 1) else 0
        return part.at(
            Range(part.range.start + start, part.range.start + self._spans[words.stop][0])
        )

    def signs_before(self, index: int) -> str:
        """The punctuation and white space between a word and the one before it."""
        return self.between(range(index, index)).text

    def starts_line(self, index: int) -> bool:
        return not (self.is_word(index) and self.is_word(index - 1)) or "\n" in self.signs_before(
            index
        )

    def line_around(self, index: int, reach: int) -> range:
        """The words of its line, up to so many on either side."""
        start, stop = index, index + 1
        while index - start < reach and not self.starts_line(start):
            start -= 1
        while stop - index <= reach and not self.starts_line(stop):
            stop += 1
        return range(start, stop)

    def is_one_part(self, words: range) -> bool:
        return not words or (
            self.is_word(words[-1]) and self._parts[words[0]] is self._parts[words[-1]]
        )


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    """The same for `4.50` and `4.5`, and for `Total` and `TOTAL`."""
    value = number_of(word)
    return (
        _SAME.get(word.casefold(), word.casefold()) if value is None else f"{value.normalize():f}"
    )


def form_of(key: str) -> str:
    """`cn88rf` gives `a0a`, and `-4.5` gives `0`."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"-?[\d.]+", "0", key))
