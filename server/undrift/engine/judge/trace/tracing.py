"""Traces a turn once, for all rules that go by it."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Range, Structure
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.prose.texts import rewordings_of
from undrift.engine.judge.sources import untouched_sources
from undrift.engine.judge.tables.sides import verified_paths
from undrift.engine.judge.trace.alignment import Alignment
from undrift.engine.judge.trace.stream import Stream
from undrift.engine.judge.work import LAYOUT
from undrift.engine.request.vocabulary import Intent

# Tracing takes some seconds for so many characters, in both versions together.
MAX_TRACED = 500_000
_WORK_PER_CHARACTER = 4
# Of a longer file, only so many characters around its changes are read.
_WHOLE, _MARGIN = 20_000, 500


def trace_of(case: Case, claims: Claims) -> Alignment | None:
    """None for a rewording, a huge turn, or a request that leans on something else."""
    return case.once(_trace, claims)


def _trace(case: Case, claims: Claims) -> Alignment | None:
    request = case.request
    if not request or rewordings_of(case):
        return None
    if not request.is_self_contained and not request.opens_the_work:
        return None
    changes = [c for c in case.diff.changes if claims.holder(c).kind not in LAYOUT]
    olds, news = (
        grouped(places, lambda place: place.file)
        for places in ([c.old for c in changes], [c.new for c in changes])
    )
    # Of a large table, every record was held against the others, and only a sample is in the diff.
    verified = verified_paths(claims) | {fold.leaders.file.path for fold in case.diff.folds}
    if not any(file.created or file.deleted for file in case.diff.files):
        verified |= set(filter(paths.is_workbook, case.inputs.texts))  # compared cell by cell
    changed = (file for file in case.diff.files if file in olds or file in news)
    files = [f for f in changed if not paths.is_lock_file(f.path) and f.path not in verified]
    was = [part for file in files for part in _parts(file, file.old, olds.get(file, []))]
    now = [part for file in files for part in _parts(file, file.new, news.get(file, []))]
    if any(file.created for file in files) and not request.wants(Intent.NEW_CONTENT):
        was += (_whole(file, file.old) for file in untouched_sources(case))
    if not was or not now or sum(part.range.size for part in (*was, *now)) > MAX_TRACED:
        return None
    effort.book_all((part.path, _WORK_PER_CHARACTER * part.range.size) for part in (*was, *now))
    return Alignment(Stream(was, "old"), Stream(now, "new"))


def _parts(file: FilePair, version: Structure, changed: Sequence[Place]) -> list[Place]:
    whole = _whole(file, version)
    longest = max(len(file.old.source.content), len(file.new.source.content))
    if longest <= _WHOLE:
        return [whole]
    parts: list[Range] = []
    for around in sorted(place.around(_MARGIN) for place in changed):
        start, end = version.source.whole_lines(around)
        if parts and start <= parts[-1].end:
            start, end = parts[-1].start, max(end, parts.pop().end)
        parts.append(Range(start, end))
    return [whole.at(part) for part in parts]


def _whole(file: FilePair, version: Structure) -> Place:
    return Place(file, version, Range(0, len(version.source.content)))
