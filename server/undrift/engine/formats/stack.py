"""Runs parsers that recurse in C on a stack of their own, since an overflow ends the process."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

# Only the pages in use cost memory.
ANY_DEPTH = 16 << 20  # enough for Python's own parsers, which all stop at some depth
_MAX_BYTES = 240 << 20  # Windows allows less than 256 MB
# Starting a thread takes as long as parsing a few lines. Every thread has room for this much.
_SAFE_ANYWHERE = 384 << 10

_Result = TypeVar("_Result")
_sizing = threading.Lock()


def on_deep_stack(work: Callable[[], _Result], need: int) -> _Result:
    """The result of `work`, which takes up to `need` bytes of stack."""
    if need <= _SAFE_ANYWHERE:
        return work()
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as fault:
            outcome.set_exception(fault)

    size = min(ANY_DEPTH + (need >> 20 << 20), _MAX_BYTES)
    with _sizing:
        usual = threading.stack_size(size)
        try:
            threading.Thread(target=run, name="undrift-parser", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome.result()
