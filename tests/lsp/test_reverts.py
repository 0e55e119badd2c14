"""Reverts reach the right place, the file or its buffer, and lose nothing."""

import codecs

import pytest

from tests.lsp.sample import BEFORE, DRIFTED, DRIFTED_TWICE, FIXED, assistant_writes, write

pytestmark = pytest.mark.asyncio

NOTE = "# my note\n"


def mixed_ends(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n", 7).encode()


def latin_1(text):
    return text.replace("📦", "é").encode("latin-1")


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (mixed_ends, lambda text: text.replace("\n", "\r\n")),
        (latin_1, lambda text: text.replace("📦", "\ufffd")),
    ],
)
async def test_a_saved_file_is_reverted_on_disk_byte_for_byte(launch, file, stored, shown):
    write(file, stored(BEFORE))
    editor = await launch(file.parent)
    await editor.open(file, shown(BEFORE))
    assistant_writes(file, stored(DRIFTED))
    editor.replace(file, shown(BEFORE), shown(DRIFTED))
    await editor.counting(1)

    [diagnostic] = editor.diagnostics(file)
    assert diagnostic.range == editor.range_of(shown(DRIFTED), "5.75")
    assert (await editor.quick_fix(file, diagnostic)).ok
    assert file.read_bytes() == stored(FIXED)
    assert (editor.edits, editor.diagnostics(file)) == ([], [])

    assert (await editor.run("undo")).ok
    assert file.read_bytes() == stored(DRIFTED)
    assert editor.status.count == 1


async def test_an_editor_that_does_not_reload_is_brought_in_line(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file)
    await editor.counting(1)

    await editor.quick_fix(file, editor.diagnostics(file)[0])
    await editor.until(lambda: editor.edits)
    assert editor.text(file) == FIXED
    editor.save(file)
    await editor.run("endTurn")
    assert (file.read_bytes(), editor.status.state) == (FIXED.encode(), "clean")


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-16", "\r\n")])
async def test_an_unsaved_buffer_gets_a_narrow_versioned_edit(launch, file, encoding, ending):
    def ended(text):
        return text.replace("\n", ending)

    write(file, ended(BEFORE))
    editor = await launch(file.parent, encoding=encoding)
    assistant_writes(file, ended(DRIFTED))
    await editor.open(file)
    await editor.counting(1)
    revert, _ = await editor.actions(file, editor.diagnostics(file)[0].range)

    # The action was made before this typing. pygls alone would take the form feed for a line end.
    typed = "# page\x0cbreak\u2028\n"
    editor.replace(file, "", ended(typed))
    editor.replace(file, "return 3", "return 4")
    expected = ended(typed + FIXED.replace("return 3", "return 4"))
    drift = editor.range_of(editor.text(file), "5.75")
    await editor.until(lambda: editor.diagnostics(file)[0].range == drift)

    assert (await editor.execute(revert.command)).ok
    [change] = editor.edits
    assert change.text_document.version == 3
    assert [(edit.range, edit.new_text) for edit in change.edits] == [(drift, "4.50")]
    assert editor.text(file) == expected
    assert file.read_bytes() == ended(DRIFTED).encode()
    assert editor.diagnostics(file) == []

    assert (await editor.run("undo")).ok
    assert editor.text(file) == expected.replace("4.50", "5.75")


async def test_a_finding_returns_when_the_reverted_buffer_is_thrown_away(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file)
    await editor.counting(1)
    editor.replace(file, "", NOTE)
    await editor.run("revertAll", uri=file.as_uri())
    assert (editor.text(file), editor.status.count) == (NOTE + FIXED, 0)

    editor.close(file)
    await editor.counting(1)


async def test_an_edit_that_the_editor_turns_down_is_reported(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file)
    await editor.counting(1)
    editor.replace(file, "", NOTE)
    editor.accepts_edits = False

    result = await editor.run("revertAll")
    assert not result.ok
    assert "it is read-only" in result.message
    assert editor.messages == [f"undrift: {result.message}"]
    assert (editor.status.count, file.read_bytes()) == (1, DRIFTED.encode())


async def test_a_revert_never_takes_what_the_user_wrote_over_the_change(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file)
    await editor.counting(1)
    revert, _ = await editor.actions(file, editor.diagnostics(file)[0].range)
    editor.replace(file, "5.75", "6.25")

    result = await editor.execute(revert.command)
    assert not result.ok
    assert editor.messages == [f"undrift: {result.message}"]
    assert (editor.edits, file.read_bytes()) == ([], DRIFTED.encode())


async def test_a_write_under_an_unsaved_buffer_is_shown_and_reverted_on_disk(editor, file):
    await editor.open(file)
    editor.replace(file, "", NOTE)
    await editor.caught_up()
    assistant_writes(file, DRIFTED)
    await editor.counting(1)

    [diagnostic] = editor.diagnostics(file)
    assert diagnostic.range.start.line == editor.range_of(editor.text(file), "4.50").start.line
    assert (await editor.quick_fix(file, diagnostic)).ok
    assert (file.read_bytes(), editor.text(file)) == (FIXED.encode(), NOTE + BEFORE)


async def test_a_buffer_that_opens_with_unsaved_changes_keeps_them(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.open(file, NOTE + DRIFTED)
    moved = editor.range_of(NOTE + DRIFTED, "5.75")
    await editor.until(lambda: [d.range for d in editor.diagnostics(file)] == [moved])

    await editor.run("revertAll")
    assert (editor.text(file), file.read_bytes()) == (NOTE + FIXED, DRIFTED.encode())


async def test_a_buffer_that_opens_out_of_date_hides_nothing(editor, file):
    assistant_writes(file, DRIFTED_TWICE)
    await editor.open(file, BEFORE)
    await editor.counting(2)

    await editor.run("revertAll")
    assert file.read_bytes() == FIXED.encode()


@pytest.mark.parametrize(
    ("command", "argument", "cause"),
    [
        ("revert", {}, "`ids` must name"),
        ("revert", {"ids": "abc"}, "`ids` must be a list"),
        ("keep", {"ids": ["nothing"]}, "nothing"),
        ("startTurn", {"selection": {"uri": "file:///a"}}, "`selection` must be"),
        ("endTurn", {"folder": "file:///not/open"}, "is not open"),
    ],
)
async def test_a_bad_argument_is_refused_with_its_cause(editor, command, argument, cause):
    result = await editor.run(command, **argument)
    assert not result.ok
    assert cause in result.message
    assert (await editor.run("endTurn")).ok
