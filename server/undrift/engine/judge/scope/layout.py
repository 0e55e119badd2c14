"""Spacing, quotes, letter case or line ends changed, and the meaning did not.

Each pattern in a file is one change. It is a warning only beside a short order that has
nothing to do with formatting, and only if it is more than a tidy-up in passing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import examples
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    indent_of,
)

# Editors and people tidy a few lines as they pass. More than this is a reformatting.
_TIDIED_LINES = 3
_QUOTES = frozenset("'\"`")
_ONE_QUOTE = str.maketrans("'", '"')
_NEEDLESSLY_QUOTED = re.compile(r'"[^",;|\t\r\n]+"')


class Pattern(Enum):
    LINE_ENDS = Kind.LINE_ENDS, "line ends"
    QUOTES = Kind.QUOTE_STYLE, "quotes"
    CASE = Kind.FORMATTING, "letter case"
    INDENTATION = Kind.FORMATTING, "indentation"
    SPACING = Kind.FORMATTING, "layout"


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    """Takes the layout changes that stand apart from real work, and their like inside it."""
    patterns = {change: _pattern(change) for change in case.diff.changes}
    work_hunks = len({change.hunk for change, pattern in patterns.items() if pattern is None})
    for file, changes in grouped(claims.open, lambda change: change.new.file).items():
        busy = _busy_hunks([c for c in changes if not c.move], patterns)
        line_ends = None
        for pattern, members in grouped(changes, patterns.__getitem__).items():
            if not pattern or not (taken := _standing_apart(pattern, members, busy)):
                continue
            kind, noun = pattern.value
            lines = count(shapes.count_lines(taken), "line")
            message = f"Changed the {noun} of {lines} in {file.path}"
            if all(change.site for change in taken):
                message += f" ({examples(taken)})"
            proposal = Proposal(
                kind, *_stance(case.request, pattern, taken, work_hunks), taken, message
            )
            if proposal.is_alarm:
                restyled = Repair(list(_restyle_new_text(pattern, taken, changes)))
                proposal = replace(proposal, repair=restyled)
            line_ends = proposal if pattern is Pattern.LINE_ENDS else line_ends
            yield proposal
        if case.request is None or not case.request.wants(Intent.ENCODING):
            yield from _foreign_line_ends(file, list(filter(claims.is_open, changes)), line_ends)


def _stance(
    request: Request | None, pattern: Pattern, changes: Sequence[Change], work_hunks: int
) -> tuple[Stance, str]:
    unasked = "The request does not ask for formatting"
    if request is None:
        return Stance.UNDECIDED, "The request is not known"
    if request.wants(Intent.ENCODING if pattern is Pattern.LINE_ENDS else Intent.FORMAT):
        return Stance.REQUESTED, "The request asks for formatting, and the meaning is the same"
    if pattern is Pattern.LINE_ENDS:
        return Stance.DEVIATES, unasked
    is_narrow = request.is_short_order and not request.wants(Intent.REWORK, Intent.RESTRUCTURE)
    # The larger the work, the more tidying comes with it.
    tidying = work_hunks if request.is_order else 4 * work_hunks
    lines = shapes.count_lines(
        [change for change in changes if change.old.text.strip() or change.site]
    )
    is_sweeping = work_hunks and lines > tidying - (pattern is Pattern.QUOTES)
    if not lines and work_hunks:
        return Stance.REQUESTED, "Only blank lines changed, around the work"
    return Stance.DEVIATES if is_narrow and is_sweeping else Stance.UNDECIDED, unasked


def _pattern(change: Change) -> Pattern | None:
    old, new = change.old.text, change.new.text
    if change.op is Op.MOVE:
        return None
    if change.op is Op.LAYOUT:
        if old.replace("\r", "") == new.replace("\r", ""):
            return Pattern.LINE_ENDS
        if old.translate(_ONE_QUOTE) == new.translate(_ONE_QUOTE):
            return Pattern.QUOTES
        return Pattern.INDENTATION if shapes.is_indentation(change) else Pattern.SPACING
    if change.site is None or change.new.file.family is Family.PROSE or change.role is Role.COMMENT:
        return None
    if (
        _caseless(old) == _caseless(new)
        and change.role is Role.BODY
        and (change.new.path.endswith(".sql") or change.new.file.family is Family.DATA)
    ):
        return Pattern.CASE
    old_rest, new_rest = (
        [t for t in side.tokens if t not in _QUOTES] for side in (change.old, change.new)
    )
    requoted = (
        len(change.old.tokens) == len(change.new.tokens) or change.new.file.family is Family.DATA
    )
    if old_rest == new_rest and requoted and change.old.tokens != change.new.tokens:
        return Pattern.QUOTES
    end = change.new.range.end
    ends_line = change.new.source.content[end : end + 1] in ("", "\n", "\r")
    is_code = change.new.file.family is Family.CODE
    return Pattern.SPACING if shapes.is_minor(change) and ends_line and is_code else None


def _caseless(text: str) -> list[str]:
    return text.lower().replace("_", "").split()


def _busy_hunks(changes: Sequence[Change], patterns: dict[Change, Pattern | None]) -> set[int]:
    """Hunks with real work in them, and those that only blank lines keep apart from one."""
    hunks = list(grouped(changes, lambda change: change.hunk).values())
    busy = {hunk[0].hunk for hunk in hunks if not all(map(patterns.get, hunk))}
    for ordered in (hunks, hunks[::-1]):
        for hunk, neighbour in zip(ordered[1:], ordered, strict=False):
            upper, lower = sorted((hunk, neighbour), key=lambda h: h[0].hunk)
            start = (upper[-1].site or upper[-1]).new.range.end
            between = upper[0].new.source.content[
                start : (lower[0].site or lower[0]).new.range.start
            ]
            if neighbour[0].hunk in busy and not between.strip():
                busy.add(hunk[0].hunk)
    return busy


def _standing_apart(pattern: Pattern, members: Sequence[Change], busy: set[int]) -> list[Change]:
    if pattern is Pattern.LINE_ENDS:
        return list(members)
    members = [change for change in members if not change.move]
    if pattern is Pattern.INDENTATION and _changes_indent_unit(members):
        return members
    is_quotes = pattern in (Pattern.QUOTES, Pattern.CASE)
    apart = {
        change
        for change in members
        if change.hunk not in busy or (is_quotes and _only_requoted(change))
    }
    if shapes.count_lines(apart) <= _TIDIED_LINES and not is_quotes:
        return [change for change in members if change in apart]
    alike = {(change.old.text, change.new.text) for change in apart if change.site}
    return [c for c in members if c in apart or (c.site and (c.old.text, c.new.text) in alike)]


def _only_requoted(change: Change) -> bool:
    return change.site is not None and all(map(_pattern, change.site.changes))


def _changes_indent_unit(changes: Sequence[Change]) -> bool:
    """Tabs for spaces, or two spaces for four, all through the file."""
    pairs = {(change.old.text, change.new.text) for change in changes if change.old.text}
    if len(changes) <= _TIDIED_LINES or not pairs or not all(new for _, new in pairs):
        return False
    scaled = len(pairs) > 1 and len({len(new) / len(old) for old, new in pairs}) == 1
    indented = sum(line[0] in " \t" for line in changes[0].old.source.lines)
    return (scaled or all(old[0] != new[0] for old, new in pairs)) and shapes.weight_of(
        changes
    ) > indented / 3


def _restyle_new_text(
    pattern: Pattern, taken: Sequence[Change], changes: Sequence[Change]
) -> Iterator[Edit]:
    """The requested lines were written in the new style, so they go back to the old one too."""
    styles = {change.new.text: change.old.text for change in taken}
    for change in changes:
        if change.op not in (Op.INSERT, Op.UPDATE) or _pattern(change):
            continue
        if pattern is Pattern.INDENTATION and _changes_indent_unit(taken):
            yield from _reindent(change, min(styles.items(), key=lambda style: len(style[0])))
        elif pattern is Pattern.QUOTES and len(taken) > 2 * _TIDIED_LINES:
            yield from _requote(change, styles)


def _reindent(change: Change, unit: tuple[str, str]) -> Iterator[Edit]:
    source = change.new.source
    for line in change.new.lines:
        indent, start = indent_of(source.lines[line]), source.starts[line]
        if indent and change.new.range.covers(where := Range(start, start + len(indent))):
            yield write_over(change.new.at(where), indent.replace(*unit), change)


def _requote(change: Change, styles: dict[str, str]) -> Iterator[Edit]:
    is_cell = styles.get('"') == "" and change.new.structure.cells(change.new.range)
    if is_cell and '"' not in change.old.text and _NEEDLESSLY_QUOTED.fullmatch(change.new.text):
        yield write_over(change.new, change.new.text[1:-1], change)
    for where, role in change.new.structure.regions(change.new.range):
        text = change.new.source[where]
        quote = styles.get(text[-1:], "")
        if role is Role.STRING and quote and quote not in text and change.new.range.covers(where):
            yield write_over(change.new.at(where), text.replace(text[-1], quote), change)


def _foreign_line_ends(
    file: FilePair, changes: Sequence[Change], converted: Proposal | None
) -> Iterator[Proposal]:
    """New lines whose ends differ from those of all the old ones."""
    old, new = file.old.source.content, file.new.source.content
    if "\r" not in new or not (feeds := old.count("\n")) or old.count("\r\n") not in (0, feeds):
        return
    foreign, native = (r"(?<!\r)\n", "\r\n") if "\r" in old else ("\r\n", "\n")
    ends = {
        change.new.at(Range(*end.span())): change
        for change in changes
        if change.op is not Op.MOVE
        for end in re.compile(foreign).finditer(new, *change.new.range)
    }
    if ends:
        message = f"Wrote {count(len(ends), 'line')} with other line ends into {file.path}"
        reason = "The file now has mixed line ends"
        proposal = converted or Proposal(Kind.LINE_ENDS, Stance.DEVIATES, reason, (), message)
        repair = Repair([write_over(end, native, change) for end, change in ends.items()])
        yield replace(proposal, repair=proposal.repair + repair, new_marks=list(ends))
