"""Settings were converted to another format, and each key was found again with its value.

`db.maxPool`, `DB_MAX_POOL` and `max-pool` under `db` are the same key. One that is gone or has
another value is a warning, unless the request names it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.tables.cells import OWN_KEY, Cell, cells_in
from undrift.engine.judge.tables.repairs import Rewrite, point, shown
from undrift.engine.judge.tables.sides import Converted, Sides, changes_of, find_sides
from undrift.engine.judge.tables.values import could_be_same, has_leading_zero
from undrift.engine.judge.tables.writing import Habit, read
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.request.phrase import Phrase

_MIN_MATCHED = 0.6
_WORK_PER_LINE = 100
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_SWITCHES = ({"on", "true", "1"}, {"off", "false", "0"})
_REFERENCE = re.compile(r"^[*&|>]|\$\{|%\(")


@dataclass(eq=False)
class _Setting:
    home: Place
    path: tuple[str, ...]
    cells: list[Cell]

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(map(str.lower, _PART.findall(" ".join(self.path))))

    @property
    def parent(self) -> tuple[str, ...]:
        return (*self.path[:-1], self.path[-1].rpartition(".")[0])

    @property
    def terms(self) -> list[str]:
        return sorted(key for cell in self.cells for key in cell.keys)

    @property
    def text(self) -> str:
        return ", ".join(cell.text for cell in self.cells)

    @property
    def places(self) -> list[Place]:
        return [self.home.at(cell.range) for cell in self.cells]


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for sides in case.once(find_sides):
        is_data = all(place.file.family is Family.DATA for side in sides for place in side)
        if case.request and is_data and not sides.is_in_place and changes_of(claims, sides):
            yield from _checked(case, claims, case.request.asked, sides)


def _checked(case: Case, claims: Claims, asked: Phrase, sides: Sides) -> Iterator[Proposal]:
    olds, news = ([each for place in side for each in _settings(place)] for side in sides)
    partners = _partners(olds, news)
    wrong = {old: new for old, new in partners.items() if _differs(old, new)}
    if len(partners) - len(wrong) < max(_MIN_MATCHED * max(len(olds), len(news)), 2):
        return
    taken = set(partners.values())
    fresh = [new for new in news if new not in taken]
    written = {term for new in fresh for term in new.terms}
    work = Converted.of(
        sides,
        changes_of(claims, sides),
        f"{len(partners):,} of {count(len(olds), 'key')} were found again",
        [f"the new keys {listing([_name(new) for new in fresh])}"] * bool(fresh),
    )
    yield work
    examples = [(old.text, new.cells[0]) for old, new in partners.items() if old not in wrong]
    for old, new in wrong.items():
        if not any(map(asked.quotes, (old.path[-1], old.text, new.text))):
            message = f"Changed {shown(old.text)} to {shown(new.text)} in {_name(old)}"
            marks = old.places, new.places
            yield work.fault(case, Kind.VALUE_CHANGED, message, marks, _mended(old, new))
    arrived: _Setting | None = None
    for number, old in enumerate(olds):
        if old in partners:
            arrived = old
        elif not written.issuperset(old.terms) and not any(map(asked.quotes, old.path)):
            siblings = (s for s in olds[number:] if s in partners and s.parent == old.parent)
            is_after = arrived is not None and arrived.parent == old.parent
            model = (None if is_after else next(siblings, None)) or arrived or next(iter(partners))
            new = partners[model]
            habit = Habit(new.home, examples)
            rewrites = _beside(old, model, new, habit, is_after=is_after)
            line = new.home.source.whole_lines(new.cells[-1].range)
            marks = old.places, [point(new.home, end) for end in (line.start, line.end)]
            yield work.fault(case, Kind.RECORD_LOST, f"Lost key {_name(old)}", marks, rewrites)


def _name(setting: _Setting) -> str:
    return code(".".join(setting.path))


def _settings(home: Place) -> list[_Setting]:
    source, found = home.source, dict[tuple[str, ...], list[Cell]]()
    effort.book(home.path, _WORK_PER_LINE * len(source.lines))
    for number, text in enumerate(source.lines):
        line = source.of_lines(number, number + 1)
        is_comment = text.lstrip().startswith(("#", ";", "//", "<?", "<!"))
        if not is_comment and (cells := list(cells_in(source, line))):
            units = home.structure.units_at(cells[0].range.start)
            above = tuple(u.name for u in units if u.kind == "key" and u.range.start < line.start)
            for cell in cells:
                path = above if cell.name[0] == "#" else (*above, cell.name)
                if path and cell.name != OWN_KEY and not cell.name.startswith("xmlns"):
                    found.setdefault(path, []).append(cell)
    return [_Setting(home, path, cells) for path, cells in found.items()]


def _partners(olds: Sequence[_Setting], news: Sequence[_Setting]) -> dict[_Setting, _Setting]:
    """By the whole key, or else by its end: a root or a prefix may have come or gone."""
    by_words = {new.words: new for new in news}
    partners = {old: by_words.pop(old.words) for old in olds if old.words in by_words}
    by_end = grouped(by_words, lambda words: words[-1:])
    for old in [old for old in olds if old not in partners]:
        own = old.words
        alike = (words for words in by_end.get(own[-1:], ())[:50] if words in by_words)
        ends = [words for words in alike if own[-len(words) :] == words[-len(own) :]]
        if len(ends) == 1:
            partners[old] = by_words.pop(ends[0])
    return partners


def _differs(old: _Setting, new: _Setting) -> bool:
    if old.terms == new.terms:
        return has_leading_zero(old.text) and len(old.text) > 2 and new.text == old.terms[0]
    is_switch = old.terms and new.terms and any({*old.terms, *new.terms} <= s for s in _SWITCHES)
    is_reference = _REFERENCE.search(old.text) or _REFERENCE.search(new.text)
    return not (is_switch or is_reference or could_be_same(old.text, new.text))


def _mended(old: _Setting, new: _Setting) -> list[Rewrite]:
    """Each cell that differs, if a list has as many items as before."""
    rewrites = []
    for was, now in (
        zip(old.cells, new.cells, strict=True) if len(old.cells) == len(new.cells) else ()
    ):
        is_switch = now.text in ("true", "false") and was.keys in (("true",), ("false",))
        value = was.keys[0] if is_switch else read(old.home, was)
        if was.text != now.text:
            text = Habit(new.home, [(now.text, now)]).quoted(value)
            rewrites.append(Rewrite(new.home.at(now.outer), text))
    return rewrites


def _beside(
    old: _Setting, model: _Setting, new: _Setting, habit: Habit, *, is_after: bool
) -> list[Rewrite]:
    """The line of a key that arrived, copied with the name and value of one that did not."""
    source, cell = new.home.source, new.cells[0]
    line = source.whole_lines(cell.range)
    lead, tail = (
        source.content[line.start : cell.outer.start],
        source.content[cell.outer.end : line.end],
    )
    was, name = (setting.path[-1].rpartition(".")[2] for setting in (model, old))
    if was not in lead:
        was, name = was.upper(), name.upper()
    is_simple = len(old.cells) == len(new.cells) == 1 and old.parent == model.parent
    if not is_simple or was not in lead or not re.fullmatch(r"(?:</[\w.:-]+>|[,;])?\s*", tail):
        return []
    closing = tail.rstrip().removesuffix(",")
    value = habit.quoted(read(old.home, old.cells[0]))
    text = name.join(lead.rsplit(was, 1)) + value + closing.replace(was, name)
    comma = "," * (tail.rstrip().endswith(",") or new.home.path.endswith("json"))
    if is_after:
        return [Rewrite(point(new.home, cell.outer.end + len(closing)), f"{comma}\n{text}")]
    return [Rewrite(point(new.home, line.start), f"{text}{comma}\n")]
