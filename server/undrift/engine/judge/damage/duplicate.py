"""A block or a definition now stands twice in one file."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family, Range, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    has_substance,
)

_MIN_DUPLICATE_LINES = 4
_DEFINITIONS = ("function", "class", "type", "test")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if case.request and case.request.wants(Intent.COPY):
        return
    for added in grouped(shapes.added_pieces(claims.open), lambda change: change.hunk).values():
        if repeated := _second_copy(added) or _second_definitions(added):
            lines = count(sum(len(change.new.lines) for change in repeated), "line")
            unit = next(filter(None, (change.whole_unit for change in repeated)), None)
            message = f"Duplicated {code(unit.name if unit else repeated[0].new.text)} ({lines})"
            reason = "The file already has it"
            yield Proposal(Kind.DUPLICATED, Stance.DAMAGE, reason, repeated, message)


def _second_definitions(added: Sequence[Change]) -> list[Change]:
    twice = [c for c in added if c.whole_unit and _is_defined_twice(c, c.whole_unit, added)]
    if not twice or added[0].new.file.created:
        return twice
    # With a second copy of the definitions come those of the imports and constants.
    content, known = added[0].new.source.content, set(twice)
    effort.book(added[0].new.path, effort.SEARCHING * len(added) * len(content))
    return [c for c in added if c in known or content.count(c.new.text.strip()) > 1]


def _second_copy(added: Sequence[Change]) -> list[Change]:
    """The added pieces that say again what stands right above or below them."""
    content = added[0].new.source.content
    start, end = added[0].new.range.start, added[-1].new.range.end
    if sum(change.new.range.size for change in added) != end - start:
        return []
    # A new file has no old text around it, so its second half is compared with its first.
    middle = bisect_left(added, (start + end) // 2 - 1, key=lambda change: change.new.core.start)
    for copy in (added, added[middle:]):
        first = copy[0].new.range.start if copy else end
        text = content[first:end].strip()
        above, below = (
            content[max(first - len(text) - 100, 0) : first],
            content[end : end + len(text) + 100],
        )
        is_long = len(set(filter(has_substance, text.split("\n")))) >= _MIN_DUPLICATE_LINES
        if is_long and (above.rstrip().endswith(text) or below.lstrip().startswith(text)):
            return list(copy)
    return []


def _is_defined_twice(change: Change, unit: Unit, added: Sequence[Change]) -> bool:
    place = change.new
    if place.file.family is not Family.CODE or unit.kind not in _DEFINITIONS:
        return False
    content, mine = place.source.content, place.source[unit.range].split()
    parents = place.structure.units_at(unit.name_offset)[:-1]
    scope = parents[-1].range if parents else Range(0, len(content))
    header = place.source[place.source.whole_lines(Range(unit.name_offset, unit.name_offset))]
    if place.source.key_counts[header.strip()] < 2:
        return False
    effort.book(place.path, effort.SEARCHING * scope.size)
    at = content.find(header, *scope)
    if at == place.source.whole_lines(Range(unit.name_offset, unit.name_offset)).start:
        later = content.find(header, unit.range.end, scope.end)
        nearest = added[bisect_right(added, later, key=lambda c: c.new.range.start) - 1].new.range
        at = -1 if nearest.start <= later < nearest.end else later
    twins = (
        [u for u in place.structure.units_in(Range(at, at + len(header))) if u.name == unit.name]
        if at >= 0
        else []
    )
    return any(
        place.structure.units_at(twin.name_offset)[:-1] == parents
        and place.source[twin.range].split() == mine
        for twin in twins
    )
