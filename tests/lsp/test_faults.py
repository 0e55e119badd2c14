"""A running server outlasts its store, and the system's limit on watches."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.lsp import editor as editors
from tests.lsp.sample import (
    BEFORE,
    DRIFTED,
    DRIFTED_TWICE,
    FIXED,
    assistant_writes,
    start_turn,
    write,
)
from tests.platforms.abilities import needs_posix
from undrift.workspace.system import location

pytestmark = pytest.mark.asyncio

NO_WATCH_FOR_SRC = """
import errno
from inotify_simple import INotify
from undrift.lsp import linux_watches, main
real, linux_watches.POLL_SECONDS = INotify.add_watch, 0.6
def add(self, folder, mask):
    if folder.endswith("src"):
        raise OSError(errno.ENOSPC, "No space left on device")
    return real(self, folder, mask)
INotify.add_watch = add
raise SystemExit(main())
"""


async def clean(folder, *options):
    command = [sys.executable, "-m", "undrift", "clean", *options]
    await asyncio.to_thread(subprocess.run, command, cwd=folder, check=True, capture_output=True)


async def told(editor, words):
    await editor.until(lambda: any(words in message for message in editor.messages))


@needs_posix  # Windows lets nobody delete a store that is open.
async def test_a_store_that_is_trimmed_and_then_deleted(editor, file):
    assistant_writes(file, BEFORE)
    assistant_writes(file, DRIFTED)
    await editor.until(lambda: editor.status.state == "drift")
    await clean(file.parent)
    await editor.until(lambda: [turn.number for turn in editor.status.folders[0].turns] == [2])
    assert editor.diagnostics(file) and not editor.messages
    await clean(file.parent, "--everything")
    await told(editor, "its store was deleted")
    await editor.until(lambda: editor.status.state == "watching" and not editor.diagnostics(file))


async def test_a_store_that_is_set_aside(editor, file):
    assistant_writes(file, DRIFTED)
    await editor.until(lambda: editor.status.state == "drift")
    store = location.store_folder(file.parent) / "store.sqlite"
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE contents SET data = x'00'")
    check = [sys.executable, "-m", "undrift", "revert", "--all"]
    await asyncio.to_thread(subprocess.run, check, cwd=file.parent, capture_output=True)
    await told(editor, "is set aside")
    await editor.until(lambda: editor.status.state == "unchecked")
    assert len(editor.messages) == 1
    write(file, DRIFTED_TWICE)  # with no hook, so only the server's own snapshot can show it
    await editor.until(lambda: editor.status.folders[0].turns)
    assert editor.status.folders[0].turns[0].changed == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a watch for each folder")
async def test_a_folder_that_cannot_be_watched_is_polled_and_never_clean(launch, file, monkeypatch):
    inner = file.parent / "src" / file.name
    write(inner, FIXED)
    monkeypatch.setattr(editors, "SERVER", [sys.executable, "-c", NO_WATCH_FOR_SRC])
    editor = await launch(file.parent)
    assert editor.status.state == "unchecked"
    await told(editor, "fs.inotify.max_user_watches")
    start_turn(file.parent)
    await editor.until(lambda: editor.status.state == "working")
    write(inner, DRIFTED)
    await editor.until(lambda: editor.diagnostics(inner))
    assert len(editor.messages) == 1
