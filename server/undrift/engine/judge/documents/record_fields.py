"""The fields of many records, a column at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter

from undrift.engine.diff.model import FilePair
from undrift.engine.diff.records import Records, bare
from undrift.engine.formats.base import Range, Structure

Key = tuple[str, int]  # a name, and which of the fields with that name

# A mark in front, such as `[x]` or `#~`, is a field too.
_MARK = re.compile(r"[^\w\n]*(?:\w[^\w\s])?")
_MARK_KEY = "", 0
_MAX_FIELDS = 60


class Fields:
    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self._read: dict[Range, dict[Key, str]] = {}

    def of(self, record: Range) -> dict[Key, str]:
        if record not in self._read:
            seen: dict[str, int] = {}
            named = self._read[record] = {_MARK_KEY: self._mark(record)}
            for name, where in self.structure.fields(record)[:_MAX_FIELDS]:
                seen[name] = seen.get(name, 0) + 1
                named[name, seen[name]] = self.structure.source[where]
        return self._read[record]

    def column(self, records: Sequence[Range], key: Key) -> list[str]:
        return [self.of(record).get(key, "") for record in records]

    def _mark(self, record: Range) -> str:
        mark = _MARK.match(self.structure.source[record].strip().rpartition("\n")[2])
        return mark[0] if mark else ""


class BulkFields(Fields):
    """A record that is laid out like the middle one has its fields in the same parts."""

    def __init__(self, records: Records, file: FilePair) -> None:
        super().__init__(records.structures[file])
        rows = records.of_file[file]
        model, every = rows[len(rows) // 2], records.parts(rows)
        parts, where = every[len(rows) // 2], records.ranges[model]
        starts = list(accumulate(map(len, parts), initial=where.start))
        keys = list(self.of(where))[1:]
        self._numbers = {
            key: number
            for key, (_, own) in zip(keys, self.structure.fields(where), strict=False)
            for number in range(0, len(parts), 2)
            if starts[number] <= own.start <= starts[number + 1]
            and bare([parts[number]]) == [self.structure.source[own]]
        }
        frame = itemgetter(
            -1, *(n for n in range(0, len(parts), 2) if n not in self._numbers.values())
        )
        usual = frame(parts)
        self._alike = {
            record: own
            for record, own in zip(records.ranges[rows.start : rows.stop], every, strict=True)
            if len(own) == len(parts) and frame(own) == usual
        }

    def column(self, records: Sequence[Range], key: Key) -> list[str]:
        if key == _MARK_KEY:
            return list(map(self._mark, records))
        if (number := self._numbers.get(key)) is None:
            return super().column(records, key)
        return bare(
            [
                parts[number] if parts else self.of(record).get(key, "")
                for record, parts in zip(records, map(self._alike.get, records), strict=True)
            ]
        )
