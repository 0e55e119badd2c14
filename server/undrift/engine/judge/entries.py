"""Turns decisions into the entries of a report: ids, spans, excerpts and patches."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Range
from undrift.engine.judge import secrets
from undrift.engine.judge.decide import Decision
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal
from undrift.engine.report.integrity import Loss
from undrift.engine.report.model import Entry, Side, Span
from undrift.engine.report.patch import Patch
from undrift.engine.text.decoding import printable
from undrift.engine.text.secrets import masked

_ID_LENGTH = 6
_MAX_EXCERPT_LINES = 40
_MAX_EXCERPT_WIDTH = 400


def to_entries(decisions: Sequence[Decision]) -> list[Entry]:
    proposals = [decision.proposal for decision in decisions]
    ids = _ids(proposals)
    holders = {
        change: name
        for proposal, name in zip(proposals, ids, strict=True)
        for change in (*proposal.changes, *proposal.hidden)
    }
    return [_entry(*pair, holders) for pair in zip(decisions, ids, strict=True)]


def _ids(proposals: Sequence[Proposal]) -> list[str]:
    ids: dict[str, None] = {}
    repeats = Counter[bytes]()
    for seed in map(_fingerprint, proposals):
        while True:
            repeats[seed] += 1
            candidate = hashlib.sha256(b"%d" % repeats[seed] + seed).hexdigest()[:_ID_LENGTH]
            if candidate not in ids:
                break
        ids[candidate] = None
    return list(ids)


def _fingerprint(proposal: Proposal) -> bytes:
    """What changed and in which unit, but not on which line, so edits elsewhere keep the id."""
    first = proposal.changes[0].main if proposal.changes else None
    parts = [
        *(f"{c.new.path}\0{c.old.text}\0{c.new.text}" for c in proposal.substance),
        *(unit.name for unit in (first.units if first else ())),
        *(f"{mark.path}\0{mark.text}" for mark in (*proposal.old_marks, *proposal.new_marks)),
        *(f"{path}\0{facet}" for path, facet in proposal.facets),
    ]
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()


def _entry(decision: Decision, name: str, holders: Mapping[Change, str]) -> Entry:
    proposal = decision.proposal
    shown, followers = proposal.substance, proposal.followers
    olds = [*(c.old for c in shown if c.old.text or c.site), *proposal.old_marks]
    news = [*(c.new for c in shown), *proposal.new_marks]
    spans = (
        *_spans([*olds, *(place for own in followers for place in own.olds)], Side.BEFORE),
        *_spans([*news, *(place for own in followers for place in own.news)], Side.AFTER),
    )
    message, reason, evidence = message_of(decision), decision.reason, proposal.evidence
    if secret := secrets.exposed([*olds, *news]):
        message, evidence = secrets.message(proposal.kind, secret), ()
        reason = _without_words(decision)
    on_line = {change.new for change in shown if change.site}
    new = _excerpt([place for place in news if place.text or place in on_line])
    works = dict.fromkeys(holders[change] for change in proposal.repair.within)
    return Entry(
        id=name,
        kind=proposal.kind.code,
        severity=decision.severity,
        message=safe_to_show(message),
        reason=safe_to_show(reason),
        spans=spans or tuple(_file_spans(proposal)),
        old=_excerpt(olds),
        new=secrets.keys_only(new) if proposal.hides_values else new,
        patch=Patch(proposal.reverts, tuple(proposal.facets), tuple(proposal.repair.edits)),
        undone_with=tuple(work for work in works if work != name),
        losses=tuple(_losses(proposal)) if decision.severity else (),
        rule=proposal.rule,
        risk=decision.risk,
        suggestion=safe_to_show(proposal.suggestion),
        evidence=tuple(map(safe_to_show, evidence)),
    )


def safe_to_show(text: str) -> str:
    return printable(masked(text))


def message_of(decision: Decision) -> str:
    proposal, gone = decision.proposal, "Lost" if decision.severity else "Removed"
    if proposal.message or not proposal.followers:
        return proposal.message or describe(proposal.substance, gone=gone)
    records = grouped(proposal.substance, lambda change: change.site or change)
    more = sum(changes[0].weight for changes in records.values()) - 1
    return f"{describe(next(iter(records.values())), gone=gone)}, and {more:,} more like it"


def _without_words(decision: Decision) -> str:
    """A reason may quote the request or the file, and with them a secret."""
    if not re.search(r'[`"]|\d', decision.reason):
        return decision.reason
    return f"The request {'does not account' if decision.severity else 'accounts'} for it"


def _file_spans(proposal: Proposal) -> Iterable[Span]:
    for path in dict.fromkeys(path for path, _ in proposal.facets):
        yield from (Span(path, side, 1, 1) for side in Side)


def _spans(places: Sequence[Place], side: Side) -> Iterable[Span]:
    """One span for each run of neighbouring lines."""
    for path, in_file in grouped(places, lambda place: place.path).items():
        source, runs = in_file[0].source, list[Range]()
        for core in sorted(place.core for place in in_file):
            if runs and source.line_at(core.start) <= source.line_span(runs[-1]).stop:
                runs[-1] = Range(runs[-1].start, max(core.end, runs[-1].end))
            else:
                runs.append(core)
        for run in runs:
            lines = source.line_span(run)
            width = len(source.lines[lines[-1]].rstrip("\r\n")) if source.lines else 0
            end = min(run.end - source.starts[lines[-1]], width)
            start = run.start - source.starts[lines.start]
            yield Span(
                path,
                side,
                lines.start + 1,
                lines.stop,
                min(start, end) if len(lines) == 1 else start,
                end,
            )


def _excerpt(places: Sequence[Place]) -> str:
    lines: dict[tuple[str, int], str] = {}
    for place in places[: _MAX_EXCERPT_LINES + 1]:
        for number in (
            place.at(place.core).lines[: _MAX_EXCERPT_LINES + 1] if place.source.lines else ()
        ):
            line = place.source.lines[number].rstrip("\r\n")
            if paths.is_secret(place.path):
                line = secrets.keys_only(line)
            column = max(place.core.start - place.source.starts[number], 0)
            lines.setdefault((place.path, number), _clipped(line, column))
    shown = list(lines.values())
    return safe_to_show(
        "\n".join(shown[:_MAX_EXCERPT_LINES] + ["…"] * (len(shown) > _MAX_EXCERPT_LINES))
    )


def _clipped(line: str, column: int) -> str:
    if len(line) <= _MAX_EXCERPT_WIDTH:
        return line
    start = max(column - _MAX_EXCERPT_WIDTH // 4, 0)
    end = start + _MAX_EXCERPT_WIDTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _losses(proposal: Proposal) -> Iterable[Loss]:
    """A changed token corrupts itself. Moved text is intact, and added text takes nothing away."""
    changes = (c for c in proposal.changes if c.op in (Op.DELETE, Op.UPDATE))
    harmed = [(c.old, c.op is Op.DELETE) for c in changes for _ in range(c.weight)]
    is_loss = not any(mark.text.strip("\n") for mark in proposal.new_marks)
    harmed += [(mark, is_loss) for mark in proposal.old_marks]
    for path, parts in grouped(harmed, lambda part: part[0].path).items():
        deleted = sum(place.range.size for place, is_deleted in parts if is_deleted)
        yield Loss(path, deleted, sum(place.range.size for place, _ in parts) - deleted)
