"""Which old texts went into which new ones, going by the words and numbers that they share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from undrift.engine.diff.lines import common_runs
from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Range, Source, Structure
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.conserving import asking
from undrift.engine.judge.items import Case, grouped
from undrift.engine.request.reader import Request
from undrift.engine.text.decoding import decode

_MAX_FOUND = 30  # of the files that only a search suggests as sources
_MAX_SOURCE_BYTES = 20_000_000  # as for the files that were touched
_PROBES = 4
_MIN_SHARED = 4
_MIN_RESHAPED_LINES = 3
_DATA_AS_CODE = (".sql", ".html", ".htm", ".tf", ".tfvars", ".hcl")
_SAME_FORMAT = {"yml": "yaml", "htm": "html", "markdown": "md"}
_FILE_NAME = re.compile(r"(?<![\w./-])(?:\w[\w.-]*+/)*+\w[\w-]*+(?:\.\w+)+")
_STAMP = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)")
_WORD = re.compile(r"[^\W\d_]{2,}|[1-9]\d*")

_Words = Callable[[Place], set[str]]


class Sides(NamedTuple):
    sources: list[Place]
    targets: list[Place]

    @property
    def is_in_place(self) -> bool:
        return self.sources[0].file is self.targets[0].file


def find_sides(case: Case, request: Request) -> Iterator[Sides]:
    files = [file for file in case.diff.files if _is_document(file.path, file.new)]
    created = [_whole(file, file.new) for file in files if file.created and file.new.source.content]
    deleted = [_whole(file, file.old) for file in files if file.deleted and file.old.source.content]
    words = cache(_words)
    for targets in grouped(created, lambda place: _format(place.path)).values():
        if sides := _sides_of(case, request, targets, deleted, words):
            yield sides
    changes = grouped(case.open_changes, lambda change: change.main.file)
    for file in (file for file in files if not file.created and not file.deleted):
        is_asked = asking.asks_to_reshape(request) or (
            isinstance(file.old, TableStructure) and asking.asks_to_reorder(request)
        )
        if is_asked and (sides := _reshaped(request, file, changes.get(file, []))):
            yield sides


def read(path: str, content: str) -> Structure:
    source = Source(content)
    return read_versions(path, source, source, [])[1]


def _sides_of(
    case: Case, request: Request, targets: Sequence[Place], deleted: Sequence[Place], words: _Words
) -> Sides | None:
    written = set().union(*map(words, targets))
    sources = _contributors(deleted, written, words)
    if sources and _share_of_lines(sources, targets) > (
        0.7 if _is_same_format(sources, targets) else 0.9
    ):
        return None  # the lines moved as they were
    sources = sources or _contributors(list(_untouched(case, request, targets)), written, words)
    if not sources:
        return None
    is_kept = not sources[0].file.deleted
    if _is_same_format(sources, targets) and not (
        asking.asks_to_redistribute(request) or (asking.asks_to_reshape(request) and not is_kept)
    ):
        return None
    known = set().union(*map(words, sources))
    copies = [target for target in targets if 3 * len(words(target) & known) > len(words(target))]
    return Sides(sources, copies) if copies else None


def _contributors(candidates: Sequence[Place], written: set[str], words: _Words) -> list[Place]:
    """The fewest that account for what was written: of two files that say the same, the closer."""
    shares = []
    for place in candidates:
        common = words(place) & written
        shares.append((len(common) / max(len(words(place)), 1), common, place))
    chosen, covered = list[Place](), set[str]()
    for share, common, place in sorted(shares, key=lambda s: -s[0] * len(s[1])):
        is_main = (
            not chosen
            and len(common) >= _MIN_SHARED
            and (share > 0.4 or len(common) > 0.6 * len(written))
        )
        is_part = chosen and share > 0.7 and _format(place.path) == _format(chosen[0].path)
        if is_main or (is_part and 10 * len(common - covered) > len(common)):
            chosen.append(place)
            covered |= common
    return list(filter(set(chosen).__contains__, candidates))


def _untouched(case: Case, request: Request, targets: Sequence[Place]) -> Iterator[Place]:
    surroundings = case.surroundings
    stems = {_stem(target.path) for target in targets}

    def is_meant(path: str) -> bool:
        return _stem(path) in stems or request.whole.names_path(path)

    probes = _probes(targets[0].text)
    holders = dict(holder for probe in probes for holder in surroundings.containing(probe))
    found = dict(sorted(holders.items())[:_MAX_FOUND])
    meant = {path: data for path, data in surroundings.untouched.items() if is_meant(path)}
    # A source that is meant may be larger than the files that a search reads.
    if files := surroundings.context.files:
        near = {path for probe in probes for path in files.search(probe, _MAX_FOUND)}
        near.update(_FILE_NAME.findall(request.whole.text)[:_MAX_FOUND])
        near -= {*found, *meant, *surroundings.touched}
        meant |= {path: files.read(path) or b"" for path in sorted(filter(is_meant, near))}
    found |= {
        path: text.content
        for path, data in meant.items()
        if len(data) <= _MAX_SOURCE_BYTES and (text := decode(data))
    }
    for path in sorted(found):
        if (
            found[path]
            and not surroundings.settings.ignored.match(path)
            and not paths.is_lock_file(path)
        ):
            structure = read(path, found[path])
            if _is_document(path, structure):
                yield _whole(FilePair(path, structure, structure), structure)


def _probes(text: str) -> list[str]:
    """What to search the workspace for: from each stretch, its longest rare words."""
    step = len(text) // _PROBES + 1
    probes = []
    for start in range(0, len(text), step):
        words = grouped(re.findall(r"\w+(?:[.-]\w+)*", text[start : start + min(step, 5000)]), str)
        rarest = sorted(words, key=lambda word: (len(words[word]), -len(word)))
        probes += rarest[:2]
    return probes


def _reshaped(request: Request, file: FilePair, changes: Sequence[Change]) -> Sides | None:
    """The stretch of a file that was written anew."""
    changes = [c for c in changes if c.old.file is c.new.file and c.op is not Op.LAYOUT]
    olds, news = [c.old.range for c in changes], [c.new.range for c in changes]
    if not changes or (_keeps_its_columns(file) and not asking.asks_to_pivot(request)):
        return None
    old, new = (
        Place(
            file,
            side,
            side.source.whole_lines(
                Range(min(r.start for r in ranges), max(r.end for r in ranges))
            ),
        )
        if file.family is Family.PROSE
        else _whole(file, side)
        for side, ranges in ((file.old, olds), (file.new, news))
    )
    is_rewritten = len(old.lines) >= _MIN_RESHAPED_LINES and _share_of_lines([old], [new]) < 0.9
    return Sides([old], [new]) if is_rewritten and not _is_rewrapped(old, new) else None


def _is_rewrapped(old: Place, new: Place) -> bool:
    if old.file.family is not Family.PROSE:
        return False
    was, now = old.text.split(), new.text.split()
    return sum(run.length for run in common_runs(was, now)) > 0.98 * max(len(was), len(now))


def _keeps_its_columns(file: FilePair) -> bool:
    old, new = file.old, file.new
    if not isinstance(old, TableStructure) or not isinstance(new, TableStructure):
        return False
    was, now = old.table.names, new.table.names
    is_same_order = [name for name in was if name in now] == [name for name in now if name in was]
    return old.delimiter == new.delimiter and is_same_order


def _share_of_lines(sources: Sequence[Place], targets: Sequence[Place]) -> float:
    olds, news = (
        (
            line.strip(" \t\r\n,")
            for p in side
            for line in p.source.lines[p.lines.start : p.lines.stop]
        )
        for side in (sources, targets)
    )
    old, present = list(filter(_WORD.search, olds)), set(news)
    return sum(map(present.__contains__, old)) / max(len(old), 1)


def _is_same_format(sources: Sequence[Place], targets: Sequence[Place]) -> bool:
    return _format(sources[0].path) == _format(targets[0].path)


def _is_document(path: str, structure: Structure) -> bool:
    return structure.family is not Family.CODE or path.lower().endswith(_DATA_AS_CODE)


def _words(place: Place) -> set[str]:
    text = " ".join(set(place.text.split()))
    if re.search(r"T\d{4}", text):
        text = _STAMP.sub(r"\1 \2 \3 \4 \5 ", text)
    return set(_WORD.findall(text.casefold()))


def _whole(file: FilePair, structure: Structure) -> Place:
    return Place(file, structure, Range(0, len(structure.source.content)))


def _format(path: str) -> str:
    suffix = path.rpartition("/")[2].rpartition(".")[2].lower()
    return _SAME_FORMAT.get(suffix, suffix)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
