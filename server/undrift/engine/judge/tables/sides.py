"""Which old texts went into which new ones, going by the words and numbers that they share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Range, Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.case import Case, is_document
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.judge.tables.records import whole
from undrift.engine.judge.tables.repairs import Rewrite, edits_for
from undrift.engine.judge.tables.sweeps import Sweep, sweeps_in
from undrift.engine.judge.wording import listing
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.decoding import decode

_MAX_FOUND = 30  # of the files that a search suggests as sources
_MAX_SOURCE_BYTES = 20_000_000  # as for the files that were touched
_PROBES = 4
_MIN_SHARED = 4
_RISK = 0.3
_WORD = re.compile(r"[^\W\d_]{2,}|[1-9]\d*")


class Sides(NamedTuple):
    sources: list[Place]
    targets: list[Place]

    @property
    def is_in_place(self) -> bool:
        return self.sources[0].file is self.targets[0].file


@dataclass(frozen=True, eq=False, kw_only=True)
class Converted(Sweep):
    """It holds all the changes, so a fault in it is only marked, and repaired in the new form."""

    sides: Sides

    @classmethod
    def of(
        cls, sides: Sides, changes: Sequence[Change], found: str, doubts: Sequence[str], **more: Any
    ) -> Self:
        """`found` is the evidence, and `doubts` are the parts that were not verified."""
        olds, news = (listing([place.path for place in side]) for side in sides)
        message = f"Restructured {olds}" if sides.is_in_place else f"Converted {olds} to {news}"
        stance, reason, risk = Stance.REQUESTED, "It is the same content in another form", None
        if doubts:
            stance, reason, risk = Stance.UNDECIDED, f"Not verified: {'; '.join(doubts)}", _RISK
        return cls(Kind.MOVED, stance, reason, changes, message, [found], risk, sides=sides, **more)

    def fault(
        self,
        case: Case,
        kind: Kind,
        message: str,
        marks: tuple[Sequence[Place], Sequence[Place]],
        rewrites: Sequence[Rewrite],
    ) -> Proposal:
        reason = "The request asks for another form, not for other content"
        edits = edits_for(case, rewrites, marks[0][0].range.start if marks[0] else 0)
        return Proposal(
            kind,
            Stance.DEVIATES,
            reason if rewrites else f"{reason}. It could not be put back safely",
            message=message,
            evidence=self.evidence,
            repair=Repair(edits, self.changes[:1]),
            old_marks=marks[0],
            new_marks=marks[1],
        )


def find_sides(case: Case) -> list[Sides]:
    """A conversion is often asked for by its purpose alone. Beside code it has to be named."""
    request = case.request
    if request is None or request.wants(Intent.NEW_CONTENT):
        return []
    if not request.wants(Intent.CONVERT) and request.wants(Intent.TRANSLATE, Intent.ADD):
        return []
    is_asked = request.is_self_contained and request.wants(Intent.CONVERT)
    is_likely = is_asked or all(map(is_document, case.diff.files))
    return list(_sides(case, request)) if is_likely else []


def verified_paths(claims: Claims) -> set[str]:
    """The files in which a conversion or a sort accounts for all, or has found the fault."""
    faulty = {change for each in claims.proposals for change in each.repair.within}
    doubtful = {c.old.path for each in claims.undecided for c in each.substance if c.old.tokens}
    found: set[str] = set()
    for work in sweeps_in(claims):
        if not isinstance(work, Converted):
            moves = (change for change in work.changes if change.op is Op.MOVE)
            own = {place.path for move in moves for place in (move.old, move.new)}
            found |= own if own.isdisjoint(doubtful) and work.file.family is Family.DATA else set()
        elif work.stance is Stance.REQUESTED or work.changes[0] in faulty:
            places = (place for side in work.sides for place in side)
            found.update(p.path for p in places if p.range.size == len(p.source.content))
    return found


def changes_of(claims: Claims, sides: Sides) -> list[Change]:
    """All open changes of the hunks that touch the sides."""
    olds, news = ({place.file: place.range for place in side} for side in sides)

    def meets(side: dict[FilePair, Range], place: Place) -> bool:
        where = side.get(place.file)
        return (
            where is not None and where.start <= place.range.end and place.range.start <= where.end
        )

    changes = claims.open
    left = (
        c for c in changes if meets(olds, c.old) and (c.op is not Op.MOVE or c.old.file.deleted)
    )
    hunks = {change.hunk for change in (*left, *(c for c in changes if meets(news, c.new)))}
    return [c for c in changes if c.hunk in hunks or (c.move and c.move.hunk in hunks)]


def _sides(case: Case, request: Request) -> Iterator[Sides]:
    files = list(filter(is_document, case.diff.files))
    created = [whole(file, file.new) for file in files if file.created and file.new.source.content]
    deleted = [whole(file, file.old) for file in files if file.deleted and file.old.source.content]
    for targets in grouped(created, _format).values():
        if sides := _with_sources(case, request, targets, deleted):
            yield sides
    for file in files if request.wants(Intent.CONVERT) else ():
        changes = [c for c in case.changes_by_file.get(file, ()) if c.op is not Op.LAYOUT]
        if changes and not (file.created or file.deleted or _keeps_its_columns(file)):
            old, new = _rewritten(file, changes)
            if _share_of_lines([old], [new]) < 0.9:
                yield Sides([old], [new])


def _with_sources(
    case: Case, request: Request, targets: Sequence[Place], deleted: Sequence[Place]
) -> Sides | None:
    written = set[str]().union(*(case.once(_words, target) for target in targets))
    sources = _contributors(case, deleted, written)
    sources = sources or _contributors(case, list(_untouched(case, request, targets)), written)
    if not sources:
        return None
    is_kept, is_same_format = (
        not sources[0].file.deleted,
        _format(sources[0]) == _format(targets[0]),
    )
    if not is_kept and _share_of_lines(sources, targets) > (0.7 if is_same_format else 0.9):
        return None  # the lines moved as they were
    is_asked = request.wants(Intent.MOVE, Intent.COMBINE) or (
        request.wants(Intent.CONVERT) and not is_kept
    )
    known = set[str]().union(*(case.once(_words, source) for source in sources))
    copies = [t for t in targets if 3 * len((own := case.once(_words, t)) & known) > len(own)]
    return Sides(sources, copies) if copies and (is_asked or not is_same_format) else None


def _contributors(case: Case, candidates: Sequence[Place], written: set[str]) -> list[Place]:
    """The fewest that account for what was written: of two files that say the same, the closer."""
    common = {place: case.once(_words, place) & written for place in candidates}
    shares = {p: len(common[p]) / max(len(case.once(_words, p)), 1) for p in candidates}
    chosen, covered = list[Place](), set[str]()
    for place in sorted(candidates, key=lambda place: -shares[place] * len(common[place])):
        share, own = shares[place], common[place]
        if chosen:
            is_source = share > 0.7 and _format(place) == _format(chosen[0])
        else:
            is_source = len(own) >= _MIN_SHARED and (share > 0.4 or len(own) > 0.6 * len(written))
        if is_source and 10 * len(own - covered) > len(own):
            chosen.append(place)
            covered |= own
    return [place for place in candidates if place in chosen]


def _untouched(case: Case, request: Request, targets: Sequence[Place]) -> Iterator[Place]:
    """The files that were passed along or named, and those that a search of the workspace finds."""
    around, files = case.surroundings, case.surroundings.context.files
    probes = _probes(targets[0].text)
    texts = ((path, data, decode(data)) for path, data in around.untouched.items())
    found = {
        path: data for path, data, text in texts if text and any(p in text.content for p in probes)
    }
    if files:
        hits = Counter(path for probe in probes for path in files.search(probe, _MAX_FOUND))
        wanted = {*request.paths[:_MAX_FOUND], *(path for path, _ in hits.most_common(_PROBES))}
        found |= {path: files.read(path) or b"" for path in wanted - around.touched - set(found)}
    for path in sorted(found)[:_MAX_FOUND]:
        is_wanted = not around.settings.ignored.match(path) and not paths.is_lock_file(path)
        if (
            is_wanted
            and 0 < len(found[path]) <= _MAX_SOURCE_BYTES
            and (text := decode(found[path]))
        ):
            source = Source(text.content)
            structure = read_versions(path, source, source, [])[0]
            if is_document(file := FilePair(path, structure, structure)):
                yield whole(file, structure)


def _probes(text: str) -> list[str]:
    """What to search the workspace for: from each stretch, its longest rare words."""
    step = len(text) // _PROBES + 1
    stretches = (text[start : start + min(step, 5000)] for start in range(0, len(text), step))
    counted = (Counter(re.findall(r"\w+(?:[.-]\w+)*", stretch)) for stretch in stretches)
    return [w for own in counted for w in sorted(own, key=lambda w: (own[w], -len(w)))[:2]]


def _rewritten(file: FilePair, changes: Sequence[Change]) -> tuple[Place, Place]:
    """In prose only the stretch that was written anew, since it may hold much else."""
    old, new = whole(file, file.old), whole(file, file.new)
    own = [change for change in changes if change.old.file is change.new.file]
    if file.family is not Family.PROSE or not own:
        return old, new
    was = Range(min(c.old.range.start for c in own), max(c.old.range.end for c in own))
    now = Range(min(c.new.range.start for c in own), max(c.new.range.end for c in own))
    return old.at(old.source.whole_lines(was)), new.at(new.source.whole_lines(now))


def _keeps_its_columns(file: FilePair) -> bool:
    old, new = file.old, file.new
    if isinstance(old, WorkbookStructure) and isinstance(new, WorkbookStructure):
        return _is_same_order(old.titles, new.titles)
    if not isinstance(old, TableStructure) or not isinstance(new, TableStructure):
        return False
    return old.delimiter == new.delimiter and _is_same_order(old.table.names, new.table.names)


def _is_same_order(was: Sequence[str], now: Sequence[str]) -> bool:
    common = set(was).intersection(now)
    olds, news = (dict.fromkeys(name for name in side if name in common) for side in (was, now))
    return list(olds) == list(news)


def _share_of_lines(sources: Sequence[Place], targets: Sequence[Place]) -> float:
    olds, news = (
        [line.strip(" \t\r,") for place in side for line in place.text.split("\n")]
        for side in (sources, targets)
    )
    filled, present = list(filter(_WORD.search, olds)), set(news)
    return sum(map(present.__contains__, filled)) / max(len(filled), 1)


def _words(_: Case, place: Place) -> set[str]:
    text = " ".join(set(place.text.split()))
    text = re.sub(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)", r"\1 \2 \3 \4 \5 ", text)
    return set(_WORD.findall(text.casefold()))


def _format(place: Place) -> str:
    return place.path.rpartition(".")[2].lower().replace("yml", "yaml")
