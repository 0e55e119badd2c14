"""The judge's view of everything that is not a change: settings, selection and untouched files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from undrift.engine.context import Context
from undrift.engine.settings import Settings
from undrift.engine.text import decode

_MAX_FILES_PER_SEARCH = 20
_MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True)
class Surroundings:
    settings: Settings
    context: Context
    untouched: Mapping[str, bytes]  # passed to the review, and the same on both sides
    touched: frozenset[str]

    def containing(self, text: str) -> Iterator[tuple[str, str]]:
        """The paths and contents of some untouched text files that hold `text`."""
        needle = text.encode("utf-8", "replace")
        found = {path: data for path, data in self.untouched.items() if needle in data}
        if files := self.context.files:
            for path in files.search(text, _MAX_FILES_PER_SEARCH):
                if path not in self.touched and path not in found:
                    found[path] = files.read(path) or b""
        for path in sorted(found)[:_MAX_FILES_PER_SEARCH]:
            readable = len(found[path]) <= _MAX_FILE_BYTES and not self.settings.ignored.match(path)
            if readable and (decoded := decode(found[path])):
                yield path, decoded.content
