"""Where a turn's findings stand in the current text: whether they are still there, and where."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from undrift.engine.judge.history.files import (
    State,
    UnreadableError,
    carry,
    digest_in,
    digest_of,
    mark_of,
    side_of,
)
from undrift.engine.judge.history.passages import Passages
from undrift.engine.judge.history.undoing import Undoing
from undrift.engine.office.texts import pair_or_none, text_of
from undrift.engine.report.merge import merge
from undrift.engine.report.model import Entry, Report, Side, Span
from undrift.engine.report.patch import Edit, Patch, splice
from undrift.engine.text.decoding import Text

Files = Callable[[str], State]
# Gives the answer to a question about one report, from memory or else by the work.
Recall = Callable[[object, Callable[[], Any]], Any]
_Version = tuple[str, int | None] | None  # a hash and a mode
_BY_END = attrgetter("end", "start")


class Known:
    """Files whose versions can be told apart without comparing, or even loading, them."""

    def __init__(self, files: Files) -> None:
        self._files, self._versions = files, dict[str, _Version]()

    def __call__(self, path: str) -> State:
        return self._files(path)

    def version(self, path: str) -> _Version:
        if path not in self._versions:
            state = self(path)
            self._versions[path] = (digest_of(state.data), state.mode) if state else None
        return self._versions[path]


class Reviewed(Known):
    """One side of a report."""

    def __init__(self, files: Mapping[str, bytes], modes: Mapping[str, int]) -> None:
        super().__init__(lambda path: side_of(files, modes, path))
        self._side, self._modes = files, modes

    def version(self, path: str) -> _Version:
        if path not in self._versions and path in self._side:
            self._versions[path] = digest_in(self._side, path), self._modes.get(path)
        return self._versions.get(path)


class Step(NamedTuple):
    """What undoing or redoing an entry would meet in one file."""

    pending: bool
    conflict: bool
    passage: int | None  # a checksum of the current text there, if that could be narrowed down


class Presence:
    """The text decides, not a flag: a change that comes back is a finding again."""

    def __init__(
        self,
        report: Report,
        once_reverted: Collection[str],
        current: Files,
        recall: Recall = lambda _, work: work(),
    ) -> None:
        self._report, self._once_reverted, self._recall = report, set(once_reverted), recall
        self._current = current if isinstance(current, Known) else Known(current)
        self._reviewed = Reviewed(report.after, report.modes_after)
        self._texts: dict[str, _Texts] = {}

    @cached_property
    def undone(self) -> set[str]:
        """The entries that undrift reverted and that have not come back."""
        entries = (*self._report.findings, *self._report.explained) if self._once_reverted else ()
        known = _Gone(entry.id for entry in entries if entry.id in self._once_reverted)
        return {e.id for e in entries if e.id in known.ids and not self._has_returned(e, known)}

    def is_there(self, entry: Entry) -> bool:
        if entry.id in self.undone:
            return False
        try:
            if all(map(self._is_as_reviewed, entry.patch.paths | {s.path for s in entry.spans})):
                return True
            if not entry.revertible:
                return any(map(self._has_line, _after_spans(entry)))
            steps = [self._step(entry, path, self._gone) for path in entry.patch.paths]
        except UnreadableError:
            return True  # What cannot be read cannot be ruled out.
        return any(step.pending for step in steps)

    def is_in(self, entry: Entry, paths: Collection[str]) -> bool:
        """Whether each of these files, taken alone, holds its part of the change."""
        try:
            if not entry.revertible:
                return all(map(self._has_line, _after_spans(entry)))
            return all(self.step(entry, path).pending for path in paths)
        except UnreadableError:
            return False

    def step(self, entry: Entry, path: str) -> Step:
        """For undoing this entry alone."""
        return self._step(entry, path, self._nothing_gone)

    def spans(self, entry: Entry) -> tuple[Span, ...]:
        """The entry's spans, with those of the after side moved to the current text."""
        before = (span for span in entry.spans if span.side == Side.BEFORE)
        return (*before, *map(self.follow, _after_spans(entry)))

    @cached_property
    def _gone(self) -> _Gone:
        return _Gone(self.undone) if self.undone else self._nothing_gone

    @cached_property
    def _nothing_gone(self) -> _Gone:
        return _Gone(())

    @cached_property
    def _undoing(self) -> Undoing:
        return Undoing(self._report)

    def _has_returned(self, entry: Entry, gone: _Gone) -> bool:
        try:
            if all(map(self._is_as_reviewed, entry.patch.paths)):
                return True
            steps = [self._step(entry, path, gone) for path in entry.patch.paths]
        except UnreadableError:
            return False
        return not any(step.pending or step.conflict for step in steps)

    def _step(self, entry: Entry, path: str, gone: _Gone) -> Step:
        """For redoing the entry if it is among those gone, and else for undoing it."""
        question = entry.id, path, gone.mark, self._current.version(path)
        return Step(
            *self._recall(
                question,
                lambda: self._in_passage(entry, path, gone) or self._in_file(entry, path, gone),
            )
        )

    def _in_file(self, entry: Entry, path: str, gone: _Gone) -> Step:
        base = self._undoing.file(path, gone.ids.__contains__)
        target = self._undoing.file(path, lambda name: (name in gone.ids) != (name == entry.id))
        carried = carry(base, target, self._current(path))
        return Step(carried.pending, bool(carried.conflict), None)

    def _in_passage(self, entry: Entry, path: str, gone: _Gone) -> Step | None:
        """The same from the lines around the entry alone, where nothing reaches beyond them."""
        parts = self._undoing.parts[path]
        own, undone = parts[entry.id][1], gone.edits_in(path, parts)
        if undone is None or not _is_plain(own) or not (texts := self._texts_of(path)).is_plain:
            return None
        start, end = min(edit.start for edit in own.edits), max(edit.end for edit in own.edits)
        if not (passage := texts.passages.around(start, end)):
            return None
        nearby = []
        for edit in _reaching(undone, passage.start, passage.end):
            if passage.inner_start <= edit.start and edit.end <= passage.inner_end:
                nearby.append(edit)
            elif edit.start <= passage.end and edit.end > passage.start:
                return None
        toggled = set(nearby).symmetric_difference(own.edits)
        old = texts.passages.old
        sides = (splice(old, passage.start, passage.end, edits) for edits in (nearby, toggled))
        base, target, now = (s.encode(errors="backslashreplace") for s in (*sides, passage.now))
        merged = merge(base, target, now)
        return Step(merged.pending, bool(merged.conflict), zlib.crc32(now))

    def _is_as_reviewed(self, path: str) -> bool:
        return self._current.version(path) == self._reviewed.version(path)

    def _has_line(self, span: Span) -> bool:
        def work() -> bool:
            texts = self._texts_of(span.path)
            lines = texts.old_lines[span.first_line - 1 : span.last_line]
            return texts.lines_now.issuperset(map(str.rstrip, lines))

        if span.path not in self._report.after:  # it was deleted, or is only referred to
            return span.path not in self._report.before or self._current(span.path) is None
        question = "lines", span.path, span.first_line, span.last_line
        return bool(self._recall((question, self._current.version(span.path)), work))

    def follow(self, span: Span) -> Span:
        """A span of the reviewed text, moved to the current one."""

        def work() -> tuple[int, int, int, int]:
            positions = self._texts_of(span.path).passages
            start = positions.start(span.first_line, span.start_column)
            end = max(start, positions.end(span.last_line, span.end_column))
            return start[0], end[0], start[1], end[1]

        try:
            old, new = self._reviewed.version(span.path), self._current.version(span.path)
        except UnreadableError:
            return span
        if old is None or (new and old[0] == new[0]):
            return span
        question = span.path, span.first_line, span.last_line, span.start_column, span.end_column
        return Span(span.path, Side.AFTER, *self._recall((question, new), work))

    def _texts_of(self, path: str) -> _Texts:
        if path not in self._texts:
            state = self._current(path)
            self._texts[path] = _Texts(self._report, path, state.data if state else None)
        return self._texts[path]


class _Gone:
    """Some entries of a report, which are taken to be undone."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = set(ids)
        self.mark = mark_of(sorted(self.ids)) if self.ids else 0
        self._edits: dict[str, list[Edit] | None] = {}

    def edits_in(self, path: str, parts: Mapping[str, tuple[Entry, Patch]]) -> list[Edit] | None:
        """In the text's order. None unless all are plain."""
        if path not in self._edits:
            own = [part for name, (_, part) in parts.items() if name in self.ids]
            edits = sorted((edit for part in own for edit in part.edits), key=_BY_END)
            self._edits[path] = edits if all(map(_is_plain, own)) else None
        return self._edits[path]


class _Texts:
    """A file as it was reviewed and as it is now. An absent or binary one has no text."""

    def __init__(self, report: Report, path: str, now: bytes | None) -> None:
        self._report, self._path, self._reviewed = report, path, report.after.get(path)
        self._old, self._new = (
            None if data is None else text_of(path, data, like=self._reviewed)
            for data in (self._reviewed, now)
        )

    @cached_property
    def is_plain(self) -> bool:
        """Whether the report's offsets count in this text, and only characters can differ."""
        old, new = self._old, self._new
        if not (old and new and old.codec == new.codec):
            return False
        if "\r" in old.content or "\r" in new.content:
            return False
        if old.codec.newline == "\n" and "\n" in old.content and old.codec.encoding == "utf-8":
            return True
        pair = pair_or_none(self._path, self._report.before.get(self._path), self._reviewed)
        return pair is not None and pair[1] == old

    @cached_property
    def passages(self) -> Passages:
        return Passages(_content(self._old), _content(self._new))

    @cached_property
    def old_lines(self) -> list[str]:
        return _content(self._old).split("\n")

    @cached_property
    def lines_now(self) -> set[str]:
        return set(map(str.rstrip, _content(self._new).split("\n")))


def _is_plain(patch: Patch) -> bool:
    """Whether it only replaces text where it stands."""
    is_moved = any(edit.inside is not None or edit.carries is not None for edit in patch.edits)
    return not (patch.facets or patch.repairs or is_moved)


def _reaching(edits: list[Edit], start: int, end: int) -> Iterator[Edit]:
    """Of edits that are in order and do not overlap, those that touch a range."""
    first = bisect_left(edits, start, key=attrgetter("end"))
    return takewhile(lambda edit: edit.start <= end, (edits[n] for n in range(first, len(edits))))


def _after_spans(entry: Entry) -> list[Span]:
    if spans := [span for span in entry.spans if span.side == Side.AFTER]:
        return spans
    paths = sorted({span.path for span in entry.spans} or entry.patch.paths)
    return [Span(path, Side.AFTER, 1, 1) for path in paths]


def _content(text: Text | None) -> str:
    return text.content if text else ""
