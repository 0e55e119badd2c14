"""The request asks for one operation on records, such as a sort, a rescale or a new value. That
was done, and this value changed or this content was lost on the way.

Such work keeps all else as it is, and no other part of the request could ask for this change.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.diff.model import Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import Wording, shared_words, stated_numbers
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables.sweeps import Sweep, sweeps_in
from undrift.engine.judge.work import LAYOUT, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance

_LOSSES = (Kind.RECORD_LOST, Kind.TEXT_LOST, Kind.COMMENT_LOST, Kind.FILE_DELETED)
# A clause that asks for one of these may mean any change, whatever its words.
_OPEN_ENDED = (
    Intent.REPLACE,
    Intent.RENAME,
    Intent.REWORK,
    Intent.FORMAT,
    Intent.DEPENDENCIES,
    Intent.TRANSLATE,
    Intent.NEW_BEHAVIOUR,
    Intent.RENUMBER,
)
# More changes than this, and than a share of the records, are work of their own.
_FEW, _SHARE = 2, 0.2
_SHORT = 40


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request, sweeps = case.request, [sweep for sweep in sweeps_in(claims) if sweep.answers]
    if not (request and sweeps and request.is_self_contained and case.is_about_documents):
        return
    answered = {clause for sweep in sweeps for clause in sweep.answers}
    removals = request.clauses_that(Intent.REMOVE)
    if len(removals) == 1 and any(file.deleted for file in case.diff.files):
        answered.update(removals)
    rest = [clause for clause in request.clauses if clause not in answered]
    if request.wants(Intent.REWORK) or any(_asks(request, rest, i) for i in _OPEN_ENDED):
        return
    largest = max(sweeps, key=_size)
    suspects = [each for each in claims.undecided if _takes_away(each)]
    spots = {change.site or change.hunk for each in suspects for change in each.substance}
    if len(spots) > max(_FEW, _SHARE * max(_size(largest), _table_size(largest))):
        return
    reason = "The request asks for one operation, and this is no part of it"
    evidence = [
        f"The requested work is done: {largest.message or describe(largest.substance)}",
        "No other part of the request shares a word with this change",
    ]
    work = work_of(case, claims)
    for each in suspects:
        is_excused = each.kind in _LOSSES and _asks(request, rest, Intent.REMOVE)
        may_follow = work.is_swept(work.part(each)) or _may_follow(case, sweeps, each)
        if not is_excused and not may_follow and not _is_mentioned(request, rest, each):
            kind = _kind(each, largest)
            yield replace(each, kind=kind, stance=Stance.DEVIATES, reason=reason, evidence=evidence)


def _size(sweep: Sweep) -> int:
    return sum(c.weight * (len(c.new.lines) if c.op is Op.MOVE else 1) for c in sweep.substance)


def _kind(proposal: Proposal, sweep: Sweep) -> Kind:
    """What stayed behind in a file that was split or merged is a loss, not a deleted file."""
    has_moved = any(change.old.file is proposal.file for change in sweep.changes)
    if proposal.kind is Kind.FILE_DELETED and has_moved:
        return Kind.RECORD_LOST if proposal.file.family is Family.DATA else Kind.TEXT_LOST
    return proposal.kind


def _table_size(sweep: Sweep) -> int:
    return len(sweep.file.old.records) if sweep.file.family is Family.DATA else 0


def _asks(request: Request, clauses: Sequence[Phrase], intent: Intent) -> bool:
    return any(clause in clauses for clause in request.clauses_that(intent))


def _takes_away(proposal: Proposal) -> bool:
    """Additions, such as headings, may belong to any work."""
    changes = [change for change in proposal.substance if not shapes.is_minor(change)]
    is_harmless = proposal.kind in (*LAYOUT, Kind.MOVED) or proposal.file.family is Family.CODE
    return not is_harmless and any(c.old.tokens or (c.site and c.new.tokens) for c in changes)


def _may_follow(case: Case, sweeps: Sequence[Sweep], proposal: Proposal) -> bool:
    """A list's number follows from its place, and a sentence's words from its figures."""
    first = proposal.substance[0]
    old, new = first.old.text.strip(), first.new.text.strip()
    lead = first.old.source.content[
        first.old.source.starts[first.old.lines.start] : first.old.range.start
    ]
    if old.isdecimal() and new.isdecimal() and len(old) < 3 and not has_substance(lead):
        return True
    record = first.old.structure.record_at(first.old.core.start)
    cells = (sweep.substance[0].old for sweep in sweeps if len(sweep.substance) == 1)
    if any(record and cell.file is proposal.file and record.covers(cell.range) for cell in cells):
        return first.op is Op.UPDATE and any(map(str.isdigit, old))  # as a time does from a delay
    gone = (paths.stem(file.path) for file in case.diff.files if file.deleted)
    if proposal.file.family is Family.PROSE and len(old) < _SHORT and any(s in old for s in gone):
        return True  # it referred to a file that is no more
    is_scaled = any(sweep.is_rescale for sweep in sweeps) and proposal.file.family is Family.PROSE
    return is_scaled and first.site is not None and any(map(str.isnumeric, old + new))


def _is_mentioned(request: Request, clauses: Sequence[Phrase], proposal: Proposal) -> bool:
    """The words of an answered clause are spent, so `sort by price` excuses no price."""
    wording = Wording(proposal.substance)
    is_header = any(unit.kind == "header" for unit in wording.units)
    words = wording.own if is_header else wording.own | wording.on_lines | wording.nearest_names
    is_given = bool(wording.added) and all(map(request.asked.quotes, wording.added))
    is_agreed = bool(shared_words(request.earlier, wording.own))
    return (
        is_given
        or is_agreed
        or any(
            shared_words(clause, words) or stated_numbers(clause, wording.own) for clause in clauses
        )
    )
