"""Conservation of prose: its words and their order stay, while the markup around them changes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from undrift.engine.diff.lines import common_runs
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving import asking
from undrift.engine.judge.documents.conserving.model import Rewrite, fault, point
from undrift.engine.judge.documents.conserving.spelling import Term, Terms, could_be_same
from undrift.engine.judge.documents.conserving.values import is_asked_change
from undrift.engine.judge.items import Item
from undrift.engine.judge.phrases import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent

_MIN_WORDS = 15
_MIN_COPIED = 0.75  # of the new words
_MIN_ARRIVED = 0.6  # of the old words
_MAX_CHANGED_WORDS = 6

_MARKUP = re.compile(
    # None runs over another of its kind, so that many that stay open cost no more than one.
    r"(?s:<(head|style|script)\b(?:(?!<\1\b).)*?</(?:head|style|script)>|<!--(?:(?!<!--).)*?-->"
    r"|\A---\n.*?\n---\n|\\documentclass(?:(?!\\documentclass).)*?\\begin\{document\})"
    r"|</?[a-zA-Z!][\w:-]*(?:\s[^<>]*)?/?>"
    r"|\\(?:begin|end|label|ref|usepackage)(?:\[[^\]\n]*\])?(?:\{[^}\n]*\})+|\\[a-zA-Z]+"
    r"|^[ \t]*+(?:```.*|\.\. (?:code|sourcecode|highlight|_).*|\.\. [\w-]+::|:[\w-]+:"
    r"|\[(?:source|cols).*|%.*|#\+\w+.*|#* *\d+(?:\.\d+)*[.)](?= )|h\d\.|> \[!\w+\]|!!! \w+)"
    r"|:\w+:(?=`)|\[\^\w+\]|\[#?\w*\]_|\b(?:link|image):+",
    re.MULTILINE,
)
_LINK = re.compile(r"""(?:href|src|alt|title)=["']([^"']*)""")
_PLAIN = re.compile(r"[^*_`<>\[\]{}\\|#&\n]*")


def check_words(request: Request, source: Place, target: Place) -> list[Item] | None:
    """None if the target is not the source's text."""
    olds, news = _words(source), _words(target)
    runs = common_runs(olds.keys, news.keys)
    same = sum(length for _, _, length in runs)
    if same < max(_MIN_WORDS, _MIN_COPIED * len(news), _MIN_ARRIVED * len(olds)):
        return None
    # A word that only moved, as a link's address does, is still there.
    balance = Counter(olds.keys)
    balance.subtract(Counter(news.keys))
    may_drop = asking.selects(request) or (request.wants(Intent.REMOVE) and not source.file.deleted)
    faults = []
    for gone, come in _gaps(runs, source, olds, news):
        missing = sum(balance[olds.keys[n]] > 0 for n in gone)
        fresh = any(balance[news.keys[n]] < 0 for n in come)
        if 2 * missing <= len(gone):
            continue
        old = source.at(Range(olds[gone.start].range.start, olds[gone.stop - 1].range.end))
        if fresh and max(len(gone), len(come)) <= _MAX_CHANGED_WORDS:
            new = target.at(Range(news[come.start].range.start, news[come.stop - 1].range.end))
            if not could_be_same(old.text, new.text) and not is_asked_change(
                request, old.text, new.text
            ):
                rewrites = [Rewrite(new, old.text)] * all(
                    _PLAIN.fullmatch(p.text) for p in (old, new)
                )
                message = f"{code(old.text)} became {code(new.text)}"
                faults.append(fault(Kind.FACT_CHANGED, message, [old], [new], rewrites))
        elif not may_drop and not asking.names(request, old.text):
            above = olds[gone.start - 1] if gone.start else None
            arrived = news[come.start - 1] if come.start else None
            faults.append(_loss(old, target, above, arrived, is_gap=not come))
    # So many differences are a rewording, which is not judged word by word.
    return faults if len(faults) <= 3 + same // 50 else None


def _words(place: Place) -> Terms:
    def blank(markup: re.Match[str]) -> str:
        text = [" "] * len(markup[0])
        for link in _LINK.finditer(markup[0]) if markup[0].count("<") == 1 else ():
            text[slice(*link.span(1))] = link[1]
        return "".join(text)

    return Terms(_MARKUP.sub(blank, place.text), place.range.start)


def _gaps(
    runs: Sequence[tuple[int, int, int]], source: Place, olds: Terms, news: Terms
) -> Iterator[tuple[range, range]]:
    """The old words between two runs, and the new ones."""
    content = source.source.content

    def starts_sentence(index: int) -> bool:
        return not index or bool(
            re.search(r"[.!?\n]", content[olds[index - 1].range.end : olds[index].range.start])
        )

    i = j = 0
    for a, b, length in (*runs, (len(olds), len(news), 0)):
        if a > i:
            back = 0
            # `The x. The y.` may have lost `The x.` or `x. The`: prefer the whole sentence.
            while (
                b == j
                and i > back < j
                and not starts_sentence(i - back)
                and olds.keys[i - back - 1] == olds.keys[a - back - 1]
            ):
                back += 1
            back *= starts_sentence(i - back)
            yield range(i - back, a - back), range(j - back, b - back)
        i, j = a + length, b + length


def _loss(
    old: Place, target: Place, above: Term | None, arrived: Term | None, *, is_gap: bool
) -> Item:
    spot = point(target, arrived.range.end if arrived else target.range.start)
    rewrite = _restored(old, above, spot) if above and arrived and is_gap else None
    marks = [rewrite.place if rewrite else spot]
    line = target.source.whole_lines(spot.range)
    if line.end < len(target.source.content) and not re.search(
        r"\w", _MARKUP.sub("", target.source.content[spot.range.end : line.end])
    ):
        following = re.compile(r"\s*").match(target.source.content, line.end)
        marks.append(
            point(
                target,
                min(following.end() if following else line.end, len(target.source.content) - 1),
            )
        )
    return fault(
        Kind.TEXT_LOST, f"{code(old.text)} lost", [old], marks, [rewrite] if rewrite else []
    )


def _restored(old: Place, above: Term, spot: Place) -> Rewrite | None:
    """Plain words return within their line. A whole line returns in the markup of the one above."""
    was, now = old.source, spot.source
    if not _PLAIN.fullmatch(old.text):
        return None
    lead = was.content[above.range.end : old.range.start]
    stop = re.compile(r"[.!?:;,)\"”]*")
    ending, ended = (
        stop.match(c, at) for c, at in ((was.content, old.range.end), (now.content, spot.range.end))
    )
    assert ending and ended
    if "\n" not in lead:
        if not _PLAIN.fullmatch(lead):
            return None
        if ended[0] and lead.startswith(ended[0]) and ending[0]:
            return Rewrite(point(spot, ended.end()), lead[len(ended[0]) :] + old.text + ending[0])
        return Rewrite(spot, lead + old.text)
    own, upper = was.whole_lines(old.range), was.whole_lines(above.range)
    bullet = was.content[own.start : old.range.start]
    mark, model = was[upper][: len(bullet)], was[upper][len(bullet) :].rstrip()
    line = now.whole_lines(spot.range)
    text = now[line].rstrip("\n")
    is_like = (
        re.sub(r"\d", "", mark) == re.sub(r"\d", "", bullet)
        and bool(model)
        and not was.content[ending.end() : own.end].strip()
    )
    if not is_like or model not in text or re.search(r"\d", text.partition(model)[0]):
        return None
    gap = "\n" * (
        lead.count("\n") if now.content.startswith("\n", line.end) or "<" not in text else 1
    )
    return Rewrite(
        point(spot, line.start + len(text)), gap + text.replace(model, old.text + ending[0])
    )
