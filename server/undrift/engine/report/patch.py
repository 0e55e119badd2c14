"""How entries are undone: edits to the new text, applied as a set so that order cannot matter.

The diff cuts the whole difference into edits that do not overlap, and applying them all gives
the old files. A repair is an extra edit that writes what neither version has, such as a lost row
in a converted table. It gives way as soon as the work it repairs is undone.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.texts import read_pair
from undrift.engine.text.decoding import Text

_IN_ORDER = attrgetter("start", "end", "order", "text")


class Edit(NamedTuple):
    """Replace a range of the new version's decoded text."""

    path: str
    start: int
    end: int
    text: str
    order: int = 0  # ranks insertions at one place
    inside: int | None = None  # the moved block that this edit travels with
    carries: int | None = None  # a moved block to write after `text`, with its own edits applied


class Block(NamedTuple):
    """A range of the new text that was moved there from elsewhere."""

    path: str
    start: int
    end: int


class Facet(StrEnum):
    """A property of a whole file that is restored apart from its text."""

    BYTES = "bytes"
    PRESENCE = "presence"
    ENCODING = "encoding"
    NEWLINE = "newline"
    MODE = "mode"


@dataclass(frozen=True)
class Patch:
    """All that undoing one entry does."""

    edits: tuple[Edit, ...] = ()
    facets: tuple[tuple[str, Facet], ...] = ()
    repairs: tuple[Edit, ...] = ()

    @property
    def paths(self) -> frozenset[str]:
        edited = (edit.path for edit in (*self.edits, *self.repairs))
        return frozenset((*edited, *(path for path, _ in self.facets)))


def apply(
    patches: Sequence[Patch],
    blocks: Sequence[Block],
    before: Mapping[str, bytes],
    after: Mapping[str, bytes],
) -> dict[str, bytes]:
    """All files of `after`, with the patches applied.

    An Office file goes back whole if its patches cannot be written into it safely.
    """
    facets = {facet for patch in patches for facet in patch.facets}
    renderer = _Renderer(patches, blocks, before, after)
    files = dict(after)
    for path in sorted(renderer.paths | {path for path, facet in facets if facet != Facet.MODE}):
        chosen = {facet for facet in Facet if (path, facet) in facets}
        data = before.get(path) if Facet.BYTES in chosen else renderer.file(path, chosen)
        if data is None:
            files.pop(path, None)
        else:
            files[path] = data
    return files


class _Renderer:
    def __init__(
        self,
        patches: Sequence[Patch],
        blocks: Sequence[Block],
        before: Mapping[str, bytes],
        after: Mapping[str, bytes],
    ) -> None:
        self._before, self._after, self._blocks = before, after, blocks
        self._texts: dict[str, tuple[Text, Text]] = {}
        self._edits = _by_place(edit for patch in patches for edit in patch.edits)
        self._repairs = _by_place(edit for patch in patches for edit in patch.repairs)
        places = {*self._edits, *self._repairs}
        self.paths = {path for path, _ in places}
        carried = {edit.carries for patch in patches for edit in patch.edits}
        for path, number in places:
            if number is not None and number not in carried:
                # A block that stays where it is still has its own edits applied.
                block = blocks[number]
                self._edits[path, None].append(
                    Edit(path, block.start, block.end, "", carries=number)
                )

    def file(self, path: str, facets: set[Facet]) -> bytes | None:
        old, new = self._pair(path)
        content = splice(new.content, 0, len(new.content), self._resolved(path, None))
        holder = self._before if Facet.PRESENCE in facets else self._after
        if not content and path not in holder:
            return None
        codec = new.codec
        if Facet.ENCODING in facets:
            codec = replace(codec, encoding=old.codec.encoding, bom=old.codec.bom)
        if Facet.NEWLINE in facets:
            codec = replace(codec, newline=old.codec.newline)
        try:
            return codec.encode(content)
        except UnsafeError:
            return self._before.get(path)  # the one state in which they are surely undone

    def _resolved(self, path: str, inside: int | None) -> list[Edit]:
        edits = self._edits.get((path, inside), [])
        if repairs := self._repairs.get((path, inside)):
            edits = [*edits, *_clear_of(edits, repairs)]
        return [edit if edit.carries is None else self._laden(edit, edit.carries) for edit in edits]

    def _laden(self, edit: Edit, number: int) -> Edit:
        path, start, end = self._blocks[number]
        moved = splice(self._pair(path)[1].content, start, end, self._resolved(path, number))
        return Edit(edit.path, edit.start, edit.end, edit.text + moved, edit.order)

    def _pair(self, path: str) -> tuple[Text, Text]:
        if path not in self._texts:
            pair = read_pair(path, self._before.get(path), self._after.get(path))
            if pair is None:
                raise ValueError(f"{path} is not the text that was reviewed")
            self._texts[path] = pair
        return self._texts[path]


def splice(content: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """A range of `content` with edits applied. Of two repairs that overlap, the first counts."""
    pieces, position = [], start
    for edit in sorted(edits, key=_IN_ORDER):
        if edit.start >= position:
            pieces += [content[position : edit.start], edit.text]
            position = edit.end
    return "".join([*pieces, content[position:end]])


def _by_place(edits: Iterable[Edit]) -> dict[tuple[str, int | None], list[Edit]]:
    places = defaultdict(list)
    for edit in edits:
        places[edit.path, edit.inside].append(edit)
    return places


def _clear_of(edits: Sequence[Edit], repairs: Sequence[Edit]) -> Iterable[Edit]:
    """The repairs whose text no edit replaces."""
    taken = sorted((edit.start, edit.end) for edit in edits)
    for repair in repairs:
        index = bisect_left(taken, (repair.end, -1))
        if index == 0 or taken[index - 1][1] <= repair.start:
            yield repair
