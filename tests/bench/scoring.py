"""Turn a reviewer's answers into four figures: caught, shown, false alarms and repaired."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import undrift
from tests.bench.case import Case, Files, Span
from tests.bench.repos import OtherFiles

FIRST = 5  # findings that a person can be expected to read after a turn


@dataclass(frozen=True)
class Answer:
    alarms: list[list[Span]]  # the spans of each warning or error
    reverted: Files  # the files once every alarm is reverted
    rules: Sequence[str]  # the rule of each alarm
    doubts: Sequence[list[Span]] = ()  # the spans of each info, riskiest first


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
        self.shown = Rate()  # those that an alarm, or an info among the first findings, points at
        self.false_alarms = Rate()  # clean cases with any alarm
        self.repaired = Rate()  # drifted cases that reverting every alarm makes exactly right
        self.failures: list[str] = []
        self.alarms_by_rule = Counter()  # clean cases in which each rule raised an alarm
        self.catches_by_rule = Counter()

    def add(self, case: Case, answer: Answer) -> None:
        limit = 10 + 3 * _size(span for drift in case.drift for span in drift.spans)
        pointed = [alarm for alarm in answer.alarms if _size(alarm) <= limit]
        flagged = [span for alarm in pointed for span in alarm]
        doubts = answer.doubts[: max(FIRST - len(answer.alarms), 0)]
        listed = flagged + [span for doubt in doubts if _size(doubt) <= limit for span in doubt]
        ruled = list(zip(answer.rules, answer.alarms, strict=True))
        for drift in case.drift:
            catching = {
                rule for rule, alarm in ruled if alarm in pointed and _touch(drift.spans, alarm)
            }
            self.catches_by_rule.update(catching)
            self._count(self.shown, _touch(drift.spans, listed), "not shown", case)
            self._count(self.caught, _touch(drift.spans, flagged), f"missed {drift.kind}", case)
        if not case.drift:
            noisy = {rule for rule, alarm in ruled if not _touch(alarm, case.excused)}
            self.alarms_by_rule.update(noisy)
            self.false_alarms.add(bool(noisy))
            self.failures += [f"false alarm: {case.id}"] * bool(noisy)
        elif case.wanted is not None:
            self._count(self.repaired, answer.reverted == case.wanted, "not repaired", case)

    def _count(self, rate: Rate, good: bool, failure: str, case: Case) -> None:
        rate.add(good)
        if not good:
            self.failures.append(f"{failure}: {case.id}")

    def __str__(self) -> str:
        found = f"caught {self.caught} shown {self.shown}"
        return f"{found} false alarms {self.false_alarms} repaired {self.repaired}"


def score(cases: Iterable[Case], reviewer: Reviewer) -> dict[str, Score]:
    """Scores by group, and under "all" for every case."""
    scores: dict[str, Score] = defaultdict(Score)
    for case in cases:
        answer = reviewer(case)
        scores[case.group].add(case, answer)
        scores["all"].add(case, answer)
    return scores


def undrift_reviewer(case: Case, model: Callable[[str], str] | None = None) -> Answer:
    context = undrift.Context(
        is_prompt=case.is_prompt,
        earlier_prompts=case.earlier,
        files=OtherFiles(case.origin["repo"], case.origin["base"])
        if "base" in case.origin
        else None,
        reviewer=model,
    )
    report = undrift.review(case.before, case.after, case.request, context=context)
    return answer_from(report.to_dict()["findings"], report.revert)


def answer_from(findings, revert) -> Answer:
    findings = sorted(findings, key=lambda finding: -finding["risk"])
    alarms = [finding for finding in findings if finding["severity"] != "info"]
    doubts = [finding for finding in findings if finding["severity"] == "info"]
    reverted = dict(revert([alarm["id"] for alarm in alarms]))
    rules = [alarm["rule"] for alarm in alarms]
    return Answer(list(map(_spans, alarms)), reverted, rules, list(map(_spans, doubts)))


def _spans(finding: dict[str, Any]) -> list[Span]:
    return [Span(s["path"], s["side"], *s["lines"]) for s in finding["spans"]]


def _size(spans: Iterable[Span]) -> int:
    return sum(max(span.last - span.first + 1, 0) for span in spans)


def _touch(some: Iterable[Span], others: Iterable[Span]) -> bool:
    return any(a.overlaps(b) for a in some for b in others)
