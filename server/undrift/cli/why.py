"""`undrift why`: from a verdict to the rule that gave it."""

from __future__ import annotations

import inspect
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from undrift.cli import render
from undrift.cli.terminal import Style, Terminal
from undrift.engine.judge.pipeline import rule_named
from undrift.engine.report.model import UNKNOWN_RULE, Entry
from undrift.workspace.errors import Refused
from undrift.workspace.workspace import Workspace, comparing


def why_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as shown by `undrift check --explained`")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--against", metavar="REV", help="for an id from `check --against REV`")
    compared = "for an id from `compare BEFORE AFTER`"
    source.add_argument("--compare", nargs=2, type=Path, metavar=("BEFORE", "AFTER"), help=compared)
    parser.add_argument("--request", metavar="TEXT", help="the request that was given with either")


def why(options: Namespace) -> int:
    for entries, reading in _reviews(options):
        for entry in entries:
            if entry.id == options.id:
                _explain(Terminal(sys.stdout), entry, reading)
                return 0
    raise Refused(f"there is no change with the id {options.id}: see `undrift check --explained`")


def _reviews(options: Namespace) -> Iterable[tuple[Sequence[Entry], Sequence[str]]]:
    """The entries of each turn or comparison, with how its request was read."""
    if options.compare:
        report = comparing.compare(options.compare[0], options.compare[1], options.request)
    elif options.against is not None:
        report = comparing.against(Path.cwd(), options.against, options.request)
    else:
        if options.request is not None:
            options.usage_error("why takes --request only with --against or --compare")
        with Workspace(Path.cwd()) as workspace:
            workspace.refresh()
            turns = workspace.view().turns
        return (((*t.findings, *t.archived, *t.explained), t.reading) for t in turns)
    return [((*report.findings, *report.explained), report.reading)]


def _explain(terminal: Terminal, entry: Entry, reading: Sequence[str]) -> None:
    render.show_entries(terminal, [entry])
    rule = rule_named(entry.rule)
    about = (inspect.getdoc(rule) or "").splitlines() if rule else []
    if rule:
        about += ["", f"Its code: {rule.__name__.replace('.', '/')}.py"]
    elif entry.rule == UNKNOWN_RULE:
        about = ["An earlier release judged this turn, and did not record its rules."]
    risk = [f"Risk: {entry.risk:.2f} of 1"] if entry.severity else []
    sections = {
        f"Rule: {entry.rule}": about,
        "Evidence": [entry.reason, *entry.evidence, *risk],
        "How the request was read": reading or ["It is not known, or its reading was not stored"],
    }
    for title, lines in sections.items():
        terminal.line((title, Style.BOLD))
        for line in lines:
            terminal.line(f"  {line}".rstrip())
        terminal.line()
