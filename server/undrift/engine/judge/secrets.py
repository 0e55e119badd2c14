"""Keeps secret values out of messages and excerpts, going by the file or the line they are in."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.model import Place
from undrift.engine.formats import paths
from undrift.engine.judge.wording import code, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.text.secrets import MASK, masked

_MAX_PLACES = 50
_LINE_REACH = 300  # characters around a place in which its key may stand
# The look-ahead keeps a line of Base64, which may end in `=`, from passing for a key.
_KEY = re.compile(
    r"""\s*(?:export\s+)?["']?(?P<key>[A-Za-z_][\w.-]{0,60})["']?\s*(?:=(?!=*\s*$)|:(?!//))\s*"""
)


def exposed(places: Sequence[Place]) -> list[Place]:
    """Those that a message must not quote. Quoted alone, a value no longer looks like a secret."""
    in_secret_files = [place for place in places if paths.is_secret(place.path)]
    return in_secret_files or list(filter(_is_in_secret_value, places[:_MAX_PLACES]))


def keys_only(text: str) -> str:
    """Keys stay, and all else goes: a comment or a continued line may hold a secret too."""
    return "\n".join(map(_key_only, text.split("\n")))


def message(kind: Kind, places: Sequence[Place]) -> str:
    lines = (place.source.lines[n] for place in places if place.text for n in place.lines[:100])
    keys = dict.fromkeys(code(found["key"]) for line in lines if (found := _KEY.match(line)))
    verb = {"lost": "Lost", "deleted": "Deleted", "added": "Added"}.get(
        kind.code.rpartition("-")[2], "Changed"
    )
    return f"{verb} {listing(list(keys)) or 'text'} in {places[0].path} (values hidden)"


def _is_in_secret_value(place: Place) -> bool:
    if not place.text.strip() or "\n" in place.text.strip():
        return False
    text = place.source[place.at(place.core).line_around(_LINE_REACH)]
    shown = masked(text)
    is_whole_line = place.text.strip() == text.strip()
    word = place.text.strip()
    return shown != text and not is_whole_line and shown.count(word) < text.count(word)


def _key_only(line: str) -> str:
    found = _KEY.match(line)
    return (found[0] if found else "") + MASK if line.strip() else line
