"""What a rewording got wrong, and how to put it right within the new wording."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from undrift.engine.diff.lines import common_runs
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.sentences import Pair, Sentence
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import TOKEN

Mend = tuple[Place, str]

_PARAGRAPH = re.compile(r"(?:^[^\W\d][^\n]*\n?|^[\d\"'(][^\n]*\n?)+", re.MULTILINE)
_MAX_GLUE = 3  # words such as "for" and "see section" that come back with a fact
_MIN_WIDTH, _MAX_WIDTH = 30, 130


@dataclass
class Slip:
    message: str
    old: Place | None
    new: Place
    mend: Mend | None
    kind: Kind = Kind.FACT_CHANGED


def old_sentence(pair: Pair) -> Mend | None:
    """The last resort, which is none where the language changed."""
    if pair.old and pair.new and pair.old.lexicon is pair.new.lexicon:
        return pair.new.place, pair.old.text
    return None


def differences(old: Sentence, new: Sentence) -> Iterator[tuple[Range, Range]]:
    """What stands on either side between two tokens that both have, with the space around it."""
    olds, news = list(TOKEN.finditer(old.plain)), list(TOKEN.finditer(new.plain))
    runs = common_runs([token[0] for token in olds], [token[0] for token in news])
    i = j = 0
    for a, b, length in (*runs, (len(olds), len(news), 0)):
        if (a, b) != (i, j):
            yield _between(olds, i, a, len(old.text)), _between(news, j, b, len(new.text))
        i, j = a + length, b + length


def put_back(pair: Pair, lost: Range) -> Mend | None:
    """Restore the old words around `lost`, if they were dropped and nothing took their place."""
    assert pair.old and pair.new
    for was, now in differences(pair.old, pair.new):
        around = pair.old.plain[was.start : lost.start] + pair.old.plain[lost.end : was.end]
        is_bare = len(around.split()) <= _MAX_GLUE and not pair.new.part(now).tokens
        if was.covers(lost) and is_bare and was.start and now.start:
            return pair.new.part(now), pair.old.part(was).text
    return None


def return_of(lost: Sentence, before: Sentence | None) -> Mend:
    """Put a sentence back after `before`, set off from its neighbours as it was."""
    file, end = lost.place.file, lost.place.range.end
    at = before.place.range.end if before else 0
    trailing, gap = _space_at(file.old.source.content, end), _space_at(file.new.source.content, at)
    starts_block = gap.count("\n") > 1 and lost.opens_paragraph
    if before is None or (
        starts_block and trailing.count("\n") < 2 and at + len(gap) < len(file.new.source.content)
    ):
        return Place(file, file.new, Range(at + len(gap), at + len(gap))), lost.text + trailing
    if (
        gap == lost.gap_before
        and max(gap.count("\n"), trailing.count("\n")) < 2
        and end + len(trailing) < len(file.old.source.content)
    ):
        return Place(file, file.new, Range(at + len(gap), at + len(gap))), lost.text + trailing
    return Place(file, file.new, Range(at, at)), lost.gap_before + lost.text


def rewrapped(slips: Sequence[Slip], asked: Sequence[int]) -> None:
    """Let a paragraph's only repair fill its lines again, if the text is wrapped at one width."""
    if not slips:
        return
    content = slips[0].new.source.content
    paragraphs = [
        Range(p.start(), p.start() + len(p[0].rstrip())) for p in _PARAGRAPH.finditer(content)
    ]
    texts = [content[start:end] for start, end in paragraphs]
    widest = max(
        (len(line) for text in texts if "\n" in text for line in text.split("\n")), default=0
    )
    widths = [w for w in (*asked, widest) if _MIN_WIDTH <= w <= _MAX_WIDTH and w >= widest]
    lines = [line for text in texts for line in text.split("\n")]
    if not widths or "\r" in content or all(line.endswith((".", "!", "?")) for line in lines):
        return
    for where in paragraphs:
        inside = [s for s in slips if s.mend and where.covers(s.mend[0].range)]
        if len(inside) == 1 and (mend := inside[0].mend):
            place, text = mend
            whole = (
                content[where.start : place.range.start]
                + text
                + content[place.range.end : where.end]
            )
            inside[0].mend = (
                place.at(where),
                "\n\n".join(_filled(p, widths[0]) for p in whole.split("\n\n")),
            )


def _filled(text: str, width: int) -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, width, break_long_words=False, break_on_hyphens=False)


def _between(tokens: Sequence[re.Match[str]], first: int, stop: int, size: int) -> Range:
    return Range(
        tokens[first - 1].end() if first else 0,
        tokens[stop].start() if stop < len(tokens) else size,
    )


def _space_at(content: str, start: int) -> str:
    found = re.compile(r"\s*").match(content, start)
    return found[0] if found else ""
