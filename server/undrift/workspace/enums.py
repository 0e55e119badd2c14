"""Who made an edit, what started a turn, and the like. Hooks load this, so it stays light."""

from enum import Enum, StrEnum
from typing import NamedTuple


class Author(StrEnum):
    ASSISTANT = "assistant"
    USER = "user"
    UNKNOWN = "unknown"


class Origin(StrEnum):
    """What started a turn."""

    HOOK = "hook"
    CLI = "cli"
    RUN = "run"
    EDITOR = "editor"
    WRITE = "write"  # a write from outside the editor while no turn was open


class NoText(Enum):
    """Why a snapshot has no text for a file."""

    ABSENT = "absent"
    BINARY = "binary"
    UNCOPIED = "uncopied"  # ignored, too large, unreadable or a link


class CheckState(StrEnum):
    UNAPPROVED = "unapproved"  # nothing ran, since the user has not approved this command
    RUNNING = "running"
    PASSED = "passed"  # nothing fails that did not fail before the turn
    FAILED = "failed"
    UNKNOWN = "unknown"  # it gave no answer, as after a time-out, and `note` says why


class ReviewState(StrEnum):
    """How a turn's review by a model stands."""

    RUNNING = "reviewing"
    DONE = "reviewed"
    SKIPPED = "skipped"  # there was nothing to ask
    FAILED = "failed"


class Review(NamedTuple):
    state: ReviewState
    reviewer: str
    note: str = ""  # why it failed or was skipped, or that it is partial
    remedy: str = ""
