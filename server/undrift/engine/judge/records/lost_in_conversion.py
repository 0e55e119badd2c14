"""In a conversion every record arrives once, in its group and with all its columns.

This one arrived nowhere, twice or in the wrong group, or it has no source. A lost record returns
in the new form, written like its neighbours, if undrift can write those just as they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.formats.base import Range
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables.layout import ConvertedRecords, Layout
from undrift.engine.judge.tables.placement import Placer, Spot
from undrift.engine.judge.tables.records import Record, column_of, key_column
from undrift.engine.judge.tables.repairs import Rewrite, point
from undrift.engine.judge.tables.sweeps import mentions
from undrift.engine.judge.tables.writing import Habit, Template, read
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import fold

# Writing a record takes about a millisecond. A larger loss is reported without a repair.
MAX_RESTORED = 2000
_WORK_PER_LOSS = 500
_MAX_CATEGORIES = 30
_STAND_IN = re.compile(
    r"[\s,;]*\n(?P<note>[^\n]{0,20}(?:\.\.\.|…|\b(?:remaining|rest of|omitted|truncated|and so on"
    r"|more (?:rows|\w+s)|weitere|restliche|остальн\w+)\b|其余|省略)[^\n]{0,80}?)[,;]?$",
    re.IGNORECASE | re.MULTILINE,
)
_SUM = re.compile(r"\b(?:(?:sub)?total|sum|average|mean|summe|gesamt)\b")
# What one format needs for its own book-keeping has no place in another.
_BOOK_KEEPING = re.compile(
    r"#|(?:g?u?uid|dtstamp|sequence|rev|class|style\w*|xmlns.*|type)(?:\[|$)", re.IGNORECASE
)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for work in (each for each in claims.proposals if isinstance(each, ConvertedRecords)):
        if case.request:
            check = _RecordCheck(case, case.request, work)
            yield from (*check.losses(), *check.strays(), *check.misfiled())
            for layout in work.layouts.values():
                yield from _lost_columns(case, case.request, work, layout)


class _RecordCheck:
    def __init__(self, case: Case, request: Request, work: ConvertedRecords) -> None:
        self._case, self._request, self._work = case, request, work
        self._matching, self._placer = work.matching, Placer(work.matching)
        self._noun = "row" if work.matching.olds[0].reader.is_table else "record"
        self._naming = key_column(work.matching.olds)
        self._notes: list[Range] = []

    def losses(self) -> Iterator[Proposal]:
        lost = self._unasked_losses()
        spots = grouped(lost, self._placer.spot if len(lost) <= MAX_RESTORED else lambda _: None)
        effort.book(self._matching.news[0].home.path, _WORK_PER_LOSS * len(spots))
        templates = {home: Template(layout) for home, layout in self._work.layouts.items() if lost}
        for spot, records in spots.items():
            writable = [
                r for r in records if spot and r.home in templates and not self._matching.folded
            ]
            texts = list(filter(None, (templates[r.home].write(r) for r in writable)))
            near = spot or Spot(self._matching.pairs[-1], is_after=True)
            yield self._loss(records, near, texts if len(texts) == len(records) else [])

    def strays(self) -> Iterator[Proposal]:
        pairs, strays = self._matching.pairs, self._matching.strays
        shapes = {tuple(new.values) for _, new in pairs if strays}
        strays = [
            r
            for r in strays
            if tuple(r.values) in shapes and not any(map(r.range.overlaps, self._notes))
        ]
        if not 0 < len(strays) <= max(len(pairs) // 4, 1):
            return
        arrived = {tuple(pair.new.values.values()): pair for pair in pairs}
        for record in strays:
            if twin := arrived.get(tuple(record.values.values())):
                kind, marks = Kind.DUPLICATED, [twin.new.place, record.place]
                message = f"Duplicated {self._noun} {self._name(twin.old)}"
            elif self._is_invented(record):
                kind, marks = Kind.ADDED, [record.place]
                message = f"Added {self._noun} {code(record.place.text)}, which is in no source"
            else:
                continue
            removal = [self._placer.removal(record)]
            yield self._work.fault(self._case, kind, message, ([], marks), removal)

    def misfiled(self) -> Iterator[Proposal]:
        placer = self._placer
        for (old, new), column in placer.misfiled():
            spot = placer.spot(old)
            moves = [placer.removal(new), placer.insertion(spot, new.place.text)] if spot else []
            message = (
                f"Moved {self._noun} {self._name(old)} out of its group {code(old.text(column))}"
            )
            marks = [old.place], [new.place, *(move.place for move in moves[1:])]
            yield self._work.fault(self._case, Kind.MOVED, message, marks, moves)

    def _loss(self, records: Sequence[Record], spot: Spot, texts: Sequence[str]) -> Proposal:
        where = self._placer.insertion(spot, "").place
        content, written = (
            where.source.content,
            "".join(self._placer.insertion(spot, t).text for t in texts),
        )
        what = count(len(records), self._noun) + ":" if records[1:] else self._noun
        message = f"Lost {what} {listing([self._name(record) for record in records[:100]])}"
        # A record that returns at the end of one line is missed at the start of the next.
        following = len(content) - len(content[where.range.end :].lstrip(",; \t\r\n"))
        marks = [r.place for r in records], [where, point(where, min(following, len(content) - 1))]
        note = _STAND_IN.match(content, where.range.end)
        below = self._matching.news[spot.neighbour.new.index + 1 :][:1]
        if not note or any(
            r not in self._matching.strays and r.range.start < note.end() for r in below
        ):
            rewrites = [Rewrite(where, written)] if texts else []
            return self._work.fault(self._case, Kind.RECORD_LOST, message, marks, rewrites)
        self._notes.append(Range(*note.span("note")))
        marks[1].append(where.at(self._notes[-1]))
        rewrites = [Rewrite(where.at(Range(where.range.end, note.end("note"))), written)] * bool(
            texts
        )
        message += f", and wrote {code(note['note'])} instead"
        fault = self._work.fault(self._case, Kind.PLACEHOLDER, message, marks, rewrites)
        return replace(
            fault, stance=Stance.DAMAGE, reason="A note stands where the content should be"
        )

    def _unasked_losses(self) -> list[Record]:
        """Those that are neither repeats nor outside a selection that the request makes."""
        request, kept = self._request, [pair.old for pair in self._matching.pairs]
        lost = [record for record in self._matching.lost if record not in self._matching.folded]
        if lost and lost[0].index == 0 and all(lost[0].filled != r.filled for r in kept):
            del lost[0]  # a preamble that only looked like a record
        if lost and request.wants(Intent.DEDUPLICATE):
            key = self._naming
            arrived = {tuple(record.terms(key)) for record in kept}
            lost = [record for record in lost if tuple(record.terms(key)) not in arrived]
        for column in kept[0].values if lost else ():
            stayed, went = set(column_of(kept, column)), set(column_of(lost, column))
            if len(stayed) > _MAX_CATEGORIES or went <= stayed:
                continue
            unwanted = set(filter(request.asked.quotes, sorted(went - stayed)[:_MAX_CATEGORIES]))
            if unwanted and request.wants(Intent.SELECT, Intent.REMOVE):
                return [record for record in lost if record.text(column) not in unwanted]
            if all(map(request.asked.quotes, stayed)):
                return [record for record in lost if record.text(column) in stayed]
        return [] if request.wants(Intent.SELECT) else lost

    def _is_invented(self, record: Record) -> bool:
        """Not a header, a total or something that the request or the source's other text gives."""
        request, first = self._request, self._matching.pairs[0].new
        is_marked = record.reader.is_table or all(name[0] != "#" for name in record.values)
        if (
            not is_marked
            or request.wants(Intent.ADD)
            or (record.index < first.index and not record.reader.is_table)
        ):
            return False
        sources = [fold(home.source.content) for home in self._work.layouts]
        fresh = [key for key in record.terms() if not any(fold(key) in text for text in sources)]
        is_given = any(map(request.asked.quotes, fresh)) or _SUM.search(fold(record.place.text))
        return bool(fresh) and not is_given

    def _name(self, record: Record) -> str:
        return code(record.text(self._naming) or record.place.text)


def _lost_columns(
    case: Case, request: Request, work: ConvertedRecords, layout: Layout
) -> Iterator[Proposal]:
    """Unless the request chooses columns, or the new ones may be worked out from it."""
    missing = (c for c in layout.columns if c not in layout.routes and not _BOOK_KEEPING.match(c))
    gone = [column for column in missing if _is_content(case, layout, column)]
    unnamed = [column for column in gone if not mentions(request.asked, column)]
    listed = sum(mentions(request.asked, column) for column in layout.routes)
    is_choice = 2 * listed > len(layout.routes) or (
        request.wants(Intent.SELECT) and unnamed == gone
    )
    if is_choice or not len(layout.derived) < len(gone) <= max(len(layout.routes) // 2, 1):
        return
    for column in unnamed:
        pairs = [pair for pair in layout.pairs if pair.old.terms(column)]
        olds = [
            old.home.at(c.range) for old, _ in pairs[:MAX_RESTORED] for c in old.cells_of(column)
        ]
        rewrites = _restored(layout, column) if len(layout.pairs) <= MAX_RESTORED else []
        news = [place for place, _ in rewrites] or [new.place for _, new in pairs[:MAX_RESTORED]]
        message = (
            f"Lost {code(column)} in {count(len(pairs), 'record')}, such as {code(olds[0].text)}"
        )
        yield work.fault(case, Kind.RECORD_LOST, message, (olds, news), rewrites)


def _is_content(case: Case, layout: Layout, column: str) -> bool:
    """Not the same everywhere, no mere numbering, and not kept as a heading or in another file."""
    values = [pair.old.text(column) for pair in layout.filled(column)]
    distinct = set(values)
    is_numbering = distinct == {str(n + 1) for n in range(len(layout.sample))}
    if is_numbering or (len(distinct) == 1 and len(values) == len(layout.sample)):
        return False
    written = [file.path + file.new.source.content for file in case.diff.files]
    return sum(any(value in text for text in written) for value in distinct) < 0.8 * len(distinct)


def _restored(layout: Layout, column: str) -> list[Rewrite]:
    """The column, written after the one that it followed. Only where cells are simply listed."""
    first, index = layout.pairs[0].new, layout.columns.index(column)
    before = layout.routes.get(layout.columns[index - 1]) if index else None
    if not before or len(before.slots) != 1 or first.home is not layout.pairs[-1].new.home:
        return []
    home, rewrites = first.home, list[Rewrite]()
    table = home.structure.table if isinstance(home.structure, TableStructure) else None
    gaps = {
        b.name: home.source.content[a.outer.end : b.outer.start] for a, b in pairwise(first.cells)
    }
    leads = [gap.replace(name, column) for name, gap in gaps.items() if gap.count(name) == 1]
    if table and table.header:
        titles = (cell for name, cell in table.cells(table.header) if name in before.slots)
        rewrites += [Rewrite(point(home, cell.end), table.delimiter + column) for cell in titles]
    elif not leads or any(re.search(r"[\[\]{}<>]", gap) for gap in gaps.values()):
        return []
    habit = Habit(home, [(cell.text, cell) for cell in first.cells])
    for old, new in (pair for pair in layout.pairs if table or pair.old.terms(column)):
        olds, anchors = old.cells_of(column), new.cells_of(*before.slots)
        if len(olds) > 1 or len(anchors) != 1:
            return []
        text = habit.quoted(read(old.home, olds[0])) if olds else ""
        lead = table.delimiter if table else leads[0]
        rewrites.append(Rewrite(point(home, anchors[0].outer.end), lead + text))
    return rewrites
