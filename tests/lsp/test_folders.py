"""Workspace folders come and go, and one that fails leaves the others working."""

import shutil
import subprocess
from pathlib import Path

import pytest
from lsprotocol import types

from tests.lsp.editor import SERVER, TIMEOUT, workspace_folder
from tests.lsp.sample import BEFORE, DRIFTED, FIXED, assistant_writes, write
from tests.packaging.needs import program
from tests.platforms.abilities import needs_posix, needs_symlinks

pytestmark = pytest.mark.asyncio


def change_folders(editor, added=(), removed=()):
    event = types.WorkspaceFoldersChangeEvent(
        added=[*map(workspace_folder, added)], removed=[*map(workspace_folder, removed)]
    )
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(event)
    )


async def test_folders_are_added_and_removed_at_run_time(editor, file, tmp_path):
    other = tmp_path / "other" / "pricing.py"
    write(other, BEFORE)
    change_folders(editor, added=[other.parent])
    await editor.until(lambda: len(editor.status.folders) == 2)
    assistant_writes(file, DRIFTED)
    assistant_writes(other, DRIFTED)
    await editor.counting(2)

    await editor.quick_fix(other, editor.diagnostics(other)[0])
    assert (file.read_bytes(), other.read_bytes()) == (DRIFTED.encode(), FIXED.encode())
    await editor.run("undo")
    assert editor.status.count == 2

    change_folders(editor, removed=[file.parent])
    await editor.until(lambda: len(editor.status.folders) == 1)
    assert (editor.status.count, editor.diagnostics(file)) == (1, [])


async def test_a_refused_folder_is_one_notice(launch, file):
    editor = await launch(Path.home(), file.parent)
    assert editor.status.state == "failed"
    assert "home" in editor.status.message

    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    assert (await editor.run("revertAll", quiet=True)).ok
    assert len(editor.messages) == 1


async def test_a_folder_that_failed_is_tried_again_by_the_next_command(launch, tmp_path):
    late = tmp_path / "late"
    editor = await launch(late)
    assert "is not a folder" in (await editor.run("startTurn")).message

    late.mkdir()
    assert (await editor.run("startTurn")).ok
    assert editor.status.state == "working"


@needs_posix  # Windows lets nobody delete a store that is open.
async def test_a_store_that_is_removed_is_made_again(editor, file, tmp_path):
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    shutil.rmtree(tmp_path / "state")
    write(file, BEFORE)
    await editor.until(lambda: editor.status.state == "watching")

    assistant_writes(file, DRIFTED)
    await editor.counting(1)


@needs_posix  # Windows tells of the files that go, and not of the watched folder itself.
async def test_a_folder_that_is_removed_is_not_shown_as_watched(editor, file):
    shutil.rmtree(file.parent)
    await editor.until(lambda: editor.status.state == "failed")
    assert "is not a folder" in editor.status.message


async def test_no_folder_is_never_shown_as_clean(launch):
    editor = await launch()
    assert (editor.status.state, editor.status.message) == ("failed", "no folder is open")


async def test_two_folders_of_one_repository_count_once(editor, tmp_path):
    repository = tmp_path / "repository"
    file, docs = repository / "code" / "pricing.py", repository / "docs"
    write(file, BEFORE)
    docs.mkdir()
    subprocess.run([program("git"), "init", "-q", repository], check=True)
    change_folders(editor, added=[docs, file.parent])
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    assert len(editor.status.folders) == 2

    change_folders(editor, removed=[docs])
    await editor.until(lambda: editor.status.folders[-1].uri == file.parent.as_uri())
    assert len(editor.diagnostics(file)) == 1


@needs_symlinks
async def test_a_folder_opened_through_a_link_keeps_its_spelling(launch, file, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(file.parent)
    editor = await launch(link)
    assistant_writes(file, DRIFTED)
    await editor.counting(1)

    assert (await editor.quick_fix(link / file.name, *editor.diagnostics(link / file.name))).ok


async def test_the_server_leaves_when_its_input_closes():
    ended = subprocess.run(SERVER, input=b"", capture_output=True, timeout=TIMEOUT)
    assert (ended.returncode, ended.stdout) == (1, b"")
