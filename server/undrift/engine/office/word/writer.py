"""Edits a document until it reads as a wanted text. What it lacks comes from an older one.

Each round reads the draft anew. Blocks come back or move first. They may bring more than is
wanted, so a later round changes words and takes out what is left over.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from undrift.engine.office import embedded, xml
from undrift.engine.office.draft import Draft
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.package import Package
from undrift.engine.office.word import grafting, removing
from undrift.engine.office.word.document import lines_of
from undrift.engine.office.word.line_pairs import pair_lines
from undrift.engine.office.word.paragraphs import Line, Piece, anchors_in
from undrift.engine.office.word.places import Places, Spot
from undrift.engine.office.word.retyping import can_retype, retype
from undrift.engine.office.xml import Element

_MAX_ROUNDS = 6


def write(data: bytes, donor: Package, donated: Sequence[Line], text: str) -> bytes:
    draft, wanted = Draft(data), [line for line in text.split("\n") if line.strip()]
    theirs = pair_lines(donated, wanted).lines
    for _ in range(_MAX_ROUNDS):
        lines = lines_of(draft)
        if [line.text for line in lines] == wanted:
            return draft.save()
        step = _Round(draft, donor, lines, theirs, wanted)
        if not step.arrange():
            step.tidy()
    raise UnsafeError("its text would not be as wanted")


class _Round:
    def __init__(
        self,
        draft: Draft,
        donor: Package,
        lines: list[Line],
        theirs: dict[int, Line],
        wanted: list[str],
    ) -> None:
        self._draft, self._donor, self._lines = draft, donor, lines
        self._theirs, self._wanted = theirs, wanted
        self._mine, self._moved = pair_lines(lines, wanted)
        placed = {n: line for n, line in self._mine.items() if n not in self._moved}
        self._places = Places(draft, donor, placed, theirs)
        self._restored: set[Element] = set()  # the donor's elements that are back

    def arrange(self) -> bool:
        """Whether any block had to come back or move."""
        has_changed = False
        for n, text in enumerate(self._wanted):
            mine, theirs = self._mine.get(n), self._theirs.get(n)
            if theirs and self._restored.intersection(
                (theirs.block, *theirs.block.iterancestors())
            ):
                continue
            if mine and n in self._moved and mine.anchor is None:
                self._move(n, mine, theirs)
            elif (
                mine and can_retype(mine, text) and not (theirs and _is_better(theirs, mine, text))
            ):
                continue
            elif text == embedded.MACROS:
                embedded.restore_macros(self._draft, self._donor)
            elif theirs and can_retype(theirs, text):
                self._restore(n, theirs)
            else:
                self._compose(n)
            has_changed = True
        return has_changed

    def tidy(self) -> None:
        kept = {line: n for n, line in self._mine.items() if n not in self._moved}
        for line, n in kept.items():
            if line.text != self._wanted[n]:
                retype(line, self._wanted[n])
        in_use = {line.block for line in kept}
        for line in reversed(self._lines):
            if line.text == embedded.MACROS and line not in kept:
                self._draft.unlink_all(self._draft.main, "vbaProject")
            elif line not in kept:
                removing.remove(self._draft, line, keeps_block=line.block in in_use)

    def _move(self, n: int, mine: Line, theirs: Line | None) -> None:
        home, origin = mine.block.getparent(), theirs.block.getparent() if theirs else None
        assert home is not None
        parent = self._places.parents.get(origin) if origin is not None else None
        is_near = parent and parent.part == mine.part and parent.element.tag == home.tag
        self._places.insert(
            n,
            parent if parent and is_near else Spot(mine.part, home),
            mine.block,
            (theirs or mine).block,
        )

    def _restore(self, n: int, theirs: Line) -> None:
        """In place of the block that it became, or else with as much around it as is gone."""
        places = self._places
        for other in (m for m, line in self._theirs.items() if line.block is theirs.block):
            if other in places.blocks and places.blocks[other].element.tag == theirs.block.tag:
                part, block = places.blocks[other]
                copy = grafting.replace(self._draft, part, block, self._donor, theirs)
                places.blocks[other] = Spot(part, copy)
                _retype_copy(theirs, theirs.block, copy, self._wanted[n])
                self._restored.add(theirs.block)
                return
        for block in (theirs.block, *theirs.block.iterancestors()):
            if (home := block.getparent()) is None:
                grafting.replace_part(self._draft, self._donor, theirs.part, places.slides)
            elif parent := places.parents.get(home):
                copy = grafting.copy_of(self._draft, parent.part, self._donor, theirs.part, block)
                _retype_copy(theirs, block, copy, self._wanted[n])
                places.insert(n, parent, copy, block)
                removing.remove_emptied_twin(copy)
            else:
                continue
            self._restored.add(block)
            self._restored.update(map(self._donor.tree, grafting.slide_parts(self._donor, block)))
            return

    def _compose(self, n: int) -> None:
        """A line that neither file has, such as a lost row with a column that was added since."""
        for other in sorted(self._mine, key=lambda other: abs(other - n)):
            model, home = self._mine[other], self._mine[other].block.getparent()
            if model.anchor is None and home is not None and can_retype(model, self._wanted[n]):
                _retype_copy(model, model.block, copy := deepcopy(model.block), self._wanted[n])
                for anchor in list(anchors_in(copy)):
                    removing.detach(anchor)
                self._places.insert(n, Spot(model.part, home), copy, model.block)
                return
        raise UnsafeError("a line has the form of no paragraph in it")


def _retype_copy(line: Line, original: Element, copy: Element, wanted: str) -> None:
    twins: dict[Element | None, Element] = dict(zip(original.iter(), copy.iter(), strict=False))
    copied = replace(
        line, pieces=[Piece(piece.text, twins.get(piece.node)) for piece in line.pieces]
    )
    if copied.text != wanted and can_retype(copied, wanted):
        retype(copied, wanted)


def _is_better(theirs: Line, mine: Line, wanted: str) -> bool:
    """Whether the old block would bring back formatting, such as bold words, and undo none."""
    if not mine.text != wanted == theirs.text or mine.anchor is not None:
        return False
    own, old = _formats(mine), _formats(theirs)
    loses_anchor = len(list(anchors_in(mine.block))) > len(list(anchors_in(theirs.block)))
    is_kept = all(text in old.get(key, "") for key, text in own.items() if key)
    return is_kept and not loses_anchor and (len(old) > 1 or own.keys() != old.keys())


def _formats(line: Line) -> dict[str, str]:
    """The text in each combination of formats."""
    texts = defaultdict[str, str](str)
    for text, node in line.pieces:
        if text and node is not None and (run := node.getparent()) is not None:
            settings = (each for found in run.iterchildren("{*}rPr") for each in found.iter())
            key = "".join(
                f"{xml.name_of(e)}{e.items()}"
                for e in settings
                if e.items() or xml.name_of(e) != "rPr"
            )
            texts[key] += text
    return texts
