"""Reduces words to forms in which a request and a file can be compared."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from undrift.engine.text.tokens import UNSPACED, WORD, is_name

# Cutting words short joins `config` with `configuration`, and many words across languages.
_STEM_LENGTH = 6
_MAX_WORD = 1000  # anything longer is encoded data

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ions?|ies|ied|ers?|ed|es|ly|[sey])$")
_SIGNS = rb"""!"#$%&'()*,/:;<=>?@[\]^`{|}~"""  # no part of any word or number
_SPACED = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{2,}}")
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]")

# Words that say nothing about where a change belongs: function words and common keywords.
FILLER = frozenset(
    """a about after again all also an and any are as at be because been before being both but
    by can could did do does doing don done each for from had has have how however i if in
    instead into is isn it its just let like may me more most much must my no nor not now of
    off on one only or other our out over please same should so some such than that the
    their them then there these they this those through to too under up us use used uses
    using very want was we were what when where which while who why will with without would
    you your fix fixes fixed make makes need needs de la el en los las del que un una por
    con para se le les des du et est une der die das und den ist ein eine mit zu im von il
    di che da os em self this def func function fn var let const return else elif end new
    pub public private protected static final void int str string bool true false none null
    nil import class mut err""".split()
)


def fold(text: str) -> str:
    """Without case and accents."""
    return _plain(text).casefold()


def stems(word: str) -> tuple[str, ...]:
    """The meaningful parts of a word or identifier: `maxRetries` gives `max` and `retr`."""
    return _stems(word) if len(word) <= _MAX_WORD else ()


@lru_cache(maxsize=50_000)
def _stems(word: str) -> tuple[str, ...]:
    if _UNSPACED_WORD.match(word):
        return (word,) * (len(word) > 1)
    parts = (part.casefold() for part in _PART.findall(_plain(word)))
    return tuple(_stem(part) for part in parts if len(part) > 1 and part not in FILLER)


def words_of(text: str) -> list[str]:
    """Words and numbers. In scripts without spaces, each two neighbouring characters are a word."""
    words = WORD.findall(text)
    if not text.isascii():
        words += [
            run[n : n + 2] for run in _UNSPACED_RUN.findall(text) for n in range(len(run) - 1)
        ]
    return words


def count_words(text: str) -> Counter[str]:
    """How often each of `words_of` occurs. Texts repeat themselves, so each piece is read once."""
    pieces_by_count: dict[int, list[str]] = {}
    words: Counter[str] = Counter()
    spaced = (
        text.encode("utf-8", "surrogatepass").translate(_SPACED).decode("utf-8", "surrogatepass")
    )
    for piece, count in Counter(spaced.split()).items():
        if piece.isidentifier() and piece.isascii():
            words[piece] = count
        else:
            pieces_by_count.setdefault(count, []).append(piece)
    words.update(words_of(" ".join(pieces_by_count.pop(1, ()))))
    for count, pieces in pieces_by_count.items():
        for word in words_of(" ".join(pieces)):
            words[word] = words.get(word, 0) + count
    return words


def stems_of(words: Iterable[str]) -> set[str]:
    return {stem for word in words if is_name(word) for stem in stems(word)}


def is_identifier(word: str) -> bool:
    """Whether only code would spell a word so: `max_retries`, `maxRetries`, `HTTPError`."""
    return is_name(word) and ("_" in word or len(_PART.findall(word, 0, _MAX_WORD)) > 1)


def _stem(part: str) -> str:
    stem = _ENDING.sub("", part)
    doubled = len(stem) > 3 and stem[-1] == stem[-2]
    return stem[: min(len(stem) - doubled, _STEM_LENGTH)]


def _plain(text: str) -> str:
    if text.isascii():
        return text
    letters = (c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))
