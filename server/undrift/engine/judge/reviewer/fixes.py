"""Turns a reviewer's fix into tight edits of the new text, and checks their result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Range, Source
from undrift.engine.judge.case import Case
from undrift.engine.judge.reviewer.answer import Lines, Remark, Replacement
from undrift.engine.judge.reviewer.listing import line_gaps
from undrift.engine.report.lost_imports import with_import
from undrift.engine.report.patch import Edit, Patch, apply
from undrift.engine.report.revert_check import check_revert
from undrift.engine.text.secrets import MASK
from undrift.engine.text.tokens import open_brackets

Files = Mapping[str, FilePair]

_MAX_MATCHES = 1000
_LINE_SLACK = 3  # how far a model's line numbers may be off
_PIECE = re.compile(r"\w+(?:\.\d+)*|\W")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def edits_of(remark: Remark, files: Files) -> list[Edit]:
    """No edits if any part of the fix does not match, since half a fix can do harm."""
    if remark.fix is None:
        return []
    # The reviewer never saw what is behind a mask, so only the old version can bring it back.
    if not remark.fix or any(MASK in each.old + each.new for each in remark.fix):
        return [edit for file in files.values() for edit in _undoing(remark, file)]
    edits: set[Edit] = set()
    for each in remark.fix:
        where = _match(each, files[each.path], remark.after) if each.path in files else None
        if where is None or _UNWRITABLE.search(each.new):
            return []
        edits.update(_tightened(files[each.path], where, each.new))
    ordered = sorted(edits)
    overlap = any(a.path == b.path and a.end > b.start for a, b in pairwise(ordered))
    return [] if overlap else ordered


def files_with(case: Case, edits: Sequence[Edit]) -> dict[str, bytes]:
    return apply([Patch(tuple(edits))], case.diff.blocks, case.inputs.before, case.inputs.after)


def is_safe(case: Case, edits: Sequence[Edit]) -> bool:
    """Whether the result passes the revert check, but for imports that a revert takes along."""
    inputs = case.inputs
    if any(inputs.settings.protected.match(edit.path) for edit in edits):
        return False
    fixed = files_with(case, edits)
    problems = check_revert(
        inputs.after, fixed, originals=inputs.before, others=inputs.context.files
    )
    return all(
        name and any(with_import(path, fixed.get(path, b""), inputs.before.get(path, b""), name))
        for path, _, name in problems
    )


def numbers_in(lines: Lines | None, path: str, source: Source) -> range:
    """The lines, if they are in this file and exist. One past its end is the last."""
    if not lines or lines.path != path or lines.numbers.stop > len(source.lines) + 1:
        return range(0)
    last = len(source.lines) - 1
    return range(max(min(lines.numbers.start, last), 0), min(lines.numbers.stop, last + 1))


def _match(replacement: Replacement, file: FilePair, hint: Lines | None) -> Range | None:
    """The reviewer sees only parts of a file, so its line numbers choose among equal pieces."""
    source = file.new.source
    matches = islice(re.finditer(re.escape(replacement.old), source.content), _MAX_MATCHES)
    found = [Range(*match.span()) for match in matches]
    if len(found) == 1:
        return found[0]
    if not (found and replacement.old and (named := numbers_in(hint, file.path, source))):
        return None

    def distance(where: Range) -> int:
        lines = source.line_span(where)
        return max(lines.start - named[-1], named.start - lines[-1], 0)

    best, second = sorted(found, key=distance)[:2]
    return best if distance(best) <= _LINE_SLACK and distance(best) < distance(second) else None


def _tightened(file: FilePair, where: Range, text: str) -> Iterator[Edit]:
    """Without the lines and words that the replacement leaves as they are."""
    source = file.new.source
    start, end = source.whole_lines(Range(where.start, where.end + 1))
    now = Source(source.content[start:end])
    fixed = Source(source.content[start : where.start] + text + source.content[where.end : end])
    for gap in line_gaps(now.lines, fixed.lines):
        lines = now.of_lines(gap.old.start, gap.old.stop)
        old = _PIECE.findall(now[lines])
        new = _PIECE.findall(fixed[fixed.of_lines(gap.new.start, gap.new.stop)])
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        while tail and new[-tail] in ")]}" and open_brackets("".join(new[head:-tail])) > 0:
            tail -= 1  # so that a message quotes whole expressions
        first = start + lines.start + sum(map(len, old[:head]))
        size = sum(map(len, old[head : len(old) - tail]))
        yield Edit(file.path, first, first + size, "".join(new[head : len(new) - tail]))


def _undoing(remark: Remark, file: FilePair) -> Iterator[Edit]:
    """Takes out the added lines that the remark names, and puts back the removed ones."""
    old, new = file.old.source, file.new.source
    before = numbers_in(remark.before, file.path, old)
    after = numbers_in(remark.after, file.path, new)
    for gap in line_gaps(old.lines, new.lines) if before or after else ():
        lost, added = _common(gap.old, before), _common(gap.new, after)
        if lost and not added:
            place = gap.new.start if lost.start == gap.old.start else gap.new.stop
            added = range(place, place)
        if lost or added:
            text = "".join(old.lines[number] for number in lost)
            yield Edit(file.path, *new.of_lines(added.start, added.stop), text)


def _common(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
