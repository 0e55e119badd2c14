"""Remembers work on recent texts, since a server reviews the same old text again and again."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from operator import itemgetter
from typing import Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache, cached

# Bounded by size and not by count, since a syntax tree takes up to 100 bytes for each character.
MAX_CHARACTERS = 700_000
_ENTRY_COST = 5_000

_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


def recent(
    work: Callable[Concatenate[str, _Rest], _Result],
) -> Callable[Concatenate[str, _Rest], _Result]:
    """Like `lru_cache`, for a function whose first argument is a file's text."""
    results: LRUCache[Hashable, tuple[int, _Result]] = LRUCache(MAX_CHARACTERS, itemgetter(0))

    @cached(results, lock=threading.Lock())
    def with_size(content: str, /, *rest: _Rest.args, **named: _Rest.kwargs) -> tuple[int, _Result]:
        return len(content) + _ENTRY_COST, work(content, *rest, **named)

    @wraps(work, updated=())
    def remembering(content: str, /, *rest: _Rest.args, **named: _Rest.kwargs) -> _Result:
        if len(content) + _ENTRY_COST > MAX_CHARACTERS:
            return work(content, *rest, **named)
        return with_size(content, *rest, **named)[1]

    return remembering
