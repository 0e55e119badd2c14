"""The ways in which a text could be cut into records. The other side decides which one is right."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.outline import OutlineStructure
from undrift.engine.formats.prose import ProseStructure
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.tables.cells import cell_at
from undrift.engine.judge.tables.matching import Matching, Pair, match
from undrift.engine.judge.tables.records import HEADING, SAMPLE, Reader, Record, usual_columns
from undrift.engine.text.tokens import has_substance

_MAX_LEVELS = 7
_MAX_TRIES = 3
_MAX_GROWTH = 50  # of a record, by the markup around its values

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+(?:"|\\?\Z)'
# It takes all that stands before the next bracket along, which is far quicker than a match each.
_BRACKET = re.compile(
    rf'(?:[^"\[\]{{}}]++|{_STRING}(?!\s*+:\s*+[\[{{]))*+'
    rf"(?:(?P<open>(?:{_STRING}\s*:\s*)?[\[{{])|(?P<close>[\]}}])|\Z)",
    re.DOTALL,
)
_TAG = re.compile(
    r"(?P<close></[^<>]*>)|(?P<empty><(?:\w[^<>]*+(?<=/)|(?:br|hr|img|meta|link|input)\b[^<>]*)>"
    r"|<\w[^<>]*+>[^<]*+</[^<>]*>)|(?P<open><\w[^<>]*>)"
)
_TITLE = re.compile(r"[^\W_](?:[^\"<>:=\[\]{}\n]*[^\W_])?")


def match_records(sources: Sequence[Place], targets: Sequence[Place]) -> Matching | None:
    """Of all ways to cut both sides, the one in which most stays together in most records."""
    ways = [_regular_cuts(source) for source in sources]
    new_cuts = [_cuts_of(target) for target in targets] if all(ways) else []
    best, best_score = None, 0.1
    for rank in range(min(max(map(len, ways)), _MAX_TRIES) if new_cuts else 0):
        olds = [r for cuts in ways for r in _alike(cuts[min(rank, len(cuts) - 1)].records())]
        found = match(olds, [record for cuts in new_cuts for record in _fitting(olds, cuts)])
        score = _share_kept(found.pairs) * len(found.pairs) / max(len(found.news), 1)
        if len(found.pairs) > 1 and score > best_score + 0.15:
            best, best_score = found, score
        if best_score > 0.6:
            break
    return best


def _cuts_of(home: Place) -> list[Reader]:
    structure = home.structure
    is_table = isinstance(structure, TableStructure)
    rows = structure.records if is_table else ()
    cuts = [(structure.table_rows if isinstance(structure, ProseStructure) else rows, True)]
    if not (is_table and home.path.lower().endswith((".csv", ".tsv"))):
        cuts += ((ranges, False) for ranges in _levels(home))
    distinct: dict[tuple[int, Range, bool], Reader] = {}
    for every, are_rows in cuts:
        if ranges := list(filter(home.range.overlaps, every)):
            reader = Reader(home, ranges, is_table=are_rows)
            distinct.setdefault((len(ranges), reader.records(1)[0].range, are_rows), reader)
    return list(distinct.values())


def _levels(home: Place) -> Iterator[Sequence[Range]]:
    source, content = home.source, home.source.content
    head = content[:2000].lstrip()
    if re.match(r'[\[{]\s*[\[{"]', head) and not re.match(r"\[\[?[\w\"][^,\n]*\]\s*\n", head):
        yield from _nests(content, _BRACKET)
    elif re.match(r"<[?!\w]", head):
        yield from _nests(content, _TAG)
    else:
        own = home.structure
        outline = own if isinstance(own, OutlineStructure) else OutlineStructure(source)
        yield from (outline.blocks, *outline.levels[:_MAX_LEVELS])
        titles = re.finditer(r"^#+ ", content, re.MULTILINE)
        for alike in grouped(titles, lambda title: title[0]).values():
            yield [Range(*ends) for ends in pairwise([*(t.start() for t in alike), len(content)])]
    lines = zip(source.lines, pairwise(source.starts), strict=True)
    yield [Range(*ends) for line, ends in lines if has_substance(line)]


def _nests(content: str, marks: re.Pattern[str]) -> list[list[Range]]:
    levels: dict[int, list[Range]] = defaultdict(list)
    opened: list[int] = []
    for mark in marks.finditer(content):
        kind = mark.lastgroup
        if kind == "open":
            opened.append(mark.start(kind))
        elif kind == "empty" or (kind and opened):
            start = mark.start() if kind == "empty" else opened.pop()
            levels[len(opened)].append(Range(start, mark.end()))
    return [levels[depth] for depth in sorted(levels)[:_MAX_LEVELS]]


def _filled(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if any(map(has_substance, record.values.values()))]


def _alike(records: Sequence[Record]) -> list[Record]:
    """Those that have the usual columns, each with the heading that it stands under."""
    kept = _filled(records)
    if kept and not kept[0].reader.is_table:
        usual = set(usual_columns(kept, 0.5))
        kept = [
            record for record in kept if 2 * len(usual.intersection(record.values)) > len(usual)
        ]
    heading, start = None, max(kept[0].range.start - 200, 0) if kept else 0
    for record in kept:
        source = record.home.source
        if titles := list(_TITLE.finditer(source.content, start, record.range.start)):
            heading = cell_at(source, HEADING, Range(*titles[-1].span()))
        record.heading, start = heading, record.range.end
    has_groups = len({record.heading.keys for record in kept if record.heading}) > 1
    for record in kept if has_groups else ():
        record.values[HEADING] = record.heading.text if record.heading else ""
    return kept


def _regular_cuts(source: Place) -> list[Reader]:
    """Those whose records are alike and fill much of the text, the one with most columns first."""
    ranks: dict[Reader, tuple[bool, bool, float]] = {}
    for cut in _cuts_of(source):
        sample = _filled(cut.records(SAMPLE))
        kept = _alike(sample)
        if len(kept) < 2 or 2 * len(kept) <= len(sample):
            continue
        counts = Counter(name for record in kept for name in record.values)
        usual = {name.partition("[")[0] for name in usual_columns(kept, 0.5)}
        fills = sum(r.range.size for r in kept) * max(len(cut) / SAMPLE, 1) / source.range.size
        is_regular = counts.total() > 0.5 * len(counts) * len(kept) ** 0.7
        if is_regular and fills > 0.25 and sum(len(r.cells) for r in kept) > 1.5 * len(kept):
            ranks[cut] = not cut.is_table, fills < 0.5, -len(usual) * len(cut) ** 0.5
    return sorted(ranks, key=ranks.__getitem__)


def _fitting(olds: Sequence[Record], cuts: Sequence[Reader]) -> list[Record]:
    """Of the cut whose first records each hold most of one old record, and little of others."""
    largest = _MAX_GROWTH * max(record.range.size for record in olds)
    holders = {text: record for record in olds for text in record.values.values()}

    def fit(cut: Reader) -> tuple[float, bool, int]:
        sample = _filled([record for record in cut.records(SAMPLE) if record.range.size <= largest])
        texts = (text for record in sample for text in (*record.values.values(), *record.terms()))
        likely = dict.fromkeys([*olds[: 2 * SAMPLE], *filter(None, map(holders.get, texts))])
        pairs = match(list(likely), sample).pairs
        known = {key for record in likely for key in record.terms()}
        held = sum(len(set(old.terms()) & set(new.terms())) for old, new in pairs)
        spare = sum(len(known.intersection(record.terms())) for record in sample) - held
        score = _share_kept(pairs) * (held - spare / 2) * max(len(cut) / SAMPLE, 1)
        return round(score, 3), cut.is_table, -sum(pair.new.range.size for pair in pairs)

    few = [cut for cut in cuts if len(cut) <= 2 * len(olds) + 10]
    return _filled((max(few, key=fit) if few[1:] else few[0]).records()) if few else []


def _share_kept(pairs: Sequence[Pair]) -> float:
    keys = [(set(old.terms()), set(new.terms())) for old, new in pairs[:SAMPLE]]
    return sum(len(old & new) for old, new in keys) / max(sum(len(old) for old, _ in keys), 1)
