"""A file that parsed before and does not now, and the change that is to blame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from undrift.engine import effort
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Fault, Range, Source
from undrift.engine.formats.formats import read_versions, syntax_gap
from undrift.engine.judge.describe import describe_changes
from undrift.engine.judge.items import Case, Item, Verdict, grouped
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit, splice

# Each try parses the file again.
_MAX_TRIES = 12
_MAX_TRIED_CHARACTERS = 1_000_000
_WORK_PER_CHARACTER = 2


def flag_broken_syntax(case: Case) -> None:
    owners = case.owners()
    alarms_by_path: dict[str, list[Item]] = defaultdict(list)
    for item in case.items:
        for path in {edit.path for edit in item.edits} if item.is_alarm else ():
            alarms_by_path[path].append(item)
    for file, changes in grouped(case.diff.changes, lambda change: change.new.file).items():
        if file.deleted or file.created:
            continue
        fault = file.new.broken_since(file.old, [change.new.range for change in changes])
        if fault is None:
            if gap := syntax_gap(file.new):
                case.cut_short(file.path, f"its syntax was not checked, because {gap}")
            continue
        alarms = alarms_by_path[file.path]
        reverts = [edit for item in alarms for edit in item.edits if edit.path == file.path]
        if reverts and parses_with(file, reverts):
            _escalate(alarms, file, fault)
            continue
        suspects = [c for c in changes if not owners[c].is_alarm and c.op is not Op.MOVE]
        _blame(case, file, fault, suspects, owners, reverts)


def parses_with(file: FilePair, edits: Sequence[Edit]) -> bool:
    """Whether the file is free of new faults once these edits are made."""
    content = file.new.source.content
    effort.book(file.path, _WORK_PER_CHARACTER * len(content))
    in_place = [edit for edit in edits if edit.carries is None and edit.order >= 0]
    old, new = file.old.source, Source(splice(content, 0, len(content), in_place))
    whole = Range(0, len(new.content))
    before, after = read_versions(file.path, old, new, [(Range(0, len(old.content)), whole)])
    return after.broken_since(before, [whole]) is None and not after.limitation


def _escalate(alarms: Sequence[Item], file: FilePair, fault: Fault) -> None:
    def distance(item: Item) -> int:
        return min(abs(edit.start - fault.offset) for edit in item.edits if edit.path == file.path)

    nearest = min(alarms, key=distance)
    if nearest.verdict and nearest.verdict.severity is Severity.WARNING:
        reason = f"{nearest.verdict.reason}, and the file no longer parses"
        nearest.verdict = Verdict(Severity.ERROR, reason)


def _blame(
    case: Case,
    file: FilePair,
    fault: Fault,
    suspects: Sequence[Change],
    owners: dict[Change, Item],
    reverts: Sequence[Edit],
) -> None:
    line = file.new.source.line_at(fault.offset)
    verdict = Verdict(
        Severity.ERROR, f"It parsed before. Now, on line {line + 1}: {fault.description}"
    )
    tries = min(_MAX_TRIES, _MAX_TRIED_CHARACTERS // (len(file.new.source.content) + 1))
    near = sorted(suspects, key=lambda change: abs(change.new.range.start - fault.offset))[:tries]
    smallest_first = sorted(
        ([change] for change in near), key=lambda c: c[0].old.range.size + c[0].new.range.size
    )
    wholes = [item.changes for item in dict.fromkeys(owners[change] for change in near)][:3]
    item = Item(Kind.SYNTAX_BROKEN, [], verdict, f"{file.path} no longer parses")
    for culprits in (*smallest_first, *wholes):
        owner = owners[culprits[0]]
        is_own = set(culprits) <= set(owner.changes)
        if (
            is_own
            and culprits
            and parses_with(file, [*reverts, *(e for c in culprits for e in c.edits)])
        ):
            item.changes, item.message = (
                list(culprits),
                f"{item.message}: {describe_changes(culprits)}",
            )
            case.reassign(owner, item)
            return
    place = Place(file, file.new, file.new.source.of_lines(line, line + 1))
    item.new_marks.append(place)
    case.add(item)
