"""The part of a session that the next commit would hold."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from undrift.engine.formats.paths import is_office
from undrift.engine.report.model import Entry, Side
from undrift.workspace.system import git
from undrift.workspace.views import SessionView


def part_of(view: SessionView, root: Path) -> SessionView:
    paths = git.staged(root).keys()
    stashed = _made_by_stashing(view, root)

    def chosen(entries: Iterable[Entry]) -> tuple[Entry, ...]:
        staged = (entry for entry in entries if any(span.path in paths for span in entry.spans))
        return tuple(entry for entry in staged if entry.id not in stashed)

    summary = replace(
        view.summary,
        findings=chosen(view.findings),
        explained=chosen(view.summary.explained),
        unchecked=tuple(file for file in view.unchecked if file.path in paths),
    )
    turns = (
        replace(turn, findings=chosen(turn.findings), explained=chosen(turn.explained), archived=())
        for turn in view.turns
    )
    return replace(view, turns=tuple(turns), summary=summary)


def _made_by_stashing(view: SessionView, root: Path) -> set[str]:
    """pre-commit takes unstaged edits out of the files while its hooks run.

    In an open turn that looks like the assistant's doing, but it is on no line of the commit.
    """
    if not (os.environ.get("PRE_COMMIT") and view.open_turn):
        return set()
    hunks = cache(partial(git.staged_lines, root))
    return {
        entry.id
        for entry in view.open_turn.findings
        if entry.patch.edits
        and not any(map(is_office, entry.patch.paths))  # in which git sees no lines
        and not any(
            lines.start <= span.last_line and span.first_line < lines.stop
            for span in entry.spans
            if span.side is Side.AFTER
            for lines in hunks(span.path)
        )
    }
