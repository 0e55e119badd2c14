"""What a paragraph's style and numbering make of it: a heading, a list item, or clause 4.2."""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.office import xml
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

_MAX_INHERITED, _BODY_LEVEL, _DEEPEST_HEADING = 10, 9, 6


class Styles:
    """Ask it about the paragraphs in their order, since it counts them."""

    def __init__(self, package: Package) -> None:
        def listed(kind: str, name: str, key: str) -> dict[str, Element]:
            roots = map(package.tree, package.related(package.main, kind))
            return {
                xml.attribute(e, key): e for root in roots for e in root.iterfind(f"{{*}}{name}")
            }

        self._styles = listed("styles", "style", "styleId")
        self._lists = listed("numbering", "num", "numId")
        self._schemes = listed("numbering", "abstractNum", "abstractNumId")
        self._counts: dict[str, list[int]] = {}

    def read(self, paragraph: Element) -> tuple[str, str]:
        """The mark that starts its line, and its number."""
        holders = list(self._with_styles(paragraph))
        names = (re.fullmatch(r"heading (\d)|title", _value(h, "name").lower()) for h in holders)
        level = next((int(name[1] or 1) for name in names if name), 0)
        level = level or (int(_inherited(holders, "pPr/{*}outlineLvl") or _BODY_LEVEL) + 1) % 10
        listed = self._lists.get(_inherited(holders, "pPr/{*}numPr/{*}numId"))
        mark = "#" * min(level, _DEEPEST_HEADING) + " " if level else "- " * (listed is not None)
        if listed is None:
            return mark, ""
        depth = int(_inherited(holders, "pPr/{*}numPr/{*}ilvl") or 0)
        return mark, self._number(_value(listed, "abstractNumId"), depth)

    def _number(self, scheme: str, depth: int) -> str:
        """Only for decimal numbers. It names a place, and is no part of the text."""
        levels = self._schemes[scheme].findall("{*}lvl") if scheme in self._schemes else []
        if depth >= len(levels):
            return ""
        counts = self._counts.setdefault(scheme, [0] * len(levels))
        counts[depth:] = [counts[depth] + 1] + [0] * (len(levels) - depth - 1)
        shown = [int(n) - 1 for n in re.findall(r"%(\d)", _value(levels[depth], "lvlText"))]
        if any(n >= len(levels) or _value(levels[n], "numFmt") != "decimal" for n in shown):
            return ""
        return ".".join(
            str(max(counts[n], 1) + int(_value(levels[n], "start") or 1) - 1) for n in shown
        )

    def _with_styles(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        name = _value(paragraph, "pPr/{*}pStyle")
        for _ in range(_MAX_INHERITED):
            if name not in self._styles:
                return
            yield self._styles[name]
            name = _value(self._styles[name], "basedOn")


def _value(holder: Element, path: str) -> str:
    return xml.attribute(holder.find(f"{{*}}{path}"), "val")


def _inherited(holders: list[Element], path: str) -> str:
    return next(filter(None, (_value(holder, path) for holder in holders)), "")
