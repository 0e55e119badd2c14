"""Holds every record of a large table against the rest, so that any that stands out is read.

The others are folded away behind a sample, which the rules then judge in their stead.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from undrift.engine.collect import grouped, spread
from undrift.engine.diff.bulks import Bulk, positions_by
from undrift.engine.diff.folding import MIN_FOLDED
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.diff.records import Records
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.tables.column_labels import MISFIT, label_cells
from undrift.engine.judge.tables.conditions import condition_of
from undrift.engine.judge.tables.formulas import row_formulas
from undrift.engine.judge.tables.sheets import Sheet
from undrift.engine.text.numbers import decimal_mark

# So many records of a file that follow no rule are still judged one by one, at about 2 ms each.
MAX_READ = 1500
_MAX_WORDS = 100
_MAX_MENTIONS = 20  # a word that more records have picks out none of them
_MOST_RECORDS = 0.8  # work on a larger share has no condition

# For each bulk, lists of a label for each of its records. Records with equal labels are alike.
Labels = dict[Bulk, list[Sequence[Hashable]]]


def fold_large_tables(case: Case) -> None:
    """Call it before the diff's changes are first read."""
    if case.diff.may_fold:
        by_file = grouped(case.diff.bulks, lambda bulk: bulk.file).values()
        case.diff.fold([bulk for own in by_file for bulk in _screened(case, own)])


def _screened(case: Case, bulks: Sequence[Bulk]) -> Iterator[Bulk]:
    labels: Labels = {bulk: [] for bulk in bulks}
    if any(len(bulk) >= MIN_FOLDED for bulk in bulks):
        _label_values(case, bulks, labels)
        _label_by_condition(case, bulks, labels)
        _label_singled_out(case, bulks, labels)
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


def _label_values(case: Case, bulks: Sequence[Bulk], labels: Labels) -> None:
    """By the rule that each changed column follows, in the records that it left alone as well."""
    computed = set()
    for bulk in (b for b in bulks if len(b) >= MIN_FOLDED and (b.columns or not b.olds)):
        for part, holds in _check_computed(bulk):
            labels[bulk].append([None if is_right else MISFIT for is_right in holds])
            computed.add((bulk, part))
    altered = (
        (bulk, column)
        for bulk in bulks
        for column in bulk.columns
        if not column.is_one_sided and (bulk, column.new.start) not in computed
    )
    asked = case.request.asked.numbers if case.request else frozenset()
    for group in grouped(altered, lambda entry: entry[1].key).values():
        own, column = [bulk for bulk, _ in group], group[0][1]
        if sum(map(len, own)) >= MIN_FOLDED:
            spared = [
                b for b in bulks if b.is_paired and all(c.old != column.old for c in b.columns)
            ]
            for bulk, found in label_cells(asked, own, spared, column).items():
                labels[bulk].append(found)


def _check_computed(bulk: Bulk) -> Iterator[tuple[int, list[bool]]]:
    """For each formula of the old version that most records keep: its part, and which do."""
    file, olds = bulk.file, bulk.olds or bulk.old.of_file[bulk.file]
    mark = decimal_mark(file.old.source.content[:20_000])
    old, new = Sheet(file.old, mark), Sheet(file.new, mark)
    for formula in row_formulas(old, bulk.old.firsts[olds[len(olds) // 2]]) if olds else ():
        sample = spread(bulk.news, 20)
        sound = [row for row in sample if formula.holds(new, bulk.new.firsts[row])]
        if 2 * len(sound) > len(sample):
            result = new.row(bulk.new.firsts[sound[0]])[formula.column]
            holds = [formula.holds(new, bulk.new.firsts[row]) for row in bulk.news]
            yield bulk.new.part_at(sound[0], result.start), holds


def _label_by_condition(case: Case, bulks: Sequence[Bulk], labels: Labels) -> None:
    """The records that went, and those in which one column changed, should have much in common."""
    file, records = bulks[0].file, bulks[0].old
    gone = [bulk for bulk in bulks if not bulk.news and bulk.is_checked and not file.deleted]
    altered = ((bulk, column.old.start) for bulk in bulks for column in bulk.columns)
    by_column = [[bulk for bulk, _ in own] for own in grouped(altered, lambda e: e[1]).values()]
    few = [own for own in by_column if sum(map(len, own)) < _MOST_RECORDS * len(file.old.records)]
    for group in (own for own in (gone, *few) if sum(map(len, own)) >= MIN_FOLDED):
        numbers = {bulk: records.numbers(bulk.olds) for bulk in group}
        condition = case.once(condition_of, file, frozenset[int]().union(*numbers.values()))
        for bulk, own in numbers.items():
            labels[bulk].append([condition is not None and n in condition.misfits for n in own])


def _label_singled_out(case: Case, bulks: Sequence[Bulk], labels: Labels) -> None:
    """A record that is named, selected or locked may have a verdict of its own."""
    file, old, new = bulks[0].file, bulks[0].old, bulks[0].new
    words = sorted(case.request.whole.words, key=_most_telling)[:_MAX_WORDS] if case.request else []
    named = _mentioned(old, file, words), _mentioned(new, file, words)
    bounds = [case.request.only_lines] if case.request and case.request.only_lines else []
    if (selection := case.surroundings.context.selection) and selection.path == file.path:
        bounds.append((selection.first_line, selection.last_line))
    is_locked = "undrift:" in file.old.source.content
    for bulk in (bulk for bulk in bulks if not bulk.stands_still):
        side, rows = (0, bulk.olds) if bulk.olds else (1, bulk.news)
        if is_locked:
            labels[bulk].append([MISFIT] * len(bulk))
        if not named[side].isdisjoint(rows):
            labels[bulk].append([row if row in named[side] else None for row in rows])
        for first, last in bounds if bulk.olds else ():
            labels[bulk].append([first <= old.firsts[row] + 1 <= last for row in rows])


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
