"""Records were converted to another format or shape, and each was found again by its values.

It counts as requested if every column arrived. Where columns were worked out anew or text stands
around the records, that part was not verified, and the conversion is to review.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.tables.cells import OWN_KEY
from undrift.engine.judge.tables.cuts import match_records
from undrift.engine.judge.tables.layout import ConvertedRecords, Layout
from undrift.engine.judge.tables.matching import Matching
from undrift.engine.judge.tables.records import HEADING, SAMPLE, Record, column_of, usual_columns
from undrift.engine.judge.tables.sides import Sides, changes_of, find_sides
from undrift.engine.judge.tables.sweeps import mentions
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import has_substance

_MIN_RESHAPED = 3
_MAX_OWN_WORDS = 0.25
_MOST = 0.8


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if (request := case.request) is None:
        return
    for sides in case.once(find_sides):
        matching = match_records(*sides)
        if matching is None or not _are_records(matching) or not _is_whole(request, matching):
            continue
        by_source = grouped(matching.pairs, lambda pair: pair.old.reader).items()
        layouts = {reader.home: Layout(pairs) for reader, pairs in by_source}
        if sides.is_in_place and not _is_reshaped(matching, layouts[sides.sources[0]]):
            continue
        hulls = Sides([_hull(matching.olds)], [_hull([pair.new for pair in matching.pairs])])
        if changes := changes_of(claims, hulls if sides.is_in_place else sides):
            found = (
                f"{len(matching.pairs):,} of {count(len(matching.olds), 'record')} were found again"
            )
            doubts = list(_unverified(request, sides, matching, layouts))
            yield ConvertedRecords.of(
                sides, changes, found, doubts, matching=matching, layouts=layouts
            )


def _unverified(
    request: Request, sides: Sides, matching: Matching, layouts: dict[Place, Layout]
) -> Iterator[str]:
    for layout in layouts.values():
        if layout.derived:
            yield f"the new values in {listing([code(slot) for slot in layout.derived])}"
        olds = [old for old, _ in layout.sample]
        gone = (c for c in layout.columns if c not in layout.routes and c != HEADING)
        varying = (column for column in gone if len(set(column_of(olds, column))) > 1)
        if unnamed := [column for column in varying if not mentions(request.asked, column)]:
            yield f"what became of {listing([code(column) for column in unnamed])}"
    for target in (place for place in sides.targets if place.structure.faults):
        yield f"{target.path}, which does not parse"
    if matching.lost and request.wants(Intent.SELECT):
        yield f"whether {count(len(matching.lost), 'record')} should be left out"
    for places, records in zip(sides, (matching.olds, matching.news), strict=True):
        size = sum(len(place.text) - place.text.count(" ") for place in places)
        hulls = (_hull(own) for own in grouped(records, lambda record: record.reader).values())
        outside = size - sum(len(hull.text) - hull.text.count(" ") for hull in hulls)
        if outside > max(SAMPLE, (1 - _MOST) * size) and not sides.is_in_place:
            yield f"the text around the records in {listing([place.path for place in places])}"


def _are_records(matching: Matching) -> bool:
    """One side names its values. Sections of settings share only some of their keys."""
    old, new = (usual_columns(side) for side in zip(*matching.pairs[:SAMPLE], strict=True))
    every = {name for record in matching.olds[:SAMPLE] for name in record.values}
    if OWN_KEY in old and len(old) < 0.7 * len(every):
        return False
    is_sentences = len(old) < 2 and matching.olds[0].home.file.family is Family.PROSE
    named = max(sum(name[0] != "#" for name in names) for names in (old, new))
    return not is_sentences and named > 1 and not _is_commentary(matching, new)


def _is_commentary(matching: Matching, columns: Sequence[str]) -> bool:
    """Sentences about the records have words of their own, where a converted line has few."""
    pairs = matching.pairs[:SAMPLE]
    fresh = Counter(k for old, new in pairs for k in set(new.terms()) - set(old.terms(*old.values)))
    own = sum(times for times in fresh.values() if times < 0.7 * len(pairs))
    words = sum(len(set(new.terms())) for _, new in pairs)
    return all(name[0] == "#" for name in columns) and own > _MAX_OWN_WORDS * words


def _is_whole(request: Request, matching: Matching) -> bool:
    """An extract that leaves its source alone need not hold every record, unless it was cut off."""
    pairs = matching.pairs
    if 2 * len(pairs) < len(matching.news) - 2:
        return False
    is_head = all(pair.old.index == index for index, pair in enumerate(pairs[:-2] or pairs))
    return (
        2 * (len(pairs) + len(matching.folded)) > len(matching.olds)
        or request.wants(Intent.SELECT)
        or (is_head and (request.wants(Intent.CONVERT) or pairs[0].old.home.file.deleted))
    )


def _is_reshaped(matching: Matching, layout: Layout) -> bool:
    """Whether records are written another way, and did not merely gain, lose or change values."""
    routed = [route.slots[0] for column, route in layout.routes.items() if column != HEADING]
    is_reordered = routed != sorted(routed, key=layout.slots.index)
    old, new = (_glue(side) for side in zip(*matching.pairs[:SAMPLE], strict=True))
    was, now = (_count_headings(side) for side in (matching.olds, matching.news))
    is_regrouped = HEADING in layout.routes or (now > was and len(routed) < len(layout.columns))
    return len(matching.pairs) >= _MIN_RESHAPED and (is_reordered or old != new or is_regrouped)


def _count_headings(records: Sequence[Record]) -> int:
    content = records[0].home.source.content
    return sum(has_substance(content[a.range.end : b.range.start]) for a, b in pairwise(records))


def _glue(records: Sequence[Record]) -> str:
    """The punctuation that most often stands between two values."""
    glue = Counter(
        re.sub(r"[\w\s\"']", "", record.home.source.content[a.outer.end : b.outer.start])
        for record in records
        for a, b in pairwise(record.cells)
    )
    return max(glue, key=glue.__getitem__, default="")


def _hull(records: Sequence[Record]) -> Place:
    home = records[0].home
    return home.at(home.source.whole_lines(Range(records[0].range.start, records[-1].range.end)))
