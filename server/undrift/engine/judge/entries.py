"""Turns judged items into the entries of a report: ids, spans, excerpts and patches."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence

from undrift.engine.diff.model import Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Range
from undrift.engine.judge.describe import describe, describe_changes
from undrift.engine.judge.items import Item, Verdict, grouped
from undrift.engine.judge.secrets import mask_lines, mask_message
from undrift.engine.report.integrity import Loss
from undrift.engine.report.model import Entry, Side, Span
from undrift.engine.report.patch import Patch
from undrift.engine.text.decoding import printable

_ID_LENGTH = 6
_MAX_EXCERPT_LINES = 40
_MAX_EXCERPT_WIDTH = 400


def to_entries(items: Sequence[Item]) -> list[Entry]:
    ids: dict[Item, str] = {}
    taken: set[str] = set()
    repeats: dict[bytes, int] = {}
    for item in items:
        seed = _fingerprint(item)
        while True:
            repeats[seed] = repeats.get(seed, 0) + 1
            candidate = hashlib.sha256(b"%d" % repeats[seed] + seed).hexdigest()[:_ID_LENGTH]
            if candidate not in taken:
                break
        ids[item] = candidate
        taken.add(candidate)
    return [_entry(item, ids) for item in items]


def _fingerprint(item: Item) -> bytes:
    """What changed and in which unit, but not on which line, so edits elsewhere keep the id."""
    first = item.changes[0].main if item.changes else None
    parts = [
        *(f"{c.new.path}\0{c.old.text}\0{c.new.text}" for c in item.substance),
        *(unit.name for unit in (first.units if first else ())),
        *(f"{mark.path}\0{mark.text}" for mark in (*item.old_marks, *item.new_marks)),
        *(f"{path}\0{facet}" for path, facet in item.facets),
    ]
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()


def _entry(item: Item, ids: dict[Item, str]) -> Entry:
    assert item.verdict is not None
    shown = item.substance
    olds = [*(c.old for c in shown if c.old.text or c.site), *item.old_marks]
    news = [*(c.new for c in shown), *item.new_marks]
    spans = (
        *_spans([*olds, *(place for own in item.followers for place in own.olds)], Side.BEFORE),
        *_spans([*news, *(place for own in item.followers for place in own.news)], Side.AFTER),
    )
    message, reason = message_of(item), item.verdict.reason
    if secret := [place for place in (*olds, *news) if paths.is_secret(place.path)]:
        message, reason = mask_message(item.kind, secret), _without_words(item.verdict)
    on_line = {change.new for change in shown if change.site}
    new = _excerpt([place for place in news if place.text or place in on_line])
    return Entry(
        id=ids[item],
        kind=item.kind.code,
        severity=item.verdict.severity,
        message=printable(message),
        reason=printable(reason),
        spans=spans or tuple(_file_spans(item)),
        old=_excerpt(olds),
        new=mask_lines(new) if item.hides_values else new,
        patch=Patch(item.reverts, tuple(item.facets), tuple(item.repairs)),
        undone_with=tuple(dict.fromkeys(ids[work] for work in item.undone_with)),
        losses=tuple(_losses(item)) if item.verdict.severity else (),
    )


def message_of(item: Item) -> str:
    if item.message or not item.followers or not item.changes:
        return describe(item)
    records = grouped(item.substance, lambda change: change.site or change)
    more = sum(changes[0].weight for changes in records.values()) - 1
    return f"{describe_changes(next(iter(records.values())))}, and {more:,} more like it"


def _without_words(verdict: Verdict) -> str:
    """A reason may quote the request or the file, and with them a secret."""
    if not re.search(r'[`"]|\d', verdict.reason):
        return verdict.reason
    return (
        "The request does not account for it" if verdict.severity else "The request accounts for it"
    )


def _file_spans(item: Item) -> Iterable[Span]:
    for path in dict.fromkeys(path for path, _ in item.facets):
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
                line = mask_lines(line)
            column = max(place.core.start - place.source.starts[number], 0)
            lines.setdefault((place.path, number), _clipped(line, column))
    shown = list(lines.values())
    return printable(
        "\n".join(shown[:_MAX_EXCERPT_LINES] + ["…"] * (len(shown) > _MAX_EXCERPT_LINES))
    )


def _clipped(line: str, column: int) -> str:
    if len(line) <= _MAX_EXCERPT_WIDTH:
        return line
    start = max(column - _MAX_EXCERPT_WIDTH // 4, 0)
    end = start + _MAX_EXCERPT_WIDTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _losses(item: Item) -> Iterable[Loss]:
    """A changed token corrupts itself. Moved text is intact, and added text takes nothing away."""
    changes = (c for c in item.changes if c.op in (Op.DELETE, Op.UPDATE))
    harmed = [(c.old, c.op is Op.DELETE) for c in changes for _ in range(c.weight)]
    is_loss = not any(mark.text for mark in item.new_marks)
    harmed += [(mark, is_loss) for mark in item.old_marks]
    for path, parts in grouped(harmed, lambda part: part[0].path).items():
        deleted = sum(place.range.size for place, is_deleted in parts if is_deleted)
        yield Loss(path, deleted, sum(place.range.size for place, _ in parts) - deleted)
