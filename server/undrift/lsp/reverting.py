"""Carries out a revert or an undo: in unsaved buffers through the editor, and the rest on disk."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from undrift.engine.text.decoding import LEGACY, decode
from undrift.lsp import files
from undrift.lsp.buffer import Buffer
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.positions import narrow_edits, with_line_feeds
from undrift.workspace.errors import Refused
from undrift.workspace.views import DiskWrite, Plan

_ANSWER_WAIT = 30.0  # seconds for the editor to answer `workspace/applyEdit`
_FOLLOW_WAIT = 1.5  # seconds for a buffer to follow an edit or a write; VS Code takes 0.2


async def carry_out(
    hub: Hub, folder: Folder, make_plan: Callable[[Mapping[str, str]], Plan]
) -> Plan:
    """Plan against the text as it is now, and apply all or nothing. The caller holds the lock."""
    unsaved = folder.unsaved()
    plan = await asyncio.to_thread(make_plan, unsaved.current)
    now = folder.unsaved()
    for path in (*(w.path for w in plan.writes), *(e.path for e in plan.buffer_edits)):
        if now.current.get(path) != unsaved.current.get(path):
            raise Refused(f"{path} was edited in the meantime; try again")
    if not plan.ids:
        return plan
    edited = {folder.buffers[edit.path]: edit for edit in plan.buffer_edits}
    await _edit(hub, {buffer: edit.new for buffer, edit in edited.items()})
    try:
        await asyncio.to_thread(folder.workspace.commit, plan)
    except Exception:
        with suppress(Refused):
            await _edit(hub, {b: edit.old for b, edit in edited.items() if b.text == edit.new})
        raise
    if paths := ", ".join(edit.path for edit in plan.buffer_edits):
        advice = "the file on disk, which the assistant reads, stays as it was until you save"
        hub.show(types.MessageType.Info, f"{paths} had unsaved changes, so {advice}")
    if not hub.client_reloads:
        for write in plan.writes:
            if buffer := folder.buffers.get(write.path):
                folder.in_background(_show_write(hub, buffer, write))
    return plan


async def _edit(hub: Hub, texts: Mapping[Buffer, str]) -> None:
    if not texts:
        return
    if not hub.abilities.edits:
        raise Refused("this editor cannot edit an unsaved file; save it and try again")
    versions = {buffer: buffer.version for buffer in texts}
    for buffer, text in texts.items():
        buffer.expected = with_line_feeds(text)
    request = types.ApplyWorkspaceEditParams(edit=_workspace_edit(hub, texts))
    try:
        async with asyncio.timeout(_ANSWER_WAIT):
            answer = await hub.server.workspace_apply_edit_async(request)
    except (TimeoutError, JsonRpcException) as error:
        raise Refused(f"the editor did not make the edit: {str(error) or 'no answer'}") from error
    if not answer.applied:
        reason = answer.failure_reason or "the file may have changed in the meantime"
        raise Refused(f"the editor did not make the edit: {reason}")
    # The answer can come before the change, and Neovim says yes to an outdated edit that it skips.
    for buffer, version in versions.items():
        await buffer.moved_on_from(version, _FOLLOW_WAIT)
        if buffer.version != version and buffer.expected is not None:
            raise Refused(f"{buffer.path.name} was edited in the meantime; check it and try again")


def _workspace_edit(hub: Hub, texts: Mapping[Buffer, str]) -> types.WorkspaceEdit:
    codec = hub.server.workspace.position_codec
    edits = {buffer: narrow_edits(buffer.text, text, codec) for buffer, text in texts.items()}
    if not hub.abilities.versioned_edits:
        return types.WorkspaceEdit(changes={buffer.uri: own for buffer, own in edits.items()})
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                text_document=types.OptionalVersionedTextDocumentIdentifier(
                    uri=buffer.uri, version=buffer.version
                ),
                edits=own,
            )
            for buffer, own in edits.items()
        ]
    )


async def _show_write(hub: Hub, buffer: Buffer, write: DiskWrite) -> None:
    """If the editor does not reload a reverted file, edit its buffer to match.

    Otherwise the user would see no revert, and the next save would bring the change back.
    """
    await buffer.moved_on_from(buffer.version, _FOLLOW_WAIT)
    new, old = (decode(state.data) if state else None for state in (write.new, write.old))
    may_hold_work = buffer.is_unsaved or buffer.doubtful_text is not None
    if hub.buffers.get(buffer.uri) is not buffer or may_hold_work or new is None:
        return
    shown = with_line_feeds(buffer.text)
    # The editor may have read a legacy encoding as another code page.
    if new.codec.encoding == LEGACY and not (old and shown == with_line_feeds(old.content)):
        return
    if (
        write.new
        and files.read(buffer.path) == write.new.data
        and shown != with_line_feeds(new.content)
    ):
        try:
            await _edit(hub, {buffer: new.content})
        except Refused:
            hub.show(types.MessageType.Info, f"{write.path} changed on disk; reload it")
