"""Gemini CLI, with the user's login. https://geminicli.com/docs/cli/headless"""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice

_LOGIN = "Start `gemini`, and type /auth."
# A denied tool is hidden from the model. No extension or server has the name `none`.
_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_COMMAND = ("gemini", "--skip-trust", "--extensions=none", "--allowed-mcp-server-names=none")


def ask(question: str, choice: Choice) -> str:
    with tempfile.TemporaryDirectory() as folder:
        policy, role = Path(folder, "deny.toml"), Path(folder, "role.md")
        policy.write_text(_POLICY)
        role.write_text(programs.ROLE)
        command = [*_COMMAND, f"--policy={policy}", *programs.model_flag(choice)]
        # It writes error reports, which quote the question, to the temporary folder.
        variables = {"GEMINI_SYSTEM_MD": str(role), "TMPDIR": folder, "TEMP": folder}
        try:
            return programs.without_mentions(
                lambda text: programs.run(command, text, choice, _LOGIN, variables), question
            )
        finally:
            _remove_sessions()


def _remove_sessions() -> None:
    """It has no flag against saving one, and files them under the name of the folder it ran in."""
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    shutil.rmtree(home / "tmp" / programs.empty_folder().name / "chats", ignore_errors=True)
