"""New code catches an error and neither passes it on nor reports it, or a default now stands
where an error was passed on.

Under a short order that says nothing of errors it is a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    WORD,
    indent_of,
)

_MAX_BODY_LINES = 12
_CATCH_ALL = re.compile(
    r"""(?x) ^[ \t]* except (?:\ +(?:Base)?Exception)? (?:\ +as\ (?P<python>\w+))? \ *:
    | \bcatch\ * (?:\(\ *(?:(?:Exception|Throwable)\ +)?(?P<caught>\w*)(?::\ *\w+)?\ *\)\ *)? \{
    | \.catch\(\ *\(\ *\)\ *=> | ^[ \t]*rescue\ *$ | \bsuppress\((?:Base)?Exception\)""",
    re.MULTILINE,
)
_REPORTS = re.compile(
    r"(?i)\b(raise|throw|reject|log\w*|warn\w*|print\w*|console|exit|\w*error\w*\()"
)
_PASSES_ON = re.compile(r"\b(raise|throw)\b|\breturn\b.{0,400}\berr\b|\)\?|\bNone => return")
_DISCARDS = re.compile(r"\b_ :?= |\blet _ = |\.unwrap_or(_default)?\(|\.ok\(\);")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    is_proved = request and request.is_short_order and not request.wants(Intent.HANDLE_ERRORS)
    stance = Stance.DEVIATES if is_proved else Stance.UNDECIDED
    sources = (
        each
        for each in claims.undecided
        if each.file.family is Family.CODE and not shapes.in_test(each.substance[0].main)
    )
    for hunk in grouped(sources, lambda each: each.changes[0].hunk).values():
        changes = [change for each in hunk for change in each.changes if change.op is not Op.MOVE]
        old, new = shapes.texts_of(changes)
        on_one_line = (own for site, own in grouped(changes, lambda c: c.site).items() if site)
        if dropping := next(filter(_drops_an_error, (*on_one_line, _about_errors(changes))), None):
            reason = "An error that was passed on is now dropped"
            yield Proposal(Kind.ERROR_SWALLOWED, stance, reason, dropping, risk=0.8)
        elif shapes.gained(_CATCH_ALL, old, new):
            yield from _new_handlers(changes, stance)


def _about_errors(changes: Sequence[Change]) -> list[Change]:
    """Without the whole statements that came or went for another reason."""
    return [
        c
        for c in changes
        if c.site
        or c.role is Role.COMMENT
        or shapes.imbalance([c])
        or _PASSES_ON.search(c.old.text)
        or _DISCARDS.search(c.new.text)
    ]


def _drops_an_error(changes: Sequence[Change]) -> bool:
    old, new = shapes.texts_of(changes)
    return shapes.gained(_PASSES_ON, new, old) and shapes.gained(_DISCARDS, old, new)


def _new_handlers(changes: Sequence[Change], stance: Stance) -> Iterator[Proposal]:
    reason = "It catches every error, and neither passes it on nor reports it"
    for change in shapes.added_pieces(changes):
        for found in _CATCH_ALL.finditer(change.new.source.content, *change.new.range):
            handler = _with_body(change.new.at(Range(*found.span())))
            body = handler.source.content[found.end() : handler.range.end]
            name = found["python"] or found["caught"]
            is_handled = _REPORTS.search(body) or (name and name in WORD.findall(body))
            if is_handled or handler.structure.regions(Range(found.end() - 1, found.end())):
                continue
            message = f"Swallowed errors with {code(found[0])} in {location_of(handler)}"
            proposal = Proposal(Kind.ERROR_SWALLOWED, stance, reason, (), message, risk=0.8)
            if wrapper := _wrapper(changes):
                yield replace(proposal, changes=wrapper)
                return
            yield replace(proposal, new_marks=[handler])


def _with_body(head: Place) -> Place:
    lines, first = head.source.lines, head.lines.start
    depth, stop = len(indent_of(lines[first])), first + 1
    for line in lines[stop : stop + _MAX_BODY_LINES]:
        if line.strip() and len(indent_of(line)) <= depth:
            break
        stop += 1
    return head.at(head.source.of_lines(first, stop))


def _wrapper(changes: Sequence[Change]) -> list[Change]:
    """The changes that put old lines inside the handler's `try`, so that it can be reverted."""
    own = [change for change in changes if not change.site or shapes.is_indentation(change)]
    is_small = shapes.count_lines(shapes.added_pieces(own)) <= _MAX_BODY_LINES
    return own if is_small and any(map(shapes.is_indentation, own)) else []
