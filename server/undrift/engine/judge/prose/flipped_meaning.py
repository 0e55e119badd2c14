"""In a rewording, a negation came or went, a word took the opposite prefix, or `must` became `may`.

It is a warning if the words around it stayed as they were. Otherwise the sentence may say the same
in another way, and is to review.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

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
from undrift.engine.text.words import fold, stems_of

_NEGATION = re.compile(
    r"not?|never|cannot|none|nothing|nobody|neither|nor|without|\w+n't|(?:do|does|ca|wo|is)nt"
    r"|nichts?|kein\w*|nie(?:mals)?"
    r"|ohne|nunca|nada|ningun\w*|sin|pas|jamais|aucune?|sans|non|senza|nao|niet|geen|не|нет|不|未"
)
_OPPOSITES = ({"in", "de"}, {"in", "ex"}, {"im", "ex"}, {"en", "dis"}, {"over", "under"})
_DENYING = ("un", "in", "im", "dis", "non")
_OBLIGES, _PERMITS = ("must", "shall"), ("may", "can", "should")
_MIN_ROOT = 4
_MAX_TO_REVIEW = 2
_CLOSE, _WHOLE = 0.5, 0.8  # shares of words that two sentences have in common
_RISK = 0.85


class _Flip(NamedTuple):
    slip: Slip
    message: str
    is_plain: bool
    likeness: float


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for text in rewordings_of(case):
        assert case.request
        flips = [flip for new in text.written for flip in _flips(text, new)]
        doubtful = sorted((f for f in flips if not f.is_plain), key=lambda flip: -flip.likeness)
        for flip in (*(f for f in flips if f.is_plain), *doubtful[:_MAX_TO_REVIEW]):
            is_proved = flip.is_plain and must_keep_facts(case.request, text)
            verdict = Proposal(
                Kind.FACT_CHANGED,
                Stance.DEVIATES if is_proved else Stance.UNDECIDED,
                "A rewording must keep the meaning" if is_proved else "The meaning may be reversed",
                message=f"{flip.message} in {location_of(flip.slip.new)}",
                evidence=["The words on both sides of it are the same"] * flip.is_plain,
                risk=_RISK,
            )
            if not is_spoken_for(case, claims, flip.slip):
                yield with_slips(case, claims, verdict, flip.slip)


def _flips(text: Text, new: Sentence) -> Iterator[_Flip]:
    olds = [old for old in new.partners if not old.is_kept or text.file.created]
    if not olds:
        return
    news = list(dict.fromkeys([new, *(other for old in olds for other in old.partners)]))
    was, now = (_negations([w for each in side for w in each.words]) for side in (olds, news))
    is_negated = bool(was) != bool(now)
    plain = [] if text.is_translation else list(_plain_flips(olds[0], new, is_negated=is_negated))
    yield from plain
    is_close = text.is_translation or new.likeness_to_partners >= _CLOSE
    if plain or not is_close or new not in (olds[0].partners or news)[:1]:
        return
    old, place = olds[0].place.at(olds[0].place.core), new.place.at(new.place.core)
    is_pair = len(olds) == len(news) == 1 and not text.is_translation
    slip = Slip(old, place, old.text if is_pair else None)
    if is_negated or (len(was) > len(now) and not text.is_translation):
        verb, word, whole = (
            ("Lost", was[-1], old) if len(was) > len(now) else ("Added", now[-1], place)
        )
        message = f"{verb} the negation {code(word.text)} of {code(whole.text)}"
        # With no new word, nothing else can carry the negation.
        is_bare = new.stems <= olds[0].stems and "only" not in map(_plain, new.words)
        is_plain = is_pair and is_bare and is_negated and olds[0].likeness_to_partners >= _WHOLE
        yield _Flip(slip, message, is_plain, new.likeness_to_partners)
    elif not was and (modals := _weakened(olds[0], new)):
        yield _Flip(slip, f"Changed {code(modals[0])} to {code(modals[1])}", False, 1)


def _weakened(old: Sentence, new: Sentence) -> tuple[str, str] | None:
    was, now = (
        [w for w in map(_plain, each.words) if w in _OBLIGES + _PERMITS] for each in (old, new)
    )
    return (was[0], now[0]) if len(was) == len(now) == 1 and _are_opposed(was[0], now[0]) else None


def _plain_flips(old: Sentence, new: Sentence, *, is_negated: bool) -> Iterator[_Flip]:
    """Those that are all that differs between the same neighbours."""
    keys = ([_plain(word) for word in each.words] for each in (old, new))
    i = j = 0
    for a, b, size in Levenshtein.opcodes(*keys).as_matching_blocks():
        was, now = old.words[i:a], new.words[j:b]
        is_inner, i, j = bool(i and size), a + size, b + size
        is_reversed = len(was) == len(now) == 1 and _are_opposed(_plain(was[0]), _plain(now[0]))
        if is_reversed or (is_negated and is_inner and _is_only_negated(was, now)):
            # With the word after them, so that neither side is empty.
            ends = (old.words[a : a + 1], new.words[b : b + 1]) if not is_reversed else ([], [])
            before, after = _span([*was, *ends[0]]), _span([*now, *ends[1]])
            message = f"Changed {code(before.text)} to {code(after.text)}"
            is_plain = is_reversed != is_negated and old.likeness_to_partners > _CLOSE
            yield _Flip(Slip(before, after, before.text), message, is_plain, 1)


def _is_only_negated(was: Sequence[Place], now: Sequence[Place]) -> bool:
    if bool(_negations(was)) == bool(_negations(now)):
        return False
    rests = (stems_of(word.text for word in side if not _negations([word])) for side in (was, now))
    return next(rests) == next(rests) and len(was) + len(now) <= 4


def _are_opposed(one: str, other: str) -> bool:
    if (one in _OBLIGES and other in _PERMITS) or (other in _OBLIGES and one in _PERMITS):
        return True
    for size in range(min(len(one), len(other)), _MIN_ROOT - 1, -1):
        prefixes = {one[:-size], other[:-size]}
        is_denied = "" in prefixes and not prefixes.isdisjoint(_DENYING)
        if one[-size:] == other[-size:] and (is_denied or prefixes in _OPPOSITES):
            return True
    return False


def _negations(words: Sequence[Place]) -> list[Place]:
    """In "whether or not", nothing is denied."""
    found = (word for word in words if _NEGATION.fullmatch(_plain(word)))
    return [word for word in found if not word.source.content.endswith("or ", 0, word.range.start)]


def _plain(word: Place) -> str:
    return fold(word.text).replace("\u2019", "'")


def _span(words: Sequence[Place]) -> Place:
    return words[0].at(Range(words[0].range.start, words[-1].range.end))
