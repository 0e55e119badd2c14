"""A sheet, chart, image, macro, validation, comment, footnote or the like is gone.

Libraries drop what they do not know when they save a file, and say nothing. It is a warning unless
the conversation speaks of such a thing, or what it was attached to went too.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import shared_words
from undrift.engine.judge.office.cells import shift_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.office.excel.references import references
from undrift.engine.office.excel.shift import Host
from undrift.engine.office.excel.structure import WorkbookStructure
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import OFFICE_PARTS, Intent, search
from undrift.engine.text.words import words_of

_RISK = 0.85
_UNTELLING = ("picture ", "untitled", "Visual Basic")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for file in (file for file in case.office_files if not file.deleted):
        changes = [
            c for c in case.changes_by_file.get(file, ()) if claims.is_open(c) and not c.site
        ]
        hunks = grouped(changes, lambda change: change.hunk)
        gained = {
            (_label(line), _sheet(c)) for c in changes if c.op is Op.INSERT for line in _lines(c)
        }
        gone = [change for change in changes if change.op is Op.DELETE]
        parts = (c for c in gone if _is_part(case, c, hunks[c.hunk]) and _key(c) not in gained)
        for (label, _), own in grouped(parts, _key).items():
            blanks = [c for change in own for c in hunks[change.hunk] if c.op is Op.LAYOUT]
            lost = [line for change in own for line in _lines(change)]
            stance, reason = _verdict(case, label, own)
            message = _message(label, lost)
            own += filter(claims.is_open, dict.fromkeys(blanks))
            yield Proposal(Kind.PART_LOST, stance, reason, own, message, risk=_RISK)
        for change in gone if shift_of(case, file) else ():
            unit = change.whole_unit
            if unit and unit.kind == "section" and not _may_drop_sheet(case.request, unit.name):
                reason = "The request does not ask to remove or replace a sheet"
                yield Proposal(Kind.PART_LOST, Stance.DEVIATES, reason, [change])


def _is_part(case: Case, change: Change, hunk: list[Change]) -> bool:
    """Whether it is such parts alone, and their paragraph or cells are still there."""
    lines = _lines(change)
    if not all(_label(line) in OFFICE_PARTS for line in lines):
        return False
    if shift := shift_of(case, change.old.file):
        areas = [each for line in lines for each in references(line)[:1]]
        return not areas or any(shift.moved(each, Host(_sheet(change))) for each in areas)
    ahead = (c for c in shapes.removed_pieces(hunk) if c.old.range.end <= change.old.range.start)
    return _label(lines[0]) in ("Header", "Footer", "Macros") or all(
        _label(line) in OFFICE_PARTS for other in ahead for line in _lines(other)[-1:]
    )


def _verdict(case: Case, label: str, changes: list[Change]) -> tuple[Stance, str]:
    if (request := case.request) is None:
        return Stance.DEVIATES, "The request is not known"
    if any(search(OFFICE_PARTS[label], each.folded) for each in (request.asked, request.earlier)):
        return Stance.UNDECIDED, "The request speaks of such a thing, but may not mean this one"
    is_all = all(change in changes or shapes.is_minor(change) for change in case.diff.changes)
    if is_all and (words := shared_words(request.asked, words_of(_subject(changes[0])))):
        return Stance.UNDECIDED, f"Nothing else changed, and the request mentions {code(words[0])}"
    return Stance.DEVIATES, "The request does not mention it, and a script may have dropped it"


def _subject(change: Change) -> str:
    """What people may call it by: its words, or the column or sheet that it applies to."""
    line, structure = _lines(change)[0], change.old.structure
    if _label(line) == "Hidden" and not references(line):
        return _sheet(change)
    if isinstance(structure, WorkbookStructure) and (areas := references(line)):
        return structure.column_title(change.old.range.start, areas[0].columns[0].number)
    return line.partition(": ")[2] if _label(line) != "Chart" else ""


def _may_drop_sheet(request: Request | None, name: str) -> bool:
    if request is None:
        return False
    is_named = request.whole.quotes(name) or request.earlier.quotes(name)
    return is_named or request.wants(
        Intent.REMOVE, Intent.MOVE, Intent.COMBINE, Intent.REWRITE, Intent.SELECT
    )


def _message(label: str, lines: list[str]) -> str:
    labels = dict.fromkeys(_label(line).lower() for line in lines)
    details, noun = [line.partition(": ")[2] for line in lines], label.lower()
    if len(labels) > 1:
        return f"Lost {', '.join(labels)}"
    if label == "Hidden":
        return f"Made {listing(details)} visible"
    things = count(len(lines), noun.removesuffix("s")) if len(lines) > 1 else f"the {noun}"
    # Free text, a name or a range tells which one it is. The other details only mark a line.
    is_telling = not details[0].startswith(_UNTELLING)
    return f"Lost {things}" + f"{', such as' * (len(lines) > 1)} {code(details[0])}" * is_telling


def _key(change: Change) -> tuple[str, str]:
    return _label(_lines(change)[0]), _sheet(change)


def _lines(change: Change) -> list[str]:
    """Whole lines, since a long one is cut into sentences."""
    place = change.main
    return [line for n in place.at(place.core).lines if (line := place.source.keys[n])]


def _label(line: str) -> str:
    return line.partition(": ")[0]


def _sheet(change: Change) -> str:
    """Or the section, in a document."""
    units = change.main.structure.units_at(change.main.core.start)
    return units[0].name if units else ""
