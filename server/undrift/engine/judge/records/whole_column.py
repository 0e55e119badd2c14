"""A column was added, dropped, renamed or rewritten in most rows of a table. That is one change.

It was requested if the request names the column. Losing one that it does not name is a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Field
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables.sweeps import Sweep, mentions, open_in_documents
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent

_MIN_ROWS, _MOST_ROWS = 3, 0.6
_FATES = {Op.INSERT: ("Added", Kind.ADDED), Op.DELETE: ("Removed", Kind.RECORD_LOST)}


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    edits = (c for c in open_in_documents(claims) if c.site and not shapes.is_minor(c))
    cells = [change for change in edits if case.is_about_documents and _cells(change.main)]
    for (_, op, column), changes in grouped(cells, _column_key).items():
        first = changes[0]
        has_header = any(unit.kind == "header" for unit in first.main.units)
        rows = sum({change.site: change.weight for change in changes}.values()) - has_header
        is_most = rows + has_header >= max(_MIN_ROWS, _MOST_ROWS * _table_size(first))
        if column and is_most and op in _FATES and (has_header or _changes_width(first)):
            verb, kind = _FATES[op]
            message = f"{verb} column {code(column)} in {count(rows, 'row')}"
            yield _judged(case, kind, column, changes + _frame(case, claims, changes), message)
        elif column and is_most:
            message = f"Changed column {code(column)} in {count(rows, 'row')}"
            yield _judged(case, Kind.VALUE_CHANGED, column, changes, message)
        elif has_header and op is Op.UPDATE and len(changes) == 1:
            message = f"Renamed column {code(first.old.text)} to {code(first.new.text)}"
            yield _judged(case, Kind.RENAMED, f"{first.old.text} {column}", changes, message)


def _judged(case: Case, kind: Kind, column: str, changes: list[Change], message: str) -> Proposal:
    request = case.request
    if request is None:
        return Proposal(kind, Stance.UNDECIDED, "The request is not known", changes, message)
    clauses = [clause for clause in request.clauses if mentions(clause, column)]
    may_remove = request.wants(Intent.REMOVE, Intent.MOVE, Intent.REPLACE, Intent.SELECT)
    if clauses and kind is Kind.VALUE_CHANGED:
        reason = "The request names the column, but its new values follow no rule that was checked"
        return Proposal(kind, Stance.UNDECIDED, reason, changes, message, risk=0.3)
    if clauses and (kind is not Kind.RECORD_LOST or may_remove):
        reason = "The request names the column"
        return Sweep(kind, Stance.REQUESTED, reason, changes, message, answers=clauses)
    old, new = changes[0].old.structure, changes[0].new.structure
    has_room = len(new.records) >= 2 * len(old.records) or any(
        file.created for file in case.diff.files
    )
    # Where nothing else was done, the request that names it can only have meant this.
    is_answer = clauses and all(map(shapes.is_minor, set(case.diff.changes).difference(changes)))
    may_have_moved = may_remove or has_room or is_answer
    if kind is Kind.RECORD_LOST and request.is_self_contained and not may_have_moved:
        reason, evidence = "The request does not ask to remove anything", ["No new file holds it"]
        return Proposal(kind, Stance.DEVIATES, reason, changes, message, evidence)
    reason = f"The request does not {'ask for this' if clauses else 'name the column'}"
    return Proposal(kind, Stance.UNDECIDED, reason, changes, message)


def _cells(place: Place) -> Sequence[Field]:
    """Those of its row, or the values of a record that stands on one line, as in JSON Lines."""
    if cells := place.structure.cells(place.range):
        return cells
    record = place.structure.record_at(place.range.start)
    is_line = record and place.file.family is Family.DATA and len(place.at(record).lines) == 1
    fields = place.structure.fields(record) if record and is_line else []
    return [field for field in fields if not field.name.startswith("#")]


def _changes_width(change: Change) -> bool:
    old, new = (len(_cells(place)) for place in (change.old, change.new))
    return old != new


def _table_size(change: Change) -> int:
    """A text may have several tables."""
    place = change.main
    if place.file.family is not Family.PROSE:
        return len(place.structure.records)
    content = place.source.content
    start, end = content.rfind("\n\n", 0, place.range.start), content.find("\n\n", place.range.end)
    return content.count("\n", start + 2, end if end > 0 else len(content)) - 1


def _frame(case: Case, claims: Claims, cells: Sequence[Change]) -> list[Change]:
    """Its empty cells come and go with a column, as do a Markdown table's dashes and padding."""
    file, sites = cells[0].main.file, {cell.site for cell in cells}
    below_header = cells[0].new.lines.start + 1
    minor = [c for c in case.changes_by_file[file] if claims.is_open(c) and shapes.is_minor(c)]
    empty = {c.site for c in minor if c.site and c.op is cells[0].op and _changes_width(c)}
    if not isinstance(file.new, ProseStructure):
        return [change for change in minor if change.site in empty]
    return [
        c for c in minor if c.site in sites or c.site in empty or c.new.lines.start == below_header
    ]


def _column_key(change: Change) -> tuple[FilePair, Op, str]:
    """A cell that came or went takes a delimiter with it, which is not part of any cell."""
    place = change.main
    word = re.search(r"\w", place.text)
    start = place.range.start + (word.start() if word else place.range.size)
    return (
        place.file,
        change.op,
        next((name for name, cell in _cells(place) if start <= cell.end), ""),
    )
