"""Finds the tokens that differ between a line and what it became."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine import effort
from undrift.engine.diff.forecast import LONG_LINE
from undrift.engine.diff.lines import Run, common_runs
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Family, Field, Range, Region, Role
from undrift.engine.text.tokens import BLANKS, TOKEN, UNSPACED, has_substance

# Of a long line, only the part from the first difference to the last is read, and this much more.
_MARGIN = 2000
_BREAK = re.compile(rf"[{BLANKS},;()\[\]{{}}\"'{UNSPACED}]")
# A changed line of a document is searched for values, and held against patterns and totals.
_WORK_PER_RECORD, _WORK_PER_CHARACTER = 1200, 1.5
# With the judging that follows, which searches each change's whole line several times.
_WORK_PER_CHANGE, _WORK_PER_CONTEXT = 120, 0.05


class Difference(NamedTuple):
    old: Range
    new: Range
    role: Role


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    role: Role


class Roles:
    """The role of each offset, given the comments and strings around."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self._regions = regions
        self._starts = [region.range.start for region in regions]

    def region_at(self, offset: int) -> Region | None:
        index = bisect_right(self._starts, offset) - 1
        found = self._regions[index] if index >= 0 else None
        return found if found and offset < found.range.end else None

    def at(self, offset: int) -> Role:
        region = self.region_at(offset) if self._regions else None
        return region.role if region else Role.BODY


def differences(old: Place, new: Place, old_roles: Roles, new_roles: Roles) -> Iterator[Difference]:
    """Every difference, in order. Indentation and line ends differ on their own."""
    size = old.range.size + new.range.size
    if new.file.family is not Family.CODE and old.text != new.text:
        is_record = new.file.family is Family.DATA or new.structure.cells(new.core)
        effort.book(new.path, _WORK_PER_RECORD * bool(is_record) + _WORK_PER_CHARACTER * size)
    for difference in _differences(old, new, old_roles, new_roles):
        effort.book(new.path, _WORK_PER_CHANGE + _WORK_PER_CONTEXT * size)
        yield difference


def _differences(
    old: Place, new: Place, old_roles: Roles, new_roles: Roles
) -> Iterator[Difference]:
    if not old.text.strip(BLANKS) or not new.text.strip(BLANKS):
        if old.text != new.text:
            yield Difference(old.range, new.range, Role.BODY)
        return
    comparison = _Comparison(old, new, old_roles, new_roles)
    i, j = old.range.start, new.range.start
    for was, now in _cell_pairs(old, new):
        yield from comparison.between(Range(i, was.start), Range(j, now.start))
        yield from comparison.within(was, now)
        i, j = was.end, now.end
    yield from comparison.between(Range(i, old.range.end), Range(j, new.range.end))


def _cell_pairs(old: Place, new: Place) -> list[tuple[Range, Range]]:
    """Cells by position, or by their column's name where columns came or went."""
    olds, news = old.structure.cells(old.core), new.structure.cells(new.core)
    if (
        not olds
        or not news
        or not (old.range.covers(olds[0].range) and new.range.covers(news[0].range))
    ):
        return [(old.core, new.core)]
    if len(olds) == len(news):
        return [(was.range, now.range) for was, now in zip(olds, news, strict=True)]
    runs = common_runs([cell.name for cell in olds], [cell.name for cell in news])
    is_ragged = any(name.startswith("column ") for name in (olds[-1].name, news[-1].name))
    if not runs or is_ragged or _header(old) == _header(new):
        return [(old.core, new.core)]
    pairs: list[tuple[Range, Range]] = []
    i = j = 0
    for run in (*runs, Run(len(olds), len(news), 0)):
        while i < run.old and j < run.new:  # a column that was renamed
            pairs.append((olds[i].range, news[j].range))
            i, j = i + 1, j + 1
        # A cell that only one side has takes the delimiter before it, or after it if it is first.
        a, b = (
            cells[n - 1].range.end if n else cells[0].range.start
            for cells, n in ((olds, i), (news, j))
        )
        pairs += [(_with_delimiter(olds, n, leading=i > 0), Range(b, b)) for n in range(i, run.old)]
        a = pairs[-1][0].end if run.old > i else a
        pairs += [(Range(a, a), _with_delimiter(news, n, leading=j > 0)) for n in range(j, run.new)]
        pairs += [(olds[run.old + n].range, news[run.new + n].range) for n in range(run.length)]
        i, j = run.old + run.length, run.new + run.length
    return pairs


def _header(row: Place) -> list[str]:
    """If the header is as it was, a row with fewer cells did not lose its last column."""
    records = row.structure.records
    return (
        [cell.name for cell in row.structure.cells(records[len(records) // 2])] if records else []
    )


def _with_delimiter(cells: Sequence[Field], index: int, *, leading: bool) -> Range:
    if leading:
        return Range(cells[index - 1].range.end, cells[index].range.end)
    return Range(cells[index].range.start, cells[index + 1].range.start)


class _Comparison:
    def __init__(self, old: Place, new: Place, old_roles: Roles, new_roles: Roles) -> None:
        self._path = new.path
        self._old, self._new = old.source, new.source
        self._old_roles, self._new_roles = old_roles, new_roles

    def between(self, was: Range, now: Range) -> Iterator[Difference]:
        if self._old[was] != self._new[now]:
            old_region = self._old_roles.region_at(was.start)
            inside = old_region and old_region.range.start < was.start
            yield Difference(was, now, old_region.role if old_region and inside else Role.BODY)

    def within(self, was: Range, now: Range) -> Iterator[Difference]:
        if self._old[was] == self._new[now]:
            return
        if max(was.size, now.size) > LONG_LINE:
            was, now = self._differing(was, now)
        effort.book(self._path, _WORK_PER_CHARACTER * (was.size + now.size))
        olds = _tokens(self._old.content, was, self._old_roles)
        news = _tokens(self._new.content, now, self._new_roles)
        i = j = 0
        a, b = was.start, now.start
        for run in (*_matches(olds, news), Run(len(olds), len(news), 0)):
            stop_a = olds[run.old].start if run.length else was.end
            stop_b = news[run.new].start if run.length else now.end
            yield from self._replaced(
                olds[i : run.old], news[j : run.new], Range(a, stop_a), Range(b, stop_b)
            )
            i, j = run.old + run.length, run.new + run.length
            if run.length:
                a, b = olds[i - 1].end, news[j - 1].end
                if self._old.content[stop_a:a] != self._new.content[stop_b:b]:
                    yield from self._respaced(olds[run.old : i], news[run.new : j])

    def _differing(self, was: Range, now: Range) -> tuple[Range, Range]:
        """Without the whole tokens that both start and end with."""
        old, new = self._old[was], self._new[now]
        head = Prefix.similarity(old, new)
        tail = min(Postfix.similarity(old, new), min(was.size, now.size) - head)
        start = _BREAK.search(old, max(head - _MARGIN, 0), head)
        end = _BREAK.search(old, min(was.size - tail + _MARGIN, was.size))
        head, tail = start.start() if start else 0, was.size - end.start() if end else 0
        return Range(was.start + head, was.end - tail), Range(now.start + head, now.end - tail)

    def _respaced(self, olds: Sequence[_Token], news: Sequence[_Token]) -> Iterator[Difference]:
        for n in range(1, len(olds)):
            was, now = Range(olds[n - 1].end, olds[n].start), Range(news[n - 1].end, news[n].start)
            yield from self.between(was, now)

    def _replaced(
        self, olds: Sequence[_Token], news: Sequence[_Token], was: Range, now: Range
    ) -> Iterator[Difference]:
        if not olds and not news:
            yield from self.between(was, now)
            return
        if len(olds) == len(news) > 1 and all(_sort(t) == "value" for t in (*olds, *news)):
            a, b = was.start, now.start
            for old, new in zip(olds, news, strict=True):
                yield from self._replaced([old], [new], Range(a, old.end), Range(b, new.end))
                a, b = old.end, new.end
            yield from self.between(Range(a, was.end), Range(b, now.end))
            return
        if cut := _own_change(olds, news):
            i, j = cut
            a, b = olds[i - 1].end if i else was.start, news[j - 1].end if j else now.start
            yield from self._replaced(olds[:i], news[:j], Range(was.start, a), Range(now.start, b))
            yield from self._replaced(olds[i:], news[j:], Range(a, was.end), Range(b, now.end))
            return
        if olds and news and olds[0].role is Role.BODY:
            lead = Range(was.start, olds[0].start), Range(now.start, news[0].start)
            if self._old[lead[0]] != self._new[lead[1]]:
                yield from self.between(*lead)
                was, now = Range(lead[0].end, was.end), Range(lead[1].end, now.end)
        roles = {token.role for token in (*olds, *news)}
        yield Difference(*self._trimmed(was, now), roles.pop() if len(roles) == 1 else Role.BODY)

    def _trimmed(self, was: Range, now: Range) -> tuple[Range, Range]:
        old, new = self._old.content, self._new.content
        (a, a_end), (b, b_end) = was, now
        while a < a_end and b < b_end and old[a] == new[b] and old[a] in BLANKS:
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1] in BLANKS:
            a_end, b_end = a_end - 1, b_end - 1
        return Range(a, a_end), Range(b, b_end)


def _tokens(content: str, where: Range, roles: Roles) -> list[_Token]:
    found = TOKEN.finditer(content, where.start, where.end)
    return [_Token(t.start(), t.end(), t[0], roles.at(t.start())) for t in found]


def _comment_start(tokens: Sequence[_Token]) -> int:
    start = len(tokens)
    while start and tokens[start - 1].role is Role.COMMENT:
        start -= 1
    return start


def _matches(olds: Sequence[_Token], news: Sequence[_Token]) -> list[Run]:
    old, new = ([(t.text, t.role is Role.COMMENT) for t in side] for side in (olds, news))
    if len(old) == len(new) and all(
        a == b or (a[0][-1].isdigit() and b[0][-1].isdigit()) for a, b in zip(old, new, strict=True)
    ):
        # In `5, 10` against `10, 20`, the two tens have nothing to do with each other.
        return [Run(n, n, 1) for n in range(len(old)) if old[n] == new[n]]
    runs = common_runs(old, new)
    return [run for n, run in enumerate(runs) if not _is_chance(runs, n, olds, news)]


def _is_chance(runs: Sequence[Run], n: int, olds: Sequence[_Token], news: Sequence[_Token]) -> bool:
    """A lone sign that matches between two larger rewrites only cuts one change in two."""
    run = runs[n]
    if run.length > 1 or has_substance(olds[run.old].text):
        return False
    last = runs[n - 1] if n else Run(0, 0, 0)
    following = runs[n + 1] if n + 1 < len(runs) else Run(len(olds), len(news), 0)
    before = run.old - last.old - last.length, run.new - last.new - last.length
    after = following.old - run.old - 1, following.new - run.new - 1
    return min(*before, *after) > 0 and min(max(before), max(after)) > 1


def _own_change(olds: Sequence[_Token], news: Sequence[_Token]) -> tuple[int, int] | None:
    """Where to cut a run of differing tokens that holds two changes side by side."""
    i, j = _comment_start(olds), _comment_start(news)
    if (i or j) and (i < len(olds) or j < len(news)):
        return i, j
    if not olds or not news or len(olds) + len(news) == 2 or olds[0].role is not Role.BODY:
        return None
    longer = max(olds, news, key=len)
    if min(len(olds), len(news)) == 1:
        # `5` to `9, x` is a new value and a new argument.
        if longer[1].text == "," and _sort(olds[0]) == _sort(news[0]) == "value":
            return 1, 1
        if longer[-2].text == "," and _sort(olds[-1]) == _sort(news[-1]) == "value":
            return len(olds) - 1, len(news) - 1
    sorts = [list(map(_sort, side[:4])) for side in (olds, news)]
    return (
        (1, 1)
        if sorts[0] == sorts[1] and len(olds) == len(news) <= 3 and "sign" in sorts[0]
        else None
    )


def _sort(token: _Token) -> str:
    if token.text[0].isdigit() or token.text.lower() in ("true", "false"):
        return "value"
    return (
        "name"
        if has_substance(token.text)
        else "bracket"
        if token.text in "()[]{}.,\"'"
        else "sign"
    )
