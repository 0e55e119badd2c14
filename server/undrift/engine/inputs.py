"""Sorts a review's files into those that are compared as text, taken whole, or ignored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from undrift.engine import effort, settings
from undrift.engine.consultation import Consultation
from undrift.engine.context import Context
from undrift.engine.diff.compare import TextPair, compare
from undrift.engine.diff.model import Diff
from undrift.engine.office.errors import UnreadableError
from undrift.engine.office.texts import read_pair
from undrift.engine.report.kinds import Kind
from undrift.engine.surroundings import Surroundings
from undrift.engine.text.decoding import Text

MAX_FILE_BYTES = 20_000_000
# A small file takes about 5 milliseconds and 100 KB.
MAX_FILES = 10_000
_WORK_PER_LINE = 4  # changed or not


@dataclass(frozen=True)
class Inputs:
    before: Mapping[str, bytes]
    after: Mapping[str, bytes]
    request: str | None
    context: Context = field(default_factory=Context)
    set_aside: Mapping[str, str] = field(default_factory=dict)  # files to take whole, and why
    consultation: Consultation = field(default_factory=Consultation)  # copies share it

    def compare(self) -> Diff:
        effort.book_all(
            (path, _WORK_PER_LINE * text.content.count("\n"))
            for path, pair in self.texts.items()
            for text in pair
            if len(text.content) > effort.MAX_WORK // 30
        )
        return compare(
            [
                TextPair(
                    path,
                    old.content if path in self.before else None,
                    new.content if path in self.after else None,
                )
                for path, (old, new) in self.texts.items()
            ]
        )

    @property
    def surroundings(self) -> Surroundings:
        untouched = {path: data for path, data in self.after.items() if path not in self._touched}
        return Surroundings(self.settings, self.context, untouched, self._touched)

    def fate(self, path: str) -> str:
        if path not in self.before:
            return "created"
        return "changed" if path in self.after else "deleted"

    @cached_property
    def settings(self) -> settings.Settings:
        """Those from before the turn, so that it cannot excuse itself."""
        return settings.load(self.context.settings, self.read_before, [kind.code for kind in Kind])

    @cached_property
    def ignored(self) -> list[str]:
        own = self.settings
        matched = (path for path in sorted(self._touched) if own.ignored.match(path))
        return [path for path in matched if path != own.path and not own.protected.match(path)]

    @cached_property
    def texts(self) -> dict[str, tuple[Text, Text]]:
        return {path: read for path, read in self._read.items() if not isinstance(read, str)}

    @property
    def sizes(self) -> dict[str, int]:
        """The characters of each text's longer version."""
        return {path: max(len(t.content) for t in pair) for path, pair in self.texts.items()}

    @cached_property
    def wholes(self) -> dict[str, str]:
        """The files that cannot be looked into, and why."""
        return {path: read for path, read in self._read.items() if isinstance(read, str)}

    @cached_property
    def _touched(self) -> frozenset[str]:
        paths = {*self.before, *self.after}
        return frozenset(path for path in paths if self.before.get(path) != self.after.get(path))

    @cached_property
    def _read(self) -> dict[str, tuple[Text, Text] | str]:
        paths = sorted(self._touched.difference(self.ignored))
        beyond = dict.fromkeys(paths[MAX_FILES:], f"past the limit of {MAX_FILES:,} changed files")
        return {path: self._decode(path) for path in paths[:MAX_FILES]} | beyond

    def _decode(self, path: str) -> tuple[Text, Text] | str:
        old, new = self.before.get(path), self.after.get(path)
        if max(len(old or b""), len(new or b"")) > MAX_FILE_BYTES:
            return f"larger than the {MAX_FILE_BYTES // 1_000_000} MB limit"
        try:
            return self.set_aside.get(path) or read_pair(path, old, new) or "a binary file"
        except UnreadableError as cause:
            return str(cause)

    def read_before(self, path: str) -> bytes | None:
        if path in self.before or path in self._touched or self.context.files is None:
            return self.before.get(path)
        return self.context.files.read(path)
