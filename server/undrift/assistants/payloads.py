"""Reads hook payloads. The assistants' dialects differ in spelling more than in sense."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from undrift.assistants.adapter import Adapter, Payload

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_SNAKE_CASE = {code: f"_{chr(code).lower()}" for code in range(ord("A"), ord("Z") + 1)}
_AGENT_TASKS = ("subagent", "workflow", "teammate")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"

# Copilot's camelCase payloads do not name their event. The first of these fields tells it.
_TELLING_FIELDS = {
    "agent_name": "subagentStop",
    "tool_result": "postToolUse",
    "tool_name": "preToolUse",
    "stop_reason": "agentStop",
    "prompt": "userPromptSubmitted",
    "source": "sessionStart",
    "reason": "sessionEnd",
}


def parse(data: bytes) -> Payload:
    try:
        fields = json.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the payload is not JSON: {error}") from error
    if not isinstance(fields, dict):
        raise ValueError("the payload is not a JSON object")
    return {key.translate(_SNAKE_CASE): value for key, value in fields.items()}


def text(fields: object, *names: str) -> str:
    """The first of these fields that holds text."""
    values = (fields.get(name) for name in names) if isinstance(fields, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def event_name(payload: Payload, adapter: Adapter) -> str:
    told = (event for field, event in _TELLING_FIELDS.items() if field in payload)
    name = text(payload, "hook_event_name") or next(told, "")
    if not name:
        raise ValueError("the payload names no event")
    return adapter.aliases.get(name, name)


def folders(payload: Payload) -> list[Path]:
    """Where the assistant works. Cursor may have several roots open."""
    roots = [root for root in _items(payload.get("workspace_roots")) if isinstance(root, str)]
    return [_path(name).absolute() for name in roots or [text(payload, "cwd")]]


def session(payload: Payload) -> str:
    """The conversation. A subagent belongs to its parent's."""
    return text(payload, "parent_agent_id", "conversation_id", "session_id")


def with_parent(payload: Payload, adapter: Adapter) -> Payload:
    """Marks a subagent's payload, where only the assistant's log tells."""
    if not adapter.parent_in_log:
        return payload
    from undrift.assistants.logs import first_record

    start = first_record(Path(text(payload, "transcript_path")))
    return {**payload, "parent_agent_id": text(start, adapter.parent_in_log)}


def is_subagent(payload: Payload) -> bool:
    return bool(text(payload, "parent_agent_id", "agent_id"))


def has_running_subagent(payload: Payload) -> bool:
    # A background shell does not count: a development server would keep the turn open for good.
    tasks = _items(payload.get("background_tasks"))
    return any(_is_agents(task) and text(task, "status") == "running" for task in tasks)


def is_continuation(payload: Payload) -> bool:
    """Whether a stop event follows work that a stop hook asked for."""
    return bool(payload.get("stop_hook_active") or payload.get("loop_count"))


def was_cut_short(payload: Payload) -> bool:
    return text(payload, "status") in ("aborted", "error")


def paths(payload: Payload) -> list[Path]:
    """The files that a tool call names. A shell command names none."""
    base = folders(payload)[0] / _path(text(payload, "cwd"))
    names = (text(payload, "file_path"), *_named_files(_arguments(payload)))
    return [base / _path(name) for name in dict.fromkeys(names) if name and "\0" not in name]


def approved_plan(payload: Payload) -> str:
    """The plan that the user has just accepted, if this is the end of a plan tool's call."""
    tool, response = text(payload, "tool_name"), payload.get("tool_response")
    if tool == "ExitPlanMode" and "error" not in payload:
        # The response has the plan as the user edited it. A refusal fires no event.
        return text(response, "plan") or text(_arguments(payload), "plan")
    verdict, _, file = text(response, "returnDisplay").partition(": ")
    if (tool, verdict) != ("exit_plan_mode", "Plan approved"):
        return ""
    from undrift.assistants.logs import tail

    return tail(Path(file))


def _path(name: str) -> Path:
    # Cursor writes `/c:/project`.
    is_uri_path = sys.platform == "win32" and name[:1] == "/" and name[2:3] == ":"
    return Path(name[1:] if is_uri_path else name)


def _is_agents(task: object) -> bool:
    """Qwen Code lists only agents, and gives them no `type`."""
    kind = text(task, "type")
    return kind in _AGENT_TASKS if kind else bool(text(task, "agent_type"))


def _arguments(payload: Payload) -> object:
    arguments = payload.get("tool_input", payload.get("tool_args"))
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            return json.loads(arguments)
    return arguments


def _named_files(arguments: object) -> Iterator[str]:
    patch = arguments if isinstance(arguments, str) else text(arguments, *_PATCH_KEYS)
    yield from re.findall(_PATCHED_FILE, patch) if "*** " in patch else ()
    yield text(arguments, *_PATH_KEYS)
    for edit in _items(arguments.get("replacements")) if isinstance(arguments, dict) else ():
        yield text(edit, *_PATH_KEYS)


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
