"""Finds the named values on a line, in whatever notation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.formats.base import Field, Range, Source
from undrift.engine.formats.tables import unquoted
from undrift.engine.text.tokens import has_substance

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'"""
_NOTATIONS = [
    re.compile(pattern)
    for pattern in (
        # "key": "value", and the items of a list in brackets
        r"""(?<!\\)"(?P<name>(?:\\.|[^"\\\n])*)"\s*:"""
        r"""|(?P<value>(?<!\\)"(?:\\.|[^"\\\n])*"|[-\w.+]+)""",
        # key="value" and <key>value</key>
        rf"""(?P<name>[\w:.-]{{1,80}})=(?P<value>{_QUOTED})|(?<=>)(?P<text>[^<>\n]*[^<>\s])""",
        # key: value and key = value
        rf"""(?P<name>\w[\w .@/-]{{0,60}}?)(?:;[^:\n]*)?\s*(?::(?!//)|=)[ \t]*+"""
        rf"""(?P<value>(?:{_QUOTED}|\{{[^\n]*\}})(?=[,;]?\s*(?:$|[#}}]|\w+\s*[:=]))|[^\n]*?[^\s,;](?=[,;]?\s*$|\s+#))""",
    )
]
_JSON_LINE = re.compile(r"""[\[{,\s]*+"(?:\\.|[^"\\\n])*"\s*(?:[:,\]]|$)|\s*\[\s*[-\d\[]""")
_KEY_LINE = re.compile(
    r"\s*(?:- |export )?(?:[^\W\d][\w .@/-]{0,60}?(?:;[^:\n]*)?\s*(?::(?!//)|=)|\d+=)"
)
_TAG = re.compile(r"<([\w:.-]+)[^<>]*>\s*$")
_COLUMN = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")


def fields_of_line(source: Source, line: Range) -> Iterator[Field]:
    """Values without their quotes. Where a line names none, they are numbered by position."""
    content, text = source.content, source[line]
    notations = (_JSON_LINE.match(text), text.lstrip().startswith("<"), _KEY_LINE.match(text))
    pattern = next((p for p, fits in zip(_NOTATIONS, notations, strict=True) if fits), None)
    if pattern is None:
        parts = _COLUMN if re.search(r"\S(\s{2}|\t)\s*\S", text) or _is_sentence(text) else _WORD
        found = (part for part in parts.finditer(content, *line) if has_substance(part[0]))
        yield from (
            Field(f"#{n}", unquoted(source, Range(*part.span()))) for n, part in enumerate(found, 1)
        )
        return
    name = ""
    for match in pattern.finditer(content, *line):
        name = (match["name"] or name).removeprefix("export ")
        if match["value"] is not None and name not in ("BEGIN", "END"):
            yield Field(name, unquoted(source, Range(*match.span("value"))))
        elif match.groupdict().get("text"):
            tag = _TAG.search(content, max(line.start, match.start() - 300), match.start())
            yield Field(tag[1] if tag else "", Range(*match.span("text")))


def _is_sentence(text: str) -> bool:
    words = text.split()
    return (
        2 * sum(word.strip(",.!?'").isalpha() and not word.isupper() for word in words)
        > len(words) + 1
    )
