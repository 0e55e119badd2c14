"""How common each word is in the touched files. A rare word says more than a common one."""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property

from undrift.engine.diff.model import Diff, FilePair, Op
from undrift.engine.formats.base import Family
from undrift.engine.recent import recent
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import count_words, fold, stems, words_of

_MAX_COUNTED, _MAX_COUNTED_CODE = 500_000, 2_000_000
_MAX_SEPARATE_FILES = 4
# Looking for this many stems takes as long as finding the stems of every word.
_MAX_SEARCHES = 60


class Lexicon:
    def __init__(self, diff: Diff) -> None:
        self._old = [_tally(_sample(file.old.source.content, file)) for file in diff.files]
        if len(self._old) > _MAX_SEPARATE_FILES:
            words: Counter[str] = Counter()
            for tally in self._old:
                words.update(tally.words)
            self._old = [_Tally(words)]
        self._removed = Counter(
            word
            for change in diff.changes
            if change.op is not Op.MOVE
            for word in words_of(_sample(change.old.text, change.old.file))
        )

    def before(self, word: str) -> int:
        return sum(tally.words[word] for tally in self._old)

    def untouched(self, word: str) -> int:
        """How often a word stands in text that did not change."""
        return max(self.before(word) - self._removed[word], 0)

    def stem_rarity(self, stem: str) -> float:
        return rarity(sum(tally.of_stem(stem) for tally in self._old) / 2)


def rarity(occurrences: float) -> float:
    return 1 / (1 + math.log1p(occurrences) ** 2 / 4)


class _Tally:
    """A small edit asks for few stems, so at first each is searched for."""

    def __init__(self, words: Counter[str]) -> None:
        self.words = words
        self._searched: dict[str, int] = {}

    def of_stem(self, stem: str) -> int:
        if stem not in self._searched:
            if len(self._searched) >= _MAX_SEARCHES:
                return self._all_stems[stem]
            holders = (word for word, folded in self._folded if stem in folded or stem == word)
            self._searched[stem] = sum(_stems(w).count(stem) * self.words[w] for w in holders)
        return self._searched[stem]

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return list(zip(self.words, fold("\n".join(self.words)).split("\n"), strict=False))

    @cached_property
    def _all_stems(self) -> Counter[str]:
        parts: Counter[str] = Counter()
        for word, occurrences in self.words.items():
            for stem in _stems(word):
                parts[stem] += occurrences
        return parts


def _stems(word: str) -> tuple[str, ...]:
    return stems(word) if is_name(word) else ()


def _sample(text: str, file: FilePair) -> str:
    """A name may have one use anywhere in code. In a document, the start shows what is common."""
    return text[: _MAX_COUNTED_CODE if file.family is Family.CODE else _MAX_COUNTED]


@recent
def _tally(content: str) -> _Tally:
    return _Tally(count_words(content))
