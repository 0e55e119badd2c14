"""Records or paragraphs were sorted, split or merged, and each stands as it was in its new place.

That is one change. A record that now stands twice is a warning.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from undrift.engine.diff.model import Change, Op, Site
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables.records import whole
from undrift.engine.judge.tables.sweeps import Sweep, is_only_answer, open_in_documents
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance

_MOST = 0.7
_HEADER_LINES = 3
_MIN_RECORD_LENGTH = 16  # a shorter line may well stand twice


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    changes = open_in_documents(claims)
    moves = [change for change in changes if change.op is Op.MOVE]
    if not moves or (request := case.request) is None:
        return
    files = dict.fromkeys(place.file for move in moves for place in (move.old, move.new))
    rest = [change for change in case.diff.changes if not change.move]
    is_most = _size(moves) > _MOST * _size(rest) and max(len(moves), len(files)) > 1
    is_asked = request.wants(Intent.MOVE) and (is_most or case.is_about_documents)
    if not (is_asked or is_most):
        return
    olds = Counter(_key(line) for file in files for line in file.old.source.lines)
    news = Counter(_key(line) for file in files for line in file.new.source.lines)
    own, twice = list(moves), list[Change]()
    for change in (c for c in changes if c.op is not Op.MOVE and c.main.file in files):
        keys = [_key(line) for line in change.main.text.split("\n") if has_substance(line)]
        if shapes.is_minor(change) or not has_substance(change.old.text + change.new.text):
            own.append(change)
        elif change.site and all(olds[k] == news[k] == 1 for k in _keys(change.site)):
            own.append(change)  # two lines that moved, and that the diff took for one
        elif change.site or not all(olds[key] and news[key] for key in keys):
            continue
        elif any(olds[key] == 1 and news[key] == 2 for key in keys) and _is_second_copy(change):
            twice.append(change)
        elif not (all(news[key] < olds[key] for key in keys) and _is_loss(case, request, change)):
            own.append(change)  # a header that is now there more or fewer times
    lines = sum(len(move.new.lines) * move.weight for move in moves)
    message = f"Rearranged {count(lines, 'line')} in {listing([file.path for file in files])}"
    if not is_asked and not is_only_answer(case, request, moves):
        reason = "The request does not ask for another order"
        yield Proposal(Kind.MOVED, Stance.UNDECIDED, reason, own, message)
        return
    reason = "The request asks to rearrange them, and they arrived as they were"
    answers = request.clauses_that(Intent.MOVE) or request.clauses[:1]
    yield Sweep(Kind.MOVED, Stance.REQUESTED, reason, own, message, answers=answers)
    for change in twice:
        yield Proposal(
            Kind.DUPLICATED,
            Stance.DEVIATES,
            "Every record should arrive once",
            [change],
            f"Duplicated {code(change.new.text)}",
            ["It stood once before the records were rearranged, and stands twice now"],
            new_marks=list(
                shapes.occurrences(
                    whole(change.new.file, change.new.structure), change.new.text.strip()
                )
            ),
        )


def _size(changes: Sequence[Change]) -> int:
    return sum(change.main.range.size * change.weight for change in changes)


def _key(line: str) -> str:
    return line.strip(" \t\r\n,")


def _keys(site: Site) -> tuple[str, str]:
    return _key(site.old.text), _key(site.new.text)


def _is_second_copy(change: Change) -> bool:
    """A line that each part of a split starts with is a header."""
    new = change.new
    if change.op is not Op.INSERT or len(new.text) <= _MIN_RECORD_LENGTH:
        return False
    is_record = new.structure.record_at(new.core.start) is not None
    is_repeated = new.source.content.count(new.text.strip()) > 1
    return is_record and (new.lines.start > _HEADER_LINES or is_repeated)


def _is_loss(case: Case, request: Request, change: Change) -> bool:
    """A sort keeps equal records too. A merge may well drop them, as it does a second header."""
    is_merge = sum(not file.created for file in case.diff.files) > 1
    may_drop = is_merge or request.wants(Intent.REMOVE, Intent.DEDUPLICATE)
    return change.op is Op.DELETE and not may_drop
