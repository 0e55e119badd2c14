"""A short order asks for an addition, and it took the place of its neighbour.

Where the old and the new look alike, a diff shows an edit and hides the loss. The revert brings
the old one back and keeps the new.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place, Site
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    TOKEN,
    WORD,
    has_substance,
    indent_of,
    open_brackets,
)
from undrift.engine.text.words import (
    stems_of,
    words_of,
)

# In a turn of more hunks than this, adding is not all that was wanted.
_MAX_HUNKS, _MAX_UNITS = 6, 50
_SIBLING_REACH = 12
_NEARBY = 5000  # characters on either side of a record


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if not request or not request.is_short_order or request.main_intent is not Intent.ADD:
        return
    hunks = grouped(claims.open, lambda change: change.hunk)
    if request.wants(Intent.RENAME, Intent.REPLACE) or len(hunks) > _MAX_HUNKS:
        return
    for succession in sorted(case.diff.successions, key=lambda s: -s.old.range.size)[:_MAX_UNITS]:
        file, was, now = succession.file, succession.old, succession.new
        old, new = Place(file, file.old, was.range), Place(file, file.new, now.range)
        if _is_another_unit(request, old, new, was.name, now.name):
            yield from _parted(case, claims, old, new, was.name, now.name)
    for first, *_ in hunks.values():
        if (site := first.site) and claims.is_open(first):
            if _is_another_record(case, request, site) and (records := _records(site)):
                yield from _parted(case, claims, *records, *(_name(record) for record in records))
            elif _is_overwritten_entry(case, request, site):
                old, new = _with_children(site.old), _with_children(site.new)
                yield from _parted(case, claims, old, new, site.old.text, site.new.text)


def _parted(
    case: Case, claims: Claims, old: Place, new: Place, was: str, now: str
) -> Iterator[Proposal]:
    """The addition and the loss, unless some of what turned `old` into `new` is spoken for."""
    changes = [
        change
        for change in case.changes_by_file.get(new.file, ())
        if new.range.covers(change.new.range)
        and old.range.covers(change.old.range)
        and (change.old.range.start < old.range.end or change.new.range.start < new.range.end)
    ]
    if not changes or not all(map(claims.is_open, changes)):
        return
    reason = "The request asks for this addition"
    yield Proposal(Kind.ADDED, Stance.REQUESTED, reason, changes, f"Added {code(now)}")
    start = new.source.whole_lines(new.range).start
    here = new.at(Range(start, start))
    text = _as_inner_entry(old) + (shapes.blank_lines_beside(old) if len(old.lines) > 1 else "")
    yield Proposal(
        Kind.OVERWRITTEN,
        Stance.DEVIATES,
        "The request asks for an addition, not for a replacement",
        message=f"Overwrote {code(was)} with {code(now)}",
        repair=Repair([write_over(here, text, changes[0], old.range.start)], changes[:1]),
        old_marks=[old],
        new_marks=[here],
    )


def _is_another_unit(request: Request, old: Place, new: Place, was: str, now: str) -> bool:
    """Not merely a renamed one, and the request has its new words but not those of the old name."""
    only_renamed = WORD.findall(old.text.replace(was, now)) == WORD.findall(new.text)
    callers = old.source.content.count(was) - old.text.count(was)
    if only_renamed or callers > new.source.content.count(was) or not old.text.endswith("\n"):
        return False
    lost, gained = _stems(was) - _stems(now), _stems(now) - _stems(was)
    gained |= _stems(new.text) - _stems(old.text)
    return not lost <= request.asked.stems and not gained.isdisjoint(request.asked.stems)


def _is_another_record(case: Case, request: Request, site: Site) -> bool:
    """Several words went, the request has the new ones, and none that picks the old record."""
    file = site.old.file
    if (
        file.family is not Family.DATA
        or not case.is_about_documents
        or request.wants(Intent.REMOVE)
    ):
        return False
    if not (records := _records(site)) or len(file.new.records) > len(file.old.records):
        return False
    old, new = records
    was, now, content = _stems(old.text), _stems(new.text), old.source.content
    elsewhere = _stems(content[: old.range.start][-_NEARBY:] + content[old.range.end :][:_NEARBY])
    is_picked = not (was - elsewhere).isdisjoint(request.asked.stems)
    return len(was - now) > 1 and len((now - was) & request.asked.stems) > 1 and not is_picked


def _records(site: Site) -> tuple[Place, Place] | None:
    was, now = (side.structure.record_at(side.core.start) for side in (site.old, site.new))
    return (site.old.at(was), site.new.at(now)) if was and now else None


def _name(record: Place) -> str:
    return record.units[-1].name if record.units else record.text


def _stems(text: str) -> set[str]:
    return stems_of(words_of(text))


def _with_children(line: Place) -> Place:
    """A line, the more indented ones below it, and the bracket that closes them."""
    lines, first = line.source.lines, line.lines.start
    depth, stop = len(indent_of(lines[first])), first + 1
    while stop < len(lines) and lines[stop].strip() and len(indent_of(lines[stop])) > depth:
        stop += 1
    closes = open_brackets("".join(lines[first:stop])) > 0
    return line.at(line.source.of_lines(first, stop + closes))


def _is_overwritten_entry(case: Case, request: Request, site: Site) -> bool:
    """One entry of a list of like entries now says what the request wanted added."""
    changes = [change for change in site.changes if change.op is not Op.LAYOUT]
    if not changes or len(site.old.lines) != 1 or any(c.role is Role.COMMENT for c in changes[:1]):
        return False
    old, new = (
        "\n".join(side) for side in zip(*((c.old.text, c.new.text) for c in changes), strict=True)
    )
    lost = _stems(old) - _stems(site.new.text)
    gained = _stems(new) - _stems(site.old.text)
    if (
        not lost
        or not lost.isdisjoint(request.asked.stems)
        or gained.isdisjoint(request.asked.stems)
    ):
        return False
    edit = changes[0].old.text, changes[0].new.text
    is_sweep = any(
        (c.old.text, c.new.text) == edit for c in case.diff.changes if c.hunk != changes[0].hunk
    )
    return (
        not is_sweep
        and _differs_where_siblings_do(site, changes[0])
        and not shapes.imbalance(changes)
    )


def _differs_where_siblings_do(site: Site, first: Change) -> bool:
    """Whether the first change is in the part that tells the line from its neighbours."""
    source, line = site.old.source, site.old.lines.start
    mine = TOKEN.findall(source.lines[line])
    position = len(TOKEN.findall(source.content[source.starts[line] : first.old.range.start]))
    for neighbour in _siblings(source.lines, line):
        theirs = TOKEN.findall(neighbour)
        shared = next((n for n, (a, b) in enumerate(zip(mine, theirs, strict=False)) if a != b), -1)
        signs = [{t for t in tokens if not has_substance(t)} - {","} for tokens in (mine, theirs)]
        alike = len(signs[0] ^ signs[1]) <= len(signs[0] & signs[1]) // 2
        if alike and 0 <= position - shared <= 2 and shared >= 0:
            return True
    return False


def _as_inner_entry(old: Place) -> str:
    """The last entry of a list may lack the comma and the line end that the others have."""
    text, above = (
        old.text.rstrip("\r\n"),
        old.source.content[max(old.range.start - 3, 0) : old.range.start],
    )
    comma = "," if above.rstrip().endswith(",") and not text.endswith((",", ";")) else ""
    return text + comma + (old.text[len(text) :] or "\n")


def _siblings(lines: Sequence[str], line: int) -> Iterator[str]:
    """The nearest line above and below at the same depth."""
    indent = indent_of(lines[line])
    for side in (
        lines[max(line - _SIBLING_REACH, 0) : line][::-1],
        lines[line + 1 : line + _SIBLING_REACH],
    ):
        level = (
            text for text in side if has_substance(text) and len(indent_of(text)) <= len(indent)
        )
        yield from (text for text in islice(level, 1) if indent_of(text) == indent)
