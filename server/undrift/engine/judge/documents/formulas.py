"""Finds out from the old version which figures are worked out from which."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import combinations, islice

from undrift.engine.judge.documents.lexicon import any_of, folded
from undrift.engine.judge.documents.sheets import LAST, Figure, Sheet

_TOTAL = re.compile(
    r"total|\b(?:sum|somme|suma|soma|somma|balance|due|net|netto|gross|brutto|saldo|solde|razem"
    r"|totaal|overall|profit|average|mean|avg|moyenne|promedio|media|итого|всего)\b|summe|gesamt"
    r"|durchschnitt|[合小总總][计計]|平均"
)
_RATE = re.compile(r"(\d+(?:[.,]\d+)?)\s?%")
_DEDUCTION = any_of(
    "discount* less deposit paid credit* refund* rabatt* anzahlung remise descuento sconto"
)
_RESULT = re.compile(
    _TOTAL.pattern + r"|amount|betrag|montant|import[eo]|cost|value|tax|vat|金额|金額"
)
# Lines that speak of a total are tried so many at a time, for as long as some turn out to be one.
_BATCH = 300
MAX_TOTALS = 6000
# Amid so many more figures, a percentage is part of a name or a plain value.
_LONG_LIST = 100
# Sums over all that is above are tried for the last few totals only, to stay linear.
_GRAND_TOTALS = 4
_SAMPLE = 30
# With more columns of figures, only those that are named like a result are tried as one.
_MAX_COLUMNS = 12
_MAX_WIDTH = 250  # no line that is read has more
MAX_GAP = 4
# With fewer rows and no telling name, an equation may hold by chance.
_MIN_UNNAMED_ROWS = 4

Terms = Callable[[Sheet, int], list[Figure]]


@dataclass(frozen=True)
class Formula:
    column: Hashable
    terms: Terms
    combine: Callable[[list[Decimal]], Decimal]
    is_running: bool = False  # it builds on the row above, as a balance does

    def work_out(self, sheet: Sheet, line: int) -> Decimal | None:
        terms = self.terms(sheet, line) if sheet.figure(line, self.column) else []
        return self.combine([term.value for term in terms]) if terms else None

    def holds(self, sheet: Sheet, line: int) -> bool:
        value, figure = self.work_out(sheet, line), sheet.figure(line, self.column)
        return value is not None and figure is not None and figure.fits(value)


def add_up(values: list[Decimal]) -> Decimal:
    return sum(values, Decimal(0))


def total_formulas(sheet: Sheet) -> Iterator[tuple[int, Formula]]:
    """The lines that sum up others, or take a percentage of them."""
    source = sheet.source
    named = sheet.says(_TOTAL)
    lines = [
        line
        for line, text in enumerate(source.lines)
        if named[line] or ("%" in text and _RATE.search(text))
    ]
    last = (line for line in reversed(lines) if named[line] and sheet.row(line))
    grand = list(islice(last, _GRAND_TOTALS))
    ordinary = [line for line in lines if not grand or line < grand[-1]]
    summing: set[int] = set()
    for start in range(0, len(ordinary), _BATCH):
        found = list(_totals_on(sheet, ordinary[start : start + _BATCH], ()))
        summing.update(line for line, _ in found)
        yield from found
        if len(found) < _BATCH // 20 or len(summing) > MAX_TOTALS:
            break
    yield from _totals_on(sheet, [n for n in lines if grand and n >= grand[-1]][:_BATCH], grand)


def _totals_on(
    sheet: Sheet, lines: Sequence[int], grand: Sequence[int]
) -> Iterator[tuple[int, Formula]]:
    for line in lines:
        for column in sheet.row(line):
            if isinstance(column, int) and column != LAST:
                continue
            ways = [*_sums(sheet, column, is_grand=line in grand)] if _is_total(sheet, line) else []
            below = range(line + 1, line + _LONG_LIST)
            if not all(sheet.figure(at, column) and not _is_total(sheet, at) for at in below):
                rates = (partial(_rate_and_base, column, way) for way in (0, 1, 2))
                ways += [Formula(column, terms, _percentage) for terms in rates]
            fitting = (f for f in ways if f.holds(sheet, line) and _is_telling(f, sheet, line))
            if formula := next(fitting, None):
                yield line, formula


def row_formulas(sheet: Sheet, near: int) -> Iterator[Formula]:
    """The equations that hold in every row around a line, one for each column at most."""
    columns = list(sheet.row(near))
    if len(columns) < 2:
        return
    lines = [line for line in _block(sheet, near) if not _TOTAL.search(folded(sheet.label(line)))]
    names = list(dict.fromkeys(name for line in lines for name in sheet.row(line)))
    is_wide = len(columns) > _MAX_COLUMNS
    names = names[: _MAX_WIDTH if is_wide else _MAX_COLUMNS]
    used: set[frozenset[Hashable]] = set()
    # An equation can be solved for any column. The result is the one named so, or else the last.
    for column in sorted(names, key=lambda n: bool(_RESULT.search(folded(str(n)))))[::-1]:
        rows = [line for line in lines if column in sheet.row(line)]
        if is_wide and not _RESULT.search(folded(str(column))):
            continue
        needed = 2 if _RESULT.search(folded(str(column))) or column == LAST else _MIN_UNNAMED_ROWS
        if len({sheet.row(line)[column].value for line in rows}) < needed:
            continue
        others = [name for name in names if name != column]
        equations = _wide_equations(column, names) if is_wide else _equations(column, others)
        for inputs, formula in equations:
            family, tried = frozenset([column, *inputs]), rows[formula.is_running :]
            if (
                family not in used
                and len(tried) >= needed
                and all(formula.holds(sheet, line) for line in tried)
                and all(_matters(sheet, name, rows) for name in inputs)
            ):
                used.add(family)
                yield formula
                break


def _matters(sheet: Sheet, column: Hashable, lines: Sequence[int]) -> bool:
    figures = (sheet.row(line).get(column) for line in lines)
    return any(figure and figure.value not in (0, 1) for figure in figures)


def _is_telling(formula: Formula, sheet: Sheet, line: int) -> bool:
    terms = formula.terms(sheet, line)
    figure = sheet.row(line)[formula.column]
    is_mean = formula.combine is _mean
    if is_mean != bool(re.search("av|mean|moy|medi|durch|平均", folded(sheet.labels[line]))):
        return False
    return figure.value != 0 and (len(terms) > 1 or figure.value > 9)


def _is_total(sheet: Sheet, line: int) -> bool:
    return sheet.says(_TOTAL)[line]


def _block(sheet: Sheet, line: int) -> list[int]:
    """Some of the lines with figures that adjoin one."""
    found = [line]
    for step in (-1, 1):
        at = line + step
        while len(sheet.row(at)) > 1 and abs(at - line) <= _SAMPLE // 2:
            found.append(at)
            at += step
    return sorted(found)


def _sums(sheet: Sheet, column: Hashable, *, is_grand: bool) -> Iterator[Formula]:
    ways: list[Terms] = [partial(_run, column, -1, carried) for carried in (0, 1, 2)]
    ways.append(partial(_run, column, 1, 0))
    if is_grand:
        ways += [partial(_all_above, column, totals) for totals in (True, False)]
        if column == LAST:
            labels = Counter(filter(None, sheet.labels)).most_common(_MAX_COLUMNS)
            ways += [partial(_labelled, label) for label, times in labels if times > 1]
    for terms in ways:
        yield from (Formula(column, terms, combine) for combine in (add_up, _mean))
        yield Formula(column, partial(_with_deductions, terms), add_up)


def _run(column: Hashable, step: int, carried: int, sheet: Sheet, line: int) -> list[Figure]:
    """The figures next to a line, up to a gap or another total. Some totals may count too."""
    key = column, step, carried, line
    if key not in sheet.runs:
        sheet.runs[key] = _find_run(column, step, carried, sheet, line)
    return sheet.runs[key]


def _find_run(column: Hashable, step: int, carried: int, sheet: Sheet, line: int) -> list[Figure]:
    terms: list[Figure] = []
    misses, is_total = 0, sheet.says(_TOTAL)
    for at in range(line + step, len(sheet.labels) if step > 0 else -1, step):
        figure = sheet.figure(at, column)
        if figure is None:
            # A table's row may lack a figure, and rules and blank lines may set a total off.
            is_row = column != LAST and sheet.structure.cells(sheet.source.of_lines(at, at + 1))
            misses += not is_row
            is_rule = not sheet.labels[at] and sheet.source.lines[at].strip()
            if misses > MAX_GAP or (terms and not (carried or is_row or is_rule)):
                break
        elif not is_total[at]:
            terms.append(figure)
        elif carried:
            terms.append(figure)
            if not (carried := carried - 1):
                break
        elif terms:
            break
    return terms[::step]


def _all_above(column: Hashable, totals: bool, sheet: Sheet, line: int) -> list[Figure]:
    is_total = sheet.says(_TOTAL)
    figures = (sheet.figure(at, column) for at in range(line) if is_total[at] == totals)
    return list(filter(None, figures))


def _labelled(label: str, sheet: Sheet, line: int) -> list[Figure]:
    lines = (at for at, other in enumerate(sheet.labels) if other == label and at != line)
    return list(filter(None, (sheet.row(at).get(LAST) for at in lines)))


def _with_deductions(terms: Terms, sheet: Sheet, line: int) -> list[Figure]:
    is_deduction = sheet.says(_DEDUCTION)
    return [
        term._replace(value=-abs(term.value)) if is_deduction[term.line] else term
        for term in terms(sheet, line)
    ]


def _rate_and_base(column: Hashable, way: int, sheet: Sheet, line: int) -> list[Figure]:
    """A tax or discount is taken of the line above, of the items above, or of a total with them."""
    rate = _RATE.search(sheet.source.lines[line])
    if rate is None:
        return []
    base = _run(column, -1, int(way != 1), sheet, line)
    figure = sheet.row(line)[column]
    share = Decimal(rate[1].replace(",", ".")).copy_sign(figure.value)
    return [figure._replace(value=share), *(base[:1] if way == 0 else base)] if base else []


def _equations(
    column: Hashable, others: list[Hashable]
) -> Iterator[tuple[Sequence[Hashable], Formula]]:
    for pair in combinations(others, 2):
        for combine in (_product, add_up, _difference, _percentage):
            yield pair, Formula(column, partial(_cells, pair), combine)
    for first, stop in combinations(range(len(others) + 1), 2):
        run = others[first:stop]
        for combine in (add_up, _mean) * (len(run) > 1) + (_product,) * (len(run) == 3):
            yield run, Formula(column, partial(_cells, run), combine)
    # A running balance.
    for name in others:
        for sign in (1, -1):
            yield [name], Formula(column, partial(_carried, column, {name: sign}), add_up, True)
    for a, b in combinations(others, 2):
        for sign in (1, -1):
            yield (
                [a, b],
                Formula(column, partial(_carried, column, {a: sign, b: -sign}), add_up, True),
            )


def _wide_equations(
    column: Hashable, names: list[Hashable]
) -> Iterator[tuple[Sequence[Hashable], Formula]]:
    """Among very many columns, a result is taken of those just ahead of it."""
    ahead = names[: names.index(column)]
    yield from _equations(column, ahead[1 - _MAX_COLUMNS :])
    for run in (ahead[first:] for first in range(len(ahead) - _MAX_COLUMNS + 1)):
        yield from ((run, Formula(column, partial(_cells, run), way)) for way in (add_up, _mean))


def _cells(columns: Sequence[Hashable], sheet: Sheet, line: int) -> list[Figure]:
    row = sheet.row(line)
    return [row[name] for name in columns] if all(name in row for name in columns) else []


def _carried(column: Hashable, signs: dict[Hashable, int], sheet: Sheet, line: int) -> list[Figure]:
    above = sheet.figure(line - 1, column)
    figures = ((sheet.figure(line, name), sign) for name, sign in signs.items())
    moves = [own if sign > 0 else own._replace(value=-own.value) for own, sign in figures if own]
    return [above, *moves] if above and moves else []


def _mean(values: list[Decimal]) -> Decimal:
    return add_up(values) / len(values)


def _product(values: list[Decimal]) -> Decimal:
    return math.prod(values, start=Decimal(1))


def _difference(values: list[Decimal]) -> Decimal:
    return values[0] - values[1]


def _percentage(values: list[Decimal]) -> Decimal:
    return values[0] * add_up(values[1:]) / 100
