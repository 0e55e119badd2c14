"""Learns from the paired records of a conversion where each old column went."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from undrift.engine.collect import spread
from undrift.engine.diff.model import Place
from undrift.engine.judge.tables.matching import Matching, Pair
from undrift.engine.judge.tables.records import SAMPLE
from undrift.engine.judge.tables.sides import Converted
from undrift.engine.judge.tables.values import could_be_same, has_all, keys_of


@dataclass(frozen=True)
class Route:
    """An old column, and the new ones that hold its values."""

    column: str
    slots: tuple[str, ...]

    def holds(self, pair: Pair) -> bool:
        was, now = pair.old.text(self.column), pair.new.text(*self.slots)
        return was == now or has_all(keys_of(was), keys_of(now)) or could_be_same(was, now)


class Layout:
    """How the records of one source are laid out in the targets."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs, self.sample = pairs, spread(pairs, SAMPLE)
        self.columns = list(dict.fromkeys(name for old, _ in self.sample for name in old.values))
        self.slots = list(dict.fromkeys(name for _, new in self.sample for name in new.values))
        found = ((column, self._slots_of(column)) for column in self.columns)
        self.routes = {column: Route(column, slots) for column, slots in found if slots}
        self.sharers = Counter(slot for route in self.routes.values() for slot in route.slots)

    @cached_property
    def derived(self) -> list[str]:
        """The new columns whose values vary and are not copies."""
        return [
            slot
            for slot in self.slots
            if not self.sharers[slot]
            and len({new.values[slot] for _, new in self.sample if slot in new.values}) > 1
        ]

    @cached_property
    def copied(self) -> set[str]:
        """The old columns that have a new one to themselves, with nothing else in it."""
        return {column for column, route in self.routes.items() if self._is_copied(route)}

    def filled(self, column: str) -> list[Pair]:
        """Those of the sample that have a value in the column."""
        return [pair for pair in self.sample if pair.old.terms(column)]

    def _is_copied(self, route: Route) -> bool:
        texts = [
            (old.text(route.column), new.text(*route.slots))
            for old, new in self.filled(route.column)
        ]
        same = sum(
            sorted(keys_of(a)) == sorted(keys_of(b)) or could_be_same(a, b) for a, b in texts
        )
        return len(route.slots) == 1 and 2 * same >= len(texts)

    def _slots_of(self, column: str) -> tuple[str, ...]:
        """Each round takes the slot that holds most of the words and numbers still missing."""
        pairs, slots = self.filled(column), list[str]()
        if pairs and all(old.text(column) == new.text(column) for old, new in pairs):
            return (column,)
        needed = [Counter(pair.old.terms(column)) for pair in pairs]
        while pairs:
            votes, gains = Counter[str](), Counter[str]()
            for (old, new), wanted in zip(pairs, needed, strict=True):
                for slot in new.values.keys() - slots if wanted else ():
                    there = new.terms(slot)
                    gain = sum(key in wanted for key in there)
                    if not gain and not slots and len(there) < 3:
                        gain = could_be_same(old.text(column), new.text(slot))
                    votes[slot] += gain > 0
                    gains[slot] += 2 * gain + (0 < gain >= len(there))
            named = keys_of(column)
            best = max(sorted(gains), key=lambda s: (gains[s], keys_of(s) == named), default=None)
            if best is None or votes[best] < max(0.4 * len(pairs), 1 + bool(slots)):
                break
            slots.append(best)
            needed = [n - Counter(p.new.terms(best)) for p, n in zip(pairs, needed, strict=True)]
        return tuple(slot for slot in self.slots if slot in slots)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConvertedRecords(Converted):
    matching: Matching
    layouts: dict[Place, Layout]  # by source
