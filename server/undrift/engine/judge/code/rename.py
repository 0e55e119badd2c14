"""One name was replaced by another. All its places are one change.

Where the replacement also hit the middle of other words, that is a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit
from undrift.engine.text.tokens import (
    is_name,
)
from undrift.engine.text.words import (
    FILLER,
)

_MAX_CHECKED_PLACES, _MAX_CHECKED_USES = 20, 200


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    defined = {(s.old.name.lstrip(".#"), s.new.name.lstrip(".#")) for s in case.diff.successions}
    swaps = grouped(filter(_swaps_a_name, claims.open), _names)
    renames = [
        pair
        for pair, changes in swaps.items()
        if pair in defined or _is_local_rename(*pair, changes)
    ]
    for old, new in renames:
        changes = swaps[old, new]
        yield Proposal(
            Kind.RENAMED,
            Stance.UNDECIDED,
            "Nothing in the request asks for this name"
            if case.request
            else "The request is not known",
            changes,
            f"Renamed {code(old)} to {code(new)} in {count(len(changes), 'place')}",
            repair=Repair(list(_in_new_code(case, changes, old, new))),
        )
    for old, new in renames[:_MAX_CHECKED_PLACES]:
        hit = [c for pair, own in swaps.items() if _is_hit(pair, old, new) for c in own]
        if hit := list(filter(claims.is_open, hit)):
            reason = f"Renaming {code(old)} to {code(new)} also hit the middle of other words"
            yield Proposal(Kind.VALUE_CHANGED, Stance.DEVIATES, reason, hit)


def _names(change: Change) -> tuple[str, str]:
    return change.old.text.strip(), change.new.text.strip()


def _swaps_a_name(change: Change) -> bool:
    tokens = (*change.old.tokens, *change.new.tokens) if change.op is Op.UPDATE else ()
    return len(tokens) == 2 and all(map(is_name, tokens))


def _is_hit(words: tuple[str, str], old: str, new: str) -> bool:
    """`category` for `cat`, but not `cat_all`, `catAll` or `cats`."""
    inside = re.search(rf"[a-z]{re.escape(old)}|{re.escape(old)}[a-z]{{3}}", words[0])
    return old.islower() and inside is not None and words[0].replace(old, new) == words[1]


def _in_new_code(case: Case, changes: Sequence[Change], old: str, new: str) -> Iterator[Edit]:
    """Reverting a rename also renames its uses in the other work, or that work would break."""
    own = set(changes)
    for file in dict.fromkeys(change.new.file for change in changes):
        others = case.changes_by_file.get(file, [])
        effort.book(file.path, len(others))
        for change in (c for c in others if c not in own and c.op is not Op.MOVE):
            yield from (write_over(use, old, change) for use in shapes.occurrences(change.new, new))


def _is_local_rename(old: str, new: str, changes: Sequence[Change]) -> bool:
    """A name that is new to its scope took over from one that left it."""
    sample = [
        change
        for change in changes
        if change.role is Role.BODY and change.new.file.family is Family.CODE
    ][:_MAX_CHECKED_PLACES]
    is_keyword = len(old) > 2 and old in FILLER
    if (
        len(sample) < 2
        or is_keyword
        or old.lower() == new.lower()
        or (shapes.token_kind(sample[0]) and not sample[0].move)
    ):
        return False
    if any(shapes.is_import(c.old) for c in sample):
        return False  # another function is imported and called
    is_fresh = not any(_in_scope(change.old, new) for change in sample)
    return is_fresh and not all(_in_scope(change.new, old) for change in sample)


def _in_scope(place: Place, name: str) -> bool:
    """Whether the function around the place, or else its file, has the name in its code."""
    functions = [unit for unit in place.units if unit.kind in ("function", "test", "handler")]
    scope = place.at(functions[-1].range if functions else Range(0, len(place.source.content)))
    effort.book(place.path, effort.SEARCHING * scope.range.size)
    uses = islice(shapes.occurrences(scope, name), _MAX_CHECKED_USES)
    return any(not use.structure.regions(use.range) for use in uses)
