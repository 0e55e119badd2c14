"""Copilot's log of a conversation, which has what its hooks leave out."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from undrift.assistants.logs import records
from undrift.assistants.payloads import text


class Message(NamedTuple):
    is_users: bool
    text: str
    at: float


def messages(log: Path) -> list[Message]:
    """What the user and the main agent said, oldest first."""
    found = []
    for record in records(log):
        kind, data = record.get("type"), record.get("data")
        # Skills, agents and the CLI itself also speak as the user, and name their source.
        is_users = kind == "user.message" and text(data, "source") in ("", "user")
        is_subagents = text(record, "agentId") or text(data, "parentToolCallId")
        content = text(data, "content").strip()
        if content and not is_subagents and (is_users or kind == "assistant.message"):
            found.append(Message(is_users, content, _seconds(text(record, "timestamp"))))
    return found


def last_answer(said: list[Message]) -> str:
    return said[-1].text if said and not said[-1].is_users else ""


def _seconds(stamp: str) -> float:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return 0
