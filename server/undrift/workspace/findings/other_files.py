"""The engine's lazy, bounded look at files that a review was not given."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from undrift.workspace.snapshot.ignore import IgnoreRules
from undrift.workspace.system import git, location
from undrift.workspace.system.disk import Disk

# For one review.
MAX_READS = 200
MAX_SEARCHES = 50
# For a search without git.
MAX_SCANNED_FILES = 5_000
MAX_SCANNED_BYTES = 1024 * 1024


class OtherWorkspaceFiles:
    """`read_old` gives a file as it was before the edits. Searches look at the disk."""

    def __init__(
        self,
        root: Path,
        read_old: Callable[[str], bytes | None],
        *,
        max_reads: int = MAX_READS,
        max_searches: int = MAX_SEARCHES,
    ) -> None:
        self._max_reads, self._max_searches = max_reads, max_searches
        self._root, self._read_old = root, read_old
        self._read: dict[str, bytes | None] = {}
        self._found: dict[str, list[str]] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._read and len(self._read) < self._max_reads:
            self._read[path] = self._read_old(path)
        return self._read.get(path)

    def search(self, text: str, limit: int) -> Iterable[str]:
        if text not in self._found and len(self._found) < self._max_searches:
            self._found[text] = sorted(self._search(text))
        return self._found.get(text, [])[:limit]

    def _search(self, text: str) -> list[str]:
        # git takes each line of a pattern for an alternative.
        if location.is_repository(self._root) and text.isprintable():
            with suppress(git.GitError):
                return git.search(self._root, text)
        disk, wanted = Disk(self._root), os.fsencode(text)
        paths = islice(IgnoreRules(self._root).walk(), MAX_SCANNED_FILES)
        return [path for path in paths if wanted in (disk.content(path, MAX_SCANNED_BYTES) or b"")]
