"""Tells a name that was changed or lost from a word that happens to have a capital."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import Levenshtein

from undrift.engine.diff.model import FilePair
from undrift.engine.judge.documents.facts import Fact, Sort
from undrift.engine.judge.documents.lexicon import GERMAN
from undrift.engine.judge.documents.rewording_task import Task
from undrift.engine.judge.documents.sentences import Pair, Sentence
from undrift.engine.text.tokens import WORD
from undrift.engine.text.words import fold

_HONORIFIC = re.compile(r"mrs?|ms|dr|prof|herrn?|frau|sra?|senora?|mme|madame|monsieur|signora?")


class Names:
    def __init__(self, file: FilePair, pairs: Sequence[Pair], task: Task) -> None:
        self._file, self._pairs, self._task = file, pairs, task

    def is_replaced(self, old: Sentence, was: Fact, new: Sentence, now: Fact) -> bool:
        name, other = old.part(was.range).text, new.part(now.range).text
        if self._is_common(name) or self._is_common(other) or name.isupper() != other.isupper():
            return False
        is_respelled = Levenshtein.distance(fold(name), fold(other)) <= 2
        corrects = (
            self._task in (Task.SPELLING, Task.FAITHFUL)
            and self._old_words[name] == 1
            and old.lexicon is new.lexicon
        )
        if is_respelled and (corrects or fold(name).rstrip("s") == fold(other).rstrip("s")):
            return False
        (before, after), (ahead, behind) = neighbours(old, was), neighbours(new, now)
        if _HONORIFIC.fullmatch(fold(before)) and _HONORIFIC.fullmatch(fold(ahead)):
            return True
        if old.lexicon is not new.lexicon:
            is_untranslated = self._new_words[name] > 0 or (before == ahead and before.istitle())
            is_firm = was.is_firm and now.is_firm
            return is_firm and is_untranslated and GERMAN not in (old.lexicon, new.lexicon)
        if any(
            a == b and a.istitle() and not self._is_common(a)
            for a, b in ((before, ahead), (after, behind))
        ):
            return was.is_firm or now.is_firm or old.lexicon is not GERMAN
        if old.lexicon is GERMAN:
            return False
        is_known = name in self._names and (other in self._names or after == behind)
        return (was.is_firm and now.is_firm) or is_known

    def is_lost(self, old: Sentence, fact: Fact, new: Sentence) -> bool:
        text = old.part(fact.range).text
        is_defined_term = neighbours(old, fact)[0].lower() in old.lexicon.function_words & {
            "the",
            "a",
            "our",
            "your",
        }
        return (
            old.lexicon is new.lexicon is not GERMAN
            and self._task is not Task.SHORTENING
            and not (self._is_common(text) or text.isupper() or is_defined_term)
            and not _HONORIFIC.fullmatch(fold(text))
            and self._old_words[text] == 1
            and not any(Levenshtein.distance(text, w) <= 2 for w in WORD.findall(new.text))
            and not self._new_words[text]
            and not any(self._new_words[w] for w in neighbours(old, fact) if w.istitle())
        )

    def is_rarer(self, word: str) -> bool:
        return self._new_words[word] < max(self._old_words[word], 1)

    def _is_common(self, word: str) -> bool:
        return self._old_words[word.lower()] + self._new_words[word.lower()] > 0 or any(
            s and fold(word) in s.lexicon.function_words
            for p in self._pairs[:3]
            for s in (p.old, p.new)
        )

    @cached_property
    def _names(self) -> set[str]:
        olds = (pair.old for pair in self._pairs if pair.old)
        return {
            s.part(f.range).text for s in olds for f in s.facts if f.sort is Sort.NAME and f.is_firm
        }

    @cached_property
    def _old_words(self) -> Counter[str]:
        return Counter(WORD.findall(self._file.old.source.content))

    @cached_property
    def _new_words(self) -> Counter[str]:
        return Counter(WORD.findall(self._file.new.source.content))


def neighbours(sentence: Sentence, fact: Fact) -> tuple[str, str]:
    start, end = fact.whole
    before = WORD.findall(sentence.text, max(start - 30, 0), start)[-1:]
    return "".join(before), "".join(WORD.findall(sentence.text, end, end + 30)[:1])
