"""Reads the files in which assistants keep their conversations."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

# Only the last turn is wanted, and a long conversation's log runs to hundreds of megabytes.
TAIL_BYTES = 8_000_000


def tail(path: Path) -> str:
    """The end of a file, or nothing if there is none to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
                return file.read().decode("utf-8", "replace")
    return ""


def first_record(path: Path) -> object:
    """The first line of a JSON Lines file, or None if there is none to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return json.loads(file.readline(TAIL_BYTES))
    return None


def records(path: Path) -> list[dict[str, Any]]:
    """The last objects of a JSON Lines file. Its first and last line may be cut short."""
    found = []
    for line in tail(path).split("\n"):
        with suppress(ValueError):
            found.append(json.loads(line))
    return [record for record in found if isinstance(record, dict)]
