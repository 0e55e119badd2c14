"""Frozen answers of the workspace. Paths are relative to its root, with forward slashes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from undrift.engine.context import Selection
from undrift.engine.judge.history.files import FileState
from undrift.engine.report.integrity import Tally, total
from undrift.engine.report.model import Entry, Report, Span, Unchecked
from undrift.workspace.enums import Author as Author
from undrift.workspace.enums import CheckState as CheckState
from undrift.workspace.enums import NoText as NoText
from undrift.workspace.enums import Origin as Origin
from undrift.workspace.enums import Review as Review
from undrift.workspace.enums import ReviewState as ReviewState

# The path of a notice that is about no one file.
WHOLE_WORKSPACE = "."


@dataclass(frozen=True)
class CheckFailure:
    """A failure that is new since the turn began. Its 1-based line is in the current text."""

    message: str
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class CheckView:
    """What one of the project's own checks says of a turn."""

    name: str
    command: str
    state: CheckState
    failures: tuple[CheckFailure, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class TurnView:
    """One turn. The ids of its entries are unique in the workspace.

    `findings` are the open ones: not kept, and still in the current text. Each has at least one
    after-side span, and those lie in the current text, counted as `engine.text.decode` reads it
    (no byte order mark). Before-side spans lie in `Workspace.text_before(turn.id, path)`.
    """

    id: int
    number: int  # its place in the session from 1, by which users name it
    request: str | None  # with its secrets masked
    origin: Origin
    assistant: str | None
    selection: Selection | None
    started_at: float
    is_open: bool
    ends_at: float | None  # when an open turn ends if nothing more is written, as `time.time()`
    paths: tuple[str, ...]  # the files that it changed
    findings: tuple[Entry, ...]
    archived: tuple[Entry, ...]  # like `findings`, but committed by the user or left for days
    explained: tuple[Entry, ...]
    unchecked: tuple[Unchecked, ...]
    files: Mapping[str, Tally]  # what its open and archived findings took from each file
    is_rewound: bool = False  # the user went back to before it
    checks: tuple[CheckView, ...] = ()
    review: Review | None = None  # by a model
    reading: tuple[str, ...] = ()  # how its request was read
    is_judged: bool = True  # if not, that goes on in the background
    lost: tuple[str, ...] = ()  # the ignored files and folders that it deleted
    unsure: frozenset[str] = frozenset()  # the ids of changes that may not be the assistant's
    kept: tuple[Entry, ...] = ()  # findings, and any of `explained`, that the user has kept

    @property
    def tally(self) -> Tally:
        return total(self.files.values())

    @property
    def integrity(self) -> float:
        return self.tally.integrity

    @property
    def is_critical(self) -> bool:
        return self.tally.is_critical


class DecisionKind(StrEnum):
    REVERT = "revert"
    REWIND = "rewind"
    KEEP = "keep"
    REOPEN = "reopen"


@dataclass(frozen=True)
class Decision:
    """Something that the user did about changes, and can undo."""

    kind: DecisionKind
    number: int  # no two of one kind share it
    made_at: float
    ids: tuple[str, ...]


@dataclass(frozen=True)
class SessionView:
    """The session at one revision of the store."""

    revision: int
    turns: tuple[TurnView, ...]  # oldest first
    absent: frozenset[str]  # paths of open findings whose file does not exist now
    can_undo: bool
    # By a turn's id, the session's integrity with only the open findings up to that turn.
    running_integrity: Mapping[int, float]
    summary: Report = field(repr=False)  # all turns as one report, to read and not to revert

    @property
    def has_failed_checks(self) -> bool:
        return any(check.failures for turn in self.turns for check in turn.checks)

    @property
    def latest_work(self) -> TurnView | None:
        """The latest turn that changed files and is not rewound."""
        return next((t for t in reversed(self.turns) if t.paths and not t.is_rewound), None)

    @property
    def open_turn(self) -> TurnView | None:
        return next((turn for turn in reversed(self.turns) if turn.is_open), None)

    @property
    def findings(self) -> tuple[Entry, ...]:
        return self.summary.findings

    @property
    def archived(self) -> tuple[Entry, ...]:
        return tuple(entry for turn in self.turns for entry in turn.archived)

    @property
    def is_request_unknown(self) -> bool:
        """Whether the latest turn changed files for no known request."""
        return bool(
            self.turns and self.turns[-1] is self.latest_work and not self.turns[-1].request
        )

    @property
    def unchecked(self) -> tuple[Unchecked, ...]:
        return self.summary.unchecked

    @property
    def integrity(self) -> float:
        return self.summary.integrity

    def last_turn_alone(self) -> SessionView:
        """Without the earlier turns. What keeps the whole workspace from being checked stays."""
        if not self.turns:
            return self
        turn = self.turns[-1]
        general = (file for file in self.unchecked if file.path == WHOLE_WORKSPACE)
        summary = replace(
            self.summary,
            findings=turn.findings,
            explained=turn.explained,
            unchecked=tuple(dict.fromkeys((*general, *turn.unchecked))),
            sizes={path: tally.size for path, tally in turn.files.items()},
        )
        return replace(self, turns=(turn,), summary=summary)


@dataclass(frozen=True)
class Replacement:
    """A piece of the current text, and what stood there before the turn. Either may be empty."""

    span: Span
    old: str  # secrets are not masked


@dataclass(frozen=True)
class Located:
    """A change that is in the current text, where its after-side spans lie."""

    entry: Entry
    replacements: tuple[Replacement, ...]


@dataclass(frozen=True)
class DiskWrite:
    """`Workspace.commit` makes this write, if the file is still `old`. None is an absent file."""

    path: str
    old: FileState | None
    new: FileState | None


@dataclass(frozen=True)
class BufferEdit:
    """The editor makes this edit to an unsaved buffer. `new` has the buffer's own line ends."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Plan:
    """A revert, rewind or undo that has been worked out and has changed nothing yet."""

    ids: tuple[str, ...]  # the findings that it reverts, or brings back
    writes: tuple[DiskWrite, ...]
    buffer_edits: tuple[BufferEdit, ...]
    # Why something was left out: by id for "all", and by path for a rewind.
    skipped: Mapping[str, str] = field(default_factory=dict)
    undoes: int | None = None  # the stored revert that an undo takes back
    returns_to: int | None = None  # the turn to judge again, to show what an undo restores
    is_rewind: bool = False
    taken_along: tuple[str, ...] = ()  # what else it has to take back, in a phrase each

    @property
    def paths(self) -> list[str]:
        return sorted({*(w.path for w in self.writes), *(e.path for e in self.buffer_edits)})
