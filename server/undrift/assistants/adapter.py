"""What undrift has to know about an assistant."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

Payload = Mapping[str, Any]


class Event(Enum):
    PROMPT = auto()
    STOP = auto()


class Adapter(NamedTuple):
    name: str  # as typed after `undrift hook`
    title: str
    project_settings: str  # relative to the workspace; personal, since it names a local program
    user_settings: str  # relative to the home folder
    home_variable: str  # moves the folder of `user_settings`
    events: Mapping[str, Event]  # by the assistant's names for them
    timeout: int  # in the assistant's own unit
    prompt_id: str  # the field that stays the same for a message typed during a turn
    notifications: tuple[str, ...]  # how prompts begin that the user did not write
    is_still_working: Callable[[Payload], bool]  # at a stop event
