"""The user's own choice of a reviewer. No workspace has a say in it. Hooks load this."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from undrift.workspace.errors import WorkspaceError

# It is set for every program that is asked, and makes undrift's hooks in it do nothing.
NESTED_VARIABLE = "UNDRIFT_NESTED"
# The reviewer that only VS Code can reach.
EDITOR = "vscode"
MAX_SECONDS = 3600

_TITLES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini-cli": "Gemini CLI",
    "copilot": "Copilot CLI",
    EDITOR: "VS Code's language model",
    "openai": "your model server",
    "command": "your command",
}


class Choice(NamedTuple):
    """The keys of the settings file."""

    enabled: bool = False
    use: str = ""
    model: str = ""
    url: str = ""
    key_variable: str = ""  # the environment variable that holds the key for `url`
    command: str = ""
    timeout: int = 180  # seconds for one question


def title(choice: Choice) -> str:
    name = _TITLES.get(choice.use, "the reviewer")
    return f"{name} ({choice.model})" if choice.model else name


def file() -> Path:
    folder = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", "")
    base = folder if os.path.isabs(folder) else os.path.expanduser("~/.config")
    return Path(base, "undrift", "reviewer.toml")


def load() -> Choice:
    """Off, until the user has said otherwise. Raises `WorkspaceError` for a faulty file."""
    if not file().exists():
        return Choice()
    import tomllib

    try:
        return parse(tomllib.loads(file().read_text("utf-8-sig")))
    except (OSError, ValueError, WorkspaceError) as error:
        raise WorkspaceError(f"{file()}: {error}") from error


def choice_of(use: str) -> Choice:
    """That reviewer, with its saved model and address if it is the saved one."""
    return saved if (saved := load()).use == use else Choice(use=use)


def save(choice: Choice) -> None:
    changed = (item for item in choice._asdict().items() if item[1] != getattr(Choice(), item[0]))
    fields = {"enabled": choice.enabled, **dict(changed)}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    data = "".join(lines).encode()
    file().parent.mkdir(parents=True, exist_ok=True)
    file().touch(0o600)
    file().write_bytes(data)


def parse(table: dict[str, Any]) -> Choice:
    for key, value in table.items():
        if key not in Choice._fields:
            raise WorkspaceError(f"`{key}` is not a setting")
        kind = type(getattr(Choice(), key))
        if type(value) is not kind:
            wanted = {bool: "true or false", str: "a string", int: "a whole number"}[kind]
            raise WorkspaceError(f"`{key}` must be {wanted}")
    choice = Choice(**table)
    if not 0 < choice.timeout <= MAX_SECONDS:
        raise WorkspaceError(f"`timeout` must be from 1 to {MAX_SECONDS} seconds")
    return choice
