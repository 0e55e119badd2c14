"""A history as one self-contained HTML page, with no script."""

from __future__ import annotations

from undrift.reporting import wording
from undrift.reporting.markup import tag
from undrift.reporting.model import History


def to_html(history: History) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content="default-src 'none'"),
        tag("title", history.title),
    )
    steps = (
        tag(
            "section",
            tag("h2", wording.title(history, step), ": ", wording.figure(step.running)),
            (tag("p", request.text) for request in step.requests),
            (tag("p", entry.message) for entry in step.findings),
        )
        for step in history.steps
    )
    body = tag("body", tag("h1", history.title), steps)
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en').source}\n"
