"""Finds any change of the session in the current text, word by word, for an editor to draw."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate, islice

from undrift.engine.office.texts import pair_or_none
from undrift.engine.report.model import Entry, Side, Span
from undrift.engine.report.unsafe_repairs import renamed
from undrift.engine.text.decoding import split_lines
from undrift.workspace.findings.session import Session
from undrift.workspace.findings.verdicts import Verdict
from undrift.workspace.views import Located, Replacement

# A change with more, such as the reformatting of a file, is better read as a diff.
MAX_REPLACEMENTS = 300


def locate(
    session: Session, ids: Iterable[str], paths: Collection[str], buffers: Mapping[str, str]
) -> Iterator[Located]:
    known, current = session.entries(), session.current(buffers)
    by_turn: dict[int, tuple[Verdict, list[Entry]]] = {}
    for verdict, entry in (known[name] for name in ids if name in known):
        by_turn.setdefault(verdict.turn.id, (verdict, []))[1].append(entry)
    for verdict, entries in by_turn.values():
        presence = verdict.presence(current, session.memo)
        replaced = _Replacements(verdict)
        for entry in filter(presence.is_there, entries):
            pieces = islice(replaced.of(entry, paths), MAX_REPLACEMENTS)
            yield Located(
                replace(renamed(entry, verdict.names), spans=presence.spans(entry)),
                tuple(Replacement(presence.follow(span), old) for span, old in pieces),
            )


class _Replacements:
    """Reads a turn's patches, whose edits count characters in the files as the turn left them."""

    def __init__(self, verdict: Verdict) -> None:
        self._report = verdict.report
        self._line_starts = cache(self._read_line_starts)

    def of(self, entry: Entry, paths: Collection[str]) -> Iterator[tuple[Span, str]]:
        for edit in entry.patch.edits or entry.patch.repairs:
            if edit.path in paths and edit.carries is None:
                first, start = self._position(edit.path, edit.start)
                last, end = self._position(edit.path, edit.end)
                yield Span(edit.path, Side.AFTER, first, last, start, end), edit.text

    def _position(self, path: str, offset: int) -> tuple[int, int]:
        starts = self._line_starts(path)
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1]

    def _read_line_starts(self, path: str) -> list[int]:
        pair = pair_or_none(path, self._report.before.get(path), self._report.after.get(path))
        lines = split_lines(pair[1].content) if pair else []
        return [0, *accumulate(len(line) for line in lines if line.endswith("\n"))]
