"""Unrequested text that comes from another file of the workspace."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.describe import describe, label
from undrift.engine.judge.documents.borrowed import Finder, Piece, pieces_of
from undrift.engine.judge.documents.lexicon import any_of
from undrift.engine.judge.items import Case, Item, Verdict, grouped, repair
from undrift.engine.judge.phrases import code
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Phrase, Request

# Work with more changes than this is a rewrite, which is judged as a whole.
_REWRITE = 200
# Each piece is searched for in its whole file, which takes a millisecond for each megabyte.
MAX_PIECES = 2000
_ASKS_TO_COPY = any_of(
    "copy copie* pull* import* sync* merg* mirror* imitat* reus* borrow* match* like same similar*"
    " based_on according_to consistent in_line_with template look_up from as_in as_per"
    " fill* kopier*"
    " ubernimm ubernehm* wie aus gleich* copia* como igual* mism* segun comme meme*"
    " selon depuis come"
    " stess* mesm* zoals скопир* как 复制 参照 参考 一样 コピー 同じ"
)


def flag_bleed(case: Case) -> None:
    """Name the file that unrequested text comes from."""
    owners, finder = case.owners(), Finder(case)
    changes = (
        c
        for c in case.diff.changes
        if c.op in (Op.INSERT, Op.UPDATE) or (c.site and c.op is Op.DELETE)
    )
    for file, written in grouped(changes, lambda change: change.new.file).items():
        if file.family is Family.CODE or file.created or paths.is_lock_file(file.path):
            continue
        if len(written) > _REWRITE:
            written = [change for change in written if len(owners[change].changes) <= _REWRITE]
        pieces = [*pieces_of(written)]
        pieces.sort(key=lambda piece: not any(owners[c].is_alarm for c in piece.changes))
        # An alarm would only be given its source.
        is_cut = len(pieces) > MAX_PIECES and not owners[pieces[-1].changes[0]].is_alarm
        if is_cut and case.request and case.is_about_documents:
            what = f"additions past the first {MAX_PIECES:,} were not looked for in other files"
            case.cut_short(file.path, what)
        del pieces[MAX_PIECES:]
        sources = {piece: source for piece in pieces if (source := finder.source_of(piece))}
        for piece, source in sources.items():
            if any(owners[change].is_alarm for change in piece.changes) or (
                case.request and _is_unasked(case.request, piece, source, pieces, sources, case)
            ):
                _flag(case, piece, source, owners)
                owners = case.owners()


def _is_unasked(
    request: Request,
    piece: Piece,
    source: str,
    pieces: Sequence[Piece],
    sources: dict[Piece, str],
    case: Case,
) -> bool:
    asked = request.asked
    if not case.is_about_documents or _is_spoken_of(asked, piece, source):
        return False
    name = Phrase(source.rpartition("/")[2].partition(".")[0]).stems - Phrase(piece.new.path).stems
    copies = bool(name & asked.stems) or _ASKS_TO_COPY.search(asked.folded) is not None
    if copies:
        # Only a value that was overwritten away from the copy is suspect.
        copy = [p for p in pieces if p.is_addition]
        overwritten = [p for p in sources if not p.is_addition]
        is_beside = any(p.changes[0].hunk == piece.changes[0].hunk for p in copy)
        has_other_work = bool(copy) or (
            not name & asked.stems
            and any(p not in sources and _is_spoken_of(asked, p, source) for p in pieces)
        )
        return not piece.is_addition and has_other_work and not is_beside and len(overwritten) <= 2
    # Something else must have been the answer to the request.
    taken = {change for other in sources for change in other.changes}
    rest = [
        c
        for c in case.diff.changes
        if c not in taken and c.op is not Op.LAYOUT and not _is_heading(c)
    ]
    return bool(rest) and not _completes(piece, pieces, sources)


def _is_heading(change: Change) -> bool:
    unit = change.whole_unit
    return unit is not None and unit.kind == "section" and len(change.main.tokens) < 8


def _completes(piece: Piece, pieces: Sequence[Piece], sources: dict[Piece, str]) -> bool:
    """It fills a blank, or is a detail of a record that the requested work changes or adds."""
    site = piece.changes[0].site
    if site and piece.new.file.family is Family.DATA:
        return piece.is_addition
    parent = piece.new.units[:-1] if piece.changes[0].whole_unit else piece.new.units
    return (
        piece.new.file.family is Family.DATA
        and bool(parent)
        and any(
            other not in sources
            and other.is_addition
            and other.changes[0].hunk == piece.changes[0].hunk
            and parent[-1].range.start >= other.new.range.start
            for other in pieces
        )
    )


def _is_spoken_of(asked: Phrase, piece: Piece, source: str) -> bool:
    """To name one of the two files is not yet to speak of this piece."""
    meant = asked.stems - Phrase(f"{piece.new.path} {source}").stems
    units = [unit for unit in piece.new.units[-1:] if unit.kind != "section"]
    names = Phrase(" ".join(unit.name for unit in units)).stems
    own = piece.phrase.stems
    shared = len(own & meant)
    if not piece.is_addition and Phrase(piece.old.text).stems & meant:
        return True
    numbers = {n for n in piece.phrase.numbers & asked.numbers if n > 9}
    return (
        bool(names & meant or numbers)
        or asked.quotes(piece.new.text)
        or shared > 1
        or (shared == 1 and len(own) <= 5)
    )


def _keep_line_end(item: Item, piece: Piece, owners: dict[Change, Item]) -> None:
    """A sentence that ends a paragraph hands that end to the requested one before it."""
    new, change = piece.new, piece.changes[0]
    end, start = new.text[len(new.text.rstrip()) :], new.range.start
    if change.site or "\n" not in end or not new.source.content.endswith(" ", 0, start):
        return
    for other, work in owners.items():
        is_before = other.new.file is new.file and other.new.range.end == start
        if is_before and other.op is Op.INSERT and other not in item.changes:
            item.repairs.append(repair(new.at(Range(start - 1, start)), end, change))
            item.undone_with += [work] * bool(work.changes and work is not item)


def _flag(case: Case, piece: Piece, source: str, owners: dict[Change, Item]) -> None:
    """Make all of the piece one finding, with what it replaced and the space before it."""
    start, first = piece.changes[0].new.range.start, owners[piece.changes[0]]
    changes = {*piece.changes, *(c.counterpart for c in piece.changes if c.counterpart)}
    changes |= {
        c for c in first.changes if c.op is Op.LAYOUT and c.new.range.end == start and c.site
    }
    holders = [*dict.fromkeys(owners[change] for change in case.diff.changes if change in changes)]
    alarms = [item for item in holders if item.is_alarm]
    if any(item.kind is Kind.BLEED and not piece.changes[0].site for item in alarms):
        return
    parts = []
    for owner in holders:
        taken = [change for change in owner.changes if change in changes]
        if taken and not owner.is_alarm:
            parts.append(Item(Kind.BLEED, taken))
            case.reassign(owner, parts[-1])
    if not alarms and not parts:
        return
    item, *rest = *alarms, *parts
    case.merge([[item, *rest]])
    item.changes.sort(key=lambda change: (change.new.range, change.old.range))
    _keep_line_end(item, piece, owners)
    is_whole_value = (
        piece.changes[0].site and not piece.is_addition and set(item.substance) <= changes
    )
    if paths.is_secret(source):
        message = f"{label(piece.changes[0])}a value (hidden) was written"
        item.hides_values = True
    elif is_whole_value and item.changes:
        message = f"{label(piece.changes[0])}{code(piece.old.text)} became {code(piece.new.text)}"
    else:
        message = describe(item)
    reason = f"The request does not ask for it, and the same text stands in {source}"
    severity = item.verdict.severity if item.verdict else Severity.WARNING
    item.message = message if message.endswith(source) else f"{message}, from {source}"
    if severity is Severity.WARNING:
        item.kind, item.verdict = Kind.BLEED, Verdict(severity, reason)
