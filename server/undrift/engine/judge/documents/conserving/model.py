"""The two sides of a conversion, their records, and how a fault in it is reported."""

from __future__ import annotations

from collections.abc import Callable, Iterable, KeysView, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.spelling import keys_of
from undrift.engine.judge.documents.conserving.stencils import Stencil
from undrift.engine.judge.items import Item, Verdict, grouped, repair
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity

HEADING = "#heading"  # the column that holds the heading or key which a record stands under
# Writing a record takes a third of a millisecond. A larger loss is reported without a repair.
MAX_RESTORED = 20_000


class Form:
    """Which of a record's values each column holds. Like records share one."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self.positions = grouped(range(len(columns)), columns.__getitem__)

    @cached_property
    def headed(self) -> Form:
        return Form([*self._columns, HEADING])

    def reader(self, names: Iterable[str]) -> Callable[[Sequence[str]], str]:
        wanted = [position for name in names for position in self.positions.get(name, ())]
        if len(wanted) == 1:
            return itemgetter(wanted[0])
        return lambda texts: " ".join([texts[position] for position in wanted])


@dataclass(eq=False, slots=True)
class Record:
    """Its range leaves out the comma and line end that set it apart from the next.

    There may be very many, so only the few that are reported or copied need to have cells.
    """

    home: Place
    index: int
    range: Range
    is_row: bool
    form: Form
    texts: tuple[str, ...]
    _written: list[Cell] | Stencil
    _heading: Cell | None = None

    @property
    def place(self) -> Place:
        return self.home.at(self.range)

    @property
    def columns(self) -> KeysView[str]:
        return self.form.positions.keys()

    @property
    def cells(self) -> list[Cell]:
        """In the order in which they are written."""
        return sorted(self._own_cells(), key=lambda cell: cell.range)

    def cells_of(self, name: str) -> list[Cell]:
        if name == HEADING:
            return [self._heading] if self._heading else []
        cells = self._own_cells()
        return [cells[position] for position in self.form.positions.get(name, ())]

    def keys(self, names: Iterable[str] | None = None) -> list[str]:
        positions, texts = self.form.positions, self.texts
        names = [name for name in positions if name != HEADING] if names is None else names
        return [key for name in names for n in positions.get(name, ()) for key in keys_of(texts[n])]

    def text(self, *names: str) -> str:
        positions, texts = self.form.positions, self.texts
        return " ".join([texts[n] for name in names for n in positions.get(name, ())])

    def put_under(self, heading: Cell | None) -> None:
        self._heading, self.form = heading, self.form.headed
        self.texts += (heading.text if heading else "",)

    def _own_cells(self) -> list[Cell]:
        if isinstance(self._written, Stencil):
            self._written = self._written.cells(self.home.source, self.range)
        return self._written


def texts_of(records: Sequence[Record], names: Sequence[str]) -> list[str]:
    """`text` for many records at once."""
    readers = {form: form.reader(names) for form in {record.form for record in records}}
    return [readers[record.form](record.texts) for record in records]


def starting_like(few: Sequence[Record], many: Sequence[Record]) -> list[Record]:
    """Those of `many` that may say the same as one of `few`, going by their first value."""
    firsts = {key for record in few for key in record.keys()[:1]}
    return [r for r in many if not (keys := keys_of(r.texts[0])) or keys[0] in firsts]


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
