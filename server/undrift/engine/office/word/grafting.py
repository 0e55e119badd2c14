"""Copies a paragraph, row, table or slide from an older file, with all that it depends on."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from itertools import count

from undrift.engine.office import xml
from undrift.engine.office.draft import Draft
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.package import Package
from undrift.engine.office.word.document import NOTES, notes_in
from undrift.engine.office.word.paragraphs import Line
from undrift.engine.office.xml import Element

COMMENT_ENDS = ("{*}commentRangeStart", "{*}commentRangeEnd")


def copy_of(draft: Draft, part: str, donor: Package, source: str, element: Element) -> Element:
    copy = draft.graft(part, donor, source, element)
    if xml.name_of(copy) == "sldId":
        taken = {each.get("id") for each in draft.tree(part).iter("{*}sldId")}
        copy.set("id", next(str(n) for n in count(int(copy.get("id", 256))) if str(n) not in taken))
    for name, kind in NOTES.items():
        for reference in copy.iter(f"{{*}}{name}"):
            _adopt_note(draft, donor, kind, reference, copy)
    _adopt_styles(draft, donor, copy)
    return copy


def replace(draft: Draft, part: str, block: Element, donor: Package, line: Line) -> Element:
    """Puts a copy of the line's block in the place of `block`."""
    block.addprevious(marker := block.makeelement(block.tag))
    draft.discard(part, block)
    marker.addprevious(copy := copy_of(draft, part, donor, line.part, line.block))
    xml.remove(marker)
    # A row that has its old columns again needs their widths.
    grids = [row.find("../{*}tblGrid") for row in (copy, line.block) if xml.name_of(row) == "tr"]
    if grids and grids[0] is not None and grids[1] is not None and len(grids[0]) != len(grids[1]):
        grids[0][:] = list(deepcopy(grids[1]))
    return copy


def replace_part(draft: Draft, donor: Package, source: str, slides: Mapping[str, str]) -> None:
    """Brings back a header, a footer or a slide's notes, of which no line is left."""
    for slide in donor.related(source, "slide"):
        if slide not in slides:
            raise UnsafeError("a slide's notes would be without their slide")
        draft.unlink_all(slides[slide], "notesSlide")
        draft.adopted[slide] = slides[slide]
        relation = next(each for each in donor.relations(slide).values() if each.target == source)
        draft.adopt(slides[slide], donor, relation)
    olds, news = (list(each.tree(each.main).iter("{*}sectPr")) for each in (donor, draft))
    # The last section is the document's own, so they are counted from the end.
    for old, new in zip(olds[::-1], news[::-1], strict=False):
        for pointer in old:
            if source in (each.target for each in donor.targets(donor.main, pointer)):
                for other in new.findall(str(pointer.tag)):
                    if xml.attribute(other, "type") == xml.attribute(pointer, "type"):
                        draft.discard(draft.main, other)
                new.insert(0, draft.graft(draft.main, donor, donor.main, pointer))


def slide_parts(package: Package, block: Element) -> list[str]:
    """The slide and its notes, if the block is a slide's entry in the presentation."""
    found = package.targets(package.main, block) if xml.name_of(block) == "sldId" else []
    return [
        part
        for each in found
        for part in (each.target, *package.related(each.target, "notesSlide"))
    ]


def _adopt_note(draft: Draft, donor: Package, kind: str, reference: Element, copy: Element) -> None:
    number, key = xml.attribute(reference, "id"), xml.tag_like(reference, "id")
    if (model := notes_in(donor, kind).get(number)) is None:
        return
    if not draft.related(draft.main, f"{kind}s"):
        relation = next(r for r in donor.relations(donor.main).values() if r.kind == f"{kind}s")
        draft.adopt(draft.main, donor, relation)
    notes = notes_in(draft, kind)
    in_use = {xml.attribute(each, "id") for each in draft.tree(draft.main).iter(str(reference.tag))}
    # A script that drops a reference leaves its note behind.
    if number in notes and number not in in_use and _words(notes[number]) == _words(model):
        return
    free = str(max(map(int, notes), default=0) + 1) if number in notes else number
    part, source = (each.related(each.main, f"{kind}s")[0] for each in (draft, donor))
    draft.tree(part).append(note := draft.graft(part, donor, source, model))
    ends = copy.iter(*COMMENT_ENDS) if kind == "comment" else ()
    for element in (note, reference, *(end for end in ends if end.get(key) == number)):
        element.set(key, free)


def _adopt_styles(draft: Draft, donor: Package, copy: Element) -> None:
    roots = [
        package.tree(p)
        for package in (draft, donor)
        for p in package.related(package.main, "styles")
    ]
    if len(roots) == 2:
        used = {xml.attribute(e, "val") for e in copy.iter("{*}pStyle", "{*}rStyle", "{*}tblStyle")}
        missing = used - {xml.attribute(style, "styleId") for style in roots[0]}
        roots[0].extend(deepcopy(e) for e in roots[1] if xml.attribute(e, "styleId") in missing)


def _words(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("{*}t"))
