"""Records that arrived nowhere, twice or in the wrong group, and records that came from nowhere."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from undrift.engine import effort
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving import asking
from undrift.engine.judge.documents.conserving.model import (
    MAX_RESTORED,
    Record,
    Rewrite,
    fault,
    point,
    starting_like,
)
from undrift.engine.judge.documents.conserving.pairing import Matching
from undrift.engine.judge.documents.conserving.placing import Placer, Spot
from undrift.engine.judge.documents.conserving.records import SAMPLE
from undrift.engine.judge.documents.conserving.spelling import keys_in
from undrift.engine.judge.documents.conserving.template import Template
from undrift.engine.judge.documents.conserving.values import key_column
from undrift.engine.judge.items import Item, Verdict, grouped
from undrift.engine.judge.phrases import brief, code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent, search
from undrift.engine.text.words import fold

_STAND_IN = re.compile(
    r"\.\.\.|…|\b(?:remaining|rest of|omitted|truncated|and so on|etc|more (?:rows|\w+s)"
    r"|same pattern|weitere|restliche|resto|autres|остальн\w+)\b|其余|省略"
)
_SUM = r"\b(?:(?:sub)?total|sum|average|mean|summe|gesamt)\b"
_NEAR_LINES = 3
_WORK_PER_LOSS = 500


class RowCheck:
    def __init__(
        self, request: Request, matching: Matching, templates: Mapping[Place, Template]
    ) -> None:
        self._request, self._matching, self._templates = request, matching, templates
        self._placer = Placer(matching)
        self._naming = key_column(
            [r for r in matching.olds[:SAMPLE] if r.home is matching.olds[0].home]
        )
        self._noun = "row" if matching.olds[0].is_row else "record"
        self._stand_ins: list[Range] = []

    def faults(self) -> Iterator[Item]:
        spots = {
            r: self._placer.spot(r) for r in asking.unasked_losses(self._request, self._matching)
        }
        losses = grouped(spots, spots.__getitem__)
        effort.book(self._matching.news[0].home.path, _WORK_PER_LOSS * len(losses))
        for spot, records in losses.items():
            yield self._loss(records, spot, records if len(spots) <= MAX_RESTORED else ())
        yield from self._strays()
        for (old, new), column in self._placer.misfiled():
            spot = self._placer.spot(old)
            moves = (
                [self._placer.removal(new), self._placer.insertion(spot, new.place.text)]
                if spot
                else []
            )
            message = (
                f"{self._name(old)} is in the wrong group: it belongs to {code(old.text(column))}"
            )
            yield fault(
                Kind.MOVED, message, [old.place], [new.place, *(m.place for m in moves[1:])], moves
            )

    def _loss(
        self, records: Sequence[Record], spot: Spot | None, restored: Sequence[Record]
    ) -> Item:
        near = spot or Spot(self._matching.pairs[-1], is_after=True)
        texts = [
            template.write(record, near.neighbour)
            if (template := self._templates.get(record.home))
            else None
            for record in restored
        ]
        where = self._placer.insertion(near, "").place
        rewrites = [
            Rewrite(where, "".join(self._placer.insertion(near, t).text for t in texts if t))
        ]
        names = listing(
            [brief(record.text(self._naming) or record.place.text) for record in records]
        )
        column = "" if self._naming[0] == "#" else f"{self._naming} "
        message = f"{count(len(records), self._noun)} lost: {column}{names}"
        news = [where, *self._next_line(where)]
        stand_in = self._stand_in(where)
        if stand_in:
            rewrites.append(stand_in)
            news.append(stand_in.place)
            message += f", and the placeholder {code(stand_in.place.text.strip(', '))} stands there"
        olds = [record.place for record in records]
        is_sure = spot and texts and all(texts) and not self._matching.folded
        item = fault(Kind.RECORD_LOST, message, olds, news, rewrites if is_sure else [])
        if stand_in:
            item.kind = Kind.PLACEHOLDER
            item.verdict = Verdict(Severity.ERROR, "A note stands where the content should be")
        return item

    def _next_line(self, where: Place) -> list[Place]:
        """A record that returns at the end of one line is missed at the start of the next."""
        content = where.source.content
        after = re.compile(r"[,;]?\s*").match(content, where.range.end)
        return [point(where, after.end())] if after and after.end() < len(content) else []

    def _stand_in(self, where: Place) -> Rewrite | None:
        """Takes away a note such as `... 20 more rows ...` from where records are missing."""
        source, line = where.source, where.source.line_at(where.range.start)
        for number in range(line + 1, min(line + 1 + _NEAR_LINES, len(source.lines))):
            span = source.of_lines(number, number + 1)
            if self._starts_record(where.at(span)):
                return None
            if _STAND_IN.search(fold(source[span])):
                self._stand_ins.append(span)
                end = span.start + len(source[span].rstrip("\r\n;,"))
                return Rewrite(where.at(Range(where.range.start, end)), "")
        return None

    def _starts_record(self, line: Place) -> bool:
        starts = self._starts.get(line.path, [])
        return bisect_left(starts, line.range.start) < bisect_left(starts, line.range.end)

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        homes = grouped(self._matching.pairs, lambda pair: pair.new.home.file)
        return {file.path: [p.new.range.start for p in pairs] for file, pairs in homes.items()}

    @cached_property
    def _known(self) -> set[str]:
        return keys_in(home.source.content for home in self._templates)

    @cached_property
    def _firsts(self) -> dict[FilePair, Record]:
        return {pair.new.home.file: pair.new for pair in reversed(self._matching.pairs)}

    def _strays(self) -> Iterator[Item]:
        matching = self._matching
        if not matching.strays:
            return
        shapes = {tuple(form.positions) for form in {pair.new.form for pair in matching.pairs}}
        strays = [
            record
            for record in matching.strays
            if tuple(record.columns) in shapes
            and record.home.file in self._firsts
            and not any(record.range.overlaps(note) for note in self._stand_ins)
        ]
        if not strays or len(strays) > max(len(matching.pairs) // 4, 1):
            return
        pairs = {pair.new: pair for pair in matching.pairs}
        arrived = {tuple(new.keys()): pairs[new] for new in starting_like(strays, list(pairs))}
        for record in strays:
            removal = [self._placer.removal(record)]
            if twin := arrived.get(tuple(record.keys())):
                news = [twin.new.place, record.place]
                yield fault(
                    Kind.DUPLICATED, f"{self._name(twin.old)} arrived twice", [], news, removal
                )
            elif self._is_invented(record):
                message = (
                    f"The {self._noun} {code(record.place.text)} has no counterpart in the source"
                )
                yield fault(Kind.ADDED, message, [], [record.place], removal)

    def _is_invented(self, record: Record) -> bool:
        """Not a header, a total or something that the request or the source's other text gives."""
        first = self._firsts[record.home.file]
        is_marked = record.is_row or not any(name[0] == "#" for name in record.columns)
        if (record.index < first.index and not record.is_row) or self._request.wants(Intent.ADD):
            return False
        fresh = set(record.keys()) - self._known
        is_asked = any(self._request.asked.quotes(key) for key in fresh)
        return (
            is_marked and bool(fresh) and not is_asked and not search(_SUM, fold(record.place.text))
        )

    def _name(self, record: Record) -> str:
        return f"The {self._noun} {code(record.text(self._naming) or record.place.text)}"
