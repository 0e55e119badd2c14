"""What a value says, apart from how its format spells it."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from undrift.engine.formats.base import Range
from undrift.engine.text.tokens import UNSPACED

_ESCAPE = re.compile(r"\\u[\da-fA-F]{4}|&#?\w{2,8};|\\\\|\\[nrt]")
_NUMBER = (
    r"(?:(?<![\w.:/-])-)?(?:"
    r"(?<![:.,])[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![.,]?\d)"
    r"|[1-9]\d{0,2}(?:\.\d{3})+,\d+"
    r"|(?<![\d.,])\d+,\d+(?![.,]?\d)"
    r"|(?:(?<!\d\.)\d+\.\d+(?!\.?\d)|\d+|(?<![\w.])\.\d+)(?:[eE][+-]?\d\d?(?!\w))?)"
)
_TERM = re.compile(
    # A time stamp says the same with or without its punctuation, and without `00` seconds.
    r"(\d{4})-?(\d\d)-?(\d\d)(?:T| (?=\d\d:))(\d\d):?(\d\d)(?::?(?:00|(\d\d)))?Z?"
    rf"|{_NUMBER}|[{UNSPACED}]"
    rf"|(?:[^\W\d_{UNSPACED}]+|[\u0300-\u036f]|\\u[\da-fA-F]{{4}}|&#?\w{{2,8}};)+"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAIN_WORDS = re.compile("[a-zA-Z ]+")
_PART = re.compile(r'[^\n\t"<>|]+')  # no word or number runs over these
_IS_NUMBER = re.compile(_NUMBER)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SAME_WORDS = {"yes": "true", "no": "false"}
_NOTHING = frozenset(("", "null", "none", "nil", "nan", "na", "n/a", "-", "~", "\\n", "?"))


class Term(NamedTuple):
    """A word or number, and where it is written."""

    key: str
    range: Range


class Terms:
    """Those of a text, which may be so long that only the few that are asked for get an object."""

    def __init__(self, text: str, offset: int = 0) -> None:
        text, self._offset = _blanked(text), offset
        self._starts, self._ends, self.keys = list[int](), list[int](), list[str]()
        for found in _TERM.finditer(text):
            for part in [n for n in range(1, 7) if found[n]] if found.lastindex else (0,):
                self._starts.append(found.start(part))
                self._ends.append(found.end(part))
                self.keys.append(_key(found[part]))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: int) -> Term:
        where = Range(self._offset + self._starts[index], self._offset + self._ends[index])
        return Term(self.keys[index], where)


def terms_in(text: str, offset: int = 0) -> list[Term]:
    terms = Terms(text, offset)
    return [terms[index] for index in range(len(terms))]


@lru_cache(maxsize=20_000)
def keys_of(text: str) -> tuple[str, ...]:
    if text.isascii() and text.isdigit():
        return (text.lstrip("0") or "0",)
    lower = text.lower()
    if lower in _NOTHING:
        return ()
    if _PLAIN_WORDS.fullmatch(text):
        return tuple([_SAME_WORDS.get(word, word) for word in lower.split()])
    return tuple([_key(term) for term in _terms(text)])


def says_something(text: str) -> bool:
    """Whether it has keys."""
    return text.lower() not in _NOTHING and _TERM.search(_blanked(text)) is not None


def keys_in(texts: Iterable[str]) -> set[str]:
    """All words and numbers of some long texts."""
    parts = {part for text in texts for part in _PART.findall(_blanked(text))}
    return set(map(_key, set(_terms("\n".join(parts)))))


def lacking(wanted: Iterable[str], present: Iterable[str]) -> Counter[str]:
    return Counter(wanted) - Counter(present)


def has_all(wanted: Sequence[str], present: Sequence[str]) -> bool:
    """Whether nothing is `lacking`, without the cost of counting where no key is repeated."""
    distinct = set(wanted)
    if not distinct.issubset(present):
        return False
    return len(distinct) == len(wanted) or not lacking(wanted, present)


def is_numeric(text: str) -> bool:
    return _IS_NUMBER.fullmatch(text) is not None


def has_leading_zero(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def could_be_same(old: str, new: str) -> bool:
    """For what `keys_of` must guess at: `1.200` as a thousand, or where a word ends."""
    old, new = (unicodedata.normalize("NFKC", text) for text in (old, new))
    if not any(map(str.isalpha, old + new)):
        grouped = (re.sub(r"(?<=\d)[.,' \xa0_](?=\d{3}(?!\d))", "", text) for text in (old, new))
        was, now = (
            {keys_of(t.replace(",", ".")), keys_of(g)}
            for t, g in zip((old, new), grouped, strict=True)
        )
        return not was.isdisjoint(now)
    letters = [re.sub(r"(?<!\d)[\W_]|[\W_](?!\d)", "", unescaped(t)).casefold() for t in (old, new)]
    return letters[0] == letters[1]


def unescaped(text: str) -> str:
    return html.unescape(re.sub(r"(?:\\u[\da-fA-F]{4})+", lambda u: from_json(u[0]), text))


def from_json(text: str) -> str:
    """A string without its escapes, unless they are bad or give what no file can hold."""
    try:
        value: str = json.loads(f'"{text}"')
    except ValueError:
        return text
    return value if set(_SURROGATE.findall(value)).issubset(text) else text


def plain_number(text: str) -> str:
    """With a decimal point, and without thousands marks."""
    if _THOUSANDS.fullmatch(text):
        return text.replace(",", "")
    return text.replace(".", "").replace(",", ".") if "," in text else text


def _terms(text: str) -> Iterator[str]:
    for found in _TERM.finditer(_blanked(text)):
        if found[1]:
            yield from filter(None, found.groups())
        else:
            yield found[0]


def _blanked(text: str) -> str:
    return _ESCAPE.sub(_blank_unless_letter, text) if "\\" in text or "&" in text else text


@lru_cache(maxsize=20_000)
def _key(term: str) -> str:
    if term.isascii() and term.isalpha():
        return _SAME_WORDS.get(term.lower(), term.lower())
    if term.isascii() and term.isdigit():
        return term.lstrip("0") or "0"
    if is_numeric(term):
        digits = f"{Decimal(plain_number(term)):f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    word = unicodedata.normalize("NFKC", unescaped(term)).casefold()
    return _SAME_WORDS.get(word, word)


def _blank_unless_letter(escape: re.Match[str]) -> str:
    return escape[0] if unescaped(escape[0]).isalpha() else " " * len(escape[0])
