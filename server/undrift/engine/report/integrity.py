"""How much of the original content is intact, and how the rest was lost."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

# DELEGATE-52 calls a drop of ten points in one step a critical failure.
CRITICAL_LOSS = 0.1
# In a small file one line is ten points, so it also takes about ten lines, or else half of the
# content and more than a line.
MANY_CHARACTERS, LINE_CHARACTERS = 300, 100


@dataclass(frozen=True, slots=True)
class Loss:
    """How many characters of one file's original content an entry deleted or corrupted."""

    path: str
    deleted: int
    corrupted: int


@dataclass(frozen=True, slots=True)
class Tally:
    """Characters of original content. No more can be lost than there was."""

    size: int
    deleted: int = 0
    corrupted: int = 0

    @property
    def integrity(self) -> float:
        return 1 - (self.deleted + self.corrupted) / max(self.size, 1)

    @property
    def is_critical(self) -> bool:
        much = min(MANY_CHARACTERS, max(self.size / 2, LINE_CHARACTERS))
        is_much = self.deleted + self.corrupted >= much
        return is_much and round(1 - self.integrity, 9) >= CRITICAL_LOSS


def by_file(sizes: Mapping[str, int], losses: Iterable[Loss]) -> dict[str, Tally]:
    deleted, corrupted = Counter[str](), Counter[str]()
    for loss in losses:
        deleted[loss.path] += loss.deleted
        corrupted[loss.path] += loss.corrupted
    tallies = {}
    for path, size in sorted(sizes.items()):
        gone = min(deleted[path], size)
        tallies[path] = Tally(size, gone, min(corrupted[path], size - gone))
    return tallies


def total(tallies: Collection[Tally]) -> Tally:
    return Tally(
        sum(tally.size for tally in tallies),
        sum(tally.deleted for tally in tallies),
        sum(tally.corrupted for tally in tallies),
    )


def rounded(integrity: float) -> float:
    """For JSON. Rounding must not turn a small loss into "all intact"."""
    return 1.0 if integrity == 1 else min(round(integrity, 4), 0.9999)


def percent(integrity: float) -> str:
    """For people: "98.4%". It rounds down, for the same reason."""
    return f"{math.floor(round(integrity * 1000, 6)) / 10:g}%"
