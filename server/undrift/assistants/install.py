"""Adds undrift's hooks to an assistant's settings, and leaves all else in them as it is."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from undrift.assistants.adapter import Adapter
from undrift.workspace import git, location
from undrift.workspace.terms import WorkspaceError


def user_settings(adapter: Adapter) -> Path:
    usual = Path.home() / adapter.user_settings
    moved = os.environ.get(adapter.home_variable)
    return Path(moved, usual.name) if moved else usual


def hook_command(adapter: Adapter) -> str:
    """Names this very installation, and is harmless once that is gone."""
    script = shutil.which("undrift", path=os.path.dirname(sys.executable))
    # -P keeps the workspace's own modules from shadowing Python's.
    program = [
        Path(script or sys.executable).as_posix(),
        *([] if script else ["-P", "-m", "undrift"]),
    ]
    return f"{shlex.join([*program, 'hook', adapter.name])} 2>/dev/null || true"


def install(adapter: Adapter, path: Path) -> bool:
    """Whether the settings file had to change."""
    path = Path(os.path.realpath(path))
    try:
        text = path.read_text("utf-8-sig") if path.exists() else ""
        settings = json.loads(text.strip() or "{}")
        for event in adapter.events:
            _add_hook(settings.setdefault("hooks", {}).setdefault(event, []), adapter)
    except ValueError as error:
        raise WorkspaceError(f"{path} is not valid JSON, and was left alone: {error}") from error
    except (AttributeError, TypeError) as error:
        message = f"{path} is not laid out as {adapter.title} expects, and was left alone"
        raise WorkspaceError(message) from error
    if text.strip() and settings == json.loads(text):
        return False
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    _replace(path, json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False))
    return True


def keep_out_of_git(root: Path, path: str) -> Path | None:
    """Have git ignore a personal file. Returns the file of rules, if it needed one."""
    if not location.is_repository(root) or git.is_known(root, path):
        return None
    rules = git.exclude_file(root)
    rules.parent.mkdir(exist_ok=True)
    with rules.open("a", encoding="utf-8") as file:
        file.write(f"\n/{path}\n")
    return rules


def _add_hook(groups: list[Any], adapter: Adapter) -> None:
    command = hook_command(adapter)
    is_ours = re.compile(rf"undrift\S* hook {re.escape(adapter.name)}\b").search
    hooks = (hook for group in groups for hook in group.get("hooks", ()))
    ours = [hook for hook in hooks if is_ours(hook.get("command", ""))]
    for hook in ours:
        hook["command"] = command
    if not ours:
        groups.append(
            {"hooks": [{"type": "command", "command": command, "timeout": adapter.timeout}]}
        )


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary.touch(0o600)  # Settings can hold keys.
        temporary.write_text(text + "\n", "utf-8", "backslashreplace")
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
