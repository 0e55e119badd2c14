"""How much of some documents came back from a round trip. No request excuses anything here."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from undrift.engine.collect import grouped
from undrift.engine.context import Context
from undrift.engine.diff.model import Change, Op, Place, Site
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.formats.tables import TableStructure, unquoted
from undrift.engine.inputs import Inputs
from undrift.engine.judge.case import open_case
from undrift.engine.judge.decide import Decision
from undrift.engine.judge.entries import to_entries
from undrift.engine.judge.pipeline import judge
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.integrity import Loss, Tally, by_file, total
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Entry, Severity, Unchecked
from undrift.engine.report.patch import Facet
from undrift.engine.text.decoding import decode
from undrift.engine.text.tokens import BLANKS, TOKEN

# Text in the wrong place is still there, so it costs far less than text that is gone.
MOVED_COST = 0.25
# A leftover file is untidy, but however large it is, it takes nothing from the documents.
MAX_LEFTOVER_COST = 0.01

_NOT_RESTORED = "The round trip should have given the original back"
_STANDS_ALONE = re.compile(r"^(?:#+ |\||[-*+] )", re.MULTILINE)
_TABLE_RULE = frozenset("|-:" + BLANKS)


@dataclass(frozen=True)
class Reconstruction:
    files: dict[str, Tally]
    findings: tuple[Entry, ...]
    unchecked: tuple[Unchecked, ...]

    @property
    def tally(self) -> Tally:
        return total(self.files.values())


@dataclass(frozen=True)
class _Harm:
    """What some changes did, in characters that are not white space."""

    changes: Sequence[Change]
    deleted: float = 0
    corrupted: float = 0
    added: float = 0


def reconstruct(original: Mapping[str, bytes], rebuilt: Mapping[str, bytes]) -> Reconstruction:
    """Score `rebuilt` against `original`, whose files are all text."""
    documents = {path: data for path, data in rebuilt.items() if path in original}
    leftovers = {path: data for path, data in sorted(rebuilt.items()) if path not in original}
    inputs = Inputs(original, documents, None, Context(settings={}))
    case = open_case(inputs)
    harms = [harm for harm in _harms(case.diff.changes) if _is_harmful(harm)]
    harmful = {change for harm in harms for change in harm.changes}
    judged, gaps = judge(case)
    left = (_left_behind(path) for path in leftovers)
    decisions = [*(_not_restored(decision) for decision in judged), *left]
    sizes = {path: _file_weight(data) for path, data in original.items()}
    lost = [Loss(path, 0, sizes[path]) for path in inputs.wholes]
    return Reconstruction(
        by_file(sizes, (*lost, *_losses(sizes, harms, leftovers))),
        tuple(
            replace(entry, losses=())
            for decision, entry in zip(decisions, to_entries(decisions), strict=True)
            if _is_shown(decision.proposal, harmful)
        ),
        tuple(
            replace(gap, reason=f"{gap.reason}, so it counts as lost")
            if gap.path in inputs.wholes
            else gap
            for gap in gaps
        ),
    )


def _not_restored(decision: Decision) -> Decision:
    if decision.severity is Severity.ERROR:
        return decision
    return replace(decision, severity=Severity.WARNING, reason=_NOT_RESTORED)


def _is_harmful(harm: _Harm) -> bool:
    return harm.deleted + harm.corrupted + harm.added > 0


def _is_shown(proposal: Proposal, harmful: set[Change]) -> bool:
    """One with no changes of its own is a consequence, such as a broken total."""
    changes = [*proposal.changes, *proposal.hidden]
    return not harmful.isdisjoint(changes) if changes else proposal.kind is not Kind.LINE_ENDS


def _left_behind(path: str) -> Decision:
    proposal = Proposal(
        Kind.FILE_ADDED,
        Stance.DEVIATES,
        _NOT_RESTORED,
        message=f"Left {path} behind",
        facets=[(path, Facet.BYTES)],
        rule="stray-file",
    )
    return Decision(proposal, Severity.WARNING, MAX_LEFTOVER_COST, _NOT_RESTORED)


def _losses(
    sizes: Mapping[str, int], harms: Sequence[_Harm], leftovers: Mapping[str, bytes]
) -> Iterator[Loss]:
    """Added text dilutes what is intact, so a document that stands twice scores half."""
    whole = max(sum(sizes.values()), 1)
    clutter = sum(
        min(max(_file_weight(data), 1) / whole, MAX_LEFTOVER_COST) for data in leftovers.values()
    )
    by_path = defaultdict(list, grouped(harms, lambda harm: harm.changes[0].old.path))
    for path, size in sizes.items():
        deleted = sum(harm.deleted for harm in by_path[path])
        corrupted = sum(harm.corrupted for harm in by_path[path])
        added = sum(harm.added for harm in by_path[path]) + clutter * size
        diluted = max(size - deleted - corrupted, 0) * added / max(size + added, 1)
        yield Loss(path, math.ceil(round(deleted, 6)), math.ceil(round(corrupted + diluted, 6)))


def _harms(changes: Sequence[Change]) -> Iterator[_Harm]:
    for file, in_file in grouped(changes, lambda change: change.old.file).items():
        if reflow := _reflow(file.old.source.content, file.new.source.content, in_file):
            yield reflow
            continue
        for move in (change for change in in_file if change.op is Op.MOVE):
            yield _Harm([move], corrupted=MOVED_COST * _weight(move.old.text))
        edits = (change for change in in_file if change.op is not Op.MOVE)
        for hunk in grouped(edits, lambda change: change.hunk).values():
            yield from _in_hunk(hunk)


def _in_hunk(hunk: Sequence[Change]) -> Iterator[_Harm]:
    if reflow := _reflow(*_texts(hunk), hunk):
        yield reflow
        return
    for site, within in grouped(hunk, lambda change: change.site).items():
        real = [change for change in within if change.op is not Op.LAYOUT]
        if _is_same_rule(*_texts(within)):
            continue
        if site and _is_row(site.old) and _is_row(site.new):
            yield _in_row(site, within)
        elif site and _breaks_rows(site):
            yield _in_line(site, within)
        elif real:
            yield _in_line(site, real) if site else _replacement(real)


def _texts(changes: Sequence[Change]) -> tuple[str, str]:
    """The old and the new text of the lines that the changes are in."""
    parts = dict.fromkeys(change.site or change for change in changes)
    return "".join(part.old.text for part in parts), "".join(part.new.text for part in parts)


def _reflow(old: str, new: str, changes: Sequence[Change]) -> _Harm | None:
    """The same words on other lines, in a format where lines may break anywhere.

    The diff can see text come and go there. It is free, unless headings, items or rows ran on.
    """
    file = changes[0].old.file
    flows = file.family is Family.PROSE or file.path.endswith(".json")
    has_meaningful_space = any(c.op is Op.UPDATE and not c.old.tokens for c in changes)
    if not flows or has_meaningful_space or TOKEN.findall(old) != TOKEN.findall(new):
        return None
    were, are = (len(_STANDS_ALONE.findall(text)) for text in (old, new))
    return _Harm(changes, corrupted=MOVED_COST * _weight(old) * max(were - are, 0) / max(were, 1))


def _is_same_rule(old: str, new: str) -> bool:
    """The line under a table's header is as long as the cells are padded."""
    is_rule = "|" in old and _TABLE_RULE.issuperset(old + new)
    return is_rule and old.count("|") == new.count("|")


def _replacement(changes: Sequence[Change]) -> _Harm:
    """Whole lines came or went. As far as new text took the place of old, that is corruption."""
    gone = sum(_weight(change.old.text) for change in changes)
    come = sum(_weight(change.new.text) for change in changes)
    replaced = min(gone, come)
    return _Harm(changes, gone - replaced, replaced, come - replaced)


def _is_row(place: Place) -> bool:
    cells = place.structure.cells(place.core)
    return bool(cells) and place.range.covers(Range(cells[0].range.start, cells[-1].range.end))


def _breaks_rows(site: Site) -> bool:
    """In a table, a line break that comes or goes is not layout."""
    old, new = (side.text.strip().count("\n") for side in (site.old, site.new))
    return isinstance(site.old.structure, TableStructure) and old != new


def _in_row(site: Site, changes: Sequence[Change]) -> _Harm:
    """Each cell is an equal share of its row: a wrong digit spoils as much as a wrong name."""
    old, new = _values(site.old), _values(site.new)
    share = _weight(site.old.text) / len(old)
    if old == new:
        before, after = (re.sub(r'[\s"]', "", side.text) for side in (site.old, site.new))
        return _Harm(changes, corrupted=0 if before == after else share)  # another delimiter
    if len(old) == len(new):
        pairs = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
        emptied = sum(not now for _, now in pairs)
        return _Harm(changes, share * emptied, share * (len(pairs) - emptied))
    edits = [edit.tag for edit in Levenshtein.editops(old, new)]
    return _Harm(changes, *(share * edits.count(tag) for tag in ("delete", "replace", "insert")))


def _values(row: Place) -> list[str]:
    cells = (cell for _, cell in row.structure.cells(row.core))
    return [row.source[unquoted(row.source, cell)].replace('""', '"') for cell in cells]


def _in_line(site: Site, changes: Sequence[Change]) -> _Harm:
    """One wrong word spoils its sentence or line, but a comment does not spoil the code by it."""
    spoiled = _weight(site.old.text)
    deleted = sum(_weight(change.old.text) for change in changes if change.op is Op.DELETE)
    added = sum(_weight(change.new.text) - _weight(change.old.text) for change in changes)
    if all(change.role is Role.COMMENT for change in changes):
        start, end = site.old.range
        spoiled = sum(
            _weight(site.old.source[Range(max(where.start, start), min(where.end, end))])
            for where, role in site.old.structure.regions(site.old.range)
            if role is Role.COMMENT
        )
    return _Harm(changes, deleted, max(spoiled - deleted, 0), max(added - spoiled, 0))


def _file_weight(data: bytes) -> int:
    text = decode(data)
    return _weight(text.content) if text else len(data)


def _weight(text: str) -> int:
    return len(text) - sum(map(text.count, BLANKS))
