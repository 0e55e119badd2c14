"""Keeps the lines of unrelated definitions from being aligned because they look alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from rapidfuzz.distance import Indel

from undrift.engine import effort
from undrift.engine.diff.forecast import work_ahead
from undrift.engine.diff.lines import Alignment, Version
from undrift.engine.diff.model import FilePair, Succession
from undrift.engine.formats.base import Family, Range, Structure, Unit
from undrift.engine.text.tokens import WORD, has_substance

_SAME_BODY = 0.55
_MAX_COMPARED_UNITS = 2500
_MAX_COMPARED_WORDS = 5000


def set_units_apart(file: FilePair, alignment: Alignment) -> list[Succession]:
    """Find the definitions that only one version has, and align again without them.

    A lost function and the new one in its place would otherwise share a closing bracket.
    """
    effort.book(file.path, work_ahead(file.family, alignment))
    if file.family is not Family.CODE:
        return []
    gaps = [alignment.ranges(gap) for gap in alignment.gaps()]
    olds = [(n, unit) for n, (old, _) in enumerate(gaps) for unit in file.old.units_in(old)]
    news = [(n, unit) for n, (_, new) in enumerate(gaps) for unit in file.new.units_in(new)]
    gone, fresh = _unmatched(olds, news), _unmatched(news, olds)
    successions = _successions(file, gone, fresh)
    succeeded = {unit for pair in successions for unit in (pair.old, pair.new)}
    for version, units in ((alignment.old, gone), (alignment.new, fresh)):
        for _, unit in units:
            lines = version.source.line_span(unit.range)
            fills_lines = version.source.whole_lines(unit.range) == unit.range
            if unit not in succeeded and fills_lines and not _mostly_stayed(version, lines):
                version.apart.update(lines)
    if not all(v.free[line] for v in (alignment.old, alignment.new) for line in v.apart):
        alignment.anchor()
    return successions


def _unmatched(
    units: Iterable[tuple[int, Unit]], others: Iterable[tuple[int, Unit]]
) -> list[tuple[int, Unit]]:
    names = Counter(unit.name for _, unit in others)
    return [(gap, unit) for gap, unit in units if not names[unit.name]]


def _successions(
    file: FilePair, gone: list[tuple[int, Unit]], fresh: list[tuple[int, Unit]]
) -> list[Succession]:
    if len(gone) * len(fresh) > _MAX_COMPARED_UNITS:
        pairs = list(zip(gone, fresh, strict=False))
    else:
        pairs = [(old, new) for old in gone for new in fresh]
    scored = [
        (_likeness(file.old, old, file.new, new), old, new)
        for (old_gap, old), (new_gap, new) in pairs
        if old_gap == new_gap and old.kind == new.kind
    ]
    found: list[Succession] = []
    taken: set[tuple[int, Unit]] = set()
    for likeness, old, new in sorted(scored, key=lambda entry: -entry[0]):
        if likeness >= _SAME_BODY and taken.isdisjoint({(0, old), (1, new)}):
            taken |= {(0, old), (1, new)}
            found.append(Succession(file, old, new))
    return found


def _likeness(before: Structure, old: Unit, after: Structure, new: Unit) -> float:
    def body(structure: Structure, unit: Unit) -> list[str]:
        start, end = unit.range
        head = Range(start, min(end, start + 20 * _MAX_COMPARED_WORDS))
        text = structure.source[head].replace(unit.name, "_")
        return WORD.findall(text)[:_MAX_COMPARED_WORDS]

    same_body = Indel.normalized_similarity(body(before, old), body(after, new))
    return max(same_body, (same_body + Indel.normalized_similarity(old.name, new.name)) / 2)


def _mostly_stayed(version: Version, lines: range) -> bool:
    """Whether it is only a wrapper that came or went around lines that stayed."""
    sizes = [
        (len(version.keys[n]), version.free[n]) for n in lines if has_substance(version.keys[n])
    ]
    return sum(size for size, free in sizes if not free) > sum(size for size, free in sizes if free)
