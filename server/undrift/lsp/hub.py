"""What the features share: the client, its folders and its open documents."""

from __future__ import annotations

import asyncio
import math
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from undrift.lsp import files
from undrift.lsp.abilities import Abilities
from undrift.lsp.buffer import Buffer
from undrift.lsp.folder import Folder, cause_of
from undrift.lsp.placing import Placed
from undrift.lsp.wording import inert, one_line
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import RequestFinder, location
from undrift.workspace.workspace import Workspace


class Hub:
    def __init__(self, server: LanguageServer, find_request: RequestFinder | None) -> None:
        self.server, self._find_request = server, find_request
        self.abilities = Abilities()
        self.client_reloads = False  # it has said that it reloaded a file by itself
        self.folders: list[Folder] = []
        self.unopened: list[tuple[types.WorkspaceFolder, str]] = []  # each with the cause
        self.buffers: dict[str, Buffer] = {}  # by URI
        self.listeners: list[Callable[[], None]] = []  # called when there is more to show
        self.is_closed = False
        self._wanted: dict[Path | str, types.WorkspaceFolder] = {}
        self._opening = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    def publish(self) -> None:
        for listener in self.listeners:
            listener()

    def show(self, kind: types.MessageType, message: str) -> None:
        self.server.window_show_message(
            types.ShowMessageParams(type=kind, message=f"undrift: {inert(one_line(message))}")
        )

    async def ask(
        self, folder: Folder, question: str, buttons: Sequence[str], otherwise: str
    ) -> str | None:
        """The button that was pressed, if any. `otherwise` is advice for a client that has none.

        The question goes as it is, since it may quote a command that has to be read exactly.
        """
        name = f" ({one_line(folder.name)})" if len(self.folders) > 1 else ""
        kind, message = types.MessageType.Info, f"undrift{name}: {one_line(question)}"
        actions = [types.MessageActionItem(title=button) for button in buttons]
        request = types.ShowMessageRequestParams(type=kind, message=message, actions=actions)
        try:
            answer = await self.server.window_show_message_request_async(request)
        except JsonRpcException:
            self.show(kind, f"{question} {otherwise}")
            return None
        return answer.title if answer else None

    def want(
        self, added: Iterable[types.WorkspaceFolder], removed: Iterable[types.WorkspaceFolder] = ()
    ) -> None:
        for folder in removed:
            self._wanted.pop(_key(folder.uri), None)
        self._wanted.update((_key(folder.uri), folder) for folder in added)

    async def open_folders(self) -> None:
        """Match the open workspaces to the client's folders, and try again those that failed."""
        async with self._opening:
            was = self.folders, self.unopened
            gone = [f for f in self.folders if f.is_broken or _key(f.uri) not in self._wanted]
            self.folders = [folder for folder in self.folders if folder not in gone]
            for folder in gone:
                await folder.close()
            unopened = []
            for wanted in list(self._wanted.values()):
                try:
                    await self._open(wanted)
                except Exception as error:
                    unopened.append((wanted, cause_of(error)))
            self.unopened = unopened
            for buffer in self.buffers.values():
                self.attach(buffer)
            # Each command comes through here, and usually finds all as it was.
            if not self.folders or was != (self.folders, self.unopened):
                self.publish()

    async def close(self) -> None:
        async with self._opening:
            self._wanted.clear()
            for folder in self.folders:
                await folder.close()
            self.is_closed = True

    def attach(self, buffer: Buffer) -> None:
        """Give a buffer to the folder that it lies in, and to no other."""
        owner, path = self.locate(buffer.uri) or (None, "")
        if owner and owner.buffers.get(path) is not buffer:
            self.detach(buffer)
            owner.attach(path, buffer)

    def detach(self, buffer: Buffer) -> None:
        for folder in self.folders:
            for path in [path for path, held in folder.buffers.items() if held is buffer]:
                folder.detach(path)

    def folder_at(self, uri: str) -> Folder | None:
        """The innermost workspace that holds this file or folder."""
        path = files.real_path_of(uri)
        holders = (f for f in self.folders if path and path.is_relative_to(f.workspace.root))
        return max(holders, key=lambda folder: len(folder.workspace.root.parts), default=None)

    def locate(self, uri: str, folder_uri: str | None = None) -> tuple[Folder, str] | None:
        """A file's folder, and its path there."""
        folder, real = self.folder_at(folder_uri or uri), files.real_path_of(uri)
        path = folder and real and folder.workspace.relative(real)
        return (folder, path) if folder and path else None

    def changes_in(self, uri: str) -> tuple[Folder, str, list[Placed]] | None:
        """The same, with the file's changes as last published. This never waits for analysis."""
        folder, path = self.locate(uri) or (None, "")
        if not (folder and folder.picture):
            return None
        buffer = folder.buffers.get(path)
        typed = buffer.text if buffer and buffer.is_unsaved else None
        return folder, path, [c.for_any_editor() for c in folder.picture.changes_in(path, typed)]

    async def _open(self, wanted: types.WorkspaceFolder) -> None:
        if any(_key(folder.uri) == _key(wanted.uri) for folder in self.folders):
            return
        path = files.path_of(wanted.uri)
        if path is None or not os.path.isdir(path):
            raise WorkspaceError(f"{path or wanted.uri} is not a folder on this machine")
        workspace = await asyncio.to_thread(
            Workspace, path, find_request=self._find_request, patience=math.inf
        )
        if any(folder.workspace.root == workspace.root for folder in self.folders):
            workspace.close()  # Two folders of one repository are one workspace.
            return
        location.remember(workspace.root)  # at once, since the next folder may lie in this one
        codec = self.server.workspace.position_codec
        self.folders.append(
            Folder(
                wanted.uri,
                wanted.name,
                path,
                workspace,
                codec,
                publish=self.publish,
                reopen=self._reopen,
                warn=partial(self.show, types.MessageType.Warning),
            )
        )

    def _reopen(self) -> None:
        task = asyncio.create_task(self.open_folders())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _key(uri: str) -> Path | str:
    return files.path_of(uri) or uri
