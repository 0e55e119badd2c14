"""Findings inside a requested pattern: a value that went wrong, and one that was left behind."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.describe import label_of
from undrift.engine.judge.items import Case, Item, Verdict, repair
from undrift.engine.judge.phrases import brief
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity

# Reading the values of a line takes about 0.1 ms.
_MAX_LINES = 6000
_SHORT = 30  # lines between two changes, such as those of a record that was left behind


def flag_deviation(
    case: Case,
    work: Item,
    changes: Sequence[Change],
    old: Place,
    new: Place,
    expected: str,
    reason: str,
) -> None:
    message = (
        f"{label_of(old)}{brief(old.text)} became {brief(new.text)}, expected {brief(expected)}"
    )
    item = case.add(
        Item(Kind.PATTERN_BROKEN, list(changes), Verdict(Severity.WARNING, reason), message)
    )
    item.repair_within(work, [repair(new, expected, changes[0])])
    item.new_marks.append(new)


def flag_left_behind(
    case: Case, work: Item, place: Place, move: Change | None, expected: str, reason: str
) -> None:
    message = f"{label_of(place)}{brief(place.text)} was left as it was, expected {brief(expected)}"
    item = case.add(Item(Kind.PATTERN_BROKEN, [], Verdict(Severity.WARNING, reason), message))
    item.repairs.append(repair(place, expected, move))
    item.new_marks.append(place)
    item.undone_with.append(work)


def unchanged_places(case: Case, file: FilePair) -> Iterator[tuple[Place, Change | None]]:
    """The new version's text that the turn did not write, each with the move that brought it."""
    whole = Place(file, file.new, Range(0, len(file.new.source.content)))
    changes = [change for change in case.diff.changes if change.new.file is file]
    moves = [change for change in changes if change.op is Op.MOVE]
    inside: dict[Change | None, list[Range]] = {None: [], **{move: [] for move in moves}}
    for change in changes:
        inside[change.move].append(_whole_words(change.new) if change.site else change.new.range)
    if folds := case.diff.folds:
        records = folds[0].followers.new
        own = records.of_file.get(file, ())
        folded = [row for fold in folds for row in fold.followers.news if row in own]
        inside[None] += (place.range for place in records.places(folded))
    for move, taken in inside.items():
        start, end = (move.new if move else whole).range
        for where in (*sorted(taken), Range(end, end)):
            if where.start > start:
                yield whole.at(Range(start, where.start)), move
            start = max(start, where.end)


def sampled(
    places: Sequence[tuple[Place, Change | None]], marks: Sequence[Hashable]
) -> Iterator[tuple[Place, Change | None, int]]:
    """Of very many lines, every so many with its weight, and each that has a rare mark.

    A rule that spared more than these has left nothing behind. Parts of lines are all kept.
    """
    spans = [place.lines for place, _ in places]
    step = sum(len(lines) for lines in spans if len(lines) > _SHORT) // _MAX_LINES + 1
    if step == 1:
        yield from ((place, move, 1) for place, move in places)
        return
    source = places[0][0].source
    rare = [m for m in marks if m and isinstance(m, str) and source.content.count(m) < _MAX_LINES]
    for (place, move), lines in zip(places, spans, strict=True):
        if len(lines) <= _SHORT:
            yield place, move, 1
            continue
        weights = dict.fromkeys(lines[-lines.start % step :: step], step)
        weights |= {n: 1 for mark in rare for n in lines if mark in source.lines[n]}
        for line, weight in sorted((weights | {lines[0]: 1, lines[-1]: 1}).items()):
            start, end = source.of_lines(line, line + 1)
            yield (
                place.at(Range(max(start, place.range.start), min(end, place.range.end))),
                move,
                weight,
            )


def leading_lines(case: Case) -> dict[tuple[FilePair, int], int]:
    """The new lines that stand for folded ones, and for how many."""
    return {
        (fold.leaders.new.homes[row], line): fold.weight(position)
        for fold in case.diff.folds
        for position, row in enumerate(fold.leaders.news)
        for line in fold.leaders.new.lines(row, row)
    }


def _whole_words(place: Place) -> Range:
    """A change to one part of a date or a time is a change to all of it."""
    content, (start, end) = place.source.content, place.range
    while (
        place.tokens and start > 0 and _joins(content, start - 1) and place.range.start - start < 30
    ):
        start -= 1
    while (
        place.tokens and end < len(content) and _joins(content, end) and end - place.range.end < 30
    ):
        end += 1
    return Range(start, end)


def _joins(content: str, offset: int) -> bool:
    char = content[offset]
    is_time_comma = char == "," and content[offset - 3 : offset - 2] == ":"
    return (
        char.isdigit()
        or is_time_comma
        or (char in ":/.-" and content[offset + 1 : offset + 2].isdigit())
    )
