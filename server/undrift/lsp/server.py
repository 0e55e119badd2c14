"""Builds the server from its features, and runs it on stdio."""

from __future__ import annotations

import ctypes
import gc
import logging
import os
import sys
from pathlib import PurePosixPath
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from undrift import __version__
from undrift.lsp import (
    actions,
    approvals,
    commands,
    diagnostics,
    documents,
    file_operations,
    hover,
    lifecycle,
    marks,
    notes,
    reports,
    reviewer,
    status,
)
from undrift.lsp.abilities import Abilities
from undrift.lsp.hub import Hub
from undrift.lsp.positions import fix_pygls_lines
from undrift.lsp.wording import visible
from undrift.workspace.hooks import RequestFinder

_M_ARENA_MAX = -8  # from glibc's malloc.h


def main(*, find_request: RequestFinder | None = None) -> int:
    """Serve until the client leaves. As LSP asks, the status is 0 only after a `shutdown`."""
    log = logging.StreamHandler(sys.stderr)
    log.setFormatter(_VisibleFormatter("%(name)s: %(message)s"))
    logging.basicConfig(handlers=[log], level=logging.WARNING)
    # A stray print, by a library or a child process, must not land in the protocol.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    hub = build(find_request)
    _keep_memory_flat()
    hub.server.start_io(stdout=protocol)
    return 0 if hub.is_closed else 1


def build(find_request: RequestFinder | None = None) -> Hub:
    fix_pygls_lines()
    server = LanguageServer("undrift", __version__, protocol_cls=lifecycle.Protocol)
    hub = Hub(server, find_request)
    _register_lifecycle(hub)
    # The status goes last, so that a client which waits for it already has the diagnostics.
    inputs = documents, file_operations, commands, reviewer
    for feature in (*inputs, hover, diagnostics, marks, actions, notes, reports, approvals, status):
        feature.register(hub)
    return hub


def _keep_memory_flat() -> None:
    # Garbage is collected in proportion to what lives, and the imported code lives for ever.
    gc.freeze()
    # glibc gives each thread a heap of its own, and each grows to the most that it ever held.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


class _VisibleFormatter(logging.Formatter):
    """The log may be a terminal, and it quotes names and messages."""

    def format(self, record: logging.LogRecord) -> str:
        return visible(super().format(record))


def _register_lifecycle(hub: Hub) -> None:
    server = hub.server

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        hub.abilities = Abilities.of(params.capabilities)
        if params.process_id:
            lifecycle.exit_with(params.process_id)
        if params.workspace_folders:
            hub.want(params.workspace_folders)
        elif root := server.workspace.root_uri:
            hub.want([types.WorkspaceFolder(uri=root, name=PurePosixPath(unquote(root)).name)])

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        await hub.open_folders()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    async def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        hub.want(params.event.added, params.event.removed)
        await hub.open_folders()

    @server.feature(types.SHUTDOWN)
    async def shutdown(_: None) -> None:
        await hub.close()
