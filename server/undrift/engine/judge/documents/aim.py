"""A request that is wholly about some cells, columns or files leaves the rest of a table alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, grouped
from undrift.engine.judge.phrases import code, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Phrase, Request
from undrift.engine.request.vocabulary import CLAUSE_END, Intent
from undrift.engine.text.words import fold, is_identifier, stems_of, words_of

# A longer clause may ask for more than the one thing that it names.
_MAX_CLAUSE_STEMS = 8
_MAX_CLAUSES = 6
# Each file is held against all the others, and a turn this wide is about more than it names.
_MAX_FILES = 30
# A shorter id or value is in a request by chance, unless its column is there too.
_TELLING_LENGTH = 3
# A column that changed in more of the records may follow from the work.
_SCATTERED = 0.25
_MIN_SWEPT = 3


class _Cell(NamedTuple):
    record: Unit
    column: str
    old: str
    new: str


class Aim(NamedTuple):
    """What the request is about, seen from one table."""

    verdict: Verdict  # for what lies beside it
    cells: Sequence[_Cell] = ()  # empty if it is in other files
    may_feed_values: bool = False

    def is_like(self, change: Change) -> bool:
        """Whether it is in a record, and in one like those named. A setting may govern a list."""
        if (cell := _cell(change)) is None:
            return False
        columns = {field.name for field in change.old.structure.fields(cell.record.range)}
        return all(stated.column in columns for stated in self.cells)


def aim_beside(case: Case, file: FilePair) -> Aim | None:
    """None if any part of the request may be about the file's records at large."""
    if file not in case.aims:
        request = case.request
        is_narrow = request and not request.wants(Intent.EVERYWHERE) and _was_edited(file)
        case.aims[file] = _aim(case, request, file) if request and is_narrow else None
    return case.aims[file]


def flag_values_beside_aim(case: Case) -> None:
    """However many there are. Weighing would take a great many for work of their own."""
    values = (i for i in case.undecided if i.kind is Kind.VALUE_CHANGED and i.changes)
    for file, items in grouped(values, lambda item: item.file).items():
        if (aim := aim_beside(case, file)) and not aim.may_feed_values:
            _flag_other_records(file, aim, _cells(i for i in items if aim.is_like(_main_change(i))))
        elif case.request and _was_edited(file) and _is_swept(case, case.request, file):
            _flag_other_columns(case.request, file, _cells(items))


def _flag_other_records(file: FilePair, aim: Aim, cells: dict[Item, _Cell]) -> None:
    strays = {item: cell for item, cell in cells.items() if _is_stray(file, cell, aim)}
    stated = {cell.new for cell in aim.cells}
    copies = sum(len(item.substance) for item, cell in strays.items() if cell.new in stated)
    # Several records with the stated value are a range, of which the request names an end.
    is_range = len(aim.cells) > 1 or copies > 1
    for item, cell in strays.items():
        if not (is_range and cell.new in stated):
            item.verdict = aim.verdict


def _flag_other_columns(request: Request, file: FilePair, cells: dict[Item, _Cell]) -> None:
    """What follows from work on one column changes most of another, or numbers it anew."""
    asked = request.asked
    for column, items in grouped(cells, lambda item: cells[item].column).items():
        own = [cells[item] for item in items]
        changed = sum({c.site: c.weight for item in items for c in item.substance}.values())
        is_renumbered = {cell.old for cell in own} == {cell.new for cell in own}
        if (
            _mentions(asked, column)
            or is_renumbered
            or changed > _SCATTERED * len(file.old.records)
        ):
            continue
        verdict = Verdict(Severity.WARNING, f"The request does not mention {code(column)}")
        for item, cell in zip(items, own, strict=True):
            if not any(map(asked.quotes, (cell.record.name, cell.old, cell.new))):
                item.verdict = verdict


def _is_swept(case: Case, request: Request, file: FilePair) -> bool:
    """Whether the request is one order about a column, and the table was sorted, scaled or cut."""
    if len(_clauses(request)) != 1 or not any(_mentions(request.asked, c) for c in _columns(file)):
        return False
    works = [item for item in case.items if item.kind is Kind.MOVED]
    works += (work for work, _ in case.rewrites)
    done = [change for work in works if not work.is_alarm for change in work.changes]
    if request.main_intent is Intent.REMOVE:
        done += (change for change in case.changes_by_file[file] if change.op is Op.DELETE)
    own = [change for change in done if change.main.file is file]
    records = sum(c.weight * (len(c.new.lines) if c.op is Op.MOVE else 1) for c in own)
    return records >= max(_MIN_SWEPT, len(file.old.records) / 2)


def _was_edited(file: FilePair) -> bool:
    return file.family is not Family.CODE and not (file.created or file.deleted)


def _clauses(request: Request) -> list[Phrase]:
    """Empty if the request may ask for more than it names."""
    clauses = [c for c in map(Phrase, re.split(CLAUSE_END, request.asked.text)) if c.stems]
    is_short = len(clauses) <= _MAX_CLAUSES and all(
        len(clause.stems) <= _MAX_CLAUSE_STEMS for clause in clauses
    )
    return clauses if is_short and not request.is_plainly_a_summary else []


def _columns(file: FilePair) -> list[str]:
    records = file.old.records
    return [field.name for field in file.old.fields(records[len(records) // 2])] if records else []


def _mentions(asked: Phrase, name: str) -> bool:
    return not asked.stems.isdisjoint(stems_of(words_of(name)))


def _aim(case: Case, request: Request, file: FilePair) -> Aim | None:
    if not (clauses := _clauses(request)):
        return None
    cells = _stated_cells(request.asked, case.changes_by_file.get(file, ()))
    names = [cell.record.name for cell in cells] or _named_elsewhere(case, request.asked, file)
    if not all(any(map(clause.quotes, names)) for clause in clauses):
        return None
    reason = f"The request is about {listing([code(name) for name in dict.fromkeys(names)])}"
    return Aim(
        Verdict(Severity.WARNING, reason), cells, not cells and _changes_a_figure(case, file)
    )


def _stated_cells(asked: Phrase, changes: Sequence[Change]) -> list[_Cell]:
    """Those whose record the request names, and then their new value."""
    likely = (c for c in changes if not asked.words.isdisjoint(words_of(fold(c.new.text))))
    return [
        cell
        for cell in dict.fromkeys(filter(None, map(_cell, likely)))
        if asked.quotes(cell.record.name)
        and asked.quotes(cell.new)
        and asked.between(cell.record.name, cell.new)
        and (
            min(len(cell.record.name), len(cell.new)) >= _TELLING_LENGTH
            or _mentions(asked, cell.column)
        )
    ]


def _named_elsewhere(case: Case, asked: Phrase, file: FilePair) -> list[str]:
    """The other files and the symbols that are named, if this file cannot follow from them."""
    if not 1 < len(case.diff.files) <= _MAX_FILES or asked.names_path(file.path):
        return []
    if any(_mentions(asked, name) for name in (file.path.rpartition(".")[0], *_columns(file))):
        return []
    others = {other: own for other, own in case.changes_by_file.items() if other is not file}
    stem = file.path.rpartition("/")[2].partition(".")[0]
    # Code that speaks of the table may well write it.
    if any(other.family is Family.CODE and stem in other.new.source.content for other in others):
        return []
    named = [other.path.rpartition("/")[2] for other in others if asked.names_path(other.path)]
    code_changes = (c for other, own in others.items() if other.family is Family.CODE for c in own)
    symbols = {unit.name for change in code_changes for unit in change.main.units}
    return named + sorted(name for name in symbols if is_identifier(name) and asked.quotes(name))


def _changes_a_figure(case: Case, file: FilePair) -> bool:
    """In another file. A rate that changed there may change every value here."""
    others = (c for c in case.diff.changes if c.main.file is not file and c.op is Op.UPDATE)
    return any(re.search(r"\d", change.old.text + change.new.text) for change in others)


def _cells(items: Iterable[Item]) -> dict[Item, _Cell]:
    return {item: cell for item in items if (cell := _cell(_main_change(item)))}


def _main_change(item: Item) -> Change:
    return next(filterfalse(shapes.is_minor, item.changes), item.changes[0])


def _cell(change: Change) -> _Cell | None:
    units = change.old.units[-2:] if change.op is Op.UPDATE and change.site else ()
    if len(units) < 2 or units[0].kind not in ("row", "record"):
        return None
    return _Cell(units[0], units[1].name, _value(change.old), _value(change.new))


def _value(place: Place) -> str:
    """The whole value, of which a change may be a part."""
    fields = place.structure.fields(place.range)
    return place.source[next((f.range for f in fields if f.range.covers(place.core)), place.core)]


def _is_stray(file: FilePair, cell: _Cell, aim: Aim) -> bool:
    """Not if its record refers to a named one, or the two pass a value between them."""
    record = Phrase(file.old.source[cell.record.range])
    return not any(
        record.quotes(stated.record.name)
        or (cell.column == stated.column and cell.old == stated.new)
        for stated in aim.cells
    )
