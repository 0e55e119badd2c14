"""A rewording, translation or summary states another figure, date, name, link, placeholder or
piece of code than the sentence that it was made from.

The revert writes the old one into the new wording. A figure that is in no source, and a fact
that is gone, are to review.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from rapidfuzz.distance import Indel, LCSseq

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge import sources
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.prose.facts import LITERALS, Fact, Sort
from undrift.engine.judge.prose.sentences import Sentence
from undrift.engine.judge.prose.texts import Text, must_keep_facts, texts_of
from undrift.engine.judge.slips import Slip, is_spoken_for, with_slips
from undrift.engine.judge.tables.sides import verified_paths
from undrift.engine.judge.wording import brief, code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import decimal_mark, readings, spell_like
from undrift.engine.text.tokens import WORD
from undrift.engine.text.words import fold, stems

_RISK_CHANGED, _RISK_UNSOURCED, _RISK_LOST = 0.95, 0.85, 0.6
_NEEDED = (Sort.PLACEHOLDER, Sort.REFERENCE, Sort.LINK)
_COPIED = 0.6  # the share of words that two sentences have in common
_MIN_SHARED = 3  # words. With fewer, the old sentence may only have been a model
_MAX_TO_REVIEW = 2  # of each sort in a file
_MAX_COMPARED = 12  # facts of one sentence
# German capitalises its nouns, so there a capital makes no name.
_MAX_NAME_SHARE = 0.2


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    verified = verified_paths(claims)
    for text in (each for each in texts_of(case) if each.file.path not in verified):
        assert case.request
        check = _Check(case, case.request, text)
        shown: dict[object, int] = {}
        for verdict, slips in check.findings():
            shown[verdict.risk] = shown.get(verdict.risk, 0) + 1
            is_wanted = verdict.is_alarm or shown[verdict.risk] <= _MAX_TO_REVIEW
            if is_wanted and not is_spoken_for(case, claims, slips[0]):
                yield with_slips(case, claims, verdict, *slips)


_Finding = tuple[Proposal, Sequence[Slip]]


class _Check:
    def __init__(self, case: Case, request: Request, text: Text) -> None:
        self._case, self._request, self._text = case, request, text
        self._is_strict = must_keep_facts(request, text)
        self._matched: set[Fact] = set()

    def findings(self) -> Iterator[_Finding]:
        text = self._text
        # Outside a rewording, only added text is held against its source.
        news = [s for s in text.written if text.is_rewording or all(o.is_kept for o in s.partners)]
        for new in news:
            yield from self._changed(new)
        for new in news:
            yield from self._unsourced(new)
        for old in text.replaced if text.is_rewording else ():
            yield from self._swapped(old)
            yield from self._lost(old) if text.is_complete else ()

    def _changed(self, new: Sentence) -> Iterator[_Finding]:
        missing = [fact for old in new.partners for fact in self._unmatched(old, new)]
        for now in self._unmatched(new):
            rivals = [
                was
                for was in missing
                if was not in self._matched and _is_like(was, now, self._text)
            ]
            if not rivals or self._is_asked_for(now):
                continue
            was = max(rivals, key=lambda was: (_shared_neighbours(was, now), _spelling(was, now)))
            if not _shared_neighbours(was, now) and not self._may_have_replaced(was, now, new):
                continue
            is_proved = self._is_proved(was, now, new, len(rivals))
            self._matched |= {was, now}
            message = f"Changed {_shown(was)} to {_shown(now)} in {location_of(now.place)}"
            evidence = f"The old text says {code(_around(was))}, and the new {code(_around(now))}"
            verdict = _verdict(message, evidence, _RISK_CHANGED, is_proved=is_proved)
            yield verdict, [self._slip(was, now)]

    def _may_have_replaced(self, was: Fact, now: Fact, new: Sentence) -> bool:
        """For facts among other neighbours, of which many come and go with the wording."""
        if now.sort is Sort.NAME or self._is_derived(now, new):
            return False
        return not _has(self._old_facts, now) or not self._survives(was)

    def _is_proved(self, was: Fact, now: Fact, new: Sentence, rivals: int) -> bool:
        is_in_place, is_fresh = _shared_neighbours(was, now) > 0, not _has(self._old_facts, now)
        is_copy = is_in_place and (rivals == 1 or is_fresh) and new.likeness_to_partners >= _COPIED
        if not self._text.is_rewording:
            is_figure = now.sort is Sort.NUMBER and self._request.opens_the_work
            is_telling = len(new.stems & new.partners[0].stems) >= _MIN_SHARED
            return is_copy and is_figure and is_fresh and is_telling
        if not self._is_strict or (now.sort is Sort.NAME and self._text.is_translation):
            return False
        if now.sort is Sort.NAME:
            return is_copy or (is_in_place and is_fresh and not self._survives(was))
        return (is_in_place or rivals == 1) if is_fresh else is_in_place and rivals == 1

    def _swapped(self, old: Sentence) -> Iterator[_Finding]:
        """Two facts of a sentence come in the other order, with words between them."""
        if len(old.facts) < 2:
            return
        news = sorted(old.partners, key=lambda new: new.place.range)
        was, now = _outline(old), [term for new in news for term in _outline(new)]
        olds = {_key(fact): fact for fact in old.facts[:_MAX_COMPARED] if self._is_clear(fact)}
        single = [key for key in olds if now.count(key) == was.count(key) == 1]
        stated = [fact for new in news for fact in new.facts if _key(fact) in single]
        for one, other in combinations(stated, 2):
            a, b = _key(one), _key(other)
            is_apart = not olds.keys() >= set(now[now.index(a) : now.index(b)])
            if not is_apart or was.index(a) < was.index(b) or not _is_like(one, other, self._text):
                continue
            exchanged = [{a: b, b: a}.get(term, term) for term in now]
            gain = LCSseq.similarity(was, exchanged) - LCSseq.similarity(was, now)
            if gain < (0 if one.sort is Sort.NAME else -1) or one.sort in LITERALS:
                continue  # their neighbours went with them
            is_exchanged = gain >= 2 and all(
                _shared_neighbours(fact, olds[other_key]) > _shared_neighbours(fact, olds[key])
                for fact, key, other_key in ((one, a, b), (other, b, a))
            )
            # Names also change places when a sentence turns from the passive to the active.
            is_proved = is_exchanged and one.sort is not Sort.NAME and self._is_strict
            message = f"Swapped {_shown(one)} and {_shown(other)} in {location_of(one.place)}"
            evidence = "The old sentence has them the other way round"
            slips = [
                Slip(olds[b].place, one.place, other.place.text),
                Slip(olds[a].place, other.place, one.place.text),
            ]
            yield _verdict(message, evidence, _RISK_CHANGED, is_proved=is_proved), slips
            return

    def _unsourced(self, new: Sentence) -> Iterator[_Finding]:
        for fact in new.facts:
            if fact.sort is not Sort.NUMBER or not fact.is_firm or fact in self._matched:
                continue
            is_figure = fact.place.text[0].isdigit() and (fact.unit or len(fact.place.text) > 1)
            if (
                not is_figure
                or self._is_asked_for(fact)
                or _has(self._old_facts, fact)
                or self._is_derived(fact, new)
            ):
                continue
            if self._text.olds and sources.known_values(self._case).isdisjoint(fact.values):
                reason = "The figure is in neither the source nor the request"
                message = f"Added {_shown(fact)} in {location_of(fact.place)}"
                verdict = Proposal(
                    Kind.ADDED, Stance.UNDECIDED, reason, (), message, (), _RISK_UNSOURCED
                )
                yield verdict, [Slip(_nowhere(fact.place), fact.place, None)]

    def _lost(self, old: Sentence) -> Iterator[_Finding]:
        """A sentence without a partner is a finding of its own."""
        may_drop = self._request.wants(Intent.SHORTEN, Intent.REMOVE)
        for fact in self._unmatched(old) if old.partners else ():
            if fact in self._matched or fact.sort is Sort.NAME:
                continue
            if (
                self._text.is_translation
                and not fact.place.text[-1].isdigit()
                and fact.sort not in LITERALS
            ):
                continue  # the other language has its own word for it
            if fact.sort is not Sort.PLACEHOLDER and self._survives(fact):
                continue
            is_needed = fact.sort in _NEEDED and (
                not may_drop or old.likeness_to_partners >= _COPIED
            )
            is_proved = is_needed and self._text.is_asked and self._is_strict
            place = old.partners[0].place
            message = f"Lost the {fact.sort.value} {_shown(fact)} in {location_of(place)}"
            evidence = f"The old text says {code(_around(fact))}, and the new one lacks it"
            verdict = _verdict(message, evidence, _RISK_LOST, is_proved=is_proved)
            yield verdict, [_put_back(fact, place)]

    def _unmatched(self, sentence: Sentence, *also: Sentence) -> list[Fact]:
        """Its clear facts that none of its partners has."""
        others = [other for other in (*sentence.partners, *also) if other.text != sentence.text]
        theirs = [fact for other in others for fact in other.facts]
        words = {fold(word) for other in others for word in WORD.findall(other.text)}
        return [
            fact
            for fact in filter(self._is_clear, sentence.facts)
            if not any(map(fact.equals, theirs))
            if fact.sort is Sort.NUMBER or words.isdisjoint(fact.keys)
        ]

    def _is_clear(self, fact: Fact) -> bool:
        return not fact.keys.isdisjoint(self._names) if fact.sort is Sort.NAME else fact.is_firm

    def _is_asked_for(self, fact: Fact) -> bool:
        asked = self._request.asked
        return asked.quotes(fact.place.text) or not asked.numbers.isdisjoint(fact.values)

    def _is_derived(self, fact: Fact, sentence: Sentence) -> bool:
        given = (f for old in sentence.partners for f in old.facts if f.sort is Sort.NUMBER)
        operands = [*(f.values[-1] for f in given), *sorted(self._request.asked.numbers)]
        if fact.sort is not Sort.NUMBER or len(operands) < 2 or fact.values[-1] in operands:
            return False
        return sources.follows_by_arithmetic(fact.values[-1], operands)

    def _survives(self, fact: Fact) -> bool:
        return _has(self._new_facts, fact)

    def _slip(self, was: Fact, now: Fact) -> Slip:
        if was.with_unit and now.with_unit and was.unit != now.unit:
            return Slip(was.with_unit, now.with_unit, was.with_unit.text)
        mend = was.place.text
        if self._text.is_translation and (values := readings(mend)) and readings(now.place.text):
            mark = decimal_mark(now.place.source.content)
            mend = mend if mend.isdigit() else spell_like(values[0], now.place.text, mark)
        return Slip(was.place, now.place, mend)

    @cached_property
    def _old_facts(self) -> dict[Hashable, list[Fact]]:
        return _by_key(self._text.olds)

    @cached_property
    def _new_facts(self) -> dict[Hashable, list[Fact]]:
        return _by_key(self._text.news)

    @cached_property
    def _names(self) -> set[Hashable]:
        """Words with a capital within a sentence, which neither version writes in lower case."""
        names: set[Hashable] = set()
        lower_case: set[str] = set()
        for side in (self._text.olds, self._text.news):
            words = [word for each in side for word in WORD.findall(each.text)]
            lower_case.update(filter(str.islower, words))
            clear = [f for each in side for f in each.facts if f.sort is Sort.NAME and f.is_firm]
            if len(clear) <= _MAX_NAME_SHARE * len(words):
                names.update(key for fact in clear for key in fact.keys)
        return names - lower_case


def _verdict(message: str, evidence: str, risk: float, *, is_proved: bool) -> Proposal:
    stance = Stance.DEVIATES if is_proved else Stance.UNDECIDED
    reason = (
        "A rewording must keep the facts" if is_proved else "The text that it was made from differs"
    )
    return Proposal(Kind.FACT_CHANGED, stance, reason, (), message, [evidence], risk)


def _by_key(sentences: Sequence[Sentence]) -> dict[Hashable, list[Fact]]:
    keyed = ((key, fact) for each in sentences for fact in each.facts for key in fact.keys)
    return {key: [fact for _, fact in same] for key, same in grouped(keyed, lambda k: k[0]).items()}


def _has(facts: dict[Hashable, list[Fact]], fact: Fact) -> bool:
    return any(fact.equals(other) for key in fact.keys for other in facts.get(key, ()))


def _is_like(one: Fact, other: Fact, text: Text) -> bool:
    """Whether one could stand in the other's place. Not all units are known in all languages."""
    mine, theirs = (fact.unit and fact.unit[0] for fact in (one, other))
    is_open = text.is_translation and not (mine and theirs)
    return one.sort is other.sort and (mine == theirs or is_open or bool(one.keys & other.keys))


def _spelling(one: Fact, other: Fact) -> float:
    return Indel.normalized_similarity(one.place.text, other.place.text)


def _shared_neighbours(one: Fact, other: Fact) -> int:
    return sum(a == b != "" for a, b in zip(_neighbours(one), _neighbours(other), strict=True))


def _neighbours(fact: Fact) -> tuple[str, str]:
    """The nearest telling word on either side."""
    content, (start, end) = fact.place.source.content, fact.place.range
    ahead, behind = (
        [stem for word in WORD.findall(text) for stem in stems(word)]
        for text in (content[max(start - 30, 0) : start], content[end : end + 30])
    )
    return "".join(ahead[-1:]), "".join(behind[:1])


def _key(fact: Fact) -> str:
    return str(min(fact.keys, key=str))


def _outline(sentence: Sentence) -> list[str]:
    """Its facts and telling words, in order."""
    content, position, terms = (
        sentence.place.source.content,
        sentence.place.range.start,
        list[str](),
    )
    for fact in (*sentence.facts, None):
        end = fact.place.range.start if fact else sentence.place.range.end
        terms += (stem for word in WORD.findall(content[position:end]) for stem in stems(word))
        if fact:
            terms.append(_key(fact))
            position = fact.place.range.end
    return terms


def _put_back(fact: Fact, sentence: Place) -> Slip:
    """After the word that it followed, if the new sentence has that just once."""
    content, start = fact.place.source.content, fact.place.range.start
    ahead = content[max(start - 30, 0) : start]
    word = "".join(ahead.split()[-1:])
    if fact.sort is Sort.LINK or not word or sentence.text.count(word) != 1:
        return Slip(fact.place, sentence.at(sentence.core), None)
    end = sentence.range.start + sentence.text.index(word) + len(word)
    return Slip(
        fact.place, sentence.at(Range(end, end)), ahead[len(ahead.rstrip()) :] + fact.place.text
    )


def _nowhere(place: Place) -> Place:
    return Place(place.file, place.file.old, Range(0, 0))


def _shown(fact: Fact) -> str:
    text = (fact.with_unit or fact.place).text
    return code(text.strip("`")) if fact.sort in LITERALS or fact.sort is Sort.NAME else brief(text)


def _around(fact: Fact) -> str:
    content, (start, end) = fact.place.source.content, fact.place.range
    ahead, behind = content[max(start - 60, 0) : start], content[end : end + 60]
    return " ".join(ahead.split(" ")[-4:]) + fact.place.text + " ".join(behind.split(" ")[:3])
