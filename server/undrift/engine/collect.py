"""The one helper for collections that the standard library lacks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


def grouped(values: Iterable[_Value], key: Callable[[_Value], _Key]) -> dict[_Key, list[_Value]]:
    groups: dict[_Key, list[_Value]] = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return dict(groups)


def spread(values: Sequence[_Value], size: int) -> list[_Value]:
    """An even sample, with the first and the last."""
    if len(values) <= size:
        return list(values)
    return [values[n * (len(values) - 1) // (size - 1)] for n in range(size)]
