"""Findings as text for people."""

from __future__ import annotations

from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from undrift.cli.terminal import Piece, Style, Terminal, count, safe
from undrift.engine.report.integrity import percent
from undrift.engine.report.model import Entry, Report, Severity, Unchecked, urgency
from undrift.reporting import wording
from undrift.reporting.model import History, Step, from_session
from undrift.reporting.wording import Status, Tone, place, unsettled_checks
from undrift.workspace.views import CheckState, CheckView, ReviewState, SessionView

EXCERPT_LINES = 8
READ_IN_FULL = 5
LINE_WIDTH = 160
GIST_LENGTH = 33  # with the figures and a short status, a row then fits 100 columns

_NEXT = "Next: `undrift revert ID`, `keep ID` or `why ID`. --all takes every unrequested change."
_COLOURS = {
    Severity.ERROR: Style.RED,
    Severity.WARNING: Style.YELLOW,
    Severity.INFO: Style.BLUE,
    None: Style.GREEN,
}
_TONES = {
    Tone.BAD: Style.RED,
    Tone.WARN: Style.YELLOW,
    Tone.NOTE: Style.BLUE,
    Tone.GOOD: Style.GREEN,
}


def show_report(
    terminal: Terminal, report: Report, request: str | None, *, with_explained: bool
) -> None:
    _findings(terminal, sorted(report.findings, key=urgency))
    show_entries(terminal, report.explained if with_explained else ())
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
    history, shown = from_session(view), list[CheckView]()
    # That a check gave no answer is said once, not under every turn.
    last_said = {(c.name, c.state): step for step in history.steps for c in unsettled_checks(step)}
    for step in history.steps:
        explained = step.explained if with_explained else ()
        archived = step.archived if with_archived else ()
        checks = [
            check
            for check in unsettled_checks(step)
            if check.state == CheckState.FAILED or last_said[check.name, check.state] is step
        ]
        if step.findings or explained or archived or checks:
            _heading(terminal, history, step)
            _findings(terminal, step.findings)
            show_entries(terminal, explained)
            show_entries(terminal, archived, ("archived", Style.DIM))
            _checks(terminal, checks)
            shown += checks
    _summary(terminal, view.summary, wording.check_counts(shown))
    _reviews(terminal, view)
    if view.archived:
        how = "`undrift revert ID` takes one back" if with_archived else "see `check --archived`"
        terminal.line((f"{count(len(view.archived), 'archived finding')}: {how}.", Style.DIM))
    if view.open_turn:
        terminal.line(("The turn is still open, so more may change.", Style.DIM))
    if view.turns[-1].findings and not view.turns[-1].request:
        _unknown_request(terminal, "`undrift check --request TEXT`")
    if view.findings:
        _next(terminal)


def _reviews(terminal: Terminal, view: SessionView) -> None:
    """Of the latest turn that has one, and of any that is still being reviewed."""
    reviews = [(turn.number, turn.review) for turn in view.turns if turn.review]
    for number, review in reviews:
        is_running = review.state == ReviewState.RUNNING
        if is_running or number == reviews[-1][0]:
            style = Style.YELLOW if review.state == ReviewState.FAILED else Style.DIM
            wait = " `undrift check --wait` waits for it." * is_running
            terminal.line((wording.review_status(number, review) + wait, style))


def show_history(terminal: Terminal, history: History) -> None:
    """A table of the steps, the files that lost content, and then what was found in each step."""
    if not history.steps:
        terminal.line(wording.nothing_yet(history))
        return
    if history.facts:
        for label, value in history.facts:
            terminal.line((f"{label}: ", Style.DIM), value)
        terminal.line()
    _step_table(terminal, history)
    if damaged := wording.damaged_files(history):
        rows = [[percent(t.integrity), *wording.shares(t), path] for path, t in damaged]
        head, *lines = _aligned([["Intact", "Deleted", "Corrupted", "File"], *rows])
        terminal.line((head.rstrip(), Style.BOLD))
        for line in (*lines, ""):
            terminal.line(line.rstrip())
    for step in history.steps:
        _step(terminal, history, step)
    score, words = wording.headline(history)
    terminal.line((score, Style.BOLD), f" {words}: ", *_listed(wording.overview(history)))
    if history.can_revert and history.findings:
        _next(terminal)


def _step_table(terminal: Terminal, history: History) -> None:
    names = [history.terms.step.capitalize(), *wording.figure_names(history), "Request"]
    rows = [
        [str(s.number), *wording.figures(history, s), wording.gist(s.requests, GIST_LENGTH)]
        for s in history.steps
    ]
    head, *lines = _aligned([names, *rows])
    terminal.line((f"{head}  Status", Style.BOLD))
    for line, step in zip(lines, history.steps, strict=True):
        terminal.line(f"{line}  ", *_listed(wording.statuses(step)))
    terminal.line()


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Figures go to the right of their column, and the text in the last one to the left."""
    cells = [[safe(cell) for cell in row] for row in rows]
    *widths, last = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["  ".join([*map(str.rjust, row, widths), row[-1].ljust(last)]) for row in cells]


def _listed(statuses: Sequence[Status]) -> list[Piece]:
    pieces: list[Piece] = []
    for text, tone in statuses:
        pieces += ", ", (text, _TONES[tone])
    return pieces[1:]


def _step(terminal: Terminal, history: History, step: Step) -> None:
    checks = unsettled_checks(step)
    if not (step.findings or step.archived or step.unchecked or step.notes or checks):
        return
    _heading(terminal, history, step)
    for note in step.notes:
        for line in (*note.splitlines(), ""):
            terminal.line(line)
    show_entries(terminal, step.findings, has_ids=history.can_revert)
    show_entries(terminal, step.archived, ("archived", Style.DIM), has_ids=history.can_revert)
    _checks(terminal, checks)
    if step.unchecked:
        _unchecked(terminal, step.unchecked)
        terminal.line()


def _heading(terminal: Terminal, history: History, step: Step) -> None:
    title = f"{wording.title(history, step)}: {wording.gist(step.requests, LINE_WIDTH)}"
    terminal.line((title, Style.BOLD), ("  (critical)" * step.is_critical, Style.RED))
    for request in step.requests[1:]:
        terminal.line(f"{request.label}: {wording.gist([request], LINE_WIDTH)}")
    terminal.line()


def _checks(terminal: Terminal, checks: Sequence[CheckView]) -> None:
    for check in checks:
        text, tone = wording.check_status(check)
        terminal.line(("check", _TONES[tone]), "  ", (check.name, Style.BOLD), f": {text}")
        for failure in check.failures:
            where = wording.failure_place(failure)
            terminal.line(f"  {where}  " if where else "  ", _shortened(failure.message))
        terminal.line()


def _next(terminal: Terminal) -> None:
    terminal.line((_NEXT, Style.DIM))


def _unknown_request(terminal: Terminal, remedy: str) -> None:
    note = f"With no request, only what is suspect in itself is flagged. Give one with {remedy}."
    terminal.line((note, Style.DIM))


def _findings(terminal: Terminal, findings: Sequence[Entry]) -> None:
    """Past the few that a person reads, each change to review gets one line."""
    in_full = max(sum(entry.is_alarm for entry in findings), READ_IN_FULL)
    show_entries(terminal, findings[:in_full])
    for entry in findings[in_full:]:
        where = f"  {place(entry)}  id {entry.id}", Style.DIM
        terminal.line((wording.label(entry), _COLOURS[entry.severity]), "  ", entry.message, where)
    if findings[in_full:]:
        terminal.line()


def show_entries(
    terminal: Terminal,
    entries: Sequence[Entry],
    state: Piece | None = None,
    *,
    has_ids: bool = True,
) -> None:
    for entry in entries:
        label = wording.label(entry)
        terminal.line(state or (label, _COLOURS[entry.severity]), "  ", (entry.message, Style.BOLD))
        terminal.line(f"  {place(entry)}", (f"  id {entry.id}" * has_ids, Style.DIM))
        _excerpts(terminal, entry.old, entry.new)
        if entry.suggestion:
            terminal.line((f"  {wording.SUGGESTION}", Style.DIM))
            for line in wording.lines_of(entry.suggestion):
                terminal.line(("  > ", Style.BLUE), line)
        manual = "" if entry.revertible or not has_ids else " (cannot be reverted automatically)"
        terminal.line((f"  {entry.reason}{manual}", Style.DIM))
        terminal.line()


def _excerpts(terminal: Terminal, old: str, new: str) -> None:
    sides = [wording.lines_of(text) for text in (old, new)]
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
    return wording.shortened(text, LINE_WIDTH)


def _unchecked(terminal: Terminal, files: Sequence[Unchecked]) -> None:
    for file in files:
        terminal.line(("not checked", Style.YELLOW), f"  {file.path}: {file.reason}")


def _summary(terminal: Terminal, report: Report, checks: Sequence[Status] = ()) -> None:
    _unchecked(terminal, report.unchecked)
    counts = wording.verdict_counts(report)
    if any(entry.is_alarm for entry in report.findings):
        terminal.line((counts, Style.YELLOW), f"; {percent(report.integrity)} intact")
    elif report.unchecked or checks:
        terminal.line((counts, Style.YELLOW))
    else:
        terminal.line((counts, Style.BLUE if report.findings else Style.GREEN))
    if checks:
        terminal.line(*_listed(checks))
