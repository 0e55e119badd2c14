"""Joins findings that are one mistake, so that each is shown and reverted once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from undrift.engine.diff.model import Op
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, grouped
from undrift.engine.judge.weighing.signals import Reading
from undrift.engine.report.kinds import Kind

_OWN_FINDING = (Kind.RENAMED, Kind.SUPPRESSION_ADDED)


def gather(case: Case, readings: Sequence[Reading]) -> None:
    weighed = [reading.item for reading in readings if reading.item.changes]
    unasked = {r.item for r in readings if not r.evidence.own and r.support < 0.5}
    groups = [*_within_hunks(weighed, unasked)]
    merged = {item for group in groups for item in group}
    case.merge(groups)
    standing = set(case.items)
    case.merge(
        [reading.source, reading.item]
        for reading in readings
        if reading.source
        and reading.item not in merged
        and reading.source in standing
        and _only_serves(reading.item, reading.source)
    )


def _within_hunks(items: Sequence[Item], unasked: set[Item]) -> Iterator[list[Item]]:
    for hunk in grouped(items, lambda item: item.changes[0].hunk).values():
        loose = [
            item for item in hunk if item.kind not in _OWN_FINDING and not _is_definition(item)
        ]
        alarms = [item for item in loose if item.is_alarm]
        rewrites = [item for item in alarms if item.kind in (Kind.CODE_CHANGED, Kind.ADDED)]
        if rewrites:
            # Half of an unrequested rewrite is no use: what is doubtful beside it goes too.
            doubtful = [i for i in loose if i in unasked or (i.verdict and i.verdict.severity)]
            yield list(dict.fromkeys([*rewrites, *alarms, *doubtful]))
        else:
            losses = [
                item
                for item in alarms
                if all(c.op is Op.DELETE and not c.site for c in item.substance)
            ]
            yield from grouped(losses, lambda item: item.kind).values()


def _is_definition(item: Item) -> bool:
    return item.file.family is Family.CODE and any(change.whole_unit for change in item.changes)


def _only_serves(item: Item, source: Item) -> bool:
    """An import that came or went only because of a finding."""
    if not source.is_alarm or not item.changes or not source.changes:
        return False
    if not shapes.is_import(item.changes[0].main) or shapes.is_import(source.changes[0].main):
        return False
    mine = {
        token for change in item.changes for token in change.main.tokens if token.isidentifier()
    }
    theirs = {
        token for change in source.changes for token in (*change.old.tokens, *change.new.tokens)
    }
    return not mine.isdisjoint(theirs - {"as", "import", "from", "use"})
