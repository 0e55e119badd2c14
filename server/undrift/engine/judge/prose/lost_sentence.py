"""A sentence, or a part of one, has no counterpart in a rewording or translation.

It is a warning where the rest was rendered sentence by sentence, and the request does not ask for
less text. Otherwise it may be said in other words, and is to review.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.prose.sentences import Sentence
from undrift.engine.judge.prose.texts import Text, must_keep_facts, rewordings_of
from undrift.engine.judge.slips import Slip, is_spoken_for, with_slips
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import stems

_MAX_SHOWN, _MAX_PROVED = 2, 2
_MIN_STEMS = 3
# Below this share of its words in its partners, a sentence counts as having none.
_UNLIKE = 0.2
_RISK_SENTENCE, _RISK_PART = 0.8, 0.55


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for text in rewordings_of(case):
        assert case.request
        if not text.is_complete:
            continue
        lost = [n for n, old in enumerate(text.olds) if not old.is_kept and _is_lost(text, old)]
        is_faithful = (text.is_translation or text.is_close) and not case.request.may_remove_content
        is_strict = is_faithful and must_keep_facts(case.request, text) and len(lost) <= _MAX_PROVED
        # In a shorter text, losses are the point.
        risk = _RISK_PART if case.request.wants(Intent.SHORTEN) else _RISK_SENTENCE
        for number in sorted(lost, key=lambda n: -_weight(text, text.olds[n]))[:_MAX_SHOWN]:
            is_proved = is_strict and not text.olds[number].partners
            stance = Stance.DEVIATES if is_proved else Stance.UNDECIDED
            yield from _lost(case, claims, _put_back(text, number), stance, risk)
        parts = (
            []
            if text.is_translation
            else [p for old in text.replaced for p in _lost_parts(text, old)]
        )
        for _, slip in sorted(parts, key=lambda part: -part[0])[:_MAX_SHOWN]:
            yield from _lost(case, claims, slip, Stance.UNDECIDED, _RISK_PART)


def _lost(
    case: Case, claims: Claims, slip: Slip, stance: Stance, risk: float
) -> Iterator[Proposal]:
    if not is_spoken_for(case, claims, slip):
        message = f"Lost {code(slip.old.text)} from {location_of(slip.old)}"
        reason = "The new text has no counterpart to it"
        evidence = [
            "The sentences were paired by their words, order and length, and this is left over"
        ]
        verdict = Proposal(Kind.TEXT_LOST, stance, reason, (), message, evidence, risk)
        yield with_slips(case, claims, verdict, slip)


def _is_lost(text: Text, old: Sentence) -> bool:
    if text.is_translation or len(old.stems) < _MIN_STEMS:
        return not old.partners and len(old.stems) > 1
    return old.likeness_to_partners < _UNLIKE and 2 * len(old.stems - text.new_stems) >= len(
        old.stems
    )


def _weight(text: Text, old: Sentence) -> int:
    facts = sum(fact.is_firm for fact in old.facts)
    return len(old.stems - text.new_stems) + 3 * facts + 10 * (not old.partners)


def _lost_parts(text: Text, old: Sentence) -> Iterator[tuple[int, Slip]]:
    """Runs of words that its partners lack, by how many of them are nowhere in the new text."""
    theirs = {stem for new in old.partners for stem in new.stems}
    if old.likeness_to_partners < _UNLIKE or len(theirs - old.stems) >= len(old.stems - theirs):
        return
    telling = (word for word in old.words if stems(word.text))
    for is_gone, run in groupby(telling, lambda word: theirs.isdisjoint(stems(word.text))):
        words = list(run)
        if is_gone and len(words) >= _MIN_STEMS:
            part = old.place.at(Range(words[0].range.start, words[-1].range.end))
            new = old.partners[0].place
            vanished = sum(text.new_stems.isdisjoint(stems(word.text)) for word in words)
            yield vanished + len(words), Slip(part, new.at(new.core), None)


def _put_back(text: Text, number: int) -> Slip:
    """After the sentence that it followed, with the white space that it had on that side."""
    old = text.olds[number]
    above = next((text.olds[n] for n in reversed(range(number)) if text.olds[n].partners), None)
    if above is None or above.place.file is not old.place.file:
        start = Place(text.file, text.file.new, Range(0, 0))
        return Slip(old.place, start, None if text.is_translation else old.place.text)
    was = old.place.at(Range(text.olds[number - 1].place.core.end, old.place.core.end))
    last = max((new.place for new in above.partners), key=lambda place: place.range)
    here = last.at(Range(last.core.end, last.core.end))
    return Slip(old.place.at(old.place.core), here, None if text.is_translation else was.text)
