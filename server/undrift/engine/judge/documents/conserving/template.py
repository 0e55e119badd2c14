"""Writes a whole record in the target's form: a neighbour's text, with the values swapped."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving import writing
from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.columns import Layout, Route
from undrift.engine.judge.documents.conserving.model import Pair, Record, Rewrite
from undrift.engine.judge.documents.conserving.spelling import terms_in
from undrift.engine.report.patch import Edit, splice

_MAX_MODELS = 6
_MAX_EXAMPLES = 20  # of how the parts of a value are arranged


class Template:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._copied = {c for c, route in layout.routes.items() if layout.is_copied(route)}
        self._examples = {c: self._examples_of(route) for c, route in layout.routes.items()}
        home = layout.pairs[0].new.home
        self._habits = {c: writing.Habit(home, found) for c, found in self._examples.items()}
        self._models: dict[tuple[str, ...], list[Pair]] = {}
        self._as_model = cache(lambda p: self._filled(p.old) if self._is_sound(p) else None)

    def write(self, record: Record, near: Pair | None = None) -> str | None:
        """None if the record's new form cannot be told from the others."""
        if not self._is_proven:
            return None
        filled = self._filled(record)
        if filled not in self._models:
            ranked = sorted(self._sound, key=lambda pair: self._filled(pair.old) != filled)
            self._models[filled] = ranked[:_MAX_MODELS]
        is_fit = near is not None and self._as_model(near) == filled
        models = [near, *self._models[filled]] if near and is_fit else self._models[filled]
        return next(filter(None, (self._from(model, record) for model in models)), None)

    def value(self, route: Route, old: Record, new: Record) -> Rewrite | None:
        """The column's value of `old`, written over the cell that holds that column in `new`."""
        olds, cells = old.cells_of(route.column), route.cells(new)
        examples = self._examples[route.column]
        if route.column not in self._copied or len(cells) != 1 or len(olds) > 1 or not examples:
            return None
        habit = self._habits[route.column]
        value = writing.read(old.home, olds[0]) if olds and olds[0].keys else ""
        if value and habit.is_rearranged:
            value = _like(value, examples[:_MAX_EXAMPLES])
            if not value:
                return None
        text = habit.quoted(habit.respell(value)) if value else self._nothing(route)
        return habit.padded(new.home, cells[0], text)

    @cached_property
    def _sound(self) -> list[Pair]:
        return [pair for pair in self._layout.sample if self._is_sound(pair)]

    @cached_property
    def _is_proven(self) -> bool:
        """Whether it gives the very text of records that did arrive."""
        sound = self._sound[:_MAX_MODELS]
        tries = [(model, pair) for model in sound for pair in sound if model is not pair]
        results = [(self._from(model, pair.old), pair.new.place.text) for model, pair in tries]
        verdicts = [text.split() == real.split() for text, real in results if text]
        return 2 * sum(verdicts) > len(verdicts)

    def _is_sound(self, pair: Pair) -> bool:
        return all(route.holds(pair) for route in self._layout.routes.values() if route.slots)

    def _filled(self, record: Record) -> tuple[str, ...]:
        return tuple(
            c.name for name in self._layout.routes for c in record.cells_of(name) if c.keys
        )

    def _examples_of(self, route: Route) -> list[writing.Example]:
        pairs = [pair for pair in self._layout.filled(route.column) if route.holds(pair)]
        home = self._layout.pairs[0].new.home
        sides = (
            (p.old.cells_of(route.column), route.cells(p.new)) for p in pairs if p.new.home is home
        )
        return [(olds[0], news[0]) for olds, news in sides if len(olds) == len(news) == 1]

    def _nothing(self, route: Route) -> str:
        """How the target writes that there is no value."""
        empty = (p for p in self._layout.sample if not p.new.keys(route.slots))
        return next((p.new.home.source[c.outer] for p in empty for c in route.cells(p.new)), "")

    def _from(self, model: Pair, record: Record) -> str | None:
        rewrites: list[Rewrite] = []
        for column in dict.fromkeys((*self._layout.routes, *record.columns)):
            route = self._layout.routes.get(column)
            if route is None and record.keys([column]):
                return None
            if route is None or not route.slots or record.text(column) == model.old.text(column):
                continue
            whole = self.value(route, record, model.new)
            parts = [whole] if whole else _within_cells(route, model, record)
            if not parts:
                return None
            rewrites += parts
        edits = (Edit("", *place.range, text) for place, text in dict.fromkeys(rewrites))
        return splice(model.new.home.source.content, *model.new.range, edits)


def _within_cells(route: Route, model: Pair, record: Record) -> list[Rewrite]:
    """For a value that shares its cell with others, or is spread over several."""
    was, now = (r.cells_of(route.column) for r in (model.old, record))
    home, cells = model.new.home, route.cells(model.new)
    if len(was) != len(now):
        return []
    rewrites = []
    for old, new in zip(was, now, strict=True):
        holders = [cell for cell in cells if old.text and cell.text.count(old.text) == 1]
        if len(holders) == 1:
            cell = holders[0]
            start = cell.range.start + cell.text.index(old.text)
            quote = home.source.content[cell.outer.start : cell.range.start]
            text = writing.escaped(writing.read(record.home, new), home, quote)
            rewrites.append(Rewrite(home.at(Range(start, start + len(old.text))), text))
        elif swaps := _term_by_term(old, new.text, cells):
            rewrites += (Rewrite(home.at(where), text) for where, text in swaps)
        else:
            return []
    return rewrites


def _term_by_term(old: Cell, value: str, cells: Sequence[Cell]) -> list[tuple[Range, str]]:
    """Where each word or number of `old` went, and the one of `value` that belongs there."""
    was, now = terms_in(old.text), terms_in(value)
    places = [term for cell in cells for term in terms_in(cell.text, cell.range.start)]
    if len(was) != len(now):
        return []
    swaps = []
    for term, other in zip(was, now, strict=True):
        place = next((place for place in places if place.key == term.key), None)
        if place is None:
            return []
        places.remove(place)
        text = value[slice(*other.range)]
        is_padded = text.isdigit() and place.range.size > term.range.size
        swaps.append((place.range, text.zfill(place.range.size) if is_padded else text))
    return swaps


def _like(value: str, examples: Sequence[writing.Example]) -> str:
    """`value` in the order and punctuation of the others, as when dates are respelled."""
    for old, new in sorted(examples, key=lambda e: len(e[0].keys) - len(set(e[0].keys))):
        if swaps := _term_by_term(old, value, [new]):
            shift, is_padded = new.range.start, len({len(now.text) for _, now in examples}) == 1
            edits = (
                Edit("", a - shift, b - shift, text.zfill((b - a) * (is_padded and text.isdigit())))
                for (a, b), text in swaps
            )
            return splice(new.text, 0, len(new.text), edits)
    return ""
