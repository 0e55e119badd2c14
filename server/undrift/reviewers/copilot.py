"""GitHub Copilot CLI, with the user's login. https://docs.github.com/copilot/reference"""

from __future__ import annotations

import os
import shutil
import uuid
from pathlib import Path

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice

# An empty list of tools would allow them all, so it holds a name that no tool has.
_COMMAND = (
    *("copilot", "--silent", "--no-ask-user", "--available-tools=none", "--disable-builtin-mcps"),
    *("--no-custom-instructions", "--no-auto-update", "--no-remote-export", "--log-level=none"),
)


def ask(question: str, choice: Choice) -> str:
    session = str(uuid.uuid4())
    command = [*_COMMAND, f"--session-id={session}", *programs.model_flag(choice)]
    try:
        return programs.run(command, question, choice, "Run `copilot login`.")
    finally:
        # It has no flag against saving the session.
        home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
        shutil.rmtree(home / "session-state" / session, ignore_errors=True)
