"""A value in the code was given a name, and the name has another value.

`timeout=30` became `timeout=TIMEOUT`, with `TIMEOUT = 60`. The request gives no such value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import stated_numbers
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.slips import Slip, with_slips
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.text.numbers import number_of
from undrift.engine.text.tokens import NUMBER, is_name, is_number

_DEFINITION = re.compile(
    rf"\b(?P<name>\w+)(?: *:[\w .\[\]]{{1,30}})? *:?= *(?P<value>{NUMBER.pattern})"
    r"(?=[ \t]*(?:[;,]|#|//|\r?$))",
    re.MULTILINE,
)
# A name in another unit has the value times one of these.
_UNITS = (60, 100, 1000, 1024)
_RISK = 0.9


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    namings = grouped(filter(_names_a_value, case.diff.changes), lambda c: c.new.tokens[-1])
    if not request or not namings:
        return
    for name, now, definition in _definitions(case):
        olds = [change.old.at(change.old.core) for change in namings.get(name, ())]
        values, value = {number_of(old.text) for old in olds}, number_of(now.text)
        if (
            len(values) != 1
            or value in values
            or any(map(claims.is_flagged, [definition, *namings[name]]))
        ):
            continue
        (was,) = values
        is_converted = was and value and max(was / value, value / was) in _UNITS
        if is_converted or stated_numbers(request.whole, [now.text]):
            continue
        verdict = Proposal(
            Kind.VALUE_CHANGED,
            Stance.DEVIATES if request.keeps_behaviour else Stance.UNDECIDED,
            "The request does not ask for another value",
            message=f"Changed {olds[0].text} to {now.text} while naming it {code(name)}",
            evidence=[f"{code(name)} stands where {olds[0].text} stood, in {olds[0].path}"],
            risk=_RISK,
        )
        yield with_slips(case, claims, verdict, Slip(olds[0], now, olds[0].text))
        reason = f"The value was given the name {code(name)}"
        yield Proposal(Kind.RENAMED, Stance.UNDECIDED, reason, namings[name], risk=0.2)


def _names_a_value(change: Change) -> bool:
    if (
        change.op is not Op.UPDATE
        or change.role is not Role.BODY
        or change.new.file.family is not Family.CODE
    ):
        return False
    old, new = change.old.tokens, change.new.tokens
    return (
        len(old) == 1
        and is_number(old[0])
        and bool(new)
        and all(is_name(t) or t in (".", "::") for t in new)
    )


def _definitions(case: Case) -> Iterator[tuple[str, Place, Change]]:
    for change in case.diff.changes:
        new = change.new
        if change.op is Op.INSERT and change.role is Role.BODY and new.file.family is Family.CODE:
            for found in _DEFINITION.finditer(new.source.content, *new.range):
                yield found["name"], new.at(Range(*found.span("value"))), change
