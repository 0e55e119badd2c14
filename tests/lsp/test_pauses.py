"""A folder publishes once writes have paused, and never what a later write has outdated."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
import pytest_asyncio
from pygls.workspace import PositionCodec

from tests.lsp.editor import TIMEOUT
from tests.lsp.sample import DRIFTED, DRIFTED_TWICE, start_turn, write
from undrift.lsp import folder as folders
from undrift.workspace.workspace import Workspace

pytestmark = pytest.mark.asyncio


@pytest_asyncio.fixture
async def watched(file):
    """A folder in an open turn, and a queue of how many findings each publication has."""
    start_turn(file.parent)
    counts = asyncio.Queue()
    folder = folders.Folder(
        *(file.parent.as_uri(), "shop", file.parent, Workspace(file.parent), PositionCodec()),
        publish=lambda: counts.put_nowait(folder.failure or len(folder.picture.view.findings)),
        reopen=lambda: counts.put_nowait("the watcher failed"),
        warn=counts.put_nowait,
    )
    assert await asyncio.wait_for(counts.get(), TIMEOUT) == 0
    yield folder, counts
    await folder.close()


async def test_a_review_waits_until_writes_have_paused(watched, file, monkeypatch):
    folder, counts = watched
    writes, now, sleep = [DRIFTED_TWICE, DRIFTED], 10.0**9, asyncio.sleep

    async def write_during_the_pause(seconds):
        nonlocal now
        now += seconds / 2 if writes else seconds + 0.01
        if writes:
            write(file, writes.pop())
            folder._on_written({file.name})
        await sleep(0)

    monkeypatch.setattr(folders, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(asyncio, "sleep", write_during_the_pause)
    write(file, "")  # a writer that truncates first

    assert await asyncio.wait_for(counts.get(), TIMEOUT) == 2
    assert not writes


async def test_a_review_that_a_write_outdates_is_dropped(watched, file, monkeypatch):
    folder, counts = watched
    loop, take_picture = asyncio.get_running_loop(), folders.take_picture
    is_reviewed, may_return = asyncio.Event(), threading.Event()

    def held_back(*arguments):
        picture = take_picture(*arguments)
        if picture.view.findings:
            loop.call_soon_threadsafe(is_reviewed.set)
            assert may_return.wait(TIMEOUT)
        return picture

    monkeypatch.setattr(folders, "take_picture", held_back)
    monkeypatch.setattr(folders, "LONGEST_WAIT", TIMEOUT)
    write(file, DRIFTED)
    await asyncio.wait_for(is_reviewed.wait(), TIMEOUT)  # so a review does not block the loop
    write(file, DRIFTED_TWICE)
    folder._on_written({file.name})
    may_return.set()

    assert await asyncio.wait_for(counts.get(), TIMEOUT) == 2
