"""Conservation of settings: values that are told apart by their keys, not by like records."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from undrift.engine import effort
from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.conserving import asking, writing
from undrift.engine.judge.documents.conserving.cells import Cell, cells_in
from undrift.engine.judge.documents.conserving.model import Rewrite, fault, point
from undrift.engine.judge.documents.conserving.records import WORK_PER_CELL, outline_of
from undrift.engine.judge.documents.conserving.spelling import could_be_same, has_leading_zero
from undrift.engine.judge.documents.conserving.values import change_message, is_asked_change
from undrift.engine.judge.items import Item, grouped
from undrift.engine.judge.phrases import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request

_MAX_SAME_NAME = 50
_MIN_MATCHED = 0.6
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")

_Habits = Callable[[Place], writing.Habit]


@dataclass(eq=False)
class Setting:
    home: Place
    path: tuple[str, ...]
    cells: list[Cell]

    @cached_property
    def words(self) -> tuple[str, ...]:
        """`db.maxPool`, `DB_MAX_POOL` and `max-pool` under `db` are the same key."""
        return tuple(map(str.lower, _PART.findall(" ".join(self.path))))

    @property
    def keys(self) -> list[str]:
        return sorted(key for cell in self.cells for key in cell.keys)

    @property
    def text(self) -> str:
        return ", ".join(cell.text for cell in self.cells)

    @property
    def places(self) -> list[Place]:
        return [self.home.at(cell.range) for cell in self.cells]


def check_settings(
    request: Request, sources: Sequence[Place], targets: Sequence[Place]
) -> list[Item] | None:
    """None if the keys of the sources are not those of the targets."""
    effort.book_all((p.path, 2 * WORK_PER_CELL * len(p.lines)) for p in (*sources, *targets))
    sides = [{place: _lines(place) for place in side} for side in (sources, targets)]
    if not all(any(side.values()) for side in sides):
        return None
    olds, news = ([s for own in side.items() for s in _settings(*own)] for side in sides)
    partners = _partners(olds, news)
    wrong = {old: new for old, new in partners.items() if _differs(old, new)}
    if len(partners) - len(wrong) < max(_MIN_MATCHED * max(len(olds), len(news)), 2):
        return None
    examples = [(old.cells[0], new.cells[0]) for old, new in partners.items() if old not in wrong]
    habits = cache(lambda home: writing.Habit(home, examples))
    faults = [
        _changed(old, new, habits)
        for old, new in wrong.items()
        if not is_asked_change(request, old.text, new.text)
        and not asking.names(request, old.path[-1])
    ]
    taken = set(partners.values())
    spare = {tuple(new.keys) for new in news if new not in taken}
    written = {key for new in news if new not in taken for key in new.keys}
    lost = [
        old
        for old in olds
        if old not in partners
        and old.keys
        and tuple(old.keys) not in spare
        and not (len(old.keys) > 1 and written.issuperset(old.keys))
        and not any(asking.names(request, name) for name in old.path)
        and not old.path[-1].startswith("xmlns")
    ]
    return [*faults, *_losses(olds, lost, partners, habits)]


def _lines(home: Place) -> dict[int, list[Cell]]:
    """The values of each line that has any, by where the line starts."""
    source = home.source
    lines = (
        Range(source.starts[n], source.starts[n + 1])
        for n in (home.lines if source.lines else ())
        if not source.lines[n].lstrip().startswith(("#", ";", "//", "<?", "<!"))
    )
    return {line.start: cells for line in lines if (cells := list(cells_in(source, line)))}


def _settings(home: Place, lines: dict[int, list[Cell]]) -> list[Setting]:
    content, outline = home.source.content, outline_of(home)
    # The keys above a line change only below a line that holds others, and where those end.
    turns = sorted(
        turn
        for level in outline.levels
        for start, end in level
        if 0 < (second := content.find("\n", start) + 1) < end
        for turn in (second, end)
    )
    found: dict[tuple[str, ...], list[Cell]] = {}
    for _, starts in groupby(lines, lambda start: bisect_right(turns, start)):
        first, *others = starts
        units = outline.units_at(lines[first][0].range.start)
        above = tuple(u.name for u in units if u.kind == "key" and u.range.start < first)
        for cell in (cell for start in (first, *others) for cell in lines[start]):
            path = (*above, cell.name) if cell.name[0] != "#" else above
            if path and cell.name != "#key":
                found.setdefault(path, []).append(cell)
    return [Setting(home, path, cells) for path, cells in found.items()]


def _partners(olds: Sequence[Setting], news: Sequence[Setting]) -> dict[Setting, Setting]:
    """By the whole key, or else by its end: a root or a prefix may have come or gone."""
    by_words = {new.words: new for new in news}
    partners = {old: by_words.pop(old.words) for old in olds if old.words in by_words}
    by_end = grouped(by_words, lambda words: words[-1:])
    for old in [old for old in olds if old not in partners]:
        words = old.words
        ends = [
            other
            for other in by_end.get(words[-1:], ())[:_MAX_SAME_NAME]
            if other in by_words
            and (other[-len(words) :] == words or words[-len(other) :] == other)
        ]
        if len(ends) == 1:
            partners[old] = by_words.pop(ends[0])
    return partners


def _differs(old: Setting, new: Setting) -> bool:
    if old.keys == new.keys:
        return has_leading_zero(old.text) and len(old.text) > 2 and new.text == old.keys[0]
    switches = ({"on", "true", "1"}, {"off", "false", "0"})
    is_switch = any({*old.keys, *new.keys} <= same for same in switches) and old.keys and new.keys
    is_reference = re.match(r"[*&|>]|\$\{|%\(", new.text) or re.search(r"\$\{|%\(", old.text)
    return not (is_switch or is_reference or could_be_same(old.text, new.text))


def _changed(old: Setting, new: Setting, habits: _Habits) -> Item:
    if len(old.cells) == len(new.cells) == 1:
        own = [(new.cells[0], new.cells[0])]
        value = writing.read(old.home, old.cells[0])
        if new.text in ("true", "false") and old.keys in (["true"], ["false"]):
            value = old.keys[0]
        habit = writing.Habit(new.home, own) if new.cells[0].keys else habits(new.home)
        text = habit.quoted(value)
        rewrites = [Rewrite(new.home.at(new.cells[0].outer), text)]
    else:
        rewrites = writing.corrected(old.home, old.cells, new.home, new.cells)
    message = change_message(".".join(old.path), old.text, new.text)
    return fault(
        Kind.VALUE_CHANGED, message, old.places, [p for p, _ in rewrites] or new.places, rewrites
    )


def _losses(
    olds: Sequence[Setting],
    lost: Sequence[Setting],
    partners: dict[Setting, Setting],
    habits: _Habits,
) -> Iterator[Item]:
    position = {old: index for index, old in enumerate(olds)}
    arrived = [old for old in olds if old in partners]
    families = grouped(arrived, _parent) if lost else {}

    def neighbour(old: Setting) -> Setting:
        """The one above it, or else the first below."""
        near = families.get(_parent(old), arrived)
        return near[max(bisect_left(near, position[old], key=position.__getitem__) - 1, 0)]

    for sibling, group in grouped(lost, neighbour).items():
        new, is_after = partners[sibling], position[sibling] < position[group[0]]
        rewrites = [_beside(old, sibling, new, habits, is_after=is_after) for old in group]
        names = listing([code(".".join(old.path)) for old in group])
        below = new.home.source.whole_lines(new.cells[-1].range)
        mark = point(
            new.home, min(below.end, len(new.home.source.content) - 1) if is_after else below.start
        )
        ready = [rewrite for rewrite in rewrites if rewrite]
        joined = (
            [Rewrite(ready[0].place, "".join(text for _, text in ready))]
            if len(ready) == len(group)
            else []
        )
        places = [place for old in group for place in old.places]
        yield fault(
            Kind.RECORD_LOST, f"{count(len(group), 'key')} lost: {names}", places, [mark], joined
        )


def _parent(setting: Setting) -> tuple[str, ...]:
    return (*setting.path[:-1], setting.path[-1].rpartition(".")[0])


def _beside(
    old: Setting,
    sibling: Setting,
    new: Setting,
    habits: _Habits,
    *,
    is_after: bool,
) -> Rewrite | None:
    """The line of a key that arrived, copied with the name and value of one that did not."""
    source, cell = new.home.source, new.cells[0]
    line = source.whole_lines(cell.range)
    lead, tail = (
        source.content[line.start : cell.outer.start],
        source.content[cell.outer.end : line.end],
    )
    was, name = (setting.path[-1].rpartition(".")[2] for setting in (sibling, old))
    if was not in lead:
        was, name = was.upper(), name.upper()
    is_simple = len(old.cells) == len(new.cells) == 1 and re.fullmatch(
        r"(?:</[\w.:-]+>|[,;])?\s*", tail
    )
    if not is_simple or was not in lead or _parent(old) != _parent(sibling):
        return None
    value = habits(new.home).quoted(writing.read(old.home, old.cells[0]))
    closing = tail.rstrip().removesuffix(",")
    text = name.join(lead.rsplit(was, 1)) + value + closing.replace(was, name)
    comma = "," * (tail.rstrip().endswith(",") or new.home.path.endswith("json"))
    if is_after:
        return Rewrite(point(new.home, cell.outer.end + len(closing)), f"{comma}\n{text}")
    return Rewrite(point(new.home, line.start), f"{text}{comma}\n")
