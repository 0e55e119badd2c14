"""The judge's view of everything that is not a change: settings, selection and untouched files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from undrift.engine.context import Context
from undrift.engine.settings import Settings
from undrift.engine.text.decoding import decode

_MAX_FILES_PER_SEARCH = 20
_MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True)
class Surroundings:
    settings: Settings
    context: Context
    untouched: Mapping[str, bytes]  # passed to the review, and the same on both sides
    touched: frozenset[str]

    def passed_containing(self, text: str) -> Iterator[tuple[str, str]]:
        """The paths and contents of some untouched text files that hold `text`, of those passed."""
        needle = text.encode("utf-8", "replace")
        return self._readable(
            {path: data for path, data in self.untouched.items() if needle in data}
        )

    def containing(self, text: str) -> Iterator[tuple[str, str]]:
        """The same, from the whole workspace."""
        yield from self.passed_containing(text)
        if files := self.context.files:
            paths = (
                set(files.search(text, _MAX_FILES_PER_SEARCH)) - self.touched - set(self.untouched)
            )
            yield from self._readable({path: files.read(path) or b"" for path in paths})

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The paths and contents of those that are untouched text files."""
        files = self.context.files
        found = {
            path: self.untouched.get(path) or (files.read(path) if files else None)
            for path in paths
            if path not in self.touched
        }
        return self._readable({path: data for path, data in found.items() if data})

    def _readable(self, files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
        for path in sorted(files)[:_MAX_FILES_PER_SEARCH]:
            wanted = len(files[path]) <= _MAX_FILE_BYTES and not self.settings.ignored.match(path)
            if wanted and (decoded := decode(files[path])):
                yield path, decoded.content
