"""One watched workspace: passes on what happens to its files and buffers, and keeps its picture.

State changes only on the event loop. Every call to the workspace runs on another thread.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from pygls.workspace import PositionCodec

from undrift.engine.report.model import Unchecked
from undrift.lsp import files, recording
from undrift.lsp.buffer import Buffer, Happening
from undrift.lsp.picture import Picture, take_picture
from undrift.lsp.placing import Unsaved
from undrift.lsp.watcher import StoreDeleted, Watcher
from undrift.workspace.errors import Outdated, WorkspaceError
from undrift.workspace.hooks import health, location
from undrift.workspace.views import WHOLE_WORKSPACE, TurnView
from undrift.workspace.workspace import Workspace, changes_rules

PAUSE = 0.35  # seconds without a write or a key before publishing; half a move looks like a loss
LONGEST_WAIT = 5.0  # a file that never stops changing must not hold back the others
CAUSE_WAIT = 0.2  # how long a client has to say what caused a change

_log = logging.getLogger(__name__)


class Folder:
    def __init__(
        self,
        uri: str,
        name: str,
        path: Path,
        workspace: Workspace,
        codec: PositionCodec,
        *,
        publish: Callable[[], None],
        reopen: Callable[[], None],
        warn: Callable[[str], None],
    ) -> None:
        self.uri, self.name, self.workspace = uri, name, workspace
        self.buffers: dict[str, Buffer] = {}
        self.picture: Picture | None = None
        # Each turn as in the last status: its view, the facts that were used, and the result.
        self.described: dict[int, tuple[TurnView, object, dict[str, Any]]] = {}
        self.saved_over: dict[str, int] = {}  # files saved from a stale buffer, and after what turn
        self.failure: str | None = None
        self.hook_faults: list[health.Firing] = []
        self.is_broken = False  # it can no longer be watched, and waits to be replaced
        self.lock = asyncio.Lock()  # keeps the records in order, and a revert in one piece
        self._redrawing = asyncio.Lock()
        self._path, self._real_path = path, location.real_path(path)
        self._codec, self._publish, self._reopen, self._warn = codec, publish, reopen, warn
        self._uris: dict[str, str] = {}  # of the files that the picture names
        self._closed: list[tuple[str, Buffer]] = []
        self._written: set[str] | None = None
        self._watcher: Watcher | None = None
        self._wake = asyncio.Event()
        self._stirred_at = 0.0
        self._pictured_at = -1.0  # the `_stirred_at` that the picture takes in
        self._tasks = {asyncio.create_task(self._run())}

    async def close(self) -> None:
        """Stop, once the workspace knows of the last saves."""
        async with self.lock:
            if self._watcher and not self.is_broken:
                with suppress(WorkspaceError):
                    await self._record()
            for task in self._tasks:
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def uri_of(self, path: str) -> str:
        """A file's URI as the client spells it, which may be through a link to the folder."""
        if buffer := self.buffers.get(path):
            return buffer.uri
        if path not in self._uris:
            real = self.workspace.root / path
            self._uris[path] = files.uri_of(real, self._real_path, self._path)
        return self._uris[path]

    def unchecked(self) -> tuple[Unchecked, ...]:
        """The picture's, and the whole workspace if it cannot be watched in full."""
        shortfall = self._watcher and self._watcher.shortfall
        late = [Unchecked(WHOLE_WORKSPACE, shortfall)] if shortfall else []
        return (*late, *(self.picture.view.unchecked if self.picture else ()))

    def attach(self, path: str, buffer: Buffer) -> None:
        self.buffers[path] = buffer
        self.stir()

    def detach(self, path: str) -> None:
        self._closed.append((path, self.buffers.pop(path)))
        self.stir()

    def stir(self) -> None:
        """Something changed, so a picture that is being taken is out of date."""
        self._stirred_at = time.monotonic()
        self._wake.set()

    def record_soon(self) -> None:
        """For what other processes must know before the pause: a save, or a first unsaved edit."""
        self.in_background(self._record_alone())

    def in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def unsaved(self) -> Unsaved:
        current, stale = dict[str, str](), dict[str, str]()
        for path, buffer in self.buffers.items():
            if buffer.is_unsaved:
                (stale if buffer.is_stale() else current)[path] = buffer.text
        return Unsaved(current, stale)

    async def catch_up(self) -> None:
        """Tell the workspace all that has happened. The caller holds the lock."""
        await self._record()
        for path, buffer in list(self.buffers.items()):
            if (text := buffer.doubtful_text) is not None:
                is_old = await asyncio.to_thread(recording.was_on_disk, self.workspace, path, text)
                buffer.resolve_doubt(is_old_version=is_old)
                self._pictured_at = -1.0
                await self._record()

    async def redraw(self) -> None:
        """Take and publish a picture without waiting for a pause."""
        deadline = time.monotonic() + LONGEST_WAIT
        try:
            async with self._redrawing:
                while not await self._redraw(deadline):
                    pass
        except Exception as error:
            self._fail(error)

    async def _record(self) -> None:
        if self._watcher is None:
            await self._watch()
        until = time.monotonic()
        if any(buffer.has_events for buffer in self.buffers.values()):
            await asyncio.sleep(max(0.0, self._stirred_at + CAUSE_WAIT - until))
        for buffer in self.buffers.values():
            buffer.notice_save()
        closed, self._closed = self._closed, []
        written, self._written = self._written, None
        events = [(path, buffer.take_events(time.monotonic())) for path, buffer in closed]
        events += [(path, buffer.take_events(until)) for path, buffer in self.buffers.items()]
        turn = self.picture.view.open_turn if self.picture else None
        try:
            await asyncio.to_thread(recording.record, self.workspace, turn, events, written)
        except Exception:
            if written is not None:
                self._written = written | (self._written or set())
            raise
        has_saved = any(event.what is Happening.SAVED for _, own in events for event in own)
        if has_saved and self.picture and self.picture.view.has_failed_checks:
            await asyncio.to_thread(self.workspace.recheck)
        if self._watcher and any(map(changes_rules, written or ())):
            self._watcher.rescan()

    async def _run(self) -> None:
        try:
            await self._update(deadline=0)
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), self._until_turn_ends())
                deadline = time.monotonic() + LONGEST_WAIT
                while not await self._update(deadline):
                    pass
        finally:
            if self._watcher:
                self._watcher.stop()
            self.workspace.close()

    async def _update(self, deadline: float) -> bool:
        """False if the result was out of date, and so was dropped."""
        while (wait := min(self._stirred_at + PAUSE, deadline) - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._wake.clear()
        try:
            await self._read_hook_faults()
            async with self.lock:
                await self.catch_up()
                if self._until_turn_ends() == 0:
                    await asyncio.to_thread(self.workspace.refresh)
                    self._pictured_at = -1.0
            async with self._redrawing:  # A command's picture may be all that is needed.
                revision = await asyncio.to_thread(recording.revision, self.workspace)
            seen = self.picture and not self.failure and self.picture.view.revision
            if (seen, self._pictured_at) == (revision, self._stirred_at):
                return True
            return await self._redraw(deadline)
        except Exception as error:
            # The store was set aside or tidied just now, and the view will say what that lost.
            if isinstance(error, Outdated) and time.monotonic() < deadline:
                self.stir()
                return False
            self._fail(error)
            return True

    async def _read_hook_faults(self) -> None:
        """Before the store is touched, since a locked or damaged one is the likeliest cause."""
        faults = await asyncio.to_thread(health.faults, self.workspace.root)
        if faults != self.hook_faults:
            self.hook_faults = faults
            self._publish()

    async def _redraw(self, deadline: float) -> bool:
        stirred_at = self._stirred_at
        picture = await asyncio.to_thread(
            take_picture, self.workspace, self.unsaved(), self._codec, {*self.buffers}, self.picture
        )
        if stirred_at != self._stirred_at and time.monotonic() < deadline:
            return False
        if self.picture is None or self.failure or self._is_newer(picture, stirred_at):
            self.picture, self._pictured_at, self.failure = picture, stirred_at, None
            self._uris = {path: uri for path, uri in self._uris.items() if path in picture.texts}
            self._publish()
        return True

    def _is_newer(self, picture: Picture, stirred_at: float) -> bool:
        shown = self.picture.view.revision if self.picture else -1
        return stirred_at >= self._pictured_at and picture.view.revision >= shown

    async def _record_alone(self) -> None:
        try:
            async with self.lock:
                await self._record()
        except Exception as error:
            self._fail(error)

    async def _watch(self) -> None:
        on_loop = asyncio.get_running_loop().call_soon_threadsafe

        def arm() -> Watcher:
            watcher = Watcher(
                self.workspace,
                written=lambda paths: on_loop(self._on_written, paths),
                stored=lambda: on_loop(self._wake.set),
                failed=lambda error: on_loop(self._on_watcher_failed, error),
            )
            try:
                self.workspace.snapshot()
            except BaseException:
                watcher.stop()
                raise
            return watcher

        self._watcher = await asyncio.to_thread(arm)
        self._watcher.start()

    def _on_written(self, paths: set[str]) -> None:
        self._written = paths | (self._written or set())
        self.stir()

    def _on_watcher_failed(self, error: Exception) -> None:
        if isinstance(error, StoreDeleted):
            self._warn(f"{self.name}: {error}")
        else:
            _log.warning("Opening %s again, since watching it failed: %s", self.name, error)
        self.is_broken = True
        self._reopen()

    def _until_turn_ends(self) -> float | None:
        turn = self.picture and not self.failure and self.picture.view.open_turn
        return max(0.0, turn.ends_at - time.time()) if turn and turn.ends_at else None

    def _fail(self, error: Exception) -> None:
        self.failure = cause_of(error)
        self._publish()


def cause_of(error: Exception) -> str:
    """One line for the user. The log gets the traceback of what was not foreseen."""
    if isinstance(error, WorkspaceError):
        return str(error)
    _log.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"
