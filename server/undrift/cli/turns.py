"""`undrift start`, `stop` and `run`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from undrift.cli.terminal import Style, Terminal
from undrift.workspace.hooks import Origin, Recorder

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from undrift.workspace.workspace import Workspace

# As shells report them.
NOT_EXECUTABLE, NOT_FOUND, KILLED_BY_SIGNAL = 126, 127, 128


def start_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("request", nargs="?", metavar="REQUEST", help="what you are asking for")


def start(options: Namespace) -> int:
    return start_with(options.request)


def start_with(request: str | None = None) -> int:
    with Recorder(Path.cwd()) as workspace:
        _start(workspace, request, Origin.CLI)
    Terminal(sys.stdout).line(f"Started a turn in {workspace.root}. `undrift stop` ends it.")
    return 0


def stop(_: Namespace) -> int:
    from undrift.assistants.aider import find_request
    from undrift.workspace.workspace import PATIENCE_SECONDS, Workspace

    terminal = Terminal(sys.stdout)
    with Workspace(Path.cwd(), find_request=find_request, patience=PATIENCE_SECONDS) as workspace:
        if workspace.stop_turn() is None:
            terminal.line("No turn is open.")
        else:
            _show(terminal, workspace)
    return 0


def run_arguments(parser: ArgumentParser) -> None:
    parser.usage = "undrift run [REQUEST] -- COMMAND..."
    asked = "what the command is asked to do; Aider's history file can stand in for it"
    parser.add_argument("request", nargs="?", metavar="REQUEST", help=asked)


def run(options: Namespace) -> int:
    from undrift.assistants.aider import find_request
    from undrift.workspace.workspace import PATIENCE_SECONDS, Workspace

    if not options.command:
        options.usage_error("run needs a command: undrift run [REQUEST] -- COMMAND...")
    terminal = Terminal(sys.stderr)  # Stdout is the command's.
    with Workspace(Path.cwd(), find_request=find_request, patience=PATIENCE_SECONDS) as workspace:
        turn = _start(workspace, options.request, Origin.RUN)
        try:
            code = _run(options.command)
        except OSError as error:
            terminal.line(("undrift: ", Style.RED), f"{options.command[0]}: {error.strerror}")
            return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
        finally:
            workspace.stop_turn(turn)
        workspace.refresh()  # The command's own hooks may have started another turn.
        _show(terminal, workspace)
    return code if code >= 0 else KILLED_BY_SIGNAL - code


def _start(workspace: Recorder, request: str | None, origin: Origin) -> int:
    terminal = Terminal(sys.stderr)

    def progress(done: int) -> None:
        terminal.status(f"Taking a snapshot: {done:,} files")

    try:
        if not workspace.has_snapshot():
            terminal.status("Taking a snapshot")
        turn = workspace.start_turn(request, origin, progress=progress)
    finally:
        terminal.status("")
    for note in workspace.left_out():
        terminal.line(("undrift: ", Style.YELLOW), note)
    return turn


def _run(command: list[str]) -> int:
    import signal
    import subprocess

    from undrift.workspace.workspace import command_lines

    # The terminal sends Ctrl-C to the command too, and an interactive one may carry on.
    interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    terminate = signal.getsignal(signal.SIGTERM)
    try:
        with subprocess.Popen(command_lines.of_program(command)) as process:
            signal.signal(signal.SIGTERM, lambda *_: process.terminate())
            return process.wait()
    finally:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, terminate)


def _show(terminal: Terminal, workspace: Workspace) -> None:
    from undrift.cli.render import show_session
    from undrift.reviewers import background
    from undrift.workspace.views import CheckState

    background.start(workspace)
    view = workspace.view()
    show_session(terminal, view)
    if any(check.state == CheckState.RUNNING for turn in view.turns for check in turn.checks):
        terminal.line(("`undrift checks --wait` waits for the checks.", Style.DIM))
    if suggestion := workspace.suggest_review(view):
        terminal.line((suggestion, Style.YELLOW), " See `undrift report`.")
