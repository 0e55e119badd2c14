"""The words and figures that all formats share, so that they cannot disagree."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from undrift.engine.formats.paths import is_office
from undrift.engine.report.integrity import Tally, percent
from undrift.engine.report.model import Entry, Report, Severity, Side
from undrift.reporting.model import History, Request, Step
from undrift.reporting.plain import count
from undrift.workspace.views import CheckFailure, CheckState, CheckView, Review, ReviewState

SUGGESTION = "The revert writes this, with words of the reviewer's own:"

NO_SCORE = "no score"
UNKNOWN_REQUEST = "(request unknown)"


class Tone(StrEnum):
    BAD = "bad"
    WARN = "warn"
    NOTE = "note"
    GOOD = "good"


class Status(NamedTuple):
    text: str
    tone: Tone


def nothing_yet(history: History) -> str:
    return f"There is no {history.terms.step} yet, so nothing was checked."


def title(history: History, step: Step) -> str:
    return f"{history.terms.step.capitalize()} {step.number}"


def headline(history: History) -> tuple[str, str]:
    """The history's figure, and the words that follow it."""
    scored = sum(step.running is not None for step in history.steps)
    if history.integrity is None:
        return NO_SCORE.capitalize(), f"after {count(len(history.steps), history.terms.step)}"
    return percent(history.integrity), f"intact after {count(scored, history.terms.step)}"


def figure(integrity: float | None) -> str:
    return NO_SCORE if integrity is None else percent(integrity)


def shares(tally: Tally) -> tuple[str, str]:
    """What was deleted and what was corrupted. With the integrity, they add up to 100%."""
    lost = 1000 - round(float(percent(tally.integrity)[:-1]) * 10)
    deleted = round(lost * tally.deleted / max(tally.deleted + tally.corrupted, 1))
    return _share(deleted, tally.deleted), _share(lost - deleted, tally.corrupted)


def figure_names(history: History) -> list[str]:
    """The headings of `figures`."""
    terms = history.terms
    return [*([terms.own] if terms.own else []), terms.running, "Deleted", "Corrupted"]


def figures(history: History, step: Step) -> list[str]:
    tally = step.tally
    own = [percent(tally.integrity) if tally else "–"] if history.terms.own else []
    return [*own, figure(step.running), *(shares(tally) if tally else "––")]


def damaged_files(history: History) -> list[tuple[str, Tally]]:
    """The files that lost content, worst first."""
    damaged = [(path, tally) for path, tally in history.files.items() if tally.integrity < 1]
    return sorted(damaged, key=lambda pair: pair[1].integrity)


def overview(history: History) -> list[Status]:
    """All that speaks against the history as a whole, or that nothing does."""
    steps, noun = history.steps, history.terms.step
    counts = [
        (_alarms(history.findings), "unrequested change", "", Tone.WARN),
        (len(history.findings) - _alarms(history.findings), "change", " to review", Tone.NOTE),
        (sum(step.is_critical for step in steps), f"critical {noun}", "", Tone.BAD),
        (sum(step.running is None for step in steps), noun, f" with {NO_SCORE}", Tone.BAD),
        (sum(_alarms(step.archived) for step in steps), "archived finding", "", Tone.NOTE),
        (len(history.unchecked), "file", " not checked", Tone.WARN),
        (sum(step.is_open for step in steps), noun, " still open", Tone.NOTE),
    ]
    found = [Status(count(n, name) + rest, tone) for n, name, rest, tone in counts if n]
    found += check_counts([check for step in steps for check in unsettled_checks(step)])
    return found or [_last_word(history.integrity == 1, "nothing to review")]


def statuses(step: Step) -> list[Status]:
    """All that speaks against one step, or that nothing does."""
    alarms = _alarms(step.findings)
    candidates = [
        (step.is_critical, "critical", Tone.BAD),
        (step.running is None, "did not finish", Tone.BAD),
        (step.is_rewound, "rewound", Tone.NOTE),
        (step.is_open, "still open", Tone.NOTE),
        (alarms, f"{alarms} unrequested", Tone.WARN),
        (others := len(step.findings) - alarms, f"{others} to review", Tone.NOTE),
        (step.archived, f"{len(step.archived)} archived", Tone.NOTE),
        (step.unchecked, f"{count(len(step.unchecked), 'file')} not checked", Tone.WARN),
    ]
    found = [Status(text, tone) for holds, text, tone in candidates if holds]
    found += check_counts(unsettled_checks(step))
    return found or [
        _last_word(all(t.integrity == 1 for t in step.files.values()), "nothing to review")
    ]


def unsettled_checks(step: Step) -> list[CheckView]:
    """The checks that did not pass, unless the work that they ran on is gone."""
    checks = () if step.is_rewound else step.checks
    return [check for check in checks if check.state != CheckState.PASSED]


def check_status(check: CheckView) -> Status:
    text, tone = {
        CheckState.PASSED: ("no new failures", Tone.GOOD),
        CheckState.FAILED: (
            count(len(check.failures), "new failure") if check.failures else "failed",
            Tone.BAD,
        ),
        CheckState.RUNNING: ("still running", Tone.NOTE),
        CheckState.UNAPPROVED: (
            "not run, since it is not approved: see `undrift checks`",
            Tone.WARN,
        ),
        CheckState.UNKNOWN: ("no result", Tone.WARN),
    }[check.state]
    return Status(f"{text} ({check.note})" if check.note else text, tone)


def failure_place(failure: CheckFailure) -> str:
    return ":".join(str(part) for part in (failure.path, failure.line) if part)


def place(entry: Entry) -> str:
    spans = [span for span in entry.spans if span.side == Side.AFTER] or entry.spans
    if not spans:
        return ""
    more = f" (and {count(len(spans) - 1, 'more place')})" if len(spans) > 1 else ""
    # An Office file has no lines to go to. The message names the cell or the clause.
    line = "" if is_office(spans[0].path) else f":{spans[0].first_line}"
    return f"{spans[0].path}{line}{more}"


def label(entry: Entry) -> str:
    if entry.severity is Severity.INFO:
        return "to review"
    return entry.severity.value if entry.severity else "requested"


def verdict_counts(report: Report) -> str:
    """ "2 unrequested, 3 to review". It claims no more than is known."""
    alarms = _alarms(report.findings)
    counts = {
        "unrequested": alarms,
        "to review": len(report.findings) - alarms,
        "requested": len(report.explained),
        "not checked": len(report.unchecked),
    }
    return (
        ", ".join(f"{n:,} {verdict}" for verdict, n in counts.items() if n) or "Nothing to review"
    )


def gist(requests: Sequence[Request], length: int) -> str:
    """The first request on one line."""
    text = requests[0].text if requests else None
    return shortened(" ".join((text or "").split()), length) or UNKNOWN_REQUEST


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def lines_of(excerpt: str) -> list[str]:
    return excerpt.removesuffix("\n").split("\n") if excerpt else []


def quoted_parts(message: str) -> list[tuple[str, bool]]:
    """A message cut at its backticks, with whether each part was between them."""
    parts = re.split("`([^`]+)`", message)
    return [(part, bool(index % 2)) for index, part in enumerate(parts) if part]


def _last_word(is_intact: bool, praise: str) -> Status:
    return Status(praise, Tone.GOOD) if is_intact else Status("not intact", Tone.WARN)


def _share(tenths: int, characters: int) -> str:
    return "<0.1%" if characters and not tenths else f"{tenths / 10:g}%"


def _alarms(entries: Sequence[Entry]) -> int:
    return sum(entry.is_alarm for entry in entries)


def check_counts(checks: Sequence[CheckView]) -> list[Status]:
    """A check that says the same of many steps counts once."""
    states = [state for _, state in {(check.name, check.state) for check in checks}]
    outcomes = {
        CheckState.FAILED: ("failed", Tone.BAD),
        CheckState.UNKNOWN: ("with no result", Tone.WARN),
        CheckState.UNAPPROVED: ("not approved", Tone.WARN),
        CheckState.RUNNING: ("running", Tone.NOTE),
    }
    return [
        Status(f"{count(states.count(state), 'check')} {text}", tone)
        for state, (text, tone) in outcomes.items()
        if state in states
    ]


def review_status(turn: int, review: Review) -> str:
    """How the review of a turn, by its number, stands."""
    but = review.note and f", but {review.note}"
    return {
        ReviewState.RUNNING: f"Reviewing turn {turn} with {review.reviewer}.",
        ReviewState.DONE: f"Turn {turn} was reviewed by {review.reviewer}{but}.",
        ReviewState.SKIPPED: f"The reviewer was not asked about turn {turn}: {review.note}.",
        ReviewState.FAILED: (
            f"Turn {turn} was not reviewed by {review.reviewer}: {review.note}. {review.remedy}"
        ),
    }[review.state]
