"""Which records a request is about, learned from those that were touched and those left alone."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from heapq import nsmallest
from typing import NamedTuple

from undrift.engine.collect import grouped, spread
from undrift.engine.diff.model import Change, FilePair, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.tables.records import Record, column_of, records_of, usual_columns
from undrift.engine.judge.tables.sweeps import mentions
from undrift.engine.judge.wording import code, listing
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.dates import read_date
from undrift.engine.text.numbers import NUMBER, value_of
from undrift.engine.text.words import fold

_SAMPLE = 500
# So many kept records may lie past a bound because they were missed, and not move it.
_MAX_MISSED = 10
_MOST_RECORDS = 0.8  # work on a larger share has no condition
_MAX_TERMS = 60
_MARK = re.compile(r"[^\w\n]*(?:\w[^\w\s])?(?= )")


class Condition(NamedTuple):
    description: str  # it completes "The others ..."
    misfits: frozenset[int]  # the numbers of the touched records that do not meet it
    is_stated: bool  # the request has its word, its column or its bound


def old_records(case: Case, file: FilePair) -> list[Record]:
    return records_of(file, file.old)


def number_at(place: Place) -> int | None:
    """Which of its file's records holds the place."""
    records, offset = place.structure.records, place.core.start
    index = bisect_right(records, (offset + 1,)) - 1
    return index if index >= 0 and offset < records[index].end else None


def records_behind(case: Case, changes: Iterable[Change]) -> frozenset[int]:
    """The old records that the changes of one file are in, and those that these stand for."""
    own = set(changes)
    numbers = {number_at(change.old) for change in own}
    for folded in case.diff.folds:
        led = sum(not own.isdisjoint(leader) for leader in folded.changes.values())
        if 2 * led > len(folded.leaders):
            numbers.update(folded.followers.old.numbers(folded.followers.olds))
    return frozenset(number for number in numbers if number is not None)


def strays(case: Case, changes: Sequence[Change]) -> tuple[Condition | None, list[Change]]:
    """What the records of some edits in one file share, and the edits in those that do not."""
    first = changes[0].old
    if first.file.family is not Family.DATA and not first.structure.cells(first.range):
        return None, []
    touched = records_behind(case, changes)
    if not 2 < len(touched) < _MOST_RECORDS * len(first.structure.records):
        return None, []
    found = case.once(condition_of, first.file, touched)
    return found, [c for c in changes if found and number_at(c.old) in found.misfits]


def condition_of(case: Case, file: FilePair, touched: frozenset[int]) -> Condition | None:
    """What sets the touched records apart. Only a few of them may miss it."""
    request, records = case.request, case.once(old_records, file)
    picked = [records[number] for number in sorted(touched)]
    kept = [record for record in records if record.index not in touched]
    if request is None or not picked or not kept:
        return None
    if request.wants(Intent.DEDUPLICATE):
        return Condition("repeat a record that stays", _without_twin(picked, kept), is_stated=True)
    named = _by_words(request, picked, kept)
    doubtful = picked if named is None else [r for r in picked if r.index in named.misfits]
    options = list(_by_columns(request, doubtful, kept)) if doubtful else []
    best = min(options, key=lambda each: (not each.is_stated, len(each.misfits)), default=None)
    if named is not None:
        # The request may have a second condition, on a figure or a date.
        has_second = best and best.is_stated and not best.misfits and len(request.clauses) > 1
        return (
            named._replace(misfits=frozenset()) if has_second and request.asked.numbers else named
        )
    if best is None or (2 if best.is_stated else 4) * len(best.misfits) > len(picked):
        return None
    return best if best.is_stated or len(picked) > 2 else None


def exemption(request: Request, touched: Sequence[Place]) -> Callable[[Place], bool]:
    """Whether the request sets a record apart from the touched ones, by its words or theirs."""
    terms = [term for term in _terms(request.whole) if len(term) > 2]
    may_except = not request.wants(Intent.EVERYWHERE) or request.wants(Intent.EXCEPT)

    def terms_around(place: Place) -> frozenset[str]:
        record = place.structure.record_at(place.core.start)
        text = place.source[record or place.source.whole_lines(place.range)]
        folded = fold(" ".join([text, *(unit.name for unit in place.units)]))
        return frozenset(term for term in terms if _finder(term)(folded))

    peers = cache(lambda: grouped(touched[:_SAMPLE], terms_around))

    def is_exempt(spared: Place) -> bool:
        mine, own = terms_around(spared), {number_at(spared)}
        theirs = [t for t, places in peers().items() if set(map(number_at, places)) != own]
        lacks = theirs and frozenset.intersection(*theirs) - mine
        return bool(lacks or (may_except and mine.difference(*theirs)))

    return is_exempt


def _terms(phrase: Phrase) -> list[str]:
    terms = {*phrase.stems, *(word for word in phrase.words if not word.isalpha())}
    return sorted(term for term in terms if len(term) > 1)[:_MAX_TERMS]


def _finder(term: str) -> Callable[[str], object]:
    """A stem may have an ending. A number or a code may not."""
    end = "" if term.isalpha() and len(term) > 3 else r"(?:e?s|e|y)?(?![a-z\d])"
    return re.compile(rf"(?<![a-z\d]){re.escape(term)}{end}").search


def _by_words(
    request: Request, picked: Sequence[Record], kept: Sequence[Record]
) -> Condition | None:
    """A word of the request that only the picked records have, or only the kept ones should."""
    own = [fold(record.home.source[record.range]) for record in picked]
    others = [fold(record.place.text) for record in spread(kept, _SAMPLE)]
    sample, asked = spread(own, _SAMPLE), _terms(request.asked)
    telling, keeping = [], []
    for term in _terms(request.whole):
        in_picked, in_kept = (len(list(filter(_finder(term), side))) for side in (sample, others))
        if in_picked and in_kept <= len(others) // 10 and term in asked:
            telling.append(term)
        elif in_kept >= 0.9 * len(others) > 1 and 2 * in_picked < len(sample):
            keeping.append(term)

    def having(terms: Sequence[str]) -> frozenset[int]:
        finders = list(map(_finder, terms))
        texts = zip(picked, own, strict=True)
        return frozenset(r.index for r, text in texts if any(find(text) for find in finders))

    if 2 * len(covered := having(telling)) >= len(picked):
        misfits = frozenset(record.index for record in picked) - covered
        return Condition(f"have {_as_asked(request, telling)}", misfits, is_stated=True)
    if keeping:
        return Condition(f"lack {_as_asked(request, keeping)}", having(keeping), is_stated=True)
    return None


def _as_asked(request: Request, terms: Sequence[str]) -> str:
    words = sorted(request.whole.words)
    return listing([code(next(filter(_finder(term), words), term)) for term in terms])


def _by_columns(
    request: Request, picked: Sequence[Record], kept: Sequence[Record]
) -> Iterator[Condition]:
    marks, other_marks = Counter(map(_mark, picked)), set(map(_mark, spread(kept, _SAMPLE)))
    ((mark, times),) = marks.most_common(1)
    if mark and times > 1 and mark not in other_marks:
        misfits = frozenset(record.index for record in picked if _mark(record) != mark)
        yield Condition(f"are marked {code(mark)}", misfits, request.asked.spells(mark))
    for column in usual_columns(picked, 0.5):
        is_named = column[0] != "#" and mentions(request.asked, column)
        values, others = column_of(picked, column), column_of(spread(kept, _SAMPLE), column)
        counts = Counter(values)
        own = {value for value, times in counts.items() if times > 1} - set(others)
        if len(others) < len(kept):  # a rare value is absent from a sample by chance
            own = {value for value in own if counts[value] * len(others) > 5 * len(picked)}
        if own:
            odd = (r.index for r, value in zip(picked, values, strict=True) if value not in own)
            described = f"have {listing(sorted(map(code, own)))} in {code(column)}"
            yield Condition(described, frozenset(odd), is_named)
        for sign in (1, -1):
            if found := _by_bound(request, column, sign, picked, kept):
                yield found._replace(is_stated=found.is_stated or is_named)


def _mark(record: Record) -> str:
    """What stands in front of its last line, such as `- [x]` or `#~`."""
    mark = _MARK.match(record.home.source[record.range].rpartition("\n")[2])
    return mark[0].strip() if mark else ""


def _by_bound(
    request: Request, column: str, sign: int, picked: Sequence[Record], kept: Sequence[Record]
) -> Condition | None:
    """With `sign` 1 the picked records are those below a bound, and with -1 those above."""

    def ranks(records: Sequence[Record]) -> list[Decimal]:
        found = map(_rank, column_of(records, column))
        return [sign * rank for rank in found if rank is not None]

    few, others = spread(picked, _SAMPLE), spread(kept, _SAMPLE)
    own, theirs = ranks(few), ranks(others)
    if len(own) < len(few) or len(theirs) < 0.8 * len(others):
        return None
    if 2 * sum(rank < min(theirs) for rank in own) < len(own):
        return None
    own = ranks(picked)
    rising, lowest = sorted(own), nsmallest(1 + _MAX_MISSED * (len(kept) > _SAMPLE), ranks(kept))
    slips = [missed + len(own) - bisect_left(rising, rank) for missed, rank in enumerate(lowest)]
    bound = lowest[slips.index(min(slips))]
    if len(own) < len(picked) or rising[0] >= bound:
        return None
    # Without the request's own bound, a record just past it would only seem to move the bound.
    stated = [sign * number for number in request.asked.numbers]
    if len(stated) == 1 and not request.asked.names_month and rising[len(own) // 2] < stated[0]:
        is_date = read_date(picked[0].text(column)[:10]) is not None
        past = rising[bisect_right(rising, stated[0]) :]
        if past and (not is_date or bound < stated[0] + 1):
            bound = min(bound, past[0])
    edge = rising[bisect_left(rising, bound) - 1]
    is_stated = any(edge <= number <= bound for number in stated)
    misfits = frozenset(r.index for r, rank in zip(picked, own, strict=True) if rank >= bound)
    described = f"have a {'lower' if sign > 0 else 'higher'} {code(column)} than the rest"
    return Condition(described, misfits, is_stated)


@lru_cache(maxsize=50_000)
def _rank(value: str) -> Decimal | None:
    """A date or a figure as something that can be compared. A date counts in years."""
    if len(value) < len("20250101") and (figure := value_of(value)) is not None:
        return figure
    if day := read_date(value[:10]) or read_date(value):
        return day.year + Decimal(day.timetuple().tm_yday - 1) / 366
    number = NUMBER.search(value)
    is_figure = number and number.start() <= 2 and len(value) - number.end() <= 4
    return value_of(number[0]) if number and is_figure else None


def _without_twin(picked: Sequence[Record], kept: Sequence[Record]) -> frozenset[int]:
    """A duplicate shares with some kept record values that no other kept record has."""
    texts = {fold(record.home.source[record.range]) for record in kept}
    inexact = [record for record in picked if fold(record.place.text) not in texts]
    rows = (record.values.values() for record in kept if inexact)
    counts = Counter(value for values in rows for value in {fold(v).strip() for v in values})

    def has_twin(record: Record) -> bool:
        values = [fold(value).strip() for value in record.values.values()]
        shared = sum(len(value) for value in values if counts[value] == 1 and len(value) > 4)
        return 3 * shared >= sum(map(len, values))

    return frozenset(record.index for record in inexact if not has_twin(record))
