"""A number that changed in the course of a requested rewrite, where no token diff lines it up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge.describe import label
from undrift.engine.judge.items import Case, Item, Verdict, grouped, repair
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.text.tokens import TOKEN, WORD
from undrift.engine.text.words import number_of

_MAX_HUNK_CHANGES = 60
_VERDICT = Verdict(Severity.WARNING, "The rewrite was asked for, but not another value")


class Figure(NamedTuple):
    value: Decimal
    place: Place
    change: Change
    neighbours: frozenset[tuple[int, str]]  # the words before and after it


def flag_changed_figures(case: Case) -> None:
    if case.request is None or case.request.firmness < 1:
        return
    owners, asked = case.owners(), case.request.asked.numbers
    rewrites = (
        change
        for change in case.diff.changes
        if change.op is not Op.MOVE
        and change.role is not Role.COMMENT
        and change.new.file.family is Family.CODE
        and not owners[change].is_alarm
    )
    found = []
    for hunk in grouped(rewrites, lambda change: change.hunk).values():
        if len(hunk) > _MAX_HUNK_CHANGES:
            continue
        olds = [figure for change in hunk for figure in _figures(change.old, change)]
        news = [figure for change in hunk for figure in _figures(change.new, change)]
        lost = _missing(olds, news)
        fresh = _missing(news, olds)
        if len(lost) != 1 or len(fresh) != 1:
            continue
        old, new = lost[0], fresh[0]
        was_weighed = (
            old.change is new.change
            and len(old.change.old.tokens) == len(new.change.new.tokens) == 1
        )
        is_asked = not asked.isdisjoint((old.value, new.value))
        if (
            not was_weighed
            and not is_asked
            and old.neighbours & new.neighbours
            and min(old.value, new.value) > 1
        ):
            message = f"{label(new.change)}{old.place.text} became {new.place.text}"
            item = Item(
                Kind.VALUE_CHANGED,
                [],
                _VERDICT,
                message,
                old_marks=[old.place],
                new_marks=[new.place],
            )
            item.repairs.append(repair(new.place, old.place.text, new.change))
            item.undone_with.append(owners[new.change])
            found.append(item)
    # Several are a conversion rather than a slip.
    case.items += found * (len(found) == 1)


def _missing(figures: Sequence[Figure], others: Sequence[Figure]) -> list[Figure]:
    values = {other.value for other in others}
    return [figure for figure in figures if figure.value not in values]


def _figures(place: Place, change: Change) -> Iterator[Figure]:
    content = place.source.content
    for token in TOKEN.finditer(content, *place.range):
        if (value := number_of(token[0])) is not None:
            before = WORD.findall(content, max(token.start() - 40, 0), token.start())[-1:]
            after = WORD.findall(content, token.end(), token.end() + 40)[:1]
            neighbours = frozenset(
                [*((-1, word) for word in before), *((1, word) for word in after)]
            )
            yield Figure(value, place.at(Range(*token.span())), change, neighbours)
