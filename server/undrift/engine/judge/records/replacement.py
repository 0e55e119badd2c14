"""One word or value was replaced by another all through a document, as the request asks.

All its places are one change. A place where it became something else, or stayed as it was, is a
warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.shapes import occurrences, weight_of
from undrift.engine.judge.tables import conditions, repairs, sweeps
from undrift.engine.judge.tables.repairs import Rewrite
from undrift.engine.judge.wording import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance
from undrift.engine.text.words import stems_of, words_of

_DIGITS = re.compile(r"\d+")
_MAX_REPLACEMENTS = 100
_MAX_GAP = 40  # characters between the old word and the new in the request
_MIN_PLACES = 3  # fewer do not show that every place was meant


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if (request := case.request) is None:
        return
    edits = (c for c in sweeps.open_in_documents(claims) if c.site and c.op is Op.UPDATE)
    updates = [change for change in edits if has_substance(change.old.text + change.new.text)]
    by_old = sorted(grouped(updates, _old).items(), key=lambda entry: -weight_of(entry[1]))
    for old, changes in by_old[:_MAX_REPLACEMENTS]:
        by_new = grouped(changes, lambda change: change.new.text.strip())
        stated = [new for new, own in list(by_new.items())[:20] if _is_stated(request, own)]
        new = max(stated or by_new, key=lambda new: weight_of(by_new[new]))
        members = by_new[new]
        places = count(weight_of(members), "place")
        message = f"Changed {code(old)} to {code(new)} in {places}"
        if stated:
            work = sweeps.Sweep(
                Kind.VALUE_CHANGED,
                Stance.REQUESTED,
                "The request asks for this replacement",
                members,
                message,
                answers=[c for c in request.clauses if _has(c, old) or _has(c, new)],
                rewrite=partial(_replaced, old, new),
            )
            yield work
            if not case.is_about_documents:
                continue
            reason = f"Elsewhere {code(old)} became {code(new)}"
            evidence = [f"The request asks for that, and it was done in {places}"]
            faults = (
                *_deviations(case, request, work, changes),
                *_left_behind(case, request, work),
            )
            yield from (replace(fault, reason=reason, evidence=evidence) for fault in faults)
        elif len(members) >= _MIN_PLACES and case.is_about_documents:
            reason = "The request does not give this replacement"
            yield Proposal(Kind.VALUE_CHANGED, Stance.UNDECIDED, reason, members, message, risk=0.2)


def _old(change: Change) -> str:
    return change.old.text.strip()


def _has(phrase: Phrase, text: str) -> bool:
    own = stems_of(words_of(text))
    return phrase.quotes(text) or (bool(own) and own <= phrase.stems)


def _is_stated(request: Request, changes: Sequence[Change]) -> bool:
    """Whether the request has the new word soon after the old, or both in one clause."""
    old, new = _old(changes[0]), changes[0].new.text.strip()
    if request.wants(Intent.RENUMBER) and _DIGITS.sub("0", old) == _DIGITS.sub("0", new):
        return len(changes) > 1  # an id, and what refers to it
    if not _has(request.asked, old) or not _has(request.asked, new):
        return False
    is_word = stems_of([old]) and stems_of([old]) != stems_of([new])
    if is_word and len(changes) > 1 and any(_has(c, old) and _has(c, new) for c in request.clauses):
        return True
    gaps = request.asked.between(old, new)
    return any(len(gap) < _MAX_GAP and ("," not in gap or len(old) > 2) for gap in gaps)


def _column(place: Place) -> str | None:
    cells = place.structure.cells(place.range)
    return next((name for name, cell in cells if cell.start <= place.range.start <= cell.end), None)


def _deviations(
    case: Case, request: Request, work: Proposal, alike: Sequence[Change]
) -> Iterator[Proposal]:
    """In prose, a word may rightly become another form of the new one."""
    members, new = set(work.changes), work.changes[0].new.text.strip()
    columns = {_column(change.old) for change in work.changes[:100]}
    others = [c for c in alike if c not in members and _column(c.old) in columns]
    for change in others if len(members) > max(len(others), 1) else ():
        is_exact = change.old.file.family is Family.DATA or _column(change.old)
        if is_exact and new not in change.new.text and not _is_stated(request, [change]):
            sides = change.old.at(change.old.core), change.new.at(change.new.core)
            yield repairs.deviation(case, work, [change], sides, new)


def _left_behind(case: Case, request: Request, work: Proposal) -> Iterator[Proposal]:
    members = work.changes
    old, new = _old(members[0]), members[0].new.text.strip()
    is_general = request.wants(Intent.EVERYWHERE, Intent.RENAME) or len(members) >= _MIN_PLACES
    if old in new or not request.asked.quotes(old) or len(members) < 2 or not is_general:
        return
    columns = {_column(change.old) for change in members[:100]}
    files = dict.fromkeys(change.new.file for change in members)
    pieces = (piece for file in files for piece in sweeps.untouched(case, file))
    uses = (use for piece in pieces for use in occurrences(piece, old) if _column(use) in columns)
    few = max(1, weight_of(members) // 4)
    behind = list(islice(uses, few + 1)) if len(old) > 2 or None not in columns else []
    if sum(sweeps.weight_at(case, use) for use in behind) <= few:
        is_exempt = conditions.exemption(request, [change.old for change in members])
        yield from (repairs.left_behind(case, work, u, new) for u in behind if not is_exempt(u))


def _replaced(old: str, new: str, place: Place) -> Iterator[Rewrite]:
    return (Rewrite(use, new) for use in occurrences(place, old))
