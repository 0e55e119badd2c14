"""A total, a product, a balance or a count changed because what it is worked out from did.

undrift learns the sums from the old version, in which they have to hold.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables.derived import Workings, workings_of
from undrift.engine.report.kinds import Kind
from undrift.engine.text.numbers import NUMBER_WORDS

_ENVELOPE = 4  # a trailer may leave so many lines out of its count
_START = re.compile(r"^\s*(?:[-*+•|]|\d+[.)]\s|\W{0,3}[^\W\d]+)", re.MULTILINE)
_REASON = "It follows from the other changes"


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for workings in case.once(workings_of):
        by_line = grouped((c for c in workings.changes if c.site), lambda c: c.new.lines.start)
        for place in _with_new_terms(workings):
            line = filter(claims.is_open, by_line.get(place.lines.start, ()))
            if own := [change for change in line if _is_part_of(change, place)]:
                yield Proposal(Kind.VALUE_CHANGED, Stance.REQUESTED, _REASON, own)
    for file, changes in case.changes_by_file.items():
        if case.request and file.family is not Family.CODE:
            for change in filter(claims.is_open, _recounts(changes)):
                yield Proposal(Kind.VALUE_CHANGED, Stance.REQUESTED, _REASON, [change])


def _with_new_terms(workings: Workings) -> Iterator[Place]:
    """The figures that have reason to change, even if one that they build on was left stale."""
    as_written = [each.formula.terms(workings.new, each.figure.line) for each in workings.derived]
    sheet = workings.new.copy()
    for derived, written in zip(workings.derived, as_written, strict=True):
        figure, formula, _ = derived
        olds = [term.value for term in workings.old_terms(derived)]
        terms = written, formula.terms(sheet, figure.line)
        if olds and any(found and [term.value for term in found] != olds for found in terms):
            yield workings.place(derived)
        if (value := formula.work_out(sheet, figure.line)) is not None:
            sheet.correct(figure, formula.column, value)


def _is_part_of(change: Change, figure: Place) -> bool:
    """It alters the figure, and nothing else but padding."""
    new = change.new
    meets = new.range.start <= figure.range.end and figure.range.start <= new.range.end
    return meets and (figure.range.covers(new.core) or not new.tokens)


def _recounts(changes: Sequence[Change]) -> Iterator[Change]:
    """The changes of a count that was right, by as much as the number of things changed."""
    pieces = [c for c in changes if not c.site and c.op in (Op.INSERT, Op.DELETE)]
    counts = [c for c in changes if pieces and c.site and _count(c.old) and _count(c.new)]
    if not counts:
        return
    file, gained = counts[0].new.file, Counter[str]()
    for piece in pieces:
        (gained.update if piece.op is Op.INSERT else gained.subtract)(_census(piece.main.text))
    gained["record"] = len(file.new.records) - len(file.old.records)
    whole = _census(file.old.source.content) + Counter(record=len(file.old.records))
    for change in counts[:20]:
        was, now, old = _count(change.old), _count(change.new), change.old
        parts = (_census(old.source[unit.range]) for unit in old.units if unit.kind == "section")
        is_trailer = len(old.source.lines) - old.lines.start <= _ENVELOPE
        if any(
            now - was == gained[thing]
            and 0 <= had - was <= _ENVELOPE * (is_trailer and thing == "line")
            for census in (whole, *parts)
            for thing, had in census.items()
        ):
            yield change


def _census(text: str) -> Counter[str]:
    """How many lines there are, and how many that start alike."""
    census = Counter(re.sub(r"\d+", "0", start.lstrip("\n")) for start in _START.findall(text))
    census["line"] = sum(bool(line.strip()) for line in text.split("\n"))
    return census


def _count(place: Place) -> int:
    text = place.text.strip().lower()
    return int(text if text.isdecimal() and len(text) < 10 else NUMBER_WORDS.get(text, Decimal()))
