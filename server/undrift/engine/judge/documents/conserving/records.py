"""The ways in which a text could be cut into records. The other side decides which one is right."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from operator import eq
from typing import NamedTuple

from undrift.engine import effort
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.outline import OutlineStructure
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.conserving.cells import OWN_KEY, Cell, cell_at, cells_in
from undrift.engine.judge.documents.conserving.model import HEADING, Form, Record
from undrift.engine.judge.documents.conserving.spelling import keys_of
from undrift.engine.judge.documents.conserving.stencils import Stencil, Stencils
from undrift.engine.judge.items import grouped
from undrift.engine.text.tokens import has_substance

SAMPLE = 200
_MAX_LEVELS = 7
WORK_PER_CELL = 25  # of those that are read with care

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+(?:"|\\?\Z)'
# It takes all that stands before the next bracket along, which is far quicker than a match each.
_BRACKET = re.compile(
    rf'(?:[^"\[\]{{}}]++|{_STRING}(?!\s*+:\s*+[\[{{]))*+'
    rf"(?:(?P<open>(?:{_STRING}\s*:\s*)?[\[{{])|(?P<close>[\]}}])|\Z)",
    re.DOTALL,
)
_TAG = re.compile(
    r"(?P<close></[^<>]*>)|(?P<empty><(?:\w[^<>]*+(?<=/)|(?:br|hr|img|meta|link|input)\b[^<>]*)>"
    r"|<\w[^<>]*+>[^<]*+</[^<>]*>)|(?P<open><\w[^<>]*>)"
)
_LISTED = re.compile(r"[)\]}\"'\d][,;]")
_TITLE = re.compile(r"[^\W_](?:[^\"<>:=\[\]{}\n]*[^\W_])?")


class Cut(NamedTuple):
    """Where its records start and end. Most cuts are wrong, and get no object for each."""

    home: Place
    starts: Sequence[int]
    ends: Sequence[int]
    is_table: bool = False


_Spans = tuple[Sequence[int], Sequence[int]]


def cuts_of(home: Place) -> list[Cut]:
    structure, cuts = home.structure, []
    if isinstance(structure, TableStructure):
        cuts.append(Cut(home, *_spans(structure.records), is_table=True))
    elif isinstance(structure, ProseStructure):
        cuts.append(Cut(home, *_spans(structure.table_rows), is_table=True))
    if not home.path.lower().endswith((".csv", ".tsv")) or not cuts:
        cuts += (Cut(home, *spans) for spans in _levels(home))
    distinct: list[Cut] = []
    for cut in map(_within_home, cuts):
        if cut.starts and not any(_are_same(cut, other) for other in distinct):
            distinct.append(cut)
    return distinct


def read_records(cut: Cut, *, limit: int | None = None) -> list[Record]:
    ranges = islice(_trimmed(cut), limit)
    read = ((where, _cells(cut, where)) for where in ranges)
    head = list(islice((own for own in read if any(cell.keys for cell in own[1])), SAMPLE))
    reader = _Reader(cut, head)
    records = [reader.record(where, reader.keyed(where, cells)) for where, cells in head]
    records += (record for record in reader.in_bulk(ranges) if any(map(keys_of, record.texts)))
    for index, record in enumerate(records):
        record.index = index
    return records


def alike(records: Sequence[Record]) -> list[Record]:
    """Those that have the usual columns, each with the heading that it stands under."""
    forms, counts = Counter(record.form for record in records), Counter[str]()
    for form, count in forms.items():
        counts.update(dict.fromkeys(form.positions, count))
    usual = {name for name, count in counts.items() if 2 * count > len(records)}
    fitting = {form for form in forms if 2 * len(usual & form.positions.keys()) > len(usual)}
    kept = [record for record in records if record.is_row or record.form in fitting]
    if not kept:
        return []
    source, start = kept[0].home.source, max(kept[0].range.start - 200, 0)
    headings: list[Cell | None] = []
    heading = None
    for record in kept:
        if _TITLE.search(source.content, start, record.range.start):
            *_, title = _TITLE.finditer(source.content, start, record.range.start)
            heading = cell_at(source, HEADING, Range(*title.span()))
        headings.append(heading)
        start = record.range.end
    if len({heading.keys for heading in headings if heading}) > 1:
        for record, heading in zip(kept, headings, strict=True):
            record.put_under(heading)
    return kept


class _Reader:
    """Reads the records of a cut in the way that its first ones call for."""

    def __init__(self, cut: Cut, head: Sequence[tuple[Range, list[Cell]]]) -> None:
        self._cut = cut
        self._is_map = not cut.is_table and _is_map([cells for _, cells in head])
        self._fixed = _fixed_counts([self.keyed(where, cells) for where, cells in head])
        self._forms: dict[tuple[str, ...], Form] = {}

    def keyed(self, where: Range, cells: list[Cell]) -> list[Cell]:
        is_keyed = self._is_map and any(cell.keys for cell in cells)
        return _with_key(self._cut.home, where, cells) if is_keyed else cells

    def record(self, where: Range, cells: list[Cell]) -> Record:
        form, texts = self._form(tuple(c.name for c in cells)), tuple(c.text for c in cells)
        return Record(self._cut.home, 0, where, self._cut.is_table, form, texts, cells)

    def in_bulk(self, ranges: Iterable[Range]) -> Iterator[Record]:
        home, is_table = self._cut.home, self._cut.is_table
        content, stencils = home.source.content, Stencils(home, is_table=is_table)
        has_many_tables = is_table and isinstance(home.structure, ProseStructure)
        last: Stencil | None = None
        form, end = self._form(()), 0
        for tried, where in enumerate(ranges, 1):
            if has_many_tables and where.start > end + len("\r\n"):
                stencils.at_hand.clear()  # another table has other names
            start, end = where
            for stencil in stencils.at_hand:
                if found := stencil.pattern.fullmatch(content, start, end):
                    if stencil is not last:
                        last, form = stencil, self._form(stencil.names)
                    yield Record(home, 0, where, is_table, form, found.groups()[1::2], stencil)
                    break
            else:
                cells = self.keyed(where, _cells(self._cut, where))
                effort.book(home.path, WORK_PER_CELL * len(cells))
                stencils.learn(where, cells, tried)
                yield self.record(where, cells)

    def _form(self, names: tuple[str, ...]) -> Form:
        if names not in self._forms:
            self._forms[names] = Form(list(_columns(names, self._fixed)))
        return self._forms[names]


def _spans(ranges: Sequence[Range]) -> _Spans:
    return [where.start for where in ranges], [where.end for where in ranges]


def _are_same(one: Cut, other: Cut) -> bool:
    if one.is_table or other.is_table or len(one.starts) != len(other.starts):
        return one[1:3] == other[1:3]
    return all(map(eq, _trimmed(one), _trimmed(other)))


def _within_home(cut: Cut) -> Cut:
    first, last = cut.home.range
    if last - first == len(cut.home.source.content):
        return cut
    inside = [a < last and first < b for a, b in zip(cut.starts, cut.ends, strict=True)]
    return cut._replace(starts=[*compress(cut.starts, inside)], ends=[*compress(cut.ends, inside)])


def _levels(home: Place) -> Iterator[_Spans]:
    source, content = home.source, home.source.content
    head = content[:2000].lstrip()
    if re.match(r'[\[{]\s*[\[{"]', head) and not re.match(r"\[\[?[\w\"][^,\n]*\]\s*\n", head):
        yield from _nests(content, _BRACKET)
    elif re.match(r"<[?!\w]", head):
        yield from _nests(content, _TAG)
    else:
        outline = outline_of(home)
        yield _spans(outline.blocks)
        yield from map(_spans, outline.levels[:_MAX_LEVELS])
        titles = re.finditer(r"^#+ ", content, re.MULTILINE)
        for alike_titles in grouped(titles, lambda title: title[0]).values():
            starts = [title.start() for title in alike_titles]
            yield starts, [*starts[1:], len(content)]
    filled = list(map(has_substance, source.lines))
    yield [*compress(source.starts, filled)], [*compress(source.starts[1:], filled)]


def outline_of(home: Place) -> OutlineStructure:
    structure = home.structure
    return structure if isinstance(structure, OutlineStructure) else OutlineStructure(home.source)


def _nests(content: str, marks: re.Pattern[str]) -> list[_Spans]:
    levels: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    opened: list[int] = []
    for mark in marks.finditer(content):
        kind = mark.lastgroup
        if kind == "open":
            opened.append(mark.start(kind))
        elif kind == "empty" or (kind and opened):
            start = mark.start() if kind == "empty" else opened.pop()
            starts, ends = levels[len(opened)]
            starts.append(start)
            ends.append(mark.end())
    return [levels[depth] for depth in sorted(levels)[:_MAX_LEVELS]]


def _trimmed(cut: Cut) -> Iterator[Range]:
    content, is_table = cut.home.source.content, cut.is_table
    for start, end in zip(cut.starts, cut.ends, strict=True):
        text = content[start:end]
        body = text.rstrip("\r\n")
        if is_table:
            yield Range(start, start + len(body))
        else:
            is_listed = body.endswith((",", ";")) and _LISTED.match(body[-2:]) is not None
            yield Range(end - len(text.lstrip()), start + len(body) - is_listed)


def _cells(cut: Cut, where: Range) -> list[Cell]:
    source, structure = cut.home.source, cut.home.structure
    if not cut.is_table:
        return list(cells_in(source, where))
    written = (
        structure.table.cells(where)
        if isinstance(structure, TableStructure)
        else structure.cells(where)
    )
    return [cell_at(source, name, outer) for name, outer in written]


def _is_map(sample: Sequence[Sequence[Cell]]) -> bool:
    """One key a record, and each time another: the keys are values too."""
    names = [{cell.name for cell in cells} for cells in sample]
    single = {min(own) for own in names if len(own) == 1}
    return len(single) > max(0.8 * len(sample), 2)


def _with_key(home: Place, where: Range, cells: Sequence[Cell]) -> list[Cell]:
    start = home.source.content.find(cells[0].name, where.start, cells[0].range.start)
    if start < 0:
        return list(cells)
    key = cell_at(home.source, OWN_KEY, Range(start, start + len(cells[0].name)))
    return [key, *(cell._replace(name="#value") for cell in cells)]


def _fixed_counts(sample: Sequence[Sequence[Cell]]) -> set[str]:
    """The names that nearly all records repeat equally often. Their values are told by position."""
    counts = Counter(pair for cells in sample for pair in Counter(c.name for c in cells).items())
    holders = Counter(name for cells in sample for name in {cell.name for cell in cells})
    return {name for (name, n), count in counts.items() if n > 1 and count >= 0.7 * holders[name]}


def _columns(names: Sequence[str], fixed: set[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield f"{name}[{seen[name]}]" if name in fixed else name
