"""Finds where in a draft a paragraph, row or slide belongs, going by its neighbours."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain, takewhile
from typing import NamedTuple

from undrift.engine.office import xml
from undrift.engine.office.package import Package
from undrift.engine.office.word.paragraphs import Line
from undrift.engine.office.xml import Element


class Spot(NamedTuple):
    part: str
    element: Element


class Places:
    def __init__(
        self, draft: Package, donor: Package, placed: Mapping[int, Line], theirs: Mapping[int, Line]
    ) -> None:
        self.blocks = {n: Spot(line.part, line.block) for n, line in placed.items()}
        self.parents: dict[Element, Spot] = {}  # the draft's for each of the donor's
        self.slides: dict[str, str] = {}
        self._match(draft, draft.main, donor, donor.main)
        for n, line in placed.items():
            if n in theirs and xml.name_of(line.block) == "sldId":
                mine = draft.targets(line.part, line.block)[0].target
                source = donor.targets(theirs[n].part, theirs[n].block)[0].target
                self.slides[source] = mine
                self._match(draft, mine, donor, source)
            elif n in theirs:
                chains = (reversed(list(each.block.iterancestors())) for each in (theirs[n], line))
                for a, b in takewhile(
                    lambda pair: pair[0].tag == pair[1].tag, zip(*chains, strict=False)
                ):
                    self.parents.setdefault(a, Spot(line.part, b))

    def insert(self, n: int, parent: Spot, block: Element, model: Element) -> None:
        """Puts wanted line `n` into `parent`. `model` is the block where it came from."""
        gap = len(list(takewhile(_is_spacer, model.itersiblings(preceding=True))))
        last = max(self.blocks, default=0)
        for other in chain(range(n - 1, -1, -1), range(n + 1, last + 1)):
            if (beside := self._child(parent.element, other)) is None or beside is block:
                continue
            if other > n:
                beside.addprevious(block)
            else:
                [beside, *takewhile(_is_spacer, beside.itersiblings())][: gap + 1][-1].addnext(
                    block
                )
            break
        else:
            xml.insert_in_order(parent.element, block, [xml.name_of(block), "sectPr", "extLst"])
        self.blocks[n] = Spot(parent.part, block)

    def _child(self, parent: Element, n: int) -> Element | None:
        """That of `parent` which holds wanted line `n`."""
        lineage = (
            (self.blocks[n].element, *self.blocks[n].element.iterancestors())
            if n in self.blocks
            else ()
        )
        return next((each for each in lineage if each.getparent() is parent), None)

    def _match(self, draft: Package, part: str, donor: Package, source: str) -> None:
        for path in ("{*}body", "{*}sldIdLst", "{*}cSld/{*}spTree"):
            mine, theirs = draft.tree(part).find(path), donor.tree(source).find(path)
            if mine is not None and theirs is not None:
                self.parents[theirs] = Spot(part, mine)


def _is_spacer(element: Element) -> bool:
    """An empty paragraph, which may hold a page break."""
    return xml.name_of(element) == "p" and next(element.iter("{*}t", "{*}drawing"), None) is None
