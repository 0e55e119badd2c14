"""The parts of the page that show one step: its requests, checks and findings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel

from undrift.engine.report.integrity import Tally, percent
from undrift.engine.report.model import Entry, Severity, Unchecked
from undrift.engine.text.secrets import masked
from undrift.reporting import wording
from undrift.reporting.markup import Content, Markup, tag
from undrift.reporting.model import History, Request, Step
from undrift.reporting.plain import count
from undrift.reporting.plot import anchor
from undrift.reporting.wording import Status, Tone
from undrift.workspace.views import CheckState, CheckView

# A longer request, such as a pasted log, is folded so that it does not bury the findings.
REQUEST_LENGTH, REQUEST_LINES = 600, 8
GIST_LENGTH = 160  # two lines

_TONES = {
    Severity.ERROR: Tone.BAD,
    Severity.WARNING: Tone.WARN,
    Severity.INFO: Tone.NOTE,
    None: Tone.GOOD,
}
_TOKEN = re.compile(r"\d+(?:\.\d+)+|\w+|.", re.DOTALL)


def step_card(history: History, step: Step) -> Markup:
    name, value = wording.figure_names(history)[0], wording.figures(history, step)[0]
    head = tag(
        "header",
        tag("h3", wording.title(history, step)),
        badges(wording.statuses(step)),
        None if step.running is None else tag("p.score", f"{name} ", tag("strong", value)),
    )
    notes = [*step.notes, *["The files were put back as they were before it."] * step.is_rewound]
    return tag(
        "section.card.step.is-critical" if step.is_critical else "section.card.step",
        head,
        (_request(request, is_named=len(step.requests) > 1) for request in step.requests),
        (tag("p.notice", note) for note in notes),
        map(_check, wording.unsettled_checks(step)),
        (_entry(history, step, entry, _status(entry)) for entry in step.findings),
        unchecked_list(step.unchecked),
        tag("div.folds", _folds(history, step)),
        id=anchor(step),
        tabindex=-1,
    )


def badges(statuses: Iterable[Status]) -> Markup:
    return tag("ul.badges", (tag(f"li.badge.{tone}", text) for text, tone in statuses))


def unchecked_list(files: Sequence[Unchecked]) -> Iterator[Markup]:
    for file in files:
        badge = tag("span.badge.warn", "not checked")
        yield tag("p", badge, " ", tag("code", file.path), f": {file.reason}")


def table(kind: str, names: Sequence[str], rows: Iterable[Content]) -> Markup:
    head = tag("tr", (tag("th", name, scope="col") for name in names))
    return tag(f"table.{kind}", tag("thead", head), tag("tbody", (tag("tr", row) for row in rows)))


def file_table(files: Iterable[tuple[str, Tally]]) -> Markup:
    rows = (
        (
            tag("th", tag("code", path), scope="row"),
            (tag("td", figure) for figure in (percent(tally.integrity), *wording.shares(tally))),
            tag("td", meter(tally)),
        )
        for path, tally in files
    )
    return table("files", ["File", "Intact", "Deleted", "Corrupted", "Loss"], rows)


def meter(tally: Tally) -> Markup:
    """A bar of the whole content, with what was lost at its right end."""
    deleted, corrupted = (
        100 * part / max(tally.size, 1) for part in (tally.deleted, tally.corrupted)
    )
    intact = 100 - deleted - corrupted
    parts = (
        ("intact", 0, intact),
        ("deleted", intact, deleted),
        ("corrupted", 100 - corrupted, corrupted),
    )
    bars = (
        tag(f"rect.{kind}", x=f"{start:.2f}%", width=f"{width:.2f}%", height="100%")
        for kind, start, width in parts
        if width > 0
    )
    return tag("svg.meter", bars, aria_hidden="true")


def fold(summary: Content, *content: Content) -> Markup:
    return tag("details", tag("summary", summary), content)


def _folds(history: History, step: Step) -> Iterator[Markup]:
    if step.archived:
        yield fold(
            count(len(step.archived), "archived finding"),
            tag("p.hint", "You committed these, or left them for a week."),
            (
                _entry(history, step, entry, Status("archived", Tone.NOTE))
                for entry in step.archived
            ),
        )
    if step.explained:
        entries = (_entry(history, step, entry, _status(entry)) for entry in step.explained)
        yield fold(count(len(step.explained), "explained change"), entries)
    if passed := [check for check in step.checks if check.state == CheckState.PASSED]:
        yield fold(f"{count(len(passed), 'check')} passed", map(_check, passed))
    if step.tally and step.files:
        yield fold(count(len(step.files), "file"), file_table(step.files.items()))
    if history.link:
        if step.files and not step.is_rewound:
            address = history.link("rewind", {"turn": step.extra["id"]})
            yield tag("p.hint", tag("a.action", "Go back to before this turn", href=address))
    elif history.can_revert and step.is_critical and not step.is_rewound:
        command = tag("code.command", f"undrift rewind {step.number}")
        yield tag("p.hint", f"To go back to before this {history.terms.step}: ", command)


def _request(request: Request, *, is_named: bool) -> Markup:
    text = (request.text or "").replace("\r\n", "\n").strip()
    body = tag("p.said", text, dir="auto") if text else tag("p.hint", wording.UNKNOWN_REQUEST)
    if len(text) > REQUEST_LENGTH or text.count("\n") >= REQUEST_LINES:
        body = fold(wording.gist([request], GIST_LENGTH), body)
    return tag("div.request", tag("p.label" if is_named else "p.spoken", request.label), body)


def _check(check: CheckView) -> Markup:
    text, tone = wording.check_status(check)
    outcome = tag(f"span.badge.{tone}", "check"), " ", tag("strong", check.name), ": "
    places = map(wording.failure_place, check.failures)
    failures = [
        tag("li", (tag("code", place), " ") if place else None, failure.message)
        for place, failure in zip(places, check.failures, strict=True)
    ]
    return tag(
        "div.check",
        tag("header", tag("p", outcome, _message(text)), tag("p.place", masked(check.command))),
        tag("ul.failures", failures) if failures else None,
    )


def _status(entry: Entry) -> Status:
    return Status(wording.label(entry), _TONES[entry.severity])


def _entry(history: History, step: Step, entry: Entry, status: Status) -> Markup:
    remedy: Content = None
    place: Content = wording.place(entry)
    if link := history.link:
        subject = {"turn": step.extra["id"], "id": entry.id}
        place = tag("a", place, href=link("open", subject))
        first = ("Revert", "revert") if entry.revertible else ("Copy a prompt to mend it", "mend")
        actions = first, ("Keep", "keep")
        remedy = tag("p", (tag("a.action", text, href=link(do, subject)) for text, do in actions))
    elif history.can_revert and entry.severity:
        command = "To take it back: ", tag("code.command", f"undrift revert {entry.id}")
        manual = "Finding ", tag("code", entry.id), " cannot be reverted automatically."
        remedy = tag("p", command if entry.revertible else manual)
    return tag(
        "article.entry",
        tag("h4", tag(f"span.badge.{status.tone}", status.text), " ", _message(entry.message)),
        tag("p.place", place),
        _comparison(entry.old, entry.new) if entry.old or entry.new else None,
        tag("footer", tag("p", _message(entry.reason)), remedy),
    )


def _message(message: str) -> Content:
    parts = wording.quoted_parts(message)
    return [tag("code", part) if is_quoted else part for part, is_quoted in parts]


def _comparison(old: str, new: str) -> Markup:
    before, after = (_TOKEN.findall(text.removesuffix("\n")) for text in (old, new))
    same = [block for block in Indel.opcodes(before, after) if block.tag == "equal"]
    kept_before = {i for block in same for i in range(block.src_start, block.src_end)}
    kept_after = {i for block in same for i in range(block.dest_start, block.dest_end)}
    sides = ("Before", "del", before, kept_before), ("After", "ins", after, kept_after)
    return tag(
        "div.comparison",
        (
            tag(
                f"div.side.{label.lower()}" if tokens else "div.side",
                tag("p.label", label),
                tag("div.text", _marked(tokens, kept, mark))
                if tokens
                else tag("p.hint", "nothing"),
            )
            for label, mark, tokens, kept in sides
        ),
    )


def _marked(tokens: Sequence[str], kept: set[int], mark: str) -> Iterator[Content]:
    def is_changed(index: int) -> bool:
        # A space between two changed words would cut one change into confetti.
        is_between = 0 < index < len(tokens) - 1 and kept.isdisjoint((index - 1, index + 1))
        return index not in kept or (tokens[index] == " " and is_between)

    for has_changed, run in groupby(range(len(tokens)), is_changed):
        text = "".join(tokens[index] for index in run)
        yield tag(mark, text) if has_changed else text
