"""The request names a record by its id or name, and gives the new value of one cell.

That explains this cell, however its number is spelled, and no other.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Op, Place
from undrift.engine.formats.base import Field
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.shapes import occurrences
from undrift.engine.judge.tables.records import whole
from undrift.engine.judge.tables.sweeps import Sweep, mentions, open_in_documents
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.phrase import Phrase
from undrift.engine.text.numbers import readings

_TELLING_LENGTH = 3  # a shorter value is in a request by chance, unless its column is too
_MAX_CELLS = 500
_MAX_USES = 3  # an id may also be some count or price by chance


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if not (case.request and case.request.is_short_order and case.is_about_documents):
        return
    edits = [c for c in open_in_documents(claims) if c.site and c.op is Op.UPDATE][:_MAX_CELLS]
    for cell, changes in grouped(edits, lambda change: _cell(change.new)).items():
        old, new = changes[0].old, changes[0].new
        value = new.source[cell.range] if cell else ""
        for clause in case.request.clauses if cell else ():
            is_given = clause.quotes(value) or not clause.numbers.isdisjoint(readings(value))
            is_telling = len(value) >= _TELLING_LENGTH or (cell and mentions(clause, cell.name))
            if is_given and is_telling and (name := _name_in(clause, old)):
                reason = f"The request names {code(name)}, and gives this value"
                yield Sweep(Kind.VALUE_CHANGED, Stance.REQUESTED, reason, changes, answers=[clause])
                break


def _cell(place: Place) -> Field | None:
    fields = place.structure.fields(place.range)
    return next((field for field in fields if field.range.overlaps(place.core)), None)


def _name_in(clause: Phrase, place: Place) -> str | None:
    """Another value of its record that the clause has, and that is rare in the file."""
    records = [unit.range for unit in place.units if unit.kind in ("row", "record")]
    for _, where in place.structure.fields(records[-1]) if records else ():
        text = place.source[where]
        is_other = records[-1].covers(where) and not where.overlaps(place.range)
        if is_other and len(text) > 1 and clause.quotes(text):
            uses = occurrences(whole(place.file, place.structure), text)
            if len(list(islice(uses, _MAX_USES + 1))) <= _MAX_USES:
                return text
    return None
