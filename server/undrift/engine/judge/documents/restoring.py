"""Lost content returns inside the requested result: to its new place, and in its new form."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.describe import describe
from undrift.engine.judge.documents.conditions import record_at
from undrift.engine.judge.documents.placement import Placer, Spot
from undrift.engine.judge.items import Case, Item, Verdict, grouped, repair
from undrift.engine.judge.syntax import parses_with
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit, splice

# Finding a place takes up to 5 ms, so beyond this many losses they return where they stood.
_MAX_PLACED = 500
_MAX_PARSED = 200_000
_NEAR = 1000

Moves = Sequence[tuple[str, Range, int, Change]]

_IN_DOCUMENTS = {
    Family.DATA: {Kind.CODE_LOST: Kind.RECORD_LOST, Kind.CODE_CHANGED: Kind.TEXT_CHANGED},
    Family.PROSE: {Kind.CODE_LOST: Kind.TEXT_LOST, Kind.CODE_CHANGED: Kind.TEXT_CHANGED},
}


def restore_within_work(case: Case) -> None:
    documents = [
        item for item in case.items if item.changes and item.file.family is not Family.CODE
    ]
    for item in documents:
        item.kind = _IN_DOCUMENTS[item.file.family].get(item.kind, item.kind)
        if _record_kind(item):
            item.kind = Kind.RECORD_LOST if item.kind is Kind.TEXT_LOST else item.kind
    alarms = [item for item in documents if item.is_alarm]
    case.merge(grouped(alarms, _loss_key).values())
    rearranged = next(
        (i for i in documents if i.kind is Kind.MOVED and i.verdict and not i.verdict.severity),
        None,
    )
    if rearranged or case.rewrites:
        placer, room, own = Placer(case.diff.files), _MAX_PLACED, set(alarms)
        moves = enumerate(rearranged.changes if rearranged else ())
        by_place = sorted((m.new.path, m.new.range, n, m) for n, m in moves if m.op is Op.MOVE)
        for item in [item for item in case.items if item in own and _losses(item)]:
            room -= sum(len(c.old.lines) if c.is_run else c.weight for c in _losses(item))
            if room >= 0 and not item.followers:
                _restore(case, item, rearranged, placer, by_place)
            elif item.verdict:
                reason = (
                    f"{item.verdict.reason}. Too much is lost to fit it in: it returns as it was"
                )
                item.verdict = Verdict(item.verdict.severity, reason)


def _loss_key(item: Item) -> object:
    """A table's lost rows are one finding, and so are the lost lines of one record."""
    if _record_kind(item) == "row":
        return item.file, item.kind
    is_loss = all(change.op is Op.DELETE and not change.site for change in item.substance)
    record = record_at(item.substance[0].old) if is_loss else None
    return (item.file, record) if record else item


def _record_kind(item: Item) -> str | None:
    """What it lost, if that is only whole rows or records."""
    kinds = {
        c.whole_unit.kind if c.whole_unit and c.op is Op.DELETE else None for c in item.substance
    }
    return kinds.pop() if len(kinds) == 1 else None


def _losses(item: Item) -> list[Change]:
    """Empty if it holds other changes too."""
    losses = [change for change in item.changes if change.op is Op.DELETE and not change.site]
    return losses if len(item.substance) <= len(losses) or item.kind is Kind.PLACEHOLDER else []


def _restore(case: Case, item: Item, rearranged: Item | None, placer: Placer, moves: Moves) -> None:
    losses = _losses(item)
    is_placed = rearranged is not None and len(losses) == len(item.substance)
    repairs: list[Edit] = [
        edit for change in item.changes if change not in losses for edit in change.edits
    ]
    marks = [change.new for change in item.substance if change not in losses]
    placed: set[Range] = set()
    for lost in _runs(losses):
        lines = lost[0].old.at(
            lost[0].old.source.whole_lines(Range(lost[0].old.core.start, lost[-1].old.core.end))
        )
        is_whole = lines.text.strip() == _text_of(lost).text.strip()
        lines = _whole_record(case, lines)
        if lines.range in placed:
            continue
        placed.add(lines.range)
        spot = placer.spot_for(lines) if is_placed and is_whole else None
        if spot:
            repairs.append(
                _insertion(spot, _rewritten(case, lines), _move_around(moves, spot.place), lost[0])
            )
        elif lost[0].new.file.deleted:
            repairs = []
            marks = marks or [lost[0].new]
            break
        else:
            repairs.append(
                repair(
                    lost[0].new, _rewritten(case, _text_of(lost)), lost[0], lost[0].old.range.start
                )
            )
        marks.append(spot.place if spot else lost[0].new)
    item.message = describe(item)
    item.repair_within(rearranged or case.rewrites[0][0], repairs)
    item.new_marks += marks
    if not repairs and item.verdict:
        item.verdict = Verdict(
            item.verdict.severity, f"{item.verdict.reason}. It has no safe place to return to"
        )


def _whole_record(case: Case, lost: Place) -> Place:
    """Lines such as `END:VEVENT` pass for moved, although the record that they framed is lost."""
    record = record_at(lost)
    if record is None or not record.covers(lost.range) or record == lost.range:
        return lost
    own = [line for line in lost.source[record].split("\n") if lost.source.content.count(line) == 1]
    survives = any(line in file.new.source.content for line in own for file in case.diff.files)
    is_framed = len(own) > 1 and not survives
    return lost.at(record) if is_framed else lost


def _runs(losses: Sequence[Change]) -> list[list[Change]]:
    """Neighbouring lines return together, but each row goes to its own place."""
    runs: list[list[Change]] = []
    for change in losses:
        is_row = change.whole_unit is not None and change.whole_unit.kind == "row"
        if runs and not is_row and runs[-1][-1].old.range.end == change.old.range.start:
            runs[-1].append(change)
        else:
            runs.append([change])
    return runs


def _text_of(run: Sequence[Change]) -> Place:
    return run[0].old.at(Range(run[0].old.range.start, run[-1].old.range.end))


def _rewritten(case: Case, place: Place) -> str:
    """Old text as the requested patterns would have left it."""
    found = (rewrite for _, rewrites in case.rewrites for rewrite in rewrites(place))
    return splice(
        place.source.content, *place.range, [repair(where, text) for where, text in found]
    )


def _move_around(moves: Moves, place: Place) -> Change | None:
    index = bisect_right(moves, (place.path, place.range)) - 1
    path, where, _, move = moves[index] if index >= 0 else ("", place.range, 0, None)
    return move if path == place.path and where.start < place.range.start < where.end else None


def _insertion(spot: Spot, text: str, move: Change | None, lost: Change) -> Edit:
    """The text at its spot, with a comma before or after it if the file needs one to parse."""
    body, (start, _), content = text.rstrip(",\n"), spot.place.range, spot.place.source.content
    plain = repair(
        spot.place, f"{spot.lead}{text.rstrip(chr(10))}\n{spot.trail}", move, lost.old.range.start
    )
    if "{" not in content[:2000]:
        return plain
    above = content[max(start - _NEAR, 0) : start]
    previous_end = spot.place.at(Range(start - len(above) + len(above.rstrip()), start))
    options = (
        plain,
        repair(spot.place, f"{spot.lead}{body},\n{spot.trail}", move, plain.order),
        repair(previous_end, f",{previous_end.text}{spot.lead}{body}\n", move, plain.order),
    )
    if len(content) > _MAX_PARSED:
        # Too large to parse for each loss, so the neighbours show where a comma goes.
        is_last = content[start : start + _NEAR].lstrip().startswith("]")
        is_listed = above.rstrip().endswith((",", "[")) and body.endswith(("}", "]"))
        return options[2] if is_last else options[1] if is_listed else plain
    return next((option for option in options if parses_with(spot.place.file, [option])), plain)
