"""The work that a file's differences will cause, in the units of `effort`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.lines import Alignment, Version
from undrift.engine.diff.model import Change, Op
from undrift.engine.formats.base import Family

LONG_LINE = 10_000
_FEW_LINES = 10_000  # not worth a search for those that were only indented anew

# Documents that are handled in bulk never come here. Their changed lines are booked when read.
_PER_LINE, _PER_DOCUMENT_LINE, _PER_CHARACTER = 100, 40, 0.3
_PER_REWORDED_CHARACTER = 4  # sentences are paired one by one
_PER_REWRITTEN_CHARACTER = 2
# Comparing two long lines is quadratic. So is holding one against many short ones.
_PER_LONG_CHARACTER, _PER_CHARACTER_PAIR, _PER_CHARACTER_AND_LINE = 0.5, 1.5e-5, 0.002


def work_ahead(family: Family, alignment: Alignment) -> float:
    old, new = alignment.old, alignment.new
    lines = old.free.count(1) + new.free.count(1)
    if family is not Family.CODE:
        reworded = min(_own_text(old, new), _own_text(new, old)) if family is Family.PROSE else 0
        work = _PER_DOCUMENT_LINE * lines + _PER_REWORDED_CHARACTER * reworded
        return work + _on_long_lines(old, new, lines)
    if len(old.lines) > _FEW_LINES:
        lines += 2 * sum(1 for _ in alignment.unequal_pairs())
    characters = sum(side.size for gap in alignment.gaps() for side in alignment.ranges(gap))
    short = _PER_LINE * lines + _PER_CHARACTER * min(characters, LONG_LINE * lines)
    return short + _on_long_lines(old, new, lines)


def work_on_rewrites(changes: Iterable[Change]) -> Iterator[tuple[str, float]]:
    """By file, for text that other text replaced. What only came or went is far cheaper."""
    gone, fresh = Counter[str](), Counter[str]()
    for change in changes:
        if change.op is not Op.MOVE:
            gone[change.old.path] += change.old.range.size
            fresh[change.new.path] += change.new.range.size
    return ((path, _PER_REWRITTEN_CHARACTER * size) for path, size in (gone & fresh).items())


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


def _own_text(version: Version, other: Version) -> int:
    """The characters on lines that the other version lacks, apart from tables."""
    keys = map(version.keys.__getitem__, version.free_lines())
    own = (key for key in keys if key[:1] != "|" and not other.counts[key])
    return sum(min(len(key), LONG_LINE) for key in own)


def _long_lines(version: Version) -> list[str]:
    lines = map(version.lines.__getitem__, version.free_lines())
    return [line for line in lines if len(line) > LONG_LINE]
