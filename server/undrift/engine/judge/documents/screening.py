"""Holds every record of a bulk against the rest, so that any that stands out is read and judged."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from undrift.engine.diff.bulks import Bulk, Column, positions_by
from undrift.engine.diff.folding import MIN_FOLDED
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.diff.records import Records
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents import conditions
from undrift.engine.judge.documents.column_rules import MISFIT, label_cells
from undrift.engine.judge.documents.computed_columns import check_computed
from undrift.engine.judge.items import Case, grouped
from undrift.engine.request.reader import Request

# So many records of a file that follow no rule are still judged one by one, at about 2 ms each.
MAX_READ = 1500
_MAX_WORDS = 100
_MAX_MENTIONS = 20  # a word that more records have picks out none of them
_LINES = re.compile(r"\blines? (\d{1,7})(?: ?(?:-|–|to|through) ?(\d{1,7}))?")

# For each bulk, lists of a label for each of its records. Records with equal labels are alike.
Labels = dict[Bulk, list[Sequence[Hashable]]]


def screen_bulks(case: Case) -> None:
    if not case.diff.may_fold:
        return
    by_file = grouped(case.diff.bulks, lambda bulk: bulk.file)
    case.diff.fold([bulk for file, own in by_file.items() for bulk in _screened(case, file, own)])


def _screened(case: Case, file: FilePair, bulks: Sequence[Bulk]) -> Iterator[Bulk]:
    labels: Labels = {bulk: [] for bulk in bulks}
    if any(len(bulk) >= MIN_FOLDED for bulk in bulks):
        _label_values(case.request, bulks, labels)
        if case.request:
            _label_by_condition(case, case.request, bulks, labels)
        _label_singled_out(case, file, bulks, labels)
    loose: list[tuple[Bulk, list[int]]] = []
    for bulk, columns in labels.items():
        columns = [own for own in columns if len(set(own)) > 1 or own[0] is MISFIT]
        if not columns or len(bulk) < MIN_FOLDED:
            yield bulk
            continue
        for label, positions in positions_by(zip(*columns, strict=True)).items():
            if len(positions) < MIN_FOLDED or (isinstance(label, tuple) and MISFIT in label):
                loose.append((bulk, positions))
            else:
                yield bulk.select(positions)
    room, unread = MAX_READ, defaultdict[Bulk, list[int]](list)
    for bulk, positions in sorted(loose, key=lambda group: len(group[1])):
        if (room := room - len(positions)) < 0:
            unread[bulk] += positions
    yield from (replace(b.select(sorted(rest)), is_checked=False) for b, rest in unread.items())


def _label_values(request: Request | None, bulks: Sequence[Bulk], labels: Labels) -> None:
    """By the rule that each changed column follows, in the records that it left alone as well."""
    computed = set()
    for bulk in bulks:
        if len(bulk) >= MIN_FOLDED and (bulk.columns or not bulk.olds):
            for where, holds in check_computed(bulk):
                labels[bulk].append([None if ok else MISFIT for ok in holds])
                computed.add((bulk, where.start))
    altered = (
        (bulk, column)
        for bulk in bulks
        for column in bulk.columns
        if not column.is_one_sided and (bulk, column.new.start) not in computed
    )
    for group in grouped(altered, lambda entry: (_width(entry[0]), entry[1].key)).values():
        own, column = [bulk for bulk, _ in group], group[0][1]
        if sum(map(len, own)) >= MIN_FOLDED:
            spared = [b for b in bulks if b.is_paired and not _alters(b, column)]
            found = label_cells(request, own, spared, column)
            for bulk in (*own, *spared):
                labels[bulk] += [found[bulk]] if bulk in found else []


def _width(bulk: Bulk) -> tuple[int, int]:
    return len(bulk.old.parts(bulk.olds[:1])[0]), len(bulk.new.parts(bulk.news[:1])[0])


def _alters(bulk: Bulk, column: Column) -> bool:
    return any(own.old == column.old for own in bulk.columns)


def _label_by_condition(
    case: Case, request: Request, bulks: Sequence[Bulk], labels: Labels
) -> None:
    """The records that went, and those in which one column changed, should have much in common."""
    file, records = bulks[0].file, bulks[0].old
    gone = [bulk for bulk in bulks if not bulk.news and bulk.is_checked and not file.deleted]
    altered = ((bulk, column.old.start) for bulk in bulks for column in bulk.columns)
    by_column = [[bulk for bulk, _ in own] for own in grouped(altered, lambda e: e[1]).values()]
    for group in dict.fromkeys(map(tuple, (gone, *by_column))):
        if sum(map(len, group)) < MIN_FOLDED:
            continue
        odd = conditions.learn(case, request, group)
        for bulk in group if odd else ():
            labels[bulk].append([records.ranges[row] in odd for row in bulk.olds])


def _label_singled_out(case: Case, file: FilePair, bulks: Sequence[Bulk], labels: Labels) -> None:
    """A record that is named, selected or locked may have a verdict of its own."""
    old, new = bulks[0].old, bulks[0].new
    words = sorted(case.request.whole.words, key=_most_telling)[:_MAX_WORDS] if case.request else []
    named = _mentioned(old, file, words), _mentioned(new, file, words)
    bounds = _stated_lines(case, file)
    is_locked = "undrift:" in file.old.source.content
    for bulk in bulks:
        side, rows = (0, bulk.olds) if bulk.olds else (1, bulk.news)
        if bulk.stands_still:
            continue
        if is_locked:
            labels[bulk].append([MISFIT] * len(bulk))
        if not named[side].isdisjoint(rows):
            labels[bulk].append([row if row in named[side] else None for row in rows])
        for lines in bounds if bulk.olds else ():
            labels[bulk].append([old.firsts[row] in lines for row in rows])


def _most_telling(word: str) -> tuple[bool, int, str]:
    return word.isalpha(), -len(word), word


def _mentioned(records: Records, file: FilePair, words: Sequence[str]) -> set[int | None]:
    structure = records.structures[file]
    content = structure.source.content
    lower = content.lower()
    content = lower if len(lower) == len(content) else content
    rows: set[int | None] = set()
    for word in map(re.escape, words):
        uses = re.finditer(rf"{word}(?<![\w.]{word})(?!\w)", content)
        first = [Range(*use.span()) for use in islice(uses, _MAX_MENTIONS + 1)]
        if len(first) <= _MAX_MENTIONS:
            rows.update(records.at(Place(file, structure, where)) for where in first)
    return rows


def _stated_lines(case: Case, file: FilePair) -> list[range]:
    stated = _LINES.findall(case.request.whole.folded)[:3] if case.request else []
    bounds = [range(int(first) - 1, int(last or first)) for first, last in stated]
    if (selection := case.surroundings.context.selection) and selection.path == file.path:
        bounds.append(range(selection.first_line - 1, selection.last_line))
    return bounds
