"""Aider has no hooks, but it logs each request before it acts on it."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from undrift.assistants.logs import tail

# The format is prompt_toolkit's: a line with the local time, then each line of input after a `+`.
_ENTRY = re.compile(r"^# (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(\.\d+)?\r?\n((?:\+.*\n?)+)", re.MULTILINE)
_ASKS_FOR_EDITS = re.compile(r"/(?:code|architect)\s+")


def find_request(root: Path, since: float) -> str | None:
    """All that Aider was asked to do in this workspace from that time on."""
    history = root / os.environ.get("AIDER_INPUT_HISTORY_FILE", ".aider.input.history")
    requests = []
    for stamp, fraction, body in _ENTRY.findall(tail(history)):
        text = "\n".join(line[1:].rstrip("\r") for line in body.split("\n")).strip()
        if command := _ASKS_FOR_EDITS.match(text):
            text = text[command.end() :]
        elif text.startswith(("/", "!")):
            continue
        if text and _seconds(stamp) + float(fraction or 0) >= since:
            requests.append(text)
    return "\n\n".join(dict.fromkeys(requests)) or None


def _seconds(stamp: str) -> float:
    try:
        return time.mktime(time.strptime(stamp, "%Y-%m-%d %H:%M:%S"))
    except (ValueError, OverflowError):
        return 0
