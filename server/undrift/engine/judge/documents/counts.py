"""Figures that describe the text itself: how many records it has, a length, a checksum."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place, Site
from undrift.engine.formats.base import Family, Range, Structure
from undrift.engine.judge.documents.lexicon import ENGLISH
from undrift.engine.judge.items import grouped

# A trailer may leave some lines of envelope out of its count.
_ENVELOPE = 4
_MAX_SITES = 200
_SHAPE = re.compile(r"\s*(?:[-*+•|]|\d+[.)]\s|\W{0,3}[^\W\d]+)")
_LENGTH = re.compile(
    r'(?<=:)(?P<length>\d{1,5})(?:(?::[A-Z])?>(?P<tagged>[^<\r\n]*)|:"(?P<quoted>[^"]*)")'
)
_XOR_CHECKED = re.compile(r"[$!]([^*]+)\*([0-9A-F]{2})\s*")
_SUM_CHECKED = re.compile(r"(.{40,})(\d)\s*")


class Seal(NamedTuple):
    """A length or a checksum, and what it should read."""

    name: str
    place: Place
    expected: str

    @property
    def holds(self) -> bool:
        return self.place.text == self.expected


def broken_or_renewed_seals(site: Site) -> Iterator[tuple[Seal, Seal]]:
    """The seals that held on the old line, and have to read otherwise on the new one."""
    olds, news = list(_seals(site.old)), list(_seals(site.new))
    for old, new in zip(olds, news, strict=False) if len(olds) == len(news) else ():
        if old.holds and old.expected != new.expected and _is_no_accident(old):
            yield old, new


def recounts(file: FilePair, changes: Sequence[Change]) -> Iterator[Change]:
    """The changes of a count that was right, by as much as the number of things changed."""
    wholes = [c for c in changes if not c.site and c.op in (Op.INSERT, Op.DELETE)]
    figures = [c for c in changes if c.site and _whole(c.old) and _whole(c.new)]
    if not wholes or not figures or len(figures) > _MAX_SITES:
        return
    by_op = grouped(wholes, lambda change: change.op)
    for change in figures:
        was, now = _whole(change.old), _whole(change.new)
        for where in _counted_ranges(change.old):
            came, went = (
                sum(
                    (
                        _census(c.main.structure, c.main.range)
                        for c in by_op.get(op, ())
                        if where.start <= c.old.range.start <= where.end
                    ),
                    Counter[Hashable](),
                )
                for op in (Op.INSERT, Op.DELETE)
            )
            if any(
                now - was in (came[thing] - went[thing], came[thing], -went[thing])
                and (
                    was == had
                    or (thing == "line" and _is_trailer(change.old) and 0 <= had - was <= _ENVELOPE)
                )
                for thing, had in _census(file.old, where).items()
            ):
                yield change
                break


def _counted_ranges(place: Place) -> Iterator[Range]:
    yield Range(0, len(place.source.content))
    sections = [unit.range for unit in place.units if unit.range.size > place.range.size * 10]
    yield from sections[-2:] if len(place.source.lines) < 50 * _MAX_SITES else ()


def _census(structure: Structure, where: Range) -> Counter[Hashable]:
    """How many lines, records, and lines that start alike there are."""
    source = structure.source
    lines = [line for line in source[where].splitlines() if line.strip()]
    shapes = (_SHAPE.match(line) for line in lines)
    census = Counter[Hashable](re.sub(r"\d+", "0", shape[0]) for shape in shapes if shape)
    census["line"] = len(lines)
    if structure.family is Family.DATA or "|" in source[where]:
        census["record"] = len(_records_in(structure, where))
    return census


def _records_in(structure: Structure, where: Range) -> Sequence[Range]:
    first, stop = (bisect_left(structure.records, (end,)) for end in where)
    return structure.records[first:stop]


def _is_trailer(place: Place) -> bool:
    line = place.lines.start
    return min(line, len(place.source.lines) - 1 - line) < _ENVELOPE


def _whole(place: Place) -> int:
    text = place.text.strip().lower()
    return int(text) if text.isdecimal() and len(text) < 10 else ENGLISH.numbers.get(text, 0)


def _seals(line: Place) -> Iterator[Seal]:
    content = line.source.content
    for found in _LENGTH.finditer(content, *line.range):
        value = (found["tagged"] or found["quoted"] or "").rstrip()
        yield Seal("length", line.at(Range(*found.span("length"))), str(len(value)))
    if found_xor := _XOR_CHECKED.fullmatch(content, *line.range):
        checksum = f"{reduce(xor, map(ord, found_xor[1])):02X}"
        yield Seal("checksum", line.at(Range(*found_xor.span(2))), checksum)
    elif found_sum := _SUM_CHECKED.fullmatch(content, *line.range):
        digits = sum(int(char) if char.isdecimal() else char == "-" for char in found_sum[1])
        yield Seal("checksum", line.at(Range(*found_sum.span(2))), str(digits % 10))


def _is_no_accident(seal: Seal) -> bool:
    """One digit in ten is right by chance, so the lines around must have checksums too."""
    if seal.name == "length" or len(seal.expected) > 1:
        return True
    source, line = seal.place.source, seal.place.lines.start
    around = range(max(line - 6, 0), min(line + 7, len(source.lines)))
    seals = [s for n in around for s in _seals(seal.place.at(source.of_lines(n, n + 1)))]
    return len(seals) > 3 and all(other.holds for other in seals)
