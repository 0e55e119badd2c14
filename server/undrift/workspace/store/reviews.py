"""How each turn's review by a model stands, and the answers so far. Hooks load this."""

from __future__ import annotations

import time
from hashlib import sha256

from undrift.workspace.enums import Author, Review, ReviewState
from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import Turns

# After a pause, a backlog of turns must not use up the user's quota.
MAX_DUE = 3
# Beyond the time for a question: for a process to start, and to judge the turn.
SLACK_SECONDS = 60
# In place of a turn's id, for a comparison with a git revision.
NO_TURN = 0
AGAIN = "Run `undrift review` to try again."
_POLL_SECONDS = 0.1


class Reviews:
    """A review is of one edition of a turn. Once the turn changes, it has none."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def by_turn(self) -> dict[int, Review]:
        sql = """SELECT turn, expires_at, state, reviewer, note, remedy FROM reviews
            JOIN turns ON turns.id = turn AND turns.edition = reviews.edition"""
        found = {}
        for turn, expires_at, state, reviewer, note, remedy in self._store.rows(sql):
            if state == ReviewState.RUNNING and expires_at < time.time():
                state, note, remedy = ReviewState.FAILED, "it was interrupted", AGAIN
            found[turn] = Review(ReviewState(state), reviewer, note or "", remedy)
        return found

    def due(self, since: float) -> list[int]:
        """The latest turns that ended after this time with work to review, and have no review."""
        sql = """SELECT id FROM turns WHERE ends_at BETWEEN ? AND ? AND NOT is_pending
            AND request IS NOT NULL AND session = (SELECT max(session) FROM turns)
            AND EXISTS (SELECT 1 FROM edits WHERE turn = turns.id AND author != ?)
            ORDER BY id DESC LIMIT ?"""
        latest = [row[0] for row in self._store.rows(sql, since, time.time(), Author.USER, MAX_DUE)]
        known = self.by_turn() if latest else {}
        return [turn for turn in reversed(latest) if turn not in known]

    def begin_due(self, since: float, reviewer: str) -> list[int]:
        """Begin the reviews that are due. Of several processes, one gets each."""
        if not self.due(since):  # without the lock
            return []
        with self._store.writing():
            return [turn for turn in self.due(since) if self.begin(turn, reviewer)]

    def begin(self, turn: int, reviewer: str) -> bool:
        """False if one is running already."""
        with self._store.writing():
            if self.is_running(turn):
                return False
            self._store.rows(
                "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, '', '', ?, 0)",
                *(turn, Turns(self._store).get(turn).edition, ReviewState.RUNNING, reviewer),
                time.time() + SLACK_SECONDS,
            )
            self._store.announce()
        return True

    def extend(self, turn: int, seconds: float) -> None:
        """A review that outlives its time counts as interrupted, since its process may be dead."""
        until = time.time() + seconds + SLACK_SECONDS
        with self._store.writing():
            self._store.rows("UPDATE reviews SET expires_at = ? WHERE turn = ?", until, turn)

    def outdate_turn(self, turn: int) -> None:
        """Have the turn judged again, with the answers. Its review stays its own."""
        with self._store.writing():
            Turns(self._store).outdate(turn)
            self._store.rows("UPDATE reviews SET edition = edition + 1 WHERE turn = ?", turn)

    def end(self, turn: int, edition: int, review: Review, *, is_news: bool) -> None:
        """Nothing happens if a later edition's review has begun."""
        with self._store.writing():
            self._store.rows(
                """UPDATE reviews SET state = ?, reviewer = ?, note = ?, remedy = ?, is_news = ?
                WHERE turn = ? AND edition = ?""",
                *(*review, is_news, turn, edition),
            )
            self._store.announce()

    def is_running(self, turn: int | None = None) -> bool:
        running = [t for t, each in self.by_turn().items() if each.state == ReviewState.RUNNING]
        return bool(running) if turn is None else turn in running

    def wait(self, turn: int | None = None, seconds: float = float("inf")) -> None:
        """For this turn's review, or for all."""
        deadline = time.monotonic() + seconds
        while self.is_running(turn) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def take_news(self, turn: int | None = None) -> list[int]:
        """The turns whose review has a result that the user has not been told. Tell them."""
        clause = "WHERE is_news AND turn = coalesce(?, turn)"
        if not self._store.rows(f"SELECT 1 FROM reviews {clause}", turn):  # without the lock
            return []
        with self._store.writing():
            rows = self._store.rows(f"SELECT turn FROM reviews {clause}", turn)
            self._store.rows(f"UPDATE reviews SET is_news = 0 {clause}", turn)
        return [row[0] for row in rows]

    # Answers

    def has_answers(self, turn: int) -> bool:
        return bool(self._store.value("SELECT 1 FROM answers WHERE turn = ?", turn))

    def answer(self, turn: int, question: str) -> str | None:
        sql = "SELECT text FROM answers WHERE turn = ? AND question = ?"
        text: str | None = self._store.value(sql, turn, _digest(question))
        return text

    def save_answer(self, turn: int, question: str, text: str) -> None:
        with self._store.writing():
            sql = "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)"
            self._store.rows(sql, turn, _digest(question), time.time(), text)

    def forget_answers(self, turn: int) -> None:
        with self._store.writing():
            self._store.rows("DELETE FROM answers WHERE turn = ?", turn)


def _digest(question: str) -> str:
    return sha256(question.encode()).hexdigest()[:32]
