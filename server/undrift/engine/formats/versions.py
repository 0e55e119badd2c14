"""Reads a new version of a text by what sets it apart from one that has been read."""

from __future__ import annotations

from bisect import bisect_left

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.formats.base import Range, Source
from undrift.engine.recent import recent
from undrift.engine.text.decoding import split_lines

# With more characters than this between the first change and the last, reading afresh is as quick.
MAX_SPREAD = 20_000


def sources(old: str, new: str) -> tuple[Source, Source]:
    """Both versions. While a file is being edited, each new one is close to the last."""
    known = _known_versions(old)
    known[1:] = [latest := _revised(known[-1], new)]
    return known[0], latest


def spread(one: Source, other: str) -> tuple[Range, Range] | None:
    """The lines from the first difference to the last on each side, unless they are many."""
    head = Prefix.similarity(one.content, other)
    start = one.content.rfind("\n", 0, head) + 1
    tail = min(Postfix.similarity(one.content, other), min(len(one.content), len(other)) - head)
    end = one.content.find("\n", len(one.content) - tail) + 1 or len(one.content)
    was, now = Range(start, end), Range(start, end + len(other) - len(one.content))
    return (was, now) if max(was.size, now.size) <= MAX_SPREAD else None


@recent
def _known_versions(old: str) -> list[Source]:
    return [Source(old)]


def _revised(base: Source, content: str) -> Source:
    differing = spread(base, content)
    if differing is None:
        return Source(content)
    was, now = differing
    first, stop = (bisect_left(base.starts, offset) for offset in was)
    lines = split_lines(content[now.start : now.end])
    keys = list(map(str.strip, lines))
    source = Source(content, [*base.lines[:first], *lines, *base.lines[stop:]])
    source.keys = [*base.keys[:first], *keys, *base.keys[stop:]]
    source.key_counts = base.key_counts.copy()
    source.key_counts.subtract(base.keys[first:stop])
    source.key_counts.update(keys)
    # All created files follow each other here, and each would carry the lines of those before.
    for key in base.keys[first:stop]:
        if not source.key_counts[key]:
            del source.key_counts[key]
    return source
