"""Groups changes into parts. A hunk is one part, less the parts that need a reason of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.forecast import LONG_LINE, work_on_rewrites
from undrift.engine.diff.model import Change, Op, Site
from undrift.engine.formats.base import Family, Range, Role
from undrift.engine.judge import shapes
from undrift.engine.report.kinds import Kind

# With more changes than this, a line was rewritten, and its values are not slips of their own.
_MAX_OTHER_CHANGES = 3
_MAX_BOUND_LINES = 200
_CLAUSE = re.compile(r"\s*(except|finally|else|elif)\b")


@dataclass(eq=False)
class Part:
    """Changes that a person would accept or reject together."""

    kind: Kind
    changes: list[Change]


def cut_into_parts(changes: Sequence[Change], moves: Sequence[Change]) -> list[Part]:
    """`moves` are all moves of the diff, also those that a rule has taken."""
    effort.book_all(work_on_rewrites(changes))
    exchanging = {p.file for move in moves for p in (move.old, move.new) if len(move.new.lines) > 2}
    by_file = grouped(
        changes,
        lambda c: c.main.file if _is_in_whole_file(c) and c.main.file not in exchanging else None,
    )
    hunks = grouped(by_file.pop(None, ()), lambda change: change.hunk).values()
    parts: list[Part] = []
    holders: dict[Change | None, Part] = {}
    for hunk in sorted(hunks, key=lambda hunk: hunk[0].move is not None):
        for part in _parts_of_hunk(hunk):
            carrier = holders.get(part.changes[0].move)
            if carrier and all(map(shapes.is_minor, part.changes)):
                carrier.changes += part.changes
            else:
                parts.append(part)
                holders.update(dict.fromkeys(part.changes, part))
    for first, *others in list(_bound_by_brackets(parts)):
        for other in others:
            first.changes += other.changes
            other.changes = []
    wholes = [
        Part(Kind.FILE_ADDED if own[0].main.file.created else Kind.FILE_DELETED, own)
        for own in by_file.values()
    ]
    return [*wholes, *(_in_terms_of_its_file(part) for part in parts if part.changes)]


def _in_terms_of_its_file(part: Part) -> Part:
    family = part.changes[0].main.file.family
    is_record = any(c.whole_unit and c.whole_unit.kind == "row" for c in part.changes[:3])
    if family is not Family.CODE and part.kind is Kind.CODE_CHANGED:
        part.kind = Kind.TEXT_CHANGED
    elif family is not Family.CODE and part.kind is Kind.CODE_LOST:
        part.kind = Kind.RECORD_LOST if family is Family.DATA or is_record else Kind.TEXT_LOST
    return part


def _is_in_whole_file(change: Change) -> bool:
    if change.move or change.op is Op.MOVE:
        return False
    return change.old.file.deleted or change.new.file.created


def _parts_of_hunk(changes: Sequence[Change]) -> list[Part]:
    major = [change for change in changes if not shapes.is_minor(change)]
    # What shifts or goes because a wrapper came or went around it is part of that change.
    wraps = any(c.role is Role.BODY and _opens_block(c) for c in major if not c.site)
    pieces = (c for c in major if not c.site and not (wraps and _CLAUSE.match(c.main.text)))
    carved = [*_carve_pieces(list(pieces))]
    heads = {change for part in carved for change in part.changes if change.role is Role.COMMENT}
    carved += _carve_comments([change for change in major if change not in heads])
    code = (
        c for c in major if c.role is not Role.COMMENT and not (wraps and shapes.is_indentation(c))
    )
    for site, at_site in grouped(code, lambda change: change.site).items():
        carved += _carve_site(site, at_site) if site else ()
    owners = {change: part for part in carved for change in part.changes}
    rest = Part(Kind.CODE_CHANGED, [change for change in major if change not in owners])
    owners.update(dict.fromkeys(rest.changes, rest))
    has_rest = bool(rest.changes)
    nearest = owners[major[0]] if major else rest
    following = _following_owners(changes, owners)
    for change, after in zip(changes, following, strict=True):
        if change in owners:
            nearest = owners[change]
        elif has_rest and shapes.is_indentation(change):
            rest.changes.append(change)
        else:
            # A comma at the end of a line is there for the line after it.
            (after if after and change.op is not Op.LAYOUT else nearest).changes.append(change)
    rest.kind = _kind_of_rest(rest)
    parts = [part for part in (rest, *carved) if part.changes]
    order = {change: number for number, change in enumerate(changes)}
    for part in parts:
        part.changes.sort(key=order.__getitem__)
    return sorted(parts, key=lambda part: order[part.changes[0]])


def _following_owners(changes: Sequence[Change], owners: dict[Change, Part]) -> list[Part | None]:
    following: list[Part | None] = [None]
    for change in reversed(changes[1:]):
        following.append(owners.get(change, following[-1]))
    return following[::-1]


def _kind_of_rest(part: Part) -> Kind:
    changes = [change for change in part.changes if not shapes.is_minor(change)]
    ops, roles = {change.op for change in changes}, {change.role for change in changes}
    if not changes:
        return Kind.FORMATTING
    if all(map(shapes.is_dependency, changes)):
        return Kind.DEPENDENCY_CHANGED
    if {change.op for change in changes if not shapes.is_indentation(change)} == {Op.DELETE}:
        return Kind.CODE_LOST
    if ops == {Op.MOVE}:
        return Kind.MOVED
    if ops == {Op.INSERT} and not any(change.site for change in changes):
        return Kind.ADDED
    return Kind.COMMENT_CHANGED if roles == {Role.COMMENT} else Kind.CODE_CHANGED


def _carve_pieces(pieces: Sequence[Change]) -> Iterator[Part]:
    """Whole lines that went, and whole definitions or switches that came."""
    for above, change in zip((None, *pieces), pieces, strict=False):
        if change.role is Role.COMMENT:
            continue
        kind = _lost_kind(change) if change.op is Op.DELETE else _added_kind(change, pieces)
        if kind:
            # A comment shares the fate of the statement below it.
            heads = (
                above
                and above.role is Role.COMMENT
                and above.op is change.op
                and _touch(above, change)
            )
            yield Part(kind, [above, change] if above and heads else [change])


def _touch(upper: Change, lower: Change) -> bool:
    return upper.main.source.content.count("\n", upper.main.core.end, lower.main.core.start) <= 1


def _lost_kind(change: Change) -> Kind | None:
    if (
        shapes.imbalance([change])
        or _opens_block(change)
        or not any(map(str.isalnum, change.old.text))
    ):
        return None
    if shapes.is_dependency(change):
        return Kind.DEPENDENCY_CHANGED
    unit = change.whole_unit
    checks = shapes.in_test(change.old) and (
        shapes.ASSERTION.search(change.old.text) or (unit and "test" in unit.name.lower())
    )
    return Kind.TEST_WEAKENED if checks else Kind.CODE_LOST


def _added_kind(change: Change, pieces: Sequence[Change]) -> Kind | None:
    place, unit = change.new, change.whole_unit
    if change.op is not Op.INSERT or shapes.imbalance([change]):
        return None
    if shapes.is_dependency(change):
        return Kind.DEPENDENCY_CHANGED
    is_field = unit and (
        unit.kind == "element" or (unit.kind == "variable" and len(place.units) > 1)
    )
    if place.file.family is Family.CODE and ((unit and not is_field) or shapes.is_import(place)):
        return Kind.ADDED
    # A decorator, a directive or a setting may switch something off, whatever stands beside it.
    is_switch = place.file.family is Family.DATA or re.match(r"\s*(@|#?\[)", place.text)
    return Kind.ADDED if is_switch and len(pieces) == 1 else None


def _carve_site(site: Site, changes: Sequence[Change]) -> Iterator[Part]:
    """The values and operators of a changed line."""
    if shapes.is_dependency(changes[0]):
        yield Part(Kind.DEPENDENCY_CHANGED, list(changes))
        return
    if shapes.in_test(site.old) and shapes.ASSERTION.search(site.old.text[:LONG_LINE]):
        if not shapes.imbalance(changes):
            yield Part(_kind_of_assertion(changes), list(changes))
        return
    swap = shapes.swapped(changes[:12]) if site.old.file.family is Family.CODE else []
    if swap and not shapes.is_import(site.old):
        yield Part(Kind.LOGIC_CHANGED, swap)
        changes = [change for change in changes if change not in swap]
    slips = grouped(changes, _slip_key).values()
    is_rewritten = len(slips) > _MAX_OTHER_CHANGES + 1 and site.old.file.family is not Family.DATA
    for slip in slips:
        kind = shapes.token_kind(slip[0])
        if kind and (not is_rewritten or shapes.swaps_numbers(slip[0])):
            yield Part(kind, slip)


def _carve_comments(changes: Sequence[Change]) -> Iterator[Part]:
    """Each comment that lost words, with whatever took their place."""
    runs: list[list[Change]] = [[]]
    for change in changes:
        whole = change.site or change
        if change.role is not Role.COMMENT:
            runs.append([])
        elif shapes.gained(shapes.SUPPRESSION, whole.old.text, whole.new.text):
            runs.append([])
            yield Part(Kind.SUPPRESSION_ADDED, [change])
        else:
            runs[-1].append(change)
    for run in runs:
        if any(change.old.tokens for change in run):
            is_lost = all(c.op is Op.DELETE and (not c.site or _loses_comment(c.site)) for c in run)
            yield Part(Kind.COMMENT_LOST if is_lost else Kind.COMMENT_CHANGED, run)


def _loses_comment(site: Site) -> bool:
    return not any(r.role is Role.COMMENT for r in site.new.structure.regions(site.new.range))


def _slip_key(change: Change) -> object:
    """All changes to one string, one cell or one date are one slip."""
    old = change.old
    if change.role is Role.STRING:
        return next(iter(old.structure.regions(old.around(1))), change)
    if old.file.family is Family.CODE:
        return change
    if (
        change.site
        and not re.search(r"\d", old.text + change.new.text)
        and not old.structure.cells(old.range)
    ):
        return _keyed_value(change) or change.site  # words of one value or sentence
    cell = next(
        (c for _, c in old.structure.cells(old.range) if c.covers(old.range) and c.size < 60), None
    )
    signs = ":/.,-" if old.file.family is Family.PROSE else ":/.-"  # `1,200` is one number there
    ahead = old.source.content[max(old.range.start - 30, 0) : old.range.start]
    joined = re.search(rf"[\w{signs}]*$", ahead)
    return cell or old.range.start - len(joined[0] if joined else "")


def _keyed_value(change: Change) -> Range | None:
    """The quoted value that it is in, where a line of data has several."""
    old = change.old
    units = old.units[-1:] if old.file.family is Family.DATA else ()
    values = (u.range for u in units if u.kind == "key" and u.name_offset == u.range.start)
    return next((value for value in values if old.source.content[value.start - 1] == '"'), None)


def _kind_of_assertion(changes: Sequence[Change]) -> Kind:
    expects_another = all(shapes.token_kind(change) for change in changes if change.old.tokens)
    is_altered = any(change.old.tokens for change in changes)
    return Kind.TEST_WEAKENED if expects_another and is_altered else Kind.CODE_CHANGED


def _bound_by_brackets(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """An opening bracket and its closing one must not be reverted apart."""
    bound: list[Part] = []
    balance = 0
    for part in parts:
        change = (
            shapes.imbalance(part.changes) if part.changes[0].main.file.family is Family.CODE else 0
        )
        if not change:
            continue
        if bound and not _is_near(bound[-1], part):
            bound, balance = [], 0
        bound.append(part)
        if not (balance := balance + change):
            yield bound
            bound = []


def _is_near(upper: Part, lower: Part) -> bool:
    lines = lower.changes[0].new.lines.start - upper.changes[-1].new.lines.stop
    return (
        upper.changes[0].main.file is lower.changes[0].main.file and abs(lines) <= _MAX_BOUND_LINES
    )


def _opens_block(change: Change) -> bool:
    return change.main.text.rstrip().endswith(":") and change.main.file.family is Family.CODE
