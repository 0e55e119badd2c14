"""Which line of a document became which line of a wanted text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from undrift.engine.diff.record_pairs import pair_records
from undrift.engine.office.word.paragraphs import MARK, Line
from undrift.engine.text.words import words_of


class Paired(NamedTuple):
    lines: dict[int, Line]  # by the number of the wanted line
    moved: set[int]


def pair_lines(lines: Sequence[Line], wanted: Sequence[str]) -> Paired:
    texts = [line.text for line in lines]
    pairing = pair_records(_Lines(texts), _Lines(wanted), range(len(texts)), range(len(wanted)))
    pairs = (
        (i, j) for i, j in pairing.stayed + pairing.moved if _sort(texts[i]) == _sort(wanted[j])
    )
    found = {j: lines[i] for i, j in pairs}
    return Paired(found, {j for _, j in pairing.moved if j in found})


class _Lines(NamedTuple):
    keys: Sequence[str]

    def columns(self, rows: range) -> list[list[str]]:
        return []

    def values(self, row: int) -> frozenset[str]:
        return frozenset(words_of(self.keys[row]))


def _sort(text: str) -> str:
    """A paragraph may become a heading, but no row or footnote."""
    mark = MARK.match(text)
    return mark[0] if mark and mark[0][0] not in "#-{" else ""
