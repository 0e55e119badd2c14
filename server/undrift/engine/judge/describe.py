"""Words an item for people: the thing, and both values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role, Unit
from undrift.engine.judge import renames, shapes
from undrift.engine.judge.items import Item
from undrift.engine.judge.phrases import brief, code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import TOKEN, is_number

_SHOWN_WHOLE = 50
_UNIT = re.compile(
    r" ?(?:%|°[CF]|[mkµ]?[gmlsW]|cm|min|[kMG]B|(?:second|minute|hour|day|week|year)s?)(?!\w)"
)


def describe(item: Item) -> str:
    if item.message:
        return item.message
    changes = item.substance
    if item.kind is Kind.RENAMED:
        old, new = renames.names(changes[0])
        return f"{code(old)} renamed to {code(new)} in {count(len(changes), 'place')}"
    return describe_changes(changes)


def describe_changes(changes: Sequence[Change]) -> str:
    major = [change for change in changes if not shapes.is_minor(change)] or list(changes)
    major = [change for change in major if not shapes.is_indentation(change)] or major
    ops, first = {change.op for change in major}, major[0]
    is_all = sum(change.main.range.size for change in changes) == len(first.main.source.content)
    if is_all and first.op is not Op.MOVE and (first.old.file.deleted or first.new.file.created):
        fate = "deleted" if first.old.file.deleted else "created"
        return f"{first.main.path} {fate} ({count(len(first.main.source.lines), 'line')})"
    if ops == {Op.MOVE}:
        where = (
            ""
            if first.old.file is first.new.file
            else f" from {first.old.path} to {first.new.path}"
        )
        return f"{_things(major)} moved{where}"
    if ops <= {Op.LAYOUT}:
        return f"{label(first)}layout changed"
    rows = [c.whole_unit.name for c in major if c.whole_unit and c.whole_unit.kind == "row"]
    if len(rows) == len(major) > 1 and len(ops) == 1:
        fate = "lost" if Op.DELETE in ops else "added"
        return f"{count(len(rows), 'row')} {fate}: {_key_noun(first)}{listing(rows)}"
    if not any(change.site for change in major) and len(ops) == 1:
        is_unit = all(change.whole_unit for change in major)
        fate = "lost" if Op.DELETE in ops else "added"
        return f"{'' if is_unit else label(first)}{_things(major)} {fate}"
    if len({change.site for change in major}) == 1 and first.site:
        return label(first) + _within_line(major)
    old, new = (
        " ".join(p.text for p in dict.fromkeys(side))
        for side in zip(*(((c.site or c).old, (c.site or c).new) for c in major[:20]), strict=True)
    )
    return f"{label(first)}{code(old)} became {code(new)}"


def label(change: Change) -> str:
    return label_of(change.old if change.site and change.old.tokens else change.main)


def label_of(place: Place) -> str:
    return f"{code(qualified(place.units))}: " if place.units else f"{place.path}: "


def qualified(units: Sequence[Unit]) -> str:
    """A key or a cell means little without its parents. A function or a section stands alone."""
    if units[-1].kind not in ("variable", "key", "column", "record"):
        return units[-1].name
    inner = [unit for unit in units[-4:] if unit.kind != "section"]
    if len(inner) > 1 and inner[-1].kind == "record" and inner[-1].range.size < _SHOWN_WHOLE * 4:
        inner.pop()  # a bare line is named by its own text, which the message shows anyway
    parts = (
        f"[{unit.name}]" if unit.kind in ("record", "row") else f".{unit.name}" for unit in inner
    )
    return inner[0].name if len(inner) == 1 else "".join(parts).removeprefix(".")


def _things(changes: Sequence[Change]) -> str:
    if units := [change.whole_unit for change in changes if change.whole_unit]:
        kinds = {_noun(unit) for unit in units}
        noun = kinds.pop() if len(kinds) == 1 else "definition"
        names = listing([code(unit.name) for unit in units])
        return f"{noun} {names}" if len(units) == 1 else f"{count(len(units), noun)} ({names})"
    text = "".join(change.main.text for change in changes[:20])
    lines = sum(len(change.main.at(change.main.core).lines) for change in changes)
    if all(change.role is Role.COMMENT for change in changes):
        return f"comment {code(text)}"
    return (
        code(text)
        if lines == 1
        else f"{count(lines, 'line')} from {code(text.strip().partition(chr(10))[0])}"
    )


def _key_noun(row: Change) -> str:
    """The word "ids", where that is what the rows are known by."""
    units = row.main.structure.units_at(row.whole_unit.name_offset) if row.whole_unit else ()
    return "ids " if units and re.search(r"(?i)(^|[_ ])id$", units[-1].name) else ""


def _noun(unit: Unit) -> str:
    return "test" if unit.kind == "function" and unit.name.lower().startswith("test") else unit.kind


def _within_line(changes: Sequence[Change]) -> str:
    first, last = changes[0], changes[-1]
    old = first.old.at(Range(first.old.range.start, last.old.range.end))
    new = first.new.at(Range(first.new.range.start, last.new.range.end))
    if first.site and not old.tokens and not new.tokens and shapes.is_indentation(first):
        way = "into" if len(new.text) > len(old.text) else "out of"
        return f"{code(first.site.old.text)} moved {way} a block"
    if (
        first.role is Role.COMMENT
        and not new.tokens
        and len(old.tokens) > 1
        and not old.tokens[0].isalnum()
    ):
        return f"comment {code(old.text)} lost"
    if (
        all(len(side.tokens) == 1 and is_number(side.tokens[0]) for side in (old, new))
        and first.role is Role.BODY
    ):
        return f"{_with_unit(old)} became {_with_unit(new)}"
    if (
        first.new.file.family is Family.DATA
        and old.tokens
        and new.tokens
        and not old.structure.cells(old.range)
    ):
        return f"{code(old.text)} became {code(new.text)}"
    return f"{code(_in_context(old))} became {code(_in_context(new))}"


def _with_unit(number: Place) -> str:
    unit = _UNIT.match(number.source.content, number.core.end)
    return brief(number.text) + (unit[0] if unit and number.file.family is Family.PROSE else "")


def _in_context(place: Place) -> str:
    """The whole cell, string or comment if it is short, and else two tokens either side."""
    cells = (cell for _, cell in place.structure.cells(place.range))
    for where in (*cells, *(region.range for region in place.structure.regions(place.around(1)))):
        if where.covers(place.range) and where.size <= _SHOWN_WHOLE:
            return place.source[where]
    line, content = place.source.whole_lines(place.range), place.source.content
    before = list(
        TOKEN.finditer(content, max(line.start, place.range.start - 40), place.range.start)
    )[-2:]
    after = list(TOKEN.finditer(content, place.range.end, min(line.end, place.range.end + 40)))[:2]
    return content[
        before[0].start() if before else place.range.start : after[-1].end()
        if after
        else place.range.end
    ]
