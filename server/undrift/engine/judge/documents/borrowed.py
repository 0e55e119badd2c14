"""Cuts what was written into pieces, and finds the other file in which a piece stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from undrift.engine.diff.model import Change, FilePair, Place, Site
from undrift.engine.formats.base import Range
from undrift.engine.judge.items import Case, grouped
from undrift.engine.request.reader import Phrase
from undrift.engine.text.tokens import WORD

# Each search may read the whole workspace.
_MAX_SEARCHES = 24
# Shorter text than this stands in two files by chance.
_MIN_VALUE, _MIN_ADDITION = 7, 16
_MAX_SOURCES = 2
# So many characters of the old and the new text may agree by chance.
_MAX_SHARED = 12
# Fewer touched files are quicker to search one by one than to index.
_FEW_FILES = 20
# A file that lacks one of so many words of a text need not be read word by word.
_TELLING_WORDS = 10
_BLANK = re.compile(r"\W*(?:tb[acd]|todo|n/?a|null|none|x+|changeme)?\W*", re.IGNORECASE)
_COMMONPLACE = re.compile(r"[a-z]+|[\d.,]{1,8}|\d{4}-\d\d-\d\d|\d\d:\d\d(:\d\d)?")


@dataclass(eq=False)
class Piece:
    """A sentence, record or value that was written."""

    changes: list[Change]
    old: Place
    new: Place

    @property
    def is_addition(self) -> bool:
        return _BLANK.fullmatch(self.old.text) is not None

    @cached_property
    def phrase(self) -> Phrase:
        return Phrase(self.new.text)


def pieces_of(changes: Sequence[Change]) -> Iterator[Piece]:
    for site, group in grouped(changes, lambda change: change.site).items():
        if site is None:
            yield from (
                Piece([c], c.counterpart.old if c.counterpart else c.old, c.new) for c in group
            )
        else:
            yield from _values(site, group)


def _values(site: Site, changes: list[Change]) -> Iterator[Piece]:
    """Each changed cell, or else each run of changes close together, in whole words."""
    cells = site.new.structure.cells(site.new.range)
    by_cell = grouped(
        changes,
        lambda c: next(
            (cell for _, cell in cells if cell.start <= c.new.core.start <= cell.end), None
        ),
    )
    for cell, changed in by_cell.items():
        for group in [changed] if cell else _clusters(changed):
            old, new = _widened([c.old for c in group]), _widened([c.new for c in group])
            if not any(change.old.tokens for change in group):
                old, new = (
                    group[0].old,
                    new.at(Range(group[0].new.core.start, group[-1].new.core.end)),
                )
            yield Piece(
                group, old, new.at(cell) if cell and cell.covers(group[-1].new.core) else new
            )


def _clusters(changes: Sequence[Change]) -> list[list[Change]]:
    clusters = [[changes[0]]]
    for change in changes[1:]:
        if change.new.range.start - clusters[-1][-1].new.range.end > _MAX_SHARED:
            clusters.append([])
        clusters[-1].append(change)
    return clusters


def _widened(places: Sequence[Place]) -> Place:
    (start, _), (_, end) = places[0].core, places[-1].core
    content = places[0].source.content
    head = re.search(r"[\w@./#-]*$", content[max(start - 60, 0) : start])
    tail = re.compile(r"(?:[@./-]*\w)*").match(content, end, end + 60)
    assert head and tail
    return places[0].at(Range(start - len(head[0]), tail.end()))


def _words(text: str) -> str:
    """Comparable whatever the wrapping, quotes and delimiters."""
    return f" {' '.join(WORD.findall(text))} "


class Finder:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._found: dict[str, list[tuple[str, str]]] = {}
        self._plain: dict[str, str] = {}

    def source_of(self, piece: Piece) -> str | None:
        file = piece.new.file
        for text in _samples(piece):
            words = _words(text)
            if self._has(file.old.source.content, words):
                continue
            holders: list[str] = []
            for path, content in self._candidates(file, text):
                if path not in holders and self._has(content, words):
                    holders.append(path)
                    if len(holders) > _MAX_SOURCES:
                        break  # what many files have is boilerplate, and comes from none of them
            if 0 < len(holders) <= _MAX_SOURCES:
                return holders[0]
        return None

    def _candidates(self, file: FilePair, text: str) -> Iterator[tuple[str, str]]:
        words, files = _words(text), self._case.diff.files
        if len(files) > _FEW_FILES:
            files = min((self._holders.get(word, []) for word in words.split()), key=len)
        for other in files:
            # Text that left the other file was moved here.
            if other is not file and self._has(other.new.source.content, words):
                yield other.path, other.old.source.content
        word = max(WORD.findall(text), key=len)
        if word not in self._found and len(self._found) < _MAX_SEARCHES:
            self._found[word] = list(self._case.surroundings.containing(word))
        yield from self._found.get(word, ())

    def _has(self, content: str, words: str) -> bool:
        if content not in self._plain:
            if not all(word in content for word in words.split()[:_TELLING_WORDS]):
                return False
            self._plain[content] = _words(content)
        return words in self._plain[content]

    @cached_property
    def _holders(self) -> dict[str, list[FilePair]]:
        """The touched files that had each word."""
        holders: dict[str, list[FilePair]] = {}
        for file in self._case.diff.files:
            for word in set(WORD.findall(file.old.source.content)):
                holders.setdefault(word, []).append(file)
        return holders


def _samples(piece: Piece) -> Iterator[str]:
    """What would give it away: all of it, or the telling cells of a row with other columns."""
    new, is_whole = piece.new, piece.changes[0].site is None
    is_long = len(_words(new.text).strip()) >= (_MIN_ADDITION if is_whole else _MIN_VALUE)
    texts = [new.text] if is_long else []
    cells = (cell for _, cell in (new.structure.cells(new.core) if is_whole else ()))
    telling = (
        c for c in cells if c.size >= _MIN_VALUE and not _COMMONPLACE.fullmatch(new.source[c])
    )
    texts += (new.source[Range(a.start, b.end)] for a, b in pairwise(telling))
    return (
        text for text in texts if WORD.search(text) and not _COMMONPLACE.fullmatch(text.strip())
    )
