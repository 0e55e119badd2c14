"""The reviewer's part in the hooks: waiting for it, and telling of what it found later."""

from __future__ import annotations

import time

from undrift.assistants.adapter import PREFIX
from undrift.reviewers import background
from undrift.reviewers.settings import EDITOR
from undrift.workspace.hooks import Recorder, ReviewState

# Counted from the hook's start. A hook has 30 seconds, and needs some of them afterwards.
WAIT_SECONDS = 20
# The language server begins a review by the editor's model in this time, if it is running.
_EDITOR_SECONDS = 2


def wait_for(workspace: Recorder, turn: int, hook_started: float) -> bool:
    """Whether the turn's review is done. The caller then tells of its findings."""
    if not (choice := background.agreed()):
        return False
    background.start(workspace)
    if choice.use == EDITOR and turn not in workspace.reviews.by_turn():
        time.sleep(_EDITOR_SECONDS)
    workspace.reviews.wait(turn, hook_started + WAIT_SECONDS - time.monotonic())
    review = workspace.reviews.by_turn().get(turn)
    if review is None or review.state != ReviewState.DONE:
        return False
    workspace.reviews.take_news(turn)
    return True


def news(recorder: Recorder) -> str | None:
    """What reviews have found since the user was last told. Only then is the engine loaded."""
    if not (turns := recorder.reviews.take_news()):
        return None
    from undrift.assistants import readback
    from undrift.reporting.wording import review_status
    from undrift.workspace.workspace import Workspace, is_reviewers

    lines = []
    with Workspace(recorder.root) as workspace:
        for turn in (turn for turn in workspace.view().turns if turn.id in turns):
            if found := list(filter(is_reviewers, turn.findings)):
                lines.append(readback.late_findings(turn.number, found))
            if turn.review and turn.review.state == ReviewState.FAILED:
                lines.append(review_status(turn.number, turn.review))
    return PREFIX + " ".join(lines) if lines else None
