"""A note such as `... rest unchanged ...` stands where content was, or should be."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    WORD,
    has_substance,
)
from undrift.engine.text.words import (
    fold,
)

_MAX_NOTE_WORDS, _MAX_NOTE_LENGTH = 25, 2000
_ELLIPSIS = re.compile(r"(?<![\w.)\]])(\.\.\.|…)(?![\w.(\[{])|(\.\.\.|…)\W*$")
_ELISION = re.compile(
    r"\b(rest of|remain(ing|der|s)|unchanged|unmodified|untouched|as (before|above|is|previous\w*)"
    r"|(the )?same( as)?|existing|previous|original|omitted|elided|truncated|snip\w*|brevity|etc"
    r"|and so on|other \w+|more \w+|goes here|no changes?"
    r"|continues?|not shown|resto|sin cambios|igual"
    r"|inalterado|reste|inchange\w*|unverandert|wie (zuvor|bisher|gehabt)|restliche\w*|invariat\w"
    r"|остальн\w+|без изменений)\b|其余|不变|省略|同上|変更なし|생략"
)
_PLAINLY_ELISION = re.compile(
    r"^\W*(the )?(rest of (the )?\w+( \w+)?|(existing|remaining|other|previous) (code|\w+s))"
    r"( (is |are |remains? |stays? |goes )?(unchanged|the same|omitted|here|as before))?\W*$"
)
_STUB = re.compile(
    r"\s*(pass|\.\.\.|…|(todo!|unimplemented!|TODO|fatalError)\(.*"
    r"|(raise|throw)\b.*[nN]ot ?[iI]mplemented.*)\s*$"
)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for hunk in grouped(claims.open, lambda change: change.hunk).values():
        yield from _in_place_of_content(case, hunk)
    for change in shapes.added_pieces(claims.open):
        if change.new.file.family is Family.CODE and re.search(r"\.\.\.|…", change.new.text):
            yield from _within_new_code(change)


def _in_place_of_content(case: Case, hunk: Sequence[Change]) -> Iterator[Proposal]:
    added = shapes.added_pieces(hunk)
    notes = [change for change in added if _is_note(change, case)]
    if not notes:
        return
    lost = [
        change
        for change in shapes.removed_pieces(hunk)
        if not change.counterpart or change.counterpart in notes or change.role is Role.COMMENT
    ]
    lines = (line for c in lost if c.role is not Role.COMMENT for line in c.old.text.split("\n"))
    lost_lines = sum(map(has_substance, lines))
    only_notes = len(notes) == len(added)
    cued = [
        note
        for note in notes
        if _cues(note.new.text) >= (1 if only_notes and _is_terse(note) else 2)
    ]
    stubs = [note for note in notes if _STUB.match(note.new.text)]
    may_remove = case.request and case.request.wants(Intent.REMOVE, Intent.REWORK)
    if only_notes and stubs and lost_lines > 2 and not may_remove:
        cued = cued or ([] if any(change.site for change in hunk) else stubs)
    if cued and lost_lines and not _is_commented_out(cued, lost):
        taken = {*lost, *cued, *stubs}
        yield Proposal(
            Kind.PLACEHOLDER,
            Stance.DAMAGE,
            "A note stands where the content was",
            [change for change in hunk if change in taken],
            f"Replaced {count(lost_lines, 'line')} by the placeholder {code(cued[0].new.text)}",
        )


def _within_new_code(change: Change) -> Iterator[Proposal]:
    """Where the assistant took a note for the code that stays."""
    source = change.new.source
    comments = (
        r.range for r in change.new.structure.regions(change.new.range) if r.role is Role.COMMENT
    )
    lines = (change.new.at(source.whole_lines(comment)) for comment in comments)
    if notes := [line for line in lines if _is_plainly_placeholder(line.text)]:
        yield Proposal(
            Kind.PLACEHOLDER,
            Stance.DAMAGE,
            "It stands for content that is not there",
            message=f"Wrote the placeholder {code(notes[0].text)} into {change.new.path}",
            repair=Repair([write_over(note, "", change) for note in notes], [change]),
            new_marks=notes,
        )


def _is_terse(note: Change) -> bool:
    """A comment that explains something may say "existing" or "the same" too."""
    return len(WORD.findall(note.new.text)) <= _MAX_NOTE_WORDS // 3


def _is_note(change: Change, case: Case) -> bool:
    """Whether it could stand for other content: a short remark, or a stub."""
    text = change.new.text.strip()
    is_long = len(text) > _MAX_NOTE_LENGTH or len(WORD.findall(text[:1000])) > _MAX_NOTE_WORDS
    if is_long or (case.request and case.request.asked.quotes(text)):
        return False
    if change.new.file.family is Family.CODE:
        return change.role is Role.COMMENT or bool(
            _STUB.match(text) or re.match(r"\{/\*|\.\.\. ", text)
        )
    set_off = re.match(r"[\W_]*[\[(<#*_%;/]|[-*\"' ]*(\.\.\.|…)", text) and not text[-1].isalnum()
    return change.role is Role.COMMENT or bool(set_off or _ELLIPSIS.match(text))


def _cues(note: str) -> int:
    text = fold(note.strip())
    return (
        bool(_ELLIPSIS.search(text))
        + bool(_ELISION.search(text))
        + bool(_PLAINLY_ELISION.match(text))
    )


def _is_plainly_placeholder(text: str) -> bool:
    """A comment that could hardly mean anything else, even where nothing was lost."""
    text = fold(text.strip()[:_MAX_NOTE_LENGTH])
    opens_with_dots = re.match(r"(#|//|/\*|<!--|--) ?(\.\.\.|…)", text) is not None
    return opens_with_dots and "\n" not in text and (not has_substance(text) or _cues(text) > 1)


def _is_commented_out(notes: Sequence[Change], lost: Sequence[Change]) -> bool:
    was, now = (WORD.findall("".join(c.main.text for c in side)) for side in (lost, notes))
    return Indel.normalized_similarity(was, now) > 0.6
