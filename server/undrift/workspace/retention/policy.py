"""Keeps a store within the user's limits, and decides what it can never do without."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.findings.session import Session
from undrift.workspace.findings.turn_views import is_idle
from undrift.workspace.findings.verdicts import IDLE_SECONDS, Verdict
from undrift.workspace.retention import leftovers, limits, notices
from undrift.workspace.retention.limits import DAY_SECONDS, MEGABYTE, Limits, in_units
from undrift.workspace.store import damage, dropping, reverts
from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import PENDING_SECONDS
from undrift.workspace.turns.journal import Journal
from undrift.workspace.views import CheckState, SessionView

# However short the retention time, a revert can be undone for this long, and the last one for ever.
UNDO_SECONDS = 30 * DAY_SECONDS
# Growth that calls for a sweep, since most of it may be the texts of superseded reports.
GROWTH_BYTES = 8 * MEGABYTE
# A store over its cap is brought this far under it, so that the next turn need not do it again.
SHARE_OF_CAP = 0.8
# The file shrinks in steps, between which a hook can get in, and a full disk has room for the log.
SHRINK_STEP_BYTES = 2 * MEGABYTE
# What a view gives back to the disk in passing. The next one goes on.
SHRINK_IN_PASSING_BYTES = 64 * MEGABYTE

# Keys of the store.
_TIDIED_AT, _TIDIED_BYTES, _TIDIED_CAP = "tidied_at", "tidied_bytes", "tidied_cap"


class Cleaned(NamedTuple):
    turns: int  # of this session, which were dropped
    turns_left: int
    freed: int
    left: int


class _DryRun(Exception):
    """Rolls the transaction back."""


class Retention:
    def __init__(self, root: Path, store: Store, journal: Journal, session: Session) -> None:
        self._root, self._store, self._journal, self._session = root, store, journal, session

    def view(self, buffers: Mapping[str, str]) -> SessionView:
        """The session, after the limits have been applied if that was due."""
        view = self._session.view(buffers)
        # A bad setting or a full disk must not hide the findings. `undrift doctor` names both.
        with suppress(WorkspaceError, OSError):
            if self._is_due(bounds := limits.of_user()):
                self._tidy_in_passing(view, bounds)
                if self._store.revision() != view.revision:
                    view = self._session.view(buffers)
        return notices.shown_in(view, self._root, self._store)

    def clean(self, *, is_dry_run: bool = False) -> Cleaned:
        """Drop all that is not needed, however young and small."""
        self._journal.refresh()
        bounds = Limits(0, limits.of_user().seconds)
        before, view = self._store.file_bytes(), self._session.view({})
        verdicts = self._session.verdicts.all()
        with suppress(_DryRun), self._store.writing():
            if self._store.revision() != view.revision or self._journal.checks.runner.is_busy():
                raise WorkspaceError("a turn or a check is at work here: try again when it is done")
            dropped = self._tidy(view, verdicts, bounds, keep=set())
            left = self._bytes_in_use()
            abandoned = leftovers.size_of(leftovers.abandoned(self._store.folder))
            if is_dry_run:
                raise _DryRun
            leftovers.sweep(self._root, self._store)
        if not is_dry_run:
            self._shrink(before)
            left = self._store.file_bytes()
        return Cleaned(dropped, len(view.turns) - dropped, max(0, before - left) + abandoned, left)

    def notices(self) -> list[str]:
        """What was lost or left unfinished."""
        with self._store.writing():  # Holding the store is what brings a killed revert to light.
            return notices.standing(self._root, self._store)

    def dismiss_damage(self) -> None:
        damage.dismiss(self._root, self._store)

    def excess(self, bounds: Limits) -> str | None:
        """Why the store is over its cap, if all that could go has gone."""
        needed = min(self._store.get(_TIDIED_BYTES) or 0, self._bytes_in_use())
        if needed <= bounds.size or self._store.get(_TIDIED_CAP) > bounds.size:
            return None
        return (
            f"the store needs {in_units(needed)}, over its cap of {in_units(bounds.size)}, for the "
            "files as they are now, the latest turn, open findings and undo"
        )

    def _is_due(self, bounds: Limits) -> bool:
        store, used = self._store, self._bytes_in_use()
        last = store.get(_TIDIED_AT) or self._journal.turns.first_start()
        age = time.time() - last if last else 0
        growth = used - (store.get(_TIDIED_BYTES) or 0)
        if age > DAY_SECONDS or max(growth, store.free_bytes()) > GROWTH_BYTES:
            return True
        is_over = used > bounds.size or age > bounds.seconds
        return is_over and last is not None and self._journal.turns.has_ended_since(last)

    def _tidy_in_passing(self, view: SessionView, bounds: Limits) -> None:
        verdicts, was_over = self._session.verdicts.all(), self.excess(bounds)
        with self._store.writing():
            if self._store.revision() != view.revision or self._journal.checks.runner.is_busy():
                return  # What is needed may have changed. The next view tries again.
            # The latest turn is about to be shown, and the next request may lean on it.
            latest = {verdict.turn.id for verdict in verdicts[-1:] if not is_idle(verdict.turn)}
            self._tidy(view, verdicts, bounds, keep=latest)
            leftovers.sweep(self._root, self._store)
        self._shrink(SHRINK_IN_PASSING_BYTES)
        if not was_over and (excess := self.excess(bounds)):
            logging.getLogger(__name__).warning("undrift: %s", excess)

    def _tidy(
        self, view: SessionView, verdicts: Sequence[Verdict], bounds: Limits, keep: set[int]
    ) -> int:
        """Drop what is too old, and then the oldest until it fits. How many turns in view went."""
        store, now = self._store, time.time()
        reverts.drop_before(store, now - max(bounds.seconds, UNDO_SECONDS))
        needed, cutoff = self._needed(view, verdicts, keep), now - bounds.seconds
        in_session = {verdict.turn.id for verdict in verdicts}
        ends = self._journal.turns.ends()
        spare = [turn for turn in ends if turn not in needed]
        going = {turn for turn in spare if turn not in in_session or ends[turn] < cutoff}
        spare = [turn for turn in spare if turn not in going]
        dropping.drop(store, going, cutoff)
        target = bounds.size * (SHARE_OF_CAP if self._bytes_in_use() > bounds.size else 1)
        while spare and self._bytes_in_use() > target:
            # Each round searches the store, so they have to be few.
            size = len(spare) // 4 + 1 if target else len(spare)
            batch, spare = spare[:size], spare[size:]
            dropping.drop(store, batch, ends[batch[-1]])
            going.update(batch)
        if self._bytes_in_use() > target:
            dropping.drop(store, (), now)
        numbered = going & {turn.id for turn in view.turns}
        if verdicts:
            dropping.note_dropped(store, numbered, verdicts[0].turn.session)
        store.set(_TIDIED_AT, now)
        store.set(_TIDIED_CAP, bounds.size)
        store.set(_TIDIED_BYTES, self._bytes_in_use())
        return len(numbered)

    def _needed(self, view: SessionView, verdicts: Sequence[Verdict], keep: set[int]) -> set[int]:
        open_ids = {entry.id for entry in view.findings}
        needed = keep | self._in_progress()
        for turn in view.turns:
            is_failing = any(check.state == CheckState.FAILED for check in turn.checks)
            if turn.findings or (is_failing and time.time() < turn.started_at + IDLE_SECONDS):
                needed.add(turn.id)
        turns = self._journal.turns
        needed.update(turn for turn in turns.gaps() if not is_idle(turns.get(turn)))
        contested: set[str] = set()
        for verdict in verdicts:
            # A decision here may be all that hides the same change in an earlier turn that stays.
            hides = (verdict.kept or verdict.committed) and not contested.isdisjoint(verdict.paths)
            if hides or _is_undecided(verdict) or not open_ids.isdisjoint(verdict.names.values()):
                needed.add(verdict.turn.id)
            if verdict.turn.id in needed:
                contested.update(span.path for entry in verdict.contested for span in entry.spans)
        return needed

    def _in_progress(self) -> set[int]:
        """The turns that are open, that an assistant may take up again, or that await a check."""
        journal, now = self._journal, time.time()
        turns = {turn.id for turn in (*journal.turns.open(), *journal.checks.due_turns())}
        turns.update(journal.turns.last_of_chats(now - PENDING_SECONDS))
        # The last one shows that hooks are connected.
        return turns.union(sorted(journal.turns.last_of_chats(now - IDLE_SECONDS))[-1:])

    def _shrink(self, most: int) -> None:
        for _ in range(min(most, self._store.free_bytes()) // SHRINK_STEP_BYTES + 1):
            self._store.shrink(SHRINK_STEP_BYTES)

    def _bytes_in_use(self) -> int:
        return self._store.file_bytes() - self._store.free_bytes()


def _is_undecided(verdict: Verdict) -> bool:
    """A warning that is not in the text now can return: by an undo, or with a branch or stash."""
    settled = verdict.kept | verdict.committed | verdict.asked
    alarms = {entry.id for entry in verdict.report.findings if entry.is_alarm}
    # A file that was copied but not checked has a finding, which the user can decide on.
    uncopied = {file.path for file in verdict.report.unchecked} - verdict.paths
    is_at_issue = alarms - settled or verdict.reverted or uncopied
    return bool(is_at_issue) and not is_idle(verdict.turn)
