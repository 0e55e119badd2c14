"""Words changes for people: the verb first, then both values, then the place."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.wording import brief, code, count, listing, spell_out
from undrift.engine.text.numbers import readings
from undrift.engine.text.tokens import TOKEN, is_number, open_brackets

_SHOWN_WHOLE = 50
_CONTEXT = 24  # characters on either side of a change
_UNIT = re.compile(
    r" ?(?:%|°[CF]|[mkµ]?[gmlsW]|cm|min|[kMG]B|(?:second|minute|hour|day|week|year)s?)(?!\w)"
)


def describe(changes: Sequence[Change], *, gone: str = "Lost") -> str:
    """`gone` is the verb for text that is no longer there."""
    major = [change for change in changes if not shapes.is_minor(change)] or list(changes)
    major = [change for change in major if not shapes.is_indentation(change)] or major
    ops, first = {change.op for change in major}, major[0]
    is_all = sum(change.main.range.size for change in changes) == len(first.main.source.content)
    if is_all and first.op is not Op.MOVE and (first.old.file.deleted or first.new.file.created):
        verb = "Deleted" if first.old.file.deleted else "Created"
        return f"{verb} {first.main.path} ({count(len(first.main.source.lines), 'line')})"
    if ops == {Op.MOVE}:
        way = f" from {first.old.path} to {first.new.path}"
        return f"Moved {_things(major)}{way if first.old.file is not first.new.file else ''}"
    if ops <= {Op.LAYOUT}:
        return f"Changed the layout in {location(first)}"
    if not any(change.site for change in major) and len(ops) == 1:
        verb = gone if Op.DELETE in ops else "Added"
        is_named = all(change.whole_unit for change in major)
        return f"{verb} {_things(major)}" + ("" if is_named else f" in {location(first)}")
    if len({change.site for change in major}) == 1 and first.site:
        return f"{_within_line(major, gone)} in {location(first)}"
    wholes = dict.fromkeys(change.site or change for change in major[:20])
    old, new = " ".join(w.old.text for w in wholes), " ".join(w.new.text for w in wholes)
    if brief(old) == brief(new):
        return f"Rewrote {count(len(wholes), 'line')} in {location(first)}"
    return f"Changed {code(old)} to {code(new)} in {location(first)}"


def location(change: Change) -> str:
    return location_of(change.old if change.site and change.old.tokens else change.main)


def location_of(place: Place) -> str:
    """The definition, key or section that holds the place, or else its file."""
    return code(qualified(place.units)) if place.units else place.path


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
        return f"{noun} {names}" if len(units) == 1 else f"{count(len(units), noun)}: {names}"
    text = "".join(change.main.text for change in changes[:20])
    lines = sum(len(change.main.at(change.main.core).lines) for change in changes)
    if all(change.role is Role.COMMENT for change in changes):
        return f"comment {code(text)}"
    first_line = text.strip().partition("\n")[0]
    return code(text) if lines == 1 else f"{count(lines, 'line')} from {code(first_line)}"


def _noun(unit: Unit) -> str:
    return "test" if unit.kind == "function" and unit.name.lower().startswith("test") else unit.kind


def _within_line(changes: Sequence[Change], gone: str) -> str:
    first, last = changes[0], changes[-1]
    old = first.old.at(Range(first.old.range.start, last.old.range.end))
    new = first.new.at(Range(first.new.range.start, last.new.range.end))
    if first.site and not old.tokens and not new.tokens and shapes.is_indentation(first):
        way = "into" if len(new.text) > len(old.text) else "out of"
        return f"Moved {code(first.site.old.text)} {way} a block"
    is_comment = first.role is Role.COMMENT and len(old.tokens) > 1
    if is_comment and not new.tokens and not old.tokens[0].isalnum():
        return f"{gone} comment {code(old.text)}"
    are_numbers = all(len(side.tokens) == 1 and is_number(side.tokens[0]) for side in (old, new))
    if are_numbers and first.role is Role.BODY:
        return f"Changed {_with_unit(old)} to {_with_unit(new)}"
    return f"Changed {code(_in_context(old))} to {code(_in_context(new))}"


def _with_unit(number: Place) -> str:
    """The tokens of `7,391` are two numbers, but a cell that holds it is shown whole."""
    cells = number.structure.fields(number.range) if number.structure.cells(number.range) else ()
    for _, where in cells:
        if where.covers(number.core) and readings(number.source[where]):
            return number.source[where]
    unit = _UNIT.match(number.source.content, number.core.end)
    return brief(number.text) + (unit[0] if unit and number.file.family is Family.PROSE else "")


def _in_context(place: Place) -> str:
    """The whole value, string or comment if it is short, and else the words on either side."""
    structure, is_data = place.structure, place.file.family is Family.DATA
    line = place.source.whole_lines(place.range)
    is_short = is_data and line.size < 10 * _SHOWN_WHOLE
    values = structure.cells(place.range) or (structure.fields(line) if is_short else ())
    regions = structure.regions(place.around(1))
    for where in (*(value.range for value in values), *(region.range for region in regions)):
        if where.covers(place.range) and 0 < where.size <= _SHOWN_WHOLE:
            return place.source[where]
    (start, end), content = place.range, place.source.content
    ahead = content[max(line.start, start - 2 * _CONTEXT) : start]
    behind = content[end : min(line.end, end + 2 * _CONTEXT)]
    return _balanced(_first_word(ahead[::-1])[::-1], place.text, _first_word(behind))


def _first_word(text: str) -> str:
    """Up to the end of the next word, or only two tokens of one that is too long to show."""
    word = re.match(r"\S*\s*\S*" if text[:1] in "+-*/<>=!&|" else r"\s*\S*", text)
    if word and word.end() <= _CONTEXT:
        return word[0]
    ends = [token.end() for token in TOKEN.finditer(text)][:-1]
    return text[: ends[:2][-1]] if ends else ""


def _balanced(ahead: str, changed: str, behind: str) -> str:
    """Without the brackets at its ends whose partners are not shown."""
    behind = behind.rstrip(",;:{ \r\n")
    while behind[-1:] in tuple(")]}") and open_brackets(ahead + changed + behind) < 0:
        behind = behind[:-1]
    while ahead[:1] in tuple("([{") and open_brackets(ahead + changed + behind) > 0:
        ahead = ahead[1:]
    return ahead + changed + behind


def examples(changes: Sequence[Change]) -> str:
    """Two of many small changes, with white space and look-alike characters named."""
    pairs = dict.fromkeys((spell_out(c.old.text), spell_out(c.new.text)) for c in changes[:200])
    return ", ".join(f"{old} to {new}" for old, new in list(pairs)[:2])
