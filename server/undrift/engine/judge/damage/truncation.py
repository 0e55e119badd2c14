"""The end of a file is missing, and it stops in mid-air. A clean cut is a plain loss."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent

_MIN_LOST_TAIL_LINES = 3
_MAX_STUMP = 200  # characters that were written at the cut


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for file, changes in grouped(claims.open, lambda change: change.new.file).items():
        tail = [] if file.deleted else _tail(file, changes)
        lost = sum(change.old.text.count("\n") for change in tail)
        is_cut = lost >= _MIN_LOST_TAIL_LINES and sum(len(c.new.text) for c in tail) <= _MAX_STUMP
        if is_cut and _stops_in_mid_air(case, file, tail):
            lines = len(file.old.source.lines)
            message = f"Cut off {file.path}: the last {count(lost, 'line')} of {lines:,} are lost"
            yield Proposal(
                Kind.TRUNCATED, Stance.DAMAGE, "The file stops in mid-air", tail, message
            )


def _tail(file: FilePair, changes: Sequence[Change]) -> list[Change]:
    """The losses at the very end of the file, with what changed on its last line."""
    new = file.new.source
    last = [c for c in changes if c.hunk == changes[-1].hunk and not c.move]
    if not last or last[-1].new.range.end < len(new.content.rstrip()):
        return []
    tail: list[Change] = []
    for change in reversed(last):
        on_last_line = change.new.lines.start >= len(new.lines) - 1
        if change.op is Op.MOVE or (change.op is not Op.DELETE and not on_last_line):
            break
        tail.append(change)
    return tail[::-1]


def _stops_in_mid_air(case: Case, file: FilePair, tail: Sequence[Change]) -> bool:
    old, new = file.old.source.content, file.new.source.content
    if not new.strip():
        return not (case.request and case.request.wants(Intent.REMOVE, Intent.MOVE))
    lacks_line_end = old.endswith("\n") and not new.endswith("\n")
    if lacks_line_end and any(change.site or change.new.text for change in tail):
        return True
    return file.new.broken_since(file.old, [tail[0].new.range]) is not None
