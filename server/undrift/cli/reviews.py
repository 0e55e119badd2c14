"""`undrift check` and `compare`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from undrift.cli import render
from undrift.cli.terminal import Terminal
from undrift.engine.report import Report
from undrift.workspace import comparing
from undrift.workspace.terms import WorkspaceError
from undrift.workspace.views import SessionView
from undrift.workspace.workspace import Workspace


def compare(options: Namespace) -> int:
    report = comparing.compare(Path(options.before), Path(options.after), options.request)
    return _show_report(report, options)


def check(options: Namespace) -> int:
    if options.against is not None:
        return _show_report(
            comparing.against(Path.cwd(), options.against, options.request), options
        )
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        view = workspace.view()
        if options.request is not None:
            if not view.turns:
                raise WorkspaceError("there is no turn to judge: use --against REV with --request")
            workspace.set_request(view.turns[-1].id, options.request)
            view = workspace.view()
    if options.format == "json":
        print(json.dumps(_session_data(view), indent=2))
    else:
        render.show_session(Terminal(sys.stdout), view, with_explained=options.explained)
    return _exit_code(view.summary)


def _show_report(report: Report, options: Namespace) -> int:
    if options.format == "json":
        print(json.dumps(report.to_dict(), indent=2))
    else:
        terminal = Terminal(sys.stdout)
        render.show_report(terminal, report, options.request, with_explained=options.explained)
    return _exit_code(report)


def _session_data(view: SessionView) -> dict[str, Any]:
    data = view.summary.to_dict()
    turn_of = {e.id: turn.id for turn in view.turns for e in (*turn.findings, *turn.explained)}
    for entry in (*data["findings"], *data["explained"]):
        entry["turn"] = turn_of[entry["id"]]
    data["turns"] = [
        {"id": turn.id, "request": turn.request, "open": turn.is_open, "integrity": turn.integrity}
        for turn in view.turns
    ]
    return data


def _exit_code(report: Report) -> int:
    return int(any(entry.is_alarm for entry in report.findings))
