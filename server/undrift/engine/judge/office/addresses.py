"""Words a message as people who use Office do: "Budget!D2: 8 became 10", "Clause 4, Rent: …"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.decide import Decision
from undrift.engine.judge.entries import message_of
from undrift.engine.judge.office.cells import area, position_of, runs_of
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.wording import brief, code, listing
from undrift.engine.office.excel.grid import cells_in
from undrift.engine.office.excel.references import sheet_prefix
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.office.versions import DocumentVersion, OfficeCodec
from undrift.engine.text.numbers import NUMBER

_VALUE = r"`[^`]*`|nothing|[-\d]\S*?(?: \w+)?"
_CHANGED = re.compile(rf"Changed ({_VALUE}) to ({_VALUE})(, expected .*)?")
_NOUN = re.compile(r"`[^`]*`|\b(?:section|line)(?=s?\b)")  # but not within the user's words
_NUMBERED = re.compile(r"(?:(\w+) )?(\d+(?:\.\d+)*)[.):]?\s+(?:[-–] )?(.*)")
_APART = ("Header", "Footer", "Macros")


def with_address(case: Case, decision: Decision) -> Decision:
    proposal, places = decision.proposal, _places(decision.proposal)
    file = places[0].file if len({place.file for place in places}) == 1 else None
    if file is None or file not in case.office_files or file.created or file.deleted:
        return decision
    message, position = message_of(decision), position_of(places[0])
    if position and message.startswith(sheet_prefix(position.sheet)):
        return decision
    if isinstance(file.new, WorkbookStructure):
        address = _in_workbook(places, has_more=bool(proposal.followers))
        nouns = {"section": "sheet", "line": "row"}
    else:
        address = _in_document(case, places)
        nouns = {"section": "slide" if address.startswith("Slide") else "section"}
        nouns["line"] = "paragraph"
    location = rf" (?:in|from|of) (?:`[^`]*`|{re.escape(file.path)}|1 place)(?=$|, | \()"
    what = _what_happened(re.sub(location, "", message), proposal, places)
    what = _NOUN.sub(lambda word: nouns.get(word[0], word[0]), what)
    return replace(decision, proposal=replace(proposal, message=f"{address or file.path}: {what}"))


def _places(proposal: Proposal) -> list[Place]:
    own = [c.old if c.op is Op.DELETE and _is_whole(c) else c.new for c in proposal.substance]
    written = [mark for mark in proposal.new_marks if mark.text]
    return own or [*written, *proposal.old_marks, *proposal.new_marks][:1]


def _what_happened(message: str, proposal: Proposal, places: Sequence[Place]) -> str:
    if not (changed := _CHANGED.fullmatch(message)):
        return message[0].lower() + message[1:]
    old = _whole_value([change.old for change in proposal.substance] or proposal.old_marks)
    new = _whole_value(places)
    was, now = (old, new) if old and new and old != new else changed.group(1, 2)
    return f"{was} became {now}{changed[3] or ''}"


def _is_whole(deletion: Change) -> bool:
    """A line or a cell that went has a place only in the old version."""
    return not deletion.site or "|" in deletion.old.text


def _in_workbook(places: Sequence[Place], *, has_more: bool) -> str:
    """`has_more` says that the places are only a sample."""
    positions = [position for position in map(position_of, places) if position]
    sheets = list(dict.fromkeys(position.sheet for position in positions))
    if len(sheets) != 1 or has_more or not all(position.row for position in positions):
        return listing(sheets)
    if all(position.column for position in positions):
        return area(sheets[0], ((each.column, each.row) for each in positions))
    sizes = (len(place.at(place.core).lines) for place in places)
    rows = {each.row + n for each, size in zip(positions, sizes, strict=False) for n in range(size)}
    runs = [f"{first}" if first == last else f"{first} to {last}" for first, last in runs_of(rows)]
    return (
        f"{sheets[0]}, row{'s' * (len(rows) > 1)} {listing(runs)}" if len(runs) < 4 else sheets[0]
    )


def _in_document(case: Case, places: Sequence[Place]) -> str:
    codec = case.inputs.texts[places[0].path][1].codec
    assert isinstance(codec, OfficeCodec)

    def address(place: Place) -> str:
        version = codec.own if place.structure is place.file.new else codec.donor
        assert isinstance(version, DocumentVersion)
        return _address(version, place.at(place.core).lines.start)

    found = list(dict.fromkeys(map(address, (places[0], places[-1]))))
    cell = [unit.name for unit in places[0].units if unit.kind in ("row", "column")]
    is_one_cell = len(cell) == 2 and places[0].units == places[-1].units
    return ", ".join(filter(None, found + cell * is_one_cell)) if len(found) == 1 else ""


def _address(version: DocumentVersion, number: int) -> str:
    above = [line for line in version.lines[: number + 1] if line]
    if above and (label := above[-1].text.partition(": ")[0]) in _APART:
        return label if label != "Macros" else ""
    headings = [line for line in above if line.text.startswith("#")]
    title = brief(headings[-1].text.lstrip("# ")) if headings else ""
    if version.is_presentation:
        return f"Slide {len(headings)}" + f", {title}" * (title != "Slide")
    word, clause = (
        "Clause",
        next((line.clause for line in (*above[-1:], *headings[-1:]) if line.clause), ""),
    )
    if numbered := _NUMBERED.fullmatch(title):
        word, clause, title = numbered[1] or word, numbered[2], numbered[3]
    return ", ".join(filter(None, [clause and f"{word} {clause}", title]))


def _whole_value(places: Sequence[Place]) -> str | None:
    """The cell or the number that holds all of them. The diff sees `200` in `1,200`."""
    if not places:
        return None
    place = places[0].at(Range(places[0].core.start, places[-1].core.end))
    line = place.source.whole_lines(place.range)
    if (position := position_of(place)) and position.column:
        text = [*cells_in(place.source[line].rstrip("\n")), ""][position.column - 1]
        return text if NUMBER.fullmatch(text) else code(text)
    numbers = NUMBER.finditer(place.source.content, *line)
    found = (each[0] for each in numbers if Range(*each.span()).covers(place.range))
    return next((number for number in found if [number] != place.tokens), None)
