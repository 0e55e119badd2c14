"""The part of a workspace that records turns, for code that runs before every prompt and tool.

Nothing here loads the engine. `workspace.Workspace` adds findings and reverts.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from undrift.workspace.enums import Origin, ReviewState
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.snapshot.backlog import Backlog, Progress
from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store import chat_roots, health, other_spellings
from undrift.workspace.store.database import Store, retried
from undrift.workspace.store.reviews import Reviews
from undrift.workspace.store.turns import Chat
from undrift.workspace.system import background, git, location
from undrift.workspace.turns.check_schedule import Schedule
from undrift.workspace.turns.conversation import Conversation
from undrift.workspace.turns.journal import Journal

if TYPE_CHECKING:
    from undrift.engine.context import Selection
    from undrift.workspace.turns.buffers import Buffers

__all__ = [
    "Conversation",
    "Origin",
    "Recorder",
    "RequestFinder",
    "ReviewState",
    "Visits",
    "background",
    "health",
    "location",
]

# Given a workspace's root and a `time.time()`, what the user has asked since then, if anything.
RequestFinder = Callable[[Path, float], str | None]


class Recorder:
    """Takes snapshots and starts turns. Every method may block, and may raise `WorkspaceError`."""

    def __init__(self, folder: Path, *, find_request: RequestFinder | None = None) -> None:
        """Open the workspace that `folder` belongs to. This takes no snapshot.

        Its root is the git top level, else the nearest known workspace above, else the folder.
        A home folder and the file system's root are refused. `find_request` is asked about turns
        that have no request.
        """
        self.root: Path = other_spellings.find_root(folder)
        self._store = Store(location.store_folder(self.root), self.root)
        self.reviews = Reviews(self._store)  # by a model
        self._snapshot = Snapshot(self.root, self._store)
        self._backlog = Backlog(self.root, self._store)
        self._loaded_buffers: Buffers | None = None
        self._loading = threading.Lock()
        self._checks = Schedule(self.root, self._store)
        self._journal = Journal(
            self.root,
            self._store,
            self._snapshot,
            lambda: self._buffers,
            self._checks,
            lambda since: find_request(self.root, since) if find_request else None,
        )
        self._store.recover = self._recover

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Forget the unsaved buffers that were reported here, and release the store."""
        if self._loaded_buffers:
            self._loaded_buffers.forget_all()
        self._store.close()

    def relative(self, path: Path) -> str | None:
        """The workspace's name for an absolute path, or None if it lies outside."""
        resolved = location.real_path(path.parent) / path.name
        return resolved.relative_to(self.root).as_posix() if self.root in resolved.parents else None

    def covers(self, folder: Path) -> bool:
        """Whether a folder is part of this workspace. A submodule is, and a worktree is not."""
        top = location.find_root(folder)
        if top == self.root or self.root not in top.parents:
            return top == self.root
        is_covered = self._snapshot.covers(f"{top.relative_to(self.root).as_posix()}/")
        return is_covered and not git.is_linked_worktree(top)

    def has_snapshot(self) -> bool:
        """Whether a turn or an editor has ever had undrift look at these files."""
        return self._snapshot.exists()

    def left_out(self) -> list[str]:
        """What the last snapshot lacks for its limits, in a line each."""
        from undrift.workspace.findings import coverage

        return coverage.notes(self._store, self._snapshot.gaps())

    def finish_snapshot(self) -> None:
        """List and copy what a hook's snapshot had no time for."""
        self._backlog.finish()

    def finish_snapshot_later(self) -> None:
        """A hook's snapshot stops in time. This has the rest done in the background."""
        self._backlog.hand_over()

    def conversation(self, assistant: str, session: str) -> Conversation:
        """The way in for the hooks of one of an assistant's sessions."""
        return _Conversation(
            Chat(assistant, session), self.root, self._store, self._journal, self.relative
        )

    def has_new_miss(self) -> bool:
        """Whether a prompt or stop hook has failed here since this was last asked."""
        return health.take_new_miss(self._store.folder)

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
        turn = retried(start)
        self.start_checks()
        return turn

    def start_checks(self) -> None:
        """Start what is due in the background. Call it after a conversation's prompt or stop."""
        self._checks.launch()

    def _recover(self, intent: Path) -> None:
        from undrift.workspace.revert import intents

        intents.recover(intent, self.root, self._store, self._journal)

    @property
    def _buffers(self) -> Buffers:
        from undrift.workspace.turns.buffers import Buffers

        with self._loading:
            self._loaded_buffers = self._loaded_buffers or Buffers(self.root, self._store)
            return self._loaded_buffers


class Visits(ExitStack):
    """The workspaces of one conversation's turn, which follows its assistant's `cd`."""

    def __init__(self, assistant: str, session: str) -> None:
        super().__init__()
        self._chat = Chat(assistant, session)
        self._roots = chat_roots.load(self._chat)

    def begin(self, folders: Sequence[Path]) -> list[Recorder]:
        """For a prompt, with the folders that the assistant has open."""
        homes: dict[Path, Recorder] = {}
        faults = []
        for folder in folders:
            try:
                home = self._home(folder)
                homes.setdefault(home.root, home)
            except WorkspaceError as error:  # It has gone, or is too wide to be a workspace.
                faults.append(error)
        if not homes:
            raise faults[0]
        if self._roots != list(homes):
            chat_roots.save(self._chat, list(homes))
        return list(homes.values())

    def follow(self, folder: Path, files: Sequence[Path] = ()) -> list[Recorder]:
        """The turn's workspaces, now that the assistant is in `folder` and names these files."""
        visited = [self._open(root) for root in self._roots if root.is_dir()]
        if not visited:
            return [self._open(folder)]
        for place in (folder, *(next(filter(Path.is_dir, file.parents)) for file in files)):
            with suppress(WorkspaceError):  # It has gone, or is too wide to be a workspace.
                if any(each.covers(place) for each in visited):
                    continue
                root = location.find_root(place)
                # Writing a file somewhere, such as a note in the home folder, is not working there.
                is_sibling = git.share_repository(root, visited[0].root)
                if is_sibling or (place == folder and location.is_repository(root)):
                    visited.append(self._join(root, visited[0]))
        return visited

    def gather_work(self, visited: Sequence[Recorder]) -> None:
        """Show what the turn did in worktrees where it will be merged. They may be gone by then."""
        for home in visited:
            if home is visited[0] or not git.is_linked_worktree(home.root):
                for root in self._roots:
                    if root != home.root:
                        home.conversation(*self._chat).take_in_worktree(root)

    def _home(self, folder: Path) -> Recorder:
        """After a `cd` into a submodule, that is still the workspace around it."""
        around = (root for root in self._roots if root in location.real_path(folder).parents)
        home = next((each for each in map(self._open, around) if each.covers(folder)), None)
        return home or self._open(folder)

    def _join(self, root: Path, home: Recorder) -> Recorder:
        joined = self._open(root)
        joined.conversation(*self._chat).join(home.conversation(*self._chat))
        self._roots.append(root)
        chat_roots.save(self._chat, self._roots)
        return joined

    def _open(self, folder: Path) -> Recorder:
        return self.enter_context(Recorder(folder))


class _Conversation(Conversation):
    def prompt(self, text: str, *, key: str | None = None, adds: bool = False) -> int:
        prompt = super().prompt
        return retried(lambda: prompt(text, key=key, adds=adds))
