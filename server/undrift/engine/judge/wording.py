"""Small helpers for wording messages."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

_MAX_QUOTED = 60
_MAX_LISTED = 6
_BLANK_NAMES = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}
_LAST_TOKEN = re.compile(r"(?:\w+(?:[.,]\d+)*[.,]?|[^\w\s]+)$")


def count(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else noun + ("es" if noun[-1] == "x" else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def brief(text: str) -> str:
    """On one line, and short enough for a message. It is cut between tokens."""
    line = " ".join(text[: 20 * _MAX_QUOTED].split())
    if len(line) <= _MAX_QUOTED:
        return line
    whole_tokens = _LAST_TOKEN.sub("", line[:_MAX_QUOTED]).rstrip()
    return f"{whole_tokens or line[: _MAX_QUOTED - 1]}…"


def code(text: str) -> str:
    return f"`{brief(text)}`" if text.strip() else "nothing"


def listing(names: Sequence[str]) -> str:
    more = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def spell_out(text: str) -> str:
    """Name white space and look-alike characters, which cannot be told apart by eye."""
    if not text:
        return "nothing"
    if text in _BLANK_NAMES:
        return _BLANK_NAMES[text]
    if not text.strip(" \t\r\n"):
        if "\n" in text:
            return count(text.count("\n"), "line break")
        return count(len(text), "tab" if text[0] == "\t" else "space")
    foreign = next((char for char in text if not " " <= char <= "~" and char not in "\t\n"), None)
    if foreign is None:
        return code(text)
    point = f"U+{ord(foreign):04X} {unicodedata.name(foreign, '')}".rstrip()
    return f"{code(text)} ({point})" if text.strip() and foreign.isprintable() else point
