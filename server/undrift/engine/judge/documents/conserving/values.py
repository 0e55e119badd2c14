"""Values that changed, went or slipped into another column while their record arrived."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from undrift.engine.judge.documents.conserving import asking, writing
from undrift.engine.judge.documents.conserving.columns import Layout, Route
from undrift.engine.judge.documents.conserving.model import HEADING, Pair, Record, Rewrite, fault
from undrift.engine.judge.documents.conserving.spelling import (
    could_be_same,
    has_leading_zero,
    is_numeric,
    keys_of,
    lacking,
)
from undrift.engine.judge.documents.conserving.template import Template
from undrift.engine.judge.items import Item, grouped
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.phrases import brief, code, count
from undrift.engine.judge.request import Request
from undrift.engine.judge.vocabulary import Intent, search

_MAX_SEPARATE = 5  # more faults than this in the same columns are one mistake
_ID = re.compile(r"(?:^|[_ #])(?:id|no|nr|key|code|sku|ref|name|title|summary)$", re.IGNORECASE)
_ROUNDING = r"\b(?:round|decimal|precision|rund|arrond|redond)"


def changed_values(request: Request, layout: Layout, template: Template) -> Iterator[Item]:
    wrong: dict[Pair, list[Route]] = {}
    crossed = _crossed_routes(request, layout)
    for column, route in layout.routes.items():
        if column in crossed:
            route = crossed[column]
            pairs = [pair for pair in layout.pairs if not route.holds(pair)]
        else:
            pairs = _deviants(request, layout, route) if route.slots else []
        for pair in pairs:
            wrong.setdefault(pair, []).append(route)
    naming = key_column([pair.old for pair in layout.sample])
    for routes, pairs in grouped(wrong, lambda pair: tuple(wrong[pair])).items():
        items = [_value_fault(pair, routes, template, naming) for pair in pairs]
        if len(items) > _MAX_SEPARATE:
            for other in items[1:]:
                items[0].absorb(other)
            items[
                0
            ].message = (
                f"{items[0].message}, and likewise in {count(len(items) - 1, 'more record')}"
            )
            del items[1:]
        yield from items


def key_column(records: Sequence[Record]) -> str:
    """The column by which a person would tell the records apart."""
    columns = [name for name in records[0].columns if name != HEADING]
    distinct = [c for c in columns if len({r.text(c) for r in records}) == len(records)] or columns
    worded = (c for c in distinct if not is_numeric(records[0].text(c)))
    return next(filter(_ID.search, distinct), None) or next(worded, distinct[0])


def change_message(label: str, old: str, new: str) -> str:
    was, now = (brief(text) if is_numeric(text) else code(text) for text in (old, new))
    if old and new:
        return f"{code(label)}: {was} became {now}"
    return f"{code(label)}: {was} lost" if old else f"{code(label)}: {now} stands where nothing was"


def is_asked_change(request: Request, old: str, new: str) -> bool:
    if is_numeric(old) and is_numeric(new) and search(_ROUNDING, request.asked.folded):
        was, now = (keys_of(text)[0] for text in (old, new))
        if abs(float(was) - float(now)) <= 0.51 * 10 ** -len(now.partition(".")[2]):
            return True
    return any(len(text) > 1 and request.asked.quotes(text) for text in (new, old))


def _crossed_routes(request: Request, layout: Layout) -> dict[str, Route]:
    """Columns that went under each other's names, with the routes that they should have taken."""
    if request.wants(Intent.RENAME) or search(r"\bswap|\bwrong|mixed up", request.asked.folded):
        return {}
    named = {
        c: r.slots[0]
        for c, r in layout.routes.items()
        if len(r.slots) == 1 and re.fullmatch(r"[^#\[]+", c)
    }
    return {
        column: Route(column, (column,))
        for column, slot in named.items()
        if slot != column and named.get(slot) == column and not re.fullmatch(r"column \d+", column)
    }


def _deviants(request: Request, layout: Layout, route: Route) -> list[Pair]:
    column, is_copied = route.column, layout.is_copied(route)
    filled = [pair for pair in layout.pairs if pair.old.keys([column])]
    failed = [pair for pair in filled if not _arrived(route, pair, is_copied=is_copied)]
    failed += _out_of_order(route, filled) if is_copied else []
    # A value that became the same other one every time was translated on purpose.
    fates = Counter((pair.old.text(column), pair.new.text(*route.slots)) for pair in failed)
    uses = Counter(pair.old.text(column) for pair in filled) if failed else Counter()
    recoded = {old for (old, new), n in fates.items() if n == uses[old] > 1 and new}
    odd = [
        pair
        for pair in failed
        if pair.old.text(column) not in recoded
        and not is_asked_change(request, pair.old.text(column), pair.new.text(*route.slots))
    ]
    is_reliable = len(failed) <= max(len(filled) > 2, len(filled) // (3 if is_copied else 5))
    if not is_reliable and is_copied and not asking.mentions(request, column):
        is_reliable = not recoded and 2 * len(failed) <= len(filled) > 3
    odd = odd if is_reliable else []
    return (
        [*odd, *_zeros_lost(route, filled), *_out_of_nothing(layout, route)] if is_copied else odd
    )


def _arrived(route: Route, pair: Pair, *, is_copied: bool) -> bool:
    wanted, there = pair.old.keys([route.column]), pair.new.keys(route.slots)
    if wanted == there:
        return True
    if route.holds(pair):
        is_longer = is_copied and lacking(there, pair.old.keys(pair.old.columns))
        return not is_longer or could_be_same(
            pair.old.text(route.column), pair.new.text(*route.slots)
        )
    # Where the notation does not mark its columns, a value can only be asked to be in its record.
    is_loose = not is_copied or any(
        name.startswith(("#text", "#figure")) for name in (route.column, *route.slots)
    )
    return (
        is_loose
        and not lacking(wanted, pair.new.keys())
        and not lacking(pair.old.keys(), pair.new.keys()) & Counter(wanted)
    )


def _out_of_order(route: Route, filled: Sequence[Pair]) -> list[Pair]:
    """Figures in another order, such as day and month, where nearly all others kept theirs."""
    sides = ((pair, pair.old.keys([route.column]), pair.new.keys(route.slots)) for pair in filled)
    turned = [pair for pair, old, new in sides if old != new and sorted(old) == sorted(new)]
    figures = [pair for pair in turned if pair.old.text(route.column)[0].isdigit()]
    return figures if 4 * len(turned) <= len(filled) else []


def _zeros_lost(route: Route, filled: Sequence[Pair]) -> list[Pair]:
    padded = [pair for pair in filled if has_leading_zero(pair.old.text(route.column))]
    lost = [
        pair
        for pair in padded
        if pair.new.text(*route.slots) == keys_of(pair.old.text(route.column))[0]
    ]
    # Two digits are a month or an hour, unless the others kept their zero.
    return [
        pair for pair in lost if len(lost) < len(padded) or len(pair.old.text(route.column)) > 2
    ]


def _out_of_nothing(layout: Layout, route: Route) -> list[Pair]:
    """Records that had no value here and have one now, where that is no default for all."""
    if layout.sharers[route.slots[0]] > 1:
        return []
    empty = [pair for pair in layout.pairs if not pair.old.keys([route.column])]
    filled = [pair for pair in empty if pair.new.keys(route.slots)]
    if 2 * len(filled) <= len(empty) and route.column[0] != "#":
        return filled
    others = [other for other in layout.routes.values() if other.slots and other is not route]
    return [
        pair
        for pair in filled
        if any(
            not o.holds(pair) and pair.old.keys([o.column]) == pair.new.keys(route.slots)
            for o in others
        )
    ]


def _value_fault(pair: Pair, routes: Sequence[Route], template: Template, naming: str) -> Item:
    old, new = pair
    first = next((route for route in routes if old.keys([route.column])), routes[0])
    value, name = old.text(first.column), f"[{old.text(naming)[:40]}]"
    label = name if first.column[0] == "#" else f"{name}.{first.column}"
    homes = (
        r.slots[0]
        for r in routes
        if r is not first and new.keys(r.slots) == old.keys([first.column])
    )
    if (home := next(homes, None)) and value:
        where = "another column" if home[0] == "#" else code(home)
        message = f"{code(label)}: {code(value)} now stands under {where}"
    else:
        message = change_message(label, value, new.text(*first.slots))
    olds = [old.home.at(c.range) for r in routes for c in old.columns.get(r.column, ())]
    news = [new.home.at(cell.range) for route in routes for cell in route.cells(new)]
    return fault(
        Kind.VALUE_CHANGED, message, olds, news or [new.place], _rewrites(pair, routes, template)
    )


def _rewrites(pair: Pair, routes: Sequence[Route], template: Template) -> list[Rewrite]:
    old, new = pair
    parts = [
        [whole]
        if (whole := template.value(route, old, new))
        else writing.corrected(
            old.home, old.columns.get(route.column, ()), new.home, route.cells(new)
        )
        for route in routes
    ]
    text = template.write(old) if len(routes) > 1 or not all(parts) else None
    if text and text.split() != new.place.text.split():
        return [Rewrite(new.place, text)]
    # Items that return to several lists may be one lost object, which cannot be built piecemeal.
    grown = sum(len(old.columns.get(r.column, ())) > len(r.cells(new)) for r in routes)
    return [rewrite for part in parts for rewrite in part] if all(parts) and grown < 2 else []
