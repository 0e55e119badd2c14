"""The two sides of a conversion, their records, and how a fault in it is reported."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from undrift.engine.diff.model import Place
from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.items import Item, Verdict, repair
from undrift.engine.judge.kinds import Kind
from undrift.engine.report import Severity
from undrift.engine.structure.base import Range

HEADING = "#heading"  # the column that holds the heading or key which a record stands under


@dataclass(eq=False, slots=True)
class Record:
    """Its range leaves out the comma and line end that set it apart from the next."""

    home: Place
    index: int
    range: Range
    columns: dict[str, list[Cell]]
    is_row: bool

    @property
    def place(self) -> Place:
        return self.home.at(self.range)

    @property
    def cells(self) -> list[Cell]:
        """In the order in which they are written."""
        own = (cell for name, cells in self.columns.items() if name != HEADING for cell in cells)
        return sorted(own, key=lambda cell: cell.range)

    def keys(self, names: Iterable[str] | None = None) -> list[str]:
        names = (name for name in self.columns if name != HEADING) if names is None else names
        return [key for name in names for cell in self.columns.get(name, ()) for key in cell.keys]

    def text(self, *names: str) -> str:
        return " ".join(cell.text for name in names for cell in self.columns.get(name, ()))


class Pair(NamedTuple):
    old: Record
    new: Record


class Rewrite(NamedTuple):
    place: Place
    text: str


def fault(
    kind: Kind,
    message: str,
    olds: Sequence[Place],
    news: Sequence[Place],
    rewrites: Sequence[Rewrite],
    order: int = 0,
) -> Item:
    reason = "The request asks for another form, not for other content"
    item = Item(kind, [], Verdict(Severity.WARNING, reason), message)
    item.old_marks, item.new_marks = list(olds), list(news)
    item.repairs = [repair(place, text, order=order) for place, text in rewrites]
    return item


def point(home: Place, offset: int) -> Place:
    return home.at(Range(offset, offset))
