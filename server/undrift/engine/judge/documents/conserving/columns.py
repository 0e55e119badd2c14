"""Learns from the paired records where each old column went."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import ne

from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.model import Pair, Record, texts_of
from undrift.engine.judge.documents.conserving.records import SAMPLE
from undrift.engine.judge.documents.conserving.spelling import could_be_same, has_all, keys_of
from undrift.engine.judge.items import grouped

# A slot that agrees with a column in so many values needs no vote among all the slots.
_MIN_TELLING = 20


@dataclass(frozen=True)
class Route:
    """An old column, and the new ones that hold its values. None do if it did not arrive."""

    column: str
    slots: tuple[str, ...]

    def cells(self, new: Record) -> list[Cell]:
        return [cell for slot in self.slots for cell in new.cells_of(slot)]

    def holds(self, pair: Pair) -> bool:
        wanted, there = pair.old.keys([self.column]), pair.new.keys(self.slots)
        return (
            wanted == there
            or has_all(wanted, there)
            or could_be_same(pair.old.text(self.column), pair.new.text(*self.slots))
        )


class Layout:
    """How the records of one source are laid out in the targets."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self.sample = pairs[:: len(pairs) // SAMPLE + 1]
        self.olds, self.news = [pair.old for pair in pairs], [pair.new for pair in pairs]
        self._filled: dict[str, list[Pair]] = defaultdict(list)
        for pair in self.sample:
            for column in pair.old.columns:
                self._filled[column] += [pair] * bool(pair.old.keys([column]))
        forms = dict.fromkeys([old.form for old in self.olds])
        columns = dict.fromkeys(name for form in forms for name in form.positions)
        self.routes = {column: self._route(column) for column in columns}

    @cached_property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(name for pair in self.sample for name in pair.new.columns))

    @cached_property
    def sharers(self) -> Counter[str]:
        """For each new column, how many old ones it holds."""
        return Counter(slot for route in self.routes.values() for slot in route.slots)

    @cached_property
    def derived(self) -> list[str]:
        """The new columns whose values vary and are not copies."""
        return [
            slot
            for slot in self.slots
            if not self.sharers[slot]
            and len({pair.new.text(slot) for pair in self.sample if slot in pair.new.columns}) > 1
        ]

    def filled(self, column: str) -> list[Pair]:
        """Those of the sample that have a value in the column."""
        return self._filled[column]

    def altered(self, route: Route) -> list[Pair]:
        """All whose value was not copied letter for letter."""
        was, now = texts_of(self.olds, [route.column]), texts_of(self.news, route.slots)
        return list(compress(self.pairs, map(ne, was, now)))

    def is_copied(self, route: Route) -> bool:
        """Whether the column has a new one to itself, with nothing else in it."""
        if len(route.slots) != 1:
            return False
        pairs = self.filled(route.column)
        same = sum(
            sorted(old.keys([route.column])) == sorted(new.keys(route.slots))
            or could_be_same(old.text(route.column), new.text(*route.slots))
            for old, new in pairs
        )
        return 2 * same >= len(pairs)

    @cached_property
    def _slots_by_values(self) -> dict[tuple[tuple[str, ...], ...], list[str]]:
        news = [pair.new for pair in self.sample]
        return grouped(self.slots, lambda slot: tuple(map(keys_of, texts_of(news, [slot]))))

    def _copy_of(self, column: str) -> str | None:
        """The one slot that says the same throughout the sample, or the one of that name."""
        values = tuple(map(keys_of, texts_of([pair.old for pair in self.sample], [column])))
        same = self._slots_by_values.get(values, [])
        if column in self.slots:
            return column if column in same else None
        return same[0] if len(same) == 1 else None

    def _route(self, column: str) -> Route:
        pairs = self.filled(column)
        if len(pairs) >= _MIN_TELLING and (slot := self._copy_of(column)):
            return Route(column, (slot,))
        needed = [Counter(pair.old.keys([column])) for pair in pairs]
        slots: list[str] = []
        while pairs:
            votes: Counter[str] = Counter()
            gains: Counter[str] = Counter()
            for pair, wanted in zip(pairs, needed, strict=True):
                for slot in pair.new.columns - slots if wanted else ():
                    there = pair.new.keys([slot])
                    gain = sum(key in wanted for key in there)
                    if not gain and not slots and len(there) < 3:
                        gain = could_be_same(pair.old.text(column), pair.new.text(slot))
                    votes[slot] += gain > 0
                    gains[slot] += 2 * gain + (0 < gain >= len(there))
            named = keys_of(column)
            best = max(sorted(gains), key=lambda s: (gains[s], keys_of(s) == named), default=None)
            if best is None or votes[best] < max(0.4 * len(pairs), 1 + bool(slots)):
                break
            slots.append(best)
            needed = [n - Counter(p.new.keys([best])) for p, n in zip(pairs, needed, strict=True)]
        return Route(column, tuple(slot for slot in self.slots if slot in slots))
