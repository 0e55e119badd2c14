"""A paragraph or a table's row as one line of text, and where each piece of that comes from.

Tracked changes are marked as in CriticMarkup: `{--old--}{++new++}`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from undrift.engine.office import xml
from undrift.engine.office.xml import Element

# What a line says of its paragraph's structure. It cannot be typed into a run.
MARK = re.compile(
    r"(^#+ |^- |^(?:Footnote|Endnote|Comment|Header|Footer|Notes|Link|Image|Chart|Diagram|Object"
    r"|Macros): |^\| | \|(?: |$)| ¶ |\{\+\+|\+\+\}|\{--|--\})"
)
CHARACTERS = {"tab": "\t", "br": "↵", "cr": "↵", "noBreakHyphen": "\u2011"}
LINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')  # some programs write a link as a field
_TRACKED = {"ins": "++", "moveTo": "++", "del": "--", "moveFrom": "--"}
_ANCHORS = """footnoteReference endnoteReference commentReference drawing pict object hyperlink
    hlinkClick instrText""".split()
_MAX_COLUMNS = 63  # as in Word
_NO_TEXT = ("pPr", "rPr", "sdtPr", "Fallback", "rt")
# Word works these out anew whenever it lays out the pages.
_VOLATILE = re.compile(
    r"\s*(?:PAGE(?:REF)?|NUMPAGES|SECTIONPAGES|(?:SAVE|PRINT)?DATE|TIME|FILENAME)\b"
)


class Piece(NamedTuple):
    """`node` holds the text. For an empty piece it is the paragraph, and for a mark None."""

    text: str
    node: Element | None = None


@dataclass(eq=False)
class Line:
    pieces: Sequence[Piece]
    part: str
    block: Element  # the paragraph, row or slide that comes and goes with it
    anchor: Element | None = None  # what attaches it to the block, if it is a note or an image
    clause: str = field(default="")  # the number that Word gives the paragraph

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def pieces_of(paragraph: Element) -> list[Piece]:
    """Without white space at its ends, where one program keeps what another drops."""
    pieces = _joined_marks(list(_Walk().pieces(paragraph)))
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        while pieces and pieces[end].node is not None and not pieces[end].text.strip(" \t↵"):
            del pieces[end]
        if pieces:
            pieces[end] = pieces[end]._replace(text=strip(pieces[end].text, " "))
    return pieces


def pieces_in(holder: Element) -> list[Piece]:
    """The paragraphs of a cell or a note, on one line."""
    paragraphs = [p for p in holder.iter("{*}p") if not _is_within(p, holder, "Fallback")]
    filled = [pieces for pieces in map(pieces_of, paragraphs) if pieces]
    joined = [piece for pieces in filled for piece in (Piece(" ¶ "), *pieces)]
    return joined[1:] or [Piece("", paragraph) for paragraph in paragraphs[:1]]


def pieces_of_row(row: Element) -> list[Piece]:
    # A row may start or end short, where another program writes empty cells.
    before, after = (
        [list[Piece]()]
        * min(int(xml.attribute(row.find(f"*/{{*}}{side}"), "val") or 0), _MAX_COLUMNS)
        for side in ("gridBefore", "gridAfter")
    )
    cells = [*before, *map(pieces_in, children(row, "tc")), *after]
    if not any(piece.text for cell in cells for piece in cell):
        return []
    joined = [piece for cell in cells for piece in (Piece(" | "), *cell)]
    return [Piece("| "), *joined[1:], Piece(" |")]


def children(holder: Element, *names: str) -> Iterator[Element]:
    """The nearest elements with these names, through content controls, groups and the like."""
    for child in holder:
        if xml.name_of(child) in names:
            yield child
        elif xml.name_of(child) != "Fallback":
            yield from children(child, *names)


def anchors_in(block: Element) -> Iterator[Element]:
    found = block.iter(*(f"{{*}}{name}" for name in _ANCHORS))
    shown = (each for each in found if not _is_within(each, block, "Fallback"))
    return (
        each for each in shown if xml.name_of(each) != "instrText" or LINK.match(each.text or "")
    )


def _is_within(element: Element, holder: Element, name: str) -> bool:
    outer = next(element.iterancestors(f"{{*}}{name}"), None)
    return outer is not None and holder in outer.iterancestors()


class _Walk:
    def __init__(self) -> None:
        self._fields: list[str] = []  # the instructions of the fields that are open

    def pieces(self, holder: Element) -> Iterator[Piece]:
        for child in holder:
            name = xml.name_of(child)
            if name in ("t", "delText") or name in CHARACTERS:
                is_page_break = name == "br" and xml.attribute(child, "type") in ("page", "column")
                if not is_page_break and not any(map(_VOLATILE.match, self._fields)):
                    text = CHARACTERS.get(name) or re.sub("[\r\n]", " ", child.text or "")
                    yield Piece(text, child)
            elif name == "fldChar":
                kind = xml.attribute(child, "fldCharType")
                self._fields = self._fields[: -1 if kind == "end" else None] + [""] * (
                    kind == "begin"
                )
            elif name == "instrText" and self._fields:
                self._fields[-1] += child.text or ""
            elif name in _TRACKED:
                if inner := [piece for piece in self.pieces(child) if piece.text]:
                    yield from (Piece("{" + _TRACKED[name]), *inner, Piece(_TRACKED[name] + "}"))
            elif not (
                name in (*_NO_TEXT, "drawing", "pict", "object") or _is_volatile(child, name)
            ):
                yield from self.pieces(child)


def _is_volatile(element: Element, name: str) -> bool:
    return name == "fld" or (
        name == "fldSimple" and bool(_VOLATILE.match(xml.attribute(element, "instr")))
    )


def _joined_marks(pieces: Sequence[Piece]) -> list[Piece]:
    """One tracked change may be written as several."""
    joined: list[Piece] = []
    for piece in pieces:
        if piece.node is None and joined and joined[-1] == Piece(piece.text[1:] + "}"):
            joined.pop()
        else:
            joined.append(piece)
    return joined
