"""The request asks for this very change: it gives the new value, names what is to go, or names a
function in which this is the only edit.

A mention explains the thing mentioned, and not the rest of its line, function or file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Op
from undrift.engine.formats.base import Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    Wording,
    names_unit,
    shared_words,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, listing
from undrift.engine.judge.work import Part, Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Category, Intent
from undrift.engine.text.numbers import number_of
from undrift.engine.text.words import (
    fold,
    stems,
)

# A larger rewrite can hold more than the answer.
_MAX_ANSWER_LINES = 6
_LOSSES = (Kind.CODE_LOST, Kind.RECORD_LOST, Kind.TEXT_LOST, Kind.COMMENT_LOST, Kind.FILE_DELETED)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if (request := case.request) is None:
        return
    work, undecided = work_of(case, claims), claims.undecided
    edits = (work.part(each) for each in undecided if each.kind not in _LOSSES)
    edits_in = Counter(part.home for part in edits if not part.wording.is_comment)
    new_texts = Counter(each.substance[0].new.text for each in claims.proposals if each.changes)
    for proposal in undecided:
        part = work.part(proposal)
        is_sole_value = new_texts[proposal.substance[0].new.text] == 1
        reason = (
            _stated_value(request, proposal, part, is_sole=is_sole_value)
            or _stated_update(request, part)
            or _stated_removal(request, proposal)
            or _stated_move(request, proposal)
            or (edits_in[part.home] == 1 and _only_answer(request, proposal, part, work))
        )
        if reason:
            yield replace(proposal, stance=Stance.REQUESTED, reason=reason)


def _stated_value(request: Request, proposal: Proposal, part: Part, *, is_sole: bool) -> str | None:
    """The request has all that was written, and what it replaced or what it is the value of."""
    asked, wording = request.asked, part.wording
    if not all(c.site and c.op is Op.UPDATE for c in proposal.substance) or not wording.added:
        return None
    if not all(_is_stated(asked, word) for word in wording.added):
        return None
    # A short number stands in a request by chance, unless a brief order names its place too.
    is_telling = any(len(word) > 2 for word in wording.added)
    names = shared_words(asked, wording.on_lines | wording.nearest_names)
    is_swap = bool(wording.removed) and all(_is_stated(asked, word) for word in wording.removed)
    is_pinned = is_sole and request.is_short_order and (is_telling or is_swap or bool(names))
    is_named_setting = part.mention.closeness >= Closeness.PLACE and not part.function
    if not (
        is_pinned
        or is_named_setting
        or (is_telling and (is_swap or (is_sole and names) or wording.is_rename))
    ):
        return None
    return (
        f"The request mentions {listing([code(word) for word in sorted({*wording.added, *names})])}"
    )


def _stated_update(request: Request, part: Part) -> str | None:
    """The request names the package, and leaves its version to the assistant."""
    is_version = part.kind is Kind.DEPENDENCY_CHANGED and not any(map(stems, part.wording.own))
    if not is_version or request.asked.numbers or not request.wants(Intent.DEPENDENCIES):
        return None
    named = [word for word in part.wording.on_lines if stems(word) and request.asked.quotes(word)]
    return f"The request asks to update {code(min(named))}" if named else None


def _is_stated(asked: Phrase, word: str) -> bool:
    return fold(word) in asked.words or number_of(word) in asked.numbers


def _stated_removal(request: Request, proposal: Proposal) -> str | None:
    changes = [change for change in proposal.substance if not shapes.is_minor(change)]
    if not changes or any(change.op is not Op.DELETE for change in changes):
        return None
    last = changes[-1]
    for clause in request.clauses_that(Intent.REMOVE):
        if proposal.kind is Kind.FILE_DELETED and clause.names_path(last.old.path):
            return f"The request asks to remove {last.old.path}"
        if (
            proposal.kind is Kind.COMMENT_LOST
            and clause.names_category(Category.COMMENTS)
            and not request.is_summary
            and (len(clause.subjects) <= 2 or shared_words(clause, Wording(changes).own))
        ):
            return "The request asks to remove comments"
        units = [change.whole_unit for change in changes if change.role is not Role.COMMENT]
        if units and all(unit and clause.quotes(unit.name) for unit in units) and units[0]:
            return f"The request asks to remove {code(units[0].name)}"
    return None


def _stated_move(request: Request, proposal: Proposal) -> str | None:
    """The text is the same in its new place. What changed on the way is judged on its own."""
    moves = [change for change in proposal.changes if change.op is Op.MOVE]
    if proposal.kind is not Kind.MOVED or not moves or not request.wants(Intent.MOVE):
        return None
    names = [unit.name for unit in Wording(moves).units if names_unit(request.asked, unit)]
    ends = (
        place.path
        for move in moves
        if move.old.file is not move.new.file
        for place in (move.old, move.new)
    )
    names += filter(request.asked.names_path, ends)
    return f"The request asks for a move, and names {code(names[0])}" if names else None


def _only_answer(request: Request, proposal: Proposal, part: Part, work: Work) -> str | None:
    """It also has a word of the request on its lines, or nothing else could be the answer."""
    unit, changes, wording = part.function, proposal.substance, part.wording
    if not unit or unit.kind != "function" or not names_unit(request.asked, unit):
        return None
    if not request.is_self_contained or request.keeps_behaviour or request.only_documents:
        return None
    is_small = shapes.count_lines(changes) <= _MAX_ANSWER_LINES and not changes[0].whole_unit
    loses_guard = any(shapes.GUARD.match(c.old.text) for c in shapes.removed_pieces(changes))
    if proposal.kind in _LOSSES or not part.is_source or not is_small or loses_guard:
        return None
    is_spoken_of = shared_words(request.asked, (wording.own | wording.on_lines) - {unit.name})
    if not is_spoken_of and any(other.is_source for other in work.parts if other is not part):
        return None
    return f"The request is about {code(unit.name)}, and this is the only edit in it"
