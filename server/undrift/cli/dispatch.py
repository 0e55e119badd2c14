"""The list of commands, and what becomes of errors."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, NamedTuple

from undrift import __version__
from undrift.cli.terminal import Style, Terminal, safe
from undrift.workspace.errors import Refused, WorkspaceError

if TYPE_CHECKING:
    from argparse import Namespace
    from typing import NoReturn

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
    "why": Command("why", "show the rule and the evidence behind a verdict"),
    "review": Command("reviewer", "have a model review one turn"),
    "revert": Command("decisions", "take findings back"),
    "keep": Command("decisions", "accept findings"),
    "reopen": Command("decisions", "take back a keep"),
    "rewind": Command("decisions", "go back to the state before a turn"),
    "undo": Command("decisions", "take back the last revert or rewind"),
    "clean": Command("clean", "free the space that the store no longer needs"),
    "checks": Command("checks", "list and approve the project's own checks"),
    "relay": Command("relay", "measure an assistant by round trips", takes_command=True),
    "install": Command("connect", "have assistants start and end turns by themselves"),
    "uninstall": Command("connect", "take undrift's hooks out again"),
    "reviewer": Command("reviewer", "switch the review of every turn by a model on or off"),
    "doctor": Command("doctor", "say what is connected, and what to mend"),
    "hook": Command("hook", "act on an assistant's hook payload, read from stdin"),
    "server": Command("server", "run the language server on stdio"),
    "demo": Command("demo", "play an assistant's edits in a sample workspace"),
}


def dispatch(arguments: list[str]) -> int:
    # Windows gives pipes and files a legacy code page, which lacks most characters.
    is_chosen = os.environ.get("PYTHONIOENCODING") and not sys.flags.ignore_environment
    encoding = "utf-8" if os.name == "nt" and not is_chosen else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        code = _act(arguments or ["--help"])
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


def _act(arguments: list[str]) -> int:
    name, *rest = arguments
    # A plain `start` has nothing to parse, and argparse takes as long as all its work.
    if name == "start" and len(rest) <= 1 and not "".join(rest).startswith("-"):
        from undrift.cli.turns import start_with

        return start_with(*rest)
    options = _parse(arguments)
    return int(options.act(options))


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


def _parse(arguments: list[str]) -> Namespace:
    import argparse
    from importlib import import_module

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            super().error(safe(message))

    parser = Parser(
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
