"""A notebook is the source of its cells.

Its code is judged as code and its other cells as text, however the JSON spells them. Outputs,
execution counts and metadata change with every run, and are one quiet item.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.notebooks import Cell
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.notebooks.scripts import NotebookPair, notebooks_of
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.report.kinds import Kind

_REASON = "Running a notebook changes these, and they are no part of its source"
_RISK = 0.05


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for notebook in notebooks_of(case):
        path, changes = notebook.file.path, case.changes_by_file[notebook.file]
        if not all(map(claims.is_open, changes)):
            continue
        message = f"Changed the outputs, counts or metadata of {path}"
        if not notebook.has_other_source:
            yield Proposal(Kind.FORMATTING, Stance.UNDECIDED, _REASON, changes, message, risk=_RISK)
            continue
        # Reverting some lines of JSON can leave it invalid, so one entry has them all.
        reason = "Each change to it is an entry of its own, and this one stands for all of them"
        yield Proposal(Kind.FORMATTING, Stance.REQUESTED, reason, changes, f"Saved {path} anew")
        if values := list(_changed_values(notebook)):
            yield Proposal(
                Kind.FORMATTING,
                Stance.UNDECIDED,
                _REASON,
                message=message,
                risk=_RISK,
                repair=Repair([write_over(new, old.text) for old, new in values], changes[:1]),
                new_marks=[new for _, new in values],
            )


def _changed_values(notebook: NotebookPair) -> Iterator[tuple[Place, Place]]:
    file = notebook.file
    cells = ((old.members, new.members) for old, new in _same_cells(notebook))
    pairs: list[tuple[Mapping[str, Range], Mapping[str, Range]]]
    pairs = [(notebook.old.members, notebook.new.members), *cells]
    for olds, news in pairs:
        for key in sorted((olds.keys() & news.keys()) - {"cells", "source", "id"}):
            old, new = Place(file, file.old, olds[key]), Place(file, file.new, news[key])
            if old.text.split() != new.text.split():
                yield old, new


def _same_cells(notebook: NotebookPair) -> Iterator[tuple[Cell, Cell]]:
    """By id, by source, or by position among the cells of their sort if none came or went."""
    for was, now in notebook.scripts().values():
        known = {key: cell for cell in was.cells for key in (("id", cell.id), cell.text)}
        for number, new in enumerate(now.cells):
            in_place = was.cells[number] if len(was.cells) == len(now.cells) else None
            by_id = known.get(("id", new.id)) if new.id else None
            if old := by_id or known.get(new.text) or in_place:
                yield old, new
