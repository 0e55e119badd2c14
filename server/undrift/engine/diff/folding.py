"""Folds away all but a sample of each bulk, and aligns the records that are left to read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from undrift.engine.collect import spread
from undrift.engine.diff.bulks import Bulk, Sorted
from undrift.engine.diff.lines import Alignment, Gap, Run
from undrift.engine.diff.model import Change, FilePair
from undrift.engine.diff.moves import Move
from undrift.engine.diff.records import stretches

# A smaller bulk is read whole.
MIN_FOLDED = 60
# Enough to learn a rule from. With many bulks, each gives fewer.
_SAMPLE, _MIN_SAMPLE, _ALL_SAMPLES = 120, 8, 1200
# This many records that came, went or moved together are one change.
_LONG_RUN = 500


@dataclass(eq=False)
class Fold:
    """The leaders are read and judged. The followers share their fate."""

    leaders: Bulk
    followers: Bulk
    changes: dict[int, list[Change]] = field(default_factory=dict)  # by leader's position

    def weight(self, position: int) -> int:
        """How many records a leader stands for, itself included."""
        each, rest = divmod(len(self.followers), len(self.leaders))
        return 1 + each + (position < rest)


class Folding:
    def __init__(
        self, records: Sorted, bulks: Sequence[Bulk], alignments: dict[FilePair, Alignment]
    ) -> None:
        self._old, self._new, self._alignments = records.old, records.new, alignments
        self._numbers = {file: number for number, file in enumerate(alignments)}
        self.folds: list[Fold] = []
        self.moves: list[Move] = []
        self.is_rearranged = len(records.pairing.moved) >= MIN_FOLDED
        for file in self._old.of_file:
            alignments[file].clear()
        self._placed: set[int] = set()  # old records that are folded, or in a long move
        scattered = [self._without_long_runs(bulk) for bulk in bulks]
        large = [bulk for bulk in scattered if len(bulk) >= MIN_FOLDED]
        size = max(min(_SAMPLE, _ALL_SAMPLES // max(len(large), 1)), _MIN_SAMPLE)
        for bulk in large:
            self._fold(bulk, min(size, len(bulk) // 2))
        shifted = [f.followers for f in self.folds if f.leaders.is_moved or not f.leaders.is_paired]
        olds, news = [n for b in shifted for n in b.olds], [n for b in shifted for n in b.news]
        self._set_aside(Bulk(self._old, self._new, olds, news), is_change=False)
        self._link_moves(records)
        self._align(records)

    def note_leaders(self, changes: Sequence[Change]) -> None:
        """Give each fold the changes of its leaders, weighted by the records behind them."""
        olds = {row: (fold, n) for fold in self.folds for n, row in enumerate(fold.leaders.olds)}
        news = {row: (fold, n) for fold in self.folds for n, row in enumerate(fold.leaders.news)}
        for change in changes:
            side, leaders, place = (
                (self._old, olds, (change.site or change).old)
                if change.site or change.old.text
                else (self._new, news, change.new)
            )
            if (row := side.at(place)) is not None and row in leaders:
                fold, position = leaders[row]
                fold.changes.setdefault(position, []).append(change)
                change.weight = fold.weight(position)

    def _without_long_runs(self, bulk: Bulk) -> Bulk:
        if bulk.columns or bulk.stands_still:
            return bulk
        rest: list[int] = []
        for start, stop in adjoining(bulk):
            if stop - start < _LONG_RUN:
                rest += range(start, stop)
            elif bulk.is_moved:
                self._move(
                    bulk.olds[start], bulk.olds[stop - 1], bulk.news[start], bulk.news[stop - 1]
                )
                self._placed.update(bulk.olds[start:stop])
            else:
                self._set_aside(bulk.select(range(start, stop)), is_change=True)
        return bulk.select(rest)

    def _fold(self, bulk: Bulk, size: int) -> None:
        leading = spread(range(len(bulk)), size)
        followers = bulk.select(sorted(set(range(len(bulk))).difference(leading)))
        self.folds.append(Fold(bulk.select(leading), followers))
        if bulk.columns and not bulk.is_moved:
            self._alignments[bulk.file].skip([gap for _, gap in self._gaps(followers)])
        if not bulk.stands_still:
            self._placed.update(followers.olds)

    def _set_aside(self, bulk: Bulk, *, is_change: bool) -> None:
        for records, rows in ((self._old, bulk.olds), (self._new, bulk.news)):
            for first, last in records.runs(rows):
                alignment = self._alignments[records.homes[first]]
                version = alignment.old if records is self._old else alignment.new
                version.set_aside(records.lines(first, last), is_change=is_change)

    def _align(self, records: Sorted) -> None:
        """Records with another number of lines are left for the comparison of lines."""
        old, new, placed = self._old, self._new, self._placed
        pairs = [
            (i, j)
            for i, j in records.pairing.stayed
            if i not in placed and old.stops[i] - old.firsts[i] == new.stops[j] - new.firsts[j]
        ]
        runs: dict[FilePair, list[Run]] = {file: [] for file in old.of_file}
        for file, gap in self._gaps(Bulk(old, new, [i for i, _ in pairs], [j for _, j in pairs])):
            runs[file].append(Run(gap.old.start, gap.new.start, len(gap.old)))
        for file, own in runs.items():
            self._alignments[file].grow(own)

    def _link_moves(self, records: Sorted) -> None:
        pairs = [(i, j) for i, j in records.pairing.moved if i not in self._placed]
        leaders = {row for fold in self.folds for row in fold.leaders.olds}
        moved = Bulk(self._old, self._new, [i for i, _ in pairs], [j for _, j in pairs])
        alone = {n + step for n, i in enumerate(moved.olds) if i in leaders for step in (0, 1)}
        breaks = (_breaks(moved) | alone) - {0, len(moved)}
        for start, stop in stretches(len(moved), breaks):
            self._move(
                moved.olds[start], moved.olds[stop - 1], moved.news[start], moved.news[stop - 1]
            )

    def _move(self, first_old: int, last_old: int, first_new: int, last_new: int) -> None:
        left, arrived = self._old.homes[first_old], self._new.homes[first_new]
        olds, news = self._old.lines(first_old, last_old), self._new.lines(first_new, last_new)
        self._alignments[left].old.take(olds.start, len(olds))
        self._alignments[arrived].new.take(news.start, len(news))
        self.moves.append(Move(self._numbers[left], olds, self._numbers[arrived], news))

    def _gaps(self, bulk: Bulk) -> Iterator[tuple[FilePair, Gap]]:
        for a, b in adjoining(bulk):
            olds = self._old.lines(bulk.olds[a], bulk.olds[b - 1])
            news = self._new.lines(bulk.news[a], bulk.news[b - 1])
            yield self._old.homes[bulk.olds[a]], Gap(olds, news)


def _breaks(bulk: Bulk) -> set[int]:
    return bulk.old.breaks(bulk.olds) | bulk.new.breaks(bulk.news)


def adjoining(bulk: Bulk) -> Iterator[tuple[int, int]]:
    """The stretches of its positions whose records adjoin in both versions."""
    return stretches(len(bulk), _breaks(bulk))
