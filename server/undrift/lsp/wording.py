"""Users' text inside titles, messages and Markdown."""

from __future__ import annotations

import re

from undrift.engine.report.model import Entry
from undrift.reporting.plain import safe
from undrift.reporting.wording import quoted_parts

# Control characters, undecodable bytes, and the marks that turn the text around them.
_UNSEEN = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_UNSEEN_IN_LINES = re.compile(f"[{_UNSEEN}]")
_UNSEEN_IN_A_LINE = re.compile(f"[{_UNSEEN}\t\n]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_TITLE_LENGTH = 80


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def visible(text: str) -> str:
    """`text` with its control characters spelled out, other than line ends and tabs."""
    return _UNSEEN_IN_LINES.sub(lambda found: safe(found[0]), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """The same with those too, for a name or a message."""
    return _UNSEEN_IN_A_LINE.sub(lambda found: safe(found[0]), text)


def shortened(text: str, length: int) -> str:
    """`text` as one line of at most `length` characters."""
    line = visible(" ".join(text.split()))
    return line if len(line) <= length else f"{line[: length - 1]}…"


def unquoted(message: str) -> str:
    """For where Markdown is not drawn. Only phrases need marks around them."""
    parts = quoted_parts(message)
    return "".join(f"“{part}”" if is_quoted and " " in part else part for part, is_quoted in parts)


def title_of(entry: Entry) -> str:
    return shortened(unquoted(entry.message), _TITLE_LENGTH)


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
