"""The request says "don't touch X" or "only change X", and the change crosses that.

X has to be a path, a symbol, or a category such as the tests. A prohibition that would rule out
all the work describes the program and not the edit.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from undrift.engine import effort
from undrift.engine.context import Selection
from undrift.engine.diff.model import Change
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Role, Unit
from undrift.engine.judge import bounds, shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import brief
from undrift.engine.report.model import Unchecked
from undrift.engine.request.model import Limit, Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.reader import MAX_LENGTH
from undrift.engine.request.vocabulary import Category
from undrift.engine.text.words import (
    fold,
    is_identifier,
    stems_of,
    words_of,
)

_WORK_PER_LIMIT = 60  # for each change


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    if (request := case.request) is None:
        return
    unread = f"the middle of a request over {MAX_LENGTH:,} characters is not read"
    for file in case.diff.files if request.may_hide_limits else ():
        yield Unchecked(file.path, f"stated limits may have been missed, because {unread}")
    work = _WORK_PER_LIMIT * len(request.limits)
    effort.book_all((change.main.path, work) for change in claims.open if work)
    if selection := _stated_selection(case, request):
        outside = bounds.outside(claims.open, partial(bounds.is_in_lines, selection=selection))
        reason = f"The request is limited to lines {selection.first_line} to {selection.last_line}"
        yield from bounds.crossing(claims, outside, Stance.FORBIDDEN, reason)
    for limit in request.limits:
        read = _restriction if limit.bars == "the rest" else _prohibition
        if crosses := read(limit, request, claims.open):
            reason = f'The request says "{brief(limit.clause)}"'
            yield from bounds.crossing(claims, crosses, Stance.FORBIDDEN, reason)


def _stated_selection(case: Case, request: Request) -> Selection | None:
    """ "Only lines 6-14", where it is plain which file is meant."""
    touched = [file.path for file in case.diff.files] if request.only_lines else []
    meant = [path for path in touched if request.asked.names_path(path)] or touched
    return (
        Selection(meant[0], *request.only_lines) if request.only_lines and len(meant) == 1 else None
    )


def _restriction(limit: Limit, request: Request, changes: Sequence[Change]) -> bounds.Test | None:
    """It counts if it names symbols or else files that changed, or plainly names a file."""
    thing = limit.thing
    tests: tuple[bounds.Test, ...] = (
        lambda change: any(_names_unit(thing, unit) for unit in bounds.units_of(change)),
        lambda change: _names_file(thing, change.main.path),
    )
    if not request.is_self_contained:
        return None  # in a longer text it is about one step of many
    if inside := next((test for test in tests if any(map(test, changes))), None):
        return bounds.outside(changes, inside)
    return (lambda _: True) if _names_untouched_file(thing, changes) else None


def _names_untouched_file(thing: Phrase, changes: Sequence[Change]) -> bool:
    """A dotted name may also be a field, a host, or a changed file with its ending mistaken."""
    name = re.fullmatch(r"(?:the file )?\W?(?:[\w./-]*/)?([\w.-]+)\.([a-z]{1,5})\W?", thing.folded)
    if name is None:
        return False
    sites = {change.site for change in changes if change.site}
    return all(fold(paths.stem(change.main.path)) != name[1] for change in changes) and not any(
        name[2] in words_of(fold(site.old.text)) for site in sites
    )


def _prohibition(limit: Limit, request: Request, changes: Sequence[Change]) -> bounds.Test | None:
    thing, asked = limit.thing, request.asked

    def is_barred(change: Change) -> bool:
        if not bounds.does(limit, change):
            return False
        if limit.category:
            return request.is_self_contained and _is_in_category(change, limit.category)
        units = bounds.units_of(change)
        if named := [unit for unit in units if _names_unit(thing, unit)]:
            return not any(asked.quotes(unit.name) for unit in (*named, units[-1]))
        return _names_file(thing, change.main.path) and not asked.names_path(change.main.path)

    rules_out_all = all(is_barred(change) for change in changes if not shapes.is_minor(change))
    return None if rules_out_all else is_barred


def _is_in_category(change: Change, category: Category) -> bool:
    place, is_code = change.main, change.main.file.family is Family.CODE
    match category:
        case Category.TESTS:
            return shapes.in_test(place) and not place.file.created
        case Category.COMMENTS:
            return change.role is Role.COMMENT and bool(change.old.tokens)
        case Category.SIGNATURES:
            return _changes_signature(change)
        case Category.DEPENDENCIES:
            return shapes.is_dependency(change)
        case Category.CODE:
            return is_code and change.role is Role.BODY and not shapes.is_minor(change)
        case Category.IMPLEMENTATION:
            return is_code and not shapes.in_test(place)


def _names_unit(thing: Phrase, unit: Unit) -> bool:
    """By its number, its name as spelled, or all its words: "retry policy" for `RetryPolicy`."""
    number = re.match(r"§? ?(\d+(?:\.\d+)*)\b", unit.name) if unit.kind == "section" else None
    if number and re.search(rf"(?:[^\W\d] |§ ?){re.escape(number[1])}(?!\.?\d)", thing.folded):
        return True
    parts = stems_of(words_of(unit.name))
    in_words = (
        len(parts) > 1
        and parts <= thing.stems
        and not any(map(is_identifier, words_of(thing.text)))
    )
    return bool(parts) and (thing.quotes(unit.name) or in_words)


def _names_file(thing: Phrase, path: str) -> bool:
    """A short phrase may also name a file by a part of its name, or by its ending alone."""
    parts = re.split(r"[._-]", fold(path.rpartition("/")[2]))
    is_short = len(thing.stems) <= 2 and "." not in thing.text
    is_part = not thing.words.isdisjoint(parts) and not any(
        map(is_identifier, words_of(thing.text))
    )
    return thing.names_path(path) or (is_short and is_part)


def _changes_signature(change: Change) -> bool:
    place = change.old
    functions = [unit for unit in place.units if unit.kind == "function"]
    if not functions or change.role is Role.COMMENT or shapes.is_minor(change) or not change.site:
        return False
    header = place.source.line_at(functions[-1].name_offset)
    return header in place.lines and not functions[-1].name.startswith("_")
