"""Learns from the paired records where each old column went."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.model import Pair, Record
from undrift.engine.judge.documents.conserving.records import SAMPLE
from undrift.engine.judge.documents.conserving.spelling import could_be_same, keys_of, lacking


@dataclass(frozen=True)
class Route:
    """An old column, and the new ones that hold its values. None do if it did not arrive."""

    column: str
    slots: tuple[str, ...]

    def cells(self, new: Record) -> list[Cell]:
        return [cell for slot in self.slots for cell in new.columns.get(slot, ())]

    def holds(self, pair: Pair) -> bool:
        wanted, there = pair.old.keys([self.column]), pair.new.keys(self.slots)
        return (
            wanted == there
            or not lacking(wanted, there)
            or could_be_same(pair.old.text(self.column), pair.new.text(*self.slots))
        )


class Layout:
    """How the records of one source are laid out in the targets."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self.sample = pairs[:: len(pairs) // SAMPLE + 1]
        columns = dict.fromkeys(name for pair in pairs for name in pair.old.columns)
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
        return [pair for pair in self.sample if pair.old.keys([column])]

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

    def _route(self, column: str) -> Route:
        pairs = self.filled(column)
        needed = [Counter(pair.old.keys([column])) for pair in pairs]
        slots: list[str] = []
        while pairs:
            votes: Counter[str] = Counter()
            gains: Counter[str] = Counter()
            for pair, wanted in zip(pairs, needed, strict=True):
                for slot in pair.new.columns.keys() - slots if wanted else ():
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
