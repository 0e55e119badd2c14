"""`undrift server` and `undrift start`, driven by a pytest-lsp client with nothing added."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from tests.lsp.editor import TIMEOUT, document
from tests.lsp.sample import BEFORE, DRIFTED, FIXED, REQUEST, write
from tests.workspace.project import Project

pytestmark = pytest.mark.asyncio

PROFILES = {"none": types.ClientCapabilities(), "code": client_capabilities("visual-studio-code")}


@asynccontextmanager
async def stock_client(folder, capabilities):
    client = await ClientServerConfig([sys.executable, "-m", "undrift", "server"]).start()
    try:
        async with asyncio.timeout(TIMEOUT):
            params = types.InitializeParams(capabilities=capabilities, root_uri=folder.as_uri())
            await client.initialize_session(params)
            yield client
    finally:
        await client.shutdown_session()
        await client.stop()


def open_as(client, file, text):
    item = types.TextDocumentItem(uri=file.as_uri(), language_id="python", version=1, text=text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))


async def revert_the_finding(client, file):
    while not client.diagnostics.get(file.as_uri()):
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [diagnostic] = client.diagnostics[file.as_uri()]
    assert diagnostic.source == "undrift"
    context = types.CodeActionContext(diagnostics=[diagnostic])
    actions = await client.text_document_code_action_async(
        types.CodeActionParams(document(file), diagnostic.range, context)
    )
    action = next(action for action in actions if action.title.startswith("Revert"))
    command = action if isinstance(action, types.Command) else action.command
    await client.workspace_execute_command_async(
        types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
    )


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("shown", [None, BEFORE, DRIFTED], ids=["closed", "old", "new"])
@pytest.mark.parametrize("first", ["turn", "server"])
async def test_the_revert_action_mends_the_file(file, profile, shown, first):
    def assistant_works():
        Project(file.parent).undrift("start", REQUEST)
        write(file, DRIFTED)

    if first == "turn":
        assistant_works()
    async with stock_client(file.parent, PROFILES[profile]) as client:
        if shown == BEFORE:
            open_as(client, file, BEFORE)
        if first == "server":
            assistant_works()
        if shown == DRIFTED:
            open_as(client, file, DRIFTED)
        await revert_the_finding(client, file)

        assert file.read_bytes() == FIXED.encode()
        assert not client.diagnostics[file.as_uri()]


async def test_a_client_that_knows_no_versions_has_its_unsaved_buffer_edited(file):
    Project(file.parent).undrift("start", REQUEST)
    write(file, DRIFTED)
    workspace, edits = types.WorkspaceClientCapabilities(apply_edit=True), []
    async with stock_client(file.parent, types.ClientCapabilities(workspace=workspace)) as client:

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            edits.extend(params.edit.changes[file.as_uri()])
            return types.ApplyWorkspaceEditResult(applied=True)

        open_as(client, file, f"# mine\n{DRIFTED}")
        await revert_the_finding(client, file)

    assert [(edit.range.start.line, edit.new_text) for edit in edits] == [(6, "4.50")]
    assert file.read_bytes() == DRIFTED.encode()
