"""One word replaced by another all through a document, and columns that changed as a whole."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge import shapes
from undrift.engine.judge.documents import conditions
from undrift.engine.judge.documents.aim import aim_beside
from undrift.engine.judge.documents.deviations import (
    flag_deviation,
    flag_left_behind,
    leading_lines,
    unchanged_places,
)
from undrift.engine.judge.documents.values import column_of
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped, weight_of
from undrift.engine.judge.phrases import code, count
from undrift.engine.judge.renames import names, occurrences
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance
from undrift.engine.text.words import stems_of, words_of

_MAX_MAPPINGS = 100
_SWEPT_SHARE = 0.6


def claim_mappings(case: Case) -> None:
    if (request := case.request) is None:
        return
    updates = [
        c
        for c in _in_documents(case)
        if c.op is Op.UPDATE and has_substance(c.old.text + c.new.text)
    ]
    by_old = grouped(updates, lambda change: names(change)[0])
    consistent = sum(weight_of(changes) for changes in by_old.values() if len(changes) > 1)
    is_bulk = case.is_about_documents and 2 * consistent > weight_of(updates) > 3
    is_bulk = is_bulk and not all(aim_beside(case, file) for file in {c.new.file for c in updates})
    unchanged = cache(lambda file: list(unchanged_places(case, file)))
    for old, changes in sorted(by_old.items(), key=lambda entry: -weight_of(entry[1]))[
        :_MAX_MAPPINGS
    ]:
        by_new = grouped(changes, lambda change: names(change)[1])
        new = max(by_new, key=lambda new: (_is_stated(request, old, new), weight_of(by_new[new])))
        is_stated = _is_stated(request, old, new)
        if (len(by_new[new]) > 1 and 2 * weight_of(by_new[new]) > weight_of(changes)) or (
            is_stated and len(changes) > 1
        ):
            _claim(case, request, by_new[new], changes, unchanged, is_asked=is_stated or is_bulk)

    # In a renumbering, an id that stands only once is changed like those that stand twice.
    recoded = grouped((c for c in updates if not case.is_open(c)), _shape) if is_bulk else {}
    for shape, singles in grouped(filter(case.is_open, updates), _shape).items():
        if len({names(change) for change in recoded.get(shape, ())}) > 1 and shape != ("0", "0"):
            case.add(
                Item(Kind.VALUE_CHANGED, singles, explained("They are recoded like the others"))
            )


def _in_documents(case: Case) -> list[Change]:
    return [c for c in case.open_changes if c.site and c.new.file.family is not Family.CODE]


def _is_stated(request: Request, old: str, new: str) -> bool:
    """Whether the request has the new word as the next thing after the old, or soon after."""
    if not request.asked.quotes(old) or not request.asked.quotes(new):
        return False
    return any(
        len(gap) < 40 and (gap.count(",") < 1 or len(old) > 2)
        for gap in request.asked.between(old, new)
    )


def _claim(
    case: Case,
    request: Request,
    members: Sequence[Change],
    alike: Sequence[Change],
    unchanged: Callable[[FilePair], Sequence[tuple[Place, Change | None]]],
    *,
    is_asked: bool,
) -> None:
    old, new = names(members[0])
    message = f"{code(old)} became {code(new)} in {count(weight_of(members), 'place')}"
    work = case.add(Item(Kind.VALUE_CHANGED, list(members), message=message))
    if not is_asked:
        return
    work.verdict = explained("The request asks for this replacement")
    columns = {column_of(change.old) for change in members[:100]}
    case.rewrites.append((work, partial(_replaced, old, new)))
    reason = f"Elsewhere {code(old)} became {code(new)}"
    for change in alike:
        # In prose, a word may rightly become another form of the new one.
        is_exact = change.old.file.family is Family.DATA or (
            _is_stated(request, old, new) and len(old) > 3
        )
        if is_exact and case.is_open(change) and column_of(change.old) in columns:
            flag_deviation(
                case,
                work,
                [change],
                change.old.at(change.old.core),
                change.new.at(change.new.core),
                new,
                reason,
            )
    if (
        not request.asked.quotes(old)
        or old in new
        or not (request.wants(Intent.EVERYWHERE, Intent.RENAME) or len(members) > 2)
    ):
        return
    uses = (
        (use, move)
        for file in case.diff.files
        for place, move in unchanged(file)
        for use in occurrences(place, old)
        if column_of(use) in columns and (len(old) > 2 or None not in columns)
    )
    weights = leading_lines(case)
    few = max(1, weight_of(members) // 4)
    behind = list(islice(uses, few + 1))
    weight = sum(weights.get((use.file, use.lines.start), 1) for use, _ in behind)
    is_exempt = conditions.exemption(request, [change.old for change in members])
    for use, move in behind if weight <= few else ():
        if not is_exempt(use):
            flag_left_behind(case, work, use, move, new, reason)


def _replaced(old: str, new: str, place: Place) -> Iterator[tuple[Place, str]]:
    return ((use, new) for use in occurrences(place, old))


def claim_columns(case: Case) -> None:
    """A column that was added, dropped or rewritten in most rows is one change, with its header."""
    cells = [
        c
        for c in _in_documents(case)
        if not shapes.is_minor(c) and c.main.structure.cells(c.main.range)
    ]
    for (_, op, column), changes in grouped(cells, _column_key).items():
        rows = len(changes[0].main.structure.records)
        is_header = any(unit.kind == "header" for unit in changes[0].main.units)
        swept = sum({change.site: change.weight for change in changes}.values())
        if column and swept >= max(3, _SWEPT_SHARE * rows):
            fate = (
                {Op.INSERT: "added", Op.DELETE: "removed"}.get(op, "changed")
                if is_header
                else "changed"
            )
            kind = {"added": Kind.ADDED, "removed": Kind.RECORD_LOST}.get(fate, Kind.VALUE_CHANGED)
            message = (
                f"column {code(column)} {fate} in {count(weight_of(changes) - is_header, 'row')}"
            )
            case.add(
                Item(
                    kind,
                    changes + _frame_of(case, changes) * (fate != "changed"),
                    _lost_column(case) if fate == "removed" else _asked_column(case, column),
                    message,
                )
            )
        elif is_header and op is Op.UPDATE and len(changes) == 1:
            renamed = column_of(changes[0].old) or names(changes[0])[0]
            case.add(
                Item(
                    Kind.RENAMED,
                    changes,
                    message=f"column {code(renamed)} renamed to {code(column)}",
                )
            )


def _frame_of(case: Case, cells: Sequence[Change]) -> list[Change]:
    """The dashes, bars and padding of a Markdown table come and go with their column."""
    file, sites = cells[0].main.file, {cell.site for cell in cells}
    below_header = cells[0].new.lines.start + 1
    changes = case.changes_by_file[file] if file.family is Family.PROSE else ()
    return [
        change
        for change in filter(case.is_open, changes)
        if shapes.is_minor(change)
        and (change.site in sites or change.new.lines.start == below_header)
    ]


def _column_key(change: Change) -> tuple[object, Op, str]:
    """A cell that came or went takes a delimiter with it, which is not part of any cell."""
    place = change.main
    cells = place.structure.cells(place.range)
    inside = (name for name, cell in cells if cell.size and place.range.covers(cell))
    column = next(inside, None) if change.op is not Op.UPDATE else None
    words = [word.start() for word in re.finditer(r"\w", place.text)][:1]
    start = place.at(Range(place.range.start + words[0], place.range.end)) if words else place
    return place.file, change.op, column or column_of(start) or ""


def flag_stray_cells(case: Case) -> None:
    """One field was set in the records that meet a condition, and in one that does not."""
    if (request := case.request) is None:
        return
    updates = [c for c in _in_documents(case) if c.op is Op.UPDATE and c.old.units]
    stated = {pair for pair in set(map(names, updates[:1000])) if _is_stated(request, *pair)}
    updates = [change for change in updates if names(change) not in stated]
    verdict = Verdict(
        Severity.WARNING, "Its record does not meet the condition that the others meet"
    )
    for changes in grouped(
        updates, lambda change: (change.old.file, change.old.units[-1].name)
    ).values():
        strays = conditions.strays(case, request, {c.old: c.weight for c in changes})
        for site in grouped(
            (c for c in changes if c.old in strays), lambda change: change.site
        ).values():
            case.add(Item(Kind.VALUE_CHANGED, site, verdict))


def _shape(change: Change) -> tuple[str, ...]:
    return tuple(re.sub(r"\d+", "0", text) for text in names(change))


def _lost_column(case: Case) -> Verdict | None:
    request, may_have_moved = case.request, any(file.created for file in case.diff.files)
    if may_have_moved or not request or request.wants(Intent.REMOVE, Intent.MOVE, Intent.REPLACE):
        return None
    return Verdict(Severity.WARNING, "The request does not ask to remove anything")


def _asked_column(case: Case, column: str) -> Verdict | None:
    named = case.request and not stems_of(words_of(column)).isdisjoint(case.request.asked.stems)
    return explained(f"The request mentions the column {code(column)}") if named else None
