"""Which records a request is about, learned from those that were touched and those left alone."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from undrift.engine.diff.model import Op, Place
from undrift.engine.judge.documents.rules import read_date
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.request import Phrase, Request
from undrift.engine.judge.terms import fold, number_of, stems_of, words_of
from undrift.engine.judge.vocabulary import Intent
from undrift.engine.report import Severity
from undrift.engine.structure.base import Family, Range, Structure

# Records that were left alone are only sampled: a condition shows in a few hundred.
_MAX_KEPT = 500
_EXCEPTIONS = (
    r"\b(except|but|apart|not|n't|leave|keep|stay|only|sauf|ausser|excepto|menos|кроме)|除"
)
_DUPLICATES = r"duplica|dedup|twice|doubl|repeat|dublet|doppel|дубл|重复|重複"


class Record:
    def __init__(self, structure: Structure, where: Range) -> None:
        self._structure, self.range = structure, where
        self.text = structure.source[where]
        words = words_of(self.text[:5000])
        self.terms = stems_of(words) | {
            fold(word) for word in words if not word.isalpha() or len(word) < 3
        }

    def fields(self) -> dict[tuple[str, int], str]:
        seen: Counter[str] = Counter()
        # A mark in front, such as `[x]` or `#~`, is a field too.
        named = {
            ("", 0): "".join(
                re.findall(r"^[^\w\n]*(?:\w[^\w\s])?", self.text.strip().rpartition("\n")[2])[:1]
            )
        }
        for name, where in self._structure.fields(self.range)[:60]:
            seen[name] += 1
            named[name, seen[name]] = self._structure.source[where]
        return named


def claim_removals(case: Case) -> None:
    """Records that went on request are one change. One that misses the condition is a finding."""
    request = case.request
    if request is None or not case.is_about_documents:
        return
    gone = [
        c
        for c in case.open_changes
        if c.op is Op.DELETE and not c.site and c.old.file.family is not Family.CODE
    ]
    is_all_the_work = 5 * sum(c.old.range.size for c in gone) >= 4 * sum(
        c.main.range.size for c in case.diff.changes
    )
    if not request.wants(Intent.REMOVE) and (case.items or not is_all_the_work):
        return
    for file, changes in grouped(gone, lambda change: change.old.file).items():
        by_record = grouped(changes, lambda change: record_at(change.old))
        whole = {
            r: cs
            for r, cs in by_record.items()
            if r and 1.25 * sum(c.old.range.size for c in cs) >= r.size
        }
        odd = _odd_ones(request, file.old, list(whole)) if len(whole) > 1 else None
        if odd is None or len(odd) == len(whole):
            continue
        meeting = [change for record in whole if record not in odd for change in whole[record]]
        case.add(Item(Kind.RECORD_LOST, meeting, explained("They meet the request's condition")))
        verdict = Verdict(
            Severity.WARNING, "It does not meet the condition that the other removed records meet"
        )
        for record in odd:
            case.add(Item(Kind.RECORD_LOST, whole[record], verdict))


def strays(request: Request, touched: Sequence[Place]) -> set[Place]:
    """Of places in several records, those whose record misses what the other records share."""
    found: set[Place] = set()
    for structure, places in grouped(touched, lambda place: place.structure).items():
        by_record = grouped(places, record_at)
        records = [record for record in by_record if record]
        if structure.family is Family.DATA or structure.cells(places[0].range):
            odd = (
                _odd_ones(request, structure, records)
                if 2 < len(records) < 0.8 * len(structure.records)
                else None
            )
            found.update(place for record in odd or () for place in by_record[record])
    return found if 2 * len(found) < len(touched) else set()


def is_exempt(request: Request, spared: Place, touched: Sequence[Place]) -> bool:
    """Whether the request sets this record apart from the touched ones, by its words or theirs."""
    mine = _terms_around(spared)
    peers = (place for place in touched[:_MAX_KEPT] if record_at(place) != record_at(spared))
    theirs = [_terms_around(place) for place in peers]
    telling = set.intersection(*theirs) - mine if theirs else set()
    if not request.wants(Intent.EVERYWHERE) or re.search(_EXCEPTIONS, request.whole.folded):
        telling |= mine.difference(*theirs)
    return any(len(term) > 2 for term in _terms(request.whole) & telling)


def _terms_around(place: Place) -> set[str]:
    record = Record(place.structure, record_at(place) or place.source.whole_lines(place.range))
    return record.terms | stems_of(word for unit in place.units for word in words_of(unit.name))


def record_at(place: Place) -> Range | None:
    records, offset = place.structure.records, place.core.start
    index = bisect_right(records, (offset + 1,)) - 1
    return records[index] if index >= 0 and offset < records[index].end else None


def _terms(phrase: Phrase) -> set[str]:
    return {*phrase.stems, *(word for word in phrase.words if not word.isalpha())}


def _odd_ones(
    request: Request, structure: Structure, chosen: Sequence[Range]
) -> list[Range] | None:
    """The chosen records that miss the condition, or None if no condition shows."""
    taken = set(chosen)
    rest = [record for record in structure.records if record not in taken]
    kept = [Record(structure, where) for where in rest[:: len(rest) // _MAX_KEPT + 1]]
    picked = [Record(structure, where) for where in chosen]
    if re.search(_DUPLICATES, request.asked.folded):
        return [
            record.range
            for record in _without_twin(picked, [Record(structure, where) for where in rest])
        ]
    named = _by_words(request, picked, kept)
    doubtful = picked if named is None else named
    by_fields = (
        sorted(
            _by_fields(request, doubtful, kept), key=lambda option: (not option[0], len(option[1]))
        )
        if doubtful
        else []
    )
    if named is not None:
        # The request may have a second condition, on a figure or a date.
        is_second = by_fields and by_fields[0][0] and not by_fields[0][1] and _has_bound(request)
        return [] if is_second else [record.range for record in named]
    if not by_fields or (not by_fields[0][0] and any(not odd for _, odd in by_fields)):
        return [] if by_fields else None
    is_hinted, odd = by_fields[0]
    return (
        [record.range for record in odd]
        if (2 if is_hinted else 3) * len(odd) <= len(picked)
        else None
    )


def _has_bound(request: Request) -> bool:
    return (
        bool(request.asked.numbers)
        and re.search(r"\b(or|and|also|plus)\b", request.asked.folded) is not None
    )


def _by_words(
    request: Request, picked: Sequence[Record], kept: Sequence[Record]
) -> list[Record] | None:
    """A word of the request that only the picked records have, or only the kept ones should."""
    asked = _terms(request.whole)
    in_kept = Counter(term for record in kept for term in record.terms & asked)
    in_picked = Counter(term for record in picked for term in record.terms & asked)
    telling = {
        t
        for t in in_picked
        if in_kept[t] <= len(kept) // 10 and t in _terms(request.asked) and len(t) > 1
    }
    covered = [record for record in picked if record.terms & telling]
    if 2 * len(covered) >= len(picked):
        return [record for record in picked if not record.terms & telling]
    keeping = {
        t
        for t, times in in_kept.items()
        if times >= 0.9 * len(kept) > 1 and 2 * in_picked[t] < len(picked)
    }
    return [record for record in picked if record.terms & keeping] if keeping else None


def _by_fields(
    request: Request, picked: Sequence[Record], kept: Sequence[Record]
) -> Iterator[tuple[bool, list[Record]]]:
    """For each field that could be it: whether the request hints at it, and the misfits."""
    mine, theirs = [record.fields() for record in picked], [record.fields() for record in kept]
    for key in mine[0] if theirs else ():
        is_named = not stems_of(words_of(key[0])).isdisjoint(request.asked.stems)
        values, others = ([fields.get(key, "") for fields in side] for side in (mine, theirs))
        own = {value for value, times in Counter(values).items() if times > 1} - set(others)
        if own:
            yield is_named, [r for r, value in zip(picked, values, strict=True) if value not in own]
        ranks, other_ranks = (
            list(map(_rank, values)),
            [r for r in map(_rank, others) if r is not None],
        )
        if None in ranks or len(other_ranks) < 0.8 * len(others):
            continue
        for sign in (1, -1):
            bound = min(sign * rank for rank in other_ranks)
            beyond = [rank is not None and sign * rank < bound for rank in ranks]
            edge = max(
                (sign * r for r, ok in zip(ranks, beyond, strict=True) if ok and r is not None),
                default=bound,
            )
            is_stated = any(edge <= sign * number <= bound for number in request.asked.numbers)
            if any(beyond):
                yield (
                    is_named or is_stated,
                    [r for r, ok in zip(picked, beyond, strict=True) if not ok],
                )


def _rank(value: str) -> Decimal | None:
    """A date or a figure as something that can be compared."""
    if day := read_date(value[:10], "dmy") or read_date(value, "dmy"):
        return day.year + Decimal(day.timetuple().tm_yday - 1) / 366
    digits = re.fullmatch(r"\W{0,2}?(-?\d+(?:[.,]\d+)?)\D{0,4}", value)
    return number_of(digits[1].replace(",", ".")) if digits else None


def _without_twin(picked: Sequence[Record], kept: Collection[Record]) -> Iterator[Record]:
    """A duplicate shares with some kept record a value that no other kept record has."""
    counts = Counter(
        fold(value).strip() for record in kept for value in set(record.fields().values())
    )
    texts = {fold(record.text).strip() for record in kept}
    for record in picked:
        values = [fold(value).strip() for value in record.fields().values()]
        shared = sum(len(value) for value in values if counts[value] == 1 and len(value) > 4)
        if fold(record.text).strip() not in texts and 3 * shared < sum(map(len, values)):
            yield record
