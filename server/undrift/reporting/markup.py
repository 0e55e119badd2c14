"""Builds HTML and SVG. Every string is text: only `tag` makes markup."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import TypeAlias

from undrift.reporting.plain import safe


@dataclass(frozen=True)
class Markup:
    source: str


Content: TypeAlias = "Markup | str | Iterable[Content] | None"

_VOID = frozenset({"meta"})
# These cannot hold the element that sets a spelled-out character apart.
_TEXT_ONLY = frozenset({"title", "text"})


def tag(selector: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`selector` is a name with any classes, as in "p.note". `aria_label` gives `aria-label`."""
    name, *classes = selector.split(".")
    values = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(safe(str(value)))}"'
        for key, value in values.items()
        if value is not None
    )
    end = "" if name in _VOID else f"</{name}>"
    return Markup(f"<{name}{written}>{_source(content, name)}{end}")


def _source(content: Content, parent: str) -> str:
    if content is None:
        return ""
    if isinstance(content, Markup):
        return content.source
    if not isinstance(content, str):
        return "".join(_source(part, parent) for part in content)
    if parent in _TEXT_ONLY or content.isprintable():
        return escape(safe(content), quote=False)
    runs = groupby(content, lambda char: char.isprintable() or char in "\t\n")
    return "".join(
        escape("".join(run), quote=False)
        if is_visible
        else tag("span.unseen", safe("".join(run))).source
        for is_visible, run in runs
    )
