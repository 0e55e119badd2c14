"""Turns aligned lines into changes, whose edits together give the old text back exactly."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

from undrift.engine.diff import pieces, words
from undrift.engine.diff.atoms import Atom, Segment, best_pairs, pair_atoms
from undrift.engine.diff.forecast import LONG_LINE
from undrift.engine.diff.lines import Alignment, Gap, Version
from undrift.engine.diff.model import Change, FilePair, Op, Place, Returns, Site
from undrift.engine.diff.words import Roles
from undrift.engine.formats.base import Family, Range, Role, Structure
from undrift.engine.report.patch import Edit
from undrift.engine.text.tokens import BLANKS, indent_of

_AKIN = 0.15
_MINIFIED_LINES = 3
_MARGIN = 1000  # characters of a very long line that the rules see beside its changes
# These stand for the number of a moved block, where records were set aside.
_FOLDED, _ONE_CHANGE = -1, -2
_KEY = re.compile(r"""[\s|]*["']?(\w[\w .-]{1,60}?)["']?\s*[:=,;\t|]""")


@dataclass
class Side:
    """One side of a comparison: a file's version, and the blocks that moved out of or into it."""

    file: FilePair
    structure: Structure
    version: Version
    blocks: Mapping[int, tuple[int, range]] = field(default_factory=dict)  # by first line

    def place(self, where: Range) -> Place:
        return Place(self.file, self.structure, where)


@dataclass
class Collected:
    changes: list[Change] = field(default_factory=list)
    origins: dict[int, Edit] = field(default_factory=dict)  # where each moved block would return
    arrival_hunks: dict[int, int] = field(default_factory=dict)
    departures: dict[int, int] = field(default_factory=dict)  # a block that left each hunk
    hunks: int = 0
    returns: Returns = field(default_factory=dict)


def hunks_of(alignment: Alignment) -> Iterator[list[tuple[Gap, bool]]]:
    """Gaps, and matched lines that differ (marked True), grouped where they touch."""
    skips = {
        gap.old.start: gap.old.stop for gap in alignment.skipped if gap not in alignment.reformatted
    }
    pairs = ((Gap(range(i, i + 1), range(j, j + 1)), True) for i, j in alignment.unequal_pairs())
    parts = [*((gap, False) for gap in (*alignment.gaps(), *alignment.reformatted)), *pairs]
    hunk: list[tuple[Gap, bool]] = []
    for gap, matched in sorted(parts, key=lambda p: (p[0].old.start, p[0].new.start)):
        end = hunk[-1][0].old.stop if hunk else 0
        while end < gap.old.start and end in skips:
            end = skips[end]
        if hunk and end != gap.old.start:
            yield hunk
            hunk = []
        hunk.append((gap, matched))
    if hunk:
        yield hunk


class GapReader:
    """Reads the changes between two sides, one gap at a time."""

    def __init__(
        self, old: Side, new: Side, collected: Collected, move: tuple[int, Change] | None = None
    ) -> None:
        self._old, self._new, self._collected = old, new, collected
        self._inside = move[0] if move else None
        self._move = move[1] if move else None
        self._old_roles = self._new_roles = Roles(())
        self._old_at = self._new_at = 0

    def read(self, gap: Gap, *, matched: bool = False) -> None:
        olds, news = self._old.version, self._new.version
        if _is_folded(olds, gap.old) and _is_folded(news, gap.new):
            if gap.old:
                self._note_return(
                    olds.source.starts[gap.old.start], news.source.starts[gap.new.start]
                )
            return
        self._read(gap, matched=matched)

    def note_layout(self, gap: Gap) -> None:
        was = self._old.version.source.of_lines(gap.old.start, gap.old.stop)
        now = self._new.version.source.of_lines(gap.new.start, gap.new.stop)
        self._add(was, now, Role.BODY).op = Op.LAYOUT

    def _note_return(self, start: int, here: int) -> None:
        starts, offsets = self._collected.returns.setdefault(self._old.file, ([], []))
        starts.append(start)
        offsets.append(here)

    def _read(self, gap: Gap, *, matched: bool) -> None:
        was = self._old.version.source.of_lines(gap.old.start, gap.old.stop)
        now = self._new.version.source.of_lines(gap.new.start, gap.new.stop)
        self._old_at, self._new_at = was.start, now.start
        self._old_roles = Roles(self._old.structure.regions(was) if was.size else ())
        self._new_roles = Roles(self._new.structure.regions(now) if now.size else ())
        if matched:
            self._compare(was, now)
            return
        olds = _atoms(self._old, gap.old, self._old_roles)
        news = _atoms(self._new, gap.new, self._new_roles)
        for segment in pair_atoms(olds, news):
            if segment.paired:
                self._compare(_range(segment.old), _range(segment.new))
            else:
                self._replace(segment)

    def _compare(self, was: Range, now: Range) -> None:
        site = Site(self._old.place(was), self._new.place(now))
        found = words.differences(site.old, site.new, self._old_roles, self._new_roles)
        for old, new, role in found:
            change = self._add(old, new, role)
            change.site = site
            site.changes.append(change)
            if change.op is Op.LAYOUT and self._changes_meaning(change, site):
                change.op = Op.UPDATE
        if site.changes and was.size > LONG_LINE and self._new.structure.family is Family.CODE:
            site.old = _around([change.old for change in site.changes])
            site.new = _around([change.new for change in site.changes])
        self._old_at, self._new_at = was.end, now.end

    def _changes_meaning(self, change: Change, site: Site) -> bool:
        """White space matters inside a string, and where it says which block a line is in."""
        if change.old.range.start != site.old.range.start:
            return change.role is Role.STRING and "\n" not in change.old.text + change.new.text
        if (
            self._move
            or not site.old.tokens
            or self._old_roles.at(site.old.core.start) is Role.COMMENT
        ):
            return False
        old, new = site.old, site.new
        return old.structure.nesting(old.core.start) != new.structure.nesting(new.core.start)

    def _replace(self, segment: Segment) -> None:
        """Old pieces stay ahead of new ones, unless they followed the one that was replaced."""
        olds = pieces.cut(self._old.structure, segment.old)
        news = pieces.cut(self._new.structure, segment.new)
        i = j = 0
        for a, b in best_pairs(olds, news, _kinship):
            self._remove(olds[i:a])
            self._introduce(news[j:b])
            (gone,), (come,) = self._remove([olds[a]]), self._introduce([news[b]])
            gone.counterpart, come.counterpart = come, gone
            i, j = a + 1, b + 1
        if i:
            self._introduce(news[j:])
        self._remove(olds[i:])
        if not i:
            self._introduce(news[j:])

    def _remove(self, olds: Sequence[list[Atom]]) -> list[Change]:
        removed = []
        for piece in olds:
            was, here = _range(piece), self._new_at
            if (block := piece[0].block) == _FOLDED:
                self._note_return(was.start, here)
            elif block == _ONE_CHANGE:
                removed.append(self._add(was, Range(here, here), Role.BODY))
                removed[-1].is_run = True
            elif block is not None:
                path = self._new.file.path
                self._collected.departures[self._collected.hunks] = block
                self._collected.origins[block] = Edit(
                    path, here, here, "", was.start, carries=block
                )
            else:
                removed.append(self._add(was, Range(here, here), _role(piece)))
            self._old_at = was.end
        return removed

    def _introduce(self, news: Sequence[list[Atom]]) -> list[Change]:
        added = []
        for piece in news:
            now = _range(piece)
            if (block := piece[0].block) is None or block == _ONE_CHANGE:
                added.append(self._add(Range(self._old_at, self._old_at), now, _role(piece)))
                added[-1].is_run = block == _ONE_CHANGE
            elif block != _FOLDED:
                self._collected.arrival_hunks[block] = self._collected.hunks
            self._new_at = now.end
        return added

    def _add(self, was: Range, now: Range, role: Role) -> Change:
        old, new = self._old.place(was), self._new.place(now)
        has_old, has_new = bool(old.text.strip(BLANKS)), bool(new.text.strip(BLANKS))
        if has_old:
            op = Op.UPDATE if has_new else Op.DELETE
        else:
            op = Op.INSERT if has_new else Op.LAYOUT
        edit = Edit(new.path, now.start, now.end, old.text, was.start, self._inside)
        change = Change(op, role, old, new, (edit,), self._collected.hunks, move=self._move)
        self._collected.changes.append(change)
        return change


def _around(places: Sequence[Place]) -> Place:
    first, last = places[0].line_around(_MARGIN), places[-1].line_around(_MARGIN)
    return places[0].at(Range(first.start, last.end))


def _is_folded(version: Version, lines: range) -> bool:
    return not lines or version.aside.get(lines.start) == (False, lines)


def _atoms(side: Side, lines: range, roles: Roles) -> list[Atom]:
    source, atoms = side.version.source, list[Atom]()
    line = first = lines.start
    while line <= lines.stop:
        block = side.blocks.get(line) if line < lines.stop else None
        if aside := side.version.aside.get(line) if line < lines.stop else None:
            block = _ONE_CHANGE if aside[0] else _FOLDED, aside[1]
        if block is None and line < lines.stop:
            line += 1
            continue
        atoms += (_atom(side, where, roles) for where in _cut(side.structure, first, line))
        if block is None:
            break
        number, moved = block
        atoms.append(Atom(source.of_lines(line, moved.stop), "", Role.BODY, "", True, number))
        line = first = moved.stop
    return atoms


def _cut(structure: Structure, first: int, stop: int) -> list[Range]:
    """Long lines of data are cut into records only where the whole document is on one."""
    where = structure.source.of_lines(first, stop)
    atoms = structure.atoms(where)
    is_lines = structure.family is Family.DATA and len(structure.source.lines) > _MINIFIED_LINES
    return Structure.atoms(structure, where) if is_lines and len(atoms) > stop - first else atoms


def _atom(side: Side, where: Range, roles: Roles) -> Atom:
    source = side.version.source
    text = body = source[where]
    start, end = where.start + len(indent_of(text)), where.start + len(text.rstrip(BLANKS))
    first, last = roles.region_at(start), roles.region_at(end - 1)
    role = Role.BODY
    if first and first.role is Role.COMMENT and first.range.end >= end:
        role = Role.COMMENT
    elif first and first.range.start < start:
        role = first.role
    elif last and last.role is Role.COMMENT:
        body = text[: max(last.range.start - where.start, 0)]
    apart = bool(side.version.apart) and source.line_at(where.start) in side.version.apart
    is_data = side.structure.family is Family.DATA
    key = _KEY.match(text) if is_data else None
    return Atom(where, text, role, body, apart, is_data=is_data, key=key[1] if key else "")


def _range(atoms: Sequence[Atom]) -> Range:
    return Range(atoms[0].range.start, atoms[-1].range.end)


def _role(piece: Sequence[Atom]) -> Role:
    roles = {atom.role for atom in piece if atom.text.strip(BLANKS)}
    return roles.pop() if len(roles) == 1 else Role.BODY


def _kinship(old: list[Atom], new: list[Atom]) -> float:
    if old[0].block is not None or new[0].block is not None or _role(old) != _role(new):
        return 0
    was, now = ([word for atom in piece[:50] for word in atom.words] for piece in (old, new))
    likeness = Indel.normalized_similarity(was, now) if was and now else 0
    return likeness if likeness >= _AKIN else 0
