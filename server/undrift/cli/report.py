"""`undrift report`, and the writing of any history in the format that was asked for."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from undrift.cli import render
from undrift.cli.terminal import Terminal
from undrift.reporting.data import to_data
from undrift.reporting.markdown import to_markdown
from undrift.reporting.model import History, from_session
from undrift.reporting.page import to_html
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.workspace import Workspace

FORMATS = ("text", "json", "markdown", "html")


def report_arguments(parser: ArgumentParser) -> None:
    formats = "markdown is for a pull request, and html is one self-contained page"
    parser.add_argument("--format", choices=FORMATS, default="text", help=formats)


def report(options: Namespace) -> int:
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        if not workspace.has_snapshot():
            raise WorkspaceError(
                f"there is nothing to report, since there is no snapshot of {workspace.root}: "
                "see `undrift start` and `undrift install`"
            )
        write_history(from_session(workspace.view(), workspace.root.name), options.format)
        workspace.note_review()
    return 0


def write_history(history: History, format_name: str) -> None:
    """To stdout, in one of `FORMATS`."""
    if format_name == "text":
        render.show_history(Terminal(sys.stdout), history)
    elif format_name == "json":
        print(json.dumps(to_data(history), indent=2))
    else:
        document = to_html(history) if format_name == "html" else to_markdown(history)
        # A document is UTF-8, whatever the locale makes of stdout.
        sys.stdout.flush()
        sys.stdout.buffer.write(document.encode())
