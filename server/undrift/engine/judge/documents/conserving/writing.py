"""Writes one value as the target writes its like: the same spelling, quotes and padding."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, cached_property
from operator import eq

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.formats.tables import TableStructure
from undrift.engine.judge.documents.conserving.cells import Cell
from undrift.engine.judge.documents.conserving.model import Rewrite, point
from undrift.engine.judge.documents.conserving.spelling import (
    from_json,
    has_leading_zero,
    is_numeric,
    keys_of,
    lacking,
    plain_number,
    terms_in,
    unescaped,
)
from undrift.engine.text.tokens import has_substance

Example = tuple[Cell, Cell]  # an old value, and what it became

_TYPED_FORMATS = (".yaml", ".yml", ".toml", "json", ".jsonl")


class Habit:
    """How `home` writes the values of one column."""

    def __init__(self, home: Place, examples: Sequence[Example]) -> None:
        self._home, self._examples = home, examples
        self._nearest = cache(
            lambda shape: max(self._quotes, key=lambda own: list(map(eq, own, shape)))
        )

    @cached_property
    def respell(self) -> Callable[[str], str]:
        """What the conversion did to case, decimal marks and trailing zeros."""
        return max(_STYLES, key=lambda s: sum(s(a.text) == b.text for a, b in self._examples))

    @cached_property
    def is_rearranged(self) -> bool:
        """Whether the parts of a value were put together another way, as those of dates are."""
        compound = [(old, new) for old, new in self._examples if len(old.keys) > 1]
        turned = sum(
            old.keys != new.keys or (old.text[0].isdigit() and self.respell(old.text) != new.text)
            for old, new in compound
        )
        return 2 * turned > len(self._examples)

    def quoted(self, value: str) -> str:
        """Goes by the example that is most like `value`."""
        home, wanted = self._home, _shape(value)
        if isinstance(home.structure, TableStructure):
            is_needed = re.search(f'["\n{re.escape(home.structure.delimiter)}]', value)
            is_always = all(self._quotes.values())
            return '"{}"'.format(value.replace('"', '""')) if is_needed or is_always else value
        nearest = self._nearest(wanted)
        quote = self._quotes[nearest]
        if home.path.endswith(_TYPED_FORMATS):
            if nearest[:2] != wanted[:2]:
                quote = "" if wanted[0] or value in ("true", "false") else quote or '"'
            if has_leading_zero(value) or re.search(r": | #|\n", value):
                quote = quote or '"'
        return quote + escaped(value, home, quote) + quote

    def padded(self, home: Place, cell: Cell, text: str) -> Rewrite:
        """Puts `text` in the cell's place, and keeps the columns lined up if they are."""
        (start, end), (left, first, last, right) = cell.outer, _edges(home, cell.outer)
        if self._alignment == "right" and left:
            return Rewrite(home.at(Range(start - first + left, end)), f" {text}".rjust(last - left))
        if self._alignment == "left" and right > last:
            return Rewrite(
                home.at(Range(start, end + right - last)), f"{text} ".ljust(right - first)
            )
        return Rewrite(home.at(cell.outer), text)

    @cached_property
    def _quotes(self) -> dict[tuple[bool, ...], str]:
        return {_shape(new.text): _quote(self._home, new) for _, new in reversed(self._examples)}

    @cached_property
    def _alignment(self) -> str | None:
        edges = [_edges(self._home, new.outer) for _, new in self._examples]
        if len(edges) < 2 or all(b - a < 2 and d - c < 2 for a, b, c, d in edges):
            return None
        _, starts, ends, stops = (len(set(column)) for column in zip(*edges, strict=True))
        return "right" if ends == 1 < starts else "left" if stops == 1 else None


def read(home: Place, cell: Cell) -> str:
    """The value without its format's escapes."""
    quote = _quote(home, cell)
    if quote == '"' and not isinstance(home.structure, TableStructure):
        return unescaped(from_json(cell.text))
    return unescaped(cell.text.replace(2 * quote, quote))


def _shape(text: str) -> tuple[bool, ...]:
    """What decides whether a format quotes a value."""
    is_word = keys_of(text) in (("true",), ("false",))
    return (
        is_numeric(text) and not has_leading_zero(text),
        is_word,
        has_leading_zero(text),
        bool(re.search("[,:;#]", text)),
    )


def escaped(value: str, home: Place, quote: str) -> str:
    if home.source.content[:200].lstrip().startswith("<"):
        return html.escape(value, quote=False).replace('"', "&quot;" if quote else '"')
    if quote == '"' and not isinstance(home.structure, TableStructure):
        return json.dumps(value, ensure_ascii=False)[1:-1]
    return value.replace(quote, 2 * quote) if quote else value


def corrected(old: Place, olds: Sequence[Cell], new: Place, news: Sequence[Cell]) -> list[Rewrite]:
    """Mends a list of values, or a value that is written in parts."""
    return _relisted(old, olds, new, news) or _corrected_terms(old, olds, new, news)


def _relisted(old: Place, olds: Sequence[Cell], new: Place, news: Sequence[Cell]) -> list[Rewrite]:
    """Puts back the one item that a list has lost."""
    was, now = [cell.keys for cell in olds], [cell.keys for cell in news]
    index = next((n for n, keys in enumerate(now) if was[n : n + 1] != [keys]), len(now))
    if not now or len(was) != len(now) + 1 or was[index + 1 :] != now[index:]:
        return []
    content, first = new.source.content, news[0].outer
    lead = content[new.source.whole_lines(first).start : first.start]
    if len(news) > 1:
        gap = content[first.end : news[1].outer.start]
    elif lead.strip() in ("", "-"):
        gap = "," * (not lead.strip()) + "\n" + lead
    else:
        gap = ", " if lead.endswith("[") else lead
    if has_substance(gap.replace(news[0].name, "")) or "{" in gap or gap == lead:
        return []
    text = Habit(new, [(cell, cell) for cell in news]).quoted(read(old, olds[index]))
    if index:
        return [Rewrite(point(new, news[index - 1].outer.end), gap + text)]
    return [Rewrite(point(new, first.start), text + gap)]


def _corrected_terms(
    old: Place, olds: Sequence[Cell], new: Place, news: Sequence[Cell]
) -> list[Rewrite]:
    """Puts back single words and numbers, if as many are strange as are missing."""
    was, now = (
        [t for c in cells for t in terms_in(c.text, c.range.start)] for cells in (olds, news)
    )
    if len(was) == len(now) and not lacking((t.key for t in was), (t.key for t in now)):
        return []
    old_keys, new_keys = [term.key for term in was], [term.key for term in now]
    if len(was) == len(now):
        differing = [(a, b) for a, b in zip(was, now, strict=True) if a.key != b.key]
        if len(differing) == lacking(old_keys, new_keys).total():
            return [Rewrite(new.at(b.range), old.source[a.range]) for a, b in differing]
    missing = [term for term in was if term.key not in new_keys]
    strange = [term for term in now if term.key not in old_keys]
    if len(missing) != len(strange) or len(missing) != lacking(old_keys, new_keys).total():
        return []
    return [
        Rewrite(new.at(b.range), old.source[a.range]) for a, b in zip(missing, strange, strict=True)
    ]


def _quote(home: Place, cell: Cell) -> str:
    return home.source.content[cell.outer.start : cell.range.start]


def _edges(home: Place, cell: Range) -> tuple[int, int, int, int]:
    """Columns in its line: where its padding starts, it starts, it ends, and its padding ends."""
    content = home.source.content
    line = home.source.starts[home.source.line_at(cell.start)]
    before, after = (
        content[max(line, cell.start - 200) : cell.start],
        content[cell.end : cell.end + 200],
    )
    first, last = cell.start - line, cell.end - line
    return (
        first - len(before) + len(before.rstrip(" ")),
        first,
        last,
        last + len(after) - len(after.lstrip(" ")),
    )


def _for_numbers(style: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: (
        style(plain_number(text)) if is_numeric(text) and not has_leading_zero(text) else text
    )


_STYLES: tuple[Callable[[str], str], ...] = (
    str,
    _for_numbers(str),
    _for_numbers(lambda text: keys_of(text)[0]),
    _for_numbers(lambda text: repr(float(text))),
    _for_numbers(lambda text: f"{Decimal(text):.2f}"),
    lambda text: re.sub(r"(?<=\d),(?=\d)", ".", text),
    lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
    lambda text: {"yes": "true", "no": "false"}.get(text.lower(), text),
    lambda text: {"true": "yes", "false": "no"}.get(text.lower(), text),
    str.lower,
    str.upper,
    str.capitalize,
    str.title,
)
