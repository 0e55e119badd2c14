"""Carries a change, or a position, over to a text that has been edited since.

Both work by lines first and then by tokens, so an edit elsewhere on the same line is no obstacle.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, TypeVar

from undrift.engine.diff.lines import common_runs, increasing
from undrift.engine.office.errors import UnreadableError, UnsafeError
from undrift.engine.office.texts import is_packed, office_text
from undrift.engine.text.decoding import LEGACY, Codec, Text, decode, split_lines

# A diff takes time quadratic in its length. Longer runs of tokens count as replaced whole.
MAX_TOKENS = 200_000
# A longer text is first cut at the lines or tokens that both sides have just once.
_MAX_UNCUT = 10_000

_TOKEN = re.compile(r"\w+(?:\.\d\w*)*|[^\S\n]+|.", re.DOTALL)
_MARKERS = ("<" * 7 + " ", ">" * 7 + " ")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Merged:
    """Where the two sides conflict, `data` keeps the current text. None is an absent file."""

    data: bytes | None
    conflict: int | None = None  # the current text's first conflicting line
    pending: bool = False  # whether some of what the change replaces is still there


def merge(base: bytes | None, target: bytes | None, current: bytes | None) -> Merged:
    """Make the change from `base` to `target` in `current`, which also descends from `base`."""
    if target in (base, current):
        return Merged(current)
    if current == base:
        return Merged(target, pending=True)
    if base is None or current is None:
        return Merged(current, conflict=1)
    if target is not None and all(map(is_packed, (base, target, current))):
        return _merge_office(base, target, current)
    old, new, now = decode(base), None if target is None else decode(target), decode(current)
    if old is None or new is None or now is None:
        return Merged(current, conflict=1, pending=True)
    sides = _Lines.of(old), _Lines.of(new), _Lines.of(now)
    merger = _Merger()
    lines = merger.lines(*(side.lines for side in sides))
    data = _merged_codec(old, new, now).encode(_with_line_ends(lines, *sides))
    return Merged(data, merger.conflict, merger.partly_there or data != current)


def _merge_office(base: bytes, target: bytes, current: bytes) -> Merged:
    """Their texts are merged, and the result is written into the current file."""
    try:
        old, new = office_text(base), office_text(target, like=base)
        now = office_text(current, like=base, donor=target)
        merger, sides = _Merger(), [_Lines.of(side) for side in (old, new, now)]
        content = _with_line_ends(merger.lines(*(side.lines for side in sides)), *sides)
        # A change that the texts do not show, such as one of fonts, cannot be carried over.
        conflict = 1 if old.content == new.content else merger.conflict
        is_pending = merger.partly_there or content != now.content or old.content == new.content
        return Merged(now.codec.encode(content), conflict, is_pending)
    except (UnreadableError, UnsafeError):
        return Merged(current, conflict=1, pending=True)


def with_conflicts_resolved(marked: bytes, later: bytes | None) -> bytes | None:
    """A text with git's conflict markers, and those of its later changes that touch them."""
    old = decode(marked)
    lines = split_lines(old.content) if old else []
    opens, closes = ([n for n, line in enumerate(lines) if line.startswith(m)] for m in _MARKERS)
    if not (old and opens):
        return marked
    if later is None or not (new := decode(later)):
        return later
    blocks, new_lines = list(zip(opens, closes, strict=False)), split_lines(new.content)
    for hunk in reversed(_hunks(lines, new_lines)):
        if any(hunk.start <= last and first < hunk.end for first, last in blocks):
            lines[hunk.start : hunk.end] = new_lines[hunk.new_start : hunk.new_end]
    return old.codec.encode("".join(lines))


def pick(base: _T, target: _T, current: _T) -> _T:
    """The merge of a value that cannot be split: the later change wins."""
    return target if current == base else current


class PositionMap:
    """Follows (1-based line, column) positions from one text to a later one."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = (_Lines.of(Text(text, Codec())).lines for text in (old, new))
        self._hunks = _hunks(self._old, self._new)
        self._starts = [hunk.start for hunk in self._hunks]
        self._offsets = [0, *accumulate(map(len, self._old))]
        self._inner: dict[_Hunk, _TokenMap] = {}

    def start(self, line: int, column: int) -> tuple[int, int]:
        """Where a range that began here begins now. Text inserted just here stays outside it."""
        return self._follow(line, column, lean=1)

    def end(self, line: int, column: int) -> tuple[int, int]:
        """Where a range that ended here ends now."""
        return self._follow(line, column, lean=0)

    def _follow(self, line: int, column: int, lean: int) -> tuple[int, int]:
        row = min(line, len(self._old)) - 1
        index = bisect_right(self._starts, row) - 1
        if index < 0:
            return row + 1, column
        hunk = self._hunks[index]
        if row >= hunk.end:
            return row + 1 + hunk.new_end - hunk.end, column
        if hunk not in self._inner:
            olds, news = self._old[hunk.start : hunk.end], self._new[hunk.new_start : hunk.new_end]
            self._inner[hunk] = _TokenMap(olds, news)
        offset = self._offsets[row] - self._offsets[hunk.start] + column
        row, column = self._inner[hunk].follow(offset, lean)
        return min(hunk.new_start + row + 1, len(self._new)), column


class _TokenMap:
    """Follows an offset in some lines to a 0-based line and column in those that replaced them."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        a, b = (_TOKEN.findall("".join(lines)) for lines in (old, new))
        at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in (a, b))
        self._hunks = [
            _Hunk(at[hunk.start], at[hunk.end], new_at[hunk.new_start], new_at[hunk.new_end])
            for hunk in _token_hunks(a, b)
        ]
        self._line_starts = [0, *accumulate(map(len, new))]

    def follow(self, offset: int, lean: int) -> tuple[int, int]:
        if index := bisect_left(self._hunks, (offset + lean,)):
            hunk = self._hunks[index - 1]
            if offset < hunk.end:
                offset = hunk.new_start if lean else hunk.new_end
            else:
                offset += hunk.new_end - hunk.end
        offset = max(min(offset, self._line_starts[-1] - 1), 0)
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]


class _Hunk(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int


class _Cluster(NamedTuple):
    """A range of the base, and the hunks of either side that overlap in it."""

    start: int
    end: int
    wanted: list[_Hunk]
    made: list[_Hunk]


class _Lines(NamedTuple):
    """Lines that all end in a line feed, beside their real ends. The last has no real end."""

    lines: list[str]
    ends: list[str]

    @staticmethod
    def of(text: Text) -> _Lines:
        lines = split_lines(text.content.replace("\r\n", "\n") + "\n")
        ends = re.findall("\r?\n", text.content)
        return _Lines(lines, [text.codec.newline if end == "\n" else end for end in ends])


class _Merger:
    def __init__(self) -> None:
        self.conflict: int | None = None
        self.partly_there = False

    def lines(self, base: list[str], target: list[str], current: list[str]) -> list[str]:
        wanted, made = _hunks(base, target), _hunks(base, current)
        if _already_made(wanted, made, target, current):
            return current
        made = _less_early_lines(made, wanted, base, target, current)
        result, position, shift = [], 0, 0
        for cluster in _clusters(wanted, made, lambda *_: False):
            old = base[cluster.start : cluster.end]
            new = _applied(base, cluster, cluster.wanted, target)
            now = _applied(base, cluster, cluster.made, current)
            result += base[position : cluster.start]
            if old == now or new in (old, now):
                result += pick(old, new, now)
            elif not old:
                result += now if "".join(new) in "".join(now) else new + now
            else:
                texts = ("".join(side) for side in (old, new, now))
                result += split_lines(self._tokens(*texts, line=cluster.start + shift + 1))
            position, shift = cluster.end, shift + len(now) - len(old)
        return result + base[position:]

    def _tokens(self, *texts: str, line: int) -> str:
        base, target, current = map(_TOKEN.findall, texts)

        def joins_lines(hunk: _Hunk) -> bool:
            return "\n" in base[hunk.start : hunk.end]

        result, position = [], 0
        wanted, made = _token_hunks(base, target), _token_hunks(base, current)
        for cluster in _clusters(wanted, made, joins_lines):
            old = base[cluster.start : cluster.end]
            new = _applied(base, cluster, cluster.wanted, target)
            now = _applied(base, cluster, cluster.made, current)
            result += base[position : cluster.start] + pick(old, new, now)
            position = cluster.end
            if old != now and new not in (old, now):
                first = cluster.made[0].new_start
                self.conflict = self.conflict or line + current[:first].count("\n")
                self.partly_there |= not all(_overwritten(h, cluster.made) for h in cluster.wanted)
        return "".join(result + base[position:])


def _already_made(
    wanted: list[_Hunk], made: list[_Hunk], target: list[str], current: list[str]
) -> bool:
    """Whether `target` lies on a shortest way to `current`, however the two diffs are aligned.

    That says nothing about deletions, since an edited line counts as deleted too.
    """

    def size(hunks: list[_Hunk]) -> int:
        return sum(h.end - h.start + h.new_end - h.new_start for h in hunks)

    if any(h.end - h.start > h.new_end - h.new_start for h in wanted):
        return False
    return size(made) == size(wanted) + size(_hunks(target, current))


def _less_early_lines(
    made: list[_Hunk], wanted: list[_Hunk], base: list[str], target: list[str], current: list[str]
) -> list[_Hunk]:
    """Leaves out new lines beside a change that writes them too, or they would come twice.

    A revert that takes an import along inserts such a line.
    """
    beside = {place: hunk for hunk in wanted if hunk.start < hunk.end for place in hunk[:2]}

    def is_early(hunk: _Hunk) -> bool:
        if hunk.start < hunk.end or not (change := beside.get(hunk.start)):
            return False
        written = set(target[change.new_start : change.new_end])
        lines = current[hunk.new_start : hunk.new_end]
        return all(line in written and line not in base for line in lines)

    return [hunk for hunk in made if not is_early(hunk)]


def _overwritten(hunk: _Hunk, others: list[_Hunk]) -> bool:
    if hunk.start == hunk.end:
        return any(other.start < hunk.start < other.end for other in others)
    return any(other.start <= hunk.start and hunk.end <= other.end for other in others)


def _hunks(a: Sequence[str], b: Sequence[str]) -> list[_Hunk]:
    hunks, i, j = [], 0, 0
    for start, new_start, length in (*_runs(a, b), (len(a), len(b), 0)):
        if (i, j) != (start, new_start):
            hunks.append(_Hunk(i, start, j, new_start))
        i, j = start + length, new_start + length
    # Among equal neighbours a hunk has several places. Two diffs must choose the same one.
    limit = len(a)
    for index in reversed(range(len(hunks))):
        start, end, new_start, new_end = hunks[index]
        while end < limit and (
            (start == end and b[new_start] == b[new_end])
            or (new_start == new_end and a[start] == a[end])
        ):
            start, end, new_start, new_end = start + 1, end + 1, new_start + 1, new_end + 1
        hunks[index], limit = _Hunk(start, end, new_start, new_end), start - 1
    return hunks


def _runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    anchors = []
    if min(len(old), len(new)) > _MAX_UNCUT:
        was, now = Counter(old), Counter(new)
        at = {item: i for i, item in enumerate(old) if was[item] == now[item] == 1}
        anchors = increasing([(at[item], j) for j, item in enumerate(new) if item in at])
    i = j = 0
    for a, b in (*anchors, (len(old), len(new))):
        for start, new_start, length in common_runs(old[i:a], new[j:b]):
            yield i + start, j + new_start, length
        if a < len(old):
            yield a, b, 1
        i, j = a + 1, b + 1


def _token_hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    if len(old) + len(new) > MAX_TOKENS:
        return [_Hunk(0, len(old), 0, len(new))]
    hunks: list[_Hunk] = []
    for hunk in _hunks(old, new):
        # A space that two rewritten phrases happen to share is nothing to merge on.
        if hunks and old[hunks[-1].end : hunk.start] == [" "]:
            hunk = _joined(hunks.pop(), hunk)
        hunks.append(hunk)
    return hunks


def _joined(first: _Hunk, last: _Hunk) -> _Hunk:
    return _Hunk(first.start, last.end, first.new_start, last.new_end)


def _clusters(
    wanted: list[_Hunk], made: list[_Hunk], is_sticky: Callable[[_Hunk], bool]
) -> Iterator[_Cluster]:
    """Hunks that only touch stay apart, unless both are insertions or one is sticky."""
    cluster, sticky = None, False
    for hunk, is_made in sorted([(h, False) for h in wanted] + [(h, True) for h in made]):
        if cluster and (
            hunk.start < cluster.end
            or cluster.start == hunk.end
            or (hunk.start == cluster.end and (sticky or is_sticky(hunk)))
        ):
            cluster = cluster._replace(end=max(cluster.end, hunk.end))
        else:
            if cluster:
                yield cluster
            cluster, sticky = _Cluster(hunk.start, hunk.end, [], []), False
        sticky |= is_sticky(hunk)
        (cluster.made if is_made else cluster.wanted).append(hunk)
    if cluster:
        yield cluster


def _applied(base: list[str], cluster: _Cluster, hunks: list[_Hunk], side: list[str]) -> list[str]:
    """One side's version of a cluster."""
    if not hunks:
        return base[cluster.start : cluster.end]
    first, last = hunks[0], hunks[-1]
    middle = side[first.new_start : last.new_end]
    return base[cluster.start : first.start] + middle + base[last.end : cluster.end]


def _merged_codec(base: Text, target: Text, current: Text) -> Codec:
    old, new, now = (replace(text.codec, newline="\n") for text in (base, target, current))
    if now == Codec() and current.content.isascii() and new.encoding == LEGACY:
        return new
    if new == Codec() and target.content.isascii() and old.encoding == LEGACY:
        return now  # ASCII has no encoding of its own to bring along
    return pick(old, new, now)


def _with_line_ends(lines: list[str], base: _Lines, target: _Lines, current: _Lines) -> str:
    """Each line keeps the end it has in the current text, unless the change is to that end."""
    usual = Counter(current.ends or target.ends or ["\n"]).most_common(1)[0][0]
    if len({*base.ends, *target.ends, *current.ends}) <= 1:
        return "".join(lines)[:-1].replace("\n", usual)
    old_style, new_style, style = (set(side.ends) for side in (base, target, current))
    if style == old_style != new_style and len(new_style) == 1:
        return "".join(lines)[:-1].replace("\n", target.ends[0])
    ends = []
    for old, new, now in zip(
        *(_ends(lines, side) for side in (base, target, current)), strict=True
    ):
        if style != old_style and len(style) == 1:
            ends.append(usual)  # an editor has converted the whole file
        else:
            ends.append(pick(old, new, now) if old and new and now else now or new or usual)
    return "".join(line[:-1] + end for line, end in zip(lines, [*ends[:-1], ""], strict=False))


def _ends(lines: list[str], side: _Lines) -> list[str]:
    """The end that each of `lines` has in `side`, or "" if it is not there."""
    own = [*side.ends, ""]
    ends, position = [], 0
    for hunk in _hunks(side.lines, lines):
        count = hunk.new_end - hunk.new_start
        in_place = hunk.end - hunk.start == count
        ends += own[position : hunk.end] if in_place else own[position : hunk.start] + [""] * count
        position = hunk.end
    return ends + own[position:]
