"""Jupyter notebooks: their cells, and where each character of a cell stands in the JSON."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from undrift.engine.formats.base import Range

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_STRING = re.compile(r'"((?:\\.|[^"\\])*+)"')
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True, eq=False)
class Cell:
    content: str  # of the whole notebook
    range: Range
    members: dict[str, Range]  # where each key's value is
    is_code: bool
    id: object
    text: str  # its source, whether that is saved as one string or as a list of lines

    def span(self, start: int, end: int) -> Range:
        """Where some characters of its text are in the JSON."""
        offsets = self._offsets
        return Range(offsets[min(start, len(offsets) - 1)], offsets[min(end, len(offsets) - 1)])

    def rewritten(self, start: int, end: int, text: str) -> tuple[Range, str]:
        """The edit of the JSON that puts `text` in the place of some characters."""
        source = self.members["source"]
        if not self.text:
            return source, json.dumps(text)
        lines = [
            json.dumps(line, ensure_ascii=self.content.isascii())[1:-1] for line in text.split("\n")
        ]
        indent = re.compile(r"\[(\s*)").match(self.content, source.start)
        return self.span(start, end), (f'\\n",{indent[1]}"' if indent else "\\n").join(lines)

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each character starts, and the last one ends."""
        strings = list(_STRING.finditer(self.content, *self.members["source"]))
        found = (_CHARACTER.finditer(self.content, *string.span(1)) for string in strings)
        starts = [character.start() for characters in found for character in characters]
        return [*starts, strings[-1].end(1) if strings else self.members["source"].start]


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    members: dict[str, Range]
    language: str

    def number_at(self, offset: int) -> int:
        """Which cell an offset in the JSON is in, counted from 1."""
        return max(bisect_right(self.cells, offset, key=lambda cell: cell.range.start), 1)


def read_notebook(content: str) -> Notebook | None:
    """None unless it is a notebook with cells."""
    try:
        data = json.loads(content)
        members = dict(_members(content, content.index("{")))
        places = (where for _, where in _members(content, members["cells"].start))
        cells = [
            Cell(
                content,
                where,
                dict(_members(content, where.start)),
                cell["cell_type"] == "code",
                cell.get("id"),
                "".join(cell["source"]),
            )
            for where, cell in zip(places, data["cells"], strict=True)
        ]
        language = data.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return Notebook(cells, members, str(language).lower()) if cells else None


def _members(content: str, start: int) -> Iterator[tuple[str, Range]]:
    """The values in the object or list that opens at `start`, by key or by position."""
    position = start + 1
    for key in map(str, count()):
        position = _next_value(content, position)
        if content[position] in "]}":
            return
        if content[start] == "{":
            key, position = _DECODER.raw_decode(content, position)
            position = _next_value(content, position)
        _, end = _DECODER.raw_decode(content, position)
        yield key, Range(position, end)
        position = end


def _next_value(content: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(content, position)
    return gap.end() if gap else position
