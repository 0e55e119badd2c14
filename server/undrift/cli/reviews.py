"""`undrift check` and `compare`."""

from __future__ import annotations

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from undrift.cli import render
from undrift.cli.terminal import Style, Terminal
from undrift.engine.report import Report
from undrift.workspace import comparing
from undrift.workspace.terms import WorkspaceError
from undrift.workspace.views import SessionView
from undrift.workspace.workspace import Workspace


def compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE")
    parser.add_argument("after", metavar="AFTER")
    parser.add_argument("--request", metavar="TEXT", help="what was asked for")
    _output_arguments(parser)


def compare(options: Namespace) -> int:
    report = comparing.compare(Path(options.before), Path(options.after), options.request)
    return _show_report(report, options)


def check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--against", metavar="REV", help="review all changes since a git revision")
    archived = "list the findings that you committed or left for a week too"
    parser.add_argument("--archived", action="store_true", help=archived)
    asked = "what was asked for; without --against, it replaces the last turn's request"
    parser.add_argument("--request", metavar="TEXT", help=asked)
    _output_arguments(parser)


def check(options: Namespace) -> int:
    if options.against is not None:
        return _check_against(options)
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        if options.request is not None:
            _give_request(workspace, options.request)
        view, has_snapshot = workspace.view(), workspace.has_snapshot()
    if options.format == "json":
        print(json.dumps(_session_data(view), indent=2))
    elif has_snapshot:
        render.show_session(
            Terminal(sys.stdout),
            view,
            with_explained=options.explained,
            with_archived=options.archived,
        )
    if not has_snapshot:
        raise WorkspaceError(
            f"nothing was checked, since there is no snapshot of {workspace.root}: "
            "see `undrift start`, `undrift install` and `check --against`"
        )
    return _exit_code(view.summary)


def _output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--explained", action="store_true", help="list requested changes too")


def _check_against(options: Namespace) -> int:
    if options.archived:
        options.usage_error(
            "--archived lists a session's findings, so it does not go with --against"
        )
    report = comparing.against(Path.cwd(), options.against, options.request)
    code = _show_report(report, options)
    if report.findings and options.format == "text":
        request = [] if options.request is None else [f"--request={options.request}"]
        flags = shlex.join([f"--against={options.against}", *request])
        Terminal(sys.stdout).line((f"Next: undrift revert {flags} ID", Style.DIM))
    return code


def _give_request(workspace: Workspace, request: str) -> None:
    """The request is stored, so that the ids shown now can be reverted or kept."""
    turns = workspace.view().turns
    if not turns:
        raise WorkspaceError("there is no turn to judge: use --against REV with --request")
    turn = turns[-1]
    if request.strip() != (turn.request or "").strip():
        workspace.set_request(turn.id, request)
        was = f" It was: {turn.request}" if turn.request else ""
        Terminal(sys.stderr).line(f"The last turn has this request from now on.{was}")


def _show_report(report: Report, options: Namespace) -> int:
    if options.format == "json":
        print(json.dumps(report.to_dict(), indent=2))
    else:
        terminal = Terminal(sys.stdout)
        render.show_report(terminal, report, options.request, with_explained=options.explained)
    return _exit_code(report)


def _session_data(view: SessionView) -> dict[str, Any]:
    data = view.summary.to_dict()
    data["archived"] = replace(view.summary, findings=view.archived).to_dict()["findings"]
    turn_of = {e.id: t.id for t in view.turns for e in (*t.findings, *t.explained, *t.archived)}
    for entry in (*data["findings"], *data["explained"], *data["archived"]):
        entry["turn"] = turn_of[entry["id"]]
    data["turns"] = [
        {"id": turn.id, "request": turn.request, "open": turn.is_open, "integrity": turn.integrity}
        for turn in view.turns
    ]
    return data


def _exit_code(report: Report) -> int:
    return int(any(entry.is_alarm for entry in report.findings))
