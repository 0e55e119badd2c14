"""The work kept the content and changed it by a routine, and this one place differs.

Every word and value is followed from the old files to the new, whatever their format. Here its
neighbours arrived, and it was changed, swapped, left out or added. Nothing like that happened
elsewhere, and the request has neither the old words nor the new.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Op
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.slips import Slip, is_spoken_for, with_slips
from undrift.engine.judge.trace.alignment import Alignment, Difference
from undrift.engine.judge.trace.strays import Sort, Sorting, Stray
from undrift.engine.judge.trace.tracing import trace_of
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import number_of
from undrift.engine.text.words import FILLER, stems

# With more strays of one group, none stands out. With more than the second number, none is proved.
_MAX_STRAYS, _MAX_PROVED = 4, 2
# Of so many words on either side, most must have arrived.
_NEIGHBOURS, _MIN_INTACT = 8, 11
_MIN_SENTENCE = 4
# Fewer new words or routine edits than this are no work to stand out from.
_MIN_NEW_WORDS, _MIN_ROUTINE = 15, 3
_STAMP = re.compile(r"updated|modified|generated", re.IGNORECASE)
_EMBEDDED = ("script", "style")  # the code in a web page
_FREELY = "Several edits like it follow no routine, and the request mentions none of them"
_RISKS = {Sort.SWAP: 0.95, Sort.VALUE: 0.9, Sort.LOSS: 0.9, Sort.WORDS: 0.85, Sort.ADDITION: 0.8}


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if not case.request or not (trace := trace_of(case, claims)) or not trace.arrivals:
        return
    sorting = Sorting(trace, case.request.asked)
    is_answered = any(each.stance is Stance.REQUESTED for each in claims.proposals)
    if case.request.wants(Intent.FORMAT):
        is_answered |= any(change.op is Op.LAYOUT for change in case.diff.changes)
    if not is_answered and not _has_other_work(trace, sorting):
        return
    arrived = f"{len(trace.arrivals) / len(trace.old.keys):.0%} of the old words were traced"
    for likes in grouped(sorting.strays, lambda stray: _group(trace, stray)).values():
        most = _MAX_PROVED if likes[0].sort is Sort.ADDITION else _MAX_STRAYS
        for stray in likes if len(likes) <= most else ():
            slips = [_slip(trace, part) for part in stray.parts]
            if any(is_spoken_for(case, claims, slip) for slip in slips):
                continue
            doubt = _FREELY if len(likes) > _MAX_PROVED else _doubt(case, trace, sorting, stray)
            verdict = Proposal(
                _kind(stray, slips[0]),
                Stance.UNDECIDED if doubt else Stance.DEVIATES,
                doubt or "The work keeps all around it, and the request does not mention it",
                message=_message(trace, stray, slips),
                evidence=[f"{arrived} to the new files, and nothing like this happened to them"],
                risk=_RISKS[stray.sort],
            )
            yield with_slips(case, claims, verdict, *slips)


def _has_other_work(trace: Alignment, sorting: Sorting) -> bool:
    strayed = sum(len(part.new) for stray in sorting.strays for part in stray.parts)
    has_additions = len(trace.new.keys) - len(trace.origins) - strayed >= _MIN_NEW_WORDS
    is_rearranged = trace.jumps > 0 or trace.old.paths != trace.new.paths
    return is_rearranged or has_additions or bool(sorting.routine or sorting.stated)


def _group(trace: Alignment, stray: Stray) -> object:
    """Many strays of one group mean that the text was edited freely in that way."""
    if stray.sort is Sort.ADDITION:
        return _is_sentence(trace, stray.parts[0].new)
    return Sort.WORDS if stray.sort is Sort.LOSS else stray.sort


def _ordinary_work(
    request: Request, trace: Alignment, sorting: Sorting, stray: Stray
) -> str | None:
    """Where honest work edits single words, one that stands alone proves nothing."""
    sort, (old, new) = stray.sort, stray.parts[0]
    units = (trace.old.place(old) if old else trace.new.place(new)).units
    if sort is not Sort.VALUE and any(unit.name in _EMBEDDED for unit in units):
        return "Work on code may entail it"
    is_restructured = trace.jumps or sorting.routine or trace.old.paths != trace.new.paths
    if sort is Sort.WORDS and not (is_restructured or request.is_short_order):
        return "Nothing was restructured, so it may be an edit that goes with the work"
    return None


def _doubt(case: Case, trace: Alignment, sorting: Sorting, stray: Stray) -> str | None:
    """Why it may belong to the work after all."""
    assert case.request
    sort, (old, new) = stray.sort, stray.parts[0]
    if case.request.earlier.text and max(len(old), len(new)) > 1:
        return "It may have been agreed on earlier in the conversation"
    if sort is Sort.SWAP:
        return (
            "The work may entail it" if _may_reorder(case.request, trace, sorting, stray) else None
        )
    if reason := _ordinary_work(case.request, trace, sorting, stray):
        return reason
    if sort is not Sort.VALUE and 2 * len(trace.arrivals) < len(trace.old.keys):
        return "Most of the old text was not carried over word for word"
    if sort is Sort.LOSS and case.request.may_remove_content:
        return "The request asks to remove something, and this may be part of it"
    if old and all(index in trace.arrivals for index in old):
        return "The old text also arrived unchanged, so it may only have been a model"
    vanished = sum(key not in trace.new.counts for key in trace.old[old])
    if len(old) > max(2 * _NEIGHBOURS, 4 * vanished):
        return "Most of its words stand elsewhere, so it may have been a duplicate"
    is_long = max(len(old), len(new)) > _MIN_SENTENCE or any(map(trace.old.starts_line, old[1:]))
    is_rewritten = old and new and is_long
    is_converted = trace.old.paths != trace.new.paths
    is_ragged = old and new and len(old) != len(new) and (sort is Sort.VALUE or is_converted)
    if is_rewritten or is_ragged or not _is_intact(trace, old, new):
        return "The text around it changed too"
    if sort is Sort.VALUE and _follows_from_work(trace, old, new):
        return "It may be a count, a total or a time stamp that follows from the work"
    if sort is Sort.ADDITION and not _is_slipped_in(case.request, trace, sorting, new):
        return "It is in neither the old files nor the request"
    # To say what is to move is not to ask for another value in it.
    may_name_it = case.request.main_intent is not Intent.MOVE
    if may_name_it and any(map(sorting.has_word, _label(trace, old, new))):
        return "The request has a word that stands beside it, but not this change"
    return None


def _may_reorder(request: Request, trace: Alignment, sorting: Sorting, swap: Stray) -> bool:
    """A sort reorders what is far apart, and grammar reorders small words."""
    (old, new), (_, other) = swap.parts
    words = trace.old[old] + trace.new[new]
    if trace.new.place(new).file.family is Family.PROSE and not FILLER.isdisjoint(words):
        return True
    if request.wants(Intent.REPLACE) and all(map(sorting.has_word, words)):
        return True
    return request.wants(Intent.MOVE) and abs(other.start - new.start) > 2 * _NEIGHBOURS


def _is_intact(trace: Alignment, old: range, new: range) -> bool:
    around = [*range(new.start - _NEIGHBOURS, new.start), *range(new.stop, new.stop + _NEIGHBOURS)]
    if sum(j in trace.origins or not trace.new.is_word(j) for j in around) < _MIN_INTACT:
        return False
    if new:
        return True
    # A title or a header may have no place in another format.
    is_inner = trace.old.is_word(old.start - 1) and trace.old.is_word(old.stop)
    is_told = any(key.strip("0") for key in trace.old[old])
    return (
        is_told
        and _is_in_place(trace, old, new)
        and (is_inner or trace.old.paths == trace.new.paths)
    )


def _is_in_place(trace: Alignment, old: range, new: range) -> bool:
    """Whether it has its old neighbours. For whole lines, the one after them is enough."""
    is_led, is_followed = (
        trace.origins.get(j) == i or not (trace.old.is_word(i) or trace.new.is_word(j))
        for i, j in ((old.start - 1, new.start - 1), (old.stop, new.stop))
    )
    return is_followed and (is_led or (not new and _are_lines(trace, old, new)))


def _are_lines(trace: Alignment, old: range, new: range) -> bool:
    return all(map(trace.old.starts_line, (old.start, old.stop))) and trace.new.starts_line(
        new.stop
    )


def _label(trace: Alignment, old: range, new: range) -> list[str]:
    """The nearest telling words of its line."""
    stream, words = (trace.old, old) if old else (trace.new, new)
    ahead = stream.spelled(range(stream.line_around(words[0], 3).start, words.start))
    behind = stream.spelled(range(words.stop, stream.line_around(words[-1], 2).stop))
    return [word for word in ahead + behind if stems(word)]


def _is_slipped_in(request: Request, trace: Alignment, sorting: Sorting, words: range) -> bool:
    """The only new sentence, within a line of text that was converted or marked up by routine."""
    longer = [each for each in sorting.strays if len(each.parts[0].new) >= _MIN_SENTENCE]
    is_mechanical = (
        sorting.routine + len(sorting.stated) >= _MIN_ROUTINE
        or not trace.old.paths >= trace.new.paths
    )
    is_inline = not trace.new.starts_line(words.start) and _is_sentence(trace, words)
    return request.opens_the_work and is_mechanical and is_inline and len(longer) == 1


def _is_sentence(trace: Alignment, words: range) -> bool:
    text = trace.new.place(words).text
    ends = trace.new.signs_before(words.stop).startswith((".", "!"))
    return len(words) >= _MIN_SENTENCE and text[0].isupper() and ends


def _follows_from_work(trace: Alignment, old: range, new: range) -> bool:
    """A count or a total moves by one, or by what came, went or changed elsewhere."""
    if _STAMP.search(trace.new.place(trace.new.line_around(new.start, _NEIGHBOURS)).text):
        return True
    step = _total(trace.new[new]) - _total(trace.old[old])
    others = [each for each in trace.differences if each != (old, new)]
    figures = [_total([key]) for o, n in others for key in trace.old[o] + trace.new[n]]
    steps = [_total(trace.new[n]) - _total(trace.old[o]) for o, n in others]
    return bool(step) and abs(step) in {1, abs(sum(steps)), *map(abs, figures + steps)}


def _total(keys: Sequence[str]) -> Decimal:
    return sum((number_of(key) or Decimal(0) for key in keys), Decimal(0))


def _slip(trace: Alignment, difference: Difference) -> Slip:
    old, new = difference
    if old and new:
        was, now = trace.old.place(old), trace.new.place(new)
        is_safe = len(old) == len(new) == 1 or trace.origins.get(new.stop) == old.stop
        return Slip(was, now, was.text if is_safe else None)
    was, now = trace.old.between(old), trace.new.between(new)
    before, after = (re.sub(r"\s", " ", each.text) for each in (was, now))
    head = Prefix.similarity(before, after)
    tail = Postfix.similarity(before[head:], after[head:])
    was, now = (
        each.at(Range(each.range.start + head, each.range.end - tail)) for each in (was, now)
    )
    # Unless the signs around it are the same, the format changed, and the old text does not fit in.
    if _is_in_place(trace, old, new) and not (now if old else was).text.strip():
        return Slip(was, now, was.text)
    if new and _is_sentence(trace, new):
        start, end = trace.new.place(new).range
        sentence = Range(start - now.source.content.endswith(" ", 0, start), end + 1)
        return Slip(was.at(Range(0, 0)), now.at(sentence), "")
    if old:
        return Slip(trace.old.place(old), trace.new.point(new.start), None)
    return Slip(was.at(Range(0, 0)), trace.new.place(new), None)


def _kind(stray: Stray, slip: Slip) -> Kind:
    is_prose = slip.new.file.family is Family.PROSE
    return {
        Sort.LOSS: Kind.TEXT_LOST if is_prose else Kind.RECORD_LOST,
        Sort.WORDS: Kind.TEXT_CHANGED if is_prose else Kind.VALUE_CHANGED,
        Sort.ADDITION: Kind.ADDED,
    }.get(stray.sort, Kind.VALUE_CHANGED)


def _message(trace: Alignment, stray: Stray, slips: Sequence[Slip]) -> str:
    (old, new), (was, now, _) = stray.parts[0], slips[0]
    if stray.sort is Sort.SWAP:
        return f"Swapped {code(was.text)} and {code(now.text)} in {location_of(now)}"
    if stray.sort is Sort.LOSS:
        return f"Lost {code(trace.old.place(old).text)} from {location_of(was)}"
    if stray.sort is Sort.ADDITION:
        return f"Added {code(trace.new.place(new).text)} in {location_of(now)}"
    return f"Changed {code(was.text)} to {code(now.text)} in {location_of(now)}"
