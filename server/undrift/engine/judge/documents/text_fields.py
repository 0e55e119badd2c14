"""The text for people within records: subtitles, PO entries, JSON strings, cells and elements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.tables import unquoted
from undrift.engine.judge.items import grouped

_QUOTED = re.compile(r'(?<!\\)"((?:\\.|[^"\\\n])*)"(\s*[:=])?')
_KEYED = re.compile(r"\s*(?:- )?[\w.-]+\s*[:=]\s*(?=\S)|\s*- |\s*")
_OUTSIDE_TAGS = re.compile(
    r"<(?!/?(?:a|b|i|em|strong|code)\b)[^<>]*>|((?:[^<>]|</?(?:a|b|i|em|strong|code)\b[^<>]*>)+)"
)
_WORDS = re.compile(r"[^\W\d_][,.!?:]?\s+\S|\s[^\W\d_]|[^\x00-\x7f]|^\W*[A-Z][a-z]+\W*$")
_SOURCE_TEXT = re.compile(r'msgid(?:_plural)? "(.+)"\s*\nmsgstr(?:\[\d\])? "\Z')
_MAX_ENTRY = 1000


class Rewrite(NamedTuple):
    """Some changes that left a record as it was, but for the texts in it."""

    changes: list[Change]
    texts: list[tuple[Place, Place]]
    fills_blanks: bool


def rewrites_in(changes: Sequence[Change]) -> Iterator[Rewrite]:
    """Line by line where that accounts for a whole hunk, or else the hunk as one."""
    for hunk in grouped(changes, lambda change: change.hunk).values():
        by_line = [_rewrite(line) for line in _by_line(hunk)]
        whole = None if all(by_line) else _rewrite(hunk)
        yield from [whole] if whole else filter(None, by_line)


def _by_line(hunk: Sequence[Change]) -> Iterator[list[Change]]:
    for _, changes in grouped(hunk, lambda c: c.site or frozenset([c, c.counterpart])).items():
        yield changes


def _rewrite(changes: list[Change]) -> Rewrite | None:
    if any(change.op is Op.MOVE for change in changes):
        return None
    old, new = (
        _lines([(c.site or c).old for c in changes]),
        _lines([(c.site or c).new for c in changes]),
    )
    olds, news = _values(old), _values(new)
    if len(olds) != len(news) or _frame(old, olds) != _frame(new, news):
        return None
    texts = [(a, b) for a, b in zip(olds, news, strict=True) if a.text != b.text]
    if not texts or not all(b.text and (_is_wording(a) or _is_wording(b)) for a, b in texts):
        return None
    if any(map(_is_source_text, (a for a, _ in texts))):
        return None
    return Rewrite(
        changes, [(_original(a), b) for a, b in texts], not any(a.text for a, _ in texts)
    )


def _is_wording(value: Place) -> bool:
    return _WORDS.search(re.sub(r"\{[{%].{0,200}?[%}]\}", "", value.text)) is not None


def _lines(places: Sequence[Place]) -> Place:
    filled = [place.range for place in places if place.text] or [places[0].range]
    where = Range(min(r.start for r in filled), max(r.end for r in filled))
    return places[0].at(places[0].source.whole_lines(where) if where.size else where)


def _values(lines: Place) -> list[Place]:
    """A value that runs over several lines is one."""
    values: list[Range] = []
    for row in lines.structure.atoms(lines.range):
        for value in _values_of(lines.at(row)):
            between = lines.source.content[values[-1].end : value.start] if values else ""
            if re.fullmatch(r'("?)[ \t\r]*\n[ \t]*\1', between):
                value = Range(values.pop().start, value.end)
            values.append(value)
    return [lines.at(value) for value in values]


def _values_of(row: Place) -> list[Range]:
    content = row.source.content
    if cells := row.structure.cells(row.range):
        return [unquoted(row.source, cell.range) for cell in cells]
    if not any(map(str.isalpha, row.text)):
        return [Range(*q.span(1)) for q in _QUOTED.finditer(content, *row.range)]
    if " --> " in content[:_MAX_ENTRY]:
        return [row.core]
    if re.search(r"</\w|^\s*<\w", row.text):
        between = (t for t in _OUTSIDE_TAGS.finditer(content, *row.range) if (t[1] or "").strip())
        return [row.at(Range(*text.span(1))).core for text in between]
    if re.search(r'"[\s,\]}{\[;]*$', row.text):
        return [Range(*q.span(1)) for q in _QUOTED.finditer(content, *row.range) if not q[2]]
    key = _KEYED.match(content, *row.core)
    return [] if row.text.rstrip().endswith(":") or not key else [Range(key.end(), row.core.end)]


def _frame(lines: Place, values: Sequence[Place]) -> list[str]:
    """What stands between the values. Their quotes may come and go with the new words."""
    ends = [lines.range.start, *(end for value in values for end in value.range), lines.range.end]
    between = (lines.source.content[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
    return [re.sub(r'[\s"]', "", text) for text in between]


def _is_source_text(value: Place) -> bool:
    return value.source.content.endswith('msgid "', 0, value.range.start)


def _original(value: Place) -> Place:
    """For a translation that was still missing, the text that it translates."""
    start = value.range.start
    found = _SOURCE_TEXT.search(value.source.content, max(start - _MAX_ENTRY, 0), start)
    return value.at(Range(*found.span(1))) if found and not value.text else value
