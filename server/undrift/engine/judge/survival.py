"""What of the old text is nowhere afterwards."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.text.numbers import number_of
from undrift.engine.text.tokens import WORD, is_number
from undrift.engine.text.words import stems

_MAX_READ = 20_000
_CALLED = re.compile(r"!?\(")


class Loss(NamedTuple):
    """A word of old code that no new or changed line has."""

    word: str
    sort: str  # "literal", "call" or "name"


def share_gone(case: Case, text: str) -> float:
    """By length, how much of the words of `text` no touched file has now."""
    words, present = set(WORD.findall(text)), case.once(_words_afterwards)
    return sum(map(len, words - present)) / max(sum(map(len, words)), 1)


def share_not_rewritten(case: Case, text: str) -> float:
    """The same, counting only what the turn wrote or moved."""
    words, present = set(WORD.findall(text)), case.once(_words_written, True)
    return sum(map(len, words - present)) / max(sum(map(len, words)), 1)


def lost_from_code(case: Case, changes: Sequence[Change]) -> list[Loss]:
    """The literals, calls and names that the changes removed, and that the turn wrote nowhere."""
    in_tests = paths.is_test(changes[0].old.path)  # a new test keeps nothing alive in the source
    written, values = case.once(_words_written, in_tests), case.once(_numbers_written, in_tests)
    removals = (c for c in changes[:100] if c.op in (Op.DELETE, Op.UPDATE))
    return [
        loss
        for loss in dict.fromkeys(
            loss for c in removals if not shapes.is_import(c.old) for loss in _code_words(c.old)
        )
        if loss.word not in written and number_of(loss.word) not in values
    ]


def _code_words(place: Place) -> Iterator[Loss]:
    content, (start, end) = place.source.content, place.range
    regions = place.structure.regions(place.range)
    for word in WORD.finditer(content, start, min(end, start + _MAX_READ)):
        role = next((r.role for r in regions if r.range.start <= word.start() < r.range.end), None)
        if role is Role.COMMENT:
            continue
        if is_number(word[0]):
            yield from [Loss(word[0], "literal")] * (word[0] not in ("0", "1"))
        elif stems(word[0]):
            is_call = _CALLED.match(content, word.end())
            yield Loss(word[0], "literal" if role else "call" if is_call else "name")


def _words_afterwards(case: Case) -> set[str]:
    return {word for file in case.diff.files for word in WORD.findall(file.new.source.content)}


def _words_written(case: Case, in_tests: bool) -> set[str]:
    places = {
        (change.site or change).new
        for change in case.diff.changes
        if change.op is not Op.LAYOUT
        and change.role is not Role.COMMENT
        and (in_tests or not paths.is_test(change.new.path))
    }
    return {word for place in places for word in WORD.findall(place.text)}


def _numbers_written(case: Case, in_tests: bool) -> set[Decimal | None]:
    return {number_of(word) for word in case.once(_words_written, in_tests)} - {None}
