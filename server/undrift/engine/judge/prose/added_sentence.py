"""A rewording, translation or summary has a sentence that no old one accounts for.

It may be a greeting, or the old content in quite other words. It may also be a new claim.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.prose.sentences import Sentence
from undrift.engine.judge.prose.texts import Text, rewordings_of
from undrift.engine.judge.slips import Slip, is_spoken_for, with_slips
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind

_MAX_SHOWN = 2
_MIN_STEMS = 3
_FOREIGN = 0.6
_RISK = 0.8


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for text in rewordings_of(case):
        assert case.request
        known = text.old_stems | case.request.asked.stems
        added = [new for new in text.written if text.olds and _is_added(text, new, known)]
        added.sort(key=lambda new: (bool(new.partners), -len(new.stems - known)))
        for new in added[:_MAX_SHOWN]:
            slip = _taken_out(new)
            if not is_spoken_for(case, claims, slip):
                message = f"Added {code(new.text)} in {location_of(new.place)}"
                reason = "The old text has no counterpart to it"
                verdict = Proposal(Kind.ADDED, Stance.UNDECIDED, reason, (), message, (), _RISK)
                yield with_slips(case, claims, verdict, slip)


def _is_added(text: Text, new: Sentence, known: set[str]) -> bool:
    if len(new.stems) < _MIN_STEMS:
        return False
    if text.is_translation:
        return not new.partners
    return not new.likeness_to_partners and len(new.stems - known) >= _FOREIGN * len(new.stems)


def _taken_out(new: Sentence) -> Slip:
    """The last sentence of a line leaves the line end to the one before it."""
    place = new.place
    if new.ends_line and place.source.content.endswith(" ", 0, place.range.start):
        place = place.at(Range(place.range.start - 1, place.core.end))
    return Slip(Place(place.file, place.file.old, Range(0, 0)), place, None if new.partners else "")
