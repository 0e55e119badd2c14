"""Tries the revert of each finding in an Office file, so that none is offered that would fail."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from undrift.engine.formats import paths
from undrift.engine.report.model import Entry, Report, urgency
from undrift.engine.report.patch import Facet, Patch

# A try takes about 50 milliseconds, and a second more for each 200,000 characters.
_BUDGET, _COST = 400_000, 20_000
_OFFER = "It cannot be put back alone: reverting the file's save (id {}) takes back the whole file"


def without_unsafe_reverts(report: Report) -> Report:
    """A finding that is past the budget is tried when it is reverted."""
    wholes = {
        path: entry.id
        for entry in (*report.findings, *report.explained)
        for path, facet in entry.patch.facets
        if facet is Facet.BYTES and paths.is_office(path)
    }
    left, unsafe = _BUDGET, dict[str, Entry]()
    for entry in sorted(report.findings, key=urgency) if wholes else ():
        for path in (path for path in entry.patch.paths if wholes.get(path, entry.id) != entry.id):
            left -= _COST + report.sizes.get(path, 0)
            if left >= 0 and report.revert([entry.id]).get(path) == report.before[path]:
                offer = _OFFER.format(wholes[path])
                unsafe[entry.id] = replace(entry, patch=Patch(), reason=f"{entry.reason}. {offer}")
    return replace(report, findings=tuple(unsafe.get(each.id, each) for each in report.findings))


def renamed(entry: Entry, names: Mapping[str, str]) -> Entry:
    """With other ids, for itself and for the entry that it offers in its place."""
    start, end = _OFFER.split("{}")
    reason, offer, rest = entry.reason.rpartition(start)
    if offer and (whole := rest.removesuffix(end)) in names:
        entry = replace(entry, reason=reason + _OFFER.format(names[whole]))
    return replace(entry, id=names[entry.id])
