"""Reviewing a whole turn: every verdict, decisions that can be undone, and what is drawn."""

import json
import re
from urllib.parse import unquote

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.lsp.sample import (
    BEFORE,
    DRIFTED,
    DRIFTED_TWICE,
    FIXED,
    assistant_writes,
    start_turn,
    stop_turn,
    write,
)

pytestmark = pytest.mark.asyncio

VAGUE = "The totals look off to me, could you have a look?"


async def changes(editor, **which):
    listed = await editor.run("listChanges", **which)
    return [finding for file in listed.files for finding in file["findings"]]


async def ids_of(editor, text, **which):
    return [change["id"] for change in await changes(editor, **which) if text in change["message"]]


async def drawing_editor(launch, folder):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.experimental = {"undriftMarks": True}
    return await launch(folder, capabilities=capabilities)


async def test_what_is_to_review_is_quiet_counted_for_one_turn_and_never_clean(editor, file):
    assistant_writes(file, BEFORE.replace("4.50", "5.75"), VAGUE)
    await editor.until(lambda: editor.status.state == "review")
    assert (editor.status.message, editor.messages) == ("1 to review", [])
    assert [d.severity for d in editor.diagnostics(file)] == [types.DiagnosticSeverity.Hint]
    [first] = editor.status.folders[0].turns

    assistant_writes(file, FIXED.replace("4.50", "5.75"))
    await editor.until(lambda: editor.status.message == "earlier turns to review")
    assert (editor.status.state, editor.status.toReview) == ("review", 0)

    await editor.run("markReviewed", turn=first.id)
    assert editor.status.state == "clean"
    assert [change["verdict"] for change in await changes(editor, turn=first.id)] == ["kept"]


async def test_undo_takes_back_a_keep_and_only_the_decision_that_it_names(editor, file):
    assistant_writes(file, DRIFTED_TWICE)
    await editor.counting(2)
    cost, limit = await ids_of(editor, "5.75"), await ids_of(editor, "to 9")
    reverted = await editor.run("revert", ids=cost)
    assert cost[0] not in (await editor.run("revert", ids=cost)).message
    await editor.run("keep", ids=limit)
    assert (editor.status.count, editor.status.folders[0].turns[0].kept) == (0, 1)

    assert not (await editor.run("undo", decision=reverted.decision)).ok
    await editor.run("undo")
    assert editor.messages[-1].startswith("undrift: Undid the keep of 1 change: Changed 3 to 9")
    assert (editor.status.count, b"5.75" in file.read_bytes()) == (1, False)
    assert (await editor.run("undo", decision=reverted.decision)).ok
    assert file.read_bytes() == DRIFTED_TWICE.encode()


async def test_after_a_restart_undo_finds_the_folder_of_the_latest_decision(launch, file, tmp_path):
    other = tmp_path / "other" / "pricing.py"
    write(other, BEFORE)
    editor = await launch(file.parent, other.parent)
    for each in (file, other):
        assistant_writes(each, DRIFTED)
        assert (await editor.run("rewind", folder=each.parent.as_uri())).ok
    await editor.stop()

    editor = await launch(file.parent, other.parent)
    assert (await editor.run("undo")).message.startswith("other: Undid going back")
    assert (file.read_bytes(), other.read_bytes()) == (BEFORE.encode(), DRIFTED.encode())


async def test_a_requested_change_of_an_earlier_turn_is_reverted_from_the_code(editor, file):
    assistant_writes(file, FIXED)
    assistant_writes(file.with_name("notes.txt"), "Open on Sundays\n", "Create notes.txt")
    await editor.run("endTurn")
    await editor.open(file)
    revert, keep = await editor.actions(file, editor.range_of(FIXED, "100"))
    assert revert.title.startswith("Revert requested change") and not revert.is_preferred
    assert keep.title.startswith("Keep")

    [preview] = (await editor.run("revert", **revert.command.arguments[0], dryRun=True)).files
    assert (preview["now"], preview["reverted"]) == (FIXED, BEFORE)
    assert file.read_bytes() == FIXED.encode()
    await editor.execute(revert.command)
    assert file.read_bytes() == BEFORE.encode()


async def test_going_back_leaves_what_was_made_between_turns(editor, file):
    await editor.run("startTurn", request="Fix apply_discount")
    write(file, FIXED)
    await editor.run("endTurn")
    [turn] = editor.status.folders[0].turns
    mine, renamed = file.with_name("mine.txt"), file.with_name("renamed.txt")
    write(mine, "From the terminal\n")
    await editor.until(lambda: editor.status.requestUnknown)
    write(renamed, "")
    created = types.CreateFilesParams([types.FileCreate(renamed.as_uri())])
    editor.client.workspace_did_create_files(created)

    result = await editor.run("rewind", turn=turn.id)
    assert [skipped["path"] for skipped in result.skipped] == ["mine.txt"]
    assert (file.read_bytes(), mine.exists(), renamed.exists()) == (BEFORE.encode(), True, True)


async def test_a_revert_in_an_unsaved_buffer_is_not_clean_until_it_is_saved(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    await editor.open(file)
    editor.replace(file, "def retry", "# mine\ndef retry", "typing")
    await editor.run("revert", ids=await ids_of(editor, "5.75"))
    await editor.until(lambda: editor.status.count == 0)
    assert editor.status.state == "review" and "until you save" in editor.messages[-1]
    assert "the file on disk" in (await editor.lenses(file))[0]
    editor.save(file)
    await editor.until(lambda: editor.status.state == "clean")


async def test_typing_while_the_assistant_writes_gets_a_note_before_and_after_the_save(
    editor, file
):
    await editor.open(file)
    editor.replace(file, "def retry", "# mine\ndef retry", "typing")
    await editor.run("endTurn")
    assistant_writes(file, DRIFTED)
    await editor.until(lambda: editor.status.count and editor.status.folders[0].notes)
    [lens] = await editor.lenses(file)
    assert "would overwrite" in lens and lens in editor.messages[-1]

    editor.save(file)
    await editor.until(lambda: editor.status.count == 0 and "saved over" in editor.messages[-1])
    assert editor.status.state == "review"


async def test_a_client_that_draws_gets_the_old_text_but_no_secret(launch, file):
    secrets = file.with_name(".env")
    write(secrets, "TOKEN=old-value\n")
    editor = await drawing_editor(launch, file.parent)
    start_turn(file.parent)
    write(file, DRIFTED)
    write(secrets, "TOKEN=new-value\n")
    stop_turn(file.parent)
    await editor.open(file)
    await editor.open(secrets)
    await editor.until(lambda: len(editor.marks) == 2)

    drifted, requested = editor.marks[file.as_uri()].changes
    [piece] = drifted.pieces
    assert (drifted.verdict, piece.old, requested.verdict) == ("unrequested", "4.50", "requested")
    assert piece.range.start.character == editor.range_of(DRIFTED, "5.75").start.character
    assert "old" not in [p.old[:3] for p in editor.marks[secrets.as_uri()].changes[0].pieces]
    assert await editor.lenses(file) == []

    await editor.run("rewind")
    assert editor.marks[file.as_uri()].changes == []


async def test_the_prompt_and_the_report_name_the_change(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    ids = await ids_of(editor, "5.75")
    prompt = (await editor.run("mendPrompt", ids=ids, quiet=True)).prompt
    assert "pricing.py:6" in prompt and '"📦 parcel", 4.50' in prompt

    page = await editor.client.protocol.send_request_async("undrift/report", {"command": "act"})
    links = [json.loads(unquote(unquote(a)))[0] for a in re.findall(r':act\?([^"]+)', page.html)]
    assert [link["action"] for link in links if link.get("id") in ids] == ["open", "revert", "keep"]
    assert links[-1]["action"] == "rewind" and "undrift revert" not in page.html
