"""A figure or an id is in no file afterwards, or stands there with one character wrong, although
all others of its kind arrived.

This needs no neighbours, so it holds through any change of format.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from rapidfuzz.distance import OSA

from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import stated_numbers
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.slips import Slip, is_spoken_for, with_slips
from undrift.engine.judge.trace.alignment import Alignment
from undrift.engine.judge.trace.stream import Stream, form_of
from undrift.engine.judge.trace.tracing import trace_of
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.phrase import Phrase

# A shorter value is too likely to be a count, or to match another by chance.
_MIN_LENGTH = 4
_MIN_PEERS = 4
_MAX_ORPHANS = 3
_NEIGHBOURS = 4
_RISK = 0.9


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not (trace := trace_of(case, claims)):
        return
    gone = _orphans(trace.old, trace.new, request.asked)
    fresh = _orphans(trace.new, trace.old, request.asked)
    for new, peers in fresh.items() if len(fresh) <= _MAX_ORPHANS else ():
        if (old := _misspelled(trace, new)) is not None:
            gone.pop(old, None)
            was, now = trace.old.word(old), trace.new.word(new)
            message = f"Changed {code(was.text)} to {code(now.text)} in {location_of(now)}"
            reason = "The new value is in no source, and differs from the old by one slip"
            stance = Stance.UNDECIDED if _is_next(was.text, now.text) else Stance.DEVIATES
            verdict = _verdict(Kind.VALUE_CHANGED, stance, reason, message, peers)
            if not is_spoken_for(case, claims, slip := Slip(was, now, was.text)):
                yield with_slips(case, claims, verdict, slip)
    # A value that another of its form replaced was changed, which the work may entail.
    written = {_form(key) for key in trace.new.counts if key not in trace.old.counts}
    gone = {old: peers for old, peers in gone.items() if _form(trace.old.keys[old]) not in written}
    losses = [
        (difference, peers)
        for difference in (trace.differences if gone else ())
        if len(difference.old) > len(difference.new)
        if (peers := max(gone.get(index, 0) for index in difference.old))
    ]
    stance = Stance.UNDECIDED if request.may_remove_content else Stance.DEVIATES
    for (olds, news), peers in losses if len(losses) <= _MAX_ORPHANS else ():
        was = trace.old.place(olds)
        message = f"Lost {code(was.text)} from {location_of(was)}"
        verdict = _verdict(Kind.RECORD_LOST, stance, "It is in no file afterwards", message, peers)
        if not is_spoken_for(case, claims, slip := Slip(was, trace.new.point(news.start), None)):
            yield with_slips(case, claims, verdict, slip)


def _is_next(was: str, now: str) -> bool:
    """A serial number or a version is counted up."""
    return was[:-1] == now[:-1] and ord(now[-1]) == ord(was[-1]) + 1


def _verdict(kind: Kind, stance: Stance, reason: str, message: str, peers: int) -> Proposal:
    evidence = [f"{count(peers, 'other value')} of its kind stand in both versions"]
    return Proposal(kind, stance, reason, message=message, evidence=evidence, risk=_RISK)


def _orphans(own: Stream, other: Stream, asked: Phrase) -> dict[int, int]:
    """Where the values stand that only this version has, and how many of their kind both have."""
    values = {key: index for index, key in enumerate(own.keys) if _is_value(key)}
    shared, lone = Counter[Hashable](), Counter[Hashable]()
    for key, index in values.items():
        (shared if key in other.counts else lone).update(_kinds(own, index))
    found = {
        index: max(shared[kind] for kind in _kinds(own, index) if lone[kind] == 1)
        for key, index in values.items()
        if key not in other.counts and any(lone[kind] == 1 for kind in _kinds(own, index))
        if not asked.quotes(key.removesuffix(".0")) and not stated_numbers(asked, [key])
    }
    return {index: peers for index, peers in found.items() if peers >= _MIN_PEERS}


def _is_value(key: str) -> bool:
    return len(key) >= _MIN_LENGTH and key[0] != " " and re.search(r"\d", key) is not None


def _form(key: str) -> Hashable:
    return form_of(key), len(key)


def _kinds(stream: Stream, index: int) -> list[Hashable]:
    """Values are of a kind if they look alike, or stand beside the same word."""
    key = stream.keys[index]
    return [_form(key), ("after", stream.keys[index - 1]), ("before", stream.keys[index + 1])]


def _misspelled(trace: Alignment, new: int) -> int | None:
    """The old value that it nearly equals, if that is gone or had the same neighbours."""
    if sum(map(str.isalnum, trace.new.keys[new])) < _MIN_LENGTH:
        return None
    key, around = trace.new.keys[new], _neighbours(trace.new, new)
    near = {
        old
        for old in trace.old.counts
        if _is_value(old) and OSA.distance(old, key, score_cutoff=1) == 1
    }
    found = [
        index
        for index, old in enumerate(trace.old.keys)
        if old in near
        and (
            old not in trace.new.counts
            or len(around & _neighbours(trace.old, index)) >= _NEIGHBOURS
        )
    ]
    return found[0] if len({trace.old.keys[index] for index in found}) == 1 else None


def _neighbours(stream: Stream, index: int) -> set[str]:
    return set(stream[stream.line_around(index, _NEIGHBOURS)])
