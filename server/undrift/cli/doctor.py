"""`undrift doctor`."""

from __future__ import annotations

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from undrift.assistants.checkup import Checkup, Connection, Problem, examine
from undrift.cli.reviewer import state_of
from undrift.cli.terminal import Style, Terminal, count
from undrift.reviewers import background, catalog, settings
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import health, location
from undrift.workspace.views import ReviewState
from undrift.workspace.workspace import Workspace, git, limits

_UNTIL_THEN = "Until then, and for seven days at most, `undrift check` says so too."
_UNITS = {"day": 86400, "hour": 3600, "minute": 60}


def doctor_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def doctor(options: Namespace) -> int:
    root = location.find_root(Path.cwd())
    of_store = list(_store_problems(root))
    checkup = examine(root)
    # The record of a damaged store stands among the hooks' faults, but no hook failed.
    records = tuple(f.fault or "" for f in health.faults(root) if f.assistant == health.OWN_FAULTS)
    checkup.problems[:] = [
        *of_store,
        *_reviewer_problems(root),
        *(problem for problem in checkup.problems if not problem.message.endswith(records)),
    ]
    if options.format == "json":
        report = {
            "schema": 1,
            "workspace": str(root),
            "assistants": [_as_json(connection) for connection in checkup.connections],
            "reviewer": choice.use if (choice := background.agreed()) else None,
            "problems": [problem._asdict() for problem in checkup.problems],
        }
        print(json.dumps(report, indent=2))
    else:
        _show(Terminal(sys.stdout), root, checkup)
    return 1 if checkup.problems else 0


def _store_problems(root: Path) -> Iterator[Problem]:
    try:
        bounds = limits.of_user()
    except WorkspaceError as error:
        bounds = None
        yield Problem(None, str(error), "Mend or unset it. Until then the store is not tidied.")
    if location.is_repository(root) and (refusal := git.refusal(root)):
        remedy = (
            "Mend that. Until then, what a pull or a switch writes can pass for the assistant's."
        )
        yield Problem(None, f"undrift cannot ask git: {' '.join(refusal.split())}", remedy)
    # A store that cannot be opened is the checkup's to report.
    with suppress(WorkspaceError), Workspace(root) as workspace:
        retention = workspace.retention()
        for notice in retention.notices():
            yield Problem(None, notice[0].upper() + notice[1:], _UNTIL_THEN)
        if bounds and (excess := retention.excess(bounds)):
            remedy = (
                f"Keep or revert the findings, ignore large files, or raise {limits.SIZE_VARIABLE}."
            )
            yield Problem(None, excess[0].upper() + excess[1:], remedy)


def _reviewer_problems(root: Path) -> Iterator[Problem]:
    try:
        if not (choice := settings.load()).enabled:
            return
        program = catalog.REVIEWERS[catalog.checked(choice).use].program
    except WorkspaceError as error:
        yield Problem(None, f"No turn is reviewed: {error}", f"Mend or delete {settings.file()}.")
        return
    if program and choice.use not in catalog.installed():
        remedy = "Install it, or choose another with `undrift reviewer on NAME`."
        yield Problem(None, f"No turn is reviewed: `{program}` is not on PATH", remedy)
        return
    with suppress(WorkspaceError), Workspace(root) as workspace:
        reviews = [review for _, review in sorted(workspace.reviews.by_turn().items())]
        ended = [r for r in reviews if r.state in (ReviewState.DONE, ReviewState.FAILED)]
        if ended and (last := ended[-1]).state == ReviewState.FAILED:
            message = f"The last review by {last.reviewer} failed: {last.note}"
            yield Problem(None, message, last.remedy)


def _as_json(connection: Connection) -> dict[str, Any]:
    return {
        "name": connection.adapter.name,
        "title": connection.adapter.title,
        "found": connection.found,
        "connected": connection.is_connected,
        "feedback": connection.has_feedback,
        "files": list(map(str, connection.files)),
        "hooks": [{"event": name, "last_fired": at} for name, at in connection.last_fired.items()],
    }


def _show(terminal: Terminal, root: Path, checkup: Checkup) -> None:
    terminal.line(f"Workspace: {root}")
    terminal.line()
    for connection in checkup.connections:
        _show_connection(terminal, connection)
    terminal.line(
        ("Reviewer", Style.BOLD), f": {state_of(background.agreed() or settings.Choice())}"
    )
    terminal.line()
    for problem in checkup.problems:
        terminal.line(("problem", Style.YELLOW), f"  {problem.message}")
        terminal.line(f"  {problem.remedy}")
    if not any(connection.is_connected for connection in checkup.connections):
        terminal.line("No assistant is connected. See `undrift install` and `undrift run`.")
    elif not checkup.problems:
        terminal.line(("No problems found.", Style.GREEN))


def _show_connection(terminal: Terminal, connection: Connection) -> None:
    state = ("not connected", Style.YELLOW) if connection.found else ("not found", Style.DIM)
    if connection.is_connected:
        state = f"connected, feedback {'on' if connection.has_feedback else 'off'}", Style.GREEN
    elif connection.files:
        state = "has hooks, which have not answered", Style.YELLOW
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
