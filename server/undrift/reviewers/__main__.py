"""The background process for a review that has begun: `python -m undrift.reviewers TURN ROOT`."""

import sys
from pathlib import Path

from undrift.reviewers import background, catalog
from undrift.workspace.errors import ReviewerError
from undrift.workspace.workspace import Workspace, processes


def _ask(question: str) -> str:
    """Consent is looked up for each question, since the user may withdraw it at any time."""
    if not (choice := background.agreed()):
        raise ReviewerError("it was switched off", "`undrift review` asks it all the same.")
    return catalog.ask(question, choice)


with processes.exiting_on_signals(), Workspace(Path(sys.argv[2])) as workspace:
    agreed = background.agreed()
    workspace.reviewing().run(int(sys.argv[1]), _ask, agreed.timeout if agreed else 0)
