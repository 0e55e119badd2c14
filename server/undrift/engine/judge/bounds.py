"""What the rules for limits share: which changes a limit is about, and which cross it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from undrift.engine.collect import grouped
from undrift.engine.context import Selection
from undrift.engine.diff.model import Change, Op
from undrift.engine.formats.base import Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Limit
from undrift.engine.text.words import (
    stems_of,
)

Test = Callable[[Change], bool]


def crossing(
    claims: Claims, crosses: Test, stance: Stance, reason: str, kind: Kind = Kind.LIMIT_CROSSED
) -> Iterator[Proposal]:
    """One proposal for each hunk, and one for each file that came or went."""
    for changes in grouped(filter(crosses, claims.open), _finding_key).values():
        yield Proposal(kind, stance, reason, changes)


def outside(changes: Sequence[Change], inside: Test) -> Test:
    """What is not inside, except for the imports that the work inside needs."""
    work = [change for change in changes if inside(change)]
    hunks = {change.hunk for change in work}
    used = {token for change in work for token in (*change.new.tokens, *change.old.tokens)}

    def crosses(change: Change) -> bool:
        if inside(change) or (shapes.is_minor(change) and change.hunk in hunks):
            return False
        return not (
            shapes.is_import(change.main) and stems_of(used.intersection(change.main.tokens))
        )

    return crosses


def is_in_lines(change: Change, selection: Selection) -> bool:
    path, lines = selection.path, range(selection.first_line - 1, selection.last_line)
    place = change.old
    if place.path != path:
        return False
    if not place.text and not change.site:
        source, start = place.source, place.range.start
        line = source.line_at(start) + (
            start == len(source.content) and source.content[-1:] == "\n"
        )
        return lines.start <= line <= lines.stop
    core = place.at(place.core).lines
    return core.start in lines and core[-1] in lines


def does(limit: Limit, change: Change) -> bool:
    """Whether the change is of the sort that the limit's verb rules out."""
    if limit.bars == "altering":
        return not Counter(change.old.tokens) <= Counter(change.new.tokens)
    barred = {"removing": Op.DELETE, "adding": Op.INSERT}.get(limit.bars)
    return change.op is barred if barred else change.op is not Op.LAYOUT


def units_of(change: Change) -> tuple[Unit, ...]:
    return (*change.main.units, *filter(None, [change.whole_unit]))


def _finding_key(change: Change) -> object:
    file = change.main.file
    return file if file.created or file.deleted else (change.move or change).hunk


def for_file(
    case: Case, path: str, unasked: tuple[Stance, str], *, is_asked: bool
) -> tuple[Stance, str]:
    """The stance on a change to a file as a whole, and its reason."""
    if case.surroundings.settings.protected.match(path):
        return Stance.LOCKED, "The settings protect this path"
    return (Stance.REQUESTED, "The request asks for it") if is_asked else unasked
