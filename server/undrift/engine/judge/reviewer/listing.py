"""A file as the reviewer sees it: a plain diff with line numbers, and without secrets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from undrift.engine.diff.lines import Gap, common_runs
from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Family
from undrift.engine.text.decoding import split_lines
from undrift.engine.text.secrets import masked
from undrift.engine.text.tokens import indent_of

_CONTEXT = 3  # unchanged lines on either side of a change
# A document up to this size is shown whole, since its parts refer to each other.
SMALL_DOCUMENT = 6_000
_MAX_HEADINGS, _HEADING_REACH = 3, 400
_MAX_CONTEXT_WIDTH = 1_000


def line_gaps(old: Sequence[str], new: Sequence[str]) -> list[Gap]:
    """The runs of lines that differ."""
    gaps, i, j = [], 0, 0
    for a, b, length in (*common_runs(old, new), (len(old), len(new), 0)):
        if (a, b) != (i, j):
            gaps.append(Gap(range(i, a), range(j, b)))
        i, j = a + length, b + length
    return gaps


def diff_rows(file: FilePair, *, whole: bool) -> Iterator[str]:
    """Each row starts with a mark, so a file's text cannot pass for a part of the question."""
    gaps = line_gaps(file.old.source.lines, file.new.source.lines)
    old, new = (shown_lines(side.source.content) for side in (file.old, file.new))
    context = set(range(len(new))) if whole else _context(file, gaps, new)
    starts = {gap.new.start: gap for gap in gaps}
    added = {number for gap in gaps for number in gap.new}
    expected = 0
    for number in sorted({*context, *starts, *added}):
        if number != expected:
            yield "..."
        expected = number + 1
        if gap := starts.get(number):
            yield from (f"-b{n + 1} {old[n]}" for n in gap.old)
        if number in added:
            yield f"+a{number + 1} {new[number]}"
        elif number < len(new):
            cut = "…" * (len(new[number]) > _MAX_CONTEXT_WIDTH)
            yield f" a{number + 1} {new[number][:_MAX_CONTEXT_WIDTH]}{cut}"


def shown_lines(content: str) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(masked(content))]


def _context(file: FilePair, gaps: Sequence[Gap], lines: Sequence[str]) -> set[int]:
    numbers = {0} if file.family is Family.DATA else set()  # a table's header
    for gap in gaps:
        numbers.update(range(gap.new.start - _CONTEXT, gap.new.stop + _CONTEXT))
        numbers.update(_headings(lines, gap.new.start))
    return {number for number in numbers if 0 <= number < len(lines)}


def _headings(lines: Sequence[str], number: int) -> list[int]:
    """The lines that open the outermost blocks around this one, going by indentation."""
    first = next((line for line in lines[number : number + _CONTEXT] if line.strip()), "")
    depth, found = len(indent_of(first)), []
    for above in range(number - 1, max(number - _HEADING_REACH, -1), -1):
        if depth == 0:
            break
        text, indent = lines[above].strip(), len(indent_of(lines[above]))
        if indent < depth and (text[:1].isalpha() or text[:1] == '"'):
            depth = indent
            found.append(above)
    return found[-_MAX_HEADINGS:]
