"""The one time in a review that the reviewer is asked, however often the judge has to run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    paths: tuple[str, ...]  # the changed files that it shows


class Reply(NamedTuple):
    paths: tuple[str, ...]
    text: str = ""
    failure: str = ""  # why there is no text


class Consultation:
    def __init__(self) -> None:
        self._replies: list[Reply] | None = None

    def replies(self, reviewer: Callable[[str], str], questions: Iterable[Question]) -> list[Reply]:
        """Later calls get the replies to the first call's questions."""
        if self._replies is None:
            self._replies = [_ask(reviewer, question) for question in questions]
        return self._replies

    def discard(self) -> bool:
        """Go on without the answers, in case they caused a fault. False if there are none."""
        if not self._replies or all(reply.failure for reply in self._replies):
            return False
        failure = "its answer could not be applied"
        self._replies = [Reply(reply.paths, failure=failure) for reply in self._replies]
        return True


def _ask(reviewer: Callable[[str], str], question: Question) -> Reply:
    try:
        text: object = reviewer(question.text)
    except Exception as error:
        return Reply(question.paths, failure=str(error).strip() or type(error).__name__)
    if not isinstance(text, str):
        return Reply(question.paths, failure="its answer is not text")
    return Reply(question.paths, text)
