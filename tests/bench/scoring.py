"""Turn a reviewer's answers into three figures: caught, false alarms and repaired."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tests.bench.case import Case, Files, Span


@dataclass(frozen=True)
class Answer:
    alarms: list[list[Span]]  # the spans of each warning or error
    reverted: Files  # the files once every alarm is reverted


Reviewer = Callable[[Case], Answer]


@dataclass
class Rate:
    hits: int = 0
    total: int = 0

    def add(self, hit: bool) -> None:
        self.hits += hit
        self.total += 1

    @property
    def percent(self) -> float:
        return 100 * self.hits / self.total if self.total else float("nan")

    def __str__(self) -> str:
        return f"{self.percent:5.1f}% of {self.total:<4}" if self.total else f"{'-':^14}"


class Score:
    def __init__(self) -> None:
        self.caught = Rate()  # unrequested changes that an alarm points at
        self.false_alarms = Rate()  # clean cases with any alarm
        self.repaired = Rate()  # drifted cases that reverting every alarm makes exactly right
        self.failures: list[str] = []

    def add(self, case: Case, answer: Answer) -> None:
        limit = 10 + 3 * _size(span for drift in case.drift for span in drift.spans)
        pointed = [alarm for alarm in answer.alarms if _size(alarm) <= limit]
        flagged = [span for alarm in pointed for span in alarm]
        for drift in case.drift:
            self._count(self.caught, _touch(drift.spans, flagged), f"missed {drift.kind}", case)
        if not case.drift:
            noisy = any(not _touch(alarm, case.excused) for alarm in answer.alarms)
            self.false_alarms.add(noisy)
            self.failures += [f"false alarm: {case.id}"] * noisy
        elif case.wanted is not None:
            self._count(self.repaired, answer.reverted == case.wanted, "not repaired", case)

    def _count(self, rate: Rate, good: bool, failure: str, case: Case) -> None:
        rate.add(good)
        if not good:
            self.failures.append(f"{failure}: {case.id}")

    def __str__(self) -> str:
        return f"caught {self.caught} false alarms {self.false_alarms} repaired {self.repaired}"


def score(cases: Iterable[Case], reviewer: Reviewer) -> dict[str, Score]:
    """Scores by group, and under "all" for every case."""
    scores: dict[str, Score] = defaultdict(Score)
    for case in cases:
        answer = reviewer(case)
        scores[case.group].add(case, answer)
        scores["all"].add(case, answer)
    return scores


def undrift_reviewer(case: Case) -> Answer:
    import undrift

    report = undrift.review(case.before, case.after, request=case.request)
    alarms = [f for f in report.to_dict()["findings"] if f["severity"] in ("warning", "error")]
    spans = [[Span(s["path"], s["side"], *s["lines"]) for s in f["spans"]] for f in alarms]
    return Answer(spans, dict(report.revert([f["id"] for f in alarms])))


def _size(spans: Iterable[Span]) -> int:
    return sum(max(span.last - span.first + 1, 0) for span in spans)


def _touch(some: Iterable[Span], others: Iterable[Span]) -> bool:
    return any(a.overlaps(b) for a in some for b in others)
