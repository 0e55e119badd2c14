"""Has a reviewer read a turn, and works its answers into the turn's verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from undrift.engine.judge.reviewer.answer import BadAnswerError, one_line, read_answer
from undrift.engine.report.amending import apart_from
from undrift.engine.report.model import NOT_REVIEWED, Entry, Report
from undrift.engine.text.decoding import printable
from undrift.workspace.enums import Review, ReviewState
from undrift.workspace.errors import Refused, ReviewerError, WorkspaceError
from undrift.workspace.findings.answers import Ask
from undrift.workspace.findings.verdicts import Verdict, Verdicts
from undrift.workspace.store.database import Store
from undrift.workspace.store.entries import Entries
from undrift.workspace.store.reviews import AGAIN, NO_TURN, Reviews


class Questions(NamedTuple):
    texts: list[str]
    why_none: str


def questions_of(judge: Callable[[Ask], Report]) -> Questions:
    """What a review would ask. Nothing is sent."""
    texts = []

    def collect(question: str) -> str:
        texts.append(question)
        raise LookupError("not asked")

    why_none = _first_gap(judge(collect)) or "the rules have settled every change"
    return Questions(texts, why_none)


def usable(answer: str) -> str:
    """Raises `ReviewerError` unless it has the form that was asked for."""
    try:
        read_answer(answer)
    except BadAnswerError as error:
        raise ReviewerError(str(error), "Try again, or choose a stronger model.") from error
    return printable(answer)


class Reviewing:
    def __init__(self, store: Store, verdicts: Verdicts) -> None:
        self._store, self._verdicts, self._reviews = store, verdicts, Reviews(store)

    def questions(self, turn: int) -> Questions:
        return questions_of(lambda ask: self._verdicts.reviewed_by(turn, ask))

    def run(self, turn: int, ask: Ask, seconds: float) -> None:
        """Carry out a review that has begun. `seconds` is the longest that `ask` may take."""
        if not (begun := self._reviews.by_turn().get(turn)):
            return
        edition, is_news = self._verdict(turn).turn.edition, True
        outcome = Review(ReviewState.FAILED, begun.reviewer, "it was interrupted", AGAIN)
        try:
            result = self._consult(turn, ask, seconds, begun)
            earlier = self._verdict(turn)
            if earlier.turn.edition == edition and self._reviews.has_answers(turn):
                self._reviews.outdate_turn(turn)
                edition += 1
                self._carry_decisions(earlier)
            report = self._verdict(turn).report
            is_news = result.state == ReviewState.FAILED or any(map(is_reviewers, report.findings))
            is_partial = result.state == ReviewState.DONE and _first_gap(report)
            outcome = (
                result._replace(note="some files are listed as not reviewed")
                if is_partial
                else result
            )
        except WorkspaceError as error:
            outcome = outcome._replace(note=str(error))
        finally:
            self._reviews.end(turn, edition, outcome, is_news=is_news)

    def remembering(self, ask: Ask, turn: int = NO_TURN) -> Ask:
        """`ask`, for questions that have no usable answer in the store yet."""

        def ask_once(question: str) -> str:
            answer = self._reviews.answer(turn, question)
            if answer is None:
                answer = usable(ask(question))
                self._reviews.save_answer(turn, question, answer)
            return answer

        return ask_once

    def recalled(self, question: str) -> str:
        """The stored answer to a question about a git revision. It asks nobody."""
        if (answer := self._reviews.answer(NO_TURN, question)) is None:
            raise ReviewerError("the files have changed since it answered", "Ask it again.")
        return answer

    def _consult(self, turn: int, ask: Ask, seconds: float, begun: Review) -> Review:
        questions, why_none = self.questions(turn)
        if not questions:
            return begun._replace(state=ReviewState.SKIPPED, note=why_none)
        try:
            for question in questions:
                self._reviews.extend(turn, seconds)
                self.remembering(ask, turn)(question)
        except ReviewerError as error:
            return Review(ReviewState.FAILED, begun.reviewer, one_line(str(error)), error.remedy)
        return begun._replace(state=ReviewState.DONE)

    def _verdict(self, turn: int) -> Verdict:
        verdict = next((each for each in self._verdicts.all() if each.turn.id == turn), None)
        if verdict is None:
            raise Refused(f"this session has no turn {turn}")
        return verdict

    def _carry_decisions(self, earlier: Verdict) -> None:
        """The reviewer may cut the changes differently, but a keep or revert made so far stands."""
        now, entries = self._verdict(earlier.turn.id), Entries(self._store)
        old = _entries(earlier.report)
        # `now` has the decisions on the old entries too, up to this moment.
        kept = [entry for entry in old if entry.id in now.kept]
        known = {entry.id for entry in old}
        fresh = [entry for entry in now.report.findings if entry.id not in known]
        undecided = apart_from(kept, fresh)
        with self._store.writing():
            entries.change((now.names[e.id] for e in fresh if e not in undecided), kept=True)
            for gone in (entry for entry in old if entry.id in now.reverted):
                parts = _parts_of(gone, (e for e in _entries(now.report) if e.id not in known))
                entries.change(
                    (now.names[part.id] for part in parts),
                    reverted_at=now.reverted[gone.id],
                    rewound=gone.id in now.rewound,
                )
            self._store.announce()


def is_reviewers(entry: Entry) -> bool:
    return entry.is_alarm and entry.rule == "reviewer"


def _first_gap(report: Report) -> str:
    """Why some file was not reviewed. Empty if all were."""
    reasons = (gap.reason.partition(f"{NOT_REVIEWED}: ")[2] for gap in report.unchecked)
    return next(filter(None, reasons), "")


def _entries(report: Report) -> tuple[Entry, ...]:
    return (*report.findings, *report.explained)


def _parts_of(whole: Entry, entries: Iterable[Entry]) -> list[Entry]:
    edits = set(whole.patch.edits)
    return [entry for entry in entries if entry.patch.edits and edits.issuperset(entry.patch.edits)]
