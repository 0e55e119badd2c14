"""Nested data in any notation, read by how people lay it out.

JSON, YAML, TOML, XML, HCL, INI, ledgers and formats never seen before all show their nesting by
indentation, section headers, BEGIN and END, level numbers or blank lines.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice, pairwise

from undrift.engine.formats.base import Fault, Field, Range, Source, Structure, Unit
from undrift.engine.formats.fields import fields_of_line
from undrift.engine.text.tokens import has_substance, indent_of

_MAX_DEPTH = 50
_LONG_LINE = 400
_ONE_RECORD_LINE = 100
_NAME_LINES = 30
_NAME_LENGTH = 40

_SECTION = re.compile(r"\[+\s*([^\W\d][^\]\n,]*|\"[^\]\n,]*)\]+\s*(?:[#;].*)?$")
_OPENER = re.compile(r"(?:BEGIN[: ]|\.subckt |instr )", re.IGNORECASE)
_ENDER = re.compile(r"(?:END[: ]\w+\s*$|\.ends\b|endin\b)", re.IGNORECASE)
_CLOSER = re.compile(r"[)\]}]|</|/?>")
_LEVEL = re.compile(r"(\d) [@A-Z_]")
_KEY = re.compile(
    r"""(?:export )?(?:"((?:\\.|[^"\\])*)"|([^\W\d][\w .@/-]{0,60}?))\s*(?::(?!//)|=|;[A-Z]+=)"""
)
_ELEMENT = re.compile(r"<([\w:.-]+)")
_IDENTITY = re.compile(r"(^|[_ -])(id|name|title|key|summary|msgid|label|call|fn)$", re.IGNORECASE)
_OBJECT = re.compile(r'\{\s*"[^{}\n]*\}')
_RECORD_END = re.compile(r"(?<=[}\]],)\s*(?=[{\[])|(?<=>)(?=<\w)|(?<=['~])(?=[A-Z]{3}[+*])")


class OutlineStructure(Structure):
    comment_pattern = re.compile(
        r"(?:^[ \t]*|(?<=[ \t]))(?P<comment>(?:#+|//|^;+|^%+) [^\r\n]*"
        r"|<!--(?:(?!<!--)[^\r\n])*?-->)",
        re.MULTILINE,
    )

    def __init__(
        self, source: Source, check: Callable[[Source], Fault | None] | None = None
    ) -> None:
        super().__init__(source)
        self._check = check
        self._units: dict[int, Unit] = {}

    def atoms(self, where: Range) -> list[Range]:
        """Lines, and the records within a line that holds a whole minified document."""
        atoms: list[Range] = []
        for line in super().atoms(where):
            cuts = (
                _RECORD_END.finditer(self.source.content, *line) if line.size > _LONG_LINE else ()
            )
            atoms += (
                Range(*ends) for ends in pairwise((line.start, *(c.end() for c in cuts), line.end))
            )
        return atoms

    def fields(self, where: Range) -> list[Field]:
        lines = (
            self.atoms(self.source.whole_lines(where))
            if where.size <= _LONG_LINE
            else self.atoms(where)
        )
        found = (
            f for line in lines if line.overlaps(where) for f in fields_of_line(self.source, line)
        )
        return [
            field for field in found if field.range.overlaps(where) or where.covers(field.range)
        ]

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        if not self.source.lines:
            return ()
        line, chain = self.source.line_at(offset), list[Unit]()
        parents, ends = self._tree
        node = line if ends[line] else parents[line]
        while node >= 0 and len(chain) < _MAX_DEPTH:
            chain.append(self._unit(node))
            node = parents[node]
        if self.source.of_lines(line, line + 1).size > _ONE_RECORD_LINE:
            chain[:1] = self._inline_record(offset) or chain[:1]
        chain += self._block_at(offset, chain[-1] if chain else None)
        return (
            *(unit for unit in reversed(chain) if unit.name),
            *self._field_at(offset, chain[0].name if chain else ""),
        )

    def nesting(self, offset: int) -> int:
        """Only where indentation alone shows the nesting does changing it change the meaning."""
        return len(self.units_at(offset)) if self._is_indented_keys else 0

    @cached_property
    def levels(self) -> list[list[Range]]:
        """For each depth, outermost first, its lines together with all that they hold."""
        parents, ends = self._tree
        levels: dict[int, list[Range]] = defaultdict(list)
        depths: dict[int, int] = {-1: -1}
        for line, (parent, end) in enumerate(zip(parents, ends, strict=True)):
            if end:
                depths[line] = depths[parent] + 1
                levels[depths[line]].append(self.source.of_lines(line, end))
        return [levels[depth] for depth in sorted(levels)]

    @cached_property
    def records(self) -> Sequence[Range]:
        """The outermost level at which like things repeat."""
        blocks = self.blocks
        if len(blocks) > 2 and 1.5 * len(blocks) < sum(map(len, self.levels)) < 30 * len(blocks):
            return self._alike(blocks) or blocks
        for level in self.levels[:6]:
            if len(level) == 1 and level[0].size > _LONG_LINE:
                level = self.atoms(level[0]) if len(self.source.lines) == 1 else level
            if records := self._alike(level):
                return records
        return super().records

    @cached_property
    def faults(self) -> Sequence[Fault]:
        fault = self._check(self.source) if self._check else None
        return [fault] if fault else []

    def _alike(self, candidates: Sequence[Range]) -> list[Range]:
        """Those that share their field names with the middle one, if they fill most of the file."""
        if len(candidates) < 2:
            return []

        def names(record: Range) -> set[str]:
            return {
                field.name
                for field in self.fields(Range(record.start, min(record.end, record.start + 3000)))
            }

        usual = names(sorted(candidates, key=lambda record: record.size)[len(candidates) * 2 // 3])
        records = [
            r
            for r in candidates
            if len(candidates) > 2000 or 2 * len(names(r) & usual) >= max(len(usual), 2)
        ]
        covers = 2 * sum(record.size for record in records) > len(self.source.content)
        return records if len(records) > 1 and covers else []

    @cached_property
    def _is_indented_keys(self) -> bool:
        sample = self.source.content[:5000]
        return (
            re.search(r"^ *[\w-]+:\s*\n +[\w-]", sample, re.MULTILINE) is not None
            and "{\n" not in sample
        )

    @cached_property
    def _tree(self) -> tuple[list[int], list[int]]:
        """For each line its parent, and where its last descendant ends. 0 if it opens nothing."""
        lines = self.source.lines
        parents, ends = [-1] * len(lines), [0] * len(lines)
        has_levels = all(_LEVEL.match(line) for line in lines[:10])
        stack: list[tuple[int, int]] = []
        blocks = last = 0
        for number, line in enumerate(lines):
            text = line.strip()
            if not text or text[0] in "#;":
                parents[number] = stack[0][1] if stack and text[:1] and line[0] != text[0] else -1
                continue
            ends_block = blocks > 0 and _ENDER.match(text) is not None
            blocks -= ends_block
            depth = 1000 * blocks + _depth(line, text, has_levels=has_levels)
            closes = ends_block or _CLOSER.match(text) is not None
            while stack and (stack[-1][0] > depth or (stack[-1][0] == depth and not closes)):
                ends[stack.pop()[1]] = last
            parents[number], last = stack[-1][1] if stack else -1, number + 1
            if not closes:
                stack.append((depth, number))
                blocks += _OPENER.match(text) is not None
        for _, number in stack:
            ends[number] = last
        return parents, ends

    @cached_property
    def blocks(self) -> list[Range]:
        """Paragraphs, where blank lines are what sets the records apart."""
        content, parents = self.source.content, self._tree[0]
        blocks = [
            Range(*p.span()) for p in re.finditer(r"(?:^[ \t]*\S.*\n?)+", content, re.MULTILINE)
        ]
        starts = (self.source.line_at(block.start) for block in blocks)
        return blocks if len(blocks) > 1 and all(parents[line] < 0 for line in starts) else []

    def _inline_record(self, offset: int) -> list[Unit]:
        """The innermost object around `offset`, where a line lists several."""
        line = self.source.whole_lines(Range(offset, offset))
        near = Range(max(offset - _LONG_LINE, line.start), min(offset + _LONG_LINE, line.end))
        objects = [Range(*found.span()) for found in _OBJECT.finditer(self.source.content, *near)]
        own = [where for where in objects if where.start <= offset < where.end and objects[1:]]
        return [Unit("record", self._identity(where), where, where.start) for where in own]

    def _block_at(self, offset: int, outermost: Unit | None) -> list[Unit]:
        index = bisect_right(self.blocks, (offset + 1,)) - 1
        block = self.blocks[index] if index >= 0 else None
        if (
            block is None
            or offset >= block.end
            or (
                outermost
                and 2 * outermost.range.size > block.size
                and "\n" in self.source[outermost.range].strip()
            )
        ):
            return []
        is_record = index < len(self.blocks) and self.records and self.records[0] in self.blocks[:3]
        return [Unit("record", self._identity(block), block, block.start)] if is_record else []

    def _field_at(self, offset: int, known: str) -> list[Unit]:
        line = self.source.whole_lines(Range(offset, offset))
        near = line if line.size <= _LONG_LINE else self._around(offset, line)
        for name, value in fields_of_line(self.source, near):
            if value.start <= offset <= value.end and name not in (known, "") and name[0] != "#":
                return [Unit("key", name, value, value.start)]
        return []

    def _around(self, offset: int, line: Range) -> Range:
        """Enough of a very long line to tell the key of the value at `offset`."""
        start = max(offset - _LONG_LINE, line.start)
        opening = max(self.source.content.rfind(mark, start, offset) for mark in "{<")
        return Range(max(opening, start), min(offset + _LONG_LINE, line.end))

    def _unit(self, line: int) -> Unit:
        if line not in self._units:
            where, text = self.source.of_lines(line, self._tree[1][line]), self.source.lines[line]
            start = where.start + len(indent_of(text))
            self._units[line] = Unit(*self._name(text.strip()[:_LONG_LINE], where), where, start)
        return self._units[line]

    def _name(self, text: str, where: Range) -> tuple[str, str]:
        if section := _SECTION.match(text):
            return (
                ("record", self._identity(where)) if text[1] == "[" else ("key", section[1].strip())
            )
        if where.size > 0.9 * len(self.source.content) and len(self.source.lines) > 1:
            return "root", ""
        if element := _ELEMENT.match(text):
            named = self._identity(where, required=True) if self._repeats(where, element[0]) else ""
            return ("record", named) if named else ("key", element[1])
        if not _OPENER.match(text) and (key := _KEY.match(text)):
            return "key", key[1] or key[2] or ""
        if len(text) > 1 and text.endswith("{"):
            return "key", ".".join(re.findall(r"[^\s\"{]+", text))[:_NAME_LENGTH]
        return "record", self._identity(where)

    def _repeats(self, where: Range, opening: str) -> bool:
        content = self.source.content
        around = (
            content[max(where.start - 5000, 0) : where.start] + content[where.end : where.end + 200]
        )
        return (
            re.search(
                rf"^{indent_of(self.source[where][:200])}{re.escape(opening)}\b",
                around,
                re.MULTILINE,
            )
            is not None
        )

    def _identity(self, record: Range, *, required: bool = False) -> str:
        """What a person would call a record: its id or name, or else how it starts."""
        head = self.source.line_at(record.start)
        start = Range(
            record.start,
            min(
                record.end, self.source.of_lines(head, head + _NAME_LINES).end, record.start + 2000
            ),
        )
        lines = (
            Range(max(line.start, start.start), line.end)
            for line in Structure.atoms(self, start)
            if not _OPENER.match(self.source[line])
        )
        fields = [
            f
            for line in lines
            for f in islice(
                fields_of_line(self.source, Range(line.start, min(line.end, start.end))), 20
            )
        ]
        names = (field for field in fields if _IDENTITY.search(field.name) and field.range.size)
        named = min(names, key=lambda field: field.name.lower() != "id", default=None)
        if named or required:
            return self.source[named.range][:_NAME_LENGTH] if named else ""
        if fields and not fields[0].name.startswith("#"):
            return self.source[fields[0].range][:_NAME_LENGTH]
        first = next((line for line in self.source[start].split("\n") if has_substance(line)), "")
        return " ".join(first.split())[:_NAME_LENGTH].strip("- ")


def _depth(line: str, text: str, *, has_levels: bool) -> int:
    if has_levels and (level := _LEVEL.match(text)):
        return int(level[1])
    indent = len(indent_of(line))
    if not indent and _SECTION.match(text):
        return -1
    # A YAML list may stand at the indentation of its key.
    return 2 * indent + text.startswith("- ")
