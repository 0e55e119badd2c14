"""Totals and counts follow from the figures that they sum up."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.diff.model import Change, FilePair, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.documents.audit import Audit, fit_to, flag_figure
from undrift.engine.judge.documents.counts import Seal, broken_or_renewed_seals, recounts
from undrift.engine.judge.documents.derived import Workings
from undrift.engine.judge.documents.formulas import MAX_TOTALS
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit

# People who edit such a line by hand seldom renew its checksum, and seldom ask for that.
_STALE_CHECKSUM = Verdict(Severity.INFO, "The line was changed, but its checksum was not")
_FOLLOWS = explained("It follows from the other changes")


def claim_derived_figures(case: Case) -> None:
    """Explain the figures that changed because what they are worked out from did."""
    if case.request is None:
        return
    for file, changes in _documents(case):
        by_line = grouped(
            (c for c in changes if c.site and case.is_open(c)), lambda c: c.new.lines.start
        )
        if not by_line:
            continue
        places = [change.new for change in recounts(file, changes)]
        places += (new.place for _, new in _seals(changes) if new.holds)
        workings = _workings(case, file, changes)
        places += map(workings.place, workings.with_new_terms())
        for place in places:
            line = by_line.get(place.lines.start, ())
            if taken := [c for c in line if case.is_open(c) and _is_part_of(c, place)]:
                case.add(Item(Kind.VALUE_CHANGED, taken, _FOLLOWS))


def flag_broken_totals(case: Case) -> None:
    """Flag a total that added up before and does not now."""
    if case.request is None:
        return
    for file, changes in _documents(case):
        _flag_seals(case, changes)
        workings = _workings(case, file, changes)
        if workings.has_more_totals:
            case.cut_short(file.path, f"totals past the first {MAX_TOTALS:,} were not checked")
        if workings.derived:
            Audit(case, workings, changes).run()


def _workings(case: Case, file: FilePair, changes: Sequence[Change]) -> Workings:
    if file not in case.workings:
        case.workings[file] = Workings(file, changes)
    return case.workings[file]


def _documents(case: Case) -> Iterator[tuple[FilePair, list[Change]]]:
    for file, changes in grouped(case.diff.changes, lambda change: change.new.file).items():
        if file.family is not Family.CODE and not file.created and not file.deleted:
            yield file, changes


def _is_part_of(change: Change, figure: Place) -> bool:
    """It alters the figure and nothing else but padding."""
    new = change.new
    meets = new.range.start <= figure.range.end and figure.range.start <= new.range.end
    is_figures = all(re.fullmatch(r"\s*[-\d.,' ]*\s*|\w+", side.text) for side in (change.old, new))
    return meets and (
        figure.range.covers(new.core)
        or (
            is_figures
            and new.core.size - figure.range.size < 5
            and "," not in new.text.replace(figure.text, "")
        )
    )


def _seals(changes: Sequence[Change]) -> Iterator[tuple[Seal, Seal]]:
    for site in dict.fromkeys(
        c.site for c in changes if c.site and c.new.file.family is Family.DATA
    ):
        yield from broken_or_renewed_seals(site)


def _flag_seals(case: Case, changes: Sequence[Change]) -> None:
    seals = list(_seals(changes))
    owners = case.owners() if seals else {}
    by_line = grouped(changes if seals else (), lambda change: change.new.lines.start)
    for old, new in seals:
        line = by_line.get(new.place.lines.start, [])
        # A length belongs to the field after it, and a checksum to all the line.
        causes = [
            c
            for c in line
            if not new.place.range.covers(c.new.range)
            and c.new.range.start >= (old.name == "length") * new.place.range.start
        ]
        if not causes:
            continue
        cause = owners[causes[0]]
        own = [c for c in line if new.place.range.covers(c.new.range) and not owners[c].is_alarm]
        if cause.is_alarm and own:
            fit_to(
                cause,
                Edit(new.place.path, *new.place.range, old.place.text, 0, own[0].edits[0].inside),
                owners[own[0]],
            )
        elif not cause.is_alarm and not new.holds:
            edit = Edit(
                new.place.path, *new.place.range, new.expected, 0, causes[0].edits[0].inside
            )
            message = f"{new.name} is {new.place.text}, expected {new.expected}"
            item = flag_figure(case, new.place, message, edit, [cause])
            if new.name == "checksum":
                item.verdict = _STALE_CHECKSUM
