"""What later events make of a turn's findings: a request for one, its return, or a commit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from undrift.engine.context import Context
from undrift.engine.report import Entry, Report, Side
from undrift.engine.review import review
from undrift.workspace import dialogue, git
from undrift.workspace.amending import overlap, paths_of
from undrift.workspace.asking import Orders
from undrift.workspace.comparing import checked_out
from undrift.workspace.edits import Edits
from undrift.workspace.excerpts import Excerpts
from undrift.workspace.standing import Files, Standing
from undrift.workspace.states import side_of
from undrift.workspace.store import Store
from undrift.workspace.terms import Author
from undrift.workspace.verdicts import Verdict, prompts_before

_Pair = tuple[int, int, int, int]  # two turns, each with its edition


class Hindsight:
    def __init__(self, root: Path, store: Store, edits: Edits) -> None:
        self._root, self._store, self._edits = root, store, edits
        self._weighed: set[_Pair] = set()
        self._returns: dict[tuple[_Pair, str], bool] = {}

    def settle(self, verdicts: Sequence[Verdict]) -> bool:
        """Store what later requests and commits decide. Whether there was anything."""
        asked = [
            (later.turn.id, verdict.names[entry.id])
            for index, later in enumerate(verdicts)
            for verdict in verdicts[:index]
            for entry in self._asked_for(verdict, later, verdicts[:index])
        ]
        commits = self._store.rows("SELECT rowid, old, new, last_turn FROM commits")
        committed = [name for _, *commit in commits for name in self._committed(verdicts, *commit)]
        if asked or commits:
            with self._store.writing():
                for turn, name in asked:
                    self._store.rows("UPDATE entries SET asked_in = ? WHERE id = ?", turn, name)
                for name in committed:
                    self._store.rows("UPDATE entries SET committed = 1 WHERE id = ?", name)
                for commit in commits:
                    self._store.rows(
                        "DELETE FROM commits WHERE rowid = ? AND new = ?", commit[0], commit[2]
                    )
        return bool(asked or commits)

    def returned_in(self, verdict: Verdict, entry: Entry, later: Sequence[Verdict]) -> int | None:
        """The last turn in which an assistant made a change again that had been taken back."""
        reverted_at = verdict.reverted.get(entry.id)
        if not entry.is_alarm and not reverted_at:
            return None
        for other in reversed(later):
            if self._brings_back(verdict, entry, other):
                return other.turn.id
        is_back = reverted_at and any(
            edit.author != Author.USER and edit.path in paths_of(entry)
            for edit in self._edits.of_turn(verdict.turn.id)
            if edit.made_at > reverted_at
        )
        return verdict.turn.id if is_back else None

    def _brings_back(self, verdict: Verdict, entry: Entry, later: Verdict) -> bool:
        report, touched = later.report, {*later.report.before, *later.report.after}
        if not entry.revertible or touched.isdisjoint(entry.patch.paths):
            return False
        key = _pair(verdict, later), entry.id
        if key not in self._returns:
            before, after = (
                Standing(verdict.report, (), partial(side_of, files, modes)).is_in(
                    entry, touched & entry.patch.paths
                )
                for files, modes in (
                    (report.before, report.modes_before),
                    (report.after, report.modes_after),
                )
            )
            self._returns[key] = after and not before
        return self._returns[key]

    def _asked_for(
        self, verdict: Verdict, later: Verdict, earlier: Sequence[Verdict]
    ) -> list[Entry]:
        report, request = verdict.report, later.turn.request
        if not request or _pair(verdict, later) in self._weighed:
            return []
        if verdict.turn.ends_at is None or verdict.turn.ends_at > later.turn.started_at:
            return []  # They ran side by side, so each answers to its own request.
        entries = [entry for entry in verdict.contested if entry.id not in verdict.asked]
        found = _explained_by(request, report, entries)
        # An approved proposal can ask for a change to be made again, but clears none that stayed.
        if again := [entry for entry in entries if self._brings_back(verdict, entry, later)]:
            meant = dialogue.request_of(later.turn) or request
            meant = dialogue.in_full(meant, prompts_before(later.turn, earlier))
            found += _explained_by(meant, report, again)
        if not found:
            self._weighed.add(_pair(verdict, later))
        return found

    def _committed(
        self, verdicts: Sequence[Verdict], old: str | None, new: str, last_turn: int
    ) -> list[str]:
        """The findings that a commit brought into the history, and that were not there before."""
        concerned = [v for v in verdicts if v.turn.id <= last_turn and v.report.findings]
        paths = {path for v in concerned for entry in v.report.findings for path in paths_of(entry)}
        with suppress(git.GitError):  # A commit that is gone archives nothing.
            before, after = (self._files_of(commit, paths) for commit in (old, new))
            return [
                verdict.names[entry.id]
                for verdict in concerned
                for entry in verdict.report.findings
                if Standing(verdict.report, (), after).is_in(entry, paths_of(entry))
                and not (
                    entry.revertible
                    and Standing(verdict.report, (), before).is_in(entry, paths_of(entry))
                )
            ]
        return []

    def _files_of(self, commit: str | None, paths: set[str]) -> Files:
        entries = git.entries(self._root, commit, paths) if commit else {}
        return cache(partial(checked_out, self._root, entries))


def _explained_by(request: str, report: Report, entries: Sequence[Entry]) -> list[Entry]:
    """Those entries that the request's words ask for, unless the engine still raises an alarm."""
    if not entries:
        return []
    orders, excerpts = Orders(request), Excerpts(report)
    named = [entry for entry in entries if orders.ask_for(entry, excerpts)]
    if not named:
        return []
    # The turn's other changes answered another request, and would only mislead the engine.
    ids = [entry.id for entry in named if entry.revertible]
    modes = report.revert_modes(ids)
    context = Context(is_prompt=True, modes_before=modes, modes_after=report.modes_after)
    findings = review(report.revert(ids), report.after, request, context=context).findings
    flagged = [entry for entry in findings if entry.is_alarm]
    return [e for e in named if not any(overlap(e, other, [Side.AFTER]) for other in flagged)]


def _pair(one: Verdict, other: Verdict) -> _Pair:
    return one.turn.id, one.turn.edition, other.turn.id, other.turn.edition
