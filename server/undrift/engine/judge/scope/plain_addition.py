"""New code or text that belongs to the work, and takes nothing away.

A new definition or file belongs if the request names it or the work uses it. New lines within old
code belong if the request speaks of them. An import comes and goes with its uses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    shared_words,
    stated_numbers,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, listing
from undrift.engine.judge.work import Part, work_of
from undrift.engine.request.model import Request
from undrift.engine.text.words import (
    stems,
    stems_of,
)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if (request := case.request) is None:
        return
    work = work_of(case, claims)
    written = Counter(
        word
        for part in work.parts
        if part.wording.changes[0].main.file.family is not Family.PROSE
        for word in part.wording.added
    )
    for proposal in claims.undecided:
        part, changes = work.part(proposal), proposal.substance
        if proposal.risk is not None or not part.is_connected:
            continue  # another rule has found something in it
        if all(shapes.is_import(change.main) for change in changes):
            reason = _follows_its_uses(part)
        elif all(change.op is Op.INSERT or shapes.is_minor(change) for change in changes):
            reason = _belongs(request, part, written)
        else:
            continue
        if reason:
            yield replace(proposal, stance=Stance.REQUESTED, reason=reason)


def _follows_its_uses(part: Part) -> str | None:
    new = part.wording.changes[0].new
    if any(len(name) > 2 and new.source.content.count(name) for name in _dropped(part)):
        return None
    return "The work changed what the file needs to import"


def _dropped(part: Part) -> set[str]:
    names = part.wording.removed - part.wording.added
    return {name for name in names if stems(name)}


def _belongs(request: Request, part: Part, written: Counter[str]) -> str | None:
    first, wording = part.wording.changes[0].main, part.wording
    if wording.is_comment:
        return "It is a comment on the work"
    if shapes.in_test(first) and (first.file.created or all(c.whole_unit for c in wording.changes)):
        return "It is a new test of the work"
    if first.file.family is Family.CODE and any(change.site for change in wording.changes):
        # More words on an old line alter what it does.
        is_spelled_out = wording.added and stems_of(wording.added) <= request.asked.stems
        return "The request spells it out" if is_spelled_out and stems_of(wording.added) else None
    units = [change.whole_unit for change in wording.changes if change.whole_unit]
    if first.file.family is Family.CODE and units:
        names = [unit.name for unit in units] + [paths.stem(first.path)] * first.file.created
        for name in names:
            if written[name] > (name in wording.added):
                return f"The work uses {code(name)}"
            if (own := stems_of([name])) and own <= request.asked.stems:
                return f"The request asks for {code(name)}"
        return None
    if first.file.created and request.asked.names_path(first.path):
        return f"The request asks for {first.path}"
    spoken_of = shared_words(request.asked, wording.added) + stated_numbers(
        request.asked, wording.added
    )
    if len(spoken_of) >= (1 if first.file.family is Family.PROSE or len(wording.added) < 4 else 2):
        words = listing([code(word) for word in sorted(spoken_of)[:3]])
        return f"It is new, and the request mentions {words}"
    return None
