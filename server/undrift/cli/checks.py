"""`undrift checks`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from undrift.cli.terminal import Style, Terminal
from undrift.engine.settings import Check, Settings
from undrift.reporting import wording
from undrift.reporting.data import check_data
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.views import CheckState, CheckView, TurnView
from undrift.workspace.workspace import Workspace


def checks_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("approve", "revoke"))
    parser.add_argument("names", nargs="*", metavar="NAME", help="which checks; all if left out")
    parser.add_argument(
        "--command",
        dest="exact",
        action="append",
        default=[],
        metavar="TEXT",
        help="approve the check that has exactly this command, without being asked",
    )
    parser.add_argument("--wait", action="store_true", help="wait until the checks have run")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def checks(options: Namespace) -> int:
    if options.exact and options.action != "approve":
        options.usage_error("--command goes with approve")
    is_json = options.format == "json"
    terminal = Terminal(sys.stderr if is_json else sys.stdout)
    with Workspace(Path.cwd()) as workspace:
        settings = workspace.settings()
        if options.action == "approve":
            _approve(terminal, workspace, _named(settings, options.names), options.exact)
        elif options.action == "revoke":
            commands = [check.command for check in _named(settings, options.names)]
            # With no names, also those that the settings no longer have.
            for command in commands if options.names else workspace.approved_commands():
                workspace.revoke_check(command)
        workspace.refresh()
        if options.wait:
            workspace.wait_for_checks()
        approved, turns = workspace.approved_commands(), workspace.view().turns
    if is_json:
        listed = [_as_json(check, approved, turns) for check in settings.checks]
        print(json.dumps({"schema": 1, "checks": listed, "problems": settings.problems}, indent=2))
    else:
        _show(terminal, settings, approved, turns)
    return 0


def _named(settings: Settings, names: Sequence[str]) -> list[Check]:
    known = {check.name: check for check in settings.checks}
    if unknown := [name for name in names if name not in known]:
        causes = "".join(f"; {problem}" for problem in settings.problems)
        raise WorkspaceError(f"the settings have no check {', '.join(unknown)}{causes}")
    return [known[name] for name in names or known]


def _approve(
    terminal: Terminal, workspace: Workspace, named: list[Check], exact: list[str]
) -> None:
    if wrong := [text for text in exact if text not in {check.command for check in named}]:
        raise Refused(f"nothing was approved: no such check has exactly the command {wrong[0]}")
    waiting = [check for check in named if check.command not in workspace.approved_commands()]
    if not exact and waiting:
        if sys.stdin is None or not sys.stdin.isatty():
            raise Refused(
                "nothing was approved: that is the user's decision, and needs a terminal "
                "or each exact command in --command"
            )
        terminal.line("An approved command runs with your rights after every turn in")
        terminal.line(f"{workspace.root}, and so does any code that it loads from there.")
        exact = [check.command for check in waiting if _ask(terminal, check)]
        terminal.line()
    if exact:
        workspace.approve_check(*exact)


def _ask(terminal: Terminal, check: Check) -> bool:
    terminal.line()
    terminal.line((check.name, Style.BOLD), f": {_spelled(check.command)}")
    print("Approve this command? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _spelled(command: str) -> str:
    """The terminal spells out the other control characters, but shows a tab as spaces."""
    return command.replace("\t", "\\t")


def _results(check: Check, turns: Sequence[TurnView]) -> list[tuple[TurnView, CheckView]]:
    """The latest, and the earlier ones whose failures are still there."""
    found = [
        (turn, view)
        for turn in turns
        for view in turn.checks
        if (view.name, view.command) == (check.name, check.command)
        and view.state != CheckState.UNAPPROVED
    ]
    return [*(pair for pair in found[:-1] if pair[1].failures), *found[-1:]]


def _as_json(check: Check, approved: Sequence[str], turns: Sequence[TurnView]) -> dict[str, Any]:
    return {
        "name": check.name,
        "command": check.command,
        "timeout": check.timeout,
        "approved": check.command in approved,
        "results": [{"turn": t.number, **check_data(view)} for t, view in _results(check, turns)],
    }


def _show(
    terminal: Terminal, settings: Settings, approved: Sequence[str], turns: Sequence[TurnView]
) -> None:
    for problem in settings.problems:
        terminal.line(("problem", Style.YELLOW), f"  {settings.path}: {problem}")
    for check in settings.checks:
        terminal.line((check.name, Style.BOLD), f": {_spelled(check.command)}")
        results = _results(check, turns)
        if check.command not in approved:
            terminal.line(("  not approved", Style.YELLOW), ": `undrift checks approve` asks you")
        elif not results:
            terminal.line(("  approved", Style.GREEN), ": it runs when a turn has changed files")
        for turn, view in results:
            terminal.line(f"  turn {turn.number}: {wording.check_status(view).text}")
            for failure in view.failures:
                place = wording.failure_place(failure)
                terminal.line("    ", (place and f"{place}  ", Style.DIM), failure.message)
    if not settings.checks:
        terminal.line(f"No checks are set. Name them in {settings.path}, as in:")
        terminal.line("  [checks]" if settings.path.startswith(".") else "  [tool.undrift.checks]")
        terminal.line('  lint = "ruff check ."')
