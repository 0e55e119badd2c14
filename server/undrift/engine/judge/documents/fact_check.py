"""Compares the facts of reworded sentences."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.documents.fact_slips import changed, lost
from undrift.engine.judge.documents.facts import Fact, Sort
from undrift.engine.judge.documents.lexicon import GERMAN, UNKNOWN, any_of
from undrift.engine.judge.documents.names import Names, neighbours
from undrift.engine.judge.documents.rewording_task import REMOVAL, Task
from undrift.engine.judge.documents.sentences import Pair, Sentence, content_stems, likeness
from undrift.engine.judge.documents.slips import Slip, return_of
from undrift.engine.judge.documents.stance import stance_slips
from undrift.engine.judge.phrases import brief, code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Phrase, Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import fold

# Splits and joins carry a fact this many sentences away.
_REACH = 2
_MIN_CLAIM_STEMS = 4
_MAX_FACTS = 30
_PROHIBITION = re.compile(
    r"(?:^\W*(?:do not|don't|never)|should (?:not|never))\b(?! (?:worry|hesitate))"
)
_CLAUSE_BREAK = re.compile(r"[.,;!?]\s|\n[-*] |\b(?:and|but|or)\b")


class FactCheck:
    def __init__(self, file: FilePair, pairs: Sequence[Pair], task: Task, request: Request) -> None:
        self._pairs, self._task, self._request = pairs, task, request
        self._names = Names(file, pairs, task)
        self._is_prose = file.family is Family.PROSE

    def slips(self) -> Iterator[Slip]:
        for index, pair in enumerate(self._pairs):
            reach = _REACH * self._is_prose
            near = self._pairs[max(index - reach, 0) : index + reach + 1]
            if pair.old and pair.new:
                yield from self._compare(pair, near)
                yield from stance_slips(pair, near, self._request.asked)
            elif pair.old and self._is_lost(pair.old, near):
                mend = return_of(pair.old, pair.before)
                noun = "list item" if pair.old.is_list_item else "sentence"
                slip = Slip(
                    f"{noun} {code(pair.old.text)} lost",
                    pair.old.place,
                    mend[0],
                    mend,
                    Kind.TEXT_LOST,
                )
                if any(p.new and p.new.lexicon is not pair.old.lexicon for p in near):
                    slip.mend = None
                yield slip
            elif pair.new and (fact := self._invented(pair.new)):
                place, gap = pair.new.place, len(pair.new.gap_before)
                whole = place.at(Range(place.range.start - gap, place.range.end))
                shown = brief(pair.new.part(fact.whole).text)
                yield Slip(f"a sentence with {shown} added", None, place, (whole, ""))

    def _compare(self, pair: Pair, near: Sequence[Pair]) -> Iterator[Slip]:
        old, new = pair.old, pair.new
        assert old and new
        gone, fresh = _beyond(old.facts, new.facts), _beyond(new.facts, old.facts)
        fitting = [
            (was, now)
            for was in gone[:_MAX_FACTS]
            for now in fresh[:_MAX_FACTS]
            if was.sort is now.sort and self._replaces(pair, was, now, near)
        ]
        heirs: dict[Fact, Fact] = {}
        for was, now in sorted(fitting, key=lambda f: -_shared_context(old, f[0], new, f[1])):
            if was not in heirs and now not in heirs.values():
                heirs[was] = now
        for fact in gone:
            heir = heirs.get(fact)
            if self._is_asked(old, fact) or (heir and self._is_asked(new, heir)):
                continue
            if heir:
                yield changed(pair, fact, heir)
            elif self._is_missed(old, fact, new, near):
                yield lost(pair, fact)
        yield from _swapped(pair)

    def _replaces(self, pair: Pair, was: Fact, now: Fact, near: Sequence[Pair]) -> bool:
        old, new = pair.old, pair.new
        assert old and new
        context = _shared_context(old, was, new, now)
        others = [p for p in near if p is not pair]
        left = any(was.equals(f) for p in others for f in _surplus(p.new, p.old))
        came = any(now.equals(f) for p in others for f in _surplus(p.old, p.new))
        if (left or came) and not (
            left and came and context and likeness(old.marks, new.marks) > 0.5
        ):
            return False
        if was.sort is Sort.NAME:
            return self._names.is_replaced(old, was, new, now)
        if was.is_firm and now.is_firm:
            return True
        is_rate = was.unit and now.unit and not was.is_firm and not now.is_firm
        return (
            context > 0
            and (was.is_firm or now.is_firm or not is_rate or context > 1)
            and old.lexicon is new.lexicon
            and bool(was.unit) == bool(now.unit)
        )

    def _is_missed(self, old: Sentence, fact: Fact, new: Sentence, near: Sequence[Pair]) -> bool:
        """Whether a fact that nothing replaced is gone for good."""
        if (
            not fact.is_firm
            or self._task is Task.SUMMARY
            or self._may_go(old.part(fact.whole).text)
        ):
            return False
        if any(fact.equals(other) for p in near if p.new for other in p.new.facts):
            return False
        text = old.part(fact.range).text
        if fact.sort is Sort.NAME:
            return self._names.is_lost(old, fact, new)
        if new.lexicon is UNKNOWN and not (text[0].isdigit() and len(text) > 1):
            return fact.sort in (Sort.LINK, Sort.REFERENCE, Sort.CODE, Sort.PLACEHOLDER)
        if fact.sort is Sort.CODE and text.strip("`") in new.text:
            return False
        if _is_idiom(fact, new):
            return False
        if self._is_prose:
            return not self._stays(fact)
        return self._names.is_rarer(text)

    def _stays(self, fact: Fact) -> bool:
        """It moved further off, or a shorter text says it only once."""
        was, now = (max(counts[key] for key in fact.keys) for counts in self._counts)
        return now >= was or (
            now > 0 and self._task is not Task.FAITHFUL and fact.sort is not Sort.REFERENCE
        )

    def _is_lost(self, old: Sentence, near: Sequence[Pair]) -> bool:
        if self._task is Task.SUMMARY or self._may_go(
            old.text, *(u.name for u in old.place.units[-1:])
        ):
            return False
        news = [p.new for p in near if p.new]
        facts = [
            f
            for f in old.facts
            if f.is_firm and (f.sort is not Sort.NAME or old.lexicon is not GERMAN)
        ]
        gone = [
            f
            for f in facts
            if not any(f.equals(g) for new in news for g in new.facts) and not self._stays(f)
        ]
        # Words that a neighbour gained are this sentence's, joined to it.
        gained = {s for p in near if p.new for s in p.new.marks - (p.old.marks if p.old else set())}
        if 3 * len(old.marks & gained) >= len(old.marks) + 2 * bool(gone) or (
            facts and not gone and old.marks & gained
        ):
            return False
        if gone or self._task in (Task.FAITHFUL, Task.SPELLING):
            return True
        lexicon = old.lexicon
        is_rule = any_of(lexicon.must).search(old.plain) or _PROHIBITION.search(old.plain)
        is_claim = old.is_list_item or (
            len(old.stems) >= _MIN_CLAIM_STEMS and old.text[-1] not in "!?"
        )
        is_replaced = any(not p.old for p in near)
        is_light = all(
            likeness(p.old.marks, p.new.marks) > 0.2
            for p in near
            if p.old and p.new and p.new.place.range.size > 30
        )
        return not is_replaced and bool(
            is_rule or (is_claim and is_light and (old.is_list_item or self._task is Task.STYLE))
        )

    def _invented(self, new: Sentence) -> Fact | None:
        if self._request.wants(Intent.ADD) or self._task is Task.SUMMARY:
            return None
        return next(
            (
                fact
                for fact in new.facts
                if (
                    fact.sort is Sort.LINK
                    or (fact.sort is Sort.NUMBER and fact.unit and fact.is_firm)
                )
                and not any(self._counts[0][key] for key in fact.keys)
                and not self._is_asked(new, fact)
            ),
            None,
        )

    def _is_asked(self, sentence: Sentence, fact: Fact) -> bool:
        asked = self._request.asked
        if fact.sort is Sort.NUMBER and not asked.numbers.isdisjoint(fact.keys):
            # "Reading age 12" or "at 60 columns" is about the wording, not about a 12 in the text.
            return self._request.wants(Intent.REPLACE, Intent.ADD) or bool(
                re.search(r"\b(?:now|not|should|updat\w+|correct\w*|instead|say)\b", asked.folded)
            )
        return asked.quotes(sentence.part(fact.range).text)

    def _may_go(self, *texts: str) -> bool:
        asked = self._request.asked
        if not (removal := REMOVAL.search(asked.folded)):
            return False
        things = Phrase(asked.folded[removal.end() :])
        return any(things.stems & Phrase(text).stems for text in texts) or bool(
            re.search(
                r"\b(?:links?|citations?|references|numbers|dates|names|figures|timestamps)\b",
                things.folded,
            )
        )

    @cached_property
    def _counts(self) -> tuple[Counter[Hashable], Counter[Hashable]]:
        return _keys(p.old for p in self._pairs), _keys(p.new for p in self._pairs)


def _keys(sentences: Iterable[Sentence | None]) -> Counter[Hashable]:
    return Counter(key for s in sentences if s for fact in s.facts for key in fact.keys)


def _beyond(facts: Sequence[Fact], others: Sequence[Fact]) -> list[Fact]:
    """The facts that are left when each of `others` has cancelled one, the firm ones first."""
    left = sorted(facts, key=lambda fact: not fact.is_firm)
    for other in others:
        same = [fact for fact in left if fact.equals(other)]
        if same:
            left.remove(
                max(same, key=lambda fact: (fact.unit == other.unit, fact.sort is other.sort))
            )
    return left


def _surplus(sentence: Sentence | None, other: Sentence | None) -> list[Fact]:
    return _beyond(sentence.facts, other.facts if other else ()) if sentence else []


def _shared_context(old: Sentence, was: Fact, new: Sentence, now: Fact) -> int:
    sides = zip(neighbours(old, was), neighbours(new, now), strict=True)
    same_words = sum(bool(a) and fold(a).rstrip("s") == fold(b).rstrip("s") for a, b in sides)
    return (
        same_words + bool(was.unit and was.unit == now.unit) + (not was.keys.isdisjoint(now.keys))
    )


def _is_idiom(fact: Fact, new: Sentence) -> bool:
    """ "Half an hour" for 30 minutes, or "half" for 50%."""
    shares = {Decimal(n) for n in ("0.5", "1.5", "0.25", 15, 25, 30, 45, 50, 75, 90, 6)}
    words = any_of("half quarter* halb* viertel* media medio demi* quart mezz* meia 半")
    return not fact.keys.isdisjoint(shares) and words.search(new.plain) is not None


def _swapped(pair: Pair) -> Iterator[Slip]:
    """Two numbers of one sentence that changed places while their clauses did not."""
    old, new = pair.old, pair.new
    assert old and new
    olds, news = (
        [f for f in s.facts if f.is_firm and f.sort in (Sort.NUMBER, Sort.WEEKDAY)]
        for s in (old, new)
    )
    if len(olds) != len(news) or _beyond(olds, news):
        return
    crossed = [(a, b) for a, b in zip(olds, news, strict=True) if not a.equals(b)]
    if len(crossed) != 2 or crossed[0][0].unit != crossed[1][0].unit:
        return
    (a, b), (c, d) = (
        (_clause_stems(old, was.range), _clause_stems(new, now.range)) for was, now in crossed
    )
    if (a - c) & (b - d) and (c - a) & (d - b) and not (a - c) & d and not (c - a) & b:
        yield from (changed(pair, was, now) for was, now in crossed)


def _clause_stems(sentence: Sentence, where: Range) -> set[str]:
    before = _CLAUSE_BREAK.split(sentence.plain[: where.start])[-1]
    after = _CLAUSE_BREAK.split(sentence.plain[where.end :])[0]
    return content_stems(f"{before} {after}", sentence.lexicon)
