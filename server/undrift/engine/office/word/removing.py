"""Takes a line out of a document, and leaves nothing that Office would call damage."""

from __future__ import annotations

from undrift.engine.office import xml
from undrift.engine.office.draft import Draft
from undrift.engine.office.word.document import NOTES, notes_in
from undrift.engine.office.word.grafting import COMMENT_ENDS
from undrift.engine.office.word.paragraphs import Line, pieces_of
from undrift.engine.office.xml import Element


def remove(draft: Draft, line: Line, *, keeps_block: bool) -> None:
    block, parent = line.block, line.block.getparent()
    if line.anchor is not None:
        _remove_attached(draft, line.part, line.anchor)
    else:
        for piece in line.pieces:
            if piece.node is not None and xml.name_of(piece.node) != "p" and keeps_block:
                xml.remove(piece.node)
    if keeps_block or parent is None or (line.anchor is not None and pieces_of(block)):
        return
    is_only = len(parent.findall(str(block.tag))) == 1
    if xml.name_of(block) == "tr" and is_only:
        block = next(block.iterancestors("{*}graphicFrame"), parent)
    # A cell or a header needs a paragraph, and a paragraph may hold its section's page set-up.
    if xml.name_of(block) == "p" and (is_only or block.find("*/{*}sectPr") is not None):
        for child in [each for each in block if xml.name_of(each) not in ("pPr", "endParaRPr")]:
            draft.discard(line.part, child)
    else:
        draft.discard(line.part, block)


def detach(anchor: Element) -> None:
    """A link leaves its words."""
    if xml.name_of(anchor) == "hyperlink":
        for child in list(anchor):
            anchor.addprevious(child)
    xml.remove(next(anchor.iterancestors("{*}AlternateContent"), anchor))


def remove_emptied_twin(shape: Element) -> None:
    """A slide's text box that came back takes the place of what was left of it."""
    name, parent = shape.find("{*}nvSpPr/{*}cNvPr"), shape.getparent()
    for other in [] if name is None or parent is None else parent.findall(str(shape.tag)):
        is_twin = xml.attribute(other.find("*/{*}cNvPr"), "id") == xml.attribute(name, "id")
        if other is not shape and is_twin and not any(each.text for each in other.iter("{*}t")):
            xml.remove(other)


def _remove_attached(draft: Draft, part: str, anchor: Element) -> None:
    if kind := NOTES.get(xml.name_of(anchor)):
        number = xml.attribute(anchor, "id")
        xml.remove(notes_in(draft, kind).get(number))
        ends = draft.tree(part).iter(*COMMENT_ENDS) if kind == "comment" else ()
        for end in [each for each in ends if xml.attribute(each, "id") == number]:
            xml.remove(end)
    detach(anchor)
    draft.discard(part, anchor)
