"""The reviewers by name, and what a user agrees to in choosing one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from undrift.executables import find_program
from undrift.reviewers import claude_code, codex, command, copilot, gemini_cli, openai_api
from undrift.reviewers.settings import EDITOR, Choice, title
from undrift.workspace.errors import ReviewerError, WorkspaceError


class Reviewer(NamedTuple):
    recipient: str  # who gets the text
    ask: Callable[[str, Choice], str]
    program: str = ""


def _outside_the_editor(_question: str, _choice: Choice) -> str:
    remedy = "Review the turn in VS Code, or name another reviewer with `--with`."
    raise ReviewerError("only VS Code can reach it", remedy)


REVIEWERS = {
    "claude-code": Reviewer(
        "Anthropic, or the provider that you set in it", claude_code.ask, "claude"
    ),
    "codex": Reviewer("OpenAI, or the provider that you set in it", codex.ask, "codex"),
    "gemini-cli": Reviewer("Google", gemini_cli.ask, "gemini"),
    "copilot": Reviewer("GitHub and its model providers", copilot.ask, "copilot"),
    EDITOR: Reviewer("its provider, such as GitHub Copilot", _outside_the_editor),
    "openai": Reviewer("{url}", openai_api.ask),
    "command": Reviewer("`{command}` and wherever that sends it", command.ask),
}


def installed() -> list[str]:
    return [name for name, each in REVIEWERS.items() if each.program and find_program(each.program)]


def checked(choice: Choice) -> Choice:
    """Raises `WorkspaceError` if it lacks something."""
    if choice.use not in REVIEWERS:
        raise WorkspaceError(f"the reviewer must be one of {', '.join(REVIEWERS)}")
    if choice.use == "command" and not choice.command.strip():
        raise WorkspaceError("the reviewer `command` needs a command: give it with --command")
    if choice.use == "openai" and not _is_address(choice.url):
        example = "--url http://localhost:11434/v1"
        raise WorkspaceError(f"the reviewer `openai` needs an http or https address, as {example}")
    return choice


def ask(question: str, choice: Choice) -> str:
    """The answer. Raises `ReviewerError` if there is none."""
    return REVIEWERS[checked(choice).use].ask(question, choice)


def terms(choice: Choice) -> str:
    """What is sent, to whom, and at whose cost."""
    recipient = REVIEWERS[choice.use].recipient.format(**choice._asdict())
    return (
        "A review sends your prompts, the turn's diff, the project's written rules, and any files "
        "that a conversion, summary or translation seems made from, with secrets masked. "
        f"It goes through {title(choice)} to {recipient}, and uses your quota there."
    )


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
