"""A column whose values arrived in no record."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.conserving import asking, writing
from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.columns import Layout
from undrift.engine.judge.documents.conserving.model import (
    MAX_RESTORED,
    Pair,
    Rewrite,
    fault,
    point,
)
from undrift.engine.judge.items import Item
from undrift.engine.judge.phrases import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request

# What one format needs for its own book-keeping has no place in another.
_BOOK_KEEPING = re.compile(
    r"#|(?:g?u?uid|dtstamp|sequence|rev|class|style\w*|xmlns.*|type)(?:\[|$)", re.IGNORECASE
)


def lost_columns(
    request: Request, layout: Layout, written: Callable[[], set[str]]
) -> Iterator[Item]:
    """`written` gives the words and numbers of all new text."""
    gone = [c for c, route in layout.routes.items() if not (route.slots or _BOOK_KEEPING.match(c))]
    if all(asking.mentions(request, column) for column in gone):
        return
    gone = [column for column in gone if _is_content(layout, column, written)]
    arrived = [column for column, route in layout.routes.items() if route.slots]
    listed = sum(asking.mentions(request, column) for column in arrived)
    unnamed = [column for column in gone if not asking.mentions(request, column)]
    is_choice = 2 * listed > len(arrived) or (asking.selects(request) and len(unnamed) == len(gone))
    if is_choice or len(gone) > max(len(arrived) // 2, 1) or len(layout.derived) >= len(gone):
        return
    for column in unnamed:
        pairs = [pair for pair in layout.pairs if pair.old.keys([column])]
        olds = [old.home.at(cell.range) for old, _ in pairs for cell in old.cells_of(column)]
        rewrites = _restored(layout, column) if len(layout.pairs) <= MAX_RESTORED else []
        news = [place for place, _ in rewrites] or [
            point(p.new.home, p.new.range.end) for p in pairs[:MAX_RESTORED]
        ]
        message = (
            f"{code(column)} is lost in {count(len(pairs), 'record')}, such as {code(olds[0].text)}"
        )
        yield fault(Kind.RECORD_LOST, message, olds, news, rewrites)


def _is_content(layout: Layout, column: str, written: Callable[[], set[str]]) -> bool:
    """Not the same everywhere, no mere numbering, and not kept as a heading or in another file."""
    values = [tuple(pair.old.keys([column])) for pair in layout.filled(column)]
    distinct = set(values)
    is_numbering = distinct == {(str(n + 1),) for n in range(len(layout.sample))}
    is_constant = len(distinct) == 1 and len(values) == len(layout.sample)
    if is_constant or is_numbering:
        return False
    return sum(written().issuperset(value) for value in distinct) < 0.8 * len(distinct)


def _restored(layout: Layout, column: str) -> list[Rewrite]:
    """The column, written after the one that it followed. Only where cells are simply listed."""
    columns = list(layout.routes)
    before = layout.routes[columns[columns.index(column) - 1]]
    if (
        column == columns[0]
        or len(before.slots) != 1
        or layout.news[0].home is not layout.news[-1].home
    ):
        return []
    home, rewrites = layout.pairs[0].new.home, []
    habit = writing.Habit(home, [(cell, cell) for cell in layout.pairs[0].new.cells])
    table = home.structure.table if isinstance(home.structure, TableStructure) else None
    if table and table.header:
        titles = [cell for name, cell in table.cells(table.header) if name == before.slots[0]]
        rewrites += [Rewrite(point(home, cell.end), table.delimiter + column) for cell in titles]
    for pair in layout.pairs:
        olds, anchors = pair.old.cells_of(column), before.cells(pair.new)
        if not table and not pair.old.keys([column]):
            continue
        lead = table.delimiter if table else _lead(pair, anchors, column)
        if len(olds) > 1 or len(anchors) != 1 or lead is None:
            return []
        text = habit.quoted(writing.read(pair.old.home, olds[0])) if olds else ""
        rewrites.append(Rewrite(point(home, anchors[0].outer.end), lead + text))
    return rewrites


def _lead(pair: Pair, anchors: Sequence[Cell], column: str) -> str | None:
    """What stands between one value and the next, with the next one's key swapped for `column`."""
    leads = [
        (pair.new.home.source.content[a.outer.end : b.outer.start], b.name)
        for a, b in pairwise(pair.new.cells)
    ]
    if not anchors or any(re.search(r"[\[\]{}<>]", lead) for lead, _ in leads):
        return None
    return next((lead.replace(name, column) for lead, name in leads if lead.count(name) == 1), None)
