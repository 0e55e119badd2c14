"""Turns the session's verdicts into what users see of each turn now."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

from undrift.engine.judge.history.files import UnreadableError
from undrift.engine.judge.history.presence import Files, Known, Presence
from undrift.engine.report.amending import as_alarm, as_explained, overlap
from undrift.engine.report.integrity import Tally, by_file
from undrift.engine.report.model import Entry, Severity, Side, Span
from undrift.engine.text.secrets import masked
from undrift.workspace.enums import Origin
from undrift.workspace.errors import Outdated
from undrift.workspace.findings.later_events import LaterEvents
from undrift.workspace.findings.verdicts import IDLE_SECONDS, Verdict, selection_of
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


class Presenter:
    """Most turns of a session have nothing at issue, and their views are made once."""

    def __init__(self, later_events: LaterEvents, memo: Memo) -> None:
        self._later_events, self._memo = later_events, memo
        self._calm: tuple[_Locator, dict[int, tuple[Verdict, TurnView]], _Placements] | None = None

    def turn_views(
        self, verdicts: Sequence[Verdict], sizes: Mapping[str, int], current: Callable[[], Files]
    ) -> list[TurnView]:
        # Taken out meanwhile, so that another thread makes its own.
        (locator, known, placed), self._calm = self._calm or (_Locator(), {}, {}), None
        if locator.has_answered:
            locator, known, placed = _Locator(), {}, {}
        locator.files = Known(current())
        showing = _Showing(verdicts, self._later_events, self._memo, current(), locator, placed)
        running, views, calm = _Running(sizes), list[TurnView](), {}
        for index, verdict in enumerate(verdicts):
            turn, number = verdict.turn, len(views) + 1
            is_calm = turn.id not in showing.by_turn and not turn.is_open
            was, view = known.get(turn.id, (None, None))
            if not (is_calm and view and was is verdict and view.number == number):
                view = _turn_view(verdict, showing.of(index), number, running)
            elif view.running_integrity != running.integrity:
                view = replace(view, running_integrity=running.integrity)
            if is_calm:
                calm[turn.id] = verdict, view
            # A write that turned out to be the user's, or changed nothing in the end, is no turn.
            if view.paths or view.origin != Origin.WRITE:
                views.append(view)
        self._calm = locator, calm, showing.placed
        return views


class _Showing:
    """Decides in which turn each entry is shown, and as what."""

    def __init__(
        self,
        verdicts: Sequence[Verdict],
        later_events: LaterEvents,
        memo: Memo,
        files: Files,
        locator: _Locator,
        were_placed: _Placements,
    ) -> None:
        self._verdicts, self._later_events, self._memo = verdicts, later_events, memo
        self._files, self._locator = Known(files), locator
        self._places = {verdict.turn.id: index for index, verdict in enumerate(verdicts)}
        self._seen: set[object] = set()
        self._were_placed, self.placed, self._head = were_placed, _Placements(), later_events.head()
        self._work_on: dict[str, int] = {}  # for each file, a mark of all the turns that changed it
        for verdict in verdicts:
            for path in verdict.paths:
                self._work_on[path] = hash((self._work_on.get(path), verdict.mark))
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
                (self._files.version(p), self._work_on.get(p)) for p in verdict.contested_paths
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
        later = self._verdicts[index + 1 :] if undecided else ()
        returns, placed = later_events.returns(verdict, undecided, later), []
        for entry, spans in present:
            now, back_in = (
                replace(entry, id=verdict.names[entry.id], spans=spans),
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


class _Running:
    """The session's integrity, as the turns' open findings are added to it."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes, self._size = sizes, sum(sizes.values())
        self._lost, self._total = Counter[str](), 0
        self.integrity = 1.0

    def after(self, findings: Sequence[Entry]) -> float:
        for loss in (loss for entry in findings if entry.is_alarm for loss in entry.losses):
            room = self._sizes.get(loss.path, 0) - self._lost[loss.path]
            lost = min(loss.deleted + loss.corrupted, room)
            self._lost[loss.path] += lost
            self._total += lost
            self.integrity = Tally(self._size, self._total).integrity
        return self.integrity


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


def _turn_view(verdict: Verdict, shown: _Shown, number: int, running: _Running) -> TurnView:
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
        running_integrity=running.after(findings),
        is_rewound=bool(verdict.rewound),
        reading=report.reading,
        is_judged=verdict.is_judged,
        unsure=frozenset(verdict.names[entry] for entry in verdict.unsure),
        kept=tuple(e for e in (shown.findings | shown.explained).values() if e.id in shown.kept),
    )


def _identity(entry: Entry) -> object:
    places = tuple(span for span in entry.spans if span.side == Side.AFTER)
    return entry.old, entry.new, entry.kind, places
