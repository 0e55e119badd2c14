"""The ways in which a text could be cut into records. The other side decides which one is right."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Place
from undrift.engine.judge.documents.conserving.cells import OWN_KEY, Cell, cell_at, cells_in
from undrift.engine.judge.documents.conserving.model import HEADING, Record
from undrift.engine.judge.items import grouped
from undrift.engine.structure.base import Range
from undrift.engine.structure.outline import OutlineStructure
from undrift.engine.structure.prose import ProseStructure
from undrift.engine.structure.tables import TableStructure
from undrift.engine.structure.tokens import has_substance

SAMPLE = 200
_MAX_LEVELS = 7

_BRACKET = re.compile(
    r'(?P<open>(?:"(?:\\.|[^"\\])*"\s*:\s*)?[\[{])|(?P<close>[\]}])|"(?:\\.|[^"\\])*"'
)
_TAG = re.compile(
    r"(?P<close></[^<>]*>)|(?P<empty><(?:\w[^<>]*/|(?:br|hr|img|meta|link|input)\b[^<>]*)>)"
    r"|(?P<open><\w[^<>]*>)"
)
_TITLE = re.compile(r"[^\W_](?:[^\"<>:=\[\]{}\n]*[^\W_])?")


class Cut(NamedTuple):
    home: Place
    ranges: Sequence[Range]
    is_table: bool = False


def cuts_of(home: Place) -> list[Cut]:
    structure, cuts = home.structure, []
    if isinstance(structure, TableStructure):
        cuts.append(Cut(home, structure.records, is_table=True))
    elif isinstance(structure, ProseStructure):
        lines = (home.source.of_lines(n, n + 1) for n in home.lines)
        rows = [line for line in lines if structure.cells(line) and structure.fields(line)]
        cuts.append(Cut(home, rows, is_table=True))
    if not home.path.lower().endswith((".csv", ".tsv")) or not cuts:
        cuts += (Cut(home, ranges) for ranges in _levels(home))
    inside = (
        cut._replace(ranges=tuple(r for r in cut.ranges if r.overlaps(home.range))) for cut in cuts
    )
    return list({cut.ranges: cut for cut in reversed(list(inside)) if cut.ranges}.values())[::-1]


def read_records(cut: Cut, *, limit: int | None = None) -> list[Record]:
    home = cut.home
    ranges = [_trimmed(cut, where) for where in cut.ranges[:limit]]
    read = [(where, _cells(cut, where)) for where in ranges]
    read = [(where, cells) for where, cells in read if any(cell.keys for cell in cells)]
    if not cut.is_table and _is_map([cells for _, cells in read[:SAMPLE]]):
        read = [(where, _with_key(home, where, cells)) for where, cells in read]
    fixed = _fixed_counts([cells for _, cells in read[:SAMPLE]])
    return [
        Record(home, index, where, _columns(cells, fixed), cut.is_table)
        for index, (where, cells) in enumerate(read)
    ]


def alike(records: Sequence[Record]) -> list[Record]:
    """Those that have the usual columns, each with the heading that it stands under."""
    counts = Counter(name for record in records for name in record.columns)
    usual = {name for name, count in counts.items() if 2 * count > len(records)}
    kept = [r for r in records if r.is_row or 2 * len(usual & r.columns.keys()) > len(usual)]
    headings: list[Cell | None] = []
    for above, record in pairwise((None, *kept)):
        assert record is not None
        start = above.range.end if above else max(record.range.start - 200, 0)
        source = record.home.source
        titles = list(_TITLE.finditer(source.content, start, record.range.start))
        title = cell_at(source, HEADING, Range(*titles[-1].span())) if titles else None
        headings.append(title or (headings[-1] if headings else None))
    if len({heading.keys for heading in headings if heading}) > 1:
        for record, heading in zip(kept, headings, strict=True):
            record.columns[HEADING] = [heading] if heading else []
    return kept


def _levels(home: Place) -> Iterator[Sequence[Range]]:
    content = home.source.content
    head = content[:2000].lstrip()
    if re.match(r'[\[{]\s*[\[{"]', head) and not re.match(r"\[\[?[\w\"][^,\n]*\]\s*\n", head):
        yield from _nests(content, _BRACKET)
    elif re.match(r"<[?!\w]", head):
        yield from _nests(content, _TAG)
    else:
        outline = OutlineStructure(home.source)
        yield outline.blocks
        yield from outline.levels[:_MAX_LEVELS]
        titles = re.finditer(r"^#+ ", content, re.MULTILINE)
        for alike_titles in grouped(titles, lambda title: title[0]).values():
            starts = (*(title.start() for title in alike_titles), len(content))
            yield [Range(*ends) for ends in pairwise(starts)]
    yield [
        home.source.of_lines(n, n + 1)
        for n in home.lines
        if has_substance(home.source[home.source.of_lines(n, n + 1)])
    ]


def _nests(content: str, marks: re.Pattern[str]) -> list[list[Range]]:
    levels: dict[int, list[Range]] = defaultdict(list)
    opened: list[int] = []
    for mark in marks.finditer(content):
        if mark.lastgroup == "open":
            opened.append(mark.start())
        elif mark.lastgroup == "empty":
            levels[len(opened)].append(Range(*mark.span()))
        elif mark.lastgroup == "close" and opened:
            start = opened.pop()
            levels[len(opened)].append(Range(start, mark.end()))
    return [levels[depth] for depth in sorted(levels)[:_MAX_LEVELS]]


def _trimmed(cut: Cut, where: Range) -> Range:
    text = cut.home.source[where]
    if cut.is_table:
        return Range(where.start, where.start + len(text.rstrip("\r\n")))
    body = text.rstrip("\r\n")
    is_listed = re.search(r"[)\]}\"'\d][,;]$", body[-2:]) is not None
    return Range(where.end - len(text.lstrip()), where.start + len(body) - is_listed)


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


def _columns(cells: Sequence[Cell], fixed: set[str]) -> dict[str, list[Cell]]:
    columns: dict[str, list[Cell]] = {}
    seen: dict[str, int] = {}
    for cell in cells:
        name = cell.name
        if name in fixed:
            seen[name] = seen.get(name, 0) + 1
            name = f"{name}[{seen[name]}]"
        columns.setdefault(name, []).append(cell)
    return columns
