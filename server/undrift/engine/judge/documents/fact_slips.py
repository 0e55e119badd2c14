"""Words a changed or lost fact, and finds its repair."""

from __future__ import annotations

import re

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.facts import Fact, Sort
from undrift.engine.judge.documents.sentences import Pair, Sentence
from undrift.engine.judge.documents.slips import Mend, Slip, old_sentence, put_back
from undrift.engine.judge.phrases import brief, code
from undrift.engine.text.tokens import WORD

_SEPARATOR = re.compile(r"(?<=\d)[.,\s](?=\d)")


def changed(pair: Pair, was: Fact, now: Fact) -> Slip:
    old, new = pair.old, pair.new
    assert old and new
    if was.unit_range and now.unit_range and not was.keys.isdisjoint(now.keys):
        source, target = old.part(was.unit_range), new.part(now.unit_range)
    elif was.unit and now.unit and was.unit != now.unit:
        source, target = old.part(was.whole), new.part(now.whole)
    else:
        source, target = old.part(was.range), new.part(now.range)
    mend: Mend | None = (target, source.text)
    if old.lexicon is not new.lexicon:
        mend = _translated(was, source.text, new, target)
    shown = [side.part(fact.whole).text for side, fact in ((old, was), (new, now))]
    quote = brief if was.sort in (Sort.NUMBER, Sort.MONTH, Sort.WEEKDAY) else code
    return Slip(
        f"{quote(shown[0])} became {quote(shown[1])}",
        old.part(was.whole),
        new.part(now.whole),
        mend,
    )


def _translated(fact: Fact, text: str, new: Sentence, target: Place) -> Mend | None:
    """The old fact in the new language."""
    if fact.sort not in (Sort.MONTH, Sort.WEEKDAY, Sort.NUMBER) or not re.search(
        r"[^\W\d]{3}", text
    ):
        marks = _SEPARATOR.findall(target.text)
        if fact.sort is Sort.NUMBER and len(marks) == len(_SEPARATOR.findall(text)):
            text = _SEPARATOR.sub(lambda _: marks.pop(0), text)
        return target, text
    if fact.sort is Sort.NUMBER:
        is_bare = target.text[:1].isdigit() and target.text[-1].isdigit() and len(fact.keys) == 1
        return (target, str(*fact.keys)) if is_bare else None
    words = new.lexicon.months if fact.sort is Sort.MONTH else new.lexicon.weekdays
    rank = next(key[1] for key in fact.keys if isinstance(key, tuple))
    word = words.split()[rank - 1].split("/")[0]
    return target, word.capitalize() if target.text[0].isupper() else word


def lost(pair: Pair, fact: Fact) -> Slip:
    old, new = pair.old, pair.new
    assert old and new
    place = old.part(fact.whole)
    mend: Mend | None = None
    if link := re.search(r"\[([^\[\]]+)\]\($", old.text[: fact.range.start]):
        if new.text.count(link[1]) == 1:
            start = new.text.index(link[1])
            mend = new.part(Range(start, start + len(link[1]))), f"{link[0]}{place.text})"
    elif old.lexicon is new.lexicon:
        mend = put_back(pair, fact.whole)
    if mend is None and fact.sort is Sort.REFERENCE and not WORD.search(old.text, fact.range.end):
        start = len(old.text[: fact.range.start].rstrip())
        stops = "" if old.text[start - 1 : start] in ".!?" else ".!?"
        end = len(new.text.rstrip(stops)) if stops else len(new.text)
        mend = new.part(Range(end, end)), old.text[start : fact.range.end]
    where = mend[0] if mend else new.place
    return Slip(
        f"{fact.sort.name.lower()} {code(place.text)} lost",
        place,
        where,
        mend or old_sentence(pair),
    )
