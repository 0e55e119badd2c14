"""Histories to render, with the engine's own findings in them."""

from dataclasses import replace

import undrift
from tests.workspace.project import DRIFT, FIXED, PRICING, REQUEST
from undrift.engine.report.integrity import Tally
from undrift.engine.report.model import Span, Unchecked
from undrift.engine.report.patch import Patch
from undrift.reporting.model import SESSION, History, Request, Step, Terms
from undrift.workspace.views import CheckFailure, CheckState, CheckView

REVIEW = undrift.review(
    {"pricing.py": PRICING.encode()}, {"pricing.py": FIXED.replace(*DRIFT).encode()}, REQUEST
)
(FINDING,) = REVIEW.findings
FAILURE = CheckFailure("F821 Undefined name `rate`", "pricing.py", 12)
CHECKS = (
    CheckView("lint", "ruff check", CheckState.FAILED, (FAILURE,)),
    CheckView("types", "mypy", CheckState.UNAPPROVED),
    CheckView("tests", "pytest", CheckState.UNKNOWN, note="stopped after 60 seconds"),
    CheckView("build", "make", CheckState.RUNNING),
    CheckView("format", "ruff format --check", CheckState.PASSED),
)


def turn(number, deleted=0, corrupted=0, **fields):
    """The losses are in thousandths of the content."""
    tally = Tally(10_000, 10 * deleted, 10 * corrupted)
    usual = {
        "requests": (Request(REQUEST),),
        "running": tally.integrity,
        "files": {"pricing.py": tally},
        "is_critical": tally.is_critical,
        "findings": (FINDING,) if deleted or corrupted else (),
    }
    return Step(number, number, **{**usual, **fields})


def session(*steps):
    integrity = steps[-1].running if steps else 1
    return History(
        "Session report",
        "shop",
        SESSION,
        steps,
        integrity,
        {"pricing.py": Tally(1000, round(1000 * (1 - integrity)))},
        findings=tuple(entry for step in steps for entry in step.findings),
        unchecked=tuple(file for step in steps for file in step.unchecked),
        can_revert=True,
    )


def chain(length):
    """Turn 3 is critical, and so is every fiftieth after it."""
    return session(
        *(
            turn(n, 240 * (n % 50 == 3), 30 * (n % 7 == 1), running=1 - 0.3 * n / length)
            for n in range(1, length + 1)
        )
    )


def varied():
    """One turn of each kind."""
    manual = replace(FINDING, id="manual", patch=Patch(()))
    return session(
        turn(1, explained=REVIEW.explained, requests=(Request("Make it faster.\n" * 20),)),
        turn(2, 150, 40, findings=(FINDING, manual), checks=CHECKS),
        turn(3, 0, 30, findings=(), archived=(FINDING,), running=0.81),
        turn(4, is_rewound=True, running=0.81),
        turn(5, unchecked=(Unchecked("logo.png", "binary file"),), running=0.81),
        turn(6, is_open=True, requests=(Request(None),), running=0.81),
    )


def round_trips():
    terms = Terms("round trip", "Interactions (k)", "RS@k", None, "What came back.")
    requests = Request("Split it by year", "Forward"), Request("Join the years", "Inverse")
    steps = (
        turn(1, 0, 20, requests=requests),
        turn(2, requests=requests, running=None, files={}, notes=("It timed out.",)),
        turn(3, 300, 50, requests=requests),
    )
    return replace(
        session(*(replace(step, position=2 * step.number) for step in steps)),
        title="Relay report",
        terms=terms,
        can_revert=False,
        facts=(("Command", "assistant --yes"),),
    )


def filled_with(text):
    """A history with `text` in every place that holds something of a user's."""
    span = Span(text, FINDING.spans[-1].side, 1, 1)
    entry = replace(FINDING, message=text, reason=text, spans=(span,), old=text, new=f"{text}!")
    step = turn(
        1,
        200,
        requests=(Request(text),),
        files={text: Tally(1000, 200)},
        findings=(entry,),
        archived=(entry,),
        explained=(replace(entry, severity=None),),
        unchecked=(Unchecked(text, text),),
        checks=(CheckView(text, text, CheckState.FAILED, (CheckFailure(text, text, 1),), text),),
        notes=(text,),
    )
    return replace(session(step), subject=text, files=step.files, facts=(("Command", text),))
