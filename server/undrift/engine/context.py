"""What a review may know beyond the files and the request."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


class OtherFiles(Protocol):
    """Lazy access to the workspace files that were not passed to the review."""

    def read(self, path: str) -> bytes | None:
        """A file's content, or None if it is absent or cannot be read."""

    def search(self, text: str, limit: int) -> Iterable[str]:
        """The paths of at most `limit` files that contain `text`."""


@dataclass(frozen=True)
class Selection:
    """The lines that the request is limited to: 1-based, inclusive, in the old version."""

    path: str
    first_line: int
    last_line: int


@dataclass(frozen=True, kw_only=True)
class Context:
    """Everything is optional. See docs/api.md."""

    is_prompt: bool = False  # if false, the wording tells whether it is a commit message
    selection: Selection | None = None
    earlier_prompts: Sequence[str] = ()
    modes_before: Mapping[str, int] = field(default_factory=dict)
    modes_after: Mapping[str, int] = field(default_factory=dict)
    settings: Mapping[str, object] | None = None
    files: OtherFiles | None = None
    reviewer: Callable[[str], str] | None = None  # gives a model's answer to a question
    withholds: Callable[[str], bool] | None = None  # true for a path that it must not see
