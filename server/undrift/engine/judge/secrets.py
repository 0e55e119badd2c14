"""Keeps the values in .env and other secret files out of every message and excerpt."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.model import Place
from undrift.engine.judge.phrases import code, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.text.secrets import MASK

# The look-ahead keeps a line of Base64, which may end in `=`, from passing for a key.
_KEY = re.compile(
    r"""\s*(?:export\s+)?["']?(?P<key>[A-Za-z_][\w.-]{0,60})["']?\s*(?:=(?!=*\s*$)|:(?!//))\s*"""
)


def mask_lines(text: str) -> str:
    """Keys stay, and all else goes: a comment or a continued line may hold a secret too."""
    return "\n".join(map(_mask_line, text.split("\n")))


def mask_message(kind: Kind, places: Sequence[Place]) -> str:
    lines = (place.source.lines[n] for place in places if place.text for n in place.lines[:100])
    keys = dict.fromkeys(code(found["key"]) for line in lines if (found := _KEY.match(line)))
    what = f"{listing(list(keys))}: " if keys else ""
    return f"{places[0].path}: {what}{kind.code.replace('-', ' ')} (values hidden)"


def _mask_line(line: str) -> str:
    found = _KEY.match(line)
    return (found[0] if found else "") + MASK if line.strip() else line
