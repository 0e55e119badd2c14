"""Turns the session's verdicts into what users see of each turn now."""

from __future__ import annotations

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import is_
from typing import Any, NamedTuple, cast

from undrift.engine.judge.history.files import UnreadableError
from undrift.engine.judge.history.presence import Files, Known, Presence
from undrift.engine.report.amending import as_alarm, as_explained, overlap
from undrift.engine.report.integrity import Tally, by_file
from undrift.engine.report.model import Entry, Severity, Side, Span
from undrift.engine.report.unsafe_repairs import renamed
from undrift.engine.text.secrets import masked
from undrift.workspace.enums import Origin
from undrift.workspace.errors import Outdated
from undrift.workspace.findings.later_events import LaterEvents
from undrift.workspace.findings.verdicts import IDLE_SECONDS, Timeline, Verdict, selection_of
from undrift.workspace.store.memo import Memo
from undrift.workspace.store.turns import Turn
from undrift.workspace.views import TurnView

RETURNING = "It is returning: this change was taken back, and the assistant made it again"

_RANKS: dict[Severity | None, int] = {severity: rank for rank, severity in enumerate(Severity)}


@dataclass
class _Shown:
    """A turn's entries that are in the current text, by the ids that users see."""

    findings: dict[str, Entry] = field(default_factory=dict)
    explained: dict[str, Entry] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    committed: set[str] = field(default_factory=set)
    _by_path: dict[str, list[str]] = field(default_factory=dict)

    def add(self, finding: Entry) -> None:
        self.findings[finding.id] = finding
        for path in {span.path for span in finding.spans}:
            self._by_path.setdefault(path, []).append(finding.id)

    def findings_beside(self, entry: Entry) -> list[Entry]:
        """Those in the same files."""
        paths = {span.path for span in entry.spans}
        return [self.findings[name] for path in paths for name in self._by_path.get(path, ())]

    def is_same(self, other: _Shown) -> bool:
        """By identity, since to compare requested changes would have them located."""
        own, theirs = ([*s.findings.values(), *s.explained.values()] for s in (self, other))
        return len(own) == len(theirs) and all(map(is_, own, theirs))

    @cached_property
    def explained_by_text(self) -> dict[tuple[str, str, str], list[str]]:
        names = defaultdict(list)
        for entry in self.explained.values():
            names[entry.old, entry.new, entry.kind].append(entry.id)
        return names


class _Placed(NamedTuple):
    entry: Entry
    now: Entry  # with the id that users see, and its place in the current text
    back_in: int | None  # the turn that made it again


# For each turn, its verdict, all else that its entries' places rest on, and those places.
_Placements = dict[int, tuple[Verdict, object, list[_Placed]]]


class _Made(NamedTuple):
    """The view of a turn that has ended, and what it rests on."""

    view: TurnView
    verdict: Verdict
    shown: _Shown | None  # None with nothing at issue
    was_idle: bool

    def holds(self, verdict: Verdict, shown: _Shown | None, number: int) -> bool:
        if verdict is not self.verdict or number != self.view.number:
            return False
        if shown is None or self.shown is None:
            return shown is self.shown
        return self.was_idle == is_idle(verdict.turn) and shown.is_same(self.shown)


class Presenter:
    """Little changes from one view of a session to the next, so the rest is used again."""

    def __init__(self, later_events: LaterEvents, memo: Memo) -> None:
        self._later_events, self._memo, self._lock = later_events, memo, threading.Lock()
        self._locator, self._made, self._placed = _Locator(), dict[int, _Made](), _Placements()

    def turn_views(self, timeline: Timeline, current: Callable[[], Files]) -> list[TurnView]:
        with self._lock:
            if self._locator.has_answered:
                self._locator, self._made, self._placed = _Locator(), {}, {}
            self._locator.files = Known(current())
            showing = _Showing(
                timeline, self._later_events, self._memo, current(), self._locator, self._placed
            )
            views, all_made = list[TurnView](), {}
            for index, verdict in enumerate(timeline.verdicts):
                turn, number = verdict.turn, len(views) + 1
                made, shown = self._made.get(turn.id), showing.by_turn.get(turn.id)
                if not (made and made.holds(verdict, shown, number)):
                    was_idle = is_idle(turn)
                    view = _turn_view(verdict, showing.of(index), number)
                    made = _Made(view, verdict, shown, was_idle)
                if not made.view.is_open:
                    all_made[turn.id] = made
                # A write that turned out to be the user's, or changed nothing, is no turn.
                if made.view.paths or made.view.origin != Origin.WRITE:
                    views.append(made.view)
            self._made, self._placed = all_made, showing.placed
            return views


class _Showing:
    """Decides in which turn each entry is shown, and as what."""

    def __init__(
        self,
        timeline: Timeline,
        later_events: LaterEvents,
        memo: Memo,
        files: Files,
        locator: _Locator,
        were_placed: _Placements,
    ) -> None:
        verdicts = self._verdicts = timeline.verdicts
        self._timeline, self._later_events, self._memo = timeline, later_events, memo
        self._files, self._locator = Known(files), locator
        self._places = {verdict.turn.id: index for index, verdict in enumerate(verdicts)}
        self._seen: set[object] = set()
        self._were_placed, self.placed, self._head = were_placed, _Placements(), later_events.head()
        self.by_turn: dict[int, _Shown] = {}  # at first, only those with something at issue
        for index in reversed(range(len(verdicts))):
            if verdicts[index].report.findings or verdicts[index].reverted:
                self.of(index)

    def of(self, index: int) -> _Shown:
        turn = self._verdicts[index].turn.id
        if turn not in self.by_turn:
            self.by_turn[turn] = _Shown()
            self._show(self._verdicts, index)
        return self.by_turn[turn]

    def _show(self, verdicts: Sequence[Verdict], index: int) -> None:
        verdict = verdicts[index]
        own, identities = self.by_turn[verdict.turn.id], set()
        for entry, now, back_in in self._placed(index):
            if back_in and back_in != verdict.turn.id:
                _hand_over(now, self.of(self._places[back_in]))
            elif not now.severity and not back_in:
                own.explained[now.id] = now
                own.kept.update([now.id] * (entry.id in verdict.kept))
            # A change that was undone and then made again belongs to the later turn alone.
            elif _identity(now) not in self._seen:
                own.add(as_alarm(now, RETURNING) if back_in else now)
                own.kept.update([now.id] * (entry.id in verdict.kept))
                own.committed.update([now.id] * (entry.id in verdict.committed))
            if now.severity:
                identities.add(_identity(now))
        self._seen |= identities

    def _placed(self, index: int) -> list[_Placed]:
        """From the last view, unless the turn, its files or the later work on them have changed."""
        verdict = self._verdicts[index]
        try:
            files = [
                (self._files.version(p), self._timeline.marks_on(p))
                for p in verdict.contested_paths
            ]
        except UnreadableError:
            return self._place(index)
        was, basis, placed = self._were_placed.get(verdict.turn.id, (None, None, []))
        if was is not verdict or basis != (self._head, files):
            placed = self._place(index)
        self.placed[verdict.turn.id] = verdict, (self._head, files), placed
        return placed

    def _place(self, index: int) -> list[_Placed]:
        verdict, later_events = self._verdicts[index], self._later_events
        present, decided = self._present(verdict), verdict.asked | verdict.kept
        undecided = [e for e, _ in present if _is_contested(verdict, e) and e.id not in decided]
        later = self._timeline.later_work(index) if undecided else ()
        returns, placed = later_events.returns(verdict, undecided, later), []
        for entry, spans in present:
            now, back_in = (
                replace(renamed(entry, verdict.names), spans=spans),
                returns.get(entry.id),
            )
            may_be_old = _is_contested(verdict, entry) and not back_in
            if may_be_old and later_events.is_from_older_commit(verdict, entry):
                continue
            if entry.id in verdict.asked:
                now = as_explained(now, "A later request asks for it")
            placed.append(_Placed(entry, now, back_in))
        return placed

    def _present(self, verdict: Verdict) -> list[tuple[Entry, tuple[Span, ...]]]:
        """A turn's entries that are in the current text, each with its spans there."""
        presence, present = None, []
        for entry in (*verdict.report.findings, *verdict.report.explained):
            if verdict.is_withdrawn(entry):
                continue
            if not _is_contested(verdict, entry):
                spans = _LaterSpans(self._locator, verdict, entry)
                present.append((entry, cast(tuple[Span, ...], spans)))
                continue
            presence = presence or verdict.presence(self._files, self._memo)
            if presence.is_there(entry):
                present.append((entry, presence.spans(entry)))
        return present


class _Locator:
    """Reads the files only when asked. Entries are asked for turn by turn."""

    files: Files

    def __init__(self) -> None:
        self._last: tuple[Verdict, Presence] | None = None

    @property
    def has_answered(self) -> bool:
        return self._last is not None

    def spans(self, verdict: Verdict, entry: Entry) -> tuple[Span, ...]:
        last = self._last
        if last is None or last[0] is not verdict:
            last = self._last = verdict, Presence(verdict.report, (), self.files)
        try:
            return last[1].spans(entry)
        except Outdated:  # The turn has been dropped since.
            return entry.spans


class _LaterSpans(Sequence[Span]):
    """Stands in for a tuple. A session has many requested changes, and few ask where they are."""

    def __init__(self, locator: _Locator, verdict: Verdict, entry: Entry) -> None:
        self._locator, self._verdict, self._entry = locator, verdict, entry

    @cached_property
    def _spans(self) -> tuple[Span, ...]:
        return self._locator.spans(self._verdict, self._entry)

    def __getitem__(self, index: Any) -> Any:
        return self._spans[index]

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._spans == tuple(other)

    def __hash__(self) -> int:
        return hash(self._spans)

    def __repr__(self) -> str:
        return repr(self._spans)


def running_integrity(turns: Sequence[TurnView], sizes: Mapping[str, int]) -> dict[int, float]:
    """By each turn's id, the session's integrity once that turn's open findings are added to it."""
    size, lost, integrity, running = sum(sizes.values()), Counter[str](), 1.0, {}
    total = 0
    for turn in turns:
        for entry in turn.findings:
            for loss in entry.losses if entry.is_alarm else ():
                room = sizes.get(loss.path, 0) - lost[loss.path]
                more = min(loss.deleted + loss.corrupted, room)
                lost[loss.path] += more
                total += more
                integrity = Tally(size, total).integrity
        running[turn.id] = integrity
    return running


def session_sizes(verdicts: Sequence[Verdict]) -> Mapping[str, int]:
    """The most content that each touched file had before a turn."""
    sizes: dict[str, int] = {}
    for verdict in verdicts:
        for path, size in verdict.report.sizes.items():
            sizes[path] = max(size, sizes.get(path, 0))
    return sizes


def is_idle(turn: Turn) -> bool:
    return time.time() > (turn.ends_at or turn.started_at) + IDLE_SECONDS


def _is_contested(verdict: Verdict, entry: Entry) -> bool:
    return bool(entry.severity) or entry.id in verdict.reverted


def _hand_over(entry: Entry, later: _Shown) -> None:
    """Show a returning change in the turn that brought it back, however that turn was judged."""
    twins = [other for other in later.findings_beside(entry) if overlap(entry, other, [Side.AFTER])]
    for twin in twins:
        later.findings[twin.id] = as_alarm(twin, RETURNING)
    if twins:
        return
    for name in later.explained_by_text.get((entry.old, entry.new, entry.kind), ()):
        if name in later.explained and _identity(later.explained[name]) == _identity(entry):
            del later.explained[name]
    # The first turn's entry reverts just this change, even from inside requested work.
    spans = tuple(span for span in entry.spans if span.side == Side.AFTER)
    later.add(as_alarm(replace(entry, spans=spans), RETURNING))


def _turn_view(verdict: Verdict, shown: _Shown, number: int) -> TurnView:
    turn, report = verdict.turn, verdict.report
    standing = [entry for entry in shown.findings.values() if entry.id not in shown.kept]
    standing.sort(key=lambda entry: _RANKS[entry.severity])
    archived = shown.findings.keys() if standing and is_idle(turn) else shown.committed
    findings = tuple(entry for entry in standing if entry.id not in archived)
    losses = [loss for entry in standing if entry.is_alarm for loss in entry.losses]
    return TurnView(
        id=turn.id,
        number=number,
        request=turn.request and masked(turn.request),
        origin=Origin(turn.origin),
        assistant=turn.assistant,
        selection=selection_of(turn),
        started_at=turn.started_at,
        is_open=turn.is_open,
        ends_at=turn.ends_at if turn.is_open else None,
        paths=tuple(sorted(verdict.paths.union(file.path for file in report.unchecked))),
        findings=findings,
        archived=tuple(entry for entry in standing if entry.id in archived),
        explained=tuple(shown.explained.values()),
        # A file that has no copy did not go back with its turn.
        unchecked=tuple(
            file
            for file in report.unchecked
            if not (verdict.rewound and file.path in verdict.paths)
        ),
        files=by_file(report.sizes, losses) if losses else verdict.intact,
        is_rewound=bool(verdict.rewound),
        reading=report.reading,
        is_judged=verdict.is_judged,
        unsure=frozenset(verdict.names[entry] for entry in verdict.unsure),
        kept=tuple(e for e in (shown.findings | shown.explained).values() if e.id in shown.kept),
    )


def _identity(entry: Entry) -> object:
    places = tuple(span for span in entry.spans if span.side == Side.AFTER)
    return entry.old, entry.new, entry.kind, places
