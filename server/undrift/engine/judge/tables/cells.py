"""Cuts a record into its values, whatever the notation, so that two notations can be compared."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.tables import unquoted
from undrift.engine.judge.tables.values import keys_of
from undrift.engine.text.tokens import has_substance

OWN_KEY = "#key"  # the name of a value that stands where a key would: `alice` in `[alice]`

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:''|\\.|[^'\\\n])*'"""
_MARKUP = re.compile(
    rf"<(?P<tag>[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?)|(?P<name>[\w:.-]{{1,80}})=(?P<value>{_QUOTED})"
    r"|(?<=>)\s*(?:<!\[CDATA\[(?P<data>(?:(?!<!\[).)*?)\]\]|(?P<text>[^<>]*[^<>\s]))"
)
_FLOW = re.compile(
    rf"(?P<name>{_QUOTED}|[^\W\d][\w.-]{{0,80}})\s*(?::(?!//)|=>?)\s*"
    rf"""|(?P<value>{_QUOTED}|[^\s,;()\[\]{{}}"'](?:[^,()\[\]{{}}\n]*[^\s,;()\[\]{{}}])?)"""
)
_OPENS_FLOW = re.compile(
    r"""\s*(?:- )?(?=[{(]|\[(?![^\W\d][^\]]*\]\()|"[^\n]*",?\s*$|"[^"\n]*"\s*:)"""
    r"|\s*insert into\b.*?\bvalues\b|\s*@\w+(?=\{)",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"\s*(?:[-*] |export )?\**(?P<name>[^\W\d][\w.@/-]{0,80}(?: [^\W\d][\w-]*){0,2})(?:;[^:\n]*)?"
    r"\**[ \t]*(?::(?!//)(?:\*\*)?|=)[ \t]*"
    r"|(?:\d )?(?P<tag>(?<=\d )[A-Z_]{3,5}|[A-Z][A-Z\d](?=  -)|msg[a-z_]+)(?:  -| |$) ?"
)
_SECTION = re.compile(r'\s*\[++(?:[\w-]++\.(?!\]))*+"?([^\]\n,"]++)"?\]+$|#+ +(.+)')
_WHOLE_VALUE = re.compile(rf"({_QUOTED}|\{{(?!\s*\"?[\w-]+\"?\s*[:=]).*\}})(?=[,;]?\s*(?:#.*)?$)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)]) +|\s*")
_GAP = re.compile(
    r"\s*(?:\.{3,}|\t|\||\\\\)\s*|\s+(?:-+>?|[–—&·])\s+|[,;:] +|\s+\(|\)(?:\s+|$)|\s{2,}|\s*$"
)


class Cell(NamedTuple):
    name: str  # starts with `#` if the notation gives it none
    range: Range
    outer: Range  # with its quotes
    text: str
    keys: tuple[str, ...]


def cell_at(source: Source, name: str, outer: Range) -> Cell:
    inner = unquoted(source, outer)
    text = source[inner]
    return Cell(name, inner, outer, text, keys_of(text))


def cells_in(source: Source, where: Range) -> Iterator[Cell]:
    content = source.content
    if content[where.start : where.start + 200].lstrip().startswith("<"):
        yield from _markup(source, where)
        return
    above = "#"
    for number in source.line_span(where):
        start = max(source.starts[number], where.start)
        end = start + len(content[start : min(source.starts[number + 1], where.end)].rstrip())
        for name, value in _line(source, Range(start, end), above, is_first=start == where.start):
            above = name
            if value:
                yield cell_at(source, name, value)


def _markup(source: Source, where: Range) -> Iterator[Cell]:
    tag = "#"
    for found in _MARKUP.finditer(source.content, *where):
        tag = found["tag"] or tag
        if not found["tag"] and found.lastgroup:
            yield cell_at(source, found["name"] or tag, Range(*found.span(found.lastgroup)))


def _line(
    source: Source, line: Range, above: str, *, is_first: bool
) -> Iterator[tuple[str, Range | None]]:
    """Names and their values. A key whose values follow on other lines comes without one."""
    content = source.content
    if section := _SECTION.match(content, *line):
        yield OWN_KEY, Range(*section.span(section.lastindex or 0))
    elif flow := _OPENS_FLOW.match(content, *line):
        name = OWN_KEY if flow[0].lstrip().startswith("@") else above
        yield from _flow(content, Range(flow.end(), line.end), name, is_first=is_first)
    elif key := _KEY.match(content, *line):
        name, rest = key["name"] or key["tag"], Range(key.end(), line.end)
        if not rest.size:
            yield (OWN_KEY, Range(*key.span("name"))) if is_first and key["name"] else (name, None)
        elif whole := _WHOLE_VALUE.match(content, *rest):
            braces = whole[1][0] == "{"
            yield name, Range(whole.start() + braces, whole.end() - braces)
        elif content[rest.start] in "[{":
            yield from _flow(content, rest, name, is_first=False)
        elif name not in ("BEGIN", "END"):
            value = source[rest].partition(" # ")[0].rstrip(" ,")
            yield name, Range(rest.start, rest.start + len(value))
    else:
        yield from _loose(source, line, above)


def _flow(
    content: str, where: Range, name: str, *, is_first: bool
) -> Iterator[tuple[str, Range | None]]:
    for found in _FLOW.finditer(content, *where):
        if found["value"]:
            yield name, Range(*found.span())
            continue
        if is_first and found.start() == where.start and content.startswith("{", found.end()):
            yield OWN_KEY, Range(*found.span("name"))
        name = found["name"].strip("\"'") or "#"
        yield name, None


def _loose(source: Source, line: Range, above: str) -> Iterator[tuple[str, Range]]:
    bullet = _BULLET.match(source.content, *line)
    start = bullet.end() if bullet else line.start
    if bullet and bullet[0].endswith("- ") and above[0] != "#":
        yield above, Range(start, line.end)
        return
    for gap in _GAP.finditer(source.content, start, line.end):
        text = source.content[start : gap.start()]
        if has_substance(text):
            is_figure = not text.lstrip("*_")[0].isalpha()
            yield "#figure" if is_figure else "#text", Range(start, gap.start())
        start = gap.end()
