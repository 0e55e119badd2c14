"""Findings as text for people."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from undrift.cli.terminal import Piece, Style, Terminal, count
from undrift.engine.report import Entry, Report, Severity, Side
from undrift.workspace.views import SessionView, TurnView

EXCERPT_LINES = 8
LINE_WIDTH = 160

_COLOURS = {
    Severity.ERROR: Style.RED,
    Severity.WARNING: Style.YELLOW,
    Severity.INFO: Style.BLUE,
    None: Style.GREEN,
}


def show_report(
    terminal: Terminal, report: Report, request: str | None, *, with_explained: bool
) -> None:
    _entries(terminal, (*report.findings, *(report.explained if with_explained else ())))
    _summary(terminal, report)
    if report.findings and not request:
        _unknown_request(terminal, "--request TEXT")


def show_session(
    terminal: Terminal,
    view: SessionView,
    *,
    with_explained: bool = False,
    with_archived: bool = False,
) -> None:
    if not view.turns:
        terminal.line("This session has no turn yet, so there was nothing to check.")
        terminal.line(("See `undrift start`, `undrift install` and `check --against`.", Style.DIM))
        return
    for number, turn in enumerate(view.turns, 1):
        entries = (*turn.findings, *(turn.explained if with_explained else ()))
        archived = turn.archived if with_archived else ()
        if entries or archived:
            terminal.line((f"Turn {number}: {_request(turn)}", Style.BOLD))
            terminal.line()
            _entries(terminal, entries)
            _entries(terminal, archived, ("archived", Style.DIM))
    _summary(terminal, view.summary)
    if view.archived:
        how = "`undrift revert ID` takes one back" if with_archived else "see `check --archived`"
        terminal.line((f"{count(len(view.archived), 'archived finding')}: {how}.", Style.DIM))
    if view.open_turn:
        terminal.line(("The turn is still open, so more may change.", Style.DIM))
    if view.turns[-1].findings and not view.turns[-1].request:
        _unknown_request(terminal, "`undrift check --request TEXT`")
    if view.findings:
        terminal.line(("Next: `undrift revert ID` or `undrift keep ID`, or --all.", Style.DIM))


def place(entry: Entry) -> str:
    spans = [span for span in entry.spans if span.side == Side.AFTER] or entry.spans
    if not spans:
        return ""
    more = f" (and {count(len(spans) - 1, 'more place')})" if len(spans) > 1 else ""
    return f"{spans[0].path}:{spans[0].first_line}{more}"


def _request(turn: TurnView) -> str:
    return _shortened(" ".join(turn.request.split())) if turn.request else "(request unknown)"


def _unknown_request(terminal: Terminal, remedy: str) -> None:
    note = f"With no request, only what is suspect in itself is flagged. Give one with {remedy}."
    terminal.line((note, Style.DIM))


def _entries(terminal: Terminal, entries: Sequence[Entry], state: Piece | None = None) -> None:
    for entry in entries:
        label = entry.severity.value if entry.severity else "explained"
        terminal.line(state or (label, _COLOURS[entry.severity]), "  ", (entry.message, Style.BOLD))
        terminal.line(f"  {place(entry)}  ", (f"id {entry.id}", Style.DIM))
        _excerpts(terminal, entry.old, entry.new)
        manual = "" if entry.revertible else " (cannot be reverted automatically)"
        terminal.line((f"  {entry.reason}{manual}", Style.DIM))
        terminal.line()


def _excerpts(terminal: Terminal, old: str, new: str) -> None:
    sides = [text.removesuffix("\n").split("\n") if text else [] for text in (old, new)]
    is_paired = len(sides[0]) == len(sides[1])
    looks = ("-", Style.RED, Style.REMOVED), ("+", Style.GREEN, Style.ADDED)
    for lines, others, (sign, plain, marked) in zip(sides, sides[::-1], looks, strict=True):
        for index, line in enumerate(lines[:EXCERPT_LINES]):
            pieces: list[Piece] = [(_shortened(line), plain)]
            if is_paired:
                head, changed, tail = _difference(line, others[index])
                pieces = [(head, plain), (changed, marked), (tail, plain)]
            terminal.line((f"  {sign} ", plain), *pieces)
        if len(lines) > EXCERPT_LINES:
            terminal.line((f"  {sign} ... {count(len(lines) - EXCERPT_LINES, 'more line')}", plain))


def _difference(line: str, other: str) -> tuple[str, str, str]:
    """A line cut around the part that differs, with long ends shortened."""
    start = Prefix.similarity(line, other)
    end = len(line) - Postfix.similarity(line[start:], other[start:])
    head = line[:start] if start <= LINE_WIDTH else f"...{line[start - LINE_WIDTH // 2 : start]}"
    return head, _shortened(line[start:end]), _shortened(line[end:])


def _shortened(text: str) -> str:
    return text if len(text) <= LINE_WIDTH else f"{text[:LINE_WIDTH]}..."


def _summary(terminal: Terminal, report: Report) -> None:
    for file in report.unchecked:
        terminal.line(("not checked", Style.YELLOW), f"  {file.path}: {file.reason}")
    alarms = sum(entry.is_alarm for entry in report.findings)
    details = {
        "{} for information": len(report.findings) - alarms,
        "{} explained": len(report.explained),
        "{} not checked": len(report.unchecked),
    }
    rest = "".join(f", {text.format(number)}" for text, number in details.items() if number)
    if alarms:
        # Rounding up would show a small loss as 100%.
        intact = f"; {math.floor(report.integrity * 1000) / 10}% intact"
        terminal.line((count(alarms, "unrequested change"), Style.YELLOW), rest, intact)
    elif report.unchecked:
        terminal.line(("No unrequested changes in what could be checked", Style.YELLOW), rest)
    else:
        terminal.line(("No unrequested changes", Style.GREEN), rest)
