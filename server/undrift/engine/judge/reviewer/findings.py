"""Makes a finding of a remark: from the engine's own changes if it can, and else with a repair."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.grouping import cut_into_parts
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.judge.reviewer.answer import Lines, Remark
from undrift.engine.judge.reviewer.fixes import files_with, numbers_in
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit, splice
from undrift.engine.text.tokens import WORD, is_number

# What the reviewer can neither clear nor take over.
FIRM = (Stance.DAMAGE, Stance.LOCKED)
# It holds all of a notebook's changes as one, and its cells are judged only while it does.
NOTEBOOK_RULE = "notebook"

_RISK = 0.7
# Named lines that exceed a fix's by more than this are too loose to show.
_LOOSE_LINES = 6
_LOST = {Family.CODE: Kind.CODE_LOST, Family.DATA: Kind.RECORD_LOST, Family.PROSE: Kind.TEXT_LOST}
_CHANGED = {
    Family.CODE: Kind.CODE_CHANGED,
    Family.DATA: Kind.VALUE_CHANGED,
    Family.PROSE: Kind.TEXT_CHANGED,
}


@dataclass(frozen=True)
class Finding:
    """A remark, held against the files."""

    case: Case
    remark: Remark
    files: Mapping[str, FilePair]  # the changed files that the reviewer saw
    sources: Mapping[str, FilePair]
    offered: Sequence[Edit]  # its fix
    is_safe: bool

    @property
    def edits(self) -> Sequence[Edit]:
        """The fix, or nothing if it must not be made."""
        return self.offered if self.is_safe else ()

    @cached_property
    def places(self) -> list[Place]:
        """Where it is in the new text. Empty if the remark points at nothing that exists."""
        if self.offered:
            return [self._place(edit) for edit in self.offered]
        if named := self._named(self.remark.after, is_before=False):
            return named
        lost = (c for c in self.case.diff.changes for old in self._olds if _meet(c.old, old))
        return [change.new for change in lost if change.new.path in self.files][:1]

    @cached_property
    def own_changes(self) -> list[Change]:
        """The engine's changes whose revert gives the very text that the fix gives."""
        if not self.edits:
            return []
        wanted = files_with(self.case, self.edits)
        for changes in self._candidates():
            if changes and files_with(self.case, [e for c in changes for e in c.edits]) == wanted:
                return changes
        return []

    def proposal(self, claims: Claims) -> Proposal | None:
        """None if a finding already says it."""
        holders = {claims.holder(change).rule for change in self.own_changes}
        if holders and NOTEBOOK_RULE not in holders:
            free = [c for c in self.own_changes if not _is_settled(claims.holder(c))]
            if all(change.op is Op.LAYOUT for change in free) and free != self.own_changes:
                return None
            kind = cut_into_parts(free, [c for c in free if c.op is Op.MOVE])[0].kind
            return Proposal(kind, Stance.DEVIATES, self.remark.reason, free, risk=_RISK)
        taken = (e for each in claims.proposals if each.is_alarm for e in each.repair.edits)
        if any(_is_repeat(edit, other, self.files) for other in taken for edit in self.edits):
            return None
        kind, message = self._description()
        marked = Proposal(kind, Stance.DEVIATES, self.remark.reason, (), message, risk=_RISK)
        marks = [_with_blank_lines(place) for place in self.places]
        marked = replace(marked, old_marks=self._origins(), new_marks=marks)
        if not self.edits:
            return replace(marked, evidence=["The reviewer gave no fix that fits and is safe"])
        pieces = [piece for edit in self.edits for piece in self._by_block(edit)]
        repair = Repair(pieces, self._work(claims))
        return replace(marked, repair=repair, suggestion=self._suggestion())

    @cached_property
    def _olds(self) -> list[Place]:
        return self._named(self.remark.before, is_before=True)

    def _place(self, edit: Edit) -> Place:
        file = self.files[edit.path]
        return Place(file, file.new, Range(edit.start, edit.end))

    def _named(self, lines: Lines | None, *, is_before: bool) -> list[Place]:
        known = {**self.sources, **self.files} if is_before else self.files
        if not lines or not (file := known.get(lines.path)):
            return []
        side = file.old if is_before else file.new
        numbers = numbers_in(lines, file.path, side.source)
        return [Place(file, side, side.source.of_lines(numbers.start, numbers.stop))] * bool(
            numbers
        )

    def _candidates(self) -> Iterator[list[Change]]:
        """From narrow to wide, since equal lines let a change and a fix lie a little apart."""
        changes = self.case.diff.changes
        touched = [c for c in changes if any(_meet(c.new, place) for place in self.places)]
        named = [c for c in changes if any(_meet(c.old, old) for old in self._olds)]
        hunks = {change.hunk for change in (*touched, *named)}
        yield [c for c in touched if any(p.range.covers(c.new.range) for p in self.places)]
        yield touched
        yield named
        yield [change for change in changes if change.hunk in hunks]

    def _work(self, claims: Claims) -> list[Change]:
        """The changes that the repair writes into. Once they are reverted, it has no point."""

        def is_under(change: Change, place: Place) -> bool:
            if claims.holder(change).stance in FIRM:
                return _meet(change.new, place.at(place.source.whole_lines(place.around(1))))
            is_apart = claims.is_flagged(change) and not change.new.range.overlaps(place.range)
            return _meet(change.new, place) and not is_apart

        def distance(change: Change) -> tuple[bool, bool, int]:
            first = self.places[0]
            gap = abs(change.new.range.start - first.range.start)
            return claims.is_flagged(change), change.new.file is not first.file, gap

        changes = self.case.diff.changes
        under = [c for c in changes if any(is_under(c, place) for place in self.places)]
        return under or [min(changes, key=distance)]

    def _by_block(self, edit: Edit) -> Iterator[Edit]:
        """An edit inside a moved block has to travel with it, so it is cut at the blocks' ends."""
        blocks = {
            Range(block.start, block.end): number
            for number, block in enumerate(self.case.diff.blocks)
            if block.path == edit.path and block.start < edit.end and edit.start < block.end
        }
        cuts = sorted({end for block in blocks for end in block if edit.start < end < edit.end})
        for start, end in pairwise([edit.start, *cuts, edit.end]):
            inside = next((n for b, n in blocks.items() if b.covers(Range(start, end))), None)
            yield Edit(edit.path, start, end, edit.text * (start == edit.start), inside=inside)

    def _origins(self) -> list[Place]:
        """Where the old version has what the fix brings back, or else the lines that are named."""
        restored = [edit.text.strip() for edit in self.offered if edit.text.strip()]
        found = []
        for text in restored:
            for whole in (*self._olds, *(_all_of(place.file) for place in self.places)):
                if whole.text.count(text) == 1:
                    start = whole.range.start + whole.text.index(text)
                    found.append(whole.at(Range(start, start + len(text))))
                    break
        most = _LOOSE_LINES + sum(text.count("\n") for text in restored)
        return found or [old for old in self._olds if len(old.lines) <= most]

    def _description(self) -> tuple[Kind, str]:
        """By the fix's largest edit."""
        if not self.offered:
            place = self.places[0]
            return _CHANGED[place.file.family], f"Changed {location_of(place)}"
        edit = max(self.offered, key=lambda edit: len(edit.text) + edit.end - edit.start)
        place, was = self._place(edit), edit.text.strip()
        now, where, family = place.text.strip(), location_of(place), place.file.family
        if not (was or now):
            return Kind.FORMATTING, f"Changed the layout in {where}"
        if not was:
            return Kind.ADDED, f"Added {code(now)} in {where}"
        if not now:
            return _LOST[family], f"Lost {code(was)} in {where}"
        kind = Kind.VALUE_CHANGED if is_number(was) else _CHANGED[family]
        return kind, f"Wrote {code(now)} instead of {code(was)} in {where}"

    def _suggestion(self) -> str:
        """The fixed lines, if the fix writes words that neither version has."""
        files = (*self.files.values(), *self.sources.values())
        known = (side.source.content for file in files for side in (file.old, file.new))
        words = {word for edit in self.edits for word in WORD.findall(edit.text)}
        if not words.difference(*map(WORD.findall, known)):
            return ""
        fixed = []
        for edit, place in zip(self.edits, self.places, strict=True):
            start, end = place.source.whole_lines(place.range)
            fixed.append(splice(place.source.content, start, end, [edit]).rstrip("\r\n"))
        return "\n".join(fixed)


def _is_settled(holder: Proposal) -> bool:
    return holder.stance in FIRM or (holder.is_alarm and holder.rule == "reviewer")


def _is_repeat(edit: Edit, other: Edit, files: Mapping[str, FilePair]) -> bool:
    """Two repairs must not write over each other, or bring the same text back twice."""
    if edit.path != other.path:
        return False
    is_same = bool(edit.text.strip()) and edit.text.split() == other.text.split()
    line_at = files[edit.path].new.source.line_at
    is_near = edit.start == edit.end and abs(line_at(edit.start) - line_at(other.start)) <= 1
    return (is_same and is_near) or (edit.start < other.end and other.start < edit.end)


def _meet(one: Place, other: Place) -> bool:
    """An empty place meets what it borders on."""
    a, b = one.range, other.range
    borders = not (a.size and b.size) and a.start <= b.end and b.start <= a.end
    return one.structure is other.structure and (borders or a.overlaps(b))


def _with_blank_lines(place: Place) -> Place:
    """Lost lines belong on either side of the blank lines at their place."""
    content, (start, end) = place.source.content, place.range
    while not place.text and content.endswith("\n\n", 0, start):
        start -= 1
    return place.at(Range(start, end))


def _all_of(file: FilePair) -> Place:
    return Place(file, file.old, Range(0, len(file.old.source.content)))
