"""A whole report as JSON data, for storing. Unlike `Report.to_dict`, it can be read back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from undrift.engine.report.integrity import Loss
from undrift.engine.report.model import UNKNOWN_RULE, Entry, Report, Severity, Side, Span, Unchecked
from undrift.engine.report.patch import Block, Edit, Facet, Patch

VERSION = 1
_UNKNOWN_RISK = 0.5


def to_record(report: Report, save: Callable[[bytes], str]) -> dict[str, Any]:
    """`save` keeps a file's bytes somewhere and returns their hash."""
    return {
        "version": VERSION,
        "findings": [_entry_record(entry) for entry in report.findings],
        "explained": [_entry_record(entry) for entry in report.explained],
        "unchecked": [[file.path, file.reason] for file in report.unchecked],
        "sizes": dict(report.sizes),
        "blocks": [[block.path, block.start, block.end] for block in report.blocks],
        "before": {path: save(data) for path, data in report.before.items()},
        "after": {path: save(data) for path, data in report.after.items()},
        "modes_before": dict(report.modes_before),
        "modes_after": dict(report.modes_after),
        "reading": list(report.reading),
    }


def from_record(record: dict[str, Any], load: Callable[[str], bytes]) -> Report:
    """`load` gives the bytes that `save` kept."""
    if record["version"] != VERSION:
        raise ValueError(f"a report of version {record['version']} cannot be read by this undrift")
    return Report(
        findings=tuple(map(_entry, record["findings"])),
        explained=tuple(map(_entry, record["explained"])),
        unchecked=tuple(Unchecked(*file) for file in record["unchecked"]),
        sizes=record["sizes"],
        blocks=tuple(Block(*block) for block in record["blocks"]),
        before={path: load(digest) for path, digest in record["before"].items()},
        after={path: load(digest) for path, digest in record["after"].items()},
        modes_before=record["modes_before"],
        modes_after=record["modes_after"],
        reading=tuple(record.get("reading", ())),
    )


def _entry_record(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "kind": entry.kind,
        "severity": entry.severity.value if entry.severity else None,
        "message": entry.message,
        "reason": entry.reason,
        "spans": [
            [s.path, s.side.value, s.first_line, s.last_line, s.start_column, s.end_column]
            for s in entry.spans
        ],
        "old": entry.old,
        "new": entry.new,
        "edits": [_edit_record(edit) for edit in entry.patch.edits],
        "facets": [[path, facet.value] for path, facet in entry.patch.facets],
        "repairs": [_edit_record(edit) for edit in entry.patch.repairs],
        "undone_with": list(entry.undone_with),
        "losses": [[loss.path, loss.deleted, loss.corrupted] for loss in entry.losses],
        "rule": entry.rule,
        "risk": entry.risk,
        "evidence": list(entry.evidence),
        "suggestion": entry.suggestion,
    }


def _edit_record(edit: Edit) -> list[Any]:
    return [edit.path, edit.start, edit.end, edit.text, edit.order, edit.inside, edit.carries]


def _entry(record: dict[str, Any]) -> Entry:
    return Entry(
        id=record["id"],
        kind=record["kind"],
        severity=Severity(record["severity"]) if record["severity"] else None,
        message=record["message"],
        reason=record["reason"],
        spans=tuple(Span(path, Side(side), *place) for path, side, *place in record["spans"]),
        old=record["old"],
        new=record["new"],
        patch=Patch(
            edits=tuple(Edit(*edit) for edit in record["edits"]),
            facets=tuple((path, Facet(facet)) for path, facet in record["facets"]),
            repairs=tuple(Edit(*edit) for edit in record["repairs"]),
        ),
        undone_with=tuple(record["undone_with"]),
        losses=tuple(Loss(*loss) for loss in record["losses"]),
        # The first release stored none of these.
        rule=record.get("rule", UNKNOWN_RULE),
        risk=record.get("risk", _UNKNOWN_RISK),
        evidence=tuple(record.get("evidence", ())),
        suggestion=record.get("suggestion", ""),
    )
