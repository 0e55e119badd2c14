"""What a value says, apart from how its format spells it."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from undrift.engine.formats.base import Range
from undrift.engine.text.dates import date_readings
from undrift.engine.text.numbers import NUMBER, readings
from undrift.engine.text.tokens import UNSPACED

_ESCAPE = r"\\u[\da-fA-F]{4}|&#?\w{2,8};"
_TERM = re.compile(
    # A time stamp says the same with or without its punctuation, and without `00` seconds.
    r"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?!\d)"
    r"(?:(?:T| (?=\d\d:))(\d\d):?(\d\d)(?::?(?:00|(\d\d)))?Z?)?"
    rf"|{NUMBER.pattern}|[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]+|[\u0300-\u036f]|{_ESCAPE})+"
)
_ANY_ESCAPE = re.compile(rf"{_ESCAPE}|\\[\\nrt]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAME_WORDS = {"yes": "true", "no": "false"}
_NOTHING = frozenset(("", "null", "none", "nil", "nan", "na", "n/a", "-", "~", "\\n", "?"))


class Term(NamedTuple):
    """A word or number, and where it is written."""

    key: str
    range: Range


def terms_in(text: str, offset: int = 0) -> Iterator[Term]:
    if "\\" in text or "&" in text:
        text = _ANY_ESCAPE.sub(_blank_unless_letter, text)
    for found in _TERM.finditer(text):
        for part in [n for n in range(1, 7) if found[n]] if found.lastindex else (0,):
            start, end = found.span(part)
            yield Term(_key(found[part]), Range(offset + start, offset + end))


@lru_cache(maxsize=20_000)
def keys_of(text: str) -> tuple[str, ...]:
    """Its words and numbers: `Yes, 1,200.50` gives `true` and `1200.5`."""
    return () if text.lower() in _NOTHING else tuple(term.key for term in terms_in(text))


def has_all(wanted: Sequence[str], present: Sequence[str]) -> bool:
    return wanted == present or not Counter(wanted) - Counter(present)


def is_numeric(text: str) -> bool:
    return bool(readings(text))


def has_leading_zero(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def could_be_same(old: str, new: str) -> bool:
    """For what `keys_of` must guess at: `1.200` as a thousand, or where a word ends."""
    old, new = (unicodedata.normalize("NFKC", text) for text in (old, new))
    if not any(map(str.isalpha, old + new)):
        was, now = (set(readings(text.strip("$€£¥% "))) for text in (old, new))
        return keys_of(old) == keys_of(new) or not was.isdisjoint(now)
    letters = [re.sub(r"(?<!\d)[\W_]|[\W_](?!\d)", "", unescaped(t)).casefold() for t in (old, new)]
    return letters[0] == letters[1] or not date_readings(old).isdisjoint(date_readings(new))


def unescaped(text: str) -> str:
    return html.unescape(re.sub(r"(?:\\u[\da-fA-F]{4})+", lambda u: from_json(u[0]), text))


def from_json(text: str) -> str:
    """A string without its escapes, unless they are bad or give what no file can hold."""
    try:
        value: str = json.loads(f'"{text}"')
    except ValueError:
        return text
    return value if set(_SURROGATE.findall(value)).issubset(text) else text


@lru_cache(maxsize=20_000)
def _key(term: str) -> str:
    if values := readings(term):
        digits = f"{values[0]:f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    word = unicodedata.normalize("NFKC", unescaped(term)).casefold()
    return _SAME_WORDS.get(word, word)


def _blank_unless_letter(escape: re.Match[str]) -> str:
    return escape[0] if unescaped(escape[0]).isalpha() else " " * len(escape[0])
