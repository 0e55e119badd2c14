"""The edits that give back the records which were folded away."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.folding import Fold, adjoining
from undrift.engine.diff.model import Change, Diff, Op, Place
from undrift.engine.diff.records import PADDING
from undrift.engine.patch import Block, Edit
from undrift.engine.structure.tokens import has_substance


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


def whole_edits(diff: Diff, bulk: Bulk) -> list[Edit]:
    """For records that are reverted with all that happened to them."""
    if bulk.is_paired and not bulk.is_moved:
        pairs = (
            (
                bulk.old.place(bulk.olds[a], bulk.olds[b - 1]),
                bulk.new.place(bulk.news[a], bulk.news[b - 1]),
            )
            for a, b in adjoining(bulk)
        )
        return [Edit(now.path, *now.range, was.text, was.range.start) for was, now in pairs]
    return [
        *(_returning(diff, was, was.text, None) for was in bulk.old_places),
        *(Edit(now.path, *now.range, "", order=-1) for now in bulk.new_places),
    ]


def edits_by_aspect(diff: Diff, bulk: Bulk) -> Iterator[tuple[Aspect, Edit]]:
    """For records of which each aspect may be reverted alone. Adds to the diff's blocks."""
    parts = zip(bulk.old.parts(bulk.olds), bulk.new.parts(bulk.news), strict=True)
    aspects = [(c, Aspect(n), Aspect(n, True)) for n, c in enumerate(bulk.columns)]
    whole = Aspect(None)
    for i, j, (olds, news) in zip(bulk.olds, bulk.news, parts, strict=True):
        now, block = bulk.new.place(j, j), None
        path, offsets = now.path, _offsets(now, news)
        if bulk.is_moved:
            block = len(diff.blocks)
            diff.blocks.append(Block(path, *now.range))
            yield whole, Edit(path, *now.range, "", order=-1)
            yield whole, _returning(diff, bulk.old.place(i, i), "", block)
        for column, value, padding in aspects:
            start = offsets[column.new.start]
            cuts = _cut("".join(olds[column.old])), _cut("".join(news[column.new]))
            for order, (was, text) in enumerate(zip(*cuts, strict=True)):
                if was != text:
                    rank = 3 * column.old.start + order
                    edit = Edit(path, start, start + len(text), was, rank, block)
                    yield value if order == 1 else padding, edit
                start += len(text)


def _returning(diff: Diff, was: Place, text: str, block: int | None) -> Edit:
    starts, offsets = diff.reading.returns[was.file]
    here = offsets[bisect_right(starts, was.range.start) - 1]
    return Edit(was.path, here, here, text, was.range.start, carries=block)


def _offsets(record: Place, parts: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, parts), initial=record.range.start))


def _cut(text: str) -> tuple[str, str, str]:
    value = text.strip(PADDING)
    return text.partition(value) if value else (text, "", "")
