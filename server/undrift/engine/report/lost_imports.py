"""Brings back an import that reverted code needs, and nothing else of the work that dropped it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.names import Import
from undrift.engine.report.merge import PositionMap
from undrift.engine.report.unresolved import read_code
from undrift.engine.text.decoding import decode


def with_import(path: str, data: bytes, original: bytes, name: str) -> Iterator[bytes]:
    """Versions of a file that import `name` as its original did, the least changed first.

    Not each is valid: the revert check chooses.
    """
    text, old_text = decode(data), decode(original)
    now = read_code(text.content, path) if text else None
    old = read_code(old_text.content, path) if old_text else None
    if not (text and now and old):
        return
    imports = old.names.imports
    lost = next((each for each in imports if each.name.text.partition(".")[0] == name), None)
    if lost is None:
        return
    was, source = Source(old.content), Source(now.content)
    siblings = [each for each in imports if each.statement == lost.statement and each != lost]
    positions = PositionMap(old.content, now.content)

    def written(where: Range, new: str) -> bytes:
        content = now.content[: where.start] + new + now.content[where.end :]
        return replace(text, content=content).encode()

    def in_place_of(lines: Range, new: str) -> bytes:
        row = positions.end(was.line_at(lines.start) + 1, 0)[0] - 1
        return written(source.of_lines(row, row), new if new.endswith("\n") else f"{new}\n")

    own_lines = was.whole_lines(lost.item)
    if not any(each.item.overlaps(own_lines) for each in siblings):
        yield in_place_of(own_lines, was[own_lines])
    if rest := _what_is_left(siblings, now.names.imports):
        wanted = {each.name.text for each in rest}
        unwanted = [each.item for each in siblings if each.name.text not in wanted]
        yield written(rest[0].statement, _without(was, lost.statement, unwanted))
    lines = was.whole_lines(lost.statement)
    yield in_place_of(lines, _without(was, lines, [each.item for each in siblings]))


def _what_is_left(siblings: list[Import], imports: list[Import]) -> list[Import]:
    """A statement that now imports some of these, and nothing else."""
    were = {(each.name.text, each.module) for each in siblings}
    for statement in dict.fromkeys(each.statement for each in imports):
        own = [each for each in imports if each.statement == statement]
        if all((each.name.text, each.module) in were for each in own):
            return own
    return []


def _without(source: Source, where: Range, items: list[Range]) -> str:
    """A statement less some items of its list, each with its comma."""
    text = source[where]
    for start, end in sorted(items, reverse=True):
        head, tail = text[: start - where.start], text[end - where.start :]
        if comma := re.match(r"\s*,\s*", tail):
            text = head + tail[comma.end() :]
        else:
            text = head.rstrip().removesuffix(",") + tail
    return text
