"""undrift's hooks in the text of an assistant's settings. All else in it stays as it is."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from undrift.assistants import commands, json_text
from undrift.assistants.adapter import FEEDBACK_FLAG, Adapter, Event

EMPTY = "{}\n"


class Hook(NamedTuple):
    event: str
    route: tuple[str | int, ...]
    fields: dict[str, Any]

    @property
    def command(self) -> str:
        return str(self.fields["command"])


def hooks_in(text: str, adapter: Adapter) -> list[Hook]:
    """undrift's hooks. Raises `ValueError` if the text is not settings."""
    found, top = [], _top(adapter)
    for event, entries in _events(text, adapter).items():
        # Older Gemini CLIs keep switches beside the events.
        if event not in adapter.events and not isinstance(entries, list):
            continue
        for index, entry in enumerate(_shaped(entries, list)):
            found.append(Hook(event, (*top, event, index), entry))
            inner = _shaped(entry.get("hooks", []), list) if isinstance(entry, dict) else []
            found += [
                Hook(event, (*top, event, index, "hooks", place), hook)
                for place, hook in enumerate(inner)
            ]
    return [
        hook
        for hook in found
        if isinstance(hook.fields, dict) and commands.runs_hook(hook.fields.get("command"), adapter)
    ]


def has_feedback(hooks: list[Hook]) -> bool:
    return any(FEEDBACK_FLAG in hook.command.split() for hook in hooks)


def preview(adapter: Adapter, runs: commands.Runs) -> str:
    entries, key = _entries(adapter, runs), adapter.setup.events_key
    return json.dumps({key: entries} if key else entries, indent=2, ensure_ascii=False)


def with_hooks(text: str, adapter: Adapter, runs: commands.Runs) -> str:
    present, top = hooks_in(text, adapter), _top(adapter)
    for hook in present:
        for field, value in (runs | _short_timeout(adapter, hook.event)).items():
            if field not in hook.fields:
                text = json_text.append(text, hook.route, value, field)
            elif hook.fields[field] != value:
                text = json_text.replace(text, (*hook.route, field), value)
    for key, value in {**adapter.setup.header, **{key: {} for key in top}}.items():
        if key not in json_text.read(text):
            text = json_text.append(text, (), value, key)
    for event, wanted in _entries(adapter, runs).items():
        if event not in _events(text, adapter):
            text = json_text.append(text, top, wanted, event)
        elif all(hook.event != event for hook in present):
            text = json_text.append(text, (*top, event), wanted[0])
    return text


def without_hooks(text: str, adapter: Adapter) -> str:
    """Also takes out the groups and lists that held nothing else."""
    while hooks := hooks_in(text, adapter):
        route, settings = hooks[-1].route, json_text.read(text)
        while len(route) > 1 and _is_alone(settings, route):
            route = route[:-1]
        text = json_text.remove(text, route)
    return text


def is_blank(text: str, adapter: Adapter) -> bool:
    return "/" not in text and json_text.read(text) in ({}, adapter.setup.header)


def _top(adapter: Adapter) -> tuple[str, ...]:
    return (adapter.setup.events_key,) if adapter.setup.events_key else ()


def _events(text: str, adapter: Adapter) -> dict[str, Any]:
    events: dict[str, Any] = _shaped(json_text.read(text), dict)
    for key in _top(adapter):
        events = _shaped(events.get(key, {}), dict)
    return events


def _entries(adapter: Adapter, runs: commands.Runs) -> dict[str, list[Any]]:
    entries = {}
    for name, event in adapter.events.items():
        hook = {**runs, **adapter.setup.entry, **_short_timeout(adapter, name)}
        is_tool = event in (Event.BEFORE_TOOL, Event.AFTER_TOOL)
        matcher = {"matcher": "|".join(adapter.tools)} if is_tool else {}
        entries[name] = [{**matcher, "hooks": [hook]} if adapter.setup.is_nested else hook]
    return entries


def _short_timeout(adapter: Adapter, event: str) -> dict[str, Any]:
    return {"timeout": adapter.short_events[event]} if event in adapter.short_events else {}


def _is_alone(settings: Any, route: tuple[str | int, ...]) -> bool:
    for step in route[:-1]:
        settings = settings[step]
    is_group = route[-1] == "hooks"  # Its matcher means nothing without them.
    return is_group or len(settings) == 1


def _shaped(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{'an object' if kind is dict else 'a list'} was expected")
    return value
