"""`undrift doctor`."""

from __future__ import annotations

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from undrift.assistants.checkup import Checkup, Connection, examine
from undrift.cli.terminal import Style, Terminal, count
from undrift.workspace.location import find_root

_UNITS = {"day": 86400, "hour": 3600, "minute": 60}


def doctor_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def doctor(options: Namespace) -> int:
    root = find_root(Path.cwd())
    checkup = examine(root)
    if options.format == "json":
        report = {
            "schema": 1,
            "workspace": str(root),
            "assistants": [_as_json(connection) for connection in checkup.connections],
            "problems": [problem._asdict() for problem in checkup.problems],
        }
        print(json.dumps(report, indent=2))
    else:
        _show(Terminal(sys.stdout), root, checkup)
    return 1 if checkup.problems else 0


def _as_json(connection: Connection) -> dict[str, Any]:
    return {
        "name": connection.adapter.name,
        "title": connection.adapter.title,
        "found": connection.found,
        "connected": bool(connection.files),
        "feedback": connection.has_feedback,
        "files": list(map(str, connection.files)),
        "hooks": [{"event": name, "last_fired": at} for name, at in connection.last_fired.items()],
    }


def _show(terminal: Terminal, root: Path, checkup: Checkup) -> None:
    terminal.line(f"Workspace: {root}")
    terminal.line()
    for connection in checkup.connections:
        _show_connection(terminal, connection)
    terminal.line()
    for problem in checkup.problems:
        terminal.line(("problem", Style.YELLOW), f"  {problem.message}")
        terminal.line(f"  {problem.remedy}")
    if not any(connection.files for connection in checkup.connections):
        terminal.line("No assistant is connected. See `undrift install` and `undrift run`.")
    elif not checkup.problems:
        terminal.line(("No problems found.", Style.GREEN))


def _show_connection(terminal: Terminal, connection: Connection) -> None:
    state = ("not connected", Style.YELLOW) if connection.found else ("not found", Style.DIM)
    if connection.files:
        state = f"connected, feedback {'on' if connection.has_feedback else 'off'}", Style.GREEN
    terminal.line((connection.adapter.title, Style.BOLD), ": ", state)
    for file in connection.files:
        terminal.line((f"  {file}", Style.DIM))
    if connection.files or any(connection.last_fired.values()):
        for event, at in connection.last_fired.items():
            terminal.line(f"  {event:<20}{_ago(at) if at else 'has not fired'}")


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    spans = (count(int(seconds // size), unit) for unit, size in _UNITS.items() if seconds >= size)
    return f"fired {next(spans, 'under a minute')} ago"
