"""Checks the columns that are worked out from others, in every record of a bulk."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from undrift.engine.diff.bulks import Bulk
from undrift.engine.diff.record_pairs import spread
from undrift.engine.judge.documents.formulas import Formula, row_formulas
from undrift.engine.judge.documents.sheets import Figure, Sheet, likely_reading

_SAMPLE = 20


def check_computed(bulk: Bulk) -> Iterator[tuple[slice, list[bool]]]:
    """For each formula of the old version that most records keep: its column, and which do."""
    file, olds = bulk.file, bulk.olds or bulk.old.of_file[bulk.file]
    if not olds:
        return
    reading = likely_reading(file.old.source.content)
    old, new = Sheet(file.old, reading), Sheet(file.new, reading)
    rows = spread(bulk.news, _SAMPLE)
    for formula in row_formulas(old, bulk.old.firsts[olds[len(olds) // 2]]):
        sound = [row for row in rows if formula.holds(new, bulk.new.firsts[row])]
        if 2 * len(sound) > len(rows):
            yield _check(bulk, new, formula, sound[len(sound) // 2])


def _check(bulk: Bulk, sheet: Sheet, formula: Formula, model: int) -> tuple[slice, list[bool]]:
    """The record `model` shows which parts the formula takes."""
    records, line = bulk.new, bulk.new.firsts[model]
    start = records.place(model, model).range.start
    offsets = list(accumulate(map(len, records.parts([model])[0]), initial=start))

    def part(figure: Figure) -> slice:
        number = bisect_right(offsets, figure.range.start) - 1
        return slice(number, number + 1)

    def figures(where: slice) -> list[Figure | None]:
        texts = records.column(bulk.news, where)
        read = {text: sheet.figure_in(text.strip()) for text in set(texts)}
        return [read[text] for text in texts]

    result = part(sheet.row(line)[formula.column])
    if formula.is_running:
        return result, [True] * len(bulk)  # the audit follows a balance through the whole file
    terms = zip(*(figures(part(term)) for term in formula.terms(sheet, line)), strict=True)
    return result, [
        own is not None and all(row) and own.fits(formula.combine([t.value for t in row if t]))
        for own, row in zip(figures(result), terms, strict=True)
    ]
