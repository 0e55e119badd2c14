"""Small helpers for lxml. Names are matched without their namespace, which has two spellings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lxml import etree

Element = etree._Element
# Entities are never expanded, and nothing is fetched.
PARSING: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def tag_like(element: Element, name: str) -> str:
    """A tag, or the name of an attribute, in the element's namespace."""
    return str(element.tag).removesuffix(name_of(element)) + name


def attribute(element: Element | None, name: str) -> str:
    found = () if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), "")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def add(parent: Element, name: str, **attributes: str) -> Element:
    return etree.SubElement(parent, tag_like(parent, name), attributes)


def remove(element: Element | None) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


def insert_in_order(parent: Element, child: Element, order: Sequence[str]) -> None:
    """Office refuses a file whose elements are not in the order of its schema."""
    name = name_of(child)
    later = order[order.index(name) + 1 :] if name in order else ()
    parent.insert(
        next((n for n, e in enumerate(parent) if name_of(e) in later), len(parent)), child
    )


def ensure(parent: Element, name: str, order: Sequence[str]) -> Element:
    child = parent.find(tag_like(parent, name))
    if child is None:
        insert_in_order(parent, child := add(parent, name), order)
    return child


def set_text(element: Element, text: str) -> None:
    element.text = text
    # Slides keep white space as it is, and do not allow the attribute.
    if text != text.strip() and "drawingml" not in str(element.tag):
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
