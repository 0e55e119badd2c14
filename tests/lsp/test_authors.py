"""A reload is never the user's typing, and typing or saving is never the assistant's."""

import pytest

from tests.lsp.sample import (
    BEFORE,
    DRIFTED,
    FIXED,
    REQUEST,
    assistant_writes,
    start_turn,
    stop_turn,
    write,
)
from undrift.workspace.enums import Origin
from undrift.workspace.workspace import Workspace

pytestmark = pytest.mark.asyncio


def listed(editor):
    turns = editor.status.folders[0].turns
    return [finding for turn in turns for file in turn.files for finding in file.findings]


def blamed(folder):
    """The files that count as the assistant's work, be it flagged or explained."""
    with Workspace(folder) as workspace:
        return [path for turn in workspace.view().turns for path in turn.paths]


@pytest.mark.parametrize("cause", [None, "reload"])
async def test_a_reload_and_then_typing_leave_only_the_assistants_drift(editor, file, cause):
    await editor.open(file)
    start_turn(file.parent)
    write(file, DRIFTED)
    editor.reload(file, cause)
    editor.replace(file, "return 3", "return 4", cause and "typing")
    await editor.counting(1)
    editor.save(file)
    await editor.run("endTurn")

    assert len(listed(editor)) == 1
    await editor.run("revertAll")
    assert file.read_bytes() == FIXED.replace("return 3", "return 4").encode()


async def test_a_reload_of_a_write_that_is_already_overwritten_is_not_typing(editor, file):
    await editor.open(file)
    start_turn(file.parent)
    write(file, DRIFTED)
    editor.replace(file, BEFORE, FIXED, "reload")
    await editor.counting(1)

    await editor.run("revertAll")
    assert (file.read_bytes(), editor.edits) == (FIXED.encode(), [])


async def test_a_save_just_before_the_stop_hook_is_the_users(editor, file):
    await editor.open(file)
    start_turn(file.parent)
    editor.replace(file, "return 3", "return 4")
    await editor.run("revertAll")  # any command has the server record what it knows
    editor.replace(file, "4.50", "5.75")
    editor.save(file)
    stop_turn(file.parent)

    await editor.run("endTurn")
    assert (editor.status.state, blamed(file.parent)) == ("clean", [])


@pytest.mark.parametrize("cause", [None, "typing"])
async def test_a_save_is_the_users_even_if_a_hook_sees_it_before_the_typing(editor, file, cause):
    await editor.open(file)
    with Workspace(file.parent) as hook:
        hook.start_turn(REQUEST, Origin.HOOK)
        with hook._store.writing():  # keeps the server from reporting anything first
            editor.replace(file, "4.50", "5.75", cause)
            if not cause:
                await editor.caught_up()
            editor.save(file)
            hook.stop_turn()

    await editor.run("endTurn")
    assert (editor.status.state, blamed(file.parent)) == ("clean", [])


async def test_typing_and_deleting_a_key_does_not_claim_a_reloaded_write(editor, file):
    await editor.open(file)
    assistant_writes(file, DRIFTED)
    editor.reload(file, "reload")
    editor.replace(file, "return 3", "return 33", "typing")
    editor.replace(file, "return 33", "return 3", "typing")
    editor.save(file)

    await editor.run("endTurn")
    assert editor.status.count == 1


async def test_saves_between_turns_start_no_turn(editor, file):
    await editor.open(file)
    for old, new in (("4.50", "5.75"), ("return 3", "return 4")):
        editor.replace(file, old, new)
        editor.save(file)
        await editor.caught_up()
    editor.close(file)

    await editor.run("startTurn", request=REQUEST)
    assert [turn.request for turn in editor.status.folders[0].turns] == [REQUEST]


async def test_saving_all_files_at_once_is_the_users(launch, file):
    files = [file.with_name(f"{name}.py") for name in "abc"]
    for each in files:
        write(each, BEFORE)
    editor = await launch(file.parent)
    start_turn(file.parent)
    for each in files:
        await editor.open(each)
    for each in files:
        editor.replace(each, "4.50", "5.75")
        editor.save(each)

    await editor.run("endTurn")
    assert (editor.status.state, blamed(file.parent)) == ("clean", [])


async def test_saving_what_was_just_reloaded_hides_nothing(editor, file):
    await editor.open(file)
    start_turn(file.parent)
    write(file, DRIFTED)
    editor.reload(file, "reload")
    editor.save(file)

    await editor.run("endTurn")
    assert editor.status.count == 1


async def test_saving_an_old_buffer_over_the_assistants_work_is_the_users(editor, file):
    await editor.open(file)
    start_turn(file.parent)
    write(file, DRIFTED)
    await editor.run("endTurn")
    editor.save(file)

    # A write that follows shows that the watcher has seen the save too.
    write(file.with_name("notes.txt"), "a note\n")
    await editor.until(lambda: len(editor.status.folders[0].turns) == 2)
    with Workspace(file.parent) as workspace:
        assert workspace.view().turns[-1].paths == ("notes.txt",)


async def test_an_outside_write_between_turns_starts_one_with_no_request(editor, file):
    write(file, DRIFTED)
    await editor.until(lambda: editor.status.state == "working")
    assert [turn.request for turn in editor.status.folders[0].turns] == [None]


async def test_in_an_editors_turn_only_typing_is_known_to_be_the_users(editor, file):
    await editor.open(file)
    await editor.run("startTurn", request=REQUEST)
    editor.replace(file, "/ 10", "/ 100", "unknown")
    editor.replace(file, "4.50", "5.75", "unknown")
    editor.replace(file, "return 3", "return 4", "typing")
    await editor.run("endTurn")

    [finding] = listed(editor)
    assert (finding.severity, "5.75" in finding.message) == ("info", True)
    await editor.run("revert", ids=[finding.id])
    assert editor.text(file) == FIXED.replace("return 3", "return 4")


async def test_a_selection_is_the_scope_of_the_request(editor, file):
    selected = editor.range_of(BEFORE, BEFORE[BEFORE.index("def ship") : BEFORE.index("def retry")])
    selection = {"uri": file.as_uri(), "range": selected}
    await editor.run("startTurn", request="Update this", selection=selection)
    write(file, BEFORE.replace("4.50", "5.75").replace("return 3", "return 9"))
    await editor.run("endTurn")

    assert [f.range.start.line for f in listed(editor) if f.severity == "error"] == [10]
    assert editor.status.folders[0].turns[0].selection == "pricing.py:5-9"

    await editor.run("dropSelection")
    assert "error" not in [finding.severity for finding in listed(editor)]
