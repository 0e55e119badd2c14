"""The one way into a workspace, for hooks, the CLI and the server.

Starting a turn stands between the user and every prompt, so whatever needs the engine is imported
by the method that uses it.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from undrift.workspace import git, location
from undrift.workspace.backlog import Backlog, Progress
from undrift.workspace.checks.schedule import Schedule
from undrift.workspace.conversation import Conversation
from undrift.workspace.ignore import IgnoreRules
from undrift.workspace.journal import Journal
from undrift.workspace.light import TYPE_CHECKING
from undrift.workspace.repository import Repository
from undrift.workspace.snapshot import Snapshot
from undrift.workspace.store import Outdated, Store
from undrift.workspace.terms import Author, NoText, Origin, Refused, RequestFinder, WorkspaceError
from undrift.workspace.turns import Chat

if TYPE_CHECKING:
    from typing import TypeVar

    from undrift.engine.context import Selection
    from undrift.engine.report.model import Report
    from undrift.engine.settings import Check, Settings
    from undrift.workspace.buffers import Buffers
    from undrift.workspace.editing import Editing
    from undrift.workspace.retention import Retention
    from undrift.workspace.session import Session
    from undrift.workspace.views import Plan, SessionView

    _T = TypeVar("_T")


class Workspace:
    """A folder and its store.

    Every method may block, may be called from any thread, and may raise `WorkspaceError`. Any
    number of processes can have one workspace open. Paths are relative to `root`, with forward
    slashes. `buffers` maps the paths of an editor's *unsaved* buffers to their text.
    """

    def __init__(self, folder: Path, *, find_request: RequestFinder | None = None) -> None:
        """Open the workspace that `folder` belongs to. This takes no snapshot.

        Its root is the git top level, else the nearest known workspace above, else the folder.
        A home folder and the file system's root are refused. `find_request` is asked about turns
        that have no request.
        """
        self.root: Path = location.find_root(folder)
        self._store = Store(location.store_folder(self.root), self.root)
        self._loaded_rules: IgnoreRules | None = None
        self._snapshot = Snapshot(self.root, self._store)
        self._backlog = Backlog(self.root, self._store)
        self._loaded_buffers: Buffers | None = None
        self._loading = threading.Lock()
        self._checks = Schedule(self.root, self._store)
        self._reverted_buffers: set[str] = set()
        self._journal = Journal(
            self._store,
            self._snapshot,
            lambda: self._buffers,
            Repository(self.root, self._store),
            self._checks,
            lambda since: find_request(self.root, since) if find_request else None,
        )
        self._loaded_session: Session | None = None
        self._store.recover = self._recover

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Forget the unsaved buffers that were reported here, and release the store."""
        if self._loaded_buffers:
            self._loaded_buffers.forget_all()
        self._store.close()

    # Watching

    @property
    def signal_file(self) -> Path:
        """A file in the store's folder that is written after each change of `revision`."""
        return self._store.signal_file

    def git_log_folder(self) -> Path | None:
        """The folder in which git notes each commit, if there is one."""
        if not location.is_repository(self.root):
            return None
        with suppress(git.GitError):
            folder = git.folders(self.root).own / "logs"
            return folder if folder.is_dir() else None
        return None

    def revision(self) -> int:
        """A cheap counter that rises when any process changes what `view` would show."""
        return self._store.revision()

    def relative(self, path: Path) -> str | None:
        """The workspace's name for an absolute path, or None if it lies outside."""
        resolved = Path(os.path.realpath(path.parent), path.name)
        return resolved.relative_to(self.root).as_posix() if self.root in resolved.parents else None

    def is_ignored(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether a watcher can skip this file or folder. `.git` is ignored."""
        rules = self._loaded_rules = self._loaded_rules or IgnoreRules(self.root)
        return rules.hides_from_watcher(path, is_folder=is_folder)

    def has_snapshot(self) -> bool:
        """Whether a turn or an editor has ever had undrift look at these files."""
        return self._snapshot.exists()

    def snapshot(self) -> None:
        """Catch up with the disk, as an editor does on opening.

        Changes belong to the open turn. With none open, nobody saw who made them, so they are
        taken to be the user's.
        """
        _twice(self._journal.catch_up)
        _twice(self._backlog.finish)

    def left_out(self) -> list[str]:
        """What the last snapshot lacks for its limits, in a line each."""
        from undrift.workspace import coverage

        return coverage.notes(self._store, self._snapshot.gaps())

    def finish_snapshot_later(self) -> None:
        """A hook's snapshot stops in time. This has the rest done in the background."""
        self._backlog.hand_over()

    def files_changed(self, paths: Iterable[str]) -> None:
        """A watcher saw these paths change. The whole workspace is checked, so batch the calls.

        Saves of reported buffers and undrift's own writes are recognised. Any other write is the
        assistant's, and starts a turn with no request if none is open.
        """
        paths = list(paths)
        if any(path.rpartition("/")[2] == ".gitignore" for path in paths):
            self._loaded_rules = None
        self._journal.witness(paths)
        self.finish_snapshot_later()
        self.start_checks()

    # Unsaved buffers

    def buffer_changed(
        self, path: str, text: str, author: Author, *, made_at: float | None = None
    ) -> None:
        """A buffer now holds `text`, which is not saved. Do not call this for a reload from disk.

        Report the first change of a clean buffer at once, and the last text of one author before
        any text of another. The rest can be debounced. In an open turn, an edit by the assistant
        or by an unknown author is judged. The text of a `BufferEdit` is recognised and never is.
        Give `made_at` for what is not known to be typing: a tool's claim then overrides `author`.
        """
        if not self.is_ignored(path):
            self._editing.change(path, text, author, made_at)

    def expect_save(self, path: str, text: str) -> None:
        """`buffer_saved` will follow. Until then, this text on disk is not the assistant's."""
        if not self.is_ignored(path):
            self._buffers.share(path, text)

    def buffer_saved(self, path: str, text: str) -> None:
        """The editor wrote `text` to disk. If a hook blamed the assistant first, that is mended."""
        if not self.is_ignored(path):
            self._editing.save(path, text)
        if path in self._reverted_buffers:
            self._reverted_buffers.discard(path)
            self._recheck()

    def buffer_was_typed(self, path: str, base: str, text: str) -> None:
        """A saved `text` is known to come from edits to `base` in the editor, not from a reload.

        This mends a hook's blame even if the hook ran before any of those edits was reported.
        """
        self._editing.claim_save(path, base, text)

    def buffer_discarded(self, path: str) -> None:
        """A buffer was closed or reloaded without saving, or is the same as the disk again."""
        self._buffers.forget(path)

    # Turns

    def conversation(self, assistant: str, session: str) -> Conversation:
        """The way in for the hooks of one of an assistant's sessions."""
        return _Conversation(Chat(assistant, session), self._store, self._journal, self.relative)

    def start_turn(
        self,
        request: str | None,
        origin: Origin,
        *,
        selection: Selection | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Take a whole snapshot, end the open turns, start another and return its id."""

        def start() -> int:
            finish = partial(self._backlog.finish, progress)
            finish()
            with self._store.writing():
                is_first = not self.has_snapshot()
                self._journal.catch_up()
                turn = None if is_first and self._backlog.exists() else begin()
            finish()
            # A first snapshot is finished before the turn, or the turn would have its gaps.
            return turn or start()

        begin = partial(self._journal.begin, request, origin, selection)
        turn = _twice(start)
        self.start_checks()
        return turn

    def stop_turn(self, turn: int | None = None) -> int | None:
        """End the open turns, or only `turn`. The last one's id, or None if none ended."""
        ended = self._journal.stop(turn)
        self._backlog.finish()
        self.start_checks()
        return ended

    def set_request(self, turn: int, request: str) -> None:
        """Give a turn its request afterwards, and so have it judged again."""
        self._journal.set_request(turn, request)

    def new_session(self) -> None:
        """End the open turn and leave all turns and findings behind."""
        from undrift.workspace import damage

        self._journal.new_session()
        damage.dismiss(self.root, self._store)

    # Findings

    def refresh(self) -> None:
        """Bring the open turn, if there is one, up to date, and notice the user's commits."""
        _twice(self._journal.refresh)
        self.start_checks()

    def view(self, buffers: Mapping[str, str] | None = None) -> SessionView:
        """The session as last recorded. This judges the turns that changed, so it can be slow.

        Now and then it also applies the store's limits, which needs to know the open findings.
        """
        from undrift.workspace import coverage

        return coverage.with_gaps(_twice(lambda: self.retention().view(buffers or {})), self._store)

    def text_before(self, turn: int, path: str) -> str | NoText:
        """A file's text at a turn's snapshot, plus any edits that the user made between the
        assistant's."""
        text = self._session().text_before(turn, path)
        return NoText.UNCOPIED if text is NoText.ABSENT and self.is_ignored(path) else text

    def keep(self, ids: Iterable[str]) -> None:
        """Accept findings for good. Raises `Refused` for an unknown id."""
        self._session().keep(ids)
        self.note_review()

    def note_review(self) -> None:
        """The user has looked at the session. A keep, revert or undo says so by itself."""
        from undrift.workspace import reminders

        reminders.note_review(self._store)

    def suggest_review(self, view: SessionView) -> str | None:
        """Why to review now, if a review is due. Only the first to ask is told, so show it."""
        from undrift.workspace import reminders

        return reminders.suggest_review(self._store, view.turns)

    # Reverting: plan, have the editor apply `plan.buffer_edits`, then commit.

    def plan_revert(self, ids: Iterable[str], buffers: Mapping[str, str] | None = None) -> Plan:
        """Work out how to take back all of these findings, or raise `Refused` with the reason."""
        from undrift.workspace import planning

        return planning.plan_revert(self._session(), ids, buffers or {})

    def plan_revert_all(
        self, buffers: Mapping[str, str] | None = None, *, path: str | None = None
    ) -> Plan:
        """The same for every warning and error, or for those in one file.

        What cannot be reverted is left out and listed in `skipped`. The plan may be empty.
        """
        from undrift.workspace import planning

        return planning.plan_revert_all(self._session(), buffers or {}, path)

    def plan_revert_in(self, report: Report, ids: Iterable[str]) -> Plan:
        """The same for entries of a report on these files that belongs to no turn."""
        from undrift.workspace import planning

        return planning.plan_revert_in(self._session(), report, ids)

    def plan_rewind(
        self, turn: int, buffers: Mapping[str, str] | None = None, *, force: bool = False
    ) -> Plan:
        """Work out how to take back a turn, by id, and all later ones, requested work included.

        The user's edits stay. One that is in the way raises `Conflict`, unless `force` has its
        file go back whole. Committing the plan ends the open turn.
        """
        from undrift.workspace import planning

        return planning.plan_rewind(self._session(), turn, buffers or {}, force=force)

    def plan_undo(self, buffers: Mapping[str, str] | None = None) -> Plan:
        """Work out how to take back the last revert or rewind, or raise `Refused`."""
        from undrift.workspace import planning

        return planning.plan_undo(self._session(), buffers or {})

    def commit(self, plan: Plan) -> None:
        """Save what the plan replaces, make its disk writes and record it.

        Raises `Refused`, with no file changed, if one is no longer as planned.
        """
        from undrift.workspace import writing

        writing.commit(plan, self.root, self._store, self._journal, self._buffers)
        self._reverted_buffers.update(edit.path for edit in plan.buffer_edits)
        with suppress(WorkspaceError):  # It is done, and must not pass for a failure.
            self.note_review()
            self._recheck()

    # The store

    def retention(self) -> Retention:
        """What the store holds, and the way to free it."""
        from undrift.workspace.retention import Retention

        return Retention(self.root, self._store, self._journal, self._session())

    def _recover(self, intent: Path) -> None:
        from undrift.workspace import intents

        intents.recover(intent, self.root, self._store, self._journal)

    # The project's own checks. Their results are in `view`.

    def settings(self) -> Settings:
        """As they are on disk now."""
        from undrift.workspace.checks import configured

        return configured.now(self.root)

    def approved_commands(self) -> Sequence[str]:
        return list(self._checks.approved())

    def unapproved_checks(self) -> Sequence[Check]:
        """The checks in the settings whose command the user has not approved here."""
        approved = self.approved_commands()
        return [check for check in self.settings().checks if check.command not in approved]

    def approve_check(self, command: str, *more: str) -> None:
        """The user has seen exactly these commands and lets them run, from the last turn on.

        Raises `Refused` for one that the settings do not have.
        """
        if not {command, *more} <= {check.command for check in self.settings().checks}:
            raise Refused("nothing was approved: the settings no longer have that command")
        with self._store.writing():
            for each in (command, *more):
                self._checks.approve(each)
        self.start_checks()

    def revoke_check(self, command: str) -> None:
        self._checks.revoke(command)

    def start_checks(self) -> None:
        """Start what is due in the background. Call it after a conversation's prompt or stop."""
        self._checks.launch()

    def wait_for_checks(self) -> None:
        """Until all that is due has run, and the failures are those of the files as they are."""
        self._recheck()
        self._checks.wait()

    def run_checks(self) -> None:
        """The work of the background process."""
        from undrift.workspace.checks.runner import Runner

        Runner(self.root, self._store, self._journal).work()

    def _recheck(self) -> None:
        self._checks.ask_for_recheck()
        self.start_checks()

    @property
    def _buffers(self) -> Buffers:
        from undrift.workspace.buffers import Buffers

        with self._loading:
            self._loaded_buffers = self._loaded_buffers or Buffers(self.root, self._store)
            return self._loaded_buffers

    @property
    def _editing(self) -> Editing:
        from undrift.workspace.editing import Editing

        return Editing(self._store, self._snapshot, self._buffers, self._journal)

    def _session(self) -> Session:
        from undrift.workspace.session import Session

        if self._loaded_session is None:
            self._loaded_session = Session(self.root, self._store, self._journal, self._buffers)
        return self._loaded_session


class _Conversation(Conversation):
    def prompt(self, text: str, *, key: str | None = None, adds: bool = False) -> int:
        prompt = super().prompt
        return _twice(lambda: prompt(text, key=key, adds=adds))


def _twice(work: Callable[[], _T]) -> _T:
    """Work that met a damaged store goes on with the new one."""
    try:
        return work()
    except Outdated:
        return work()
