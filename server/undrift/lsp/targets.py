"""What a command acts on: the folders, turns and changes that its argument names."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from undrift.lsp.arguments import Arguments
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.workspace.errors import Refused
from undrift.workspace.views import TurnView


@asynccontextmanager
async def up_to_date(folder: Folder) -> AsyncIterator[None]:
    """Act on a workspace that knows all that has happened, and publish the outcome."""
    try:
        async with folder.lock:
            await folder.catch_up()
            await asyncio.to_thread(folder.workspace.refresh)
            yield
    finally:
        await folder.redraw()


def folders(hub: Hub, arguments: Arguments) -> list[Folder]:
    named = arguments.folder and hub.folder_at(arguments.folder)
    if named or (hub.folders and not arguments.folder):
        return [named] if named else list(hub.folders)
    causes = (cause for folder, cause in hub.unopened if arguments.folder in (None, folder.uri))
    missing = f"{arguments.folder} is not open" if arguments.folder else "no folder is open"
    raise Refused(next(causes, missing))


def last_active(hub: Hub, arguments: Arguments) -> Folder:
    def latest_start(folder: Folder) -> tuple[float, float]:
        view = folder.picture and folder.picture.view
        if not view or not view.turns:
            return 0, 0
        return view.latest_work.started_at if view.latest_work else 0, view.turns[-1].started_at

    return max(folders(hub, arguments), key=latest_start)


def file(hub: Hub, uri: str, folder_uri: str | None) -> tuple[Folder, str]:
    if located := hub.locate(uri, folder_uri):
        return located
    raise Refused(f"{uri} is not in a watched folder")


async def turns(hub: Hub, arguments: Arguments) -> list[tuple[Folder, TurnView]]:
    """The turn that is named, or else all of them."""
    for folder in folders(hub, arguments):
        async with up_to_date(folder):
            pass
        if folder.failure:
            raise Refused(folder.failure)
    return pictured_turns(hub, arguments)


def pictured_turns(hub: Hub, arguments: Arguments) -> list[tuple[Folder, TurnView]]:
    """The same, as last published."""
    found = [
        (folder, turn)
        for folder in folders(hub, arguments)
        for turn in (folder.picture.view.turns if folder.picture else ())
        if arguments.turn in (None, turn.id)
    ]
    if not found:
        raise Refused(f"this session has no turn {arguments.turn or 'yet'}")
    if arguments.turn is not None and len(found) > 1:
        raise Refused(f"several folders have a turn {arguments.turn}; name the `folder`")
    return found


def latest_work(found: list[tuple[Folder, TurnView]]) -> tuple[Folder, TurnView]:
    """The latest of these turns that changed files and is not rewound, or else the latest."""
    standing = [(folder, turn) for folder, turn in found if turn.paths and not turn.is_rewound]
    return max(standing or found, key=lambda pair: pair[1].started_at)


async def owners(hub: Hub, arguments: Arguments) -> dict[Folder, list[str]]:
    """The ids by folder. The first folder gets those that none has, and refuses them."""
    if not arguments.ids:
        raise Refused("`ids` must name at least one finding")
    candidates, ids = folders(hub, arguments), list(dict.fromkeys(arguments.ids))
    if len(candidates) == 1:
        return {candidates[0]: ids}
    known = {f: await asyncio.to_thread(f.workspace.entries, ids) for f in candidates}
    by_folder: dict[Folder, list[str]] = {}
    for name in ids:
        holders = [folder for folder in candidates if name in known[folder]] or candidates[:1]
        if len(holders) > 1:
            raise Refused(f"several folders have a finding {name}; name the `folder`")
        by_folder.setdefault(holders[0], []).append(name)
    return by_folder
