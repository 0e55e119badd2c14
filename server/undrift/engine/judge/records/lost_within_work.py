"""Lost content returns inside the requested result: to its new place, and in its new form.

This rule gives no verdict of its own. It only amends the repairs of other rules' warnings.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal, Repair, write_over
from undrift.engine.judge.tables.matching import Matching, match
from undrift.engine.judge.tables.placement import Placer
from undrift.engine.judge.tables.records import Record, records_of, whole
from undrift.engine.judge.tables.repairs import Rewrite, edits_for, point
from undrift.engine.judge.tables.sweeps import Sweep, sweeps_in
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit, splice

# Finding a place takes up to 5 ms, so beyond this many losses they return where they stood.
_MAX_PLACED = 500
_CONTEXT_LINES = (6, 2, 1)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for first, *others in grouped(_losses(claims), _loss_key).values():
        if others:
            changes = [change for each in (first, *others) for change in each.changes]
            yield replace(first, changes=changes, message=None)
    sweeps = [each for each in sweeps_in(claims) if each.kind is Kind.MOVED or each.rewrite]
    restorer, room = _Restorer(case, sweeps), _MAX_PLACED
    for loss in _losses(claims) if sweeps else ():
        room -= sum(len(c.old.lines) if c.is_run else c.weight for c in loss.changes)
        if room >= 0 and not loss.followers:
            yield restorer.restored(loss)
        else:
            evidence = [*loss.evidence, "Too much is lost to fit it in, so it returns as it was"]
            yield replace(loss, evidence=evidence)


def _losses(claims: Claims) -> list[Proposal]:
    """Warnings about documents that hold only whole lines or sentences which went."""
    alarms = (each for each in claims.proposals if each.is_alarm and each.changes)
    return [
        each
        for each in alarms
        if each.file.family is not Family.CODE and not each.repair.edits and not each.facets
        if all(c.op is Op.DELETE and not c.site for c in each.substance if not shapes.is_minor(c))
        if shapes.removed_pieces(each.substance) and each.kind is not Kind.PART_LOST
    ]


def _loss_key(loss: Proposal) -> object:
    """A table's lost rows are one finding, and so are the lost lines of one record."""
    first = shapes.removed_pieces(loss.substance)[0]
    if first.whole_unit and first.whole_unit.kind == "row":
        return loss.file, loss.stance, loss.reason
    record = first.old.structure.record_at(first.old.core.start)
    return (loss.file, record) if record else loss


class _Restorer:
    def __init__(self, case: Case, sweeps: Sequence[Sweep]) -> None:
        self._case, self._sweeps = case, sweeps
        self._moves = [c for sweep in sweeps for c in sweep.changes if c.op is Op.MOVE]
        self._files = list(dict.fromkeys(p.file for c in self._moves for p in (c.old, c.new)))

    def restored(self, loss: Proposal) -> Proposal:
        pieces = shapes.removed_pieces(loss.changes)
        edits, marks, placed = list[Edit](), list[Place](), set[Record]()
        for run in _runs(pieces):
            lost = run[0].old.at(Range(run[0].old.range.start, run[-1].old.range.end))
            records = self._records_in(lost) if not run[0].move else []
            found = self._by_order([r for r in records if r not in placed]) if records else None
            if found is None and lost.file in self._files and not run[0].move:
                found = self._by_context(lost)
            if found is not None:
                placed.update(records)
                edits += edits_for(self._case, found, lost.range.start)
                marks += [rewrite.place for rewrite in found]
            elif run[0].new.file.deleted:
                return loss
            else:
                edits.append(
                    write_over(run[0].new, self._rewritten(lost), run[0], lost.range.start)
                )
                marks.append(run[0].new)
        if not placed:  # else the commas and blank lines were written with the records
            edits += [edit for c in loss.changes if c not in pieces for edit in c.edits]
        repair = Repair(edits, (self._moves or self._sweeps[0].changes)[:1], replaces_changes=True)
        message = loss.message or describe(loss.substance)
        return replace(loss, message=message, repair=repair, new_marks=[*loss.new_marks, *marks])

    def _rewritten(self, lost: Place) -> str:
        """Old text as the requested work would have left it."""
        found = (own for sweep in self._sweeps if sweep.rewrite for own in sweep.rewrite(lost))
        return splice(lost.source.content, *lost.range, [write_over(*own) for own in found])

    def _records_in(self, lost: Place) -> list[Record]:
        """Lines such as `END:VEVENT` pass for moved, although their record is lost."""
        if lost.file not in self._files or not self._matching.pairs:
            return []
        gone = (record for record in self._matching.lost if record.home.file is lost.file)
        records = [record for record in gone if record.range.overlaps(lost.core)]
        lines = lost.source.whole_lines
        is_whole = all(
            lost.source[lines(r.range)].strip(" \t\r\n,;") == r.place.text.strip() for r in records
        )
        covered = records and Range(records[0].range.start, records[-1].range.end + 1).covers(
            lost.core
        )
        return records if is_whole and covered else []

    def _by_order(self, records: Sequence[Record]) -> list[Rewrite] | None:
        """None where the lines around it say more: the records kept their order, or have none."""
        spots = [self._placer.spot(record) for record in records]
        if (
            records
            and self._placer.keeps_old_order(records[0])
            and records[0].home.file.family is Family.PROSE
        ):
            return None
        found = zip(records, spots, strict=True)
        rewrites = [self._placer.insertion(s, self._rewritten(r.place)) for r, s in found if s]
        by_place = grouped(rewrites, lambda rewrite: rewrite.place).items()
        joined = [Rewrite(place, "".join(text for _, text in own)) for place, own in by_place]
        return joined if all(spots) else None

    def _by_context(self, lost: Place) -> list[Rewrite] | None:
        """The one place where the lines that stood around it still stand."""
        if lost.source.whole_lines(lost.range) != lost.range:
            return None
        for above, below in _contexts(lost):
            hits = [(file, at) for file in self._files for at in _find(file, above + below)]
            if len(hits) == 1 and (above + below).strip():
                file, at = hits[0]
                return [
                    Rewrite(point(whole(file, file.new), at + len(above)), self._rewritten(lost))
                ]
        return None

    @cached_property
    def _matching(self) -> Matching:
        olds = [record for file in self._files for record in records_of(file, file.old)]
        return match(
            olds, [record for file in self._files for record in records_of(file, file.new)]
        )

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._matching)


def _runs(pieces: Sequence[Change]) -> list[list[Change]]:
    runs: list[list[Change]] = []
    for change in sorted(pieces, key=lambda piece: (piece.old.path, piece.old.range)):
        if runs and runs[-1][-1].old.range.end == change.old.range.start:
            runs[-1].append(change)
        else:
            runs.append([change])
    return runs


def _contexts(lost: Place) -> list[tuple[str, str]]:
    """The text above and below it. Those that hardly recur by chance come first."""
    source, lines = lost.source, lost.lines
    both = [
        (
            source[source.of_lines(max(lines.start - n, 0), lines.start)],
            source[source.of_lines(lines.stop, lines.stop + n)],
        )
        for n in _CONTEXT_LINES
    ]
    above, below = (
        f"\n{both[0][0]}".rpartition("\n\n")[2].lstrip("\n"),
        re.split(r"(?<=\n)\n|^\n", both[0][1])[0],
    )
    two_sided = [*filter(all, both[:2]), (above, below), both[2]]
    return two_sided + [
        side for up, down in ((above, below), *both) for side in ((up, ""), ("", down))
    ]


def _find(file: FilePair, text: str) -> list[int]:
    """Up to two places in the new version, each at the start of a line."""
    content = file.new.source.content
    hits, at = list[int](), content.find(text) if text else -1
    while at >= 0 and len(hits) < 2:
        hits += [at] * (at == 0 or content[at - 1] == "\n")
        at = content.find(text, at + 1)
    return hits
