"""Content that was converted or copied into another format or file: every record must arrive."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.formats.prose import ProseStructure, reads_as_prose
from undrift.engine.judge.documents.conserving import asking
from undrift.engine.judge.documents.conserving.cells import OWN_KEY
from undrift.engine.judge.documents.conserving.columns import Layout
from undrift.engine.judge.documents.conserving.keys import check_settings
from undrift.engine.judge.documents.conserving.loose_values import check_values
from undrift.engine.judge.documents.conserving.lost_columns import lost_columns
from undrift.engine.judge.documents.conserving.model import HEADING, Pair, Record
from undrift.engine.judge.documents.conserving.pairing import Matching, match_records
from undrift.engine.judge.documents.conserving.records import SAMPLE
from undrift.engine.judge.documents.conserving.rows import RowCheck
from undrift.engine.judge.documents.conserving.running_text import check_words
from undrift.engine.judge.documents.conserving.sides import Sides, find_sides, read
from undrift.engine.judge.documents.conserving.spelling import keys_in
from undrift.engine.judge.documents.conserving.template import Template
from undrift.engine.judge.documents.conserving.values import changed_values
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped
from undrift.engine.judge.phrases import listing
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit, splice
from undrift.engine.request.reader import Request
from undrift.engine.text.tokens import has_substance

# Each try parses the file again.
_MAX_TRIES = 12
_MIN_RESHAPED = 3
_MAX_OWN_WORDS = 0.25
# Looking for records in so many characters of sentences takes a second, and finds none.
_LONG_PROSE = 200_000
_STRICT_FORMATS = (".json", ".geojson", ".jsonl", ".toml", ".xml", ".gpx", ".kml")


class Checked(NamedTuple):
    sides: Sides  # the parts that were compared
    faults: list[Item]


def claim_conversions(case: Case) -> None:
    """Take the changes of a conversion as one explained item, and flag what did not arrive."""
    request = case.request
    if request is None or not asking.may_convert(request):
        return
    written = cache(lambda: keys_in(file.new.source.content for file in case.diff.files))
    hunks = _Hunks(case)
    for sides in list(find_sides(case, request)):
        checked = _check(request, sides, written)
        if checked is None or not (changes := hunks.touching(checked.sides)):
            continue
        olds, news = (listing([place.path for place in side]) for side in checked.sides)
        message = f"{olds} restructured" if sides.is_in_place else f"{olds} converted to {news}"
        verdict = explained("It is the same content in another form")
        work = case.add(Item(Kind.MOVED, changes, verdict, message))
        faults = checked.faults
        for target in sides.targets:
            faults += _keep_parsing(target, faults)
        for item in faults:
            assert item.verdict is not None
            if not item.repairs and item.kind is not Kind.SYNTAX_BROKEN:
                reason = f"{item.verdict.reason}. It could not be put back safely"
                item.verdict = replace(item.verdict, reason=reason)
            item.undone_with.append(work)
            case.add(item)


def _check(request: Request, sides: Sides, written: Callable[[], set[str]]) -> Checked | None:
    """As records, settings, prose or mere values: whichever the two sides line up as."""
    if _is_long_prose(sides) and (faults := _check_unlisted(request, sides)) is not None:
        return Checked(sides, faults)
    matching = match_records(*sides)
    is_listed = matching is not None and _has_columns(matching)
    is_whole = matching is not None and _is_whole(request, matching)
    if not sides.is_in_place and (
        not matching or not is_listed or not is_whole or _are_sections(matching)
    ):
        faults = _check_unlisted(request, sides)
        if faults is not None:
            return Checked(sides, faults)
    fits = matching and is_whole and (is_listed or _has_figures(matching))
    if matching and fits and (checked := _check_records(request, sides, matching, written)):
        return checked
    is_pivot = asking.asks_to_pivot(request) and len(sides.sources) == len(sides.targets) == 1
    faults = check_values(request, sides.sources[0], sides.targets[0]) if is_pivot else None
    return None if faults is None else Checked(sides, faults)


def _is_long_prose(sides: Sides) -> bool:
    source = sides.sources[0]
    return (
        not sides.is_in_place
        and source.range.size > _LONG_PROSE
        and isinstance(source.structure, ProseStructure)
        and 2 * sum(row.size for row in source.structure.table_rows) < source.range.size
        and reads_as_prose(source.text)
    )


def _check_records(
    request: Request, sides: Sides, matching: Matching, written: Callable[[], set[str]]
) -> Checked | None:
    by_source = grouped(matching.pairs, lambda pair: pair.old.home.file)
    layouts = {pairs[0].old.home: Layout(pairs) for pairs in by_source.values()}
    if sides.is_in_place and not _is_reshaped(matching, layouts[sides.sources[0]]):
        return None
    templates = {home: Template(layout) for home, layout in layouts.items()}
    faults = list(RowCheck(request, matching, templates).faults())
    for home, layout in layouts.items():
        faults += changed_values(request, layout, templates[home])
        faults += lost_columns(request, layout, written)
    if sides.is_in_place:
        return Checked(
            Sides([_hull(matching.olds)], [_hull([p.new for p in matching.pairs])]), faults
        )
    return Checked(sides, [*faults, *_around_records(request, sides, matching)])


def _check_unlisted(request: Request, sides: Sides) -> list[Item] | None:
    is_prose = any(
        place.structure.family is Family.PROSE for place in (*sides.sources, *sides.targets)
    )
    faults = None if is_prose else check_settings(request, *sides)
    if faults is None and len(sides.sources) == len(sides.targets) == 1:
        return check_words(request, sides.sources[0], sides.targets[0])
    return faults


def _around_records(request: Request, sides: Sides, matching: Matching) -> Iterator[Item]:
    """The settings or prose above and below the records."""
    if len(sides.sources) == len(sides.targets) == 1:
        old, new = _hull(matching.olds), _hull([pair.new for pair in matching.pairs])
        above = (Range(0, place.range.start) for place in (old, new))
        below = (Range(place.range.end, len(place.source.content)) for place in (old, new))
        for was, now in (above, below):
            if was.size and now.size:
                yield from _check_unlisted(request, Sides([old.at(was)], [new.at(now)])) or ()


def _has_columns(matching: Matching) -> bool:
    """Whether one side names the values of its records, so that they are surely records."""
    old, new = (_usual_columns(side) for side in zip(*matching.pairs[:SAMPLE], strict=True))
    is_sentences = len(old) < 2 and matching.olds[0].home.structure.family is Family.PROSE
    return not is_sentences and any(sum(n[0] != "#" for n in names) > 1 for names in (old, new))


def _are_sections(matching: Matching) -> bool:
    """Named groups of settings, which have only some of their keys in common."""
    sample = matching.olds[:SAMPLE]
    usual, names = _usual_columns(sample), {name for r in sample for name in r.columns}
    return OWN_KEY in usual and len(usual) < 0.7 * len(names)


def _has_figures(matching: Matching) -> bool:
    """Lines that name nothing are records if each has a time, a price or the like set apart."""
    usual = _usual_columns(matching.olds[:SAMPLE])
    return len(usual) > 1 and any(not name.startswith("#text") for name in usual)


def _usual_columns(records: Sequence[Record]) -> list[str]:
    counts = Counter(name for record in records for name in record.columns if name != HEADING)
    return [name for name, count in counts.items() if count > 0.7 * len(records)]


def _is_whole(request: Request, matching: Matching) -> bool:
    """An extract that leaves its source alone need not hold every record, unless it was cut off."""
    pairs = matching.pairs
    if 2 * len(pairs) < len(matching.news) - 2 or _is_commentary(pairs[:SAMPLE]):
        return False
    if (
        2 * (len(pairs) + len(matching.folded)) > len(matching.olds)
        or pairs[0].old.home.file.deleted
        or asking.selects(request)
    ):
        return True
    is_head = all(pair.old.index == index for index, pair in enumerate(pairs[:-2] or pairs))
    return is_head and asking.asks_to_reshape(request)


def _is_commentary(pairs: Sequence[Pair]) -> bool:
    """Sentences about the records have words of their own, where a converted line has few."""
    if any(name[0] != "#" for name in _usual_columns([pair.new for pair in pairs])):
        return False
    fresh = Counter(
        key for old, new in pairs for key in set(new.keys()) - set(old.keys(old.columns))
    )
    own = sum(count for count in fresh.values() if count < 0.7 * len(pairs))
    return own > _MAX_OWN_WORDS * sum(len(set(pair.new.keys())) for pair in pairs)


def _is_reshaped(matching: Matching, layout: Layout) -> bool:
    """Whether records are written another way, and did not merely gain, lose or change values."""
    if len(matching.pairs) < _MIN_RESHAPED or _are_sections(matching):
        return False
    routed = [
        route.slots[0]
        for route in layout.routes.values()
        if route.slots and route.column != HEADING
    ]
    is_reordered = routed != sorted(routed, key=layout.slots.index)
    old, new = (_glue(side) for side in zip(*matching.pairs[:SAMPLE], strict=True))
    headings = layout.routes.get(HEADING)
    is_ungrouped = headings is not None and bool(headings.slots)
    was, now = (_count_headings(side) for side in (matching.olds, matching.news))
    is_grouped = now > was and not all(route.slots for route in layout.routes.values())
    return is_reordered or old != new or is_ungrouped or is_grouped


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


class _Hunks:
    """The open changes, ordered once so that each of many conversions finds its own quickly."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def touching(self, sides: Sides) -> list[Change]:
        """All changes of the hunks that touch the sides."""
        olds, news = ({place.file: place.range for place in side} for side in sides)

        def touches(change: Change) -> bool:
            old, new = olds.get(change.old.file), news.get(change.new.file)
            return self._case.is_open(change) and any(
                part is not None and part.start <= own.range.end and own.range.start <= part.end
                for part, own in ((old, change.old), (new, change.new))
                if change.op is not Op.MOVE or own is change.new or own.file.deleted
            )

        changes, index = self._indexed
        near = (changes[n] for file in {*olds, *news} for n in index[file])
        hunks = {change.hunk for change in near if touches(change)}
        numbers = sorted({n for hunk in hunks for n in index[hunk]})
        return [changes[n] for n in numbers if self._case.is_open(changes[n])]

    @cached_property
    def _indexed(self) -> tuple[list[Change], dict[FilePair | int, list[int]]]:
        """The changes, and their numbers by file and by hunk."""
        changes, index = self._case.open_changes, defaultdict[FilePair | int, list[int]](list)
        for number, change in enumerate(changes):
            for file in {change.old.file, change.new.file}:
                index[file].append(number)
            for hunk in {change.hunk, (change.move or change).hunk}:
                index[hunk].append(number)
        return changes, index


def _keep_parsing(target: Place, faults: Sequence[Item]) -> list[Item]:
    """Withholds repairs that would break the target. Returns a finding if it is broken anyway."""
    content, broken = target.source.content, target.structure.faults

    def parses(repairs: Sequence[Edit]) -> bool:
        own = [edit for edit in repairs if edit.path == target.path]
        return (
            not read(target.path, splice(content, 0, len(content), own)).faults
            if own
            else not broken
        )

    if parses([edit for item in faults for edit in item.repairs]):
        return []
    if not broken:
        for number, item in enumerate(faults):
            if number >= _MAX_TRIES or not parses(item.repairs):
                item.repairs = []
    if not broken or not target.file.created or not target.path.endswith(_STRICT_FORMATS):
        return []
    line = target.source.line_at(broken[0].offset)
    verdict = Verdict(Severity.ERROR, f"On line {line + 1}: {broken[0].description}")
    mark = target.at(target.source.of_lines(line, line + 1))
    return [
        Item(Kind.SYNTAX_BROKEN, [], verdict, f"{target.path} does not parse", new_marks=[mark])
    ]
