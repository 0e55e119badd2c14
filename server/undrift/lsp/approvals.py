"""Asks before one of the project's own checks first runs. Each command is asked about once."""

from __future__ import annotations

import asyncio
import hashlib
from pathlib import Path

from lsprotocol import types

from undrift.lsp.folder import Folder, cause_of
from undrift.lsp.hub import Hub
from undrift.reporting.plain import safe
from undrift.workspace.hooks import location
from undrift.workspace.views import CheckState

# VS Code cuts a message at 1,000 characters, and nobody should approve what they cannot see.
_LONGEST_COMMAND = 600
_QUESTION = "This project's settings ask to run this command after each turn, with your rights:"
_APPROVE, _DECLINE = "Approve", "Don't Run"
_BY_TERMINAL = "Use `undrift checks approve`."


def register(hub: Hub) -> None:
    raised: set[tuple[str, str]] = set()

    def consider() -> None:
        # Opening a folder asks nothing: it takes a turn that the check could have judged.
        for folder in hub.folders:
            turns = folder.picture.view.turns if folder.picture else ()
            checks = (check for turn in turns for check in turn.checks)
            for command in (c.command for c in checks if c.state is CheckState.UNAPPROVED):
                if (folder.uri, command) not in raised:
                    raised.add((folder.uri, command))
                    folder.in_background(_ask_once(hub, folder, command))

    hub.listeners.append(consider)


async def ask_again(hub: Hub, folder: Folder) -> list[bool]:
    """For each command that is not approved, whether the user approved it now."""
    return [await _ask(hub, folder, command) for command in await _waiting(folder)]


async def _ask_once(hub: Hub, folder: Folder, command: str) -> None:
    try:
        if not _receipt(folder, command).exists() and command in await _waiting(folder):
            await _ask(hub, folder, command)
    except Exception as error:
        hub.show(types.MessageType.Error, cause_of(error))


async def _waiting(folder: Folder) -> list[str]:
    checks = await asyncio.to_thread(folder.workspace.unapproved_checks)
    return list(dict.fromkeys(check.command for check in checks))


async def _ask(hub: Hub, folder: Folder, command: str) -> bool:
    shown, answer = safe(command.replace("\t", r"\t")), None
    if len(shown) > _LONGEST_COMMAND:
        hub.show(types.MessageType.Info, f"a check's command is too long to show. {_BY_TERMINAL}")
    else:
        question = f"{_QUESTION} {shown}"
        answer = await hub.ask(folder, question, [_APPROVE, _DECLINE], f"({_BY_TERMINAL})")
    if answer != _APPROVE:
        _receipt(folder, command).touch(0o600)
        return False
    await asyncio.to_thread(folder.workspace.approve_check, command)
    await folder.redraw()
    return True


def _receipt(folder: Folder, command: str) -> Path:
    """An empty file that tells later servers that the user was asked and did not approve."""
    digest = hashlib.sha256(command.encode(errors="surrogatepass")).hexdigest()
    return location.store_folder(folder.workspace.root) / f"declined-{digest[:20]}"
