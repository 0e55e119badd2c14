"""Findings inside requested work. Their repairs write into the result, and leave the work alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Change, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.judge.wording import brief, code
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit
from undrift.engine.text.numbers import readings


class Rewrite(NamedTuple):
    place: Place
    text: str


def point(home: Place, offset: int) -> Place:
    return home.at(Range(offset, offset))


def edits_for(case: Case, rewrites: Iterable[Rewrite], order: int = 0) -> list[Edit]:
    """Each travels with the moved block that it is in. One that spans several is cut up."""
    blocks, edits = case.once(_blocks_by_place, len(case.diff.blocks)), []
    for place, text in rewrites:
        path, (start, end) = place.path, place.range
        first, stop = (bisect_left(blocks, (path, offset)) for offset in (start, end))
        near = [block for block in blocks[max(first - 1, 0) : stop] if block[0] == path]
        cuts = sorted({cut for block in near for cut in block[1:3] if start < cut < end})
        for a, b in pairwise([start, *cuts, end]):
            inside = next((n for _, low, high, n in near if low < b <= high and a < high), None)
            edits.append(Edit(path, a, b, text if a == start else "", order, inside))
    return edits


def shown(value: str) -> str:
    return brief(value) if readings(value) else code(value)


def deviation(
    case: Case, work: Proposal, changes: Sequence[Change], sides: tuple[Place, Place], expected: str
) -> Proposal:
    """A value that changed, but not as the others did. The caller gives the reason."""
    old, new = sides
    message = f"Changed {shown(old.text)} to {shown(new.text)} in {location_of(old)}"
    edits = edits_for(case, [Rewrite(new, expected)])
    return Proposal(
        Kind.PATTERN_BROKEN,
        Stance.DEVIATES,
        "",
        changes,
        f"{message}, expected {shown(expected)}",
        repair=Repair(edits, work.changes[:1], replaces_changes=True),
        new_marks=[new],
    )


def left_behind(case: Case, work: Proposal, place: Place, expected: str) -> Proposal:
    """A value that should have changed with the others. The caller gives the reason."""
    message = f"Left {shown(place.text)} as it was in {location_of(place)}"
    return Proposal(
        Kind.PATTERN_BROKEN,
        Stance.DEVIATES,
        "",
        message=f"{message}, expected {shown(expected)}",
        repair=Repair(edits_for(case, [Rewrite(place, expected)]), work.changes[:1]),
        new_marks=[place],
    )


def _blocks_by_place(case: Case, count: int) -> list[tuple[str, int, int, int]]:
    """Records that were folded away add blocks late, hence the `count`."""
    return sorted((*block, n) for n, block in enumerate(case.diff.blocks[:count]))
