"""Where only the wrapping or the markup was to change, every word counts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.diff.lines import common_runs
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.slips import Slip
from undrift.engine.judge.phrases import code
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import WORD

_WORD_OR_MARKUP = re.compile(
    r"^[ \t>#]*(?:\d+[.)]\s|```\w*|\.\. [\w-]+::.*)|</?[a-z][^<>:@=]*+(?:=[^<>]*+)?>"
    r"|\\(?:begin|end)\{\w+\}|\\[a-z]+"
    rf"|(?P<word>(?:(?!_){WORD.pattern}))",
    re.MULTILINE,
)
_MIN_SENTENCE = 4


def word_slips(file: FilePair) -> Iterator[Slip]:
    old, new = Place(file, file.old, Range(0, 0)), Place(file, file.new, Range(0, 0))
    olds, news = _words(old), _words(new)
    keys = [
        [p.source[word].strip("_").lower() for word in side]
        for p, side in ((old, olds), (new, news))
    ]
    i = j = 0
    for a, b, length in (*common_runs(*keys), (len(olds), len(news), 0)):
        if a > i and b > j:
            was, now = old.at(_span(olds[i:a])), new.at(_span(news[j:b]))
            message = f"{code(was.text)} became {code(now.text)}"
            yield Slip(message, was, now, (now, was.text), Kind.TEXT_CHANGED)
        elif a > i:
            back = _slide(old, olds, keys[0], i, a)
            was, now = _gap(old, olds, i - back, a - back), _gap(new, news, j - back, j - back)
            lost = old.at(_span(olds[i - back : a - back]))
            mend = now, _broken_like(was.text, now)
            yield Slip(f"{code(lost.text)} lost", lost, now, mend, Kind.TEXT_LOST)
        elif b > j:
            was, now = _gap(old, olds, i, i), _gap(new, news, j, b)
            added = new.at(_span(news[j:b]))
            shifts = (
                n for n in range(min(j, b - j) + 1) if keys[1][j - n : j] == keys[1][b - n : b]
            )
            if not any(_fills_lines(new.at(_span(news[j - n : b - n]))) for n in shifts):
                yield Slip(
                    f"{code(added.text)} added", None, added, (now, was.text), Kind.TEXT_CHANGED
                )
        i, j = a + length, b + length


def _broken_like(text: str, gap: Place) -> str:
    """Without its old line breaks, but with one after each sentence if the gap has that."""
    flat = re.sub(r"(?<=\w)[ ,]*\n(?=\w)", lambda end: end[0].replace("\n", " "), text)
    return re.sub(r"(?<=[.!?]) ", "\n", flat) if re.fullmatch(r"[.!?]\n", gap.text) else flat


def _words(place: Place) -> list[Range]:
    found = _WORD_OR_MARKUP.finditer(place.source.content)
    return [Range(*word.span()) for word in found if word["word"]]


def _span(words: Sequence[Range]) -> Range:
    return Range(words[0].start, words[-1].end)


def _gap(place: Place, words: Sequence[Range], first: int, stop: int) -> Place:
    """From the end of the word before `first` to the start of the word at `stop`."""
    end = words[stop].start if stop < len(words) else len(place.source.content)
    return place.at(Range(words[first - 1].end if first else 0, end))


def _slide(place: Place, words: Sequence[Range], keys: Sequence[str], first: int, stop: int) -> int:
    """How far to move a loss back, over words that repeat, for it to start a sentence."""
    for back in range(min(first, _MIN_SENTENCE)):
        if re.search(r"[.!?\n]", _gap(place, words, first - back, first - back).text):
            return back
        if keys[first - back - 1] != keys[stop - back - 1]:
            break
    return 0


def _fills_lines(added: Place) -> bool:
    """A new heading or label is markup."""
    lines = added.source[added.source.whole_lines(added.range)]
    return len(WORD.findall(lines)) == len(
        WORD.findall(added.text)
    ) and not lines.rstrip().endswith(".")
