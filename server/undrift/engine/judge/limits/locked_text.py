"""The change is in a protected path, under `undrift: lock`, outside the selection, or in
undrift's own settings. No request lifts the first three.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from undrift.engine import settings
from undrift.engine.diff.model import Change, FilePair, Place
from undrift.engine.formats.base import Range, Role
from undrift.engine.judge import bounds, shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent

_LOCK = re.compile(r"(?:#|//|/\*|--|;|%|\.\.)[ \t]*undrift: ?(un)?lock\b")
_SETTINGS_TABLE = re.compile(
    r"^\[tool\.undrift\b.*?(?=^\[(?!tool\.undrift\b)|\Z)", re.MULTILINE | re.DOTALL
)
_HEADER_REACH = 2000


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    around, crossing = case.surroundings, partial(bounds.crossing, claims, stance=Stance.LOCKED)
    if not (case.request and case.request.wants(Intent.SETTINGS)):
        reason = "The request does not mention undrift's settings"
        yield from crossing(_edits_settings, reason=reason, kind=Kind.SETTINGS_CHANGED)
    if around.settings.protected.lines:
        protects = cache(around.settings.protected.match)
        reason = "The settings protect this path"
        yield from crossing(lambda c: protects(c.old.path) or protects(c.new.path), reason=reason)
    locked = cache(_locked_ranges)
    reason = "It is marked `undrift: lock`"
    yield from crossing(lambda c: _is_within(c.old, locked(c.old.file)), reason=reason)
    if selection := around.context.selection:
        path, first, last = selection.path, selection.first_line, selection.last_line
        outside = bounds.outside(claims.open, partial(bounds.is_in_lines, selection=selection))
        reason = f"The request is limited to lines {first} to {last} of {path}"
        yield from crossing(outside, reason=reason)


def _is_within(place: Place, regions: Sequence[Range]) -> bool:
    return any(region.overlaps(place.range) for region in regions)


def _locked_ranges(file: FilePair) -> list[Range]:
    """Up to `undrift: unlock`. Without one: its own line, the definition below, or all the rest."""
    source = file.old.source
    marks = list(_LOCK.finditer(source.content)) if "undrift:" in source.content else []
    marks = [
        m for m in marks if all(r.role is Role.COMMENT for r in file.old.regions(Range(*m.span())))
    ]
    ranges = []
    for mark, following in zip(marks, (*marks[1:], None), strict=False):
        if mark[1]:
            continue
        line = source.whole_lines(Range(*mark.span()))
        below = file.old.units_in(Range(line.end, line.end + _HEADER_REACH))[:1]
        below = [unit for unit in below if unit.range.start <= line.end]
        if following and following[1]:
            ranges.append(source.whole_lines(Range(mark.start(), following.end())))
        elif any(map(str.isalnum, source.content[line.start : mark.start()])):
            ranges.append(line)
        else:
            ranges.append(Range(line.start, below[0].range.end if below else len(source.content)))
    return ranges


def _edits_settings(change: Change) -> bool:
    if change.main.path != settings.PROJECT_FILE or shapes.is_minor(change):
        return change.main.path == settings.OWN_FILE
    return any(
        place.tokens
        and _is_within(
            place,
            [Range(*table.span()) for table in _SETTINGS_TABLE.finditer(place.source.content)],
        )
        for place in (change.old, change.new)
    )
