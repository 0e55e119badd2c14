"""Text for people, by section and sentence, so that where its lines break does not matter."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from undrift.engine.formats.base import Family, Field, Range, Structure, Unit
from undrift.engine.formats.tables import Table
from undrift.engine.text.tokens import has_substance

_MAX_TITLE = 70
# A shorter line than this was ended on purpose, not wrapped.
_MIN_WRAPPED = 40

_HEADING = re.compile(
    r"(#{1,6}|={1,6}) +(?P<title>\S.*?)[ #]*$|\\((?:sub)*section|chapter"
    r"|paragraph)\*?\{(?P<tex>.*)\}"
)
_TEX_LEVELS = ("chapter", "section", "subsection", "subsubsection", "paragraph")
_UNDERLINE = re.compile(r"([=~^*+#-])\1{2,}$")
_STARTS_BLOCK = re.compile(
    r"\s*(?:[-*+•>|#%]|\d+[.)]\s|\\(?:item|begin|end|\w*section)|```|\.\. |[\w ]{1,25}:\s"
    r"|([=~^-])\1\1|$)"
)
# Abbreviations, and German ordinals such as "am 3. März", whose full stop ends no sentence.
_GOES_ON = re.compile(
    r"(?:\b(?:Mrs|Prof|Sra|Mme|Fig|Eq|Sec|Vol|Art|Abs|Tel|approx|ca|cf|vs|pp|al|bzw|e\.g|i\.e)"
    r"|\b(?:[AaIi]m|[Aa]b|zum|vom|de[mnr]|bis)\s\d\d?|^\s*(?:#+ )?\d+)\.\Z",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"""(?<![\s(][A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<=[.!?])["')”’»]*\s+(?=[^\sa-z])|[。！？]+[」』”]*\s*""",
    re.MULTILINE,
)


class ProseStructure(Structure):
    family = Family.PROSE
    comment_pattern: re.Pattern[str] | None = re.compile(
        r"(?P<comment><!--(?:(?!<!--)[^\r\n])*?-->|^%+ [^\r\n]*)", re.MULTILINE
    )

    def atoms(self, where: Range) -> list[Range]:
        """Sentences, each with the space after it. Headings, list items and rows stand alone."""
        if not where.size:
            return []
        lines, content = self.source.line_span(where), self.source.content
        breaks = [
            self.source.starts[n] for n in lines if n == lines.start or not self._continues(n)
        ]
        cuts = {*breaks, where.end}
        for start, end in pairwise((*breaks, where.end)):
            if not content.startswith("|", start):
                cuts.update(
                    found.end()
                    for found in _SENTENCE_END.finditer(content, start, end)
                    if not _GOES_ON.search(content, max(found.start() - 12, start), found.start())
                )
        return [Range(*ends) for ends in pairwise(sorted(cuts))]

    def cells(self, where: Range) -> Sequence[Field]:
        table = self._table_at(where.start)
        row = self.source.whole_lines(where)
        return table.cells(row) if table and len(self.source.line_span(row)) == 1 else ()

    def fields(self, where: Range) -> list[Field]:
        if table := self._table_at(where.start):
            return [field for row in table.rows_in(where) for field in table.fields(row)]
        return super().fields(where)

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        sections, starts = self._sections
        index = bisect_right(starts, offset) - 1
        table = self._table_at(offset)
        return (
            *(sections[index] if index >= 0 else ()),
            *(table.units_at(offset) if table else ()),
        )

    @cached_property
    def records(self) -> Sequence[Range]:
        rows = self.table_rows
        return (
            rows
            if 3 * sum(row.size for row in rows) > len(self.source.content)
            else super().records
        )

    @cached_property
    def table_rows(self) -> list[Range]:
        return [row for table in self._tables for row in table.rows]

    def _continues(self, line: int) -> bool:
        above = self.source.lines[line - 1].rstrip()
        text = self.source.lines[line]
        is_wrapped = len(above) >= _MIN_WRAPPED or (
            text.lstrip()[:1].islower() and has_substance(above)
        )
        return is_wrapped and above.lstrip()[:1] not in "#|" and not _STARTS_BLOCK.match(text)

    def _table_at(self, offset: int) -> Table | None:
        index = bisect_right(self._tables, offset, key=lambda table: table.range.start) - 1
        return (
            self._tables[index] if index >= 0 and offset < self._tables[index].range.end else None
        )

    @cached_property
    def _tables(self) -> list[Table]:
        lines = self.source.lines
        runs = groupby(
            range(len(lines)),
            lambda n: lines[n].lstrip().startswith("|") or lines[n].count(" | ") > 1,
        )
        spans = (list(numbers) for is_row, numbers in runs if is_row)
        return [
            Table(self.source, range(span[0], span[-1] + 1), "|") for span in spans if len(span) > 1
        ]

    @cached_property
    def _sections(self) -> tuple[list[tuple[Unit, ...]], list[int]]:
        """For each heading, the sections that it is in and its own, and where it starts."""
        headings = list(self._headings()) or list(self._plain_headings())
        starts = [self.source.starts[line] for line, _, _ in headings]
        ends = [len(self.source.content)] * len(headings)
        chains: list[list[int]] = []
        for number, (_, level, _) in enumerate(headings):
            chain = list(chains[-1]) if chains else []
            while chain and headings[chain[-1]][1] >= level:
                ends[chain.pop()] = starts[number]
            chains.append([*chain, number])
        units = [
            Unit("section", title, Range(starts[n], ends[n]), starts[n])
            for n, (_, _, title) in enumerate(headings)
        ]
        return [tuple(units[n] for n in chain) for chain in chains], starts

    def _headings(self) -> Iterator[tuple[int, int, str]]:
        lines = [line.rstrip() for line in self.source.lines]
        underlines: dict[str, int] = {}
        fenced = False
        for number, (line, below) in enumerate(pairwise((*lines, ""))):
            fenced ^= line.startswith("```")
            if fenced or len(line) > 4 * _MAX_TITLE:
                continue
            if marked := _HEADING.match(line):
                level = (
                    len(marked[1])
                    if marked[1]
                    else _TEX_LEVELS.index(marked[3])
                    if marked[3] in _TEX_LEVELS
                    else 5
                )
                yield number, level, (marked["title"] or marked["tex"])[:_MAX_TITLE]
            elif has_substance(line) and _UNDERLINE.match(below) and ":" not in line[:20]:
                yield (
                    number,
                    underlines.setdefault(below[0], len(underlines) + 1),
                    line.strip()[:_MAX_TITLE],
                )

    def _plain_headings(self) -> Iterator[tuple[int, int, str]]:
        """Short lines after a blank one that are in capitals, numbered, or stand alone."""
        lines = [line.strip() for line in self.source.lines]
        for number, line in enumerate(lines[:-1]):
            is_short = (
                0 < len(line) < _MIN_WRAPPED and line[-1] not in ".,;!?。" and has_substance(line)
            )
            if is_short and not (number and lines[number - 1]):
                is_marked = line.isupper() or line.endswith(":") or re.match(r"\d+[.)]? ", line)
                if is_marked or not lines[number + 1] or len(lines[number + 1]) > _MIN_WRAPPED:
                    yield number, 1, line.rstrip(":")


def reads_as_prose(content: str) -> bool:
    """Mostly words, in sentences."""
    sample = content[:6000]
    lines = [line for line in sample.splitlines() if line.strip()]
    letters = sum(char.isalpha() and not char.isupper() for char in sample)
    sentences = len(re.findall(r"[^\W\d][.!?][\"”]?(?:\s|$)|[。！？]", sample))
    is_unspaced = len(re.findall("[\u0e00-\u0eff]", sample)) > letters / 2
    return letters > 0.55 * len(sample) and (is_unspaced or 4 * sentences >= len(lines))
