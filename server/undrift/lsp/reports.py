"""The session's report page, and the suggestion to read it."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types

from undrift.lsp.folder import Folder, cause_of
from undrift.lsp.hub import Hub
from undrift.lsp.picture import Picture
from undrift.lsp.protocol import Message
from undrift.reporting.model import from_session
from undrift.reporting.page import to_html
from undrift.workspace.hooks import location

_OPEN = "Open Report"


def register(hub: Hub) -> None:
    considered: dict[str, int] = {}

    def consider() -> None:
        for folder in hub.folders:
            if folder.picture and considered.get(folder.uri) != folder.picture.view.revision:
                considered[folder.uri] = folder.picture.view.revision
                folder.in_background(_suggest(hub, folder, folder.picture))

    hub.listeners.append(consider)


async def page_of(folder: Folder, command: str | None = None) -> str:
    """With the id of one of the client's commands, the page has links that run it."""

    def link(action: str, subject: Mapping[str, object]) -> str:
        argument = json.dumps([{"action": action, "folder": folder.uri, **subject}])
        # VS Code decodes the argument twice.
        return f"command:{quote(command or '')}?{quote(quote(argument), safe='')}"

    workspace, buffers = folder.workspace, folder.unsaved().current
    history = from_session(await asyncio.to_thread(workspace.view, buffers), workspace.root.name)
    return await asyncio.to_thread(to_html, replace(history, link=link if command else None))


async def show(hub: Hub, folder: Folder) -> str:
    """Have the client show the page, or open it in a browser, or at least say where it is."""
    await asyncio.to_thread(folder.workspace.note_review)
    if hub.abilities.shows_report:
        hub.server.protocol.notify(Message.SHOW_REPORT, {"folder": folder.uri})
        return "Opened the report"
    file = location.store_folder(folder.workspace.root) / "report.html"
    await asyncio.to_thread(_write, file, await page_of(folder))
    where = f"The report is at {file}"
    request = types.ShowDocumentParams(uri=file.as_uri(), external=True)
    is_shown = hub.abilities.shows_documents and (
        (await hub.server.window_show_document_async(request)).success
    )
    if not is_shown:
        hub.show(types.MessageType.Info, where)
    return where


def _write(file: Path, page: str) -> None:
    file.touch(0o600)  # it quotes requests and files, as the store does
    file.write_bytes(page.encode())


async def _suggest(hub: Hub, folder: Folder, picture: Picture) -> None:
    try:
        reason = await asyncio.to_thread(folder.workspace.suggest_review, picture.view)
        if reason and await hub.ask(folder, reason, [_OPEN], "See `undrift report`.") == _OPEN:
            await show(hub, folder)
    except Exception as error:
        hub.show(types.MessageType.Error, cause_of(error))
