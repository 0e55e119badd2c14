"""Which records a request is about, learned from those that were touched and those left alone."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from heapq import nsmallest

from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.model import Op, Place
from undrift.engine.formats.base import Family, Range, Source
from undrift.engine.judge.documents.record_fields import BulkFields, Fields
from undrift.engine.judge.documents.rules import read_date
from undrift.engine.judge.items import Case, Condition, Item, Verdict, explained, grouped
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Phrase, Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import fold, number_of, stems_of, words_of

# Records that were left alone are only sampled: a condition shows in a few hundred.
_MAX_KEPT = 500
_EXCEPTIONS = (
    r"\b(except|but|apart|not|n't|leave|keep|stay|only|sauf|ausser|excepto|menos|кроме)|除"
)
# So many kept records may lie past a bound because they were missed, and not move it.
_MAX_MISSED = 10
_MOST_RECORDS = 0.8  # work on a larger share has no condition
_ASCII_WORD = re.compile(r"[A-Za-z_]\w*")
_MAX_READ = 5000  # characters of a record
_PLAIN_NUMBER = re.compile(r"[0-9]{1,7}(?:\.[0-9]{1,9})?")
_DUPLICATES = r"duplica|dedup|twice|doubl|repeat|dublet|doppel|дубл|重复|重複"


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
    is_all_the_work = 5 * sum(c.old.range.size * c.weight for c in gone) >= 4 * sum(
        c.main.range.size * c.weight for c in case.diff.changes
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
        if known := next((c for c in case.conditions if c.file is file and c.are_gone), None):
            odd = _among(known, list(whole))
        else:
            odd = _odd_ones(request, Fields(file.old), list(whole)) if len(whole) > 1 else None
        if odd is None or len(odd) == len(whole):
            continue
        others = set(whole).difference(odd)
        meeting = [change for record in whole if record in others for change in whole[record]]
        case.add(Item(Kind.RECORD_LOST, meeting, explained("They meet the request's condition")))
        verdict = Verdict(
            Severity.WARNING, "It does not meet the condition that the other removed records meet"
        )
        for record in odd:
            case.add(Item(Kind.RECORD_LOST, whole[record], verdict))


def may_drop_twins(request: Request) -> bool:
    return request.wants(Intent.REMOVE) or bool(
        re.search(f"{_DUPLICATES}|uniq|distinct", request.asked.folded)
    )


def learn(case: Case, request: Request, bulks: Sequence[Bulk]) -> frozenset[Range]:
    """The odd ones among all records of some bulks. Later steps see only a few, and go by this."""
    records, file, are_gone = bulks[0].old, bulks[0].file, not bulks[0].news
    chosen = [records.ranges[row] for row in sorted(row for bulk in bulks for row in bulk.olds)]
    has_condition = are_gone or len(chosen) < _MOST_RECORDS * len(file.old.records)
    odd = _odd_ones(request, BulkFields(records, file), chosen) if has_condition else None
    found = frozenset(odd or ())
    case.conditions.append(
        Condition(file, are_gone, frozenset(chosen), None if odd is None else found)
    )
    return found


def strays(case: Case, request: Request, touched: Mapping[Place, int]) -> set[Place]:
    """Of weighted places in several records, those whose record misses what the others share."""
    found: set[Place] = set()
    for structure, places in grouped(touched, lambda place: place.structure).items():
        if structure.family is not Family.DATA and not structure.cells(places[0].range):
            continue
        by_record = grouped(places, record_at)
        records = [record for record in by_record if record]
        weight = sum(touched[by_record[record][0]] for record in records)
        learned = [
            known
            for known in case.conditions
            if known.file.old is structure
            and not known.are_gone
            and 2 * len(known.chosen.intersection(records)) > len(records) < weight
        ]
        if learned:
            odd = _among(min(learned, key=lambda known: abs(len(known.chosen) - weight)), records)
        elif 2 < len(records) == weight < _MOST_RECORDS * len(structure.records):
            odd = _odd_ones(request, Fields(structure), records)
        else:
            continue
        found.update(place for record in odd or () for place in by_record[record])
    return found if 2 * sum(touched[place] for place in found) < sum(touched.values()) else set()


def _among(known: Condition, records: Sequence[Range]) -> list[Range] | None:
    return None if known.odd is None else [record for record in records if record in known.odd]


def exemption(request: Request, touched: Sequence[Place]) -> Callable[[Place], bool]:
    """Whether the request sets a record apart from the touched ones, by its words or theirs."""
    asked = frozenset(term for term in _terms(request.whole) if len(term) > 2)
    may_except = not request.wants(Intent.EVERYWHERE) or re.search(
        _EXCEPTIONS, request.whole.folded
    )

    @cache
    def peers() -> dict[frozenset[str], set[Range | None]]:
        by_terms = grouped(touched[:_MAX_KEPT], lambda place: asked & _terms_around(place))
        return {terms: set(map(record_at, places)) for terms, places in by_terms.items()}

    def is_exempt(spared: Place) -> bool:
        mine, own = asked & _terms_around(spared), {record_at(spared)}
        theirs = [terms for terms, records in peers().items() if records != own]
        lacks = theirs and frozenset.intersection(*theirs) - mine
        return bool(lacks or (may_except and mine.difference(*theirs)))

    return is_exempt


def _terms_around(place: Place) -> set[str]:
    text = place.source[record_at(place) or place.source.whole_lines(place.range)]
    names = stems_of(word for unit in place.units for word in words_of(unit.name))
    return _terms_in(words_of(text[:_MAX_READ])) | names


def _terms_in(words: Sequence[str]) -> set[str]:
    return stems_of(words) | {fold(word) for word in words if not word.isalpha() or len(word) < 3}


def _asked_in(source: Source, records: Sequence[Range], asked: set[str]) -> list[set[str]]:
    """The terms of each record that the request has too. Each word is looked at once."""
    texts = [source.content[start:end][:_MAX_READ] for start, end in records]
    whole = "\n".join(texts)
    words = {*_ASCII_WORD.findall(whole), *asked} if whole.isascii() else set(words_of(whole))
    terms = {word: found for word in words if (found := _terms_in([word]) & asked)}
    is_near = re.compile("|".join(map(re.escape, terms)) or "(?!)").search
    return [
        {term for word in terms.keys() & words_of(text) for term in terms[word]}
        if is_near(text)
        else set()
        for text in texts
    ]


def record_at(place: Place) -> Range | None:
    records, offset = place.structure.records, place.core.start
    index = bisect_right(records, (offset + 1,)) - 1
    return records[index] if index >= 0 and offset < records[index].end else None


def _terms(phrase: Phrase) -> set[str]:
    return {*phrase.stems, *(word for word in phrase.words if not word.isalpha())}


def _odd_ones(request: Request, fields: Fields, picked: Sequence[Range]) -> list[Range] | None:
    """The picked records that miss the condition, or None if no condition shows."""
    taken = set(picked)
    rest = [record for record in fields.structure.records if record not in taken]
    if re.search(_DUPLICATES, request.asked.folded):
        return list(_without_twin(fields, picked, rest))
    named = _by_words(request, fields.structure.source, picked, _sample(rest))
    doubtful = picked if named is None else named
    options = _by_fields(request, fields, doubtful, rest) if doubtful and rest else ()
    by_fields = sorted(options, key=lambda option: (not option[0], len(option[1])))
    if named is not None:
        # The request may have a second condition, on a figure or a date.
        is_second = by_fields and by_fields[0][0] and not by_fields[0][1] and _has_bound(request)
        return [] if is_second else named
    if not by_fields or (not by_fields[0][0] and any(not odd for _, odd in by_fields)):
        return [] if by_fields else None
    is_hinted, odd = by_fields[0]
    return odd if (2 if is_hinted else 3) * len(odd) <= len(picked) else None


def _sample(kept: Sequence[Range]) -> Sequence[Range]:
    return kept[:: len(kept) // _MAX_KEPT + 1]


def _has_bound(request: Request) -> bool:
    return (
        bool(request.asked.numbers)
        and re.search(r"\b(or|and|also|plus)\b", request.asked.folded) is not None
    )


def _by_words(
    request: Request, source: Source, picked: Sequence[Range], kept: Sequence[Range]
) -> list[Range] | None:
    """A word of the request that only the picked records have, or only the kept ones should."""
    asked = _terms(request.whole)
    own = dict(zip(picked, _asked_in(source, picked, asked), strict=True))
    in_kept = Counter(term for terms in _asked_in(source, kept, asked) for term in terms)
    in_picked = Counter(term for terms in own.values() for term in terms)
    telling = {
        t
        for t in in_picked
        if in_kept[t] <= len(kept) // 10 and t in _terms(request.asked) and len(t) > 1
    }
    covered = [record for record in picked if own[record] & telling]
    if 2 * len(covered) >= len(picked):
        return [record for record in picked if not own[record] & telling]
    keeping = {
        t
        for t, times in in_kept.items()
        if times >= 0.9 * len(kept) > 1 and 2 * in_picked[t] < len(picked)
    }
    return [record for record in picked if own[record] & keeping] if keeping else None


def _by_fields(
    request: Request, fields: Fields, picked: Sequence[Range], rest: Sequence[Range]
) -> Iterator[tuple[bool, list[Range]]]:
    """For each field that could be it: whether the request hints at it, and the misfits."""
    kept = _sample(rest)
    for key in fields.of(picked[0]):
        is_named = not stems_of(words_of(key[0])).isdisjoint(request.asked.stems)
        values, others = fields.column(picked, key), fields.column(kept, key)
        counts = Counter(values)
        own = {value for value, times in counts.items() if times > 1} - set(others)
        if own and len(kept) < len(rest) and len(own) > _MAX_MISSED:
            # A rare value is absent from a sample by chance.
            everywhere = Counter(fields.column(rest, key))
            own = {value for value in own if _MAX_MISSED * everywhere[value] < counts[value]}
        if own:
            yield is_named, [r for r, value in zip(picked, values, strict=True) if value not in own]
        other_ranks = _ranks(others)
        if len(other_ranks) < 0.8 * len(others) or len(ranked := _ranks(counts)) < len(counts):
            continue
        for sign in (1, -1):
            bound = min(sign * rank for rank in other_ranks)
            if (min(ranked) if sign > 0 else -max(ranked)) >= bound:
                continue
            rank_of = {value: sign * rank for value, rank in zip(counts, ranked, strict=True)}
            ranks = [rank_of[value] for value in values]
            if len(kept) < len(rest) and 2 * sum(rank < bound for rank in ranks) > len(ranks):
                every = [sign * rank for rank in _ranks(set(fields.column(rest, key)))]
                bound = _exact_bound(ranks, every, bound)
            edge = max((rank for rank in rank_of.values() if rank < bound), default=None)
            if edge is not None:
                is_stated = any(edge <= sign * number <= bound for number in request.asked.numbers)
                misfits = [r for r, rank in zip(picked, ranks, strict=True) if rank >= bound]
                yield is_named or is_stated, misfits


def _exact_bound(picked: Sequence[Decimal], kept: Sequence[Decimal], sampled: Decimal) -> Decimal:
    """A sample of the kept records leaves room between them and the bound."""
    ranks = sorted(picked)
    lowest = [*(rank for rank in nsmallest(_MAX_MISSED, kept) if rank < sampled), sampled]
    slips = [missed + len(ranks) - bisect_left(ranks, rank) for missed, rank in enumerate(lowest)]
    return lowest[slips.index(min(slips))]


def _ranks(values: Iterable[str]) -> list[Decimal]:
    return [rank for rank in map(_rank, values) if rank is not None]


def _rank(value: str) -> Decimal | None:
    """A date or a figure as something that can be compared."""
    if _PLAIN_NUMBER.fullmatch(value):
        return Decimal(value)
    if day := read_date(value[:10], "dmy") or read_date(value, "dmy"):
        return day.year + Decimal(day.timetuple().tm_yday - 1) / 366
    digits = re.fullmatch(r"\W{0,2}?(-?\d+(?:[.,]\d+)?)\D{0,4}", value)
    return number_of(digits[1].replace(",", ".")) if digits else None


def _without_twin(
    fields: Fields, picked: Sequence[Range], kept: Sequence[Range]
) -> Iterator[Range]:
    """A duplicate shares with some kept record a value that no other kept record has."""
    source = fields.structure.source
    texts = {fold(source[record]).strip() for record in kept}
    inexact = [record for record in picked if fold(source[record]).strip() not in texts]
    keys = dict.fromkeys(
        key for record in (*_sample(inexact), *_sample(kept)) for key in fields.of(record)
    )
    rows = zip(*(fields.column(kept, key) for key in keys if inexact), strict=True)
    counts = Counter(fold(value).strip() for values in rows for value in set(values))
    own = zip(*(fields.column(inexact, key) for key in keys), strict=True)
    for record, row in zip(inexact, own, strict=False):
        values = [fold(value).strip() for value in row]
        shared = sum(len(value) for value in values if counts[value] == 1 and len(value) > 4)
        if 3 * shared < sum(map(len, values)):
            yield record
