"""The commonest real drift: the requested addition took the place of its neighbour."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from undrift.engine.diff.model import Change, Op, Place, Site, Succession
from undrift.engine.formats.base import Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped, repair
from undrift.engine.judge.phrases import code
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import TOKEN, WORD, has_substance, indent_of, open_brackets
from undrift.engine.text.words import stems_of, words_of

# In a turn of more hunks than this, adding is not all that was wanted.
_MAX_HUNKS, _MAX_UNITS = 6, 50
_SIBLING_REACH = 12

_VERDICT = Verdict(Severity.WARNING, "The request asks for an addition, not for a replacement")


def claim_overwrites(case: Case) -> None:
    """Where the old and the new look alike, the diff shows an edit and hides the loss."""
    request = case.request
    if (
        not request
        or request.main_intent is not Intent.ADD
        or request.wants(Intent.RENAME, Intent.REPLACE)
    ):
        return
    hunks = grouped(case.open_changes, lambda change: change.hunk)
    if len(hunks) > _MAX_HUNKS * (1 + request.firmness) / 2:
        return
    for succession in sorted(case.diff.successions, key=lambda s: -s.old.range.size)[:_MAX_UNITS]:
        _claim_unit(case, request, succession)
    for hunk in hunks.values():
        site = hunk[0].site
        if (
            site
            and request.firmness
            and case.is_open(hunk[0])
            and _is_overwritten_entry(case, request, site)
        ):
            old, new = _with_children(site.old), _with_children(site.new)
            if changes := _open_changes_in(case, old, new):
                claim_overwritten(case, changes, old, new, code(site.old.text), code(site.new.text))


def _with_children(line: Place) -> Place:
    """A line, the more indented ones below it, and the bracket that closes them."""
    lines, first = line.source.lines, line.lines.start
    depth, stop = len(indent_of(lines[first])), first + 1
    while stop < len(lines) and lines[stop].strip() and len(indent_of(lines[stop])) > depth:
        stop += 1
    closes = open_brackets("".join(lines[first:stop])) > 0
    return line.at(line.source.of_lines(first, stop + closes))


def _open_changes_in(case: Case, old: Place, new: Place) -> list[Change]:
    """All that turned `old` into `new`, or nothing if some of that is spoken for."""
    changes = [
        change
        for change in case.diff.changes
        if change.new.file is new.file
        and new.range.covers(change.new.range)
        and old.range.covers(change.old.range)
        and (change.old.range.start < old.range.end or change.new.range.start < new.range.end)
    ]
    return changes if all(map(case.is_open, changes)) else []


def name_overwrites(case: Case) -> None:
    """A lost definition with requested work in its place needs room beside that work."""
    owners = case.owners()
    hunks = grouped(case.diff.changes, lambda change: change.hunk)
    for item in case.items:
        lost = item.changes[-1] if item.changes else None
        if not item.is_alarm or lost is None or lost.op is not Op.DELETE or lost.site:
            continue
        for change in hunks[lost.hunk][:200]:
            adjoins = change.op is Op.INSERT and change.new.range.start == lost.new.range.start
            if (
                adjoins
                and not change.site
                and not owners[change].is_alarm
                and lost.role is Role.BODY
            ):
                _make_room(item, lost, change, owners[change])


def _make_room(item: Item, lost: Change, added: Change, work: Item) -> None:
    old, new = lost.whole_unit, added.whole_unit
    if old and new and old.name != new.name and item.kind in (Kind.CODE_LOST, Kind.TEST_WEAKENED):
        item.kind, item.message = (
            Kind.OVERWRITTEN,
            f"{code(old.name)} was overwritten by {code(new.name)}",
        )
    is_tight = not lost.old.text.endswith("\n\n") and not added.new.text.startswith("\n")
    if old and new and is_tight and (gap := _blank_lines_beside(lost.old)):
        item.repairs.append(repair(lost.new, gap, lost, order=lost.old.range.start + 1))
        item.undone_with.append(work)


def _claim_unit(case: Case, request: Request, succession: Succession) -> None:
    file, old_unit, new_unit = succession.file, succession.old, succession.new
    old, new = Place(file, file.old, old_unit.range), Place(file, file.new, new_unit.range)
    changes = _open_changes_in(case, old, new)
    if not changes or not old.text.endswith("\n"):
        return
    only_renamed = WORD.findall(old.text.replace(old_unit.name, new_unit.name)) == WORD.findall(
        new.text
    )
    callers_follow = file.old.source.content.count(old_unit.name) > file.new.source.content.count(
        old_unit.name
    ) + old.text.count(old_unit.name)
    if (
        not only_renamed
        and not callers_follow
        and _asks_for_new_only(request, old_unit.name, new_unit.name, new.text, old.text)
    ):
        claim_overwritten(case, changes, old, new, code(old_unit.name), code(new_unit.name))


def _asks_for_new_only(
    request: Request, old_name: str, new_name: str, new_text: str, old_text: str
) -> bool:
    was, now = stems_of(words_of(old_name)), stems_of(words_of(new_name))
    fresh = (now - was) | (stems_of(words_of(new_text)) - stems_of(words_of(old_text)))
    asked = request.asked.stems
    return bool(was - now) and not (was - now) <= asked and not fresh.isdisjoint(asked)


def _is_overwritten_entry(case: Case, request: Request, site: Site) -> bool:
    """One entry of a list of like entries now says what the request wanted added."""
    changes = [change for change in site.changes if change.op is not Op.LAYOUT]
    if not changes or len(site.old.lines) != 1 or any(c.role is Role.COMMENT for c in changes[:1]):
        return False
    old, new = (
        "\n".join(side) for side in zip(*((c.old.text, c.new.text) for c in changes), strict=True)
    )
    lost = stems_of(words_of(old)) - stems_of(words_of(site.new.text))
    gained = stems_of(words_of(new)) - stems_of(words_of(site.old.text))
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


def claim_overwritten(
    case: Case, changes: Sequence[Change], old: Place, new: Place, was: str, now: str
) -> None:
    work = case.add(
        Item(Kind.ADDED, list(changes), explained("The request asks for it"), f"{now} added")
    )
    start = new.source.whole_lines(new.range).start
    here = new.at(Range(start, start))
    gap = _blank_lines_beside(old) if len(old.lines) > 1 else ""
    text = _as_inner_entry(old) + gap
    item = Item(
        Kind.OVERWRITTEN,
        [],
        _VERDICT,
        f"{was} was overwritten by {now}",
        old_marks=[old],
        new_marks=[here],
    )
    item.repairs.append(repair(here, text, changes[0], order=old.range.start))
    item.undone_with.append(work)
    case.add(item)


def _as_inner_entry(old: Place) -> str:
    """The last entry of a list may lack the comma and the line end that the others have."""
    text, above = (
        old.text.rstrip("\r\n"),
        old.source.content[max(old.range.start - 3, 0) : old.range.start],
    )
    comma = "," if above.rstrip().endswith(",") and not text.endswith((",", ";")) else ""
    return text + comma + (old.text[len(text) :] or "\n")


def _blank_lines_beside(place: Place) -> str:
    """The gap that the file leaves between this definition and its neighbours."""
    content, (start, end) = place.source.content, place.range
    above = re.search(r"\n((?:\r?\n)*)\Z", content[max(start - 8, 0) : start])
    below = re.match(r"(?:\r?\n)*", content[end : end + 8])
    return max(above[1] if above else "", below[0] if below else "", key=len)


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
