"""`undrift hook`: whatever happens, it exits 0 in time, and prints a reply or nothing."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from undrift.assistants import payloads
from undrift.assistants.adapter import FEEDBACK_FLAG, FEEDBACK_HELP, TRIAL_FIELD, Event
from undrift.assistants.adapters import ADAPTERS, TIMEOUT_SECONDS, caller
from undrift.reviewers.settings import NESTED_VARIABLE
from undrift.workspace.hooks import health

if TYPE_CHECKING:
    from argparse import ArgumentParser

# A hook that the assistant kills can record no fault, so it gives up first. Tool hooks run many
# times a turn, and a locked store must not hold up each of them for that long.
PATIENCE_SECONDS = TIMEOUT_SECONDS - 3
TOOL_PATIENCE_SECONDS = 5


def hook_arguments(parser: ArgumentParser) -> None:
    """Only for `--help`: `hook` reads its own."""
    parser.add_argument("assistant", choices=list(ADAPTERS))
    parser.add_argument(FEEDBACK_FLAG, action="store_true", help=FEEDBACK_HELP)


def hook(arguments: list[str]) -> int:
    if os.environ.get(NESTED_VARIABLE):
        return 0  # This assistant is answering as the reviewer, and its prompt is no turn.
    run = _Run()
    try:
        run.act(arguments)
    except (Exception, KeyboardInterrupt) as error:
        run.record(str(error) or type(error).__name__)
    return 0


def _print(reply: object) -> None:
    os.write(sys.stdout.fileno(), f"{json.dumps(reply)}\n".encode())


class _Run:
    """Holds as much as is known so far of who called, for the record of a fault."""

    def __init__(self) -> None:
        self._folders: list[Path | None] = [None]
        self._assistant = self._event = ""
        self._bounds_turn = False  # without this hook, a turn has no start or no end

    def act(self, arguments: list[str]) -> None:
        from undrift.assistants.hook import Call, handle

        names = [argument for argument in arguments if argument != FEEDBACK_FLAG]
        if len(names) != 1 or names[0] not in ADAPTERS:
            raise ValueError(f"its command must name one assistant of: {', '.join(ADAPTERS)}")
        self._assistant = names[0]
        payload = payloads.parse(sys.stdin.buffer.read())
        if TRIAL_FIELD in payload:
            _print(payload)
            return
        adapter = caller(payload, ADAPTERS[names[0]])
        self._assistant, self._folders = adapter.name, [*payloads.folders(payload)]
        self._event = payloads.event_name(payload, adapter)
        payload = payloads.with_parent(payload, adapter)
        if (event := adapter.events.get(self._event)) is None:
            return
        is_tool = event in (Event.BEFORE_TOOL, Event.AFTER_TOOL)
        self._bounds_turn = event in (Event.PROMPT, Event.STOP)
        seconds = TOOL_PATIENCE_SECONDS if is_tool else PATIENCE_SECONDS
        if self._event in adapter.short_events:
            seconds = adapter.short_events[self._event] - 1
        alarm = threading.Timer(seconds, self._give_up, [seconds])
        alarm.start()
        try:
            reply = handle(Call(adapter, self._event, payload, FEEDBACK_FLAG in arguments))
        finally:
            alarm.cancel()
        if reply:
            _print(reply)
        self.record(None)

    def record(self, fault: str | None) -> None:
        with suppress(Exception):
            for folder in self._folders:
                health.record(folder, self._assistant, self._event, fault)
                if fault and self._bounds_turn:
                    health.note_miss(folder)
            if fault:
                from undrift.cli.terminal import safe

                print(safe(f"undrift hook: {fault}"), file=sys.stderr)

    def _give_up(self, seconds: int) -> None:
        self.record(
            f"it gave up after {seconds} seconds: the store is locked, or the work too large"
        )
        os._exit(0)  # SQLite rolls back what was half written.
