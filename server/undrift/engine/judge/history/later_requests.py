"""Whether a later request asks for changes that an earlier turn made unasked."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.context import Context
from undrift.engine.report.amending import apart_from
from undrift.engine.report.excerpts import Excerpts
from undrift.engine.report.model import Entry, Report, Side
from undrift.engine.request.asking import Change, Orders
from undrift.engine.review import review


def asked_for(
    orders: Orders, report: Report, entries: Sequence[Entry], known: dict[str, Change]
) -> list[str]:
    """The ids of the entries that the words ask for. `known` keeps what was read of each entry."""
    excerpts, named = Excerpts(report), []
    for entry in entries if orders else ():
        if entry.id not in known:
            known[entry.id] = Change(entry, excerpts)
        if orders.ask_for(known[entry.id]):
            named.append(entry)
    return _unless_flagged(orders.text, report, named) if named else []


def _unless_flagged(request: str, report: Report, named: Sequence[Entry]) -> list[str]:
    """The ids of those entries on which the engine raises no alarm under this request."""
    # The turn's other changes answered another request, and would only mislead the engine.
    ids = [entry.id for entry in named if entry.revertible]
    modes = report.revert_modes(ids)
    context = Context(is_prompt=True, modes_before=modes, modes_after=report.modes_after)
    findings = review(report.revert(ids), dict(report.after), request, context=context).findings
    flagged = (entry for entry in findings if entry.is_alarm)
    return [entry.id for entry in apart_from(flagged, named, [Side.AFTER])]
