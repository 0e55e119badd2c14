"""What undrift has to know about an assistant."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

Payload = Mapping[str, Any]  # with its own keys in snake case
Reply = dict[str, Any]

PREFIX = "undrift: "  # Some assistants echo feedback as a prompt, and this marks it.
FEEDBACK_FLAG = "--feedback"
FEEDBACK_HELP = "send the findings to the assistant, once per request"
TRIAL_FIELD = "undrift_trial"  # A payload with this is sent back, to show that the command works.


class Event(Enum):
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    ANSWER = auto()  # the assistant's message, where the stop event does not carry it
    STOP = auto()
    CANCEL = auto()  # the turn ended, and nobody is there to read a reply


class Shell(Enum):
    SH = "sh"
    POWERSHELL = "PowerShell"
    PIPELINE = "a PowerShell pipeline"  # Cursor's `& { $input | COMMAND }`
    CMD = "cmd"


class Switch(NamedTuple):
    """A setting that turns all hooks off."""

    keys: tuple[str, ...]
    off: bool
    project_files: tuple[str, ...]  # An earlier one overrides a later one, and all the user's.
    user_file: str = "settings.json"  # beside the user's hooks, if it counts there


class Setup(NamedTuple):
    """Where an assistant's hooks go, and in what shape."""

    programs: tuple[str, ...]  # on PATH, they show that it is in use
    traces: tuple[str, ...]  # so do these patterns, in the workspace or the home folder
    project_file: str
    user_file: str  # relative to the home folder
    moved_user_file: tuple[str, str]  # a variable, and the file relative to the folder it names
    entry: Mapping[str, Any]  # a hook, but for its command
    windows_shells: tuple[Shell, ...]  # all that may get the command there, the usual one first
    windows_field: str = ""  # where a hook takes a second command, for Windows
    plugin: str = ""  # the file is no settings, but a copy of this one
    events_key: str = "hooks"  # what the events stand under, if anything
    overrides: tuple[str, ...] = ()  # files beside it whose hooks for an event it would hide
    is_nested: bool = True  # hooks stand in groups, which have the matcher
    is_personal: bool = False  # the project file is not meant to be committed
    header: Mapping[str, Any] = {}  # what the file needs beside `hooks`
    switch: Switch | None = None
    steps: tuple[str, ...] = ()  # what the user must still do
    project_steps: tuple[str, ...] = ()  # the same, for the project file only


class Adapter(NamedTuple):
    name: str  # as typed after `undrift hook`
    title: str
    setup: Setup
    is_caller: Callable[[Payload], bool] | None  # None if it shares no hooks with the others
    events: Mapping[str, Event]  # those to install, by the assistant's names for them
    tools: tuple[str, ...]  # those that can change files, or that present a plan
    feedback: Callable[[str], Reply]  # sends the assistant back to work with this text
    notice: Callable[[str], Reply] | None  # shows the user a line, if it has a way to
    aliases: Mapping[str, str] = {}  # other names under which those events arrive
    optional_events: tuple[str, ...] = ()  # an earlier release did not install them
    short_events: Mapping[str, int] = {}  # the seconds that it allows, where that is few
    buffer_tools: tuple[str, ...] = ()  # more, which may edit an editor's buffer and not the disk
    prompt_id: str = ""  # the field that stays the same for a message typed during a turn
    notifications: tuple[str, ...] = ()  # how prompts begin that the user did not write
    attachments: str = ""  # the line in a prompt after which it pastes the files that are named
    typed_prompt: str = ""  # where its prompt event fires within turns too, marks a surely new one
    parent_in_log: str = ""  # only this field, in the first line of its log, marks a subagent
    has_transcript: bool = False  # some of the conversation reaches no hook, only this log
