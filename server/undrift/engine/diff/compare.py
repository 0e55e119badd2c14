"""The diff's entry point: lines first, then moves across files, then a close look at the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from undrift.engine.diff.bulks import Bulk, is_widely_changed, sort_records
from undrift.engine.diff.changes import Collected, GapReader, Side, hunks_of
from undrift.engine.diff.folding import Folding
from undrift.engine.diff.in_step import is_in_step
from undrift.engine.diff.lines import Alignment, Gap, common_runs
from undrift.engine.diff.model import Change, Diff, FilePair, Op, Reading
from undrift.engine.diff.moves import Move, MoveFinder
from undrift.engine.diff.reformatting import reformatted_gaps
from undrift.engine.diff.units import set_units_apart
from undrift.engine.formats import versions
from undrift.engine.formats.base import Family, Role
from undrift.engine.formats.formats import read_versions
from undrift.engine.report.patch import Block, Edit


class TextPair(NamedTuple):
    path: str
    old: str | None
    new: str | None


def compare(texts: Sequence[TextPair]) -> Diff:
    files, alignments, successions, postponed = [], [], [], set()
    for path, old, new in texts:
        sources = versions.sources(old or "", new or "")
        alignment = Alignment(*sources)
        if is_widely_changed(*sources):
            postponed.add(alignment)
        else:
            alignment.anchor()
        structures = read_versions(path, *sources, alignment.differences())
        file = FilePair(path, *structures, created=old is None, deleted=new is None)
        files.append(file)
        alignments.append(alignment)
    by_file = dict(zip(files, alignments, strict=True))
    records = sort_records(by_file)
    for file, alignment in by_file.items():
        if records and file in records.old.of_file:
            continue
        if alignment in postponed:
            alignment.anchor()
        if file.family is Family.DATA and is_in_step(alignment):
            alignment.match_in_step()
        reformatted, file.is_reformatted = reformatted_gaps(file, alignment)
        if not file.is_reformatted:
            successions += set_units_apart(file, alignment)
        if reformatted:
            alignment.set_reformatted(reformatted)
    if records is None:
        reading = _read(files, alignments, _find_moves(alignments))
        return Diff(files, successions, (), lambda _: reading)

    def read(bulks: Sequence[Bulk]) -> Reading:
        folding = Folding(records, bulks, by_file)
        moves = folding.moves + _find_moves(alignments, is_rearranged=folding.is_rearranged)
        reading = _read(files, alignments, moves)
        folding.note_leaders(reading.changes)
        return replace(reading, folds=folding.folds)

    return Diff(files, successions, records.bulks, read)


def _read(
    files: list[FilePair],
    alignments: Sequence[Alignment],
    moves: Sequence[Move],
) -> Reading:
    sides = _sides(files, alignments, moves)
    collected = Collected()
    for (old_side, new_side), alignment in zip(sides, alignments, strict=True):
        reader = GapReader(old_side, new_side, collected)
        for hunk in hunks_of(alignment):
            collected.hunks += 1
            for gap, matched in hunk:
                if gap in alignment.reformatted:
                    reader.note_layout(gap)
                else:
                    reader.read(gap, matched=matched)
    blocks = [
        _read_move(number, move, sides[move.old_file][0], sides[move.new_file][1], collected)
        for number, move in enumerate(moves)
    ]
    _join_blank_lines_to_moves(collected)
    return Reading(collected.changes, blocks, collected.returns)


def _find_moves(alignments: Sequence[Alignment], *, is_rearranged: bool = False) -> list[Move]:
    for alignment in alignments:
        alignment.slide()
    finder = MoveFinder(alignments, is_rearranged=is_rearranged)
    finder.match_unique()
    for alignment in alignments:
        alignment.match_repeated()
    finder.match_repeated()
    finder.match_edited()
    for alignment in alignments:
        alignment.slide()
    return finder.moves


def _sides(
    files: Sequence[FilePair], alignments: Sequence[Alignment], moves: Sequence[Move]
) -> list[tuple[Side, Side]]:
    left: list[dict[int, tuple[int, range]]] = [{} for _ in files]
    arrived: list[dict[int, tuple[int, range]]] = [{} for _ in files]
    for number, move in enumerate(moves):
        left[move.old_file][move.old.start] = number, move.old
        arrived[move.new_file][move.new.start] = number, move.new
    return [
        (Side(file, file.old, lines.old, left[n]), Side(file, file.new, lines.new, arrived[n]))
        for n, (file, lines) in enumerate(zip(files, alignments, strict=True))
    ]


def _read_move(number: int, move: Move, old: Side, new: Side, collected: Collected) -> Block:
    """Record a move, and compare what arrived with what left."""
    was = old.place(old.version.source.of_lines(move.old.start, move.old.stop))
    now = new.place(new.version.source.of_lines(move.new.start, move.new.stop))
    edits = (Edit(now.path, *now.range, "", order=-1), collected.origins[number])
    change = Change(Op.MOVE, Role.BODY, was, now, edits, collected.arrival_hunks[number])
    collected.changes.append(change)
    if was.text != now.text:
        reader = GapReader(
            replace(old, blocks={}), replace(new, blocks={}), collected, (number, change)
        )
        for gap, matched in _inner_gaps(move, old, new):
            collected.hunks += 1
            reader.read(gap, matched=matched)
    return Block(now.path, *now.range)


def _inner_gaps(move: Move, old: Side, new: Side) -> list[tuple[Gap, bool]]:
    olds, news = move.old, move.new
    old.version.apart.difference_update(olds)
    new.version.apart.difference_update(news)
    if len(olds) == len(news) == 1:
        return [(Gap(olds, news), True)]
    runs = common_runs(
        old.version.keys[olds.start : olds.stop], new.version.keys[news.start : news.stop]
    )
    gaps, i, j = [], 0, 0
    for a, b, length in (*runs, (len(olds), len(news), 0)):
        if (a, b) != (i, j):
            gaps.append(
                (
                    Gap(
                        range(olds.start + i, olds.start + a), range(news.start + j, news.start + b)
                    ),
                    False,
                )
            )
        gaps += [
            (Gap(olds[a + n : a + n + 1], news[b + n : b + n + 1]), True)
            for n in range(length)
            if old.version.lines[olds[a + n]] != new.version.lines[news[b + n]]
        ]
        i, j = a + length, b + length
    return gaps


def _join_blank_lines_to_moves(collected: Collected) -> None:
    """The blank line that set a block off where it stood goes with the block."""
    busy = {change.hunk for change in collected.changes if change.op is not Op.LAYOUT}
    for change in collected.changes:
        if change.hunk not in busy and change.hunk in collected.departures:
            change.hunk = collected.arrival_hunks[collected.departures[change.hunk]]
