"""Files that are created, renamed or deleted in the editor's own file tree are the user's work."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from lsprotocol import types

from undrift.lsp.folder import cause_of
from undrift.lsp.hub import Hub

_EVERYTHING = types.FileOperationRegistrationOptions(
    filters=[types.FileOperationFilter(types.FileOperationPattern(glob="**"), scheme="file")]
)


def register(hub: Hub) -> None:
    @hub.server.feature(types.WORKSPACE_DID_CREATE_FILES, _EVERYTHING)
    async def created(params: types.CreateFilesParams) -> None:
        await _record(hub, (file.uri for file in params.files))

    @hub.server.feature(types.WORKSPACE_DID_DELETE_FILES, _EVERYTHING)
    async def deleted(params: types.DeleteFilesParams) -> None:
        await _record(hub, (file.uri for file in params.files))

    @hub.server.feature(types.WORKSPACE_DID_RENAME_FILES, _EVERYTHING)
    async def renamed(params: types.RenameFilesParams) -> None:
        await _record(hub, (uri for file in params.files for uri in (file.old_uri, file.new_uri)))


async def _record(hub: Hub, uris: Iterable[str]) -> None:
    by_folder = defaultdict(list)
    for folder, path in filter(None, map(hub.locate, uris)):
        by_folder[folder].append(path)
    for folder, paths in by_folder.items():
        try:
            async with folder.lock:
                await folder.catch_up()
                await asyncio.to_thread(folder.workspace.user_managed_files, paths)
        except Exception as error:
            hub.show(types.MessageType.Error, cause_of(error))
        folder.stir()
