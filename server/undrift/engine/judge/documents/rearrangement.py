"""A sort, split or merge is one change, and every record has to come through it once."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats.base import Family, Structure
from undrift.engine.judge import shapes
from undrift.engine.judge.documents.aim import aim_beside
from undrift.engine.judge.documents.conditions import may_drop_twins
from undrift.engine.judge.items import Case, Item, Verdict, explained
from undrift.engine.judge.phrases import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance

_MIN_RECORD_LENGTH = 16


def claim_rearrangement(case: Case) -> None:
    in_documents = [c for c in case.open_changes if c.main.file.family is not Family.CODE]
    moves = [change for change in in_documents if change.op is Op.MOVE]
    if not moves or case.request is None:
        return
    moved = sum(move.new.range.size * move.weight for move in moves)
    is_bulk = 10 * moved > 7 * sum(
        change.main.range.size * change.weight for change in case.diff.changes if not change.move
    )
    files = dict.fromkeys(place.file for move in moves for place in (move.old, move.new))
    if not (case.request.wants(Intent.MOVE) or (is_bulk and (len(moves) > 1 or len(files) > 1))):
        return
    lines = sum(len(move.new.lines) * move.weight for move in moves)
    message = f"{count(lines, 'line')} rearranged in {listing([file.path for file in files])}"
    may_be_asked = case.request.wants(Intent.MOVE) or len(files) > 1
    aim = None if may_be_asked else aim_beside(case, moves[0].new.file)
    verdict = aim.verdict if aim else explained("The request asks to rearrange them")
    work = case.add(Item(Kind.MOVED, moves, verdict, message))
    old_lines = Counter(line.strip(" \t\r\n,") for file in files for line in file.old.source.lines)
    new_lines = Counter(line.strip(" \t\r\n,") for file in files for line in file.new.source.lines)
    for change in in_documents:
        if not case.is_open(change) or change.main.file not in files:
            continue
        if shapes.is_minor(change) or not has_substance(change.old.text + change.new.text):
            case.extend(work, [change])
        elif not change.site:
            _conserve(case, work, change, old_lines, new_lines)


def _conserve(
    case: Case, work: Item, change: Change, old_lines: Counter[str], new_lines: Counter[str]
) -> None:
    """Lines that only changed places, and a header that is now there more or fewer times."""
    keys = [line.strip(" \t\r\n,") for line in change.main.text.split("\n") if has_substance(line)]
    if not all(old_lines[key] and new_lines[key] for key in keys):
        return
    is_record = (
        _holds_record(change.main.structure, change) and len(change.main.text) > _MIN_RECORD_LENGTH
    )
    if change.op is Op.DELETE and _is_one_copy_short(case, change, keys, old_lines, new_lines):
        return
    if (
        change.op is Op.INSERT
        and is_record
        and any(old_lines[k] == 1 and new_lines[k] == 2 for k in keys)
        and _stands_twice(change)
    ):
        verdict = Verdict(Severity.WARNING, "Every record should arrive once")
        case.add(
            Item(Kind.DUPLICATED, [change], verdict, f"{code(change.new.text)} now stands twice")
        )
    else:
        case.extend(work, [change])


def _is_one_copy_short(
    case: Case, change: Change, keys: list[str], old_lines: Counter[str], new_lines: Counter[str]
) -> bool:
    """A sorted table keeps its equal rows too. A merge may well drop them."""
    is_row = change.whole_unit is not None and change.whole_unit.kind == "row"
    is_sort = len(case.diff.files) == 1 and case.request and not may_drop_twins(case.request)
    return bool(is_row and is_sort) and all(new_lines[key] < old_lines[key] for key in keys)


def _holds_record(structure: Structure, change: Change) -> bool:
    records: Sequence[tuple[int, int]] = structure.records
    index = bisect_left(records, (change.main.range.start,), min(len(records), 1))
    return index < len(records) and records[index][0] < change.main.range.end


def _stands_twice(change: Change) -> bool:
    """In one file. A line that each part of a split starts with is a header."""
    return (
        change.new.lines.start > 3 or change.new.source.content.count(change.new.text.strip()) > 1
    )
