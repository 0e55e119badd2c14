"""Reads the turns of a conversation: refusals, proposals, and requests that lean on others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.context import Context
from undrift.engine.request.reader import read_request

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。？！])")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_LOOKS_BACK = re.compile(
    r"\b(?:i|we)(?:'ve| have| had)\b(?! to\b)"
    r"|(?:\b(?:i|we) |^\W*(?:\d+\W+)?)(?:(?:also|just|then|already|\w+ly) )*"
    r"(?:(?!need\b|proceed\b|proposed\b|suggested\b|\w+eed\b)\w{2,}ed"
    r"|did|made|took|wrote|rewrote|went|left|kept|built|done)\b"
    r"|\b(?:has|have) been \w+|\b(?:was|were) (?:also )?\w+ed\b|\b(?:is|are) now\b",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(
    r"[?？]\W*$|\b(?:i|we)(?:'ll|'d| will| would| can| could| should| suggest| recommend)\b"
    r"|\b(?:next|remaining|still to|to ?do|plan|propos\w+|want me to"
    r"|if you(?:'d)? (?:want|like))\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\W*(?:no|nope|nah|not|don'?t|do not|stop|wait|cancel|never ?mind|nein|non|n[aã]o|нет)\b"
    r"|不|いいえ",
    re.IGNORECASE,
)


def is_refusal(prompt: str) -> bool:
    return bool(_REFUSAL.match(prompt))


def in_full(request: str, earlier: Sequence[str]) -> str:
    """A request, after those earlier prompts without which it has no meaning."""
    read = read_request(request, Context(earlier_prompts=earlier))
    return read.whole.text if read else request


def proposals(message: str, *, has_edits: bool) -> Iterator[str]:
    """What a message offers to do. After edits, all else is taken for an account of them."""
    heading_offers = not has_edits
    for line in filter(str.strip, message.replace("\u2019", "'").splitlines()):
        is_item = bool(_LIST_ITEM.match(line))
        for sentence in _SENTENCE_END.split(line.strip()):
            presumed = heading_offers if is_item else not has_edits
            looks_ahead = _LOOKS_AHEAD.search(sentence) and not (is_item and has_edits)
            offers = bool(presumed or looks_ahead) and not _LOOKS_BACK.search(sentence)
            if offers:
                yield sentence
            if not is_item:
                heading_offers = offers
