"""The engine counts code points and line feeds. Editors count code units and three line ends."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument
from rapidfuzz.distance import Levenshtein

from undrift.engine.report.model import Span
from undrift.engine.text.decoding import split_lines

END_OF_LINE = 2**31 - 2  # LSP reads a column past the end of a line as its end

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?")


class Positions:
    """Converts places in one text to the client's positions."""

    def __init__(self, content: str, codec: PositionCodec) -> None:
        self._content, self._codec = content, codec
        self._engine_starts = [0, *accumulate(map(len, split_lines(content)))]
        if "\r" in content:
            self._starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", content))]
        else:
            self._starts = self._engine_starts[: content.count("\n") + 1]

    def of_span(self, span: Span) -> types.Range:
        start = self._offset(span.first_line, span.start_column)
        return self.between(start, max(start, self._offset(span.last_line, span.end_column)))

    def of_line(self, line: int) -> types.Range:
        """A 1-based line, less the white space around it."""
        start, end = self._offset(line, 0), self._offset(line, len(self._content))
        text = self._content[start:end].rstrip()
        return self.between(start + len(text) - len(text.lstrip()), start + len(text))

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(start=self._at(start), end=self._at(end))

    def _offset(self, line: int, column: int) -> int:
        if line >= len(self._engine_starts):
            return len(self._content)
        return min(self._engine_starts[line - 1] + column, self._engine_starts[line])

    def _at(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        prefix = self._content[self._starts[line] : offset].removesuffix("\r")
        units = len(prefix) if prefix.isascii() else self._codec.client_num_units(prefix)
        return types.Position(line=line, character=units)


def narrow_edits(old: str, new: str, codec: PositionCodec) -> list[types.TextEdit]:
    """Edits that turn the buffer `old` into `new`, and leave its other text and line ends alone."""
    ending = match[0] if (match := re.search(r"\r\n|\r|\n", old)) else "\n"
    old, new = with_line_feeds(old), with_line_feeds(new)
    old_lines, new_lines = split_lines(old), split_lines(new)
    starts = [0, *accumulate(map(len, old_lines))]
    positions = Positions(old, codec)
    edits = []
    for i, i_end, j, j_end in _differing_runs(old_lines, new_lines):
        removed, added = "".join(old_lines[i:i_end]), "".join(new_lines[j:j_end])
        head = _shared_prefix(removed, added)
        tail = _shared_prefix(removed[head:][::-1], added[head:][::-1])
        edits.append(
            types.TextEdit(
                range=positions.between(starts[i] + head, starts[i_end] - tail),
                new_text=added[head : len(added) - tail].replace("\n", ending),
            )
        )
    return edits


def carried(source: str, target: str) -> Callable[[types.Range], types.Range]:
    """Moves ranges from one version of a text to another. In a changed line, to its start."""
    runs = _differing_runs(*(split_lines(with_line_feeds(text)) for text in (source, target)))

    def carry(at: types.Position) -> types.Position:
        shift = 0
        for i, i_end, j, j_end in runs:
            if at.line < i:
                break
            if at.line < i_end:
                return types.Position(line=j, character=0)
            shift = j_end - i_end
        return types.Position(line=at.line + shift, character=at.character)

    return lambda at: types.Range(start=carry(at.start), end=carry(at.end))


def with_line_feeds(content: str) -> str:
    return _LINE_END.sub("\n", content) if "\r" in content else content


def fix_pygls_lines() -> None:
    """pygls also ends lines at form feeds and U+2028, which corrupts its copy of a document."""
    lines = property(lambda document: tuple(_editor_lines(document.source)))
    TextDocument.lines = lines  # type: ignore[method-assign,assignment]


def _editor_lines(content: str) -> list[str]:
    return _LINE.findall(content) if "\r" in content else split_lines(content)


def _differing_runs(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    numbers: dict[str, int] = {}
    old_numbers, new_numbers = (
        [numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new)
    )
    runs, i, j = [], 0, 0
    for same in Levenshtein.opcodes(old_numbers, new_numbers).as_matching_blocks():
        if (i, j) != (same.a, same.b):
            runs.append((i, same.a, j, same.b))
        i, j = same.a + same.size, same.b + same.size
    return runs


def _shared_prefix(one: str, other: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
