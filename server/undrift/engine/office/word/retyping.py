"""Changes the words of a line inside its runs, so that they keep their formatting."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from undrift.engine.diff.lines import common_runs
from undrift.engine.office import xml
from undrift.engine.office.word.paragraphs import CHARACTERS, MARK, Line, Piece
from undrift.engine.office.xml import Element

_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|.", re.DOTALL)
_ELEMENTS = {character: name for name, character in reversed(CHARACTERS.items())}
_SPECIAL = re.compile(f"([{''.join(_ELEMENTS)}])")


def can_retype(line: Line, wanted: str) -> bool:
    return line.text == wanted or _texts(line, wanted) is not None


def retype(line: Line, wanted: str) -> None:
    """Call it only if `can_retype`."""
    for piece, text in zip(line.pieces, _texts(line, wanted) or (), strict=True):
        if text != piece.text and piece.node is not None:
            # The white space at a paragraph's ends is in its runs, but not in its line.
            ahead, found, behind = (piece.node.text or "").partition(piece.text or "\n")
            _write(piece.node, ahead + text + behind if found else text)


def _texts(line: Line, wanted: str) -> list[str] | None:
    """The new text of each piece, or None if more than text would have to change."""
    olds, news = MARK.split(line.text), MARK.split(wanted)
    if olds[1::2] != news[1::2]:
        return None
    texts = [piece.text for piece in line.pieces]
    starts = [0, *accumulate(map(len, texts))]
    stretches = zip([0, *accumulate(map(len, olds))][::2], olds[::2], news[::2], strict=False)
    edits = [edit for stretch in stretches for edit in _edits(*stretch)]
    for start, end, text in reversed(edits):
        touched = _touched(line.pieces, starts, start, end)
        if not touched or any(line.pieces[n].node is None for n in touched):
            return None
        for n in touched:
            kept = texts[n][: max(start - starts[n], 0)], texts[n][end - starts[n] :]
            texts[n] = (text if n == touched[0] else "").join(kept)
    return texts


def _edits(offset: int, old: str, new: str) -> Iterator[tuple[int, int, str]]:
    if old == new:
        return
    was, now = _TOKEN.findall(old), _TOKEN.findall(new)
    starts, i, j = list(accumulate(map(len, was), initial=offset)), 0, 0
    for a, b, length in (*common_runs(was, now), (len(was), len(now), 0)):
        if (a, b) != (i, j):
            yield starts[i], starts[a], "".join(now[j:b])
        i, j = a + length, b + length


def _touched(pieces: Sequence[Piece], starts: Sequence[int], start: int, end: int) -> list[int]:
    """New words go into the run before them, as when they are typed."""
    numbers = range(len(pieces))
    if start < end:
        return [n for n in numbers if starts[n] < end and start < starts[n + 1]]
    return [
        n for n in numbers if starts[n] <= start <= starts[n + 1] and pieces[n].node is not None
    ][:1]


def _write(node: Element, text: str) -> None:
    if xml.name_of(node) == "p":
        run = xml.add(node, "r")
        if (ending := node.find("{*}endParaRPr")) is not None:
            ending.addprevious(run)
        node = xml.add(run, "t")
    name = xml.name_of(node)
    if name in ("t", "delText") and (not _SPECIAL.search(text) or "drawingml" in str(node.tag)):
        xml.set_text(node, text)
        return
    for part in filter(None, _SPECIAL.split(text)):
        element = node.makeelement(
            xml.tag_like(node, _ELEMENTS.get(part, "delText" if name == "delText" else "t"))
        )
        if part not in _ELEMENTS:
            xml.set_text(element, part)
        node.addprevious(element)
    xml.remove(node)
