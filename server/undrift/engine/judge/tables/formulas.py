"""Finds out from the old version which figures are worked out from which."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import chain, combinations

from undrift.engine.judge.tables.sheets import LAST, Figure, Sheet
from undrift.engine.text.words import fold

_MEAN = re.compile(r"\b(?:average|mean|avg|moyenne|promedio|media)\b|durchschnitt|平均")
_TOTAL = re.compile(
    r"total|\b(?:sum|somme|suma|soma|somma|balance|due|net|netto|gross|brutto|saldo|solde|razem"
    rf"|totaal|overall|profit|итого|всего)\b|summe|gesamt|[合小总總][计計]|{_MEAN.pattern}"
)
_RATE = re.compile(r"(\d+(?:[.,]\d+)?)\s?%")
_DEDUCTION = re.compile(
    r"\b(?:discount|less\b|deposit|paid|credit|refund|rabatt|anzahlung|remise|descuento|sconto)"
)
_RESULT = re.compile(
    rf"{_TOTAL.pattern}|amount|betrag|montant|import[eo]|cost|value|tax|vat|金[额額]"
)

MAX_TOTALS = 1000
# Sums over all that is above are tried for the last few totals only, to stay linear.
_GRAND_TOTALS = 4
_MAX_GAP = 4  # lines without a figure, within a sum
_MAX_TAXED = 100  # below so long a list, a percentage is a plain value
_SAMPLE = 30
_MAX_COLUMNS = 12
# With fewer rows and no telling name, an equation may hold by chance.
_MIN_UNNAMED_ROWS = 4

Terms = Callable[[Sheet, int], list[Figure]]


@dataclass(frozen=True)
class Formula:
    column: Hashable
    terms: Terms
    combine: Callable[[list[Decimal]], Decimal]
    inputs: Sequence[Hashable] = ()  # the columns of its own row that it takes
    is_running: bool = False  # it builds on the row above, as a balance does

    def work_out(self, sheet: Sheet, line: int) -> Decimal | None:
        terms = self.terms(sheet, line) if sheet.figure(line, self.column) else []
        return self.combine([term.value for term in terms]) if terms else None

    def holds(self, sheet: Sheet, line: int) -> bool:
        value, figure = self.work_out(sheet, line), sheet.figure(line, self.column)
        return value is not None and figure is not None and figure.fits(value)


def add_up(values: list[Decimal]) -> Decimal:
    return sum(values, Decimal(0))


def summing_lines(sheet: Sheet) -> list[int]:
    """Those that speak of a total or a percentage."""
    rates = {n for n, line in enumerate(sheet.source.lines) if "%" in line and _RATE.search(line)}
    return sorted(sheet.saying(_TOTAL) | (rates if len(rates) < _MAX_TAXED else set()))


def total_formulas(sheet: Sheet, lines: Sequence[int]) -> Iterator[tuple[int, Formula]]:
    """Of these lines, those that sum up others or take a percentage of them."""
    totals = sheet.saying(_TOTAL)
    grand = [line for line in lines if line in totals and sheet.row(line)][-_GRAND_TOTALS:]
    for line in lines:
        for column in (c for c in sheet.row(line) if c == LAST or isinstance(c, str)):
            sums = _sums(sheet, line, column, is_grand=line in grand) if line in totals else ()
            rates = (Formula(column, partial(_rate_and_base, column, n), _share) for n in range(3))
            fitting = (f for f in chain(sums, rates) if _is_telling(f, sheet, line))
            if formula := next(fitting, None):
                yield line, formula


def row_formulas(sheet: Sheet, near: int) -> Iterator[Formula]:
    """The equations that hold in every row around a line, one for each column at most."""
    lines = [line for line in _block(sheet, near) if not _TOTAL.search(fold(sheet.label(line)))]
    names = list(dict.fromkeys(name for line in lines for name in sheet.row(line)))
    results = [name for name in names if _RESULT.search(fold(str(name)))]
    others = [name for name in names if name not in results and len(names) <= _MAX_COLUMNS]
    used: set[frozenset[Hashable]] = set()
    # An equation can be solved for any column. The result is the one named so, or else the last.
    for column in (*others, *results)[::-1][:_MAX_COLUMNS]:
        rows = [line for line in lines if column in sheet.row(line)]
        needed = 2 if column in results or column == LAST else _MIN_UNNAMED_ROWS
        if len(_values(sheet, column, rows)) < needed:
            continue
        for formula in _equations(column, names):
            family, tried = frozenset([column, *formula.inputs]), rows[formula.is_running :]
            if (
                family not in used
                and len(tried) >= needed
                and all(formula.holds(sheet, line) for line in tried)
                and all(_values(sheet, name, rows) - {0, 1} for name in formula.inputs)
            ):
                used.add(family)
                yield formula
                break


def _values(sheet: Sheet, column: Hashable, lines: Sequence[int]) -> set[Decimal]:
    return {figure.value for line in lines if (figure := sheet.figure(line, column))}


def _is_telling(formula: Formula, sheet: Sheet, line: int) -> bool:
    figure, terms = sheet.figure(line, formula.column), formula.terms(sheet, line)
    if not figure or not figure.value or not terms or (len(terms) == 1 and figure.value < 10):
        return False
    return figure.fits(formula.combine([term.value for term in terms]))


def _block(sheet: Sheet, line: int) -> list[int]:
    """Some of the lines with figures that adjoin one."""
    found = [line] if len(sheet.row(line)) > 1 else []
    for step in (-1, 1) if found else ():
        at = line + step
        while len(sheet.row(at)) > 1 and abs(at - line) <= _SAMPLE // 2:
            found.append(at)
            at += step
    return sorted(found)


def _sums(sheet: Sheet, line: int, column: Hashable, *, is_grand: bool) -> Iterator[Formula]:
    ways: list[Terms] = [partial(_run, column, -1, carried) for carried in (0, 1, 2)]
    ways.append(partial(_run, column, 1, 0))
    if is_grand:
        ways += [partial(_all_above, column, totals) for totals in (True, False)]
    if is_grand and column == LAST:
        labels = Counter(map(sheet.label, range(min(len(sheet.source.lines), MAX_TOTALS))))
        ways += [partial(_labelled, own) for own, n in labels.most_common(6) if own and n > 1]
    combine = _mean if _MEAN.search(fold(sheet.label(line))) else add_up
    for terms in ways:
        yield Formula(column, terms, combine)
        if sheet.saying(_DEDUCTION):
            yield Formula(column, partial(_with_deductions, terms), combine)


def _run(column: Hashable, step: int, carried: int, sheet: Sheet, line: int) -> list[Figure]:
    """The figures next to a line, up to a gap or another total. `carried` totals count too."""
    terms: list[Figure] = []
    misses, totals = 0, sheet.saying(_TOTAL)
    for at in range(line + step, len(sheet.source.lines) if step > 0 else -1, step):
        figure = sheet.figure(at, column)
        if figure is None:
            # A table's row may lack a figure, and rules and blank lines may set a total off.
            is_row = column != LAST and sheet.structure.cells(sheet.source.of_lines(at, at + 1))
            misses += not is_row
            is_rule = not sheet.label(at) and sheet.source.lines[at].strip()
            if misses > _MAX_GAP or (terms and not (carried or is_row or is_rule)):
                break
        elif at not in totals:
            terms.append(figure)
        elif carried:
            terms.append(figure)
            if not (carried := carried - 1):
                break
        elif terms:
            break
    return terms[::step]


def _all_above(column: Hashable, of_totals: bool, sheet: Sheet, line: int) -> list[Figure]:
    totals = sheet.saying(_TOTAL)
    figures = (sheet.figure(at, column) for at in range(line) if (at in totals) == of_totals)
    return list(filter(None, figures))


def _labelled(label: str, sheet: Sheet, line: int) -> list[Figure]:
    lines = (at for at in range(len(sheet.source.lines)) if sheet.label(at) == label and at != line)
    return list(filter(None, (sheet.figure(at, LAST) for at in lines)))


def _with_deductions(terms: Terms, sheet: Sheet, line: int) -> list[Figure]:
    deductions = sheet.saying(_DEDUCTION)
    return [Figure(-abs(v) if at in deductions else v, at) for v, at in terms(sheet, line)]


def _rate_and_base(column: Hashable, way: int, sheet: Sheet, line: int) -> list[Figure]:
    """A tax or discount is taken of the line above, of the items above, or of a total with them."""
    rate, figure = _RATE.search(sheet.source.lines[line]), sheet.figure(line, column)
    if rate is None or figure is None:
        return []
    base = _run(column, -1, int(way != 1), sheet, line)
    share = Decimal(rate[1].replace(",", ".")).copy_sign(figure.value)
    return [Figure(share, line), *(base[:1] if way == 0 else base)] if base else []


def _equations(column: Hashable, names: list[Hashable]) -> Iterator[Formula]:
    """Among very many columns, a result is taken of those just ahead of it."""
    ahead = names[: names.index(column)]
    others = [n for n in names if n != column] if len(names) <= _MAX_COLUMNS else ahead[-4:]
    for pair in combinations(others, 2):
        for combine in (_product, add_up, _difference, _share):
            yield Formula(column, partial(_cells, pair), combine, pair)
    runs = [others[first:stop] for first, stop in combinations(range(len(others) + 1), 2)]
    for run in runs + [ahead[first:] for first in range(len(ahead) - len(others))]:
        for combine in (add_up, _mean) * (len(run) > 1) + (_product,) * (len(run) == 3):
            yield Formula(column, partial(_cells, run), combine, run)
    for inputs in (*combinations(others, 1), *combinations(others, 2)):
        for sign in (1, -1):
            terms = partial(_carried, column, dict(zip(inputs, (sign, -sign), strict=False)))
            yield Formula(column, terms, add_up, inputs, is_running=True)


def _cells(columns: Sequence[Hashable], sheet: Sheet, line: int) -> list[Figure]:
    figures = [figure for name in columns if (figure := sheet.figure(line, name))]
    return figures if len(figures) == len(columns) else []


def _carried(column: Hashable, signs: dict[Hashable, int], sheet: Sheet, line: int) -> list[Figure]:
    above = sheet.figure(line - 1, column)
    figures = ((sheet.figure(line, name), sign) for name, sign in signs.items())
    moves = [Figure(sign * own.value, line) for own, sign in figures if own]
    return [above, *moves] if above and moves else []


def _mean(values: list[Decimal]) -> Decimal:
    return add_up(values) / len(values)


def _product(values: list[Decimal]) -> Decimal:
    return math.prod(values, start=Decimal(1))


def _difference(values: list[Decimal]) -> Decimal:
    return values[0] - values[1]


def _share(values: list[Decimal]) -> Decimal:
    return values[0] * add_up(values[1:]) / 100
