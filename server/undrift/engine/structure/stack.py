"""Runs parsers that recurse in C on a stack of their own, since an overflow ends the process."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

# Freeing tree-sitter's parse stack takes a frame of 96 bytes for every two characters of `/*/*/*`.
# Python's own parser takes up to 2 MB before it gives up. Only the pages in use cost memory.
_BYTES_PER_CHARACTER = 200
_MIN_BYTES, _MAX_BYTES = 16 << 20, 240 << 20  # Windows allows less than 256 MB
_SAFE_ANYWHERE = 100  # characters. Python takes 5 KB for each open bracket.

_Result = TypeVar("_Result")
_sizing = threading.Lock()


def on_deep_stack(work: Callable[[], _Result], characters: int) -> _Result:
    """The result of `work`, which reads a text of that length."""
    if characters <= _SAFE_ANYWHERE:
        return work()
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as fault:
            outcome.set_exception(fault)

    size = min(_MIN_BYTES + (_BYTES_PER_CHARACTER * characters >> 20 << 20), _MAX_BYTES)
    with _sizing:
        usual = threading.stack_size(size)
        try:
            threading.Thread(target=run, name="undrift-parser", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome.result()
