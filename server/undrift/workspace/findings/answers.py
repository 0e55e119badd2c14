"""Gives the engine a reviewer's stored answers, so that judging a turn never waits for a model."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from undrift.engine.context import Context
from undrift.engine.report.model import NOT_REVIEWED, Report
from undrift.workspace.checks import configured
from undrift.workspace.enums import ReviewState
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store.reviews import Reviews
from undrift.workspace.system import location

Ask = Callable[[str], str]  # from a question to its answer. It raises `ReviewerError`


def asking_context(context: Context, folder: Path, reviewer: Ask | None) -> Context:
    """The engine heeds the settings from before the edit. Those of now can withhold more.

    The review's paths start in `folder`, which may lie inside a workspace.
    """
    if reviewer is None:
        return context
    root = folder = location.real_path(folder)
    with suppress(WorkspaceError):
        root = location.find_root(folder)
    now = configured.now(root)

    def withholds(path: str) -> bool:
        inside = (folder / path).relative_to(root).as_posix()
        return not now.allows_reviewer or now.unreviewed.match(inside)

    return replace(context, reviewer=reviewer, withholds=withholds)


def with_stored_answers(
    judge: Callable[[Context], Report], context: Context, root: Path, reviews: Reviews, turn: int
) -> Report:
    if not reviews.has_answers(turn):
        return judge(context)
    used = []

    def reviewer(question: str) -> str:
        answer = reviews.answer(turn, question)
        if answer is None:
            raise LookupError("the reviewer has not answered for it")
        used.append(answer)
        return answer

    report = judge(asking_context(context, root, reviewer))
    review = reviews.by_turn().get(turn)
    if used or (review and review.state in (ReviewState.RUNNING, ReviewState.DONE)):
        return report
    # The answers are of an earlier edition, and this one is simply not reviewed.
    gaps = (gap for gap in report.unchecked if not gap.reason.startswith(NOT_REVIEWED))
    return replace(report, unchecked=tuple(gaps))
