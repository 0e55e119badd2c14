"""Counts the work that each file causes, so that no file can stall a review.

Work is booked before it is done, in rough microseconds. It is reckoned from sizes and never
measured, so every machine gives the same report.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

# Leaves room within ten seconds for reading the file, and for reviewing the others again.
MAX_WORK = 6_000_000
# A file with more characters than this gets more in proportion.
_LARGE = 5_000_000
# For each character that a plain search passes.
SEARCHING = 0.001

_left: ContextVar[dict[str, float] | None] = ContextVar("left", default=None)


class OverworkError(Exception):
    """The review has to start again without these files."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(", ".join(paths))
        self.paths = paths


@contextmanager
def limited(sizes: Mapping[str, int]) -> Iterator[None]:
    """Work on other paths, or outside this block, is not counted."""
    token = _left.set({path: MAX_WORK * max(size / _LARGE, 1) for path, size in sizes.items()})
    try:
        yield
    finally:
        _left.reset(token)


def book(path: str, work: float) -> None:
    book_all([(path, work)])


def book_all(works: Iterable[tuple[str, float]]) -> None:
    """Raises `OverworkError` with all the files that this takes past the limit."""
    left, over = _left.get() or {}, {}
    for path, work in works:
        if path in left:
            left[path] -= work
            if left[path] < 0:
                over[path] = True
    if over:
        raise OverworkError(list(over))
