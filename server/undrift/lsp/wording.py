"""Users' text inside titles, messages and Markdown."""

from __future__ import annotations

import re

from undrift.engine.text import printable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    """`text` as one line of at most `length` characters."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= length else f"{line[: length - 1]}…"


def inert(text: str) -> str:
    """VS Code turns `$(name)` in a title into an icon, and `[a](b)` in a message into a link."""
    return re.sub(r"(?<=[$\]])\(", " (", text)


def escaped(text: str) -> str:
    """`text` as one line of Markdown that renders as itself."""
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))


def fenced(text: str, language: str) -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
