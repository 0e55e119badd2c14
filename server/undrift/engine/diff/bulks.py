"""Sorts the records of large documents by what happened to them, so that most need not be read."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from operator import eq, ne
from typing import NamedTuple

from undrift.engine.collect import spread
from undrift.engine.diff.atoms import best_pairs
from undrift.engine.diff.forecast import LONG_LINE
from undrift.engine.diff.lines import Alignment
from undrift.engine.diff.model import FilePair
from undrift.engine.diff.record_pairs import Pairing, Pairs, pair_by_key, pair_records
from undrift.engine.diff.records import Records, bare, is_list
from undrift.engine.formats.base import Family, Source, Structure
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.text.tokens import has_substance

# Reading and judging a changed line takes about half a millisecond.
MIN_CHANGED_LINES = 2000
# Where records cannot be paired, their lines are compared instead, up to this many.
MAX_UNPAIRED_LINES = 12_000
_SAMPLE = 40
_STRETCH = 12  # lines
_DIGITS = re.compile(r"\d+")


class Column(NamedTuple):
    """Some parts of the old records, and what stands for them in the new. One may be empty."""

    old: slice
    new: slice

    @property
    def is_one_sided(self) -> bool:
        return any(side.start == side.stop for side in self)

    @property
    def key(self) -> tuple[int, ...]:
        return self.old.start, self.old.stop, self.new.start, self.new.stop


@dataclass(frozen=True, eq=False)
class Bulk:
    """Records with one fate: they went, came, moved, changed in the same columns or stayed."""

    old: Records
    new: Records
    olds: Sequence[int]  # empty if they came
    news: Sequence[int]  # empty if they went
    is_moved: bool = False
    columns: Sequence[Column] = ()
    is_checked: bool = True  # each of them has been held against a rule

    def __len__(self) -> int:
        return max(len(self.olds), len(self.news))

    @property
    def file(self) -> FilePair:
        return self.old.homes[self.olds[0]] if self.olds else self.new.homes[self.news[0]]

    @property
    def is_paired(self) -> bool:
        return bool(self.olds and self.news)

    @property
    def stands_still(self) -> bool:
        return self.is_paired and not self.is_moved and not self.columns

    def select(self, positions: Sequence[int]) -> Bulk:
        """The positions rise."""
        if len(positions) == len(self):
            return self
        olds, news = (
            list(map(rows.__getitem__, positions if rows else ()))
            for rows in (self.olds, self.news)
        )
        return replace(self, olds=olds, news=news)


class Sorted(NamedTuple):
    old: Records
    new: Records
    pairing: Pairing
    bulks: list[Bulk]


def sort_records(alignments: dict[FilePair, Alignment]) -> Sorted | None:
    """None if comparing lines will do: few changed, and no records changed places."""
    changed = {
        file: _changed_lines(alignment)
        for file, alignment in alignments.items()
        if file.family is not Family.CODE and not _is_minified(alignment)
    }
    if sum(changed.values()) < MIN_CHANGED_LINES:
        return _reordered({file: alignments[file] for file in changed})
    old, new = _records_of(_involved(alignments, changed))
    if len(old.texts) + len(new.texts) < MIN_CHANGED_LINES // 20:
        return None
    pairing = _pair(old, new)
    if _is_miscut(old, pairing.gone, new, pairing.fresh):
        return None
    bulks = [
        *_paired(Bulk(old, new, (), ()), pairing.stayed),
        *_paired(Bulk(old, new, (), (), is_moved=True), pairing.moved),
        *_unpaired(old, new, pairing),
    ]
    return Sorted(old, new, pairing, bulks)


def is_widely_changed(old: Source, new: Source) -> bool:
    """Whether a sample shows that so many lines changed that aligning them would be wasted."""
    shorter, longer = sorted((old.lines, new.lines), key=len)
    if len(longer) < 5 * MIN_CHANGED_LINES:
        return False
    starts = spread(range(len(longer) - _STRETCH), _SAMPLE)
    stretches = {tuple(longer[start : start + _STRETCH]) for start in starts}
    heads = {lines[0] for lines in stretches}
    kept = (tuple(shorter[n : n + _STRETCH]) for n, line in enumerate(shorter) if line in heads)
    return 2 * len(stretches.intersection(kept)) < len(stretches)


def positions_by(labels: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for position, label in enumerate(labels):
        if label in groups:
            groups[label].append(position)
        else:
            groups[label] = [position]
    return groups


def _reordered(alignments: dict[FilePair, Alignment]) -> Sorted | None:
    """Small lists are read whole. Only their keys tell which record became which."""
    # A workbook's formulas were shifted by such a pairing, so the diff has to go by it too.
    workbooks = [file for file in alignments if isinstance(file.old, WorkbookStructure)]
    files = [file for file, own in alignments.items() if file in workbooks or _has_moved_lines(own)]
    old, new = _records_of(file for file in files if _has_columns(file.old))
    pairing = _pair(old, new)
    return Sorted(old, new, pairing, []) if pairing.moved or workbooks else None


def _has_moved_lines(alignment: Alignment) -> bool:
    old, new = (
        {side.keys[line].partition(",")[0] for line in side.free_lines()}
        for side in (alignment.old, alignment.new)
    )
    return any(map(has_substance, old & new))


def _has_columns(structure: Structure) -> bool:
    records = structure.records
    return bool(records and structure.cells(records[len(records) // 2]))


def _records_of(files: Iterable[FilePair]) -> tuple[Records, Records]:
    old, new = Records(), Records()
    for file in files:
        if is_list(file.old) and is_list(file.new):
            old.add(file, file.old)
            new.add(file, file.new)
    return old, new


def _pair(old: Records, new: Records) -> Pairing:
    """Within each file first, and then what is left across files."""
    pairing = Pairing()
    for file, olds in old.of_file.items():
        own = pair_records(old, new, olds, new.of_file[file])
        pairing.stayed += own.stayed
        pairing.moved += own.moved
        pairing.gone += own.gone
        pairing.fresh += own.fresh
    keys = [old.keys[n] for n in pairing.gone], [new.keys[n] for n in pairing.fresh]
    across, pairing.gone, pairing.fresh = pair_by_key(pairing.gone, pairing.fresh, keys)
    pairing.moved += across
    return pairing


def _is_minified(alignment: Alignment) -> bool:
    """Records are made of whole lines, so a version with few and long ones has none."""
    sides = alignment.old.source, alignment.new.source
    return any(len(side.content) > LONG_LINE * len(side.lines) for side in sides)


def _changed_lines(alignment: Alignment) -> int:
    respaced = sum(1 for _ in alignment.unequal_pairs())
    return alignment.old.free.count(1) + alignment.new.free.count(1) + 2 * respaced


def _involved(
    alignments: dict[FilePair, Alignment], changed: dict[FilePair, int]
) -> list[FilePair]:
    """The files that changed much, and those that traded lines with one of them."""
    large = {
        file
        for file, lines in changed.items()
        if 4 * lines >= MIN_CHANGED_LINES or file.created or file.deleted
    }
    keys: set[str] = set()
    for file in large if len(large) < len(changed) else ():
        keys.update(alignments[file].old.keys, alignments[file].new.keys)
    return [
        file
        for file in changed
        if file in large
        or any(
            side.keys[line] in keys and has_substance(side.keys[line])
            for side in (alignments[file].old, alignments[file].new)
            for line in side.free_lines()
        )
    ]


def _is_miscut(old: Records, gone: Sequence[int], new: Records, fresh: Sequence[int]) -> bool:
    """Whether many lines of the records that went stand in those that came."""
    was, now = (
        [
            key
            for first, last in side.runs(rows)
            for key in side.structures[side.homes[first]].source.keys[
                side.firsts[first] : side.stops[last]
            ]
        ]
        for side, rows in ((old, gone), (new, fresh))
    )
    if 4 * min(len(was), len(now)) < MIN_CHANGED_LINES:
        return False
    return 2 * len(set(was).intersection(now)) > min(len(set(was)), len(set(now)))


def _paired(like: Bulk, pairs: Pairs) -> Iterator[Bulk]:
    old, new = like.old, like.new
    every = replace(like, olds=[i for i, _ in pairs], news=[j for _, j in pairs])
    kinds = [(old.homes[i], old.texts[i] == new.texts[j]) for i, j in pairs]
    for positions in positions_by(kinds).values():
        bulk = every.select(positions)
        if kinds[positions[0]][1]:
            yield bulk
            continue
        widths = zip(map(len, old.parts(bulk.olds)), map(len, new.parts(bulk.news)), strict=True)
        for alike in positions_by(widths).values():
            yield from _by_columns(bulk.select(alike))


def _by_columns(bulk: Bulk) -> Iterator[Bulk]:
    columns, differing = [], []
    for column in _lined_up(bulk):
        was, now = bulk.old.column(bulk.olds, column.old), bulk.new.column(bulk.news, column.new)
        if was != now:
            columns.append(column)
            differing.append(list(map(ne, was, now)))
    for positions in positions_by(zip(*differing, strict=True)).values():
        own = [c for c, flags in zip(columns, differing, strict=True) if flags[positions[0]]]
        yield replace(bulk.select(positions), columns=own)


def _lined_up(bulk: Bulk) -> Iterator[Column]:
    """By position, or by their values where columns came or went."""
    was, now = (
        [bare(values) for values in zip(*side.parts(spread(rows, _SAMPLE)), strict=True)]
        for side, rows in ((bulk.old, bulk.olds), (bulk.new, bulk.news))
    )
    in_step = zip(range(len(was)), range(len(now)), strict=False)
    i = j = 0
    for a, b in in_step if len(was) == len(now) else best_pairs(was, now, _likeness):
        if (a, b) != (i, j):
            yield Column(slice(i, a), slice(j, b))
        yield Column(slice(a, a + 1), slice(b, b + 1))
        i, j = a + 1, b + 1
    yield Column(slice(i, len(was)), slice(j, len(now)))


def _likeness(was: Sequence[str], now: Sequence[str]) -> float:
    share = sum(map(eq, was, now)) / len(was)
    if share > 0.5:
        return share * (1 if has_substance(was[0]) else 0.1)
    return 0.3 * (_DIGITS.sub("0", was[0]) == _DIGITS.sub("0", now[0]))


def _unpaired(old: Records, new: Records, pairing: Pairing) -> Iterator[Bulk]:
    """A record that came although the old version has it already stands out."""
    gone, fresh = pairing.gone, pairing.fresh
    known, rewritten = set(old.keys) if fresh else set(), _rewritten(old, new, pairing)
    for bulk, rows, side, marks in (
        (Bulk(old, new, gone, ()), gone, old, repeat(0)),
        (Bulk(old, new, (), fresh), fresh, new, (new.keys[row] in known for row in fresh)),
    ):
        labels = zip((side.homes[row] for row in rows), marks, strict=False)
        for own in map(bulk.select, positions_by(labels).values()):
            if not rewritten:
                yield own
            elif rewritten > MAX_UNPAIRED_LINES:
                yield replace(own, is_checked=False)


def _rewritten(old: Records, new: Records, pairing: Pairing) -> int:
    """Where many records went and many came, some may have become each other: their lines."""
    lost, gained = (
        sum(len(side.lines(first, last)) for first, last in side.runs(rows))
        for side, rows in ((old, pairing.gone), (new, pairing.fresh))
    )
    return lost + gained if 4 * min(lost, gained) >= MIN_CHANGED_LINES else 0
