"""A report as a SARIF 2.1.0 log, for code scanning tools."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from undrift import __version__
from undrift.engine.formats.paths import is_office
from undrift.engine.report.integrity import rounded
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Entry, Report, Severity, Side, Span

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
# Viewers list them all, and a pattern can have thousands.
_MAX_RELATED_LOCATIONS = 100


def log(report: Report, absent: Collection[str], folder: PurePosixPath) -> dict[str, Any]:
    """`absent` are the deleted files. `folder` is where the report's paths start."""

    def artifact(path: str) -> dict[str, str]:
        return {"uri": quote(os.fsencode(folder / path)), "uriBaseId": "%SRCROOT%"}

    def location(span: Span) -> dict[str, Any]:
        place = {"artifactLocation": artifact(span.path), "region": _region(span)}
        return {"physicalLocation": place}

    def result(entry: Entry) -> dict[str, Any]:
        # A deleted file has lines only on the side before.
        shown = [s for s in entry.spans if (s.side == Side.BEFORE) == (s.path in absent)]
        # GitHub wants a line even of a binary file.
        spans = (
            Span(s.path, s.side, 1, 1) if is_office(s.path) else s for s in shown or entry.spans
        )
        places = [*map(location, islice(dict.fromkeys(spans), _MAX_RELATED_LOCATIONS + 1))]
        return {
            "ruleId": entry.kind,
            "level": _LEVELS.get(entry.severity or Severity.INFO, "note"),
            "message": _message(f"{entry.message}\n{entry.reason}"),
            "locations": places[:1],
            "relatedLocations": [{"id": n, **place} for n, place in enumerate(places[1:], 1)],
            "partialFingerprints": {"undriftId/v1": entry.id},
            "properties": {"before": entry.old, "after": entry.new},
        }

    notifications = [
        {
            "level": "warning",
            "message": _message(f"{file.path} was not checked: {file.reason}"),
            "locations": [{"physicalLocation": {"artifactLocation": artifact(file.path)}}],
        }
        for file in report.unchecked
    ]
    deleted = [{"location": artifact(path), "roles": ["deleted"]} for path in sorted(absent)]
    rules = [_rule(kind) for kind in Kind]
    run = {
        "tool": {"driver": {"name": "undrift", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "artifacts": deleted,
        "results": [result(entry) for entry in report.findings],
        "properties": {"integrity": rounded(report.integrity)},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(kind: Kind) -> dict[str, Any]:
    return {
        "id": kind.code,
        "name": kind.name.title().replace("_", ""),
        "shortDescription": _message(kind.code.replace("-", " ").capitalize()),
        "fullDescription": _message(kind.explanation),
        "help": _message(kind.explanation),
    }


def _region(span: Span) -> dict[str, int]:
    lines = {"startLine": span.first_line, "endLine": span.last_line}
    if (span.first_line, span.start_column) >= (span.last_line, span.end_column):
        return lines
    return {**lines, "startColumn": span.start_column + 1, "endColumn": span.end_column + 1}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder, and `[text](target)` as a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
