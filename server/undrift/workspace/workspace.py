"""A workspace in full, for the CLI and the server: findings, reverts, checks and the store.

The modules in `__all__` are the tools that need no open workspace.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from undrift.engine.report.model import Entry, Report
from undrift.engine.settings import Check, Settings
from undrift.workspace.checks import configured
from undrift.workspace.enums import Author, NoText
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.findings import comparing, coverage, locating, reminders, staged
from undrift.workspace.findings.reviewing import (
    Questions,
    Reviewing,
    is_reviewers,
    questions_of,
    usable,
)
from undrift.workspace.findings.session import Session
from undrift.workspace.hooks import Recorder, RequestFinder
from undrift.workspace.retention import leftovers, limits
from undrift.workspace.retention.policy import Retention
from undrift.workspace.snapshot.ignore import IgnoreRules, changes_rules, steps_to
from undrift.workspace.store import approvals, check_reruns, damage, decisions
from undrift.workspace.store.database import retried
from undrift.workspace.system import command_lines, git, links, location, processes
from undrift.workspace.system.disk import Disk
from undrift.workspace.turns.editing import Editing
from undrift.workspace.views import Decision, Located, Plan, SessionView

__all__ = [
    "PATIENCE_SECONDS",
    "Disk",
    "Questions",
    "Workspace",
    "changes_rules",
    "command_lines",
    "comparing",
    "git",
    "is_reviewers",
    "leftovers",
    "limits",
    "links",
    "processes",
    "questions_of",
    "staged",
    "steps_to",
    "usable",
]

# How long the end of a turn may keep the user waiting for its findings.
PATIENCE_SECONDS = 3


class Workspace(Recorder):
    """A folder and its store.

    Every method may block, may be called from any thread, and may raise `WorkspaceError`. Any
    number of processes can have one workspace open. Paths are relative to `root`, with forward
    slashes. `buffers` maps the paths of an editor's *unsaved* buffers to their text.
    """

    def __init__(
        self,
        folder: Path,
        *,
        find_request: RequestFinder | None = None,
        patience: float | None = None,
    ) -> None:
        """With `patience`, a turn that takes more seconds to judge goes to a background process.

        It is then listed as not checked. Infinity hands over none, but waits for none either.
        """
        super().__init__(folder, find_request=find_request)
        self._patience = patience
        self._loaded_rules: IgnoreRules | None = None
        self._loaded_session: Session | None = None
        self._reverted_buffers: set[str] = set()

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
            own = git.folders(self.root).own
            return next(filter(Path.is_dir, (own / "reftable", own / "logs")), None)
        return None

    def revision(self) -> int:
        """A cheap counter that rises when any process changes what `view` would show."""
        return self._store.revision()

    def is_ignored(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether a watcher can skip this file or folder. `.git` is ignored."""
        rules = self._loaded_rules = self._loaded_rules or IgnoreRules(self.root)
        return rules.hides_from_watcher(path, is_folder=is_folder)

    def snapshot(self) -> None:
        """Catch up with the disk, as an editor does on opening.

        Changes belong to the open turn. With none open, nobody saw who made them, so they are
        taken to be the user's.
        """
        retried(self._journal.catch_up)
        retried(self._backlog.finish)

    def files_changed(self, paths: Iterable[str]) -> None:
        """A watcher saw these paths change. The whole workspace is checked, so batch the calls.

        Saves of reported buffers and undrift's own writes are recognised. Any other write is the
        assistant's, and starts a turn with no request if none is open.
        """
        paths = list(paths)
        if any(map(changes_rules, paths)):
            self._loaded_rules = None
        self._journal.witness(paths)
        self.finish_snapshot_later()
        self.start_checks()

    def user_managed_files(self, paths: Collection[str]) -> None:
        """The user has just created, deleted or renamed these files or folders in an editor."""
        self._editing.claim_file_operation(paths)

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
            self.recheck()

    def buffer_was_typed(self, path: str, base: str, text: str) -> None:
        """A saved `text` is known to come from edits to `base` in the editor, not from a reload.

        This mends a hook's blame even if the hook ran before any of those edits was reported.
        """
        self._editing.claim_save(path, base, text)

    def buffer_discarded(self, path: str) -> None:
        """A buffer was closed or reloaded without saving, or is the same as the disk again."""
        self._buffers.forget(path)

    # Turns

    def stop_turn(self, turn: int | None = None) -> int | None:
        """End the open turns, or only `turn`. The last one's id, or None if none ended."""
        ended = self._journal.stop(turn)
        self._backlog.finish()
        self.start_checks()
        return ended

    def set_request(self, turn: int, request: str) -> None:
        """Give a turn its request afterwards, and so have it judged again."""
        self._journal.set_request(turn, request)

    def drop_selection(self, turn: int) -> None:
        """Judge a turn again, without the lines that its request was limited to."""
        with self._store.writing():
            self._journal.turns.change(turn, selection=None)
            self._journal.turns.outdate(turn)

    def new_session(self) -> None:
        """End the open turn and leave all turns and findings behind."""
        self._journal.new_session()
        damage.dismiss(self.root, self._store)

    # Findings

    def refresh(self) -> None:
        """Bring the open turn, if there is one, up to date, and notice the user's commits."""
        retried(self._journal.refresh)
        self.start_checks()

    def view(self, buffers: Mapping[str, str] | None = None) -> SessionView:
        """The session as last recorded. This judges the turns that changed, so it can be slow.

        Now and then it also applies the store's limits, which needs to know the open findings.
        """
        return coverage.with_gaps(
            retried(lambda: self.retention().view(buffers or {})), self._store
        )

    def judge_deferred(self) -> None:
        """The work of the background process."""
        self._session().verdicts.deferrals.work(self.view)

    def text_before(self, turn: int, path: str) -> str | NoText:
        """A file's text at a turn's snapshot, plus any edits that the user made between the
        assistant's."""
        text = self._session().text_before(turn, path)
        return NoText.UNCOPIED if text is NoText.ABSENT and self.is_ignored(path) else text

    def entries(self, ids: Iterable[str]) -> dict[str, Entry]:
        """Those of these that the session has, as their turns left them, even if reverted."""
        known = self._session().entries()
        return {name: known[name][1] for name in ids if name in known}

    def locate(
        self, ids: Iterable[str], paths: Collection[str], buffers: Mapping[str, str]
    ) -> list[Located]:
        """Those of these changes that are still in the text, with what they replaced in `paths`."""
        return list(locating.locate(self._session(), ids, paths, buffers))

    def keep(self, ids: Iterable[str]) -> list[str]:
        """Accept changes, and give those that were not kept yet. An unknown id is `Refused`."""
        kept = decisions.set_kept(self._store, self._session().find(ids), is_kept=True)
        self.note_review()
        return kept

    def reopen(self, ids: Iterable[str]) -> None:
        """Take back the keeping of these changes. Raises `Refused` if none is kept."""
        if not decisions.set_kept(self._store, self._session().find(ids), is_kept=False):
            raise Refused("only a change that was kept can be reopened")

    def last_decision(self) -> Decision | None:
        """The latest keep, reopening, revert or rewind that has not been undone."""
        return decisions.last(self._store, self._journal.turns.of_session())

    def undo_keeping(self, decision: Decision) -> None:
        """Take back a keep or a reopening. `plan_undo` is for the other decisions."""
        decisions.take_back(self._store, decision)

    def note_review(self) -> None:
        """The user has looked at the session. A keep, revert or undo says so by itself."""
        reminders.note_review(self._store)

    def suggest_review(self, view: SessionView) -> str | None:
        """Why to review now, if a review is due. Only the first to ask is told, so show it."""
        return reminders.suggest_review(self._store, view.turns)

    def reviewing(self) -> Reviewing:
        """The way to have a model review a turn. `reviews` says how each stands."""
        return Reviewing(self._store, self._session().verdicts)

    # Reverting: plan, have the editor apply `plan.buffer_edits`, then commit.

    def plan_revert(
        self, ids: Iterable[str], buffers: Mapping[str, str] | None = None, *, force: bool = False
    ) -> Plan:
        """Work out how to take back all of these findings, or raise `Refused` with the reason.

        Unless `force` is set, a result that would be broken raises `Unsafe`.
        """
        from undrift.workspace.revert import planning

        return planning.plan_revert(self._session(), ids, buffers or {}, force=force)

    def plan_revert_all(
        self,
        buffers: Mapping[str, str] | None = None,
        *,
        path: str | None = None,
        among: Sequence[str] = (),
    ) -> Plan:
        """The same for every warning and error, for those in one file, or for the ids `among`.

        What cannot be reverted is left out and listed in `skipped`. The plan may be empty.
        """
        from undrift.workspace.revert import planning

        return planning.plan_revert_all(self._session(), buffers or {}, path, among)

    def plan_revert_in(self, report: Report, ids: Iterable[str], *, force: bool = False) -> Plan:
        """The same for entries of a report on these files that belongs to no turn."""
        from undrift.workspace.revert import planning

        return planning.plan_revert_in(self._session(), report, ids, force=force)

    def plan_rewind(
        self, turn: int, buffers: Mapping[str, str] | None = None, *, force: bool = False
    ) -> Plan:
        """Work out how to take back a turn, by id, and all later ones, requested work included.

        The user's edits stay. One that is in the way raises `Conflict`, unless `force` has its
        file go back whole. Committing the plan ends the open turn.
        """
        from undrift.workspace.revert import planning

        return planning.plan_rewind(self._session(), turn, buffers or {}, force=force)

    def plan_undo(self, buffers: Mapping[str, str] | None = None) -> Plan:
        """Work out how to take back the last revert or rewind, or raise `Refused`."""
        from undrift.workspace.revert import planning

        return planning.plan_undo(self._session(), buffers or {})

    def commit(self, plan: Plan) -> None:
        """Save what the plan replaces, make its disk writes and record it.

        Raises `Refused`, with no file changed, if one is no longer as planned.
        """
        from undrift.workspace.revert import writing

        writing.commit(plan, self.root, self._store, self._journal, self._buffers)
        self._reverted_buffers.update(edit.path for edit in plan.buffer_edits)
        with suppress(WorkspaceError):  # It is done, and must not pass for a failure.
            self.note_review()
            self.recheck()

    # The store

    def retention(self) -> Retention:
        """What the store holds, and the way to free it."""
        return Retention(self.root, self._store, self._journal, self._session())

    # The project's own checks. Their results are in `view`.

    def settings(self) -> Settings:
        """As they are on disk now."""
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
                approvals.approve(self._store, each)
        self.start_checks()

    def revoke_check(self, command: str) -> None:
        approvals.revoke(self._store, command)

    def wait_for_checks(self) -> None:
        """Until all that is due has run, and the failures are those of the files as they are."""
        self.recheck()
        self._checks.runner.wait()

    def recheck(self) -> None:
        """Have the checks that failed look at the files as they are now."""
        self._checks.ask_for_recheck()
        self.start_checks()

    def run_checks_again(self, turn: int) -> None:
        """The same, even if no file has changed, and also where a turn has no failure to show."""
        check_reruns.forget_runs(self._store, turn)
        self.recheck()

    def dismiss_check(self, turn: int, name: str) -> None:
        """Stop showing what a check said of a turn, until `run_checks_again`."""
        check_reruns.forget_result(self._store, turn, name)

    def run_checks(self) -> None:
        """The work of the background process."""
        from undrift.workspace.checks.runner import Runner

        Runner(self.root, self._store, self._journal).work()

    @property
    def _editing(self) -> Editing:
        return Editing(self._store, self._snapshot, self._buffers, self._journal)

    def _session(self) -> Session:
        if self._loaded_session is None:
            self._loaded_session = Session(self.root, self._store, self._journal, self._buffers)
            self._loaded_session.verdicts.patience = self._patience
        return self._loaded_session
