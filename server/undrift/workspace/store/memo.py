"""Answers that took a merge or a review, kept in the store for the next process.

A question names all that its answer rests on, so no answer is ever out of date. Answers hold only
numbers and ids, and those that are no longer asked for make way for new ones.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from undrift import __version__
from undrift.engine.judge.history.files import mark_of
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store.database import Store

# Beside the answers in use, as many again stay, and this many: the next turn begins where they end.
SPARE_ANSWERS = 200

_KEY = "memo"


class Memo:
    """Answers are JSON data, and must not be changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored: str | None = None
        self._answers: dict[str, Any] = {}  # the last used come last
        self._used: set[str] = set()
        self._has_news = False

    def load(self) -> None:
        """Take in what other processes have worked out."""
        stored = self._store.get(_KEY)
        if stored and stored != self._stored:
            with suppress(ValueError, TypeError):
                self._answers = self._answers | json.loads(stored)
        self._stored = stored

    def trim(self) -> None:
        """Call this once all of the session's questions have been asked."""
        room, self._used = 2 * len(self._used) + SPARE_ANSWERS, set()
        if len(self._answers) > room:
            self._answers = dict(list(self._answers.copy().items())[-room:])

    def save(self) -> None:
        if self._has_news:
            self._has_news, text = False, json.dumps(self._answers.copy(), separators=(",", ":"))
            # A full disk must not hide the findings.
            with suppress(WorkspaceError), self._store.writing():
                self._store.set(_KEY, text)
                self._stored = text

    def answer(self, question: object, work: Callable[[], Any]) -> Any:
        name = _name(question)
        known = self._answers.get(name)
        return self._note(name, work() if known is None else known, is_news=known is None)

    def gather(
        self, question: object, marks: Sequence[int], work: Callable[[int], list[Any]]
    ) -> list[Any]:
        """All that `work` finds at each index of `marks`. Each mark stands for what is there.

        Turns are added at the end and only the last one often changes, so work goes on from there.
        """
        if not marks:
            return []
        name = _name(question)
        stages = self._answers.get(name, [])
        valid = (stage for stage in reversed(stages) if stage[1] == hash(tuple(marks[: stage[0]])))
        done, _, found = next(valid, (0, 0, []))
        is_news = done < len(marks)
        if is_news:
            for index in range(done, len(marks) - 1):
                found = found + work(index)
            stages = [[len(marks) - 1, hash(tuple(marks[:-1])), found]]
            found = found + work(len(marks) - 1)
            stages.append([len(marks), hash(tuple(marks)), found])
        self._note(name, stages, is_news=is_news)
        return list(found)

    def _note(self, name: str, answer: Any, *, is_news: bool) -> Any:
        self._answers.pop(name, None)
        self._answers[name] = answer
        self._used.add(name)
        self._has_news |= is_news
        return answer


def _name(question: object) -> str:
    return f"{mark_of(__version__, question):x}"
