"""Reads a document or a presentation as lines that look like Markdown.

    # Rent

    The rent is {--1,200--}{++1,500++} a month.

    Footnote: Payable in advance.

A note, comment, link or image follows its paragraph. Headers and footers come last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from undrift.engine.office import embedded, xml
from undrift.engine.office.package import Package
from undrift.engine.office.word.paragraphs import (
    LINK,
    Line,
    Piece,
    anchors_in,
    children,
    pieces_in,
    pieces_of,
    pieces_of_row,
)
from undrift.engine.office.word.styles import Styles
from undrift.engine.office.xml import Element

NOTES = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
    "commentReference": "comment",
}
_TITLES = ("title", "ctrTitle")


def lines_of(package: Package) -> list[Line]:
    reader, root = _Reader(package), package.tree(package.main)
    lines = list(reader.slides() if xml.name_of(root) == "presentation" else reader.document())
    return lines + [Line([Piece(embedded.MACROS)], package.main, root)] * embedded.has_macros(
        package
    )


def spaced(lines: Sequence[Line]) -> Iterator[Line | None]:
    """With None for the empty line that follows each, except within a table."""
    for line, below in pairwise((*lines, None)):
        yield line
        are_rows = line and below and line.text[0] == below.text[0] == "|"
        if not (are_rows and line and below and line.block.getparent() is below.block.getparent()):
            yield None


def notes_in(package: Package, kind: str) -> dict[str, Element]:
    parts = package.related(package.main, f"{kind}s")
    return {xml.attribute(note, "id"): note for part in parts for note in package.tree(part)}


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package, self._styles = package, Styles(package)
        self._notes = {kind: notes_in(package, kind) for kind in NOTES.values()}

    def document(self) -> Iterator[Line]:
        package, seen = self._package, set[str]()
        root = package.tree(package.main)
        yield from self._blocks(package.main, root)
        # Each section, and its first and even pages, may have a copy of the same header.
        for kind in ("header", "footer"):
            pointers = root.iter(f"{{*}}{kind}Reference")
            for part in (
                r.target for each in pointers for r in package.targets(package.main, each)
            ):
                lines = list(self._blocks(part, package.tree(part), f"{kind.capitalize()}: "))
                if (text := "".join(line.text for line in lines)) not in seen:
                    seen.add(text)
                    yield from lines

    def slides(self) -> Iterator[Line]:
        package = self._package
        for entry in package.tree(package.main).iterfind("{*}sldIdLst/*"):
            part = package.targets(package.main, entry)[0].target
            shapes = list(children(package.tree(part), "sp", "pic", "graphicFrame"))
            title = next((shape for shape in shapes if _placeholder(shape) in _TITLES), None)
            words = [] if title is None else [piece for piece in pieces_in(title) if piece.text]
            yield Line([Piece("# "), *(words or [Piece("Slide")])], package.main, entry)
            for shape in (shape for shape in shapes if shape is not title):
                yield from self._blocks(part, shape)
                if text := embedded.describe(package, part, shape):
                    yield Line([Piece(text)], part, shape)
            for notes in package.related(part, "notesSlide"):
                for shape in children(package.tree(notes), "sp"):
                    if _placeholder(shape) == "body":
                        yield from self._blocks(notes, shape, "Notes: ")

    def _blocks(self, part: str, holder: Element, label: str = "") -> Iterator[Line]:
        for block in children(holder, "p", "tbl"):
            if xml.name_of(block) == "p":
                mark, clause = self._styles.read(block)
                if pieces := pieces_of(block):
                    yield Line([Piece(label or mark), *pieces], part, block, clause=clause)
                yield from sorted(self._attached(part, block), key=_order)
                for box in children(block, "txbxContent"):
                    yield from self._blocks(part, box, label)
                continue
            rows = list(children(block, "tr"))
            for row in rows:
                if pieces := pieces_of_row(row):
                    yield Line([Piece(label), *pieces], part, row)
            for row in rows:
                yield from sorted(self._attached(part, row), key=_order)

    def _attached(self, part: str, block: Element) -> Iterator[Line]:
        package = self._package
        for anchor in anchors_in(block):
            if xml.name_of(block) == "p" and next(anchor.iterancestors("{*}p")) is not block:
                continue  # it belongs to a paragraph of a text box
            name, pieces = xml.name_of(anchor), list[Piece]()
            if kind := NOTES.get(name):
                note = self._notes[kind].get(xml.attribute(anchor, "id"))
                pieces = [] if note is None else [Piece(f"{kind.capitalize()}: "), *pieces_in(note)]
            elif link := LINK.match(anchor.text or ""):
                pieces = [Piece(f"Link: {link[1].rstrip('/')}")]
            elif name in ("hyperlink", "hlinkClick"):
                targets = (r.target for r in package.targets(part, anchor) if r.kind == "hyperlink")
                pieces = [Piece(f"Link: {target.rstrip('/')}") for target in targets][:1]
            elif text := embedded.describe(package, part, anchor):
                pieces = [Piece(text)]
            if pieces:
                yield Line(pieces, part, block, anchor)


def _order(attached: Line) -> str:
    """Notes keep theirs. Programs list the pictures that float beside a paragraph in any order."""
    return "" if len(attached.pieces) > 1 else attached.text


def _placeholder(shape: Element) -> str:
    return xml.attribute(shape.find("*/{*}nvPr/{*}ph"), "type")
