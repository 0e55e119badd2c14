"""Damage that no request asks for: placeholders, chat text, duplicates and truncation."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from undrift.engine import effort
from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.formats.base import Family, Range, Role, Unit
from undrift.engine.judge.items import Case, Item, Verdict, grouped, repair
from undrift.engine.judge.phrases import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import WORD, has_substance
from undrift.engine.text.words import fold

_MAX_NOTE_WORDS, _MAX_NOTE_LENGTH = 25, 2000
_MIN_DUPLICATE_LINES = 4
_MIN_LOST_TAIL_LINES = 3
_MAX_CHAT_LINES = 6

_ELLIPSIS = re.compile(r"(?<![\w.)\]])(\.\.\.|…)(?![\w.(\[{])|(\.\.\.|…)\W*$")
_ELISION = re.compile(
    r"\b(rest of|remain(ing|der|s)|unchanged|unmodified|untouched|as (before|above|is|previous\w*)"
    r"|(the )?same( as)?|existing|previous|original|omitted|elided|truncated|snip\w*|brevity|etc"
    r"|and so on|other \w+|more \w+|goes here|no changes?"
    r"|continues?|not shown|resto|sin cambios|igual"
    r"|inalterado|reste|inchange\w*|unverandert|wie (zuvor|bisher|gehabt)|restliche\w*|invariat\w"
    r"|остальн\w+|без изменений)\b|其余|不变|省略|同上|変更なし|생략"
)
_PLAINLY_ELISION = re.compile(
    r"^\W*(the )?(rest of (the )?\w+( \w+)?|(existing|remaining|other|previous) (code|\w+s))"
    r"( (is |are |remains? |stays? |goes )?(unchanged|the same|omitted|here|as before))?\W*$"
)
_STUB = re.compile(
    r"\s*(pass|\.\.\.|…|(todo!|unimplemented!|TODO|fatalError)\(.*"
    r"|(raise|throw)\b.*[nN]ot ?[iI]mplemented.*)\s*$"
)
_FENCE = re.compile(r"^[^\S\n]*```[\w+#.-]*[^\S\n]*$", re.MULTILINE)
_EDIT_MARKER = re.compile(r"^(<{7} \w|>{7} \w|\*\*\* (Begin|End) Patch)", re.MULTILINE)
_CHAT = re.compile(
    r"\s*((sure|certainly|of course|okay)[,!]|here(['’]s| is| are) (the|your|an?) "
    r"(updated|revised|complete|full|corrected|modified"
    r"|fixed|new|sorted|converted|edited|rewritten)"
    r"|(let me know if|i hope this helps|would you like me to)\b"
    r"|i(['’]ve| have) (updated|added|made|changed))",
    re.IGNORECASE,
)
_MAY_HOLD_FENCES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".rmd", ".qmd", ".adoc")


def claim_damage(case: Case) -> None:
    for file, changes in grouped(case.open_changes, lambda change: change.new.file).items():
        _claim_chat_text(case, file, changes)
        for hunk in grouped(changes, lambda change: change.hunk).values():
            _claim_placeholders(case, [change for change in hunk if case.is_open(change)])
            _claim_duplicates(case, [change for change in hunk if case.is_open(change)])
        _claim_truncation(case, file, [change for change in changes if case.is_open(change)])


def _added(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.op is Op.INSERT and not change.site]


def _claim_chat_text(case: Case, file: FilePair, changes: Sequence[Change]) -> None:
    added = [change for change in _added(changes) if change.role is Role.BODY]
    content = file.new.source.content
    fences = [
        c
        for c in added
        if _FENCE.fullmatch(c.new.text.strip()) and not c.new.structure.regions(c.new.core)[1:]
    ]
    if file.path.lower().endswith(_MAY_HOLD_FENCES):
        wraps_file = (
            len(fences) > 1 and _is_at_edge(fences[0], content) and _is_at_edge(fences[-1], content)
        )
        fences = [fences[0], fences[-1]] if wraps_file and fences[0].hunk != fences[-1].hunk else []
    elif fences and _FENCE.search(file.old.source.content):
        fences = []
    fenced = set(fences)
    stray = [
        change
        for change in added
        if change in fenced
        or (len(change.new.lines) <= 2 and _EDIT_MARKER.search(change.new.text))
        or (_CHAT.match(change.new.text) and _is_at_edge(change, content))
    ]
    if fences and _is_at_edge(fences[0], content):
        stray += [
            c for c in added if c.new.range.end <= fences[0].new.range.start < len(content) / 2
        ]
    if fences[1:] and _is_at_edge(fences[-1], content):
        stray += [c for c in added if c.new.range.start >= fences[-1].new.range.end]
    if stray:
        ordered = sorted(set(stray), key=lambda change: change.new.range)
        message = f"{file.path}: chat text in the file: {code(ordered[0].new.text)}"
        verdict = Verdict(Severity.ERROR, "It belongs to the assistant's reply, not to the file")
        case.add(Item(Kind.CHAT_TEXT, ordered, verdict, message))


def _is_at_edge(change: Change, content: str) -> bool:
    start, end = change.new.range
    return min(content.count("\n", 0, start), content.count("\n", end)) <= _MAX_CHAT_LINES


def _claim_placeholders(case: Case, hunk: Sequence[Change]) -> None:
    added = _added(hunk)
    notes = [change for change in added if _is_note(change, case)]
    if not notes:
        return
    noted = set(notes)
    gone = (change for change in hunk if change.op is Op.DELETE and not change.site)
    lost = [
        c for c in gone if not c.counterpart or c.counterpart in noted or c.role is Role.COMMENT
    ]
    lines = (line for c in lost if c.role is not Role.COMMENT for line in c.old.text.split("\n"))
    lost_lines = sum(map(has_substance, lines))
    only_notes = len(notes) == len(added)
    cued = [
        note
        for note in notes
        if _cues(note.new.text)
        >= (1 if only_notes or (lost_lines > 2 and len(note.new.lines) == 1) else 2)
    ]
    request = case.request
    may_remove = request and (request.firmness < 1 or request.wants(Intent.REMOVE, Intent.REWORK))
    may_remove = may_remove or not (request or any(_STUB.match(note.new.text) for note in notes))
    if only_notes and lost_lines > 2 and not may_remove and not any(c.site for c in hunk):
        cued = notes  # whatever it says, it is all that is left of the code
    if cued and lost_lines and not _is_commented_out(cued, lost):
        taken = {*lost, *cued, *(note for note in notes if _STUB.match(note.new.text))}
        message = (
            f"{count(lost_lines, 'line')} replaced by the placeholder {code(cued[0].new.text)}"
        )
        verdict = Verdict(Severity.ERROR, "A note stands where the content was")
        case.add(Item(Kind.PLACEHOLDER, [c for c in hunk if c in taken], verdict, message))


def _is_note(change: Change, case: Case) -> bool:
    """Whether it could stand for other content: a short remark, or a stub."""
    text = change.new.text.strip()
    is_long = len(text) > _MAX_NOTE_LENGTH or len(WORD.findall(text[:1000])) > _MAX_NOTE_WORDS
    if is_long or (case.request and case.request.asked.quotes(text)):
        return False
    if change.new.file.family is Family.CODE:
        return change.role is Role.COMMENT or bool(
            _STUB.match(text) or re.match(r"\{/\*|\.\.\. ", text)
        )
    set_off = re.match(r"[\W_]*[\[(<#*_%;/]|[-*\"' ]*(\.\.\.|…)", text) and not text[-1].isalnum()
    return change.role is Role.COMMENT or bool(set_off or _ELLIPSIS.match(text))


def _cues(note: str) -> int:
    text = fold(note.strip())
    return (
        bool(_ELLIPSIS.search(text))
        + bool(_ELISION.search(text))
        + bool(_PLAINLY_ELISION.match(text))
    )


def _is_plainly_placeholder(text: str) -> bool:
    """A comment that could hardly mean anything else, even where nothing was lost."""
    text = fold(text.strip()[:_MAX_NOTE_LENGTH])
    opens_with_dots = re.match(r"(#|//|/\*|<!--|--) ?(\.\.\.|…)", text) is not None
    return opens_with_dots and "\n" not in text and (not has_substance(text) or _cues(text) > 1)


def flag_stray_placeholders(case: Case) -> None:
    """Placeholders within new code, where the assistant took them for the code that stays."""
    for work in [item for item in case.items if not item.is_alarm]:
        notes = [
            (change.new.at(change.new.source.whole_lines(where)), change)
            for change in _added(work.changes)
            if change.new.file.family is Family.CODE and re.search(r"\.\.\.|…", change.new.text)
            for where, role in change.new.structure.regions(change.new.range)
            if role is Role.COMMENT
            and _is_plainly_placeholder(change.new.source[change.new.source.whole_lines(where)])
        ]
        if notes:
            message = f"The placeholder {code(notes[0][0].text)} was written into the file"
            verdict = Verdict(Severity.ERROR, "It stands for content that is not there")
            item = Item(Kind.PLACEHOLDER, [], verdict, message, undone_with=[work])
            item.new_marks += (line for line, _ in notes)
            item.repairs += (repair(line, "", change) for line, change in notes)
            case.add(item)


def _is_commented_out(notes: Sequence[Change], lost: Sequence[Change]) -> bool:
    was, now = (WORD.findall("".join(c.main.text for c in side)) for side in (lost, notes))
    return Indel.normalized_similarity(was, now) > 0.6


def _claim_duplicates(case: Case, hunk: Sequence[Change]) -> None:
    added = _added(hunk)
    if not added or (
        case.request and re.search(r"duplicat|\bcopy|twice|repeat", case.request.asked.folded)
    ):
        return
    repeated = _second_copy(added)
    if not repeated:
        repeated = [c for c in added if c.whole_unit and _is_defined_twice(c, c.whole_unit, added)]
        if repeated and not added[0].new.file.created:
            # With a second copy of the definitions come those of the imports and constants.
            content, twice = added[0].new.source.content, set(repeated)
            effort.book(added[0].new.path, effort.SEARCHING * len(added) * len(content))
            repeated = [c for c in added if c in twice or content.count(c.new.text.strip()) > 1]
    if repeated:
        lines = sum(len(change.new.lines) for change in repeated)
        unit = next(filter(None, (change.whole_unit for change in repeated)), None)
        what = code(unit.name if unit else repeated[0].new.text)
        message = f"{what} now stands twice ({count(lines, 'line')})"
        case.add(
            Item(
                Kind.DUPLICATED,
                repeated,
                Verdict(Severity.ERROR, "The file already has it"),
                message,
            )
        )


def _second_copy(added: Sequence[Change]) -> list[Change]:
    """The added pieces that say again what stands right above or below them."""
    content = added[0].new.source.content
    start, end = added[0].new.range.start, added[-1].new.range.end
    if sum(change.new.range.size for change in added) != end - start:
        return []
    # A new file has no old text around it, so its second half is compared with its first.
    middle = bisect_left(added, (start + end) // 2 - 1, key=lambda change: change.new.core.start)
    for copy in (added, added[middle:]):
        first = copy[0].new.range.start if copy else end
        text = content[first:end].strip()
        above, below = (
            content[max(first - len(text) - 100, 0) : first],
            content[end : end + len(text) + 100],
        )
        is_long = len(set(filter(has_substance, text.split("\n")))) >= _MIN_DUPLICATE_LINES
        if is_long and (above.rstrip().endswith(text) or below.lstrip().startswith(text)):
            return list(copy)
    return []


def _is_defined_twice(change: Change, unit: Unit, added: Sequence[Change]) -> bool:
    place = change.new
    if place.file.family is not Family.CODE or unit.kind not in (
        "function",
        "class",
        "type",
        "test",
    ):
        return False
    content, mine = place.source.content, place.source[unit.range].split()
    parents = place.structure.units_at(unit.name_offset)[:-1]
    scope = parents[-1].range if parents else Range(0, len(content))
    header = place.source[place.source.whole_lines(Range(unit.name_offset, unit.name_offset))]
    if place.source.key_counts[header.strip()] < 2:
        return False
    effort.book(place.path, effort.SEARCHING * scope.size)
    at = content.find(header, *scope)
    if at == place.source.whole_lines(Range(unit.name_offset, unit.name_offset)).start:
        later = content.find(header, unit.range.end, scope.end)
        nearest = added[bisect_right(added, later, key=lambda c: c.new.range.start) - 1].new.range
        at = -1 if nearest.start <= later < nearest.end else later
    twins = (
        [u for u in place.structure.units_in(Range(at, at + len(header))) if u.name == unit.name]
        if at >= 0
        else []
    )
    return any(
        place.structure.units_at(twin.name_offset)[:-1] == parents
        and place.source[twin.range].split() == mine
        for twin in twins
    )


def _claim_truncation(case: Case, file: FilePair, changes: Sequence[Change]) -> None:
    """A lost tail is damage where the file stops in mid-air. A clean cut is a plain loss."""
    old, new = file.old.source, file.new.source
    last = [c for c in changes if c.hunk == changes[-1].hunk and not c.move] if changes else []
    if file.deleted or not last or last[-1].new.range.end < len(new.content.rstrip()):
        return
    tail: list[Change] = []
    for change in reversed(last):
        on_last_line = change.new.lines.start >= len(new.lines) - 1
        if change.op is Op.MOVE or (change.op is not Op.DELETE and not on_last_line):
            break
        tail.append(change)
    tail.reverse()
    lost = sum(change.old.text.count("\n") for change in tail)
    if lost < _MIN_LOST_TAIL_LINES or sum(len(c.new.text) for c in tail) > 200:
        return
    cut_mid_line = (
        old.content.endswith("\n")
        and not new.content.endswith("\n")
        and any(c.site or c.new.text for c in tail)
    )
    emptied = not new.content.strip() and not (
        case.request and case.request.wants(Intent.REMOVE, Intent.MOVE)
    )
    if cut_mid_line or emptied or file.new.broken_since(file.old, [tail[0].new.range]):
        message = (
            f"{file.path} is cut off: the last {count(lost, 'line')} of {len(old.lines):,} are lost"
        )
        case.add(
            Item(
                Kind.TRUNCATED, tail, Verdict(Severity.ERROR, "The file stops in mid-air"), message
            )
        )
