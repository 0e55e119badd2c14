"""Turns the session's verdicts into what users see of each turn now."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from undrift.engine.integrity import Loss, by_file, total
from undrift.engine.report import Entry, Side
from undrift.workspace.amending import as_alarm, as_explained, overlap, with_entries
from undrift.workspace.hindsight import Hindsight
from undrift.workspace.standing import Files, Standing
from undrift.workspace.terms import Origin
from undrift.workspace.turns import Turn
from undrift.workspace.verdicts import IDLE_SECONDS, Verdict, selection_of
from undrift.workspace.views import TurnView

RETURNING = "It is returning: this change was taken back, and the assistant made it again"


@dataclass
class _Shown:
    """A turn's entries that are in the current text, by the ids that users see."""

    findings: dict[str, Entry] = field(default_factory=dict)
    explained: dict[str, Entry] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    committed: set[str] = field(default_factory=set)


def turn_views(verdicts: Sequence[Verdict], hindsight: Hindsight, files: Files) -> list[TurnView]:
    shown: dict[int, _Shown] = defaultdict(_Shown)
    seen: set[object] = set()
    for index, verdict in reversed(list(enumerate(verdicts))):
        standing = Standing(verdict.report, verdict.reverted, files)
        own, identities = shown[verdict.turn.id], set()
        for entry in (*verdict.report.findings, *verdict.report.explained):
            is_contested = bool(entry.severity) or entry.id in verdict.reverted
            if verdict.is_withdrawn(entry) or (is_contested and not standing.is_there(entry)):
                continue
            now = replace(standing.locate(entry), id=verdict.names[entry.id])
            back_in = None
            if entry.id in verdict.asked:
                now = as_explained(now, "A later request asks for it")
            elif is_contested and entry.id not in verdict.kept:
                back_in = hindsight.returned_in(verdict, entry, verdicts[index + 1 :])
            if back_in not in (None, verdict.turn.id):
                _hand_over(now, shown[back_in])
            elif not now.severity and not back_in:
                own.explained[now.id] = now
            # A change that was undone and then made again belongs to the later turn alone.
            elif _identity(now) not in seen:
                own.findings[now.id] = as_alarm(now, RETURNING) if back_in else now
                own.kept.update([now.id] * (entry.id in verdict.kept))
                own.committed.update([now.id] * (entry.id in verdict.committed))
            if now.severity:
                identities.add(_identity(now))
        seen |= identities
    sizes, losses, views = session_sizes(verdicts), list[Loss](), list[TurnView]()
    for verdict in verdicts:
        view = _turn_view(verdict, shown[verdict.turn.id], len(views) + 1)
        losses += (loss for entry in view.findings if entry.is_alarm for loss in entry.losses)
        # A write that turned out to be the user's, or that changed nothing in the end, is no turn.
        if view.paths or view.origin != Origin.WRITE:
            running = total(by_file(sizes, losses).values())
            views.append(replace(view, running_integrity=running.integrity))
    return views


def session_sizes(verdicts: Sequence[Verdict]) -> Mapping[str, int]:
    """The most content that each touched file had before a turn."""
    sizes: dict[str, int] = {}
    for verdict in verdicts:
        for path, size in verdict.report.sizes.items():
            sizes[path] = max(size, sizes.get(path, 0))
    return sizes


def is_idle(turn: Turn) -> bool:
    return time.time() > (turn.ends_at or turn.started_at) + IDLE_SECONDS


def _hand_over(entry: Entry, later: _Shown) -> None:
    """Show a returning change in the turn that brought it back, however that turn was judged."""
    twins = [other for other in later.findings.values() if overlap(entry, other, [Side.AFTER])]
    for twin in twins:
        later.findings[twin.id] = as_alarm(twin, RETURNING)
    if twins:
        return
    for twin in [
        other for other in later.explained.values() if _identity(other) == _identity(entry)
    ]:
        del later.explained[twin.id]
    # The first turn's entry reverts just this change, even from inside requested work.
    spans = tuple(span for span in entry.spans if span.side == Side.AFTER)
    later.findings[entry.id] = as_alarm(replace(entry, spans=spans), RETURNING)


def _turn_view(verdict: Verdict, shown: _Shown, number: int) -> TurnView:
    turn, report = verdict.turn, verdict.report
    standing = tuple(entry for entry in shown.findings.values() if entry.id not in shown.kept)
    ranked = with_entries(replace(report, findings=standing, explained=()), ())
    archived = shown.findings.keys() if is_idle(turn) else shown.committed
    paths = {*report.before, *report.after, *(file.path for file in report.unchecked)}
    return TurnView(
        id=turn.id,
        number=number,
        request=turn.request,
        origin=Origin(turn.origin),
        assistant=turn.assistant,
        selection=selection_of(turn),
        started_at=turn.started_at,
        is_open=turn.is_open,
        ends_at=turn.ends_at if turn.is_open else None,
        paths=tuple(sorted(paths)),
        findings=tuple(entry for entry in ranked.findings if entry.id not in archived),
        archived=tuple(entry for entry in ranked.findings if entry.id in archived),
        explained=tuple(shown.explained.values()),
        unchecked=report.unchecked,
        files=ranked.files,
        running_integrity=1.0,
        is_rewound=bool(verdict.rewound),
    )


def _identity(entry: Entry) -> object:
    places = tuple(span for span in entry.spans if span.side == Side.AFTER)
    return entry.old, entry.new, entry.kind, places
