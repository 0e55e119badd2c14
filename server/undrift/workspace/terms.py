"""The words that the workspace shares with its callers. Hooks load this, so it stays light."""

from collections.abc import Callable
from enum import Enum, StrEnum
from pathlib import Path

# Given a workspace's root and a `time.time()`, what the user has asked since then, if anything.
RequestFinder = Callable[[Path, float], str | None]


class WorkspaceError(Exception):
    """Something could not be done. The message is written for the user."""


class Refused(WorkspaceError):
    """A revert, keep or undo was turned down, and nothing was changed."""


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


class Conflict(Refused):
    """A later edit stands in the way."""
