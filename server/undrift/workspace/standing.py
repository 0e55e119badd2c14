"""Where a turn's findings stand in the current text: whether they are still there, and where."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property

from undrift.engine.merge import PositionMap
from undrift.engine.report import Entry, Report, Side, Span
from undrift.engine.text import decode
from undrift.workspace.states import Carried, State, carry, reverted
from undrift.workspace.terms import Refused

Files = Callable[[str], State]


class Standing:
    """The text decides, not a flag: a change that comes back is a finding again."""

    def __init__(self, report: Report, once_reverted: Collection[str], current: Files) -> None:
        self._report, self._once_reverted, self._current = report, set(once_reverted), current
        self._maps: dict[str, PositionMap] = {}

    @cached_property
    def undone(self) -> set[str]:
        """The entries that undrift reverted and that have not come back."""
        entries = (*self._report.findings, *self._report.explained)
        known = {entry.id for entry in entries} & self._once_reverted
        return {e.id for e in entries if e.id in known and not self._has_returned(e, known)}

    def is_there(self, entry: Entry) -> bool:
        if entry.id in self.undone:
            return False
        try:
            if all(map(self._is_as_reviewed, entry.patch.paths | {s.path for s in entry.spans})):
                return True
            if not entry.revertible:
                return any(map(self._has_line, _after_spans(entry)))
            steps = self._steps(entry, self.undone, self.undone | {entry.id})
        except Refused:
            return True  # What cannot be read cannot be ruled out.
        return any(step.pending for step in steps)

    def is_in(self, entry: Entry, paths: Collection[str]) -> bool:
        """Whether each of these files, taken alone, holds its part of the change."""
        try:
            if not entry.revertible:
                return all(map(self._has_line, _after_spans(entry)))
            base, target = (reverted(self._report, ids, paths) for ids in ([], [entry.id]))
            steps = (carry(base[path], target[path], self._current(path)) for path in paths)
            return all(step.pending for step in steps)
        except Refused:
            return False

    def locate(self, entry: Entry) -> Entry:
        """The entry with its after-side spans moved to the current text."""
        before = (span for span in entry.spans if span.side == Side.BEFORE)
        return replace(entry, spans=(*before, *map(self._follow, _after_spans(entry))))

    def _has_returned(self, entry: Entry, undone: set[str]) -> bool:
        try:
            if all(map(self._is_as_reviewed, entry.patch.paths)):
                return True
            steps = self._steps(entry, undone, undone - {entry.id})
        except Refused:
            return False
        return not any(step.pending or step.conflict for step in steps)

    def _steps(self, entry: Entry, start: set[str], end: set[str]) -> list[Carried]:
        paths = entry.patch.paths
        base, target = (reverted(self._report, ids, paths) for ids in (start, end))
        return [carry(base[path], target[path], self._current(path)) for path in paths]

    def _is_as_reviewed(self, path: str) -> bool:
        state = self._current(path)
        reviewed = self._report.after.get(path), self._report.modes_after.get(path)
        return reviewed == ((state.data, state.mode) if state else (None, None))

    def _has_line(self, span: Span) -> bool:
        if span.path not in self._report.after:
            return True
        lines = _text(self._report.after[span.path]).split("\n")[
            span.first_line - 1 : span.last_line
        ]
        now = _text(_data(self._current(span.path))).split("\n")
        return {line.rstrip() for line in lines} <= {line.rstrip() for line in now}

    def _follow(self, span: Span) -> Span:
        try:
            old, new = self._report.after.get(span.path), _data(self._current(span.path))
        except Refused:
            return span
        if old is None or old == new:
            return span
        if span.path not in self._maps:
            self._maps[span.path] = PositionMap(_text(old), _text(new))
        positions = self._maps[span.path]
        start = positions.start(span.first_line, span.start_column)
        end = max(start, positions.end(span.last_line, span.end_column))
        return Span(span.path, Side.AFTER, start[0], end[0], start[1], end[1])


def _after_spans(entry: Entry) -> list[Span]:
    spans = [span for span in entry.spans if span.side == Side.AFTER]
    paths = sorted({span.path for span in entry.spans} or entry.patch.paths)
    return spans or [Span(path, Side.AFTER, 1, 1) for path in paths]


def _data(state: State) -> bytes | None:
    return state.data if state else None


def _text(data: bytes | None) -> str:
    text = decode(data or b"")
    return text.content if text else ""
