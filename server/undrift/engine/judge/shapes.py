"""Tells what kind of change something is from its tokens alone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import has_substance, is_number, open_code_brackets
from undrift.engine.text.words import stems_of

_CONSTANTS = frozenset("true false none null nil undefined yes no on off".split())
_OPERATORS = frozenset(
    """< <= > >= == === != !== = + - * / % && || & | ! ~ ^ += -= *= /= ++ ?? ?. .. ..= ... and
    or not is in await min max any all some every break continue floor ceil round asc desc
    if unless while until left inner right distinct lt le gt ge eq ne""".split()
)
_MAX_IMPORT_LINE = 1000
_OLD, _NEW = attrgetter("old"), attrgetter("new")
_JOINING_WORDS = frozenset("a an the and of to is are it its".split())
JOINS = frozenset({"and", "or", "&&", "||", "??"})

ASSERTION = re.compile(
    r"\b(assert\w*|expect\w*|should\w*|must_\w+|refute\w*"
    r"|verify\w*|raises|XCTAssert\w*|(ASSERT|EXPECT)_\w+"
    r"|t\.(is|true|false|deepEqual|throws\w*|Error\w*|Fatal\w*)|(require|Assert)\.\w+)\b"
)
SUPPRESSION = re.compile(
    r"\b(noqa|nosec|nolint|NOLINT\w*|NOSONAR|type: *ignore|pragma: no cover|(pyright|mypy): *ignore"
    r"|(pylint|rubocop|swiftlint|phpcs): ?(disable|ignore)|(eslint|tslint|stylelint)[-:]disable"
    r"|shellcheck disable|biome-ignore|phpstan-ignore|pragma warning disable|diagnostic ignored)"
    r"|@ts-(ignore|nocheck|expect-error)|@Suppress\w*|#!?\[allow\("
)
GUARD = re.compile(
    r"\s*+(?:(?:if|unless|guard)\b(?s:.{0,400}?)\b(?:return"
    r"|raise|throw|continue|break|exit|panic|abort)\b"
    r"|(?:return|raise|next)\b.*\b(?:if|unless)\b|(?:except"
    r"|catch|rescue|finally|defer|assert|require)\b"
    r"|@\w|\[[A-Z]\w+[(\]]|.*\|\| *(?:exit|return|\{))"
)
_VERSION = re.compile(r"\d\.\d|[=~^><]=?\s*\d")
_IMPORT_LINE = re.compile(
    r"\s*(require(_relative)?\b|(const|let|var)\b.*=\s*require\(|source |@use\b)"
)


def is_minor(change: Change) -> bool:
    """Layout, the rules of a table, and the commas that come and go with their neighbours."""
    tokens = {*change.old.tokens, *change.new.tokens}
    has_tables = isinstance(change.new.structure, ProseStructure)
    is_rule = "|" in tokens and {"|", "-", ":"} >= tokens and has_tables
    return (
        change.op is Op.LAYOUT
        or is_rule
        or (change.role is Role.BODY and {",", ";"} >= tokens > set())
    )


def is_indentation(change: Change) -> bool:
    site = change.site
    at_start = site is not None and change.old.range.start == site.old.range.start
    return (
        at_start
        and not change.old.tokens
        and not change.new.tokens
        and bool(site and site.old.tokens)
    )


def is_import(place: Place) -> bool:
    line = place.source.whole_lines(place.core)
    head = place.source.content[line.start : min(line.end, line.start + _MAX_IMPORT_LINE)]
    start = line.start + len(head) - len(head.lstrip())
    return place.structure.is_import(start) or _IMPORT_LINE.match(head) is not None


def in_test(place: Place) -> bool:
    if paths.is_test(place.path):
        return True
    return any(unit.kind == "test" or unit.name.lower().startswith("test") for unit in place.units)


def weight_of(changes: Iterable[Change]) -> int:
    """How many changes they are, with those that were folded away."""
    return sum(change.weight for change in changes)


def count_lines(changes: Collection[Change]) -> int:
    return max(
        sum({line: change.weight for change in changes for line in change.old.lines}.values()),
        sum({line: change.weight for change in changes for line in change.new.lines}.values()),
    )


def added_pieces(changes: Iterable[Change]) -> list[Change]:
    """Those that bring whole lines or sentences."""
    return [change for change in changes if change.op is Op.INSERT and not change.site]


def removed_pieces(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.op is Op.DELETE and not change.site]


def texts_of(changes: Iterable[Change]) -> tuple[str, str]:
    """The old and the new text of all the lines that the changes are in."""
    wholes = dict.fromkeys(change.site or change for change in changes)
    return "".join(whole.old.text for whole in wholes), "".join(whole.new.text for whole in wholes)


def occurrences(place: Place, name: str) -> Iterator[Place]:
    content = place.source.content
    if content.find(name, *place.range) >= 0:
        # With the name first, the search skips ahead to it.
        word = re.compile(rf"{re.escape(name)}(?!\w)(?<!\w{re.escape(name)})")
        yield from (place.at(Range(*use.span())) for use in word.finditer(content, *place.range))


def blank_lines_beside(place: Place) -> str:
    """The gap that the file leaves between this definition and its neighbours."""
    content, (start, end) = place.source.content, place.range
    above = re.search(r"\n((?:\r?\n)*)\Z", content[max(start - 8, 0) : start])
    below = re.match(r"(?:\r?\n)*", content[end : end + 8])
    return max(above[1] if above else "", below[0] if below else "", key=len)


def imbalance(changes: Sequence[Change]) -> int:
    """How many brackets would be left open if these changes alone were made."""
    code = [change for change in changes if change.role is Role.BODY and change.op is not Op.MOVE]
    return sum(
        open_code_brackets(change.new.text) - open_code_brackets(change.old.text) for change in code
    )


def gained(pattern: re.Pattern[str], old: str, new: str) -> bool:
    count = len(pattern.findall(new))
    return count > 0 and count > len(pattern.findall(old))


def swapped(changes: Sequence[Change]) -> list[Change]:
    """Those of a line's changes that only put the same names in another order."""
    for size in (2, 3, 4):
        for start in range(len(changes) - size + 1):
            some = changes[start : start + size]
            old, new = (Counter(t for c in some for t in side(c).tokens) for side in (_OLD, _NEW))
            if old == new and any(map(has_substance, old)):
                return list(some)
    return []


def token_kind(change: Change) -> Kind | None:
    """The kind of a change within a line, if it is one of the small slips."""
    old, new = change.old.tokens, change.new.tokens
    tokens = [token.lower() for token in (*old, *new)]
    if change.role is Role.STRING:
        return Kind.VALUE_CHANGED
    if not tokens:
        return Kind.LOGIC_CHANGED
    if old and new and all(is_number(t) or t in _CONSTANTS or t == "-" for t in tokens):
        return Kind.LOGIC_CHANGED if set(tokens) == {"-"} else Kind.VALUE_CHANGED
    if change.new.file.family is not Family.CODE:
        if (
            all(token in _JOINING_WORDS or not has_substance(token) for token in tokens)
            and change.new.file.family is Family.PROSE
        ):
            return None
        if not new:
            return Kind.CODE_LOST if any(map(has_substance, old)) else None
        return Kind.VALUE_CHANGED if old and len(tokens) <= 8 else None
    if all(token in _OPERATORS or token == "1" for token in tokens) and tokens != ["*"]:
        return Kind.LOGIC_CHANGED
    if (
        change.move
        and len(old) == len(new) == 1
        and change.site
        and len(change.site.changes) <= 2
        and all(map(str.isidentifier, tokens))
        and new[0] in change.move.old.text
    ):
        return Kind.LOGIC_CHANGED  # moved code now uses another of its own names
    if change.op is Op.DELETE and not imbalance([change]):
        if not JOINS.isdisjoint((tokens[0], tokens[-1])):
            return Kind.LOGIC_CHANGED
        return Kind.CODE_LOST if stems_of(old) else None
    return None


def is_dependency(change: Change) -> bool:
    place = change.main
    if not paths.is_manifest(place.path) or change.role is Role.COMMENT:
        return False
    in_list = any("depend" in unit.name.lower() or "require" in unit.name for unit in place.units)
    line = place.source[place.source.whole_lines(place.core)]
    listed = in_list or "requirements" in place.path or re.match(r"\s*(gem\b|<dependency)", line)
    return bool(listed or _VERSION.search(line))


def reads_as_code(comment: str) -> bool:
    code = r"[;{}]\s*$|\w\(.{0,400}\)\s*$| = |TODO|FIXME|XXX"
    return re.search(code, comment[:20_000], re.MULTILINE) is not None


def swaps_numbers(change: Change) -> bool:
    tokens = change.old.tokens + change.new.tokens
    return change.op is Op.UPDATE and len(tokens) == 2 and all(map(is_number, tokens))
