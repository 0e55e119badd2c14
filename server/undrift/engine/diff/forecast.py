"""The work that a file's unmatched lines will cause, in the units of `effort`."""

from __future__ import annotations

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.lines import Alignment, Version
from undrift.engine.structure.base import Family

LONG_LINE = 10_000

# Most of a large document's changed lines are handled in bulk, and the rest is booked when read.
_PER_LINE, _PER_BULK_LINE, _PER_CHARACTER = 100, 8, 0.3
# Comparing two long lines is quadratic. So is holding one against many short ones.
_PER_LONG_CHARACTER, _PER_CHARACTER_PAIR, _PER_CHARACTER_AND_LINE = 0.5, 1.5e-5, 0.002


def work_ahead(family: Family, alignment: Alignment) -> float:
    old, new = alignment.old, alignment.new
    lines = old.free.count(1) + new.free.count(1)
    if family is not Family.CODE:
        return _PER_BULK_LINE * lines + _on_long_lines(old, new, lines)
    lines += 2 * sum(1 for _ in alignment.unequal_pairs())
    characters = sum(side.size for gap in alignment.gaps() for side in alignment.ranges(gap))
    short = _PER_LINE * lines + _PER_CHARACTER * min(characters, LONG_LINE * lines)
    return short + _on_long_lines(old, new, lines)


def _on_long_lines(old: Version, new: Version, lines: int) -> float:
    olds, news = (_long_lines(side) for side in (old, new))
    lengths = [*map(len, olds), *map(len, news)]
    work = _PER_LONG_CHARACTER * sum(lengths)
    if olds and not news:
        work += _PER_CHARACTER_AND_LINE * max(lengths) * lines
    for was, now in zip(olds, news, strict=False):
        same = Prefix.similarity(was, now) + Postfix.similarity(was, now)
        work += _PER_CHARACTER_PAIR * max(len(was) - same, 0) * max(len(now) - same, 0)
    return work


def _long_lines(version: Version) -> list[str]:
    lines = map(version.lines.__getitem__, version.free_lines())
    return [line for line in lines if len(line) > LONG_LINE]
