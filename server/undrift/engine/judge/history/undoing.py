"""Undoes a report's entries in one file, at a cost that does not grow with the other files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from undrift.engine.judge.history.files import State, side_of
from undrift.engine.report.model import Entry, Report
from undrift.engine.report.patch import Facet, Patch, apply


class Undoing:
    def __init__(self, report: Report) -> None:
        self._report = report
        # Each entry, with the part of its patch that lies in a file.
        self.parts: dict[str, dict[str, tuple[Entry, Patch]]] = defaultdict(dict)
        self._linked: dict[str, set[str]] = defaultdict(set)  # by a block that moved between them
        for entry in (*report.findings, *report.explained):
            for path, part in _by_file(entry.patch):
                self.parts[path][entry.id] = entry, part
            for edit in entry.patch.edits:
                if edit.carries is not None:
                    source = report.blocks[edit.carries].path
                    self._linked[edit.path].add(source)
                    self._linked[source].add(edit.path)

    def file(self, path: str, is_undone: Callable[[str], bool]) -> State:
        """As `states.reverted` gives it, with the entries undone whose ids pass."""
        report, paths = self._report, self._with_linked(path)
        patches = [
            replace(part, repairs=()) if any(map(is_undone, entry.undone_with)) else part
            for each in paths
            for entry, part in self.parts[each].values()
            if is_undone(entry.id)
        ]
        after = {each: report.after[each] for each in paths if each in report.after}
        has_old_mode = any((path, Facet.MODE) in patch.facets for patch in patches)
        is_new = path in report.modes_after and not has_old_mode
        modes = report.modes_after if is_new else report.modes_before
        return side_of(apply(patches, report.blocks, report.before, after), modes, path)

    def files(self, paths: Iterable[str], ids: Iterable[str]) -> dict[str, State]:
        chosen = set(ids)
        return {path: self.file(path, chosen.__contains__) for path in paths}

    def _with_linked(self, path: str) -> set[str]:
        found, waiting = {path}, [path]
        while waiting:
            news = self._linked[waiting.pop()] - found
            found |= news
            waiting += news
        return found


def _by_file(patch: Patch) -> Iterator[tuple[str, Patch]]:
    edits, facets, repairs = defaultdict(list), defaultdict(list), defaultdict(list)
    for edit in patch.edits:
        edits[edit.path].append(edit)
    for facet in patch.facets:
        facets[facet[0]].append(facet)
    for repair in patch.repairs:
        repairs[repair.path].append(repair)
    for path in patch.paths:
        yield path, Patch(tuple(edits[path]), tuple(facets[path]), tuple(repairs[path]))
