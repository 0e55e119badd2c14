"""The record came through a conversion, but one of its values changed, went or changed columns.

The other records kept theirs. A value that became the same other one every time, a column that
changed throughout and a value that the request gives are taken as meant.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.tables.layout import ConvertedRecords, Layout, Route
from undrift.engine.judge.tables.matching import Pair
from undrift.engine.judge.tables.records import key_column
from undrift.engine.judge.tables.repairs import Rewrite, shown
from undrift.engine.judge.tables.sweeps import mentions
from undrift.engine.judge.tables.values import (
    could_be_same,
    has_all,
    has_leading_zero,
    keys_of,
    terms_in,
)
from undrift.engine.judge.tables.writing import Template
from undrift.engine.judge.wording import brief, code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import decimals_of, value_of

_MAX_SEPARATE = 5  # more faults than this in the same columns are one mistake
_WORK_PER_FAULT = 300


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for work in (each for each in claims.proposals if isinstance(each, ConvertedRecords)):
        for layout in work.layouts.values() if case.request else ():
            yield from _faults(case, work, layout)


def _faults(case: Case, work: ConvertedRecords, layout: Layout) -> Iterator[Proposal]:
    assert case.request
    wrong: dict[Pair, list[Route]] = {}
    for column, taken in layout.routes.items():
        if _is_crossed(case.request, layout, taken):
            route = Route(column, (column,))
            pairs = [pair for pair in layout.pairs if not route.holds(pair)]
        else:
            route, pairs = taken, _deviants(case.request, layout, taken)
        for pair in pairs:
            wrong.setdefault(pair, []).append(route)
    effort.book(layout.pairs[0].new.home.path, _WORK_PER_FAULT * len(wrong))
    template, naming = Template(layout), key_column([old for old, _ in layout.sample])
    for routes, pairs in grouped(wrong, lambda pair: tuple(wrong[pair])).items():
        for own in [pairs] if len(pairs) > _MAX_SEPARATE else [[pair] for pair in pairs]:
            message = _message(own[0], routes, naming)
            more = f", and likewise in {count(len(own) - 1, 'more record')}" * (len(own) > 1)
            olds = [
                old.home.at(c.range)
                for old, _ in own
                for r in routes
                for c in old.cells_of(r.column)
            ]
            news = [
                new.home.at(c.range)
                for _, new in own
                for r in routes
                for c in new.cells_of(*r.slots)
            ]
            mends = [_rewrites(pair, routes, template) for pair in own]
            rewrites = [rewrite for mend in mends for rewrite in mend] if all(mends) else []
            marks = olds, news or [own[0].new.place]
            yield work.fault(case, Kind.VALUE_CHANGED, message + more, marks, rewrites)


def _is_crossed(request: Request, layout: Layout, route: Route) -> bool:
    """Whether two columns went under each other's names, and nobody asked for that."""
    column, other = route.column, layout.routes.get(route.slots[0])
    is_named = not column.startswith(("#", "column ")) and "[" not in column
    is_swapped = other is not None and other is not route and other.slots == (column,)
    return is_named and is_swapped and not mentions(request.asked, column)


def _deviants(request: Request, layout: Layout, route: Route) -> list[Pair]:
    column, is_copied = route.column, route.column in layout.copied
    texts = [
        (pair.old.values.get(column, ""), pair.new.text(*route.slots)) for pair in layout.pairs
    ]
    fates, uses = Counter(texts), Counter(was for was, _ in texts)
    altered = [
        (pair, own) for pair, own in zip(layout.pairs, texts, strict=True) if own[0] != own[1]
    ]
    filled = len(texts) - uses[""]
    failed = [
        (p, own)
        for p, own in altered
        if keys_of(own[0]) and not _arrived(route, p, is_copied=is_copied)
    ]
    if is_copied:
        # Figures in another order, such as day and month, where nearly all others kept theirs.
        turned = [(pair, own) for pair, own in altered if _is_turned(*own)]
        failed += turned if 4 * len(turned) <= filled else []
    is_exception = len(failed) <= max(filled > 2, filled // (3 if is_copied else 5))
    found = [
        pair
        for pair, (was, now) in (failed if is_exception else ())
        if not (now and fates[was, now] == uses[was] > 1) and not _is_asked(request, was, now)
    ]
    if not is_copied:
        return found
    stripped = [
        (p, was) for p, (was, now) in altered if has_leading_zero(was) and now == keys_of(was)[0]
    ]
    padded = sum(times for text, times in uses.items() if has_leading_zero(text))
    # Two digits are a month or an hour, unless the others kept their zero.
    found += [pair for pair, was in stripped if len(stripped) < padded or len(was) > 2]
    gained = [pair for pair, (was, now) in altered if keys_of(now) and not keys_of(was)]
    if layout.sharers[route.slots[0]] > 1 or column[0] == "#":
        return found
    is_default = 2 * len(gained) > len(texts) - filled
    return found + [pair for pair in gained if not is_default or _has_slipped(layout, route, pair)]


def _arrived(route: Route, pair: Pair, *, is_copied: bool) -> bool:
    old, new = pair
    wanted, there = old.terms(route.column), new.terms(*route.slots)
    if sorted(wanted) == sorted(there) or could_be_same(
        old.text(route.column), new.text(*route.slots)
    ):
        return True
    if has_all(wanted, there):
        return not is_copied or has_all(there, old.terms(*old.values))
    # Where the notation does not mark its columns, a value can only be asked to be in its record.
    is_loose = not is_copied or any(
        n.startswith(("#text", "#figure")) for n in (route.column, *route.slots)
    )
    return is_loose and not (Counter(old.terms()) - Counter(new.terms())) & Counter(wanted)


def _is_turned(was: str, now: str) -> bool:
    old, new = keys_of(was), keys_of(now)
    return was[:1].isdigit() and old != new and sorted(old) == sorted(new)


def _has_slipped(layout: Layout, route: Route, pair: Pair) -> bool:
    """Whether the value under this route is missing from another."""
    others = (other for other in layout.routes.values() if not other.holds(pair))
    return any(pair.old.terms(other.column) == pair.new.terms(*route.slots) for other in others)


def _is_asked(request: Request, old: str, new: str) -> bool:
    was, now = value_of(old), value_of(new)
    is_rounded = was and now is not None and 2 * abs(was - now).scaleb(decimals_of(now)) <= 1
    is_given = any(len(text) > 1 and request.asked.quotes(text) for text in (new, old))
    return is_given or bool(is_rounded and request.wants(Intent.ROUND))


def _message(pair: Pair, routes: Sequence[Route], naming: str) -> str:
    old, new = pair
    first = next((route for route in routes if old.terms(route.column)), routes[0])
    was, now = old.text(first.column), new.text(*first.slots)
    label = code(f"[{brief(old.text(naming))}]" + f".{first.column}" * (first.column[0] != "#"))
    homes = [
        r.slots[0]
        for r in routes
        if r is not first and new.terms(*r.slots) == old.terms(first.column)
    ]
    if homes and was:
        home = "another column" if homes[0][0] == "#" else code(homes[0])
        return f"Moved {shown(was)} from {label} to {home}"
    if was and now:
        return f"Changed {shown(was)} to {shown(now)} in {label}"
    return f"Lost {shown(was)} in {label}" if was else f"Added {shown(now)} in {label}"


def _rewrites(pair: Pair, routes: Sequence[Route], template: Template) -> list[Rewrite]:
    """Each cell, or else single words and numbers, or else the whole record."""
    cells = (template.value(route, *pair) or _wrong_term(route, pair) for route in routes)
    if len(rewrites := list(filter(None, cells))) == len(routes):
        return rewrites
    text = template.write(pair.old)
    return [Rewrite(pair.new.place, text)] if text and text != pair.new.place.text else []


def _wrong_term(route: Route, pair: Pair) -> Rewrite | None:
    """For a value that is written in parts: the one word or number that took another's place."""
    old, new = pair
    was, now = (
        [term for cell in cells for term in terms_in(cell.text, cell.range.start)]
        for cells in (old.cells_of(route.column), new.cells_of(*route.slots))
    )
    old_keys, new_keys = Counter(term.key for term in was), Counter(term.key for term in now)
    missing = [term for term in was if term.key in old_keys - new_keys]
    strange = [term for term in now if term.key in new_keys - Counter(old.terms())]
    if len(strange) != 1 or (old_keys - new_keys).total() != 1:
        return None
    return Rewrite(new.home.at(strange[0].range), old.home.source[missing[0].range])
