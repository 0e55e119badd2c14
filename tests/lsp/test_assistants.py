"""What the server shows of hooks, unknown requests, git and archived findings."""

import pytest

from tests.lsp.sample import BEFORE, DRIFTED, FIXED, REQUEST, assistant_writes, write
from tests.workspace.project import Project
from undrift.workspace.store import health
from undrift.workspace.workspace import Workspace

pytestmark = pytest.mark.asyncio


@pytest.fixture
def shop(file):
    shop = Project(file.parent)
    shop.git("init", "-q")
    shop.git("config", "user.name", "Test")
    shop.git("config", "user.email", "test@example.invalid")
    shop.commit()
    return shop


async def test_a_hook_fault_shows_until_the_hook_succeeds(editor, file):
    health.record(file.parent, "codex", "Stop", "the store is locked")
    await editor.until(lambda: editor.status.hookFaults)
    (fault,) = editor.status.folders[0].hookFaults
    assert (fault.assistant, fault.event, fault.message) == ("codex", "Stop", "the store is locked")
    assert (editor.status.state, editor.status.message) == ("watching", "watching, a hook failed")
    health.record(file.parent, "codex", "Stop")
    await editor.until(lambda: not editor.status.hookFaults)


async def test_the_request_can_be_typed_afterwards(editor, file):
    assert not (await editor.run("setRequest", request=REQUEST)).ok
    write(file, DRIFTED)
    await editor.until(lambda: editor.status.requestUnknown)
    assert "request unknown" in editor.status.message and editor.status.count == 0
    assert not (await editor.run("setRequest", request=" ")).ok
    assert not (await editor.run("setRequest", request=REQUEST, turn=9)).ok
    assert (await editor.run("setRequest", request=REQUEST)).ok
    assert (editor.status.requestUnknown, editor.status.count) == (False, 1)


async def test_a_tool_that_edits_the_buffer_is_judged_and_typing_is_not(editor, file):
    await editor.open(file)
    with Workspace(file.parent) as workspace:
        chat = workspace.conversation("copilot", "one")
        chat.prompt(REQUEST)
        chat.before_tool([file], in_buffer=True)
        editor.replace(file, BEFORE, DRIFTED)
        editor.replace(file, "return 3", "return 4", "typing")
        await editor.caught_up()
        chat.after_tool([file], in_buffer=True)
        chat.stop()
    await editor.counting(1)
    assert editor.status.folders[0].turns[0].assistant == "copilot"
    editor.save(file)
    await editor.run("revertAll")
    assert file.read_bytes() == FIXED.replace("return 3", "return 4").encode()


async def test_format_on_save_in_an_editors_turn_raises_nothing(editor, file):
    await editor.open(file)
    await editor.run("startTurn", request=REQUEST)
    editor.replace(file, "return 3", "return   (4)", "typing")
    editor.replace(file, "return   (4)", "return 4")
    editor.save(file)
    await editor.run("endTurn")
    with Workspace(file.parent) as workspace:
        assert [turn.paths for turn in workspace.view().turns] == [()]


async def test_a_commit_archives_at_once_and_the_finding_still_reverts(shop, launch, file):
    editor = await launch(file.parent)
    assistant_writes(file, DRIFTED)
    await editor.until(lambda: editor.status.state == "drift")
    shop.commit()
    await editor.until(lambda: editor.status.state == "clean")
    (archived,) = editor.status.folders[0].turns[0].archived
    assert (archived.path, editor.diagnostics(file)) == ("pricing.py", [])
    assert (await editor.run("revert", ids=[archived.id])).ok
    assert file.read_bytes() == FIXED.encode()


async def test_a_stash_under_a_watching_server_starts_no_turn(shop, launch, file):
    editor = await launch(file.parent)
    assistant_writes(file, DRIFTED)
    await editor.until(lambda: editor.status.state == "drift")
    shop.git("stash")
    await editor.counting(0)
    shop.git("stash", "pop")
    await editor.counting(1)
    assert len(editor.status.folders[0].turns) == 1
