"""Values that changed, went or slipped into another column while their record arrived."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from undrift.engine import effort
from undrift.engine.judge.documents.conserving import asking, writing
from undrift.engine.judge.documents.conserving.columns import Layout, Route
from undrift.engine.judge.documents.conserving.model import (
    HEADING,
    Pair,
    Record,
    Rewrite,
    fault,
    texts_of,
)
from undrift.engine.judge.documents.conserving.spelling import (
    could_be_same,
    has_all,
    has_leading_zero,
    is_numeric,
    keys_of,
    lacking,
    says_something,
)
from undrift.engine.judge.documents.conserving.template import Template
from undrift.engine.judge.items import Item, grouped
from undrift.engine.judge.phrases import brief, code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent, search

_MAX_SEPARATE = 5  # more faults than this in the same columns are one mistake
_WORK_PER_FAULT = 300
_ID = re.compile(r"(?:^|[_ #])(?:id|no|nr|key|code|sku|ref|name|title|summary)$", re.IGNORECASE)
_ROUNDING = r"\b(?:round|decimal|precision|rund|arrond|redond)"


def changed_values(request: Request, layout: Layout, template: Template) -> Iterator[Item]:
    wrong: dict[Pair, list[Route]] = {}
    crossed = _crossed_routes(request, layout)
    for column, route in layout.routes.items():
        if column in crossed:
            route = crossed[column]
            pairs = [pair for pair in layout.altered(route) if not route.holds(pair)]
        else:
            pairs = _deviants(request, layout, route) if route.slots else []
        for pair in pairs:
            wrong.setdefault(pair, []).append(route)
    effort.book(layout.news[0].home.path, _WORK_PER_FAULT * len(wrong))
    naming = key_column([pair.old for pair in layout.sample])
    for routes, pairs in grouped(wrong, lambda pair: tuple(wrong[pair])).items():
        items = [_value_fault(pair, routes, template, naming) for pair in pairs]
        if len(items) > _MAX_SEPARATE:
            for other in items[1:]:
                items[0].absorb(other)
            more = count(len(items) - 1, "more record")
            items[0].message = f"{items[0].message}, and likewise in {more}"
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


class _Column:
    """The old values of one route. Only those that were not copied exactly need a closer look."""

    def __init__(self, layout: Layout, route: Route) -> None:
        self._layout, self._route = layout, route
        self.differing: list[Pair] = []  # those that say something else, or in another order
        self.respelled: list[Pair] = []
        self.from_nothing: list[Pair] = []
        for pair in layout.altered(route):
            was, now = pair.old.keys([route.column]), pair.new.keys(route.slots)
            if was:
                (self.respelled if was == now else self.differing).append(pair)
            elif now:
                self.from_nothing.append(pair)

    @cached_property
    def uses(self) -> Counter[str]:
        return Counter(texts_of(self._layout.olds, [self._route.column]))

    @cached_property
    def filled(self) -> int:
        return sum(count for text, count in self.uses.items() if says_something(text))


def _deviants(request: Request, layout: Layout, route: Route) -> list[Pair]:
    is_copied, values = layout.is_copied(route), _Column(layout, route)
    failed = [pair for pair in values.differing if not _arrived(route, pair, is_copied=is_copied)]
    if not is_copied:
        return _unasked(request, route, values, failed, is_copied=False)
    failed += _out_of_order(route, values)
    return [
        *_unasked(request, route, values, failed, is_copied=True),
        *_zeros_lost(route, values),
        *_out_of_nothing(layout, route, values),
    ]


def _unasked(
    request: Request, route: Route, values: _Column, failed: Sequence[Pair], *, is_copied: bool
) -> list[Pair]:
    if not failed:
        return []
    column, filled = route.column, values.filled
    # A value that became the same other one every time was translated on purpose.
    fates = Counter((pair.old.text(column), pair.new.text(*route.slots)) for pair in failed)
    recoded = {old for (old, new), n in fates.items() if n == values.uses[old] > 1 and new}
    is_reliable = len(failed) <= max(filled > 2, filled // (3 if is_copied else 5))
    if not is_reliable and is_copied and not asking.mentions(request, column):
        is_reliable = not recoded and 2 * len(failed) <= filled > 3
    return [
        pair
        for pair in (failed if is_reliable else ())
        if pair.old.text(column) not in recoded
        and not is_asked_change(request, pair.old.text(column), pair.new.text(*route.slots))
    ]


def _arrived(route: Route, pair: Pair, *, is_copied: bool) -> bool:
    wanted, there = pair.old.keys([route.column]), pair.new.keys(route.slots)
    if sorted(wanted) == sorted(there) or (not is_copied and has_all(wanted, there)):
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


def _out_of_order(route: Route, values: _Column) -> list[Pair]:
    """Figures in another order, such as day and month, where nearly all others kept theirs."""
    turned = [
        pair
        for pair in values.differing
        if sorted(pair.old.keys([route.column])) == sorted(pair.new.keys(route.slots))
    ]
    figures = [pair for pair in turned if pair.old.text(route.column)[0].isdigit()]
    return figures if figures and 4 * len(turned) <= values.filled else []


def _zeros_lost(route: Route, values: _Column) -> list[Pair]:
    texts = ((pair, pair.old.text(route.column)) for pair in values.respelled)
    lost = [
        pair
        for pair, text in texts
        if has_leading_zero(text) and pair.new.text(*route.slots) == keys_of(text)[0]
    ]
    padded = sum(n for text, n in values.uses.items() if has_leading_zero(text)) if lost else 0
    # Two digits are a month or an hour, unless the others kept their zero.
    return [pair for pair in lost if len(lost) < padded or len(pair.old.text(route.column)) > 2]


def _out_of_nothing(layout: Layout, route: Route, values: _Column) -> list[Pair]:
    """Records that had no value here and have one now, where that is no default for all."""
    filled = values.from_nothing
    if not filled or layout.sharers[route.slots[0]] > 1:
        return []
    if 2 * len(filled) <= len(layout.pairs) - values.filled and route.column[0] != "#":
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
    olds = [old.home.at(c.range) for r in routes for c in old.cells_of(r.column)]
    news = [new.home.at(cell.range) for route in routes for cell in route.cells(new)]
    return fault(
        Kind.VALUE_CHANGED, message, olds, news or [new.place], _rewrites(pair, routes, template)
    )


def _rewrites(pair: Pair, routes: Sequence[Route], template: Template) -> list[Rewrite]:
    old, new = pair
    parts = [
        [whole]
        if (whole := template.value(route, old, new))
        else writing.corrected(old.home, old.cells_of(route.column), new.home, route.cells(new))
        for route in routes
    ]
    text = template.write(old) if len(routes) > 1 or not all(parts) else None
    if text and text.split() != new.place.text.split():
        return [Rewrite(new.place, text)]
    # Items that return to several lists may be one lost object, which cannot be built piecemeal.
    grown = sum(len(old.cells_of(r.column)) > len(r.cells(new)) for r in routes)
    return [rewrite for part in parts for rewrite in part] if all(parts) and grown < 2 else []
