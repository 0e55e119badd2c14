"""undrift's hooks in the text of an assistant's settings. All else in it stays as it is."""

from __future__ import annotations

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
    found = []
    for event, entries in _shaped(
        _shaped(json_text.read(text), dict).get("hooks", {}), dict
    ).items():
        # Older Gemini CLIs keep switches beside the events.
        if event not in adapter.events and not isinstance(entries, list):
            continue
        for index, entry in enumerate(_shaped(entries, list)):
            found.append(Hook(event, ("hooks", event, index), entry))
            inner = _shaped(entry.get("hooks", []), list) if isinstance(entry, dict) else []
            found += [
                Hook(event, ("hooks", event, index, "hooks", place), hook)
                for place, hook in enumerate(inner)
            ]
    return [
        hook
        for hook in found
        if isinstance(hook.fields, dict) and commands.runs_hook(hook.fields.get("command"), adapter)
    ]


def has_feedback(hooks: list[Hook]) -> bool:
    return any(FEEDBACK_FLAG in hook.command.split() for hook in hooks)


def entries(adapter: Adapter, runs: dict[str, str]) -> dict[str, list[Any]]:
    """What goes under `hooks`. `runs` holds the fields that are commands."""
    hook = {**runs, **adapter.setup.entry}
    if not adapter.setup.is_nested:
        return {name: [hook] for name in adapter.events}
    matcher = {"matcher": "|".join(adapter.tools)}
    return {
        name: [
            (matcher if event in (Event.BEFORE_TOOL, Event.AFTER_TOOL) else {}) | {"hooks": [hook]}
        ]
        for name, event in adapter.events.items()
    }


def with_hooks(text: str, adapter: Adapter, runs: dict[str, str]) -> str:
    present = hooks_in(text, adapter)
    for hook in present:
        for field, command in runs.items():
            if hook.fields.get(field, command) != command:
                text = json_text.replace(text, (*hook.route, field), command)
    for key, value in {**adapter.setup.header, "hooks": {}}.items():
        if key not in json_text.read(text):
            text = json_text.append(text, (), value, key)
    for event, wanted in entries(adapter, runs).items():
        if event not in json_text.read(text)["hooks"]:
            text = json_text.append(text, ("hooks",), wanted, event)
        elif all(hook.event != event for hook in present):
            text = json_text.append(text, ("hooks", event), wanted[0])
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


def switched_off_by(text: str, adapter: Adapter) -> str | None:
    """The setting that keeps the assistant from running any hook, if there is one."""
    if adapter.setup.switch is None:
        return None
    (keys, off), value = adapter.setup.switch, json_text.read(text)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return ".".join(keys) if value is off else None


def _is_alone(settings: Any, route: tuple[str | int, ...]) -> bool:
    for step in route[:-1]:
        settings = settings[step]
    is_group = route[-1] == "hooks"  # Its matcher means nothing without them.
    return is_group or len(settings) == 1


def _shaped(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{'an object' if kind is dict else 'a list'} was expected")
    return value
