"""Loads a turn's edits from the store, for the engine to judge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from undrift.engine.judge.history.files import FileState, State
from undrift.engine.judge.history.turn_diff import TurnDiff, Write
from undrift.engine.report.model import Unchecked
from undrift.workspace.enums import Author
from undrift.workspace.store.contents import Contents
from undrift.workspace.store.edits import Edit
from undrift.workspace.store.turns import Turn
from undrift.workspace.store.version import Version


def diff_of(turn: Turn, edits: Iterable[Edit], contents: Contents) -> TurnDiff:
    def load(version: Version) -> State:
        return FileState(contents.load(version.hash), version.mode) if version.hash else None

    def write(edit: Edit) -> Write:
        is_sure = not (edit.is_outside_tools and turn.reports_tools)
        return Write(load(edit.old), load(edit.new), edit.author == Author.ASSISTANT, is_sure)

    writes, unchecked = {}, []
    for path, runs in _runs(edits).items():
        obstacles = (version.obstacle for edit in runs for version in (edit.old, edit.new))
        if obstacle := next(filter(None, obstacles), None):
            unchecked.append(Unchecked(path, obstacle))
        else:
            writes[path] = list(map(write, runs))
    return TurnDiff(writes, unchecked)


def _runs(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    """Each file's edits that are not the user's. Those that follow on without a break are one."""
    runs: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        if edit.author == Author.USER:
            continue
        earlier = runs[edit.path]
        if earlier and earlier[-1].new == edit.old and _maker(earlier[-1]) == _maker(edit):
            edit = edit._replace(old=earlier.pop().old)
        if edit.old != edit.new:
            earlier.append(edit)
    return {path: found for path, found in runs.items() if found}


def _maker(edit: Edit) -> tuple[Author, bool]:
    return edit.author, edit.is_outside_tools
