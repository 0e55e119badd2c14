"""The documents that a turn wrote, sentence by sentence, beside what they were made from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from undrift.engine import effort
from undrift.engine.diff.model import FilePair, Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.prose.sentences import Sentence, pair_sentences, sentences_of
from undrift.engine.judge.sources import untouched_sources
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import words_of

# Comparing takes some seconds for so many characters, which is a short novel.
MAX_CHARACTERS = 300_000
_WORK_PER_CHARACTER = 5
# With so many sentences in other words, a file was reworded whatever the request calls it.
_MIN_REWORDED, _REWORDED_SHARE = 4, 0.4
_CLOSE = 0.7


@dataclass(frozen=True, eq=False)
class Text:
    file: FilePair
    olds: list[Sentence]  # for a new file, those of its sources
    news: list[Sentence]
    is_asked: bool  # the request asks for a rewording, translation or summary

    @cached_property
    def written(self) -> list[Sentence]:
        return [new for new in self.news if not new.is_kept]

    @cached_property
    def replaced(self) -> list[Sentence]:
        return [old for old in self.olds if not old.is_kept]

    @cached_property
    def old_stems(self) -> set[str]:
        return {stem for old in self.olds for stem in old.stems}

    @cached_property
    def new_stems(self) -> set[str]:
        return {stem for new in self.news for stem in new.stems}

    @property
    def is_complete(self) -> bool:
        """It stands for all of the old text. A new file beside its source may take only a part."""
        return not self.file.created or self.is_translation

    @cached_property
    def is_close(self) -> bool:
        """Most sentences kept most of their words, as in proofreading."""
        close = (old for old in self.replaced if old.likeness_to_partners >= _CLOSE)
        return sum(1 for _ in close) >= _CLOSE * len(self.replaced) - 1

    @cached_property
    def is_translation(self) -> bool:
        old, new = (
            {s for each in side for s in each.stems} for side in (self.replaced, self.written)
        )
        return 3 * len(old & new) < len(new) and 2 * len(self.written) > len(self.replaced) > 1

    @cached_property
    def is_rewording(self) -> bool:
        if self.is_asked or self.file.created:
            return self.is_asked
        reworded = [old for old in self.replaced if _is_reworded(old)]
        return len(reworded) >= max(_MIN_REWORDED, _REWORDED_SHARE * len(self.olds))


def must_keep_facts(request: Request, text: Text) -> bool:
    """Within a conversation, other facts may have been agreed on, unless it asks for just words."""
    if text.is_asked and request.opens_the_work:
        return True
    if not text.is_rewording or not request.is_self_contained:
        return False
    is_thorough = len(text.written) >= _MIN_REWORDED or request.wants(
        Intent.REWORD, Intent.TRANSLATE
    )
    return not request.earlier.text or (text.is_asked and is_thorough)


def texts_of(case: Case) -> list[Text]:
    return case.once(_texts)


def rewordings_of(case: Case) -> list[Text]:
    return [text for text in texts_of(case) if text.is_rewording]


def is_too_long(file: FilePair) -> bool:
    return max(len(file.old.source.content), len(file.new.source.content)) > MAX_CHARACTERS


def _texts(case: Case) -> list[Text]:
    request = case.request
    if request is None:
        return []
    is_asked = request.asks_for_rewording
    return [
        _text(case, file, is_asked=is_asked)
        for file, changes in case.changes_by_file.items()
        if (is_asked or file.family is Family.PROSE) and not file.deleted and not is_too_long(file)
        if request.wants(Intent.REWORD, Intent.TRANSLATE) or not paths.is_workbook(file.path)
        if any(change.op not in (Op.LAYOUT, Op.MOVE) for change in changes)
    ]


def _text(case: Case, file: FilePair, *, is_asked: bool) -> Text:
    origins = [file, *(other for other in case.diff.files if other.deleted)]
    if file.created:
        origins += untouched_sources(case)
    origins = [origin for origin in origins if not is_too_long(origin)]
    size = len(file.new.source.content) + sum(len(each.old.source.content) for each in origins)
    effort.book(file.path, _WORK_PER_CHARACTER * size)
    olds = [sentence for origin in origins for sentence in sentences_of(origin, origin.old)]
    news = sentences_of(file, file.new)
    pair_sentences(olds, news)
    return Text(file, olds, news, is_asked)


def _is_reworded(old: Sentence) -> bool:
    """More than one word came or went, which a rename or a new figure does not do."""
    now = {word for new in old.partners for word in words_of(new.text) if word.isalpha()}
    was = {word for word in words_of(old.text) if word.isalpha()}
    return bool(now - was) and len(was - now) > 1
