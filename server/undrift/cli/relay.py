"""`undrift relay`."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from undrift.cli.report import FORMATS, write_history
from undrift.cli.terminal import Terminal
from undrift.relay import command as commands
from undrift.relay.history import to_history
from undrift.relay.run_folder import Run, RunFolder, default_folder
from undrift.relay.runner import Relay, open_run
from undrift.relay.scratch import Assistant
from undrift.relay.task import DEFAULT_ROUND_TRIPS, Task, load_task, shipped_tasks
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.workspace import processes

# An agent may take minutes to write a long document out again.
DEFAULT_SECONDS = 600
INCOMPLETE = 2

_USAGE = "undrift relay TASK [options] -- COMMAND..."


def relay_arguments(parser: ArgumentParser) -> None:
    parser.usage = _USAGE
    parser.epilog = (
        f"The command gets each request in place of {commands.PLACEHOLDER}, or else on stdin, and "
        f"in {commands.REQUEST_VARIABLE}. It runs on a scratch copy, which is no sandbox. "
        "Running the same relay again resumes it."
    )
    tasks = f"a TOML file, or a shipped task: {', '.join(shipped_tasks())}"
    parser.add_argument("task", nargs="?", metavar="TASK", help=tasks)
    trips = f"each is two calls of the command (default: the task's, or {DEFAULT_ROUND_TRIPS})"
    parser.add_argument("--round-trips", type=_count, metavar="N", help=trips)
    limit = f"the time limit of one call (default: {DEFAULT_SECONDS})"
    parser.add_argument(
        "--timeout", type=_seconds, default=DEFAULT_SECONDS, metavar="SECONDS", help=limit
    )
    parser.add_argument("--format", choices=FORMATS, default="text", help="of the report")
    kept = "where the run and its logs are kept (default: in undrift's state folder)"
    parser.add_argument("--run-dir", type=Path, metavar="DIR", help=kept)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--restart", action="store_true", help="discard the run and start afresh")
    only = "run nothing, and print the report; with --run-dir it needs no task or command"
    either.add_argument("--report", action="store_true", help=only)


def relay(options: Namespace) -> int:
    if options.report and options.run_dir:
        return _report_only(RunFolder(options.run_dir.resolve()), options.format)
    if not options.task or not options.command:
        options.usage_error(f"relay needs a task and a command: {_USAGE}")
    task = load_task(options.task)
    command = commands.anchor(options.command, task.folder, [*task.documents, *task.distractors])
    folder = RunFolder((options.run_dir or default_folder(task.identity, command)).resolve())
    if options.report:
        return _report_only(folder, options.format)
    commands.check_runnable(command)
    with folder.locked():
        return _report(folder, _run(folder, task, command, options), options.format)


def _run(folder: RunFolder, task: Task, command: list[str], options: Namespace) -> Run:
    tell = Terminal(sys.stderr).line
    if options.restart:
        folder.clear()
    run = open_run(folder, task, command, commands.for_display(options.command))
    run.round_trips = options.round_trips or run.round_trips
    tell(f"The run and its logs are in {folder.path}")
    if len(run.scored) >= run.round_trips:
        tell("It is finished already. `--round-trips` extends it, and `--restart` starts afresh.")
    elif run.trips:
        tell(f"Resuming, with {len(run.scored)} of {run.round_trips} round trips scored.")
    assistant = Assistant(command, options.timeout, task.distractors)
    try:
        with processes.exiting_on_signals():
            Relay(folder, run, task, assistant, tell).complete()
    except (KeyboardInterrupt, SystemExit):
        tell("Interrupted. Run it again to resume.")
        raise
    if (missing := run.round_trips - len(run.scored)) > 0:
        tell(f"{missing} of {run.round_trips} round trips have no score. Run it again to try them.")
    return run


def _report_only(folder: RunFolder, format_name: str) -> int:
    if (run := folder.load()) is None:
        raise WorkspaceError(f"there is no run to report in {folder.path}")
    return _report(folder, run, format_name)


def _report(folder: RunFolder, run: Run, format_name: str) -> int:
    history = to_history(folder, run)
    write_history(history, format_name)
    return 0 if history.extra["complete"] else INCOMPLETE


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text} is not a whole number, 1 or more")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise ArgumentTypeError(f"{text} is not a number of seconds above 0")
    return seconds
