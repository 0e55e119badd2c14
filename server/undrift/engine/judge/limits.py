"""Changes that cross a stated limit: in the request, the selection, the settings or the file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from undrift.engine import effort, settings
from undrift.engine.context import Selection
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range, Role, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, grouped
from undrift.engine.judge.phrases import brief
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import MAX_LENGTH, Limit, Phrase, Request
from undrift.engine.request.vocabulary import ONLY_EDIT, Intent
from undrift.engine.text.words import fold, is_identifier, stems_of, words_of

_LOCK = re.compile(r"(?:#|//|/\*|--|;|%|\.\.)[ \t]*undrift: ?(un)?lock\b")
_SETTINGS_TABLE = re.compile(
    r"^\[tool\.undrift\b.*?(?=^\[(?!tool\.undrift\b)|\Z)", re.MULTILINE | re.DOTALL
)
# What a prohibition is about stands before words such as these.
_OBJECT_END = re.compile(
    r"\s(?:when|if|while|unless|because|since|so|that|which|as|to|with|by|from|-+|—)\s"
)

_HEADER_REACH = 2000
_WORK_PER_LIMIT = 60  # for each change

Test = Callable[[Change], bool]

_CATEGORIES: dict[str, Test] = {
    r"\b(tests?|specs?|pruebas|testes)\b": lambda c: (
        shapes.in_test(c.main) and not c.main.file.created
    ),
    r"\b(comments?|docstrings?)\b": lambda c: c.role is Role.COMMENT and bool(c.old.tokens),
    r"\b(signatures?|(public|exported) (api|interface))\b": lambda c: _changes_signature(c),
    r"\b(dependenc(y|ies)|packages|libraries|deps)\b": shapes.is_dependency,
    r"^\W*(the |any |of )*(code|logic)\W*$": lambda c: (
        c.role is Role.BODY and not shapes.is_minor(c) and c.main.file.family is Family.CODE
    ),
}


def claim_limits(case: Case) -> None:
    for file in case.diff.files if case.request and case.request.may_hide_limits else ():
        unread = f"the middle of a request over {MAX_LENGTH:,} characters is not read"
        case.cut_short(file.path, f"stated limits may have been missed, because {unread}")
    for kind, reason, crosses in _limits(case):
        crossing = filter(crosses, case.open_changes)
        for changes in grouped(crossing, _finding_key).values():
            case.add(Item(kind, changes, Verdict(Severity.ERROR, reason)))


def _finding_key(change: Change) -> object:
    file = change.main.file
    return file if file.created or file.deleted else (change.move or change).hunk


def _limits(case: Case) -> Iterator[tuple[Kind, str, Test]]:
    request, around = case.request, case.surroundings
    if not (request and "undrift" in request.asked.folded):
        yield (
            Kind.SETTINGS_CHANGED,
            "The request does not mention undrift's settings",
            _edits_settings,
        )
    if around.settings.protected.lines:
        protects = cache(around.settings.protected.match)
        reason = "The settings protect this path"
        yield Kind.LIMIT_CROSSED, reason, lambda c: protects(c.old.path) or protects(c.new.path)
    locked = cache(_locked_ranges)
    yield (
        Kind.LIMIT_CROSSED,
        "It is marked `undrift: lock`",
        lambda c: _is_within(c.old, locked(c.old.file)),
    )
    if selection := around.context.selection or (request and _stated_selection(case, request)):
        path, lines = selection.path, range(selection.first_line - 1, selection.last_line)
        reason = f"The request is limited to lines {lines.start + 1} to {lines.stop} of {path}"
        yield Kind.LIMIT_CROSSED, reason, _outside(case, lambda c: _is_selected(c, path, lines))
    # In a commit message, "don't" and "only" describe the program.
    if request and not request.is_plainly_a_summary:
        yield from ((Kind.LIMIT_CROSSED, *limit) for limit in _stated_limits(case, request))


def _stated_limits(case: Case, request: Request) -> Iterator[tuple[str, Test]]:
    if request.is_question:
        yield "The request is a question, which permits no edit", lambda _: True
    work = _WORK_PER_LIMIT * (len(request.prohibitions) + len(request.restrictions))
    effort.book_all((change.main.path, work) for change in case.open_changes if work)
    for limit in request.prohibitions:
        barred = _barred_by(limit, request)
        # If it ruled out all the work, it was about the program's behaviour and not about the edit.
        if not all(barred(change) for change in case.open_changes if not shapes.is_minor(change)):
            yield f'The request says "{brief(limit.clause)}"', barred
    for limit in request.restrictions:
        if inside := _allowed_by(_object(limit), case.open_changes):
            yield f'The request says "{brief(limit.clause)}"', _outside(case, inside)
        elif _names_untouched_file(limit, request, case.open_changes):
            yield f'The request says "{brief(limit.clause)}"', lambda _: True


def _names_untouched_file(limit: Limit, request: Request, changes: Sequence[Change]) -> bool:
    """A dotted name may also be a field, a host, or a changed file with its ending mistaken."""
    orders = re.finditer(ONLY_EDIT, request.whole.folded)
    name = next((order["name"] for order in orders if limit.thing.quotes(order["name"])), None)
    if name is None:
        return False
    stem, _, ending = name.rpartition("/")[2].rpartition(".")
    paths = {fold(change.main.path.rpartition("/")[2]) for change in changes}
    sites = {change.site for change in changes if change.site}
    return all(path.partition(".")[0] != stem for path in paths) and not any(
        ending in words_of(fold(site.old.text)) for site in sites
    )


def _allowed_by(thing: Phrase, changes: Sequence[Change]) -> Test | None:
    """The symbols that an "only" names, or else its files. None if none of them changed."""
    tests: tuple[Test, ...] = (
        lambda change: any(_names_unit(thing, unit) for unit in _units(change)),
        lambda change: _names_file(thing, change.main.path),
    )
    return next((test for test in tests if any(map(test, changes))), None)


def _outside(case: Case, inside: Test) -> Test:
    """What is not inside, except for the imports that the work inside needs."""
    work = [change for change in case.open_changes if inside(change)]
    hunks = {change.hunk for change in work}
    used = {token for change in work for token in (*change.new.tokens, *change.old.tokens)}

    def crosses(change: Change) -> bool:
        if inside(change) or (shapes.is_minor(change) and change.hunk in hunks):
            return False
        return not (
            shapes.is_import(change.main) and stems_of(used.intersection(change.main.tokens))
        )

    return crosses


def _object(limit: Limit) -> Phrase:
    return Phrase(_OBJECT_END.split(limit.thing.text)[0])


def _barred_by(limit: Limit, request: Request) -> Test:
    thing = _object(limit)
    categories = [test for pattern, test in _CATEGORIES.items() if re.search(pattern, thing.folded)]

    def barred(change: Change) -> bool:
        # "Add it to all except X" still adds something to X's row.
        is_exception = limit.clause.lower().startswith(("except", "but not"))
        if not _does(limit.verb, change) or (is_exception and request.main_intent is Intent.ADD):
            return False
        units = [unit for unit in _units(change) if _names_unit(thing, unit)]
        if _changes_signature(change) and re.search(r"signature|\bapi\b", thing.folded):
            return bool(categories)
        if units:
            return not request.asked.quotes(_units(change)[-1].name)
        in_file = _names_file(thing, change.main.path) and not request.asked.names_path(
            change.main.path
        )
        return in_file or (len(thing.stems) <= 3 and any(test(change) for test in categories))

    return barred


def _does(verb: str, change: Change) -> bool:
    if verb in ("remov", "delet", "drop"):
        return change.op is Op.DELETE
    if verb == "add":
        return change.op is Op.INSERT
    return verb not in ("renam", "reformat", "break", "mov") and change.op is not Op.LAYOUT


def _units(change: Change) -> tuple[Unit, ...]:
    return (*change.main.units, *filter(None, [change.whole_unit]))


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


def _is_selected(change: Change, path: str, lines: range) -> bool:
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


def _stated_selection(case: Case, request: Request) -> Selection | None:
    """ "Only lines 6-14", where it is plain which file is meant."""
    lines = re.search(r"\blines? (\d{1,7}) ?(?:-|–|to|through) ?(\d{1,7})", request.asked.folded)
    if not lines or not re.search(r"\b(only|just|select\w*)\b", request.asked.folded):
        return None
    paths = [file.path for file in case.diff.files]
    meant = [path for path in paths if request.asked.names_path(path)] or paths
    return Selection(meant[0], int(lines[1]), int(lines[2])) if len(meant) == 1 else None
