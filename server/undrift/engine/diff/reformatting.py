"""Finds the statements that a formatter rewrote, so that they need no closer look."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.lines import Alignment, Gap, Run, common_runs
from undrift.engine.diff.model import FilePair
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.languages import Language
from undrift.engine.formats.statements import Statement, canonical, statements_of

_FORMATTERS_SIGNS = str.maketrans("", "", " \t\r\n\\\"'(),;uUfFrRbB#0")

Stretch = tuple[Sequence[Statement], Sequence[Statement]]


def reformatted_gaps(file: FilePair, alignment: Alignment) -> tuple[list[Gap], bool]:
    """Those statements, and whether they are all that differs."""
    if not isinstance(file.new, CodeStructure) or not _looks_reformatted(file, alignment):
        return [], False
    language = file.new.language
    olds, news = (statements_of(side.source, language) for side in (file.old, file.new))
    found, is_all = [], True
    as_written = ([(each.depth, each.text) for each in side] for side in (olds, news))
    for (was, now), is_equal in _aligned(olds, news, *as_written):
        for (old, new), is_same in () if is_equal else _by_meaning(was, now, language):
            if is_same:
                found.append(_differing_lines(file, old, new))
            is_all = is_all and is_same
    return [gap for gap in found if gap.old or gap.new], is_all


def _differing_lines(file: FilePair, olds: Sequence[Statement], news: Sequence[Statement]) -> Gap:
    was, now = (range(side[0].lines.start, side[-1].lines.stop) for side in (olds, news))
    old, new = (
        file.old.source.lines[was.start : was.stop],
        file.new.source.lines[now.start : now.stop],
    )
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return Gap(range(was.start + head, was.stop - tail), range(now.start + head, now.stop - tail))


def _looks_reformatted(file: FilePair, alignment: Alignment) -> bool:
    """A quick test, since cutting a file into statements takes nearly as long as parsing it."""

    def bare(text: str) -> str:
        return text.translate(_FORMATTERS_SIGNS).lower()

    old, new, gaps = file.old.source, file.new.source, alignment.differing_lines()
    rewrapped = (gap for gap in gaps if gap.old and gap.new and len(gap.old) != len(gap.new))
    texts = ((bare(old[was]), bare(new[now])) for was, now in map(alignment.ranges, rewrapped))
    # Sorted, since a comment may have moved to the end of the joined line.
    if any(was and len(was) == len(now) and sorted(was) == sorted(now) for was, now in texts):
        return True
    return bare(old.content) == bare(new.content)


def _by_meaning(
    olds: Sequence[Statement], news: Sequence[Statement], language: Language
) -> Iterator[tuple[Stretch, bool]]:
    keys = (
        [(each.depth, canonical(each.text, language)) for each in side] for side in (olds, news)
    )
    for (was, now), is_same in _aligned(olds, news, *keys):
        yield (was, now), is_same or _are_cut_otherwise(was, now, language)


def _are_cut_otherwise(
    olds: Sequence[Statement], news: Sequence[Statement], language: Language
) -> bool:
    """Whether only the line breaks between them moved, and none changed its block by that."""
    sides = olds, news
    if (
        not olds
        or not news
        or len({canonical("".join(s.text for s in side), language) for side in sides}) > 1
    ):
        return False
    old_depths, new_depths = (_depths_by_token(side, language) for side in sides)
    return all(new_depths.get(start, depth) == depth for start, depth in old_depths.items())


def _depths_by_token(statements: Sequence[Statement], language: Language) -> dict[int, int]:
    starts = accumulate((len(canonical(each.text, language)) for each in statements), initial=0)
    return {start: each.depth for start, each in zip(starts, statements, strict=False)}


def _aligned(
    olds: Sequence[Statement], news: Sequence[Statement], *keys: Sequence[Hashable]
) -> Iterator[tuple[Stretch, bool]]:
    """The stretches whose keys match, and those between them."""
    i = j = 0
    for a, b, length in (*common_runs(*keys), Run(len(olds), len(news), 0)):
        if (a, b) != (i, j):
            yield (olds[i:a], news[j:b]), False
        i, j = a + length, b + length
        if length:
            yield (olds[a:i], news[b:j]), True
