"""The engine's entry point: decode, diff, judge, and check the result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from undrift.engine import settings
from undrift.engine.context import Context
from undrift.engine.diff.compare import TextPair, compare
from undrift.engine.judge import files
from undrift.engine.judge.entries import to_entries
from undrift.engine.judge.items import Case, Item, Verdict
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.request import read_request
from undrift.engine.judge.steps import judge
from undrift.engine.report import Entry, Report, Severity, Unchecked
from undrift.engine.surroundings import Surroundings
from undrift.engine.text import Text, decode_pair

MAX_FILE_BYTES = 20_000_000

Files = Mapping[str, bytes]


def review(
    before: Files, after: Files, request: str | None = None, *, context: Context | None = None
) -> Report:
    """Find the changes from `before` to `after` that `request` does not account for.

    Both are mappings of relative path to content, and may include unchanged files.
    """
    _check_arguments(before, after, request)
    inputs = _Inputs(dict(before), dict(after), request, context or Context())
    report = _review(inputs)
    everything = report.revert(entry.id for entry in (*report.findings, *report.explained))
    wrong = [p for p in sorted({*before, *everything}) if before.get(p) != everything.get(p)]
    if wrong:
        # A revert must never be wrong, so such a file is only offered whole.
        inputs.set_aside.update(dict.fromkeys(wrong, "its changes could not be separated safely"))
        report = _review(inputs)
    return report


@dataclass
class _Inputs:
    before: dict[str, bytes]
    after: dict[str, bytes]
    request: str | None
    context: Context
    set_aside: dict[str, str] = field(default_factory=dict)  # files to treat whole, and why


def _check_arguments(before: Files, after: Files, request: str | None) -> None:
    for name, side in (("before", before), ("after", after)):
        if not isinstance(side, Mapping):
            raise TypeError(f"`{name}` must map paths to bytes, not be a {type(side).__name__}")
        for path, data in side.items():
            if not isinstance(path, str) or not isinstance(data, bytes):
                kinds = f"{type(path).__name__} to {type(data).__name__}"
                raise TypeError(f"`{name}` must map str to bytes, but {path!r} maps {kinds}")
    if request is not None and not isinstance(request, str):
        raise TypeError(f"`request` must be a str or None, not {type(request).__name__}")


def _review(inputs: _Inputs) -> Report:
    before, after, context = inputs.before, inputs.after, inputs.context
    touched = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    surroundings, unchecked = _surroundings(inputs, touched)
    ignored = [path for path in touched if _is_ignored(path, surroundings)]
    texts, wholes = _decode(inputs, sorted(set(touched) - set(ignored)))
    pairs = [
        TextPair(
            path, old.content if path in before else None, new.content if path in after else None
        )
        for path, (old, new) in texts.items()
    ]
    case = Case(compare(pairs), read_request(inputs.request, context.earlier_prompts), surroundings)
    judge(case)
    for path, (old, new) in texts.items():
        files.judge_codec(case, path, old.codec, new.codec)
    case.items += files.judge_modes(case)
    case.items += [files.judge_whole(case, p, _fate(inputs, p), why) for p, why in wholes.items()]
    case.items += [files.ignore(path, _fate(inputs, path)) for path in ignored]
    unchecked += [Unchecked(path, reason) for path, reason in wholes.items()]
    unchecked += [
        Unchecked(file.path, f"compared as plain text, because {file.new.limitation}")
        for file in case.diff.files
        if file.new.limitation
    ]
    for item in case.items:
        _apply_severity_setting(item, surroundings.settings)
    entries = sorted(to_entries(case.items), key=_rank)
    return Report(
        findings=tuple(entry for entry in entries if entry.severity),
        explained=tuple(entry for entry in entries if not entry.severity),
        unchecked=tuple(unchecked),
        sizes={path: len(old.content) for path, (old, _) in texts.items()},
        blocks=tuple(case.diff.blocks),
        before=before,
        after=after,
        modes_before=dict(context.modes_before),
        modes_after=dict(context.modes_after),
    )


def _surroundings(inputs: _Inputs, touched: list[str]) -> tuple[Surroundings, list[Unchecked]]:
    """A turn is judged with the settings from before it, so that it cannot excuse itself."""
    context, changed = inputs.context, frozenset(touched)

    def read_before(path: str) -> bytes | None:
        if path in inputs.before or path in changed or context.files is None:
            return inputs.before.get(path)
        return context.files.read(path)

    found = settings.load(context.settings, read_before, [kind.code for kind in Kind])
    untouched = {path: data for path, data in inputs.after.items() if path not in changed}
    problems = [Unchecked(found.path, f"a setting was not applied: {p}") for p in found.problems]
    return Surroundings(found, context, untouched, changed), problems


def _is_ignored(path: str, surroundings: Surroundings) -> bool:
    own = surroundings.settings
    return path != own.path and own.ignored.match(path) and not own.protected.match(path)


def _decode(
    inputs: _Inputs, paths: list[str]
) -> tuple[dict[str, tuple[Text, Text]], dict[str, str]]:
    texts, wholes = {}, {}
    for path in paths:
        old, new = inputs.before.get(path), inputs.after.get(path)
        if path in inputs.set_aside:
            wholes[path] = inputs.set_aside[path]
        elif max(len(old or b""), len(new or b"")) > MAX_FILE_BYTES:
            wholes[path] = f"larger than the {MAX_FILE_BYTES // 1_000_000} MB limit"
        elif pair := decode_pair(old, new):
            texts[path] = pair
        else:
            wholes[path] = "a binary file"
    return texts, wholes


def _fate(inputs: _Inputs, path: str) -> str:
    return (
        "created" if path not in inputs.before else "changed" if path in inputs.after else "deleted"
    )


def _apply_severity_setting(item: Item, own: settings.Settings) -> None:
    level = own.severity.get(item.kind.code)
    if level and item.verdict and item.verdict.is_alarm:
        off = Verdict(None, f"The settings switch `{item.kind.code}` off")
        item.verdict = off if level == "off" else replace(item.verdict, severity=Severity(level))


def _rank(entry: Entry) -> tuple[int, str, int, str]:
    place = next((span for span in entry.spans if span.side == "after"), entry.spans[0])
    severity = list(Severity).index(entry.severity) if entry.severity else 0
    return severity, place.path, place.first_line, entry.id
