"""Characters were garbled, stripped of their accents, unescaped, or swapped for look-alikes.

Tools do this to text that they were only meant to copy.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import examples
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import (
    fold,
)

_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′ʼ", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad"),
        **dict(zip("аеорсухіАВЕКМНОРСТХοΟΑΒΕ×", "aeopcyxiABEKMHOPCTXoOABEx", strict=True)),
    }
)
_GARBLED = re.compile("\ufffd|[ÃÂâ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})
# Replacement strings and shells take a doubled sign for an escaped one.
_DOUBLED = re.compile(r"([$\\])\1")


class Harm(Enum):
    GARBLED = Kind.ENCODING, "Garbled characters", "They were written in the wrong encoding"
    CONTROL = Kind.ENCODING, "Wrote control characters", "Text holds them only as escapes"
    STRIPPED = Kind.LOOK_ALIKE, "Stripped accents", "The words are the same otherwise"
    SWAPPED = Kind.LOOK_ALIKE, "Swapped characters", "They only look the same"
    UNESCAPED = Kind.VALUE_CHANGED, "Undid escapes", "The text is the same otherwise"


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    changes = claims.open
    harms = grouped(changes, lambda change: (change.new.file, _harm(change)))
    for (file, harm), harmed in harms.items():
        if harm is None:
            continue
        kind, verb, reason = harm.value
        lines = count(shapes.count_lines(harmed), "line")
        message = f"{verb} on {lines} of {file.path} ({examples(harmed)})"
        if harm in (Harm.GARBLED, Harm.CONTROL):
            yield Proposal(kind, Stance.DAMAGE, reason, harmed, message)
        elif len(harmed) < len(changes) and not _is_asked(case.request, harmed):
            yield Proposal(kind, Stance.DEVIATES, reason, harmed, message)


def _is_asked(request: Request | None, changes: Sequence[Change]) -> bool:
    texts = (side.text for change in changes[:50] for side in (change.old, change.new))
    return request is not None and (
        request.wants(Intent.FORMAT, Intent.ENCODING)
        or any(
            not text.isalnum() and len(text.encode()) > 1 and request.asked.spells(text)
            for text in texts
        )
    )


def _harm(change: Change) -> Harm | None:
    old, new, site = change.old.text, change.new.text, change.site
    if change.op is Op.MOVE:
        return None
    if _CONTROL.search(new) and not _CONTROL.search(change.old.source.content):
        return Harm.CONTROL if not change.new.file.created else None
    if site is None:
        return None
    if not (old + new).isascii():
        if _is_garbled(site.old.text, site.new.text, change):
            return Harm.GARBLED
        if _plain(old) == _plain(new) and change.op is not Op.LAYOUT:
            return Harm.SWAPPED
        if new.isascii() and new.lower() in (fold(old), old.lower().translate(_SPELLED_OUT)):
            return Harm.STRIPPED
    if len(site.changes) <= 4 and site.new.text.strip() in _unescaped(site.old.text.strip()):
        return Harm.UNESCAPED
    return None


def _unescaped(line: str) -> set[str]:
    halved = _DOUBLED.sub(r"\1", line) if "$$" in line or "\\\\" in line else line
    return {html.unescape(line), halved} - {line}


def _plain(text: str) -> str:
    return re.sub(
        r"-+", "-", "".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
    )


def _is_garbled(old_line: str, new_line: str, change: Change) -> bool:
    old, new = change.old.text, change.new.text
    if old_line.isascii() or not (shapes.gained(_GARBLED, old_line, new_line) or "?" in new):
        return False
    return re.sub(r"[^!->@-~]", "", old) == re.sub(r"[^!->@-~]", "", new)
