import os
import shutil
import sys
from queue import Queue

import pytest

from tests.lsp.editor import TIMEOUT
from tests.lsp.sample import write
from undrift.lsp.watcher import Watcher
from undrift.workspace.workspace import Workspace


@pytest.fixture
def root(file):
    write(file.parent / ".gitignore", "build/\n")
    for folder in ("build", "node_modules", "src"):
        (file.parent / folder).mkdir()
    return file.parent


@pytest.fixture
def batches():
    return Queue()


@pytest.fixture
def seen_with(root, batches):
    """Writes a file, and gives all the paths reported until that one is."""

    def seen_with(path):
        write(root / path, "text")
        seen = set()
        while path not in seen:
            seen |= batches.get(timeout=TIMEOUT)
        return seen

    with Workspace(root) as workspace:
        watcher = Watcher(workspace, written=batches.put, stored=lambda: None, failed=batches.put)
        watcher.start()
        yield seen_with
        watcher.stop()


def test_ignored_folders_are_not_reported(root, seen_with):
    write(root / "build" / "out.js", "text")
    write(root / "node_modules" / "a" / "index.js", "text")
    assert seen_with("src/a.py") == {"src/a.py"}


def test_new_folders_are_followed_at_any_depth(seen_with):
    assert "a/b/c/first.py" in seen_with("a/b/c/first.py")
    assert "a/b/c/second.py" in seen_with("a/b/c/second.py")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_unicode_does_not_end_the_watch(root, seen_with, batches):
    write(root / os.fsdecode(b"caf\xe9.txt"), "text")
    assert batches.get(timeout=TIMEOUT) == set()
    assert "src/a.py" in seen_with("src/a.py")


def test_a_folder_that_is_replaced_is_still_watched(root, seen_with):
    shutil.rmtree(root / "src")
    (root / "src").mkdir()
    assert "src" in seen_with("marker.py")
    assert "src/a.py" in seen_with("src/a.py")
