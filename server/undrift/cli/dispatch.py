"""The list of commands, and what becomes of errors."""

from __future__ import annotations

import argparse
import io
import os
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

from undrift import __version__
from undrift.cli.terminal import Style, Terminal, safe
from undrift.workspace.terms import Refused, WorkspaceError

REFUSED, FAILED, INTERRUPTED = 1, 2, 130


class Command(NamedTuple):
    """Its module has `NAME(options) -> int`, and `NAME_arguments(parser)` if it takes any."""

    module: str
    summary: str
    takes_command: bool = False  # what follows `--` becomes `options.command`


COMMANDS = {
    "start": Command("turns", "take a snapshot and begin a turn"),
    "stop": Command("turns", "end the turn and show its findings"),
    "run": Command("turns", "run a command as one turn", takes_command=True),
    "check": Command("reviews", "show the session's open findings"),
    "report": Command("report", "show the session turn by turn"),
    "compare": Command("reviews", "review two files or folders, and store nothing"),
    "revert": Command("decisions", "take findings back"),
    "keep": Command("decisions", "accept findings"),
    "rewind": Command("decisions", "go back to the state before a turn"),
    "undo": Command("decisions", "take back the last revert or rewind"),
    "clean": Command("clean", "free the space that the store no longer needs"),
    "checks": Command("checks", "list and approve the project's own checks"),
    "relay": Command("relay", "measure an assistant by round trips", takes_command=True),
    "install": Command("connect", "have assistants start and end turns by themselves"),
    "uninstall": Command("connect", "take undrift's hooks out again"),
    "doctor": Command("doctor", "say what is connected, and what to mend"),
    "hook": Command("hook", "act on an assistant's hook payload, read from stdin"),
    "server": Command("server", "run the language server on stdio"),
    "demo": Command("demo", "play an assistant's edits in a sample workspace"),
}


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = _parse(arguments or ["--help"])
        code: int = options.act(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        return _report(error)
    return code


def _report(error: Exception) -> int:
    """Even a bug must exit with 2, since 1 means that drift was found."""
    terminal, message = Terminal(sys.stderr), str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    elif not isinstance(error, WorkspaceError | OSError):
        import traceback

        for line in "".join(traceback.format_exception(error)).splitlines():
            terminal.line(line)
        message = "this is a bug in undrift"
    terminal.line(("undrift: ", Style.RED), message)
    return REFUSED if isinstance(error, Refused) else FAILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(safe(message))


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="undrift",
        description="Shows what an AI assistant changed that nobody asked for, and takes it back.",
        epilog="New here? Try `undrift demo`.",
    )
    parser.add_argument("--version", action="version", version=f"undrift {__version__}")
    commands = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    name, rest = arguments[0], []
    # Only the chosen command is loaded, since some stand between the user and every prompt.
    for each in [name] if name in COMMANDS else COMMANDS:
        summary = COMMANDS[each].summary
        chosen = commands.add_parser(each, help=summary, description=summary)
    if name in COMMANDS:
        module = import_module(f"undrift.cli.{COMMANDS[name].module}")
        chosen.set_defaults(act=getattr(module, name), usage_error=chosen.error)
        getattr(module, f"{name}_arguments", lambda _: None)(chosen)
        if COMMANDS[name].takes_command and "--" in arguments:
            split = arguments.index("--")
            arguments, rest = arguments[:split], arguments[split + 1 :]
    return parser.parse_args(arguments, argparse.Namespace(command=rest))
