"""The command line's grammar, and what becomes of errors."""

from __future__ import annotations

import argparse
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

from undrift import __version__
from undrift.assistants.adapter import FEEDBACK_FLAG, Adapter
from undrift.assistants.adapters import ADAPTERS
from undrift.cli.terminal import Style, Terminal, safe
from undrift.workspace.terms import Refused, WorkspaceError

REFUSED, FAILED, INTERRUPTED = 1, 2, 130


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = _parse(arguments)
    try:
        module = import_module(f"undrift.cli.{options.module}")
        code: int = getattr(module, options.name)(options)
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
    parser, command = _parser(), []
    if arguments[:1] == ["run"] and "--" in arguments:
        split = arguments.index("--")
        arguments, command = arguments[:split], arguments[split + 1 :]
    options = parser.parse_args(arguments or ["--help"], argparse.Namespace(command=command))
    if options.name == "run" and not command:
        parser.error("run needs a command: undrift run [REQUEST] -- COMMAND...")
    if options.name == "check" and options.against is not None and options.archived:
        parser.error("--archived lists a session's findings, so it does not go with --against")
    if options.name in ("revert", "keep") and bool(options.ids) == options.all:
        parser.error(f"{options.name} needs either ids or --all")
    if options.name == "revert" and options.against is None and options.request is not None:
        parser.error("revert takes --request only with --against")
    if options.name == "revert" and options.against is not None and options.all:
        parser.error("--against needs ids, since your own changes since REV are among its findings")
    return options


def _adapter(name: str) -> Adapter:
    if name not in ADAPTERS:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(ADAPTERS)}")
    return ADAPTERS[name]


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="undrift",
        description="Shows what an AI assistant changed that nobody asked for, and takes it back.",
        epilog="New here? Try `undrift demo`.",
    )
    parser.add_argument("--version", action="version", version=f"undrift {__version__}")
    commands = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)

    def add(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(module=module)
        return command

    start = add("start", "turns", "take a snapshot and begin a turn")
    start.add_argument("request", nargs="?", metavar="REQUEST", help="what you are asking for")
    add("stop", "turns", "end the turn and show its findings")
    run = add("run", "turns", "run a command as one turn")
    run.usage = "undrift run [REQUEST] -- COMMAND..."
    asked = "what the command is asked to do; Aider's history file can stand in for it"
    run.add_argument("request", nargs="?", metavar="REQUEST", help=asked)

    check = add("check", "reviews", "show the session's open findings")
    check.add_argument("--against", metavar="REV", help="review all changes since a git revision")
    archived = "list the findings that you committed or left for a week too"
    check.add_argument("--archived", action="store_true", help=archived)
    compare = add("compare", "reviews", "review two files or folders, and store nothing")
    compare.add_argument("before", metavar="BEFORE")
    compare.add_argument("after", metavar="AFTER")
    asked = "what was asked for"
    compare.add_argument("--request", metavar="TEXT", help=asked)
    asked += "; without --against, it replaces the last turn's request"
    check.add_argument("--request", metavar="TEXT", help=asked)
    for command in (check, compare):
        command.add_argument("--format", choices=("text", "json"), default="text")
        command.add_argument("--explained", action="store_true", help="list requested changes too")

    revert = add("revert", "decisions", "take findings back")
    for command in (revert, add("keep", "decisions", "accept findings")):
        command.add_argument("ids", nargs="*", metavar="ID", help="as shown by `undrift check`")
        command.add_argument("--all", action="store_true", help="every warning and error")
    revert.add_argument("--against", metavar="REV", help="for ids from `check --against REV`")
    revert.add_argument("--request", metavar="TEXT", help="the request that was given with it")
    add("undo", "decisions", "take back the last revert")

    install = add("install", "connect", "have assistants start and end turns by themselves")
    uninstall = add("uninstall", "connect", "take undrift's hooks out again")
    for command, default in ((install, "those in use"), (uninstall, "all")):
        names = f"{', '.join(ADAPTERS)}; default: {default}"
        command.add_argument("adapters", nargs="*", type=_adapter, metavar="ASSISTANT", help=names)
        command.add_argument("--user", action="store_true", help="for all projects, not this one")
        command.add_argument("--dry-run", action="store_true", help="show it, and write nothing")
    install.add_argument("-y", "--yes", action="store_true", help="do not ask")
    feedback = "send the findings to the assistant, once per request"
    install.add_argument(FEEDBACK_FLAG, action=argparse.BooleanOptionalAction, help=feedback)
    for command in (install, add("doctor", "doctor", "say what is connected, and what to mend")):
        command.add_argument("--format", choices=("text", "json"), default="text")
    hook = add("hook", "hook", "act on an assistant's hook payload, read from stdin")
    hook.add_argument("assistant", choices=list(ADAPTERS))
    hook.add_argument(FEEDBACK_FLAG, action="store_true", help=feedback)
    server = add("server", "server", "run the language server on stdio")
    server.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    demo = add("demo", "demo", "play an assistant's edits in a sample workspace")
    demo.add_argument("folder", nargs="?", metavar="FOLDER", help="default: a new temporary one")
    return parser
