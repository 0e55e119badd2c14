"""Remembers work on recent texts, since a server reviews the same old text again and again."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

# Bounded by size and not by count, since a syntax tree takes up to 100 bytes for each character.
MAX_CHARACTERS = 700_000
_ENTRY_COST = 5_000

_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


def recent(
    work: Callable[Concatenate[str, _Rest], _Result],
) -> Callable[Concatenate[str, _Rest], _Result]:
    """Like `lru_cache`, for a function whose first argument is a file's text."""
    results: dict[tuple[str, Hashable], _Result] = {}
    lock = threading.Lock()

    @wraps(work, updated=())
    def remembering(content: str, /, *rest: _Rest.args, **named: _Rest.kwargs) -> _Result:
        key = content, (rest, *named.items())
        with lock:
            if key in results:
                results[key] = results.pop(key)
                return results[key]
        result = work(content, *rest, **named)
        if len(content) + _ENTRY_COST <= MAX_CHARACTERS:
            with lock:
                results[key] = result
                while sum(len(text) + _ENTRY_COST for text, _ in results) > MAX_CHARACTERS:
                    del results[next(iter(results))]
        return result

    return remembering
