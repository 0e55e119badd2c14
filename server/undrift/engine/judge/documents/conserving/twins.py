"""Pairs records in bulk: those whose values stand, all unchanged, where a sample's went."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from undrift.engine.judge.documents.conserving.columns import Layout
from undrift.engine.judge.documents.conserving.model import Record, texts_of
from undrift.engine.judge.documents.conserving.spelling import keys_of
from undrift.engine.judge.items import grouped

# Where fewer values than this are respelled, it is quicker to leave their records unpaired.
_MAX_RESPELLED = 0.02


class Holders:
    """Finds among many records the few that some others may have come from."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records

    def likely(self, sample: Sequence[Record]) -> list[Record]:
        """The first ones, and for each value of the sample one that has it."""
        values = {value for record in sample for value in (*record.texts, *record.keys())}
        found = {self._by_text[value] for value in values if value in self._by_text}
        found.update(range(min(2 * len(sample), len(self._records))))
        return [self._records[index] for index in sorted(found)]

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {text: index for index, record in enumerate(self._records) for text in record.texts}


class _Copy(NamedTuple):
    """Old columns that say the same as some new ones."""

    columns: tuple[str, ...]
    slots: tuple[str, ...]
    is_respelled: bool


def find_twins(
    layout: Layout, olds: Sequence[Record], news: Sequence[Record]
) -> dict[Record, Record]:
    """The old twin of each new record that has one. Repeated records pair in their order."""
    copies = list(_copies(layout))
    copied = sum(len(copy.columns) for copy in copies)
    routed = sum(bool(route.slots) for route in layout.routes.values())
    if 2 * copied <= routed:
        return {}
    was = list(zip(*(_values(olds, copy.columns, copy) for copy in copies), strict=True))
    now = list(zip(*(_values(news, copy.slots, copy) for copy in copies), strict=True))
    waiting = dict(zip(was, olds, strict=True))
    repeated: dict[Hashable, list[Record]] = {}
    if len(waiting) < len(olds):
        counts = Counter(was)
        for values, old in zip(reversed(was), reversed(olds), strict=True):
            if counts[values] > 1:
                waiting.pop(values, None)
                # Else what tells them apart may be in a column that was left out here.
                if copied == routed:
                    repeated.setdefault(values, []).append(old)
    twins = {}
    for values, new in zip(now, news, strict=True):
        if twin := waiting.pop(values, None):
            twins[new] = twin
        elif queue := repeated.get(values):
            twins[new] = queue.pop()
    return twins


def _copies(layout: Layout) -> Iterator[_Copy]:
    olds, news = zip(*layout.sample, strict=True)
    for slots, routes in grouped(layout.routes.values(), lambda route: route.slots).items():
        columns = tuple(route.column for route in routes)
        texts = list(zip(texts_of(olds, columns), texts_of(news, slots), strict=True))
        same = [old == new for old, new in texts if _said(old) == _said(new)]
        if slots and 2 * len(same) > len(texts):
            yield _Copy(columns, slots, same.count(False) > _MAX_RESPELLED * len(texts))


def _values(records: Sequence[Record], names: tuple[str, ...], copy: _Copy) -> Sequence[Hashable]:
    texts = texts_of(records, names)
    if not copy.is_respelled:
        return texts
    said = {text: _said(text) for text in set(texts)}
    return [said[text] for text in texts]


def _said(text: str) -> str:
    return " ".join(sorted(keys_of(text)))
