"""One name replaced by another, in however many places, is one change."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from undrift.engine import effort
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, grouped, repair
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import FILLER
from undrift.engine.text.tokens import is_name

_MAX_CHECKED_PLACES, _MAX_CHECKED_USES = 20, 200


def claim_renames(case: Case) -> None:
    defined = {(s.old.name.lstrip(".#"), s.new.name.lstrip(".#")) for s in case.diff.successions}
    swaps = grouped(filter(_swaps_a_name, case.open_changes), names)
    for (old, new), changes in swaps.items():
        if (old, new) in defined or _is_local_rename(old, new, changes):
            case.add(Item(Kind.RENAMED, changes))


def names(change: Change) -> tuple[str, str]:
    return change.old.text.strip(), change.new.text.strip()


def extend_to_new_code(case: Case) -> None:
    """Reverting a rename also renames its uses in the requested work, or that work would break."""
    renames = [item for item in case.items if item.kind is Kind.RENAMED and item.is_alarm]
    works = (c for work in case.items if renames and not work.is_alarm for c in work.changes)
    written = grouped((c for c in works if c.op is not Op.MOVE), lambda change: change.new.file)
    for item in renames:
        old, new = names(item.changes[0])
        for file in dict.fromkeys(change.new.file for change in item.changes):
            changes = written.get(file, [])
            effort.book(file.path, len(changes))
            item.repairs += [
                repair(use, old, change)
                for change in changes
                for use in occurrences(change.new, new)
            ]


def occurrences(place: Place, name: str) -> Iterator[Place]:
    content = place.source.content
    if content.find(name, *place.range) >= 0:
        # With the name first, the search skips ahead to it.
        word = re.compile(rf"{re.escape(name)}(?!\w)(?<!\w{re.escape(name)})")
        yield from (place.at(Range(*use.span())) for use in word.finditer(content, *place.range))


def _swaps_a_name(change: Change) -> bool:
    if change.op is not Op.UPDATE or change.new.file.family is not Family.CODE:
        return False
    tokens = (*change.old.tokens, *change.new.tokens)
    return len(tokens) == 2 and all(map(is_name, tokens))


def _is_local_rename(old: str, new: str, changes: Sequence[Change]) -> bool:
    """A name that is new to its scope took over from one that left it."""
    sample = [change for change in changes if change.role is Role.BODY][:_MAX_CHECKED_PLACES]
    is_keyword = len(old) > 3 and old.lower() in FILLER
    if (
        len(sample) < 2
        or is_keyword
        or old.lower() == new.lower()
        or (shapes.token_kind(sample[0]) and not sample[0].move)
    ):
        return False
    is_fresh = not any(_in_scope(change.old, new) for change in sample)
    return is_fresh and not all(_in_scope(change.new, old) for change in sample)


def _in_scope(place: Place, name: str) -> bool:
    """Whether the function around the place, or else its file, has the name in its code."""
    functions = [unit for unit in place.units if unit.kind in ("function", "test", "handler")]
    scope = place.at(functions[-1].range if functions else Range(0, len(place.source.content)))
    effort.book(place.path, effort.SEARCHING * scope.range.size)
    uses = islice(occurrences(scope, name), _MAX_CHECKED_USES)
    return any(not use.structure.regions(use.range) for use in uses)
