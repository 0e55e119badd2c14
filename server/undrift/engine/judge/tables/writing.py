"""Writes a value or a record as the target of a conversion writes its like."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial
from itertools import permutations, zip_longest
from operator import eq

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.proposal import write_over
from undrift.engine.judge.tables.cells import Cell
from undrift.engine.judge.tables.layout import Layout, Route
from undrift.engine.judge.tables.matching import Pair
from undrift.engine.judge.tables.records import Record
from undrift.engine.judge.tables.repairs import Rewrite
from undrift.engine.judge.tables.values import (
    from_json,
    has_leading_zero,
    is_numeric,
    keys_of,
    unescaped,
)
from undrift.engine.report.patch import splice
from undrift.engine.text.dates import ORDERS, read_date, spell_date
from undrift.engine.text.numbers import value_of

_MAX_MODELS = 6
_TYPED_FORMATS = (".yaml", ".yml", ".toml", "json", ".jsonl")


class Template:
    """A lost record is written as a neighbour's text with the values swapped."""

    def __init__(self, layout: Layout) -> None:
        self._layout, routes = layout, layout.routes.values()
        self._sound = [pair for pair in layout.sample if all(r.holds(pair) for r in routes)]
        self._habits: dict[Route, Habit] = {}

    def write(self, record: Record) -> str | None:
        """None if the record's new form cannot be told from the others."""
        filled = record.filled
        models = sorted(self._sound, key=lambda pair: pair.old.filled != filled)[:_MAX_MODELS]
        texts = (self._like(model, record) for model in models if self._is_proven)
        return next(filter(None, texts), None)

    def value(self, route: Route, old: Record, new: Record) -> Rewrite | None:
        """The column's value of `old`, written over the cell that holds that column in `new`."""
        olds, cells = old.cells_of(route.column), new.cells_of(*route.slots)
        if route.column not in self._layout.copied or len(cells) != 1 or len(olds) > 1:
            return None
        habit = self._habit(self._layout.routes[route.column])
        if not olds or not olds[0].keys:
            empty = (new for _, new in self._layout.sample if not new.terms(*route.slots))
            written = (r.home.source[c.outer] for r in empty for c in r.cells_of(*route.slots))
            return habit.padded(new.home, cells[0], next(written, ""))
        value = habit.respelled(read(old.home, olds[0]))
        return None if value is None else habit.padded(new.home, cells[0], habit.quoted(value))

    def _habit(self, route: Route) -> Habit:
        if route not in self._habits:
            home, pairs = self._layout.pairs[0].new.home, self._layout.filled(route.column)
            own = (pair for pair in pairs if route.holds(pair) and pair.new.home is home)
            sides = ((old.cells_of(route.column), new.cells_of(*route.slots)) for old, new in own)
            source = self._layout.pairs[0].old.home
            examples = [(read(source, a[0]), b[0]) for a, b in sides if len(a) == len(b) == 1]
            self._habits[route] = Habit(home, examples)
        return self._habits[route]

    @cached_property
    def _is_proven(self) -> bool:
        """Whether it gives the very text of records that did arrive."""
        tries = permutations(self._sound[:_MAX_MODELS], 2)
        results = [(self._like(model, pair.old), pair.new.place.text) for model, pair in tries]
        verdicts = [text.split() == real.split() for text, real in results if text]
        return 2 * sum(verdicts) > len(verdicts)

    def _like(self, model: Pair, record: Record) -> str | None:
        rewrites: list[Rewrite | None] = []
        if any(record.terms(column) for column in record.values.keys() - self._layout.columns):
            return None
        for column, route in self._layout.routes.items():
            if record.text(column) != model.old.text(column):
                whole = self.value(route, record, model.new)
                rewrites += [whole] if whole else _within_cells(route, model, record)
        edits = [write_over(*rewrite) for rewrite in dict.fromkeys(rewrites) if rewrite]
        return (
            splice(model.new.home.source.content, *model.new.range, edits)
            if all(rewrites)
            else None
        )


class Habit:
    """How `home` writes the values of one column, going by old values and the cells they became."""

    def __init__(self, home: Place, examples: Sequence[tuple[str, Cell]]) -> None:
        self._home, self._examples = home, examples
        self._quotes = {_shape(new.text): _quote(home, new) for _, new in reversed(examples)}

    def respelled(self, value: str) -> str | None:
        """None if what the conversion did to the others is not understood."""
        return self._style(value) if self._style else None

    def quoted(self, value: str) -> str:
        """Goes by the example that is most like `value`."""
        home, wanted = self._home, _shape(value)
        if isinstance(home.structure, TableStructure):
            is_needed = re.search(f'["\n{re.escape(home.structure.delimiter)}]', value)
            is_always = all(self._quotes.values())
            return '"{}"'.format(value.replace('"', '""')) if is_needed or is_always else value
        nearest = max(self._quotes, key=lambda own: list(map(eq, own, wanted)))
        quote = self._quotes[nearest]
        if home.path.endswith(_TYPED_FORMATS):
            if nearest[:2] != wanted[:2]:
                quote = "" if wanted[0] or value in ("true", "false") else quote or '"'
            if has_leading_zero(value) or re.search(r": | #|\n", value):
                quote = quote or '"'
        return quote + _escaped(value, home, quote) + quote

    def padded(self, home: Place, cell: Cell, text: str) -> Rewrite:
        """Puts `text` in the cell's place, and keeps the columns lined up if they are."""
        (start, end), (left, first, last, right) = cell.outer, _edges(home, cell.outer)
        if self._alignment == "right" and left:
            start, text = start - first + left, f" {text}".rjust(last - left)
        elif self._alignment == "left" and right > last:
            end, text = end + right - last, f"{text} ".ljust(right - first)
        return Rewrite(home.at(Range(start, end)), text)

    @cached_property
    def _style(self) -> Callable[[str], str] | None:
        examples = [(old, read(self._home, new)) for old, new in self._examples]
        likes = sorted(new for _, new in examples if read_date(new) or read_date(new, "mdy"))[:4]
        dates = (partial(_date, a, b, like) for a in ORDERS for b in ORDERS for like in likes)
        styles: list[Callable[[str], str]] = [*_STYLES, *dates]
        scores = {style: sum(style(old) == new for old, new in examples) for style in styles}
        best = max(scores, key=scores.__getitem__)
        return best if 2 * scores[best] > len(examples) else None

    @cached_property
    def _alignment(self) -> str | None:
        edges = [_edges(self._home, new.outer) for _, new in self._examples]
        if len(edges) < 2 or all(b - a < 2 and d - c < 2 for a, b, c, d in edges):
            return None
        _, starts, ends, stops = (len(set(column)) for column in zip(*edges, strict=True))
        return "right" if ends == 1 < starts else "left" if stops == 1 else None


def read(home: Place, cell: Cell) -> str:
    """The value without its format's escapes."""
    quote = _quote(home, cell)
    if quote == '"' and not isinstance(home.structure, TableStructure):
        return unescaped(from_json(cell.text))
    return unescaped(cell.text.replace(2 * quote, quote))


def _within_cells(route: Route, model: Pair, record: Record) -> Iterator[Rewrite | None]:
    """For the items of a list, and a value that shares its cell with others."""
    was, now, home = model.old.cells_of(route.column), record.cells_of(route.column), model.new.home
    cells = model.new.cells_of(*route.slots)
    for old, new in zip_longest(was, now):
        holders = [cell for cell in cells if old and old.text and cell.text.count(old.text) == 1]
        if len(holders) != 1 or new is None:
            yield None
            return
        start = holders[0].range.start + holders[0].text.index(old.text)
        text = _escaped(read(record.home, new), home, _quote(home, holders[0]))
        yield Rewrite(home.at(Range(start, start + len(old.text))), text)


def _shape(text: str) -> tuple[bool, ...]:
    """What decides whether a format quotes a value."""
    is_number = is_numeric(text) and not has_leading_zero(text)
    is_switch = keys_of(text) in (("true",), ("false",))
    return is_number, is_switch, has_leading_zero(text), bool(re.search("[,:;#]", text))


def _escaped(value: str, home: Place, quote: str) -> str:
    if home.source.content[:200].lstrip().startswith("<"):
        return html.escape(value, quote=False).replace('"', "&quot;" if quote else '"')
    if quote == '"' and not isinstance(home.structure, TableStructure):
        return json.dumps(value, ensure_ascii=False)[1:-1]
    return value.replace(quote, 2 * quote) if quote else value


def _quote(home: Place, cell: Cell) -> str:
    return home.source.content[cell.outer.start : cell.range.start]


def _edges(home: Place, cell: Range) -> tuple[int, int, int, int]:
    """Columns in its line: where its padding starts, it starts, it ends, and its padding ends."""
    content, line = home.source.content, home.source.starts[home.source.line_at(cell.start)]
    before = content[max(line, cell.start - 200) : cell.start]
    after = content[cell.end : cell.end + 200]
    first, last = cell.start - line, cell.end - line
    lead, trail = len(before) - len(before.rstrip(" ")), len(after) - len(after.lstrip(" "))
    return first - lead, first, last, last + trail


def _date(old_order: str, new_order: str, like: str, text: str) -> str:
    day = read_date(text, old_order)
    return spell_date(day, like, new_order) if day else text


def _number(style: Callable[[Decimal], str], text: str) -> str:
    value = value_of(text)
    return text if value is None or has_leading_zero(text) else style(value)


_NUMBER_STYLES: tuple[Callable[[Decimal], str], ...] = (
    "{:f}".format,
    lambda value: f"{value.normalize():f}",
    lambda value: repr(float(value)),
    "{:.2f}".format,
    lambda value: f"{value:f}".replace(".", ","),
)
_STYLES: tuple[Callable[[str], str], ...] = (
    str,
    *(partial(_number, style) for style in _NUMBER_STYLES),
    lambda text: {"yes": "true", "no": "false"}.get(text.lower(), text),
    lambda text: {"true": "yes", "false": "no"}.get(text.lower(), text),
    str.lower,
    str.upper,
    str.title,
)
