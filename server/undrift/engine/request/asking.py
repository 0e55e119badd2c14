"""Whether a request's own words ask for a change that was made at another time.

The engine cannot settle that alone: it presumes that edits answer the request they come with, so
to it a mention is evidence.
"""

from __future__ import annotations

import re

from undrift.engine.context import Context
from undrift.engine.report.excerpts import Excerpts
from undrift.engine.report.model import Entry, Side
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.reader import read_request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import number_of
from undrift.engine.text.words import fold, stems, words_of

_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。？！；])|\n+|,? (?:and|but|then) ")
_UNDO = re.compile(
    r"\b(?:undo|revert\w*|restore|roll ?back|back(?! ?end)|discard|reset|ruckgangig|zuruck"
    r"|desha[czg]\w*|desfa\w*|annul\w*|отмен\w*|верни\w*)\b|撤销|还原|恢复|戻|되돌"
)
_OBJECTION = re.compile(
    r"\b(?:why|wrong\w*|mistake\w*|never|didn'?t|shouldn'?t|(?:should|did) not)\b"
)
_KEEP = r"\b(?:keep|leave|accept|stick with)\b"
_SET = (
    r"\b(?:set|make|use|should|must|want|raise|increase|lower|decrease|reduce|bump|update|upgrade"
    rf"|setze?|mets?|pon)\b|{Intent.REPLACE.pattern}|{Intent.RENAME.pattern}"
)
_TOWARDS = re.compile(
    r"(?:\b(?:to|at|be|as|use|make it|with|into|a|auf|zu|en|para|por|par|на)|[=>→为成])"
    r"\W*(?:(?:the|an?) )?\W*$"
)
_AWAY = re.compile(r"\b(?:from|not(?: be)?|instead of|rather than)\W*$")
_OBJECT_END = re.compile(r"\b(?:for|to|in|inside|from|of|on|that|which|about|so|because)\b")
_KIND_INTENTS = {
    "formatting": Intent.FORMAT,
    "quote-style": Intent.FORMAT,
    "line-ends": Intent.ENCODING,
    "encoding": Intent.ENCODING,
    "file-mode": Intent.PERMISSIONS,
    "moved": Intent.MOVE,
}


def wants_undo(request: str | None) -> bool:
    return bool(request and _UNDO.search(Phrase(request).folded))


def mentions(request: str, entry: Entry) -> bool:
    """Whether the request names anything in or around the change."""
    said, shown = Phrase(request), Phrase(f"{entry.message}\n{entry.old}\n{entry.new}")
    return bool(said.stems & shown.stems or said.numbers & shown.numbers)


class Orders:
    """The clauses of a request that may ask for something."""

    def __init__(self, text: str) -> None:
        self.text = text
        request = read_request(text, Context(is_prompt=True))
        asked = request.asked.text if request and not request.forbids_edits else ""
        self._clauses = [
            clause
            for clause in map(Phrase, _CLAUSE_END.split(asked))
            if not _UNDO.search(clause.folded) and not _OBJECTION.search(clause.folded)
        ]
        # Whatever `_asks_for` accepts has one of these verbs. Without any, no file is loaded.
        intents = (Intent.ADD, Intent.REMOVE, *_KIND_INTENTS.values())
        verbs = _KEEP, _SET, *(intent.pattern for intent in intents)
        self._clauses = [c for c in self._clauses if any(re.search(v, c.folded) for v in verbs)]

    def __bool__(self) -> bool:
        return bool(self._clauses)

    def ask_for(self, change: Change) -> bool:
        return any(_asks_for(clause, change) for clause in self._clauses)


class Change:
    """An entry's words. Every later request is held against them, so they are read once."""

    def __init__(self, entry: Entry, excerpts: Excerpts) -> None:
        self.entry, self.message = entry, Phrase(entry.message)
        self.old, self.new = (Phrase(excerpts.text(entry, s)) for s in (Side.BEFORE, Side.AFTER))
        self.about = Phrase(f"{entry.message} {entry.old}")


def _asks_for(clause: Phrase, change: Change) -> bool:
    entry, old, new = change.entry, change.old, change.new
    names_file = any(clause.names_path(span.path) for span in entry.spans)
    subject = change.message.stems
    if intent := _KIND_INTENTS.get(entry.kind):
        is_named = names_file or bool(subject & clause.stems & Phrase(entry.new).stems)
        return is_named and bool(re.search(intent.pattern, clause.folded))
    if old.text and new.text:
        is_named = names_file or bool(change.about.stems & clause.stems)
        return _asks_for_value(clause, old, new, is_named=is_named)
    verb = Intent.REMOVE.pattern if old.text or "deleted" in entry.kind else Intent.ADD.pattern
    found = re.search(verb if old.text else f"{verb}|{_KEEP}", clause.folded)
    if not found:
        return False
    thing = Phrase(_OBJECT_END.split(clause.folded[found.end() :])[0] or clause.folded)
    if entry.kind.startswith("file-"):
        return any(thing.names_path(span.path) for span in entry.spans)
    named = (old.words | new.words) & change.message.words
    return any(stems(word) and thing.quotes(word) for word in named) or bool(
        thing.stems & subject & (old.stems | new.stems)
    )


def _asks_for_value(clause: Phrase, old: Phrase, new: Phrase, *, is_named: bool) -> bool:
    """The new value must be where the request wants to go, not where it starts from."""
    text, is_keep = clause.folded, re.search(_KEEP, clause.folded)
    if not is_keep and not (re.search(_SET, text) and (is_named or clause.words & old.words)):
        return False
    gained = {word for word in new.words - old.words if stems(word) or number_of(word) is not None}
    numbers = {number_of(word) for word in gained} - {None}
    spellings = {word for word in words_of(text) if word in gained or number_of(word) in numbers}
    for spelling in spellings or {fold(new.text)}:
        for found in re.finditer(rf"(?<![a-z\d_.]){re.escape(spelling)}(?![a-z\d_])", text):
            lead = text[: found.start()]
            if not _AWAY.search(lead) and (is_keep or _TOWARDS.search(lead)):
                return True
    return False
