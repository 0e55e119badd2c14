"""Names the changes of an assistant that overwrite what the user wrote."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from undrift.engine.judge.history.passages import shared_ends
from undrift.engine.report.amending import as_alarm, with_entries
from undrift.engine.report.excerpts import Excerpts, lines_of
from undrift.engine.report.model import Entry, Report, Side
from undrift.engine.request import asking
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent, search

# The lines that an edit added and removed, without their indentation.
Delta = tuple[Counter[str], Counter[str]]

_TOKEN = re.compile(r"\w+(?:\.\d+)?|\S")


class UserLines:
    """Who first wrote, and who first removed, each line of one file. None is not the user."""

    def __init__(self) -> None:
        self._written: dict[str, tuple[str, set[str]] | None] = {}
        self._removed: dict[str, str | None] = {}

    def add(self, delta: Delta, label: str | None) -> None:
        added, removed = delta
        typed = _tokens(added.elements()) - _tokens(removed.elements()) if label else Counter()
        for line in added:
            if label == "recent" and self._removed.get(line, label) is None:
                continue  # The user only put back what an assistant had taken out.
            own = typed.keys() & _TOKEN.findall(line) if label else set()
            self._written.setdefault(line, (label, own) if label else None)
        for line in removed:
            self._removed.setdefault(line, label)

    def undone_by(self, old: list[str], new: list[str]) -> str | None:
        """The label of the user's edit, if the change only brings back what that edit replaced."""
        labels = [self._removed.get(line) for line in new if line not in old]
        return labels[0] if labels and all(labels) else None

    def is_gone_from(self, lines: set[str]) -> bool:
        """Whether nothing that the user wrote is left, as after `git restore`."""
        return not any(mark and mark[1] and line in lines for line, mark in self._written.items())

    def overwritten_by(self, old: list[str], new: list[str]) -> str | None:
        lost = _tokens(old) - _tokens(new)
        marks = (self._written.get(line) for line in old if line not in new)
        return next((mark[0] for mark in marks if mark and not mark[1].isdisjoint(lost)), None)


def name_overwrites(report: Report, work: dict[str, UserLines], request: str | None) -> Report:
    excerpts = Excerpts(report)

    @cache
    def lines_before(path: str) -> set[str]:
        return set(map(str.strip, lines_of(path, report.before[path])))

    @cache
    def is_wiped(path: str) -> bool:
        return work[path].is_gone_from(set(map(str.strip, lines_of(path, report.after.get(path)))))

    def named(entry: Entry) -> Iterator[Entry]:
        for path in sorted({span.path for span in entry.spans} & work.keys()):
            old, new = (excerpts.lines(entry, side, path) for side in (Side.BEFORE, Side.AFTER))
            if not excerpts.text(entry, Side.AFTER):  # Its span only marks where text was.
                new = [line for line in new if line not in lines_before(path)]
            undone = work[path].undone_by(old, new)
            if not new and path in report.after and is_wiped(path):
                undone = work[path].overwritten_by(old, new)
            if undone and request and not entry.is_alarm and not _may_mean(request, entry):
                yield as_alarm(entry, f"It undoes your {undone} edit, and that was not asked for")
            elif entry.severity and (label := undone or work[path].overwritten_by(old, new)):
                verb = "undoes" if undone else "overwrites"
                yield replace(entry, reason=f"It {verb} your {label} edit. {entry.reason}")

    entries = (*report.findings, *report.explained)
    return with_entries(report, (amended for entry in entries for amended in named(entry)))


def delta_of(path: str, old: bytes | None, new: bytes | None) -> Delta:
    sides = lines_of(path, old, like=new), lines_of(path, new)
    head, tail = shared_ends(*sides)
    before, after = (Counter(map(str.strip, lines[head : len(lines) - tail])) for lines in sides)
    return after - before, before - after


def _may_mean(request: str, entry: Entry) -> bool:
    """The user's edit may be the very fault that the assistant was asked to mend."""
    is_about_tests = search(Intent.PASS_TESTS.pattern, Phrase(request).folded)
    return is_about_tests or asking.wants_undo(request) or asking.mentions(request, entry)


def _tokens(lines: Iterable[str]) -> Counter[str]:
    return Counter(token for line in lines for token in _TOKEN.findall(line))
