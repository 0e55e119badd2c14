"""A history as JSON data. docs/report.md lists the keys, which are public."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from undrift.engine.report.integrity import Tally, rounded
from undrift.engine.report.model import SCHEMA, Unchecked
from undrift.engine.text.secrets import masked
from undrift.reporting.model import History, Step
from undrift.workspace.views import CheckView, SessionView


def to_data(history: History) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        **_tally(history.tally),
        "integrity": _figure(history.integrity),
        "files": _files(history.files),
        "unchecked": _unchecked(history.unchecked),
        **history.extra,
        f"{history.terms.step.replace(' ', '_')}s": [_step(step) for step in history.steps],
    }


def session_data(view: SessionView) -> dict[str, Any]:
    data = view.summary.to_dict()
    data["archived"] = replace(view.summary, findings=view.archived).to_dict()["findings"]
    turn_of = {e.id: t.id for t in view.turns for e in (*t.findings, *t.explained, *t.archived)}
    for entry in (*data["findings"], *data["explained"], *data["archived"]):
        entry["turn"] = turn_of[entry["id"]]
    data["turns"] = [
        {
            "id": turn.id,
            "request": turn.request,
            "open": turn.is_open,
            "integrity": rounded(turn.integrity),
            "critical": turn.is_critical,
            "checks": [check_data(check) for check in turn.checks],
            "review": turn.review and turn.review._asdict(),
        }
        for turn in view.turns
    ]
    return data


def check_data(check: CheckView) -> dict[str, Any]:
    return {
        "name": check.name,
        "command": masked(check.command),
        "state": check.state.value,
        "note": check.note,
        "failures": [
            {"message": failure.message, "path": failure.path, "line": failure.line}
            for failure in check.failures
        ],
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "number": step.number,
        **{request.label.lower(): request.text for request in step.requests},
        "open": step.is_open,
        "rewound": step.is_rewound,
        "critical": step.is_critical,
        **_tally(step.tally),
        "running_integrity": _figure(step.running),
        **step.extra,
        "files": _files(step.files),
        "findings": [entry.to_dict() for entry in step.findings],
        "archived": [entry.to_dict() for entry in step.archived],
        "explained": [entry.to_dict() for entry in step.explained],
        "unchecked": _unchecked(step.unchecked),
        "checks": [check_data(check) for check in step.checks],
        "notes": list(step.notes),
    }


def _figure(integrity: float | None) -> float | None:
    return None if integrity is None else rounded(integrity)


def _tally(tally: Tally | None) -> dict[str, float | None]:
    if tally is None:
        return dict.fromkeys(("integrity", "size", "deleted", "corrupted"))
    return {
        "integrity": rounded(tally.integrity),
        "size": tally.size,
        "deleted": tally.deleted,
        "corrupted": tally.corrupted,
    }


def _files(files: Mapping[str, Tally]) -> list[dict[str, Any]]:
    return [{"path": path, **_tally(tally)} for path, tally in files.items()]


def _unchecked(files: Sequence[Unchecked]) -> list[dict[str, str]]:
    return [{"path": file.path, "reason": file.reason} for file in files]
