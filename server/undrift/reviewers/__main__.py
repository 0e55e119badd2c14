"""Carries out a review that has begun: `python -m undrift.reviewers TURN[:REVIEWER] ROOT`.

With a reviewer's name, the user has asked for this one review.
"""

import sys
from pathlib import Path

from undrift.reviewers import background, catalog, settings
from undrift.reviewers.settings import Choice
from undrift.workspace.errors import ReviewerError
from undrift.workspace.workspace import Workspace, processes

turn, _, use = sys.argv[1].partition(":")


def _choice() -> Choice | None:
    return settings.choice_of(use) if use else background.agreed()


def _ask(question: str) -> str:
    """Consent is looked up for each question, since the user may withdraw it at any time."""
    if not (choice := _choice()):
        raise ReviewerError("it was switched off", "`undrift review` asks it all the same.")
    return catalog.ask(question, choice)


with processes.exiting_on_signals(), Workspace(Path(sys.argv[2])) as workspace:
    workspace.reviewing().run(int(turn), _ask, (_choice() or Choice()).timeout)
