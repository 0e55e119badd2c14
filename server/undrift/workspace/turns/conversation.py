"""What an assistant's hooks tell a workspace. Each call can be repeated without harm."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from undrift.workspace.enums import Author, Origin
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Via
from undrift.workspace.store.turns import Chat, Turn
from undrift.workspace.turns import worktrees
from undrift.workspace.turns.journal import Journal

# How long before a tool's only hook, the one after it, a server may have seen its write.
TOOL_REPORT_SECONDS = 10


class Conversation:
    def __init__(
        self,
        chat: Chat,
        root: Path,
        store: Store,
        journal: Journal,
        relative: Callable[[Path], str | None],
    ) -> None:
        self._chat, self._store, self._journal, self._relative = chat, store, journal, relative
        self._root, self._turns, self._claims = root, journal.turns, journal.claims

    def prompt(self, text: str, *, key: str | None = None, adds: bool = False) -> int:
        """Take a snapshot and start a turn, and return its id.

        The text joins the unfinished turn instead if `adds` is set, or if it has that turn's `key`
        or repeats its request.
        """
        with self._store.writing():
            turn, text = self._turns.of_chat(self._chat), text.strip()
            if turn and not turn.is_stopped:
                request = turn.request or ""
                if adds or (key and key == turn.key) or (text == request and not key):
                    self._wake(turn)
                    if f"\n\n{text}\n\n" not in f"\n\n{request}\n\n":
                        self._turns.set_request(turn.id, f"{request}\n\n{text}")
                    return turn.id
            self._journal.catch_up()
            if turn:
                self._claims.close_all(turn.id)
                self._turns.change(turn.id, is_pending=False)
            return self._turns.begin(text, Origin.HOOK, chat=self._chat, key=key).id

    def propose(self, text: str, *, approved: bool = False) -> None:
        """A plan tool's text. Unless `approved`, it counts once the user's next prompt follows."""
        with self._store.writing():
            turn = self._turn()
            if not approved:
                self._turns.change(turn.id, plan=text)
            elif text not in (turn.approved_plan or ""):
                plans = "\n\n".join(filter(None, (turn.approved_plan, text)))
                self._turns.change(turn.id, plan=None, approved_plan=plans)
                self._turns.outdate(turn.id)

    def before_tool(self, paths: Iterable[Path], *, in_buffer: bool = False) -> None:
        """A tool is about to edit these files. No paths stand for a shell command."""
        if (named := self._named(paths)) is not None:
            with self._store.writing():
                turn = self._turn_with_tools()
                self._journal.catch_up(named)  # They may still be waiting to be copied.
                self._claims.open(turn.id, named, in_buffer=in_buffer)

    def after_tool(self, paths: Iterable[Path], *, in_buffer: bool = False) -> None:
        """The tool has run. This needs no `before_tool`, and may follow `stop`."""
        if (named := self._named(paths)) is None:
            return
        with self._store.writing():
            turn = self._turn_with_tools()
            unannounced = [path for path in named if not self._claims.is_open(turn.id, path)]
            if unannounced or not named:
                self._claims.open(turn.id, unannounced, in_buffer=in_buffer)
            self._journal.catch_up()
            for path in unannounced:
                self._claim_last_write(turn, path)
            self._claims.close(turn.id, named)

    def stop(self, message: str | None = None, *, pending: bool = False) -> int | None:
        """End the turn and return its id, or None if it was not running.

        `message` is the assistant's last. While a task is `pending`, writes are still the turn's.
        """
        with self._store.writing():
            turn = self._turns.of_chat(self._chat)
            if turn is None or (turn.is_stopped and (pending or not turn.is_pending)):
                return None
            self._wake(turn)
            self._journal.catch_up()
            self._turns.stop(turn.id, is_pending=pending)
            self._turns.change(turn.id, reply=message or turn.reply)
            if not pending:
                self._claims.close_all(turn.id)
            return turn.id

    def resume(self) -> None:
        """The assistant goes back to its last request, after feedback or a task's notification."""
        with self._store.writing():
            turn = self._turn()
            if turn.is_stopped:
                self._journal.catch_up()
                self._turns.reopen(turn)

    def join(self, elsewhere: Conversation) -> None:
        """The turn that is open in another workspace goes on here too."""
        if not (origin := elsewhere.last_turn()):
            return
        with self._store.writing():
            turn = self.prompt(origin.request or "", key=f"joined {origin.started_at}")
            self._turns.change(turn, approved_plan=origin.approved_plan)
            self._turns.add_gaps(turn, worktrees.missed(self._root, self._store, origin.started_at))
            self._store.set(worktrees.REPOSITORY, worktrees.repository_of(self._root))

    def take_in_worktree(self, root: Path) -> None:
        """Add to the turn what it wrote in another worktree. It shows once that text is here."""
        with self._store.writing():
            if turn := self._turns.of_chat(self._chat):
                for path, edits in worktrees.edits_in(
                    root, self._root, self._chat, self._store
                ).items():
                    self._journal.add_work_elsewhere(turn, path, edits)

    def has_changed_files(self, turn: int) -> bool:
        return bool(self._journal.edits.count(turn)) or turn in self._turns.gaps()

    def last_turn(self) -> Turn | None:
        return self._turns.of_chat(self._chat)

    def take_feedback(self) -> bool:
        """True the first time it is called for a request."""
        with self._store.writing():
            turn = self._turns.of_chat(self._chat)
            if turn is None or turn.has_had_feedback:
                return False
            self._turns.change(turn.id, has_had_feedback=True)
            return True

    def _turn(self) -> Turn:
        """The last turn. If the hooks were connected after its prompt, it has no request."""
        if turn := self._turns.of_chat(self._chat):
            self._wake(turn)
            return turn
        self._journal.catch_up()
        return self._turns.begin(None, Origin.HOOK, chat=self._chat)

    def _turn_with_tools(self) -> Turn:
        turn = self._turn()
        if not turn.reports_tools:
            self._turns.change(turn.id, reports_tools=True)
            self._turns.outdate(turn.id)
        return turn

    def _wake(self, turn: Turn) -> None:
        """A turn that gave way to another's was not cancelled after all."""
        if turn.is_open or turn.is_stopped:
            return
        self._turns.reopen(turn)
        edits = self._journal.edits
        for later in self._turns.of_session():
            if later.id > turn.id and later.origin == Origin.WRITE and not later.request:
                for edit in edits.of_turn(later.id):
                    edits.correct(edit, edit._replace(turn=turn.id))
                self._turns.stop(later.id)

    def _claim_last_write(self, turn: Turn, path: str) -> None:
        edit = self._journal.edits.last(path)
        if (
            edit
            and (edit.via == Via.CHECK or (edit.author, edit.via) == (Author.ASSISTANT, Via.WRITE))
            and time.time() < edit.made_at + TOOL_REPORT_SECONDS
        ):
            claimed = edit._replace(
                turn=turn.id, author=Author.ASSISTANT, via=Via.TOOL, is_outside_tools=False
            )
            self._journal.edits.correct(edit, claimed)

    def _named(self, paths: Iterable[Path]) -> list[str] | None:
        """None if the tool names files, and all lie outside the workspace."""
        named = [self._relative(path) for path in paths]
        inside = [path for path in named if path]
        return inside if inside or not named else None
