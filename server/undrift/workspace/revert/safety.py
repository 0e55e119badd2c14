"""Has the engine check a planned revert against the whole workspace, and mends what it can."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from undrift.engine.judge.history.files import State
from undrift.engine.report.lost_imports import with_import
from undrift.engine.report.model import Report
from undrift.engine.report.revert_check import Problem, check_revert
from undrift.workspace.findings.other_files import OtherWorkspaceFiles
from undrift.workspace.turns.states import Current, Unreadable

# A file that lacks more imports than this is not missing a detail.
MAX_IMPORTS = 20
# A revert looks further than a review, since it is about to write.
MAX_READS, MAX_SEARCHES = 5_000, 200


class Inspector:
    """For one plan, with all its drafts."""

    def __init__(self, current: Current, reports: Iterable[Report]) -> None:
        """`reports` are those of the first turn that is reverted and of all after it."""
        self._current, self._reports = current, list(reports)
        self._others = OtherWorkspaceFiles(
            current.root, self._read, max_reads=MAX_READS, max_searches=MAX_SEARCHES
        )

    def problems(self, states: Mapping[str, State]) -> list[Problem]:
        before = self._before | {path: self._read(path) for path in states}
        after = before | {path: state.data if state else None for path, state in states.items()}
        return check_revert(before, after, originals=self._originals, others=self._others)

    def add_imports(self, states: dict[str, State]) -> tuple[list[Problem], list[str]]:
        """Put into `states` the imports that they lack. What is still wrong, and what was done."""
        problems, notes = self.problems(states), list[str]()
        for problem in problems[:MAX_IMPORTS]:
            path, name = problem.path, problem.name
            state, original = states.get(path), self._originals.get(path)
            if not (name and state and original and problem in problems):
                continue
            for data in with_import(path, state.data, original, name):
                mended = replace(state, data=data)
                left = self.problems(states | {path: mended})
                if set(left) < set(problems):
                    states[path], problems = mended, left
                    notes.append(f"the import of `{name}` in {path}")
                    break
        return problems, notes

    @cached_property
    def _originals(self) -> dict[str, bytes | None]:
        homes = {
            p: report for report in reversed(self._reports) for p in (*report.before, *report.after)
        }
        return {path: report.before.get(path) for path, report in homes.items()}

    @cached_property
    def _before(self) -> dict[str, bytes | None]:
        """A search of the disk would miss unsaved text, and may stop before these turns' files."""
        return {path: self._read(path) for path in (*self._originals, *self._current.texts)}

    def _read(self, path: str) -> bytes | None:
        try:
            state = self._current(path)
        except Unreadable:
            return None
        return state.data if state else None
