"""The references in a formula, such as `Rates!$B$2:B9`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}"
_STRING = r'"(?:[^"]|"")*"'
_BRACKETED = r"\[[^\[\]]*\](?:[\w.]*![$\w:]+)?"  # a table's column, or cells of another workbook
_REFERENCE = re.compile(
    rf"""{_STRING}|{_BRACKETED}|(?<![\w.$\]!])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"""
    rf"(?P<area>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w(\[!])"
)
_CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?")
_PLAIN_NAME = re.compile(r"(?![A-Za-z]{1,3}\d+$)[^\W\d]\w*")
# What programs spell in their own ways.
_SPELLING = re.compile(
    rf"(?P<string>{_STRING})|\s+|_xl[a-z]+\.|(?<=TRUE)\(\)|(?<=FALSE)\(\)"
    r"|(?<![\w.])(?P<number>(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)|(?P<word>[^\W_]+)",
    re.IGNORECASE,
)


class Index(NamedTuple):
    """A row or a column, counted from 1. It is 0 where the reference takes in all of them."""

    number: int
    is_fixed: bool  # it has a `$`


Extent = tuple[Index, Index]


class Reference(NamedTuple):
    sheet: str | None
    columns: Extent
    rows: Extent
    is_range: bool

    def __str__(self) -> str:
        corners = [
            (f"{'$' * column.is_fixed}{letters(column.number)}" if column.number else "")
            + (f"{'$' * row.is_fixed}{row.number}" if row.number else "")
            for column, row in zip(self.columns, self.rows, strict=True)
        ]
        area = ":".join(corners[: 1 + self.is_range])
        return f"{sheet_prefix(self.sheet)}{area}" if self.sheet else area


def references(formula: str) -> list[Reference]:
    found = _REFERENCE.finditer(formula)
    return [_parsed(match["sheet"], match["area"]) for match in found if match["area"]]


def rewritten(formula: str, change: Callable[[Reference], Reference]) -> str:
    """A reference that stays the same keeps its spelling."""

    def respelled(match: re.Match[str]) -> str:
        if not match["area"]:
            return match[0]
        now = change(was := _parsed(match["sheet"], match["area"]))
        return match[0] if now == was else str(now)

    return _REFERENCE.sub(respelled, formula)


def copied(formula: str, right: int, down: int) -> str:
    """As it reads when it is copied to another cell."""

    def offset(extent: Extent, by: int) -> Extent:
        a, b = (i if i.is_fixed or not i.number else Index(i.number + by, False) for i in extent)
        return a, b

    return rewritten(
        formula, lambda r: r._replace(columns=offset(r.columns, right), rows=offset(r.rows, down))
    )


def skeleton(formula: str) -> str:
    """What it does, without what it refers to."""
    return _normalized(_REFERENCE.sub(lambda match: "@" if match["area"] else match[0], formula))


def sheet_prefix(name: str) -> str:
    return f"{name}!" if _PLAIN_NAME.fullmatch(name) else "'{}'!".format(name.replace("'", "''"))


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column > 0 else ""


@cache
def column_number(name: str) -> int:
    return 26 * column_number(name[:-1]) + ord(name[-1]) - ord("A") + 1 if name else 0


@lru_cache(1000)
def _normalized(formula: str) -> str:
    def respelled(match: re.Match[str]) -> str:
        if match["number"]:
            return f"{float(match['number']):.15g}"
        return match["string"] or (match["word"] or "").upper()

    return _SPELLING.sub(respelled, formula)


@lru_cache(1000)
def _parsed(sheet: str | None, area: str) -> Reference:
    columns, rows = [], []
    for corner in area.upper().split(":"):
        match = _CORNER.fullmatch(corner)
        assert match is not None
        columns.append(Index(column_number(match[2] or ""), bool(match[1])))
        rows.append(Index(int(match[4] or 0), bool(match[3])))
    if sheet and sheet[0] == "'":
        sheet = sheet[1:-1].replace("''", "'")
    return Reference(sheet, (columns[0], columns[-1]), (rows[0], rows[-1]), ":" in area)
