"""Names what a file holds besides text: images, charts and macros."""

from __future__ import annotations

import hashlib

from undrift.engine.office.draft import Draft
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

MACROS = "Macros: Visual Basic"
_KINDS = {
    "chart": "Chart",
    "chartEx": "Chart",
    "diagramData": "Diagram",
    "oleObject": "Object",
    "package": "Object",
    "image": "Image",  # last, since the others come with a picture of themselves
}


def describe(package: Package, part: str, element: Element) -> str | None:
    """Without ids or file names, which each program makes up anew."""
    targets = {each.kind: each.target for each in reversed(package.targets(part, element))}
    kind = next((kind for kind in _KINDS if kind in targets), None)
    if kind is None:
        return None
    target, detail = targets[kind], "untitled"
    if kind == "chart" and package.has(target):
        title = _title(package.tree(target))
        detail = quoted(title) if title else detail
    elif kind == "image" and package.has(target):
        detail = f"picture {hashlib.sha256(package.read(target)).hexdigest()[:6]}"
    return f"{_KINDS[kind]}: {detail}"


def quoted(text: str) -> str:
    return '"{}"'.format(" ".join(text.split()).replace('"', '""'))


def has_macros(package: Package) -> bool:
    return bool(package.related(package.main, "vbaProject"))


def restore_macros(draft: Draft, donor: Package) -> None:
    for relation in donor.relations(donor.main).values():
        if relation.kind == "vbaProject":
            draft.adopt(draft.main, donor, relation)
    draft.copy_type(draft.main, donor, donor.main)


def _title(chart: Element) -> str:
    """Not the one that a chart shows by default, which only some programs write down."""
    title = "".join(word.text or "" for word in chart.iterfind("{*}chart/{*}title//{*}t")).strip()
    defaults = ("Chart Title", chart.findtext(".//{*}ser/{*}tx//{*}v"))
    return "" if title in defaults else title
