"""Which old record became which new one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.record_pairs import pair_records
from undrift.engine.judge.tables.records import Record, column_of, usual_columns


class Pair(NamedTuple):
    old: Record
    new: Record


@dataclass(frozen=True)
class Matching:
    olds: list[Record]
    news: list[Record]
    pairs: list[Pair]  # in the order of the new records
    lost: list[Record]
    strays: list[Record]  # the new ones that no old one became

    @cached_property
    def folded(self) -> set[Record]:
        """The lost ones that went into one new record with another, as an order's lines do."""
        wanted = {text for record in self.lost for text in record.values.values()}
        holders = defaultdict(list)
        for old, new in self.pairs if self.lost else ():
            more = set(new.values.values()).difference(old.values.values())
            for text in wanted.intersection(line for own in more for line in own.split("\n")):
                holders[text].append(new)
        return {
            record
            for record in self.lost
            for text in record.values.values()
            if any(set(record.terms()).issubset(new.terms()) for new in holders.get(text, [])[:12])
        }


def match(olds: list[Record], news: list[Record]) -> Matching:
    """Also numbers the records of each side through."""
    for side in (olds, news):
        for index, record in enumerate(side):
            record.index = index
    pairing = pair_records(_Rows(olds), _Rows(news), range(len(olds)), range(len(news)))
    in_order = sorted(pairing.stayed + pairing.moved, key=lambda pair: pair[1])
    pairs = [Pair(olds[i], news[j]) for i, j in in_order]
    lost, strays = [olds[i] for i in pairing.gone], [news[j] for j in sorted(pairing.fresh)]
    return Matching(olds, news, pairs, lost, strays)


class _Rows:
    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records

    @cached_property
    def keys(self) -> list[str]:
        return [record.reader.home.structure.source[record.range] for record in self._records]

    def columns(self, rows: range) -> list[list[str]]:
        columns = (column_of(self._records, name) for name in usual_columns(self._records))
        return [column for column in columns if len(set(column)) > 1]

    def values(self, row: int) -> frozenset[str]:
        return frozenset(self._records[row].terms())
