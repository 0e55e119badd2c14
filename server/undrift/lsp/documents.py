"""Follows the client's open documents."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from undrift.engine.formats.paths import is_office
from undrift.lsp import files
from undrift.lsp.buffer import Buffer
from undrift.lsp.hub import Hub
from undrift.lsp.protocol import Cause, Message


def register(hub: Hub) -> None:
    server = hub.server

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        _open(hub, document.uri, document.text, document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if buffer := hub.buffers.get(params.text_document.uri):
            was_unsaved = buffer.is_unsaved
            text = server.workspace.get_text_document(buffer.uri).source
            buffer.change(text, params.text_document.version)
            _stir(hub, buffer, is_urgent=buffer.is_unsaved and not was_unsaved)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE, types.SaveOptions(include_text=True))
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        uri = params.text_document.uri
        if buffer := hub.buffers.get(uri):
            _note_overwrite(hub, uri)
            buffer.save(buffer.text if params.text is None else params.text)
            _stir(hub, buffer, is_urgent=True)
        elif params.text is not None and (buffer := _open(hub, uri, params.text, 0)):
            buffer.save(params.text)  # VS Code can report a save after the close.
            _close(hub, uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        _close(hub, params.text_document.uri)

    @server.feature(Message.CHANGE_CAUSE)
    def explained(params: Any) -> None:
        hub.client_reloads |= params.cause == Cause.RELOAD
        if (buffer := hub.buffers.get(params.uri)) and params.cause in tuple(Cause):
            buffer.explain(params.version, Cause(params.cause))


def _open(hub: Hub, uri: str, text: str, version: int) -> Buffer | None:
    _close(hub, uri)
    path = files.real_path_of(uri)
    # What an editor shows for an Office file, such as Neovim's list of its parts, is not its text.
    if path is None or is_office(path.name):
        return None
    hub.buffers[uri] = buffer = Buffer(uri, path, text, version)
    hub.attach(buffer)
    return buffer


def _close(hub: Hub, uri: str) -> None:
    if buffer := hub.buffers.pop(uri, None):
        buffer.notice_save()
        buffer.discard()
        hub.detach(buffer)


def _note_overwrite(hub: Hub, uri: str) -> None:
    folder, path = hub.locate(uri) or (None, "")
    picture = folder and folder.picture
    if folder and picture and path in picture.stale and (turn := picture.view.latest_work):
        folder.saved_over[path] = turn.id


def _stir(hub: Hub, buffer: Buffer, *, is_urgent: bool) -> None:
    folder = hub.folder_at(buffer.uri)
    if folder is None:
        buffer.forget_earlier_events()
        return
    folder.stir()
    if is_urgent:
        folder.record_soon()
