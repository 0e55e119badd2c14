"""Starts the reviews that are due, if the user has agreed to them. Hooks load this."""

from __future__ import annotations

from contextlib import suppress

from undrift.reviewers import settings
from undrift.reviewers.settings import EDITOR, Choice
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import Recorder, background


def agreed() -> Choice | None:
    """A faulty settings file counts as off here, and `undrift doctor` names the fault."""
    with suppress(WorkspaceError):
        if (choice := settings.load()).enabled:
            return choice
    return None


def begin_due(workspace: Recorder, choice: Choice) -> list[int]:
    """Turns that ended before the user agreed are not sent."""
    return workspace.reviews.begin_due(settings.file().stat().st_mtime, settings.title(choice))


def start(workspace: Recorder) -> None:
    """This never waits. The editor's model is the language server's to ask."""
    if (choice := agreed()) and choice.use != EDITOR:
        for turn in begin_due(workspace, choice):
            background.start(str(turn), workspace.root, module="undrift.reviewers")


def start_once(workspace: Recorder, turn: int, use: str) -> None:
    """Carry out a review that the user has asked for, and that has begun."""
    background.start(f"{turn}:{use}", workspace.root, module="undrift.reviewers")
