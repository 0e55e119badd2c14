"""Changes that leave the meaning alone: one item for each pattern in a file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped, repair, weight_of
from undrift.engine.judge.phrases import count, spell_out
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import indent_of

# Editors and people tidy a few lines as they pass. More than this is a reformatting.
_TIDIED_LINES = 3

_QUOTES = frozenset("'\"`")
_NEEDLESSLY_QUOTED = re.compile(r'"[^",;|\t\r\n]+"')
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′ʼ", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad"),
        **dict(zip("аеорсухіАВЕКМНОРСТХοΟΑΒΕ×", "aeopcyxiABEKMHOPCTXoOABEx", strict=True)),
    }
)
_GARBLED = re.compile("\ufffd|[ÃÂâ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")


class Pattern(Enum):
    GARBLED = Kind.ENCODING, "characters garbled"
    LOOK_ALIKE = Kind.LOOK_ALIKE, "characters swapped"
    LINE_ENDS = Kind.LINE_ENDS, "line ends changed"
    QUOTES = Kind.QUOTE_STYLE, "quotes changed"
    CASE = Kind.FORMATTING, "letter case changed"
    INDENTATION = Kind.FORMATTING, "indentation changed"
    SPACING = Kind.FORMATTING, "spacing or optional punctuation changed"


_ALWAYS_APART = (Pattern.GARBLED, Pattern.LOOK_ALIKE, Pattern.LINE_ENDS)


def claim_layout(case: Case) -> None:
    """Take the layout changes that stand apart from real work, and their like inside it."""
    patterns = {change: _pattern(change) for change in case.diff.changes}
    work_hunks = len({change.hunk for change, pattern in patterns.items() if pattern is None})
    for file, changes in grouped(case.open_changes, lambda change: change.new.file).items():
        busy = _busy_hunks([c for c in changes if not c.move], patterns)
        for pattern, members in grouped(changes, patterns.__getitem__).items():
            taken = _standing_apart(pattern, members, busy) if pattern else []
            if pattern and taken:
                item = Item(pattern.value[0], taken, message=_message(file, pattern, taken))
                item.verdict = _verdict(case.request, pattern, item, work_hunks)
                case.add(item)
                if item.is_alarm:
                    item.repairs += _restyle_new_text(pattern, taken, changes)
        if case.request is None or not case.request.wants(Intent.ENCODING):
            _flag_foreign_line_ends(case, file, changes)


def _pattern(change: Change) -> Pattern | None:
    old, new = change.old.text, change.new.text
    if change.op is Op.MOVE:
        return None
    if change.site and not (old + new).isascii():
        if _is_garbled(change.site.old.text, change.site.new.text, change):
            return Pattern.GARBLED
        if _plain(old) == _plain(new) and change.op is not Op.LAYOUT:
            return Pattern.LOOK_ALIKE
    if change.op is Op.LAYOUT:
        if old.replace("\r", "") == new.replace("\r", ""):
            return Pattern.LINE_ENDS
        return Pattern.INDENTATION if shapes.is_indentation(change) else Pattern.SPACING
    if change.site is None or change.new.file.family is Family.PROSE or change.role is Role.COMMENT:
        return None
    if (
        _caseless(old) == _caseless(new)
        and change.role is Role.BODY
        and (change.new.path.endswith(".sql") or change.new.file.family is Family.DATA)
    ):
        return Pattern.CASE
    old_rest, new_rest = (
        [t for t in side.tokens if t not in _QUOTES] for side in (change.old, change.new)
    )
    requoted = (
        len(change.old.tokens) == len(change.new.tokens) or change.new.file.family is Family.DATA
    )
    if old_rest == new_rest and requoted and change.old.tokens != change.new.tokens:
        return Pattern.QUOTES
    end = change.new.range.end
    ends_line = change.new.source.content[end : end + 1] in ("", "\n", "\r")
    is_code = change.new.file.family is Family.CODE
    return Pattern.SPACING if shapes.is_minor(change) and ends_line and is_code else None


def _caseless(text: str) -> list[str]:
    return text.lower().replace("_", "").split()


def _plain(text: str) -> str:
    return re.sub(
        r"-+", "-", "".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
    )


def _is_garbled(old_line: str, new_line: str, change: Change) -> bool:
    old, new = change.old.text, change.new.text
    if old_line.isascii() or not (shapes.gained(_GARBLED, old_line, new_line) or "?" in new):
        return False
    return re.sub(r"[^!->@-~]", "", old) == re.sub(r"[^!->@-~]", "", new)


def _busy_hunks(changes: Sequence[Change], patterns: dict[Change, Pattern | None]) -> set[int]:
    """Hunks with real work in them, and those that only blank lines keep apart from one."""
    hunks = list(grouped(changes, lambda change: change.hunk).values())
    busy = {hunk[0].hunk for hunk in hunks if not all(map(patterns.get, hunk))}
    for ordered in (hunks, hunks[::-1]):
        for hunk, neighbour in zip(ordered[1:], ordered, strict=False):
            upper, lower = sorted((hunk, neighbour), key=lambda h: h[0].hunk)
            start = (upper[-1].site or upper[-1]).new.range.end
            between = upper[0].new.source.content[
                start : (lower[0].site or lower[0]).new.range.start
            ]
            if neighbour[0].hunk in busy and not between.strip():
                busy.add(hunk[0].hunk)
    return busy


def _standing_apart(pattern: Pattern, members: Sequence[Change], busy: set[int]) -> list[Change]:
    if pattern in _ALWAYS_APART:
        return list(members)
    members = [change for change in members if not change.move]
    if pattern is Pattern.INDENTATION and _changes_indent_unit(members):
        return members
    is_quotes = pattern in (Pattern.QUOTES, Pattern.CASE)
    apart = {
        change
        for change in members
        if change.hunk not in busy or (is_quotes and _only_requoted(change))
    }
    if _line_count(apart) <= _TIDIED_LINES and not is_quotes:
        return [change for change in members if change in apart]
    alike = {(change.old.text, change.new.text) for change in apart if change.site}
    return [c for c in members if c in apart or (c.site and (c.old.text, c.new.text) in alike)]


def _only_requoted(change: Change) -> bool:
    return change.site is not None and all(map(_pattern, change.site.changes))


def _changes_indent_unit(changes: Sequence[Change]) -> bool:
    """Tabs for spaces, or two spaces for four, all through the file."""
    pairs = {(change.old.text, change.new.text) for change in changes if change.old.text}
    if len(changes) <= _TIDIED_LINES or not pairs or not all(new for _, new in pairs):
        return False
    scaled = len(pairs) > 1 and len({len(new) / len(old) for old, new in pairs}) == 1
    indented = sum(line[0] in " \t" for line in changes[0].old.source.lines)
    return (scaled or all(old[0] != new[0] for old, new in pairs)) and weight_of(
        changes
    ) > indented / 3


def _line_count(changes: Sequence[Change] | set[Change]) -> int:
    return max(
        sum({line: change.weight for change in changes for line in change.old.lines}.values()),
        sum({line: change.weight for change in changes for line in change.new.lines}.values()),
    )


def _message(file: FilePair, pattern: Pattern, changes: Sequence[Change]) -> str:
    pairs = dict.fromkeys((spell_out(c.old.text), spell_out(c.new.text)) for c in changes[:200])
    examples = ", ".join(f"{old} became {new}" for old, new in list(pairs)[:2])
    return f"{file.path}: {pattern.value[1]} on {count(_line_count(changes), 'line')} ({examples})"


def _verdict(request: Request | None, pattern: Pattern, item: Item, work_hunks: int) -> Verdict:
    if pattern is Pattern.GARBLED:
        return Verdict(Severity.ERROR, "Text was read or written in the wrong encoding")
    if request is None:
        return Verdict(Severity.INFO, "The request is not known")
    asked = Intent.ENCODING if pattern is Pattern.LINE_ENDS else Intent.FORMAT
    names_it = any(
        not c.old.text.isascii() and c.old.text in request.asked.text for c in item.changes
    )
    if (
        request.wants(asked)
        or names_it
        or (pattern is Pattern.LOOK_ALIKE and request.wants(Intent.ENCODING))
    ):
        return explained("The request asks for formatting")
    if not work_hunks and pattern not in _ALWAYS_APART:
        return explained("It is the only work of the turn")
    lines = _line_count([change for change in item.changes if change.site])
    # The larger the work, the more tidying comes with it.
    tidying = 2 * work_hunks + 8 * request.wants(Intent.REWORK, Intent.MOVE, Intent.COMMENTS)
    allowed = (
        0
        if pattern in _ALWAYS_APART
        else max(tidying * (1 - request.firmness), work_hunks - 1, pattern is not Pattern.QUOTES)
    )
    if lines <= allowed and not request.is_strict:
        return Verdict(Severity.INFO, "A small tidy-up that the request does not mention")
    return Verdict(Severity.WARNING, "The request does not ask for formatting")


def _restyle_new_text(
    pattern: Pattern, taken: Sequence[Change], changes: Sequence[Change]
) -> Iterator[Edit]:
    """The requested lines were written in the new style, so they go back to the old one too."""
    styles = {change.new.text: change.old.text for change in taken}
    for change in changes:
        if change.op not in (Op.INSERT, Op.UPDATE) or _pattern(change):
            continue
        if pattern is Pattern.INDENTATION and _changes_indent_unit(taken):
            yield from _reindent(change, min(styles.items(), key=lambda style: len(style[0])))
        elif pattern is Pattern.QUOTES and len(taken) > 2 * _TIDIED_LINES:
            yield from _requote(change, styles)


def _reindent(change: Change, unit: tuple[str, str]) -> Iterator[Edit]:
    source = change.new.source
    for line in change.new.lines:
        indent, start = indent_of(source.lines[line]), source.starts[line]
        if indent and change.new.range.covers(where := Range(start, start + len(indent))):
            yield repair(change.new.at(where), indent.replace(*unit), change)


def _requote(change: Change, styles: dict[str, str]) -> Iterator[Edit]:
    is_cell = styles.get('"') == "" and change.new.structure.cells(change.new.range)
    if is_cell and '"' not in change.old.text and _NEEDLESSLY_QUOTED.fullmatch(change.new.text):
        yield repair(change.new, change.new.text[1:-1], change)
    for where, role in change.new.structure.regions(change.new.range):
        text = change.new.source[where]
        quote = styles.get(text[-1:], "")
        if role is Role.STRING and quote and quote not in text and change.new.range.covers(where):
            yield repair(change.new.at(where), text.replace(text[-1], quote), change)


def _flag_foreign_line_ends(case: Case, file: FilePair, changes: Sequence[Change]) -> None:
    """New lines whose ends differ from those of all the old ones."""
    old, new = file.old.source.content, file.new.source.content
    if "\r" not in new or not (feeds := old.count("\n")) or old.count("\r\n") not in (0, feeds):
        return
    foreign, native = (r"(?<!\r)\n", "\r\n") if "\r" in old else ("\r\n", "\n")
    ends: list[tuple[Place, Change]] = [
        (change.new.at(Range(*end.span())), change)
        for change in changes
        if case.is_open(change) and change.op is not Op.MOVE
        for end in re.compile(foreign).finditer(new, *change.new.range)
    ]
    if not ends:
        return
    item = next(
        (i for i in case.items if i.kind is Kind.LINE_ENDS and i.changes and i.file is file), None
    )
    if item is None:
        message = f"{file.path}: {count(len(ends), 'new line')} with other line ends than the file"
        verdict = Verdict(Severity.WARNING, "The file now has mixed line ends")
        item = case.add(Item(Kind.LINE_ENDS, verdict=verdict, message=message))
    item.repairs += [repair(end, native, change) for end, change in ends]
    item.new_marks += [end for end, _ in ends]
