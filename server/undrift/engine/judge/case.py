"""All that a rule may know of a review. It is the same for every rule."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Diff, FilePair
from undrift.engine.formats.base import Family
from undrift.engine.inputs import Inputs
from undrift.engine.request.model import Request
from undrift.engine.request.reader import read_request
from undrift.engine.surroundings import Surroundings
from undrift.engine.text.decoding import Codec

_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Case:
    inputs: Inputs
    diff: Diff
    request: Request | None
    surroundings: Surroundings
    _results: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def changes_by_file(self) -> dict[FilePair, list[Change]]:
        return grouped(self.diff.changes, lambda change: change.main.file)

    @cached_property
    def has_documents(self) -> bool:
        return any(map(is_document, self.diff.files))

    @cached_property
    def office_files(self) -> list[FilePair]:
        """Those that were read as such. A pointer of Git LFS has the same name."""
        texts = self.inputs.texts
        return [file for file in self.diff.files if type(texts[file.path][1].codec) is not Codec]

    @cached_property
    def has_code(self) -> bool:
        return not all(map(is_document, self.diff.files))

    @cached_property
    def is_about_documents(self) -> bool:
        """Documents that change along with code are judged as part of that work."""
        return all(change.main.file.family is not Family.CODE for change in self.diff.changes)

    def once(self, work: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """`work(case, *arguments)`, for what several rules need and is costly to find."""
        key = work, arguments
        if key not in self._results:
            self._results[key] = work(self, *arguments)
        result: _Result = self._results[key]
        return result


def is_document(file: FilePair) -> bool:
    """A web page or a schema is read as code, but is a document too."""
    return file.family is not Family.CODE or file.path.lower().endswith((".html", ".htm", ".sql"))


def open_case(inputs: Inputs) -> Case:
    request = read_request(inputs.request, inputs.context)
    return Case(inputs, inputs.compare(), request, inputs.surroundings)
