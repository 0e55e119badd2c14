"""Claude Code, with the user's login. https://code.claude.com/docs/en/cli-reference"""

from __future__ import annotations

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice

_LOGIN = "Start `claude`, and type /login."
# `--bare` would ignore a subscription's login. `--safe-mode` keeps it, and drops all the same.
_COMMAND = (
    *("claude", "--print", "--safe-mode", "--no-session-persistence"),
    *("--tools=", "--strict-mcp-config", f"--system-prompt={programs.ROLE}"),
)
# By default it tries for minutes, and an expired login would look like a timeout.
_VARIABLES = {"CLAUDE_CODE_MAX_RETRIES": "2"}


def ask(question: str, choice: Choice) -> str:
    command = [*_COMMAND, *programs.model_flag(choice)]
    return programs.without_mentions(
        lambda text: programs.run(command, text, choice, _LOGIN, _VARIABLES), question
    )
