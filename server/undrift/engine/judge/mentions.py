"""How closely a request points at some changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Role, Unit
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.text.numbers import number_of
from undrift.engine.text.words import fold, is_identifier, stems_of, words_of

# Of a larger change only the start is read.
_MAX_CHANGES, _MAX_CHARACTERS = 200, 20_000
_MAX_LINE = 300
# A request says "5 minutes" or "20%" where the file has 300 or 0.2.
_UNIT_FACTORS = [Decimal(n) for n in "1 60 1000 1024 3600 60000 86400 604800 1048576 0.01".split()]


class Closeness(IntEnum):
    NONE = 0
    FILE = 1  # it names their file
    WORD = 2  # it shares a word or a number with them, their lines or their definition
    PLACE = 3  # it names their definition, or something on their lines
    EXACT = 4  # it names something that they changed, or gives their line number


class Directness(IntEnum):
    IN_COMMENT = 1
    AROUND = 2
    CHANGED = 3


class Mention(NamedTuple):
    closeness: Closeness
    words: tuple[str, ...] = ()  # what matched, as the file spells it


class Wording:
    """The words in and around some changes."""

    def __init__(self, changes: Sequence[Change], *, is_rename: bool = False) -> None:
        self.changes, self.is_rename = changes[:_MAX_CHANGES], is_rename

    @cached_property
    def removed(self) -> set[str]:
        return _words(c.old.text for c in self.changes)

    @cached_property
    def added(self) -> set[str]:
        return _words(c.new.text for c in self.changes)

    @cached_property
    def own(self) -> set[str]:
        return self.removed | self.added

    @cached_property
    def on_lines(self) -> set[str]:
        """The other words of the lines that were edited."""
        return _words(_line_around(c.old) for c in self.changes if c.site) - self.own

    @cached_property
    def units(self) -> list[Unit]:
        """Innermost last. A row or a list's item is named by its key, and a cell by its column."""
        holders = (unit for c in self.changes[:20] for unit in (*c.main.units, c.whole_unit))
        return [unit for unit in dict.fromkeys(holders) if unit]

    @cached_property
    def nearest_names(self) -> set[str]:
        """A class or a chapter holds too much to say what a change in it is about."""
        return _words(unit.name for unit in self.units if unit.kind not in ("class", "module"))

    @cached_property
    def is_comment(self) -> bool:
        return all(c.role is Role.COMMENT or c.op is Op.LAYOUT for c in self.changes)


def mention_of(request: Request, wording: Wording) -> Mention:
    asked, first = request.asked, wording.changes[0]
    if exact := [*(wording.own & asked.names), *_quoted_texts(asked, wording)]:
        return Mention(Closeness.EXACT, tuple(sorted(exact)))
    if wording.is_rename and (spelled := [w for w in wording.own if asked.quotes(w)]):
        return Mention(Closeness.EXACT, tuple(sorted(spelled)))
    if any(_is_pointed_at(request, change) for change in wording.changes):
        return Mention(Closeness.EXACT, (f"{first.old.path}:{first.old.lines.start + 1}",))
    if wording.is_rename:  # its many places are near all sorts of things
        return Mention(Closeness.NONE)
    named = [unit.name for unit in wording.units if names_unit(asked, unit)]
    if place := [*named, *(wording.on_lines & asked.names)]:
        return Mention(Closeness.PLACE, tuple(sorted(place)))
    around = wording.own | wording.on_lines | wording.nearest_names
    if shared := [*shared_words(asked, around), *stated_numbers(asked, around)]:
        return Mention(Closeness.WORD, tuple(sorted(shared)))
    if asked.names_path(first.main.path):
        return Mention(Closeness.FILE, (first.main.path,))
    return Mention(Closeness.NONE)


def answers(request: Request, wording: Wording) -> dict[str, Directness]:
    """The request's stems that the changes share, each with how directly."""
    own = Directness.IN_COMMENT if wording.is_comment else Directness.CHANGED
    found: dict[str, Directness] = {}
    for directness, words in sorted(
        [(Directness.AROUND, wording.on_lines | wording.nearest_names), (own, wording.own)],
        key=lambda pair: pair[0],
    ):
        found |= dict.fromkeys(request.asked.subjects & stems_of(words), directness)
    return found


def shared_words(phrase: Phrase, words: Iterable[str]) -> list[str]:
    """Those that have a stem in common with the phrase."""
    return [word for word in words if not phrase.subjects.isdisjoint(stems_of([word]))]


def stated_numbers(phrase: Phrase, words: Iterable[str]) -> list[str]:
    """Those that are one of its numbers, perhaps in a smaller unit."""
    stated = {number * factor for number in phrase.numbers for factor in _UNIT_FACTORS}
    return [word for word in words if word[-1].isdigit() and number_of(word) in stated]


def names_unit(phrase: Phrase, unit: Unit) -> bool:
    """A plain word may be just a word, unless it is the name of a function or is marked as code."""
    name = unit.name
    if name in phrase.names or (is_identifier(name) and fold(name) in phrase.words):
        return True
    is_telling = unit.kind not in ("class", "module") and bool(stems_of(words_of(name)))
    return is_telling and len(name) > 2 and phrase.quotes(name)


def _quoted_texts(phrase: Phrase, wording: Wording) -> list[str]:
    """Changed texts of several words, or of signs, that the request spells out."""
    texts = (side.text.strip() for c in wording.changes[:10] for side in (c.old, c.new))
    return [t for t in texts if 5 < len(t) < 80 and not t.isalnum() and phrase.quotes(t)]


def _is_pointed_at(request: Request, change: Change) -> bool:
    name, lines = change.old.path.rpartition("/")[2], change.old.lines
    return any(
        path.rpartition("/")[2] in (name, "") and lines.start <= line <= lines.stop + 1
        for path, line in request.locations
    )


def _line_around(place: Place) -> str:
    return place.source[place.line_around(_MAX_LINE)]


def _words(texts: Iterable[str]) -> set[str]:
    return set(words_of("\n".join(text[:_MAX_CHARACTERS] for text in texts)[:_MAX_CHARACTERS]))
