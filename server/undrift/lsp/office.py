"""The `undrift/officeText` request: a Word, Excel or PowerPoint file as text, to show read-only."""

from __future__ import annotations

import asyncio
from typing import Any

from undrift.engine.office.texts import text_of
from undrift.engine.text.decoding import printable
from undrift.lsp import files, marks, targets
from undrift.lsp.changes import Json
from undrift.lsp.hub import Hub
from undrift.lsp.placing import Placer


async def office_text(hub: Hub, params: Any) -> Json:
    folder, path = targets.file(hub, params.uri, getattr(params, "folder", None))
    picture = folder.picture
    placer = Placer(folder.workspace, folder.unsaved(), hub.server.workspace.position_codec)

    def read() -> Json:
        text = text_of(path, files.read(folder.workspace.root / path) or b"")
        changes = []
        if picture and text:
            latest = [picture.view.latest_work] if picture.view.latest_work else []
            # What concerns the whole file would seem to be about its first line.
            settled = (p for p in placer.settled(latest, [path]) if not p.entry.patch.facets)
            changes = placer.in_detail([*picture.changes_in(path), *settled], [path])
        return {
            "folder": folder.uri,
            "text": printable(text.content) if text else None,
            "changes": [marks.mark(path, placed) for placed in changes],
        }

    return await asyncio.to_thread(read)
