"""Reads the form of an answer. Whether it fits the files is checked later."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_MAX_LENGTH = 1_000_000
_MAX_FINDINGS, _MAX_REPLACEMENTS = 50, 200
_MAX_REASON = 240
_START = re.compile(r'\{\s*"findings"\s*:')
_LINES = re.compile(r"(.+):\s*[ab]?(\d{1,9})(?:\s*-\s*[ab]?(\d{1,9}))?")


class BadAnswerError(ValueError):
    pass


class Lines(NamedTuple):
    path: str
    numbers: range  # from 0


class Replacement(NamedTuple):
    path: str
    old: str
    new: str


class Remark(NamedTuple):
    """One finding, as the reviewer gave it."""

    reason: str
    before: Lines | None
    after: Lines | None
    fix: tuple[Replacement, ...] | None  # empty to undo the lines, and None if it is unusable


def read_answer(text: str) -> list[Remark]:
    """Models wrap JSON in fences and prose, and think aloud first, so the last object counts."""
    starts = [found.start() for found in _START.finditer(text[:_MAX_LENGTH])]
    try:
        findings = json.JSONDecoder(strict=False).raw_decode(text, starts[-1])[0]["findings"]
    except (IndexError, ValueError, RecursionError):
        raise BadAnswerError("its answer is not the JSON that was asked for") from None
    if not isinstance(findings, list) or not all(isinstance(each, dict) for each in findings):
        raise BadAnswerError("its answer holds no list of findings")
    if len(findings) > _MAX_FINDINGS:
        raise BadAnswerError(f"its answer has more than {_MAX_FINDINGS} findings")
    return [_remark(each) for each in findings]


def one_line(text: str) -> str:
    """Text from outside, fit to stand in a message."""
    words = " ".join("".join(c if c.isprintable() else " " for c in text[:2000]).split())
    return words if len(words) <= _MAX_REASON else words[:_MAX_REASON].rpartition(" ")[0] + "…"


def _remark(finding: dict[str, Any]) -> Remark:
    said = finding.get("reason")
    reason = one_line(said).rstrip(".") if isinstance(said, str) else ""
    before, after = _lines(finding.get("before")), _lines(finding.get("after"))
    place = after or before
    fix = _fix(finding.get("fix"), place.path if place else None)
    return Remark(reason or "The reviewer finds that nobody asked for it", before, after, fix)


def _lines(value: object) -> Lines | None:
    found = _LINES.fullmatch(value.strip()[:1000]) if isinstance(value, str) else None
    return Lines(found[1], range(int(found[2]) - 1, int(found[3] or found[2]))) if found else None


def _fix(value: object, path: str | None) -> tuple[Replacement, ...] | None:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return None
    fix = tuple(Replacement(e.get("path", path), e.get("old"), e.get("new")) for e in value)
    is_text = all(isinstance(part, str) for each in fix for part in each)
    return fix if is_text and len(fix) <= _MAX_REPLACEMENTS else None
