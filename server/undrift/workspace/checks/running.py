"""Gets a check's run for the files at some moment: from the store, the workspace or a copy."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from undrift.engine.settings import Check
from undrift.workspace.checks import output
from undrift.workspace.checks.archive import Archive, StoredRun
from undrift.workspace.checks.execution import NoAnswer, execute
from undrift.workspace.checks.history import History, Moment, differences, name_of, version_in
from undrift.workspace.checks.output import Run
from undrift.workspace.checks.scratch import Scratch
from undrift.workspace.enums import Author
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edit, Via
from undrift.workspace.system import git
from undrift.workspace.turns.journal import Journal

_ESCAPES = "it names the workspace by its full path, so it cannot run on a copy"


class Runs:
    def __init__(self, root: Path, store: Store, journal: Journal) -> None:
        self._root, self._store, self._journal = root, store, journal
        self._archive, self._scratch = Archive(store), Scratch(root, store)
        self.written: set[str] = set()  # what checks have changed in the workspace

    def history(self) -> History:
        return History(self._root, self._store, self._journal)

    def at(self, check: Check, moment: Moment) -> StoredRun:
        """In the workspace if it is like that and nobody is at work there, else in a copy."""
        if stored := self._archive.find(check.command, name_of(moment)):
            return stored
        history, others = self.history(), list[Edit]()
        if history.is_idle and differences(moment, history.now()) <= self.written:
            run, others = self._in_workspace(check, history.edits)
            if not others:
                return self._save(check, moment, run, is_from_copy=False)
        try:
            return self._save(check, moment, self.in_copy(check, moment, others), is_from_copy=True)
        except NoAnswer as cause:
            if others:
                raise NoAnswer(f"files changed while it ran, and {cause}") from None
            raise

    def baseline(self, check: Check, moment: Moment) -> StoredRun:
        stored = self._archive.find(check.command, name_of(moment))
        return stored or self._save(check, moment, self.in_copy(check, moment), is_from_copy=True)

    def in_copy(self, check: Check, moment: Moment, suspects: Sequence[Edit] = ()) -> Run:
        """`suspects` are edits that the same check may have made in the workspace."""
        scratch = self._scratch
        try:
            scratch.fill()
            files = self.history().files(moment)  # Read last, to undo what the copy caught.
            scratch.set_files(files)
            if scratch.command_escapes(check.command):
                raise NoAnswer(_ESCAPES)
            self._require_approval(check)
            finished = execute(check, scratch.folder, scratch.environment(git.own_environment()))
            for edit in suspects:
                old, new = files[edit.path], version_in(scratch.folder, edit.path)
                if new and new != old and (new == edit.new or not old.hash):
                    self._excuse(edit)
            if scratch.escapes(finished.output):
                raise NoAnswer(_ESCAPES)
            return output.read(finished, scratch.folder, self._root)
        except OSError as error:
            name = os.path.basename(error.filename or "")
            raise NoAnswer(f"the workspace could not be copied: {name}: {error.strerror}") from None
        finally:
            scratch.remove()

    def _in_workspace(self, check: Check, log: Sequence[Edit]) -> tuple[Run, list[Edit]]:
        """The run, and the edits made meanwhile that are not known to be its own."""
        self._require_approval(check)
        self._journal.checks.set_in_workspace(True)
        known = {(edit.id, edit.new) for edit in log}  # A save may extend an older edit.
        try:
            finished = execute(check, self._root, git.own_environment())
        finally:
            with self._store.writing():
                self._journal.catch_up()
                self._journal.checks.set_in_workspace(False)
        edits = [edit for edit in self._journal.edits.all() if (edit.id, edit.new) not in known]
        self.written.update(edit.path for edit in edits if edit.via == Via.CHECK)
        others = [edit for edit in edits if edit.via != Via.CHECK]
        return output.read(finished, self._root, self._root), others

    def _require_approval(self, check: Check) -> None:
        if check.command not in self._journal.checks.approved():
            raise NoAnswer("its approval was revoked")

    def _excuse(self, edit: Edit) -> None:
        if (edit.author, edit.via) == (Author.ASSISTANT, Via.WRITE):
            with self._store.writing():
                self._journal.edits.correct(edit, edit._replace(author=Author.USER, via=Via.CHECK))

    def _save(self, check: Check, moment: Moment, run: Run, *, is_from_copy: bool) -> StoredRun:
        return self._archive.save(check.command, name_of(moment), run, is_from_copy=is_from_copy)
