"""A history as one self-contained HTML page. It has no script, and loads nothing."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from undrift import __version__
from undrift.reporting import cards, plot, wording
from undrift.reporting.markup import Content, Markup, tag
from undrift.reporting.model import History
from undrift.reporting.plain import count

GIST_LENGTH = 100  # two lines of a table cell
# A longer table is folded, so that the findings stay within reach.
OPEN_ROWS = 20


def to_html(history: History) -> str:
    header = tag(
        "header.top",
        tag("p.label", "undrift"),
        tag("h1", history.title, " ", tag("span.subject", history.subject)),
    )
    empty = tag("p.card.empty", wording.nothing_yet(history))
    body = tag(
        "body",
        tag("a.skip", f"Skip to the {history.terms.step}s", href="#steps")
        if history.steps
        else None,
        plot.hatching(),
        header,
        tag("main", _sections(history) if history.steps else (empty, _facts(history))),
        tag("footer.bottom", f"Made by undrift {__version__}"),
    )
    return f"<!DOCTYPE html>\n{tag('html', _head(history), body, lang='en').source}\n"


def _head(history: History) -> Markup:
    style = files("undrift.reporting").joinpath("page.css").read_text("utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", " · ".join(filter(None, [history.title, history.subject, "undrift"]))),
        tag("style", Markup(style)),
    )


def _sections(history: History) -> Iterator[Markup]:
    noun = history.terms.step
    yield _summary(history)
    steps = _folded(len(history.steps), noun, _step_table(history))
    yield tag("section.card", tag("h2", f"Integrity by {noun}"), plot.plot(history), steps)
    damaged = wording.damaged_files(history)
    if damaged or history.unchecked:
        yield tag(
            "section.card",
            tag("h2", "Files that lost content" if damaged else "Files that were not checked"),
            _folded(len(damaged), "file", cards.file_table(damaged)) if damaged else None,
            cards.unchecked_list(history.unchecked),
        )
    yield tag(
        "section.steps",
        tag("h2", f"{noun.capitalize()}s"),
        (cards.step_card(history, step) for step in history.steps),
        id="steps",
        tabindex=-1,
    )


def _summary(history: History) -> Markup:
    tally, (score, words) = history.tally, wording.headline(history)
    losses = zip(("deleted", "corrupted"), wording.shares(tally) if tally else (), strict=False)
    figures = tag(
        "div.figures",
        tag("p.headline", tag("strong", score), " ", words),
        (tag("p", tag("strong", share), " ", plot.swatch(kind), kind) for kind, share in losses),
    )
    return tag(
        "section.card.summary",
        figures,
        cards.meter(tally) if tally else None,
        cards.badges(wording.overview(history)),
        _facts(history),
        aria_label="Summary",
    )


def _facts(history: History) -> Content:
    rows = [(tag("dt", label), tag("dd", value)) for label, value in history.facts]
    return tag("dl", rows) if rows else None


def _step_table(history: History) -> Markup:
    names = [history.terms.step.capitalize(), "Request", *wording.figure_names(history), "Status"]
    rows = (
        (
            tag(
                "th",
                tag(
                    "a",
                    str(step.number),
                    href=f"#{plot.anchor(step)}",
                    aria_label=wording.title(history, step),
                ),
                scope="row",
            ),
            tag("td", wording.gist(step.requests, GIST_LENGTH)),
            (tag("td", figure) for figure in wording.figures(history, step)),
            tag("td", cards.badges(wording.statuses(step))),
        )
        for step in history.steps
    )
    return cards.table("history", names, rows)


def _folded(rows: int, noun: str, table: Markup) -> Markup:
    return table if rows <= OPEN_ROWS else cards.fold(f"Table of {count(rows, noun)}", table)
