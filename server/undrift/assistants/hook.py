"""Acts on a hook's payload."""

from __future__ import annotations

import json
from pathlib import Path

from undrift.assistants.adapter import Adapter, Event, Payload
from undrift.workspace.terms import Origin
from undrift.workspace.workspace import Workspace


def handle(adapter: Adapter, data: bytes) -> None:
    payload = json.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    event = adapter.events.get(_text(payload, "hook_event_name"))
    if event is None or (event == Event.STOP and adapter.is_still_working(payload)):
        return
    with Workspace(Path(_text(payload, "cwd"))) as workspace:
        prompt = _text(payload, "prompt")
        if event == Event.STOP:
            if workspace.stop_turn():
                workspace.view()  # Judge now, while the other files are as the turn left them.
        elif prompt.lstrip().startswith(adapter.notifications):
            workspace.resume_turn(Origin.HOOK)
        else:
            key = _text(payload, adapter.prompt_id) or None
            workspace.start_turn(prompt, Origin.HOOK, key=key)


def _text(payload: Payload, field: str) -> str:
    value = payload.get(field)
    return value if isinstance(value, str) else ""
