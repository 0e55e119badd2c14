"""Reads a request: what it names, what kind of work it asks for, and what it rules out."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from undrift.engine.context import Context
from undrift.engine.request import vocabulary
from undrift.engine.request.vocabulary import Intent, search
from undrift.engine.text.words import fold, number_of, stems_of, words_of

# A pasted log can be any size. Its start and end hold what matters.
MAX_LENGTH = 20_000
# Up to this length, the rest is searched for limits that would go unheeded.
_MAX_SEARCHED = 100_000
_SELF_SUFFICIENT_STEMS = 3

# Longer text is a log or a specification, whatever its last sentence asks.
_MAX_QUESTION = 600

_LOCATION = re.compile(
    r"""(?P<path>[\w./\\-]{1,200}\.[A-Za-z]{1,8})(?:(?:", line |:|\(|:? line )(?P<line>\d{1,7}))?"""
    r"|(?:^ *(?=\d+:\d)|\b[Ll]ine )(?P<bare>\d{1,7})",
    re.MULTILINE,
)
_NAME_OR_PATH = re.compile(r"(?<![\w/.-])(?:[\w/-]+\.[a-z]{1,5}\b|[a-z]+(?:_\w+|[A-Z]\w*))")
_GROUPED_DIGITS = re.compile(r"\b\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?\b")
_DECIMAL_COMMA = re.compile(r"\b\d+,\d+\b")
_FORMATS = r"\b(format|indent) (it|this|the (file|code))|\b(reformat|reindent|run (black|prettier))"
# The patterns for limits take quadratic time on white space.
_LONG_BLANK = re.compile(r"(\s{20})\s+(\s{20})")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。？！])|\n+")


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
    def numbers(self) -> frozenset[Decimal]:
        spelled = [
            *self.words,
            *(re.sub("[, ]", "", digits) for digits in _GROUPED_DIGITS.findall(self.text)),
            *(digits.replace(",", ".") for digits in _DECIMAL_COMMA.findall(self.text)),
        ]
        in_words = (vocabulary.NUMBER_WORDS.get(word) for word in self.words)
        return frozenset(
            [number for word in spelled if (number := number_of(word)) is not None]
            + [Decimal(number) for number in in_words if number is not None]
        )

    def quotes(self, text: str) -> bool:
        """Whether `text` stands in the phrase as whole words."""
        wanted = fold(text).strip()
        if not wanted or wanted not in self.folded:
            return False
        return search(rf"(?<![a-z\d_]){re.escape(wanted)}(?![a-z\d_])", self.folded)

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


@dataclass(frozen=True)
class Limit:
    """A "don't touch X" or an "only X"."""

    clause: str
    thing: Phrase
    verb: str = ""


@dataclass(frozen=True)
class Request:
    whole: Phrase
    asked: Phrase  # without the prohibitions, since those are never a permission
    prohibitions: tuple[Limit, ...]
    restrictions: tuple[Limit, ...]
    is_question: bool
    is_prompt: bool
    may_hide_limits: bool = False  # in the middle, which was not read

    def wants(self, *intents: Intent) -> bool:
        return not self._intents.isdisjoint(intents)

    @cached_property
    def locations(self) -> list[tuple[str, int]]:
        """Files and lines from a traceback or a linter, which may name the file only once."""
        found, path = [], ""
        for place in _LOCATION.finditer(self.asked.text):
            path = (place["path"] or path).replace("\\", "/")
            if line := place["line"] or place["bare"]:
                found.append((path, int(line)))
        return found

    @cached_property
    def main_intent(self) -> Intent | None:
        """The first kind of edit that it names."""
        verbs = (
            Intent.ADD,
            Intent.REMOVE,
            Intent.REPLACE,
            Intent.RENAME,
            Intent.MOVE,
            Intent.REWORK,
        )
        found = ((re.search(intent.pattern, self.asked.folded), intent) for intent in verbs)
        starts = {intent: match.start() for match, intent in found if match}
        return min(starts, key=starts.__getitem__, default=None)

    @cached_property
    def only_formats(self) -> bool:
        return self.main_intent is None and search(_FORMATS, self.asked.folded)

    @property
    def firmness(self) -> float:
        """1 for an order, which says all that is wanted. 0 for a commit message, which sums up."""
        return min(max((self._style + 2) / 2, 0), 1)

    @property
    def is_plainly_a_summary(self) -> bool:
        return self._style < -2

    @cached_property
    def _style(self) -> int:
        cues = vocabulary.STYLE_CUES.items()
        points = sum(n for cue, n in cues if re.search(cue, self.whole.text, re.MULTILINE))
        return 0 if self.is_prompt else points

    @cached_property
    def is_strict(self) -> bool:
        return search(vocabulary.NOTHING_ELSE, self.whole.folded)

    @cached_property
    def _intents(self) -> frozenset[Intent]:
        return frozenset(intent for intent in Intent if search(intent.pattern, self.asked.folded))


def read_request(text: str | None, context: Context) -> Request | None:
    if text is None or not text.strip():
        return None
    is_question = _is_question(Phrase(_bounded(text)).folded.strip())
    for prompt in reversed(context.earlier_prompts):
        if len(text) > MAX_LENGTH or _stands_alone(Phrase(text)):
            break
        text = f"{prompt}\n{text}"
    whole = Phrase(_bounded(text))
    asked, prohibitions = whole.text, []
    for start, end, limit in _limits(whole, vocabulary.PROHIBITIONS):
        asked = asked[:start] + " " * (end - start) + asked[end:]
        if (name := limit.thing.text) not in limit.clause and "." in name:
            asked = asked.replace(name, " " * len(name))  # the file that "it" stood for
        prohibitions.append(limit)
    restrictions = (limit for _, _, limit in _limits(whole, vocabulary.RESTRICTIONS))
    return Request(
        whole,
        Phrase(asked),
        tuple(prohibitions),
        tuple(restrictions),
        is_question,
        context.is_prompt,
        _may_hide_limits(text),
    )


def _bounded(text: str) -> str:
    half = MAX_LENGTH // 2
    ends = text if len(text) <= MAX_LENGTH else f"{text[:half]}\n{text[-half:]}"
    return _LONG_BLANK.sub(r"\1\2", ends)


def _may_hide_limits(text: str) -> bool:
    if not MAX_LENGTH < len(text) <= _MAX_SEARCHED:
        return len(text) > _MAX_SEARCHED
    middle = re.sub(r"\s{2,}", "\n", Phrase(text[MAX_LENGTH // 2 : -MAX_LENGTH // 2]).folded)
    return any(search(p, middle) for p in (*vocabulary.PROHIBITIONS, *vocabulary.RESTRICTIONS))


def _limits(request: Phrase, patterns: Sequence[str]) -> Iterator[tuple[int, int, Limit]]:
    text = request.text
    # Folded letter by letter, so that offsets hold for the text as it was typed.
    folded = "".join((fold(char) or " ")[0] for char in text).replace("\u2019", "'")
    names = list(_NAME_OR_PATH.finditer(text))
    for pattern in patterns:
        for found in re.finditer(pattern, folded):
            thing = Phrase(text[slice(*found.span("thing"))])
            if re.match(vocabulary.PRONOUN, thing.folded):
                last = bisect_right(names, found.start(), key=re.Match.end)
                thing = Phrase(names[last - 1][0] if last else "")
            verb = found.groupdict().get("verb") or ""
            yield *found.span(), Limit(text[slice(*found.span())].strip(), thing, verb)


def _is_question(text: str) -> bool:
    if len(text) > _MAX_QUESTION or search(vocabulary.ORDER, text):
        return False
    if search(vocabulary.NO_EDITS, text) and (
        "?" in text or search(vocabulary.EXPLAIN_START, text)
    ):
        return True
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    explains = [search(vocabulary.EXPLAIN_START, sentence) for sentence in sentences]
    others = (sentence for sentence, asks in zip(sentences, explains, strict=True) if not asks)
    if any(search(vocabulary.POLITE_ORDER, sentence) for sentence in others):
        return False
    if any(explains):
        return not search(Intent.COMMENTS.pattern + r"|\bin the readme", text) and len(text) > 25
    asks = [
        sentence.endswith(("?", "？"))
        and any(
            search(vocabulary.QUESTION_START, part) for part in re.split("[,:;] ", sentence)[:2]
        )
        for sentence in sentences
    ]
    return bool(asks) and (
        asks[-1] or (asks[0] and search(vocabulary.QUESTION_START, sentences[0]))
    )


def _stands_alone(request: Phrase) -> bool:
    """Replies such as "yes, do it" and "same for the other one" lean on what was said before."""
    leans = search(vocabulary.REFERS_BACK, request.folded)
    return len(request.stems) >= _SELF_SUFFICIENT_STEMS * (4 if leans else 1)
