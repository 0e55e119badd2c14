"""The result of a review, and its public JSON form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from undrift.engine.report.integrity import Loss, Tally, by_file, rounded, total
from undrift.engine.report.patch import Block, Facet, Patch, apply

SCHEMA = 1
# For reports that were stored before entries named their rule.
UNKNOWN_RULE = "unknown"
# How the reason starts for a file that the reviewer gave no usable verdict on.
NOT_REVIEWED = "not reviewed"


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Side(StrEnum):
    BEFORE = "before"
    AFTER = "after"


@dataclass(frozen=True, slots=True)
class Span:
    """Lines are 1-based and inclusive. Columns count code points from 0, and the end is exclusive.

    Where text was deleted, the after-side span is empty and lies where the text would return.
    """

    path: str
    side: Side
    first_line: int
    last_line: int
    start_column: int = 0
    end_column: int = 0


@dataclass(frozen=True)
class Entry:
    """A finding, or (with no severity) changes that the request explains."""

    id: str
    kind: str
    severity: Severity | None
    message: str
    reason: str
    spans: tuple[Span, ...]
    old: str  # excerpts for display, with secrets masked
    new: str
    patch: Patch
    undone_with: tuple[str, ...] = ()  # entries whose revert makes this one's repairs pointless
    losses: tuple[Loss, ...] = ()
    rule: str = UNKNOWN_RULE
    risk: float = 0.0  # from 0 to 1: how much the change can do, if it is unwanted
    evidence: tuple[str, ...] = ()  # what the rule went by, for `undrift why`
    suggestion: str = ""  # the fixed lines, if the revert writes words that neither version has

    @property
    def is_alarm(self) -> bool:
        return self.severity in (Severity.ERROR, Severity.WARNING)

    @property
    def revertible(self) -> bool:
        return bool(self.patch.paths)

    def to_dict(self) -> dict[str, Any]:
        verdict = (
            {"severity": self.severity.value, "risk": self.risk, "revertible": self.revertible}
            if self.severity
            else {}
        )
        return {
            "id": self.id,
            "kind": self.kind,
            "rule": self.rule,
            **verdict,
            "message": self.message,
            "reason": self.reason,
            "spans": [
                {"path": s.path, "side": s.side.value, "lines": [s.first_line, s.last_line]}
                for s in self.spans
            ],
            "before": self.old,
            "after": self.new,
            **({"suggestion": self.suggestion} if self.suggestion else {}),
        }


def urgency(entry: Entry) -> float:
    """A sort key that keeps alarms as they stand, and then puts the riskiest to review first."""
    return -1 if entry.is_alarm else -entry.risk


@dataclass(frozen=True)
class Unchecked:
    path: str
    reason: str


@dataclass(frozen=True)
class Report:
    """What `review` found. Only `to_dict`, `revert` and `revert_modes` are public."""

    findings: tuple[Entry, ...]
    explained: tuple[Entry, ...]
    unchecked: tuple[Unchecked, ...]
    sizes: Mapping[str, int]  # characters of original content in each touched file
    blocks: tuple[Block, ...] = field(repr=False)
    before: Mapping[str, bytes] = field(repr=False)
    after: Mapping[str, bytes] = field(repr=False)
    modes_before: Mapping[str, int] = field(repr=False)
    modes_after: Mapping[str, int] = field(repr=False)
    reading: tuple[str, ...] = ()  # how the request was read, for `undrift why`

    @property
    def files(self) -> dict[str, Tally]:
        """What the warnings and errors took from each touched file."""
        alarms = (entry for entry in self.findings if entry.is_alarm)
        return by_file(self.sizes, (loss for entry in alarms for loss in entry.losses))

    @property
    def tally(self) -> Tally:
        return total(self.files.values())

    @property
    def integrity(self) -> float:
        return self.tally.integrity

    def to_dict(self) -> dict[str, Any]:
        """The report as JSON data."""
        return {
            "schema": SCHEMA,
            "findings": [entry.to_dict() for entry in self.findings],
            "explained": [entry.to_dict() for entry in self.explained],
            "unchecked": [{"path": file.path, "reason": file.reason} for file in self.unchecked],
            "integrity": rounded(self.integrity),
        }

    def revert(self, ids: Iterable[str]) -> dict[str, bytes]:
        """All files of `after`, with these entries undone."""
        return apply(self._patches(ids), self.blocks, self.before, self.after)

    def revert_modes(self, ids: Iterable[str]) -> dict[str, int]:
        """The file modes that go with `revert(ids)`, for the files whose mode the context gave."""
        facets = (facet for patch in self._patches(ids) for facet in patch.facets)
        restored = {path: self.modes_before[path] for path, f in facets if f == Facet.MODE}
        return {**self.modes_before, **self.modes_after, **restored}

    def _patches(self, ids: Iterable[str]) -> list[Patch]:
        if isinstance(ids, str):
            raise TypeError("ids must be a collection of ids, not one string")
        chosen = set(ids)
        entries = [entry for entry in (*self.findings, *self.explained) if entry.id in chosen]
        if unknown := chosen - {entry.id for entry in entries}:
            raise ValueError(f"this report has no entry {', '.join(sorted(map(str, unknown)))}")
        return [
            entry.patch
            if chosen.isdisjoint(entry.undone_with)
            else replace(entry.patch, repairs=())
            for entry in entries
        ]
