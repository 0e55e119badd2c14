import os
import shutil
import sys
from queue import Queue

import pytest

from tests.lsp.editor import TIMEOUT
from tests.lsp.sample import write
from tests.platforms.abilities import needs_posix
from undrift.lsp import watcher as watchers
from undrift.lsp.watcher import Watcher
from undrift.lsp.watches import TreeWatch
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


@pytest.fixture
def by_tree(monkeypatch):
    monkeypatch.setattr(watchers, "Watches", TreeWatch)


def test_one_watch_for_the_whole_tree_reports_the_same(root, by_tree, seen_with):
    write(root / "build" / "out.js", "text")
    assert seen_with("src/a.py") == {"src/a.py"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a watch for each folder")
def test_new_folders_are_watched_without_a_look_at_the_others(root, seen_with, monkeypatch):
    from inotify_simple import INotify

    added, real = [], INotify.add_watch
    monkeypatch.setattr(INotify, "add_watch", lambda *given: added.append(given[1]) or real(*given))
    for number in range(50):
        (root / "new" / str(number)).mkdir(parents=True)
    seen_with("new/49/a.py")
    assert all(folder.startswith(str(root / "new")) for folder in added)
    assert 51 <= len(added) <= 102


@needs_posix  # Wine misses a file that is written just after its folder is made.
def test_a_folder_that_is_renamed_is_reported_by_its_new_name(root, seen_with):
    seen_with("src/deep/a.py")
    (root / "src").rename(root / "lib")
    assert "lib" in seen_with("marker.py")
    assert not any(path.startswith("src/") for path in seen_with("lib/deep/b.py"))


def test_ignored_folders_are_not_reported(root, seen_with):
    write(root / "build" / "out.js", "text")
    write(root / "node_modules" / "a" / "index.js", "text")
    assert seen_with("src/a.py") == {"src/a.py"}


def test_new_folders_are_followed_at_any_depth(seen_with):
    assert "a/b/c/first.py" in seen_with("a/b/c/first.py")
    assert "a/b/c/second.py" in seen_with("a/b/c/second.py")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_unicode_does_not_end_the_watch(seen_with):
    name = os.fsdecode(b"caf\xe9/caf\xe9.txt")
    assert name in seen_with(name)
    assert "src/a.py" in seen_with("src/a.py")


def test_a_folder_that_is_replaced_is_still_watched(root, seen_with):
    shutil.rmtree(root / "src")
    (root / "src").mkdir()
    assert "src" in seen_with("marker.py")
    assert "src/a.py" in seen_with("src/a.py")
