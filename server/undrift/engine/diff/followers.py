"""The edits that give back the records which were folded away."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, repeat
from operator import add, ne
from typing import NamedTuple

from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.folding import Fold, adjoining
from undrift.engine.diff.model import Change, Diff, Op, Place
from undrift.engine.diff.records import PADDING, Records, bare
from undrift.engine.report.patch import Block, Edit
from undrift.engine.text.tokens import has_substance


class Aspect(NamedTuple):
    """One of the things that happened to each record of a bulk."""

    column: int | None  # None for coming, going or moving
    is_padding: bool = False  # only the quotes and spaces around the value


def aspect_of(fold: Fold, position: int, change: Change) -> Aspect:
    bulk = fold.leaders
    if change.op is Op.MOVE or not bulk.columns:
        return Aspect(None)
    sides = [
        (_offsets(side.place(rows[position], rows[position]), side.parts([rows[position]])[0]), own)
        for side, rows, own in (
            (bulk.old, bulk.olds, change.old),
            (bulk.new, bulk.news, change.new),
        )
    ]

    def distance(number: int) -> int:
        return sum(
            max(offsets[where.start] - own.range.start, own.range.end - offsets[where.stop], 0)
            for (offsets, own), where in zip(sides, bulk.columns[number], strict=True)
        )

    column = min(range(len(bulk.columns)), key=distance)
    return Aspect(column, not has_substance(change.old.text + change.new.text))


def whole_edits(diff: Diff, bulks: Sequence[Bulk]) -> Iterator[Edit]:
    """For records that are reverted with all that happened to them."""
    old, new = bulks[0].old, bulks[0].new
    left, arrived = list[int](), list[int]()
    for bulk in bulks:
        if bulk.is_moved or not bulk.is_paired:
            left += bulk.olds
            arrived += bulk.news
            continue
        for a, b in adjoining(bulk):
            was, now = (
                old.place(bulk.olds[a], bulk.olds[b - 1]),
                new.place(bulk.news[a], bulk.news[b - 1]),
            )
            yield Edit(now.path, *now.range, was.text, was.range.start)
    for first, last in old.runs(left):
        yield _returning(diff, old, first, "".join(old.texts[first : last + 1]), None)
    for first, last in new.runs(arrived):
        yield Edit(new.homes[first].path, *new.place(first, last).range, "", order=-1)


def edits_by_aspect(diff: Diff, bulk: Bulk) -> Iterator[tuple[Aspect, list[Edit]]]:
    """For records of which each aspect may be reverted alone. Adds to the diff's blocks."""
    old, new = bulk.old, bulk.new
    paths = [new.homes[row].path for row in bulk.news]
    starts = [new.ranges[row].start for row in bulk.news]
    origins = [old.ranges[row].start for row in bulk.olds]
    blocks: Sequence[int | None] = [None] * len(bulk)
    if bulk.is_moved:
        ends = [start + len(new.texts[row]) for start, row in zip(starts, bulk.news, strict=True)]
        blocks = range(len(diff.blocks), len(diff.blocks) + len(bulk))
        diff.blocks.extend(map(Block, paths, starts, ends))
        yield Aspect(None), list(map(Edit, paths, starts, ends, repeat(""), repeat(-1)))
        yield (
            Aspect(None),
            [_returning(diff, old, row, "", n) for row, n in zip(bulk.olds, blocks, strict=True)],
        )
    for number, column in enumerate(bulk.columns):
        ahead = map(len, new.column(bulk.news, slice(0, column.new.start)))
        at = list(map(add, starts, ahead))
        ranks = list(map(add, origins, map(len, old.column(bulk.olds, slice(0, column.old.start)))))
        pieces = _pieces(old.column(bulk.olds, column.old), new.column(bulk.news, column.new))
        for order, (was, now) in enumerate(pieces):
            stops = list(map(add, at, map(len, now)))
            if was != now:
                edits = map(Edit, paths, at, stops, was, ranks, blocks)
                yield Aspect(number, order != 1), list(compress(edits, map(ne, was, now)))
            at, ranks = stops, list(map(add, ranks, map(len, was)))


def _pieces(was: list[str], now: list[str]) -> Iterable[tuple[Sequence[str], Sequence[str]]]:
    """The padding before the values, the values, and the padding after them."""
    if bare(was) == was and bare(now) == now:
        nothing = [""] * len(was)
        return [(nothing, nothing), (was, now)]
    olds, news = (zip(*map(_cut, side), strict=True) for side in (was, now))
    return zip(olds, news, strict=True)


def _returning(diff: Diff, old: Records, row: int, text: str, block: int | None) -> Edit:
    file, start = old.homes[row], old.ranges[row].start
    starts, offsets = diff.reading.returns[file]
    here = offsets[bisect_right(starts, start) - 1]
    return Edit(file.path, here, here, text, start, None, block)


def _offsets(record: Place, parts: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, parts), initial=record.range.start))


def _cut(text: str) -> tuple[str, str, str]:
    value = text.strip(PADDING)
    return text.partition(value) if value else (text, "", "")
