"""What the editor is shown: diagnostics, actions, lenses, hover and the status."""

import pytest
from lsprotocol import types

from tests.lsp.editor import document
from tests.lsp.sample import (
    BEFORE,
    DRIFTED,
    DRIFTED_TWICE,
    FIXED,
    REQUEST,
    assistant_writes,
    start_turn,
    stop_turn,
    write,
)
from undrift.workspace.store.version import MAX_COPY_BYTES

pytestmark = pytest.mark.asyncio


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_closed_file_is_marked_on_the_changed_token(launch, file, encoding):
    editor = await launch(file.parent, encoding=encoding)
    assistant_writes(file, DRIFTED)
    await editor.counting(1)

    [diagnostic] = editor.diagnostics(file)
    assert diagnostic.range == editor.range_of(DRIFTED, "5.75")
    assert (diagnostic.source, diagnostic.code) == ("undrift", "value-changed")
    assert diagnostic.severity == types.DiagnosticSeverity.Warning
    [finding] = editor.status.folders[0].turns[0].files[0].findings
    assert "4.50" in diagnostic.message
    assert finding.reason.replace("`", "") in diagnostic.message
    assert finding.range.start.character == diagnostic.range.start.character


async def test_the_status_follows_a_turn_that_a_hook_runs(editor, file):
    assert (editor.status.state, editor.status.message) == ("watching", "watching")

    start_turn(file.parent)
    await editor.until(lambda: editor.status.state == "working")
    write(file, DRIFTED_TWICE)
    await editor.counting(2)
    assert editor.status.message == "assistant working, 2 unrequested changes"

    stop_turn(file.parent)
    await editor.until(lambda: editor.status.state == "drift")
    assert editor.status.message == "2 unrequested changes"
    [turn] = editor.status.folders[0].turns
    assert (turn.request, turn.open) == (REQUEST, False)
    assert [(f.uri, f.path, f.deleted) for f in turn.files] == [(file.as_uri(), file.name, False)]

    await editor.run("revertAll")
    assert (editor.status.state, editor.diagnostics(file)) == ("clean", [])
    await editor.run("newSession")
    assert (editor.status.state, editor.status.folders[0].turns) == ("watching", [])


async def test_a_file_that_was_not_checked_is_never_clean(editor, file):
    start_turn(file.parent)
    with file.with_name("dump.sql").open("wb") as dump:
        dump.truncate(MAX_COPY_BYTES + 1)
    stop_turn(file.parent)
    await editor.until(lambda: editor.status.state == "unchecked")

    assert editor.status.message == "1 unchecked file"
    assert [unchecked.path for unchecked in editor.status.folders[0].unchecked] == ["dump.sql"]


async def test_a_malformed_message_does_not_stop_the_server(editor, file):
    editor.client.protocol.notify("undrift/changeCause", {"uri": 7})
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    assert len(editor.diagnostics(file)) == 1


async def test_a_deletion_is_marked_where_the_text_was(launch, file):
    comment = "    # The carrier rounds up to whole kilos, so never round here.\n"
    write(file, BEFORE.replace("    return label", f"{comment}    return label"))
    editor = await launch(file.parent)
    assistant_writes(file, FIXED)
    await editor.counting(1)

    [diagnostic] = editor.diagnostics(file)
    assert diagnostic.range.start == diagnostic.range.end
    assert diagnostic.range.start.line == 6
    assert "never round here" in diagnostic.message
    hover = await editor.hover(file, types.Position(6, 12))
    assert "After: nothing" in hover.contents.value


async def test_a_deleted_file_is_listed_and_comes_back(launch, file):
    other, content = file.with_name("stock.py"), b"def reorder(level):\r\n    return level < 5\r\n"
    write(other, content)
    editor = await launch(file.parent)
    start_turn(file.parent)
    write(file, FIXED)
    other.unlink()
    await editor.counting(1)

    [listed] = editor.status.folders[0].turns[0].files
    assert (listed.path, listed.deleted) == ("stock.py", True)
    assert (await editor.run("revert", ids=[listed.findings[0].id])).ok
    assert other.read_bytes() == content


async def test_actions_and_lenses_carry_commands(editor, file):
    assistant_writes(file, DRIFTED_TWICE)
    await editor.counting(2)
    first, _ = editor.diagnostics(file)

    revert, keep, everything = await editor.actions(file, first.range)
    assert (revert.title.startswith("Revert"), revert.is_preferred) == (True, True)
    assert keep.title.startswith("Keep")
    assert [action.edit for action in (revert, keep, everything)] == [None] * 3
    line_start = types.Position(first.range.start.line, 0)
    assert (await editor.actions(file, types.Range(line_start, line_start)))[0] == revert
    assert not await editor.actions(file, editor.range_of(DRIFTED, "apply_discount"))

    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(document(file)))
    assert [(lens.range.start.line, lens.command.title[:4]) for lens in lenses] == [
        *((5, "Reve"), (5, "Keep"), (5, "Reve")),
        *((10, "Reve"), (10, "Keep")),
    ]
    assert editor.lens_refreshes > 0

    await editor.execute(keep.command)
    assert editor.status.count == 1
    await editor.execute(everything.command)
    assert file.read_bytes() == DRIFTED.encode()


async def test_actions_follow_typing_before_the_next_review(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file)
    await editor.counting(1)
    editor.replace(file, "", "# one\n# two\n")

    assert await editor.actions(file, editor.range_of(editor.text(file), "5.75"))


async def test_hover_shows_both_sides_and_keeps_markup_as_text(editor, file):
    markup = "``` [x](y) <b>"
    changed = FIXED.replace("📦 parcel", markup)
    assistant_writes(file, changed)
    await editor.until(lambda: editor.diagnostics(file))

    hover = await editor.hover(file, editor.diagnostics(file)[0].range.start)
    heading, _, before, _, after, _ = hover.contents.value.split("\n\n")
    assert before.startswith("```py\n")
    assert "📦 parcel" in before
    assert after.startswith("````py\n")
    assert markup in after
    assert "[x](y)" not in heading
    assert await editor.hover(file, types.Position(0, 0)) is None


async def test_a_client_with_no_capabilities_gets_plain_answers(launch, file):
    editor = await launch(file.parent, capabilities=types.ClientCapabilities())
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    [diagnostic] = editor.diagnostics(file)

    hover = await editor.hover(file, diagnostic.range.start)
    assert hover.contents.kind == types.MarkupKind.PlainText
    revert, _ = await editor.actions(file, diagnostic.range)
    await editor.open(file)
    editor.replace(file, "return 3", "return 4")
    assert "save it" in (await editor.execute(revert)).message

    editor.save(file)
    assert (await editor.execute(revert)).ok
    assert file.read_bytes() == FIXED.replace("return 3", "return 4").encode()


async def test_the_snapshot_is_served_for_a_diff(editor, file):
    async def snapshot(file, **turn):
        params = {"uri": file.as_uri(), **turn}
        return await editor.client.protocol.send_request_async("undrift/snapshotText", params)

    with pytest.raises(Exception, match="until a turn has started"):
        await snapshot(file)
    others = {"logo.png": "binary", "run.log": "uncopied", "new.py": "absent"}
    for name, content in ((".gitignore", "*.log\n"), ("logo.png", b"\x89PNG\0"), ("run.log", "x")):
        write(file.with_name(name), content)
    await editor.until(lambda: editor.status.state == "working")
    await editor.run("startTurn", request=REQUEST)
    turn = editor.status.folders[0].turns[-1].id
    write(file, DRIFTED)
    write(file.with_name("new.py"), "x = 1\n")
    await editor.run("startTurn")

    assert (await snapshot(file, turn=turn))._asdict() == {
        "turn": turn,
        "content": "text",
        "text": BEFORE,
    }
    assert (await snapshot(file)).text == DRIFTED
    for name, content in others.items():
        result = await snapshot(file.with_name(name), turn=turn)
        assert (result.content, result.text) == (content, None)
    with pytest.raises(Exception, match="not in a watched folder"):
        await snapshot(file.parent.parent / "elsewhere.py")


async def test_findings_survive_a_restart(launch, file):
    first = await launch(file.parent)
    assistant_writes(file, DRIFTED_TWICE)
    await first.counting(2)
    kept, still_open = first.diagnostics(file)
    await first.run("keep", ids=[kept.data["id"]])
    await first.stop()

    second = await launch(file.parent)
    assert second.diagnostics(file) == [still_open]
