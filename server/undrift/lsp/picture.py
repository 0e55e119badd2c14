"""A workspace's changes at one moment, placed in the client's terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from pygls.workspace import PositionCodec

from undrift.engine.report.model import Entry
from undrift.lsp.placing import Place, Placed, Placer, Unsaved, verdict_of
from undrift.lsp.positions import carried
from undrift.workspace.views import CheckFailure, SessionView
from undrift.workspace.workspace import Workspace


@dataclass(frozen=True)
class Picture:
    view: SessionView
    by_path: Mapping[str, list[Placed]]  # the open findings
    drawn: Mapping[str, list[Placed]]  # in open files, those and the latest turn's other changes
    texts: Mapping[str, str]  # what the places in each of those files refer to
    failures: Mapping[CheckFailure, Place]  # those of the project's checks that name a file
    unsaved: frozenset[str]
    stale: frozenset[str]  # those of them that a turn has written since
    on_disk: tuple[Entry, ...] | None  # the findings without the unsaved text, if that matters

    def changes_in(self, path: str, text: str | None = None) -> list[Placed]:
        """Given a text that was typed since the picture was taken, they are moved along to it."""
        changes = self.drawn.get(path) or self.by_path.get(path, [])
        if not changes or text is None or text == self.texts[path]:
            return changes
        carry = carried(self.texts[path], text)
        return [placed.carried(path, carry) for placed in changes]


def take_picture(
    workspace: Workspace,
    unsaved: Unsaved,
    codec: PositionCodec,
    open_paths: Collection[str] = (),
    previous: Picture | None = None,
) -> Picture:
    view, placer = workspace.view(unsaved.current), Placer(workspace, unsaved, codec)
    unmoved = _unmoved(previous, placer, unsaved) if previous else {}
    findings = [
        unmoved.get((turn.id, id(entry))) or placer.placed(entry, turn.id, verdict_of(entry))
        for turn in view.turns
        for entry in turn.findings
    ]
    latest = [view.latest_work] if view.latest_work else []
    drawn = placer.in_detail([*findings, *placer.settled(latest, open_paths)], open_paths)
    failures = {
        failure: placer.line(failure.path, failure.line or 1)
        for turn in view.turns
        for check in turn.checks
        for failure in check.failures
        if failure.path
    }
    written = {path for turn in view.turns for path in turn.paths} if unsaved.paths else set()
    on_disk = None
    if not written.isdisjoint(unsaved.current):
        # Typing does not change the disk, so most pictures can do with the last one's answer.
        on_disk = previous.on_disk if previous and previous.view.revision == view.revision else None
        on_disk = workspace.view().findings if on_disk is None else on_disk
    return Picture(
        view=view,
        by_path=_by_path(findings),
        drawn={path: found for path, found in _by_path(drawn).items() if path in open_paths},
        texts={**placer.texts, **unsaved.stale},
        failures=failures,
        unsaved=frozenset(unsaved.paths),
        stale=frozenset(written.intersection(unsaved.stale)),
        on_disk=on_disk,
    )


def _unmoved(previous: Picture, placer: Placer, unsaved: Unsaved) -> dict[tuple[int, int], Placed]:
    """The last findings whose files are as they were, by their turn and their entry's identity."""
    stale = {*previous.stale, *unsaved.stale}
    same = {p for p in previous.by_path.keys() - stale if placer.text(p) == previous.texts[p]}
    return {
        (placed.turn, id(placed.entry)): placed
        for path in same
        for placed in previous.by_path[path]
        if placed.by_path.keys() <= same
    }


def _by_path(changes: Iterable[Placed]) -> dict[str, list[Placed]]:
    by_path = defaultdict(list)
    for placed in changes:
        for path in placed.by_path:
            by_path[path].append(placed)
    return dict(by_path)
