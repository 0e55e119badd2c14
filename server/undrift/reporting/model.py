"""What a report shows: a chain of steps, be they a session's turns or a relay's round trips."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from undrift.engine.report.integrity import Tally, total
from undrift.engine.report.model import Entry, Unchecked, urgency
from undrift.workspace.views import CheckView, SessionView, TurnView


@dataclass(frozen=True)
class Terms:
    """What the parts of one kind of history are called."""

    step: str  # in lower case, such as "round trip". JSON lists the steps under its plural
    axis: str  # what `Step.position` counts, such as "Interactions (k)"
    running: str  # the name of `Step.running`, such as "RS@k"
    own: str | None  # the name of the integrity of `Step.files`. None leaves that curve out
    caption: str  # a sentence or two on how to read the figures


@dataclass(frozen=True)
class Request:
    text: str | None  # None if it is unknown
    label: str = "Request"  # or "Forward" and "Inverse"


@dataclass(frozen=True)
class Step:
    """One turn or round trip. If it failed, `running` is None and `notes` say why."""

    number: int  # from 1
    position: int  # its label on the plot's axis. Steps are evenly spaced
    requests: tuple[Request, ...]
    running: float | None  # the whole history's integrity after this step
    files: Mapping[str, Tally] = field(default_factory=dict)  # deletion against corruption
    is_critical: bool = False
    is_open: bool = False
    is_rewound: bool = False
    findings: tuple[Entry, ...] = ()
    archived: tuple[Entry, ...] = ()
    explained: tuple[Entry, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    checks: tuple[CheckView, ...] = ()
    notes: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)  # more keys for its JSON

    @property
    def tally(self) -> Tally | None:
        """None for a step that has no score."""
        return None if self.running is None else total(self.files.values())


@dataclass(frozen=True)
class History:
    """The input of every renderer. All of its strings are shown as text."""

    title: str
    subject: str  # the workspace's or the task's name
    terms: Terms
    steps: tuple[Step, ...]  # oldest first
    integrity: float | None  # the headline figure. None if nothing has a score
    files: Mapping[str, Tally]  # how the rest of that figure was lost
    findings: tuple[Entry, ...] = ()  # those of the steps' findings that stand at the end
    unchecked: tuple[Unchecked, ...] = ()  # what the headline figure does not cover
    can_revert: bool = False  # whether `undrift revert` knows the ids and `rewind` the steps
    # In an editor, the address that does an action to a `turn`, or to its entry `id`.
    link: Callable[[str, Mapping[str, object]], str] | None = None
    facts: tuple[tuple[str, str], ...] = ()  # labels and values, such as the assistant's command
    extra: Mapping[str, Any] = field(default_factory=dict)  # more keys for its JSON

    @property
    def tally(self) -> Tally | None:
        return None if self.integrity is None else total(self.files.values())


SESSION = Terms(
    step="turn",
    axis="Turn",
    running="Session",
    own="This turn",
    caption=(
        "Integrity is the share of the touched files' original content that is intact, or was "
        "changed on request or kept. A turn is critical if it loses 10 points or more, unless that "
        "is only a few lines."
    ),
)


def from_session(view: SessionView, subject: str = "") -> History:
    """`subject` names the workspace. A report gets passed on, so it should not be a whole path."""
    return History(
        title="Session report",
        subject=subject,
        terms=SESSION,
        steps=tuple(_step(turn, view.running_integrity[turn.id]) for turn in view.turns),
        integrity=view.integrity,
        files=view.summary.files,
        findings=view.findings,
        unchecked=view.unchecked,
        can_revert=True,
    )


def _step(turn: TurnView, running: float) -> Step:
    return Step(
        number=turn.number,
        position=turn.number,
        requests=(Request(turn.request),),
        running=running,
        files=turn.files,
        is_critical=turn.is_critical,
        is_open=turn.is_open,
        is_rewound=turn.is_rewound,
        findings=tuple(sorted(turn.findings, key=urgency)),
        archived=turn.archived,
        explained=turn.explained,
        unchecked=turn.unchecked,
        checks=turn.checks,
        extra={"id": turn.id, "assistant": turn.assistant},
    )
