"""Changes verdicts in a report, for what the workspace knows and the engine cannot."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import accumulate

from undrift.engine.report.model import Entry, Report, Severity, Side, Span


def with_entries(report: Report, changed: Iterable[Entry]) -> Report:
    """The report with these entries in place of those that have their ids."""
    by_id = {entry.id: entry for entry in changed}
    entries = [by_id.get(entry.id, entry) for entry in (*report.findings, *report.explained)]
    findings = (entry for severity in Severity for entry in entries if entry.severity == severity)
    explained = (entry for entry in entries if not entry.severity)
    return replace(report, findings=tuple(findings), explained=tuple(explained))


def as_info(report: Report, ids: Collection[str], why: str) -> Report:
    lowered = (
        replace(entry, severity=Severity.INFO, reason=f"{entry.reason.rstrip('.')}, but {why}")
        for entry in report.findings
        if entry.id in ids
    )
    return with_entries(report, lowered)


def as_explained(entry: Entry, reason: str) -> Entry:
    return replace(entry, severity=None, reason=reason, losses=())


def as_alarm(entry: Entry, reason: str) -> Entry:
    severity = entry.severity if entry.is_alarm else Severity.WARNING
    return replace(entry, severity=severity, reason=reason)


def paths_of(entry: Entry) -> set[str]:
    return set(entry.patch.paths) or {span.path for span in entry.spans}


def apart_from(
    others: Iterable[Entry], entries: Iterable[Entry], sides: Collection[Side] = tuple(Side)
) -> list[Entry]:
    """Those of `entries` that overlap none of the others."""
    ranges = defaultdict(list)
    for span in (span for other in others for span in other.spans if span.side in sides):
        ranges[span.path, span.side].append((_start(span), _end(span)))
    starts, reaches = {}, {}
    for place, found in ranges.items():
        found.sort()
        starts[place] = [start for start, _ in found]
        reaches[place] = list(accumulate((end for _, end in found), max))

    def is_met(span: Span) -> bool:
        begun = bisect_right(starts.get((span.path, span.side), ()), _end(span))
        return begun > 0 and reaches[span.path, span.side][begun - 1] >= _start(span)

    return [entry for entry in entries if not any(map(is_met, entry.spans))]


def overlap(one: Entry, other: Entry, sides: Collection[Side] = tuple(Side)) -> bool:
    return any(
        (a.path, a.side) == (b.path, b.side) and _start(a) <= _end(b) and _start(b) <= _end(a)
        for a in one.spans
        if a.side in sides
        for b in other.spans
    )


def _start(span: Span) -> tuple[int, int]:
    return span.first_line, span.start_column


def _end(span: Span) -> tuple[int, int]:
    return span.last_line, span.end_column
