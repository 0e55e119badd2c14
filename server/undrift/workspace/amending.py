"""Changes verdicts in a report, for what the workspace knows and the engine cannot."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from undrift.engine.report import Entry, Report, Severity, Side, Span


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


def overlap(one: Entry, other: Entry, sides: Collection[Side] = tuple(Side)) -> bool:
    return any(
        (a.path, a.side) == (b.path, b.side) and _starts_by_end(a, b) and _starts_by_end(b, a)
        for a in one.spans
        if a.side in sides
        for b in other.spans
    )


def _starts_by_end(one: Span, other: Span) -> bool:
    return (one.first_line, one.start_column) <= (other.last_line, other.end_column)
