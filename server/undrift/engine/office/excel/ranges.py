"""Shifts the ranges that a sheet holds outside its cells: in formats, tables, charts and names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from undrift.engine.collect import grouped
from undrift.engine.office import xml
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.excel.axes import Axis
from undrift.engine.office.excel.shift import Host, Shift
from undrift.engine.office.excel.sources import Formula, placed
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

PARTS_WITH_RANGES = ("table", "comments", "threadedComment", "chart", "pivotTable")
_FORMULAS = "f formula formula1 formula2 sqref definedName calculatedColumnFormula".split()
_DISPENSABLE = ("mergeCell", "selection", "dimension")  # they go with their cells


class Twins:
    """The ranges of the donor's sheet. `between` leads from them to those of the draft."""

    def __init__(self, roots: Iterable[Element], host: Host, shift: Shift, between: Shift) -> None:
        self._host, self._shift, self._between = host, shift, between
        self._ranges = grouped(_ranges(roots), lambda each: (str(each[0].tag), each[1]))

    def of(self, element: Element, key: str, text: str) -> Formula | None:
        texts = [each[2] for each in self._ranges.get((str(element.tag), key), ())]
        same = (t for t in texts if self._between.is_same(t, text, self._host))
        found = text if text in texts else next(same, None)
        return None if found is None else Formula(found, self._shift, self._host)


def shift_ranges(
    roots: Iterable[Element], shift: Shift, host: Host, twins: Twins | None = None
) -> None:
    for element, key, text in list(_ranges(roots)):
        twin = twins.of(element, key, text) if twins else None
        if twin and twin.text == text and xml.name_of(element) != "definedName":
            continue  # it was not shifted when the rows went, so it is right once they are back
        try:
            result = placed(Formula(text, shift, host), twin)
        except UnsafeError:
            is_built_in = element.get("name", "").startswith("_xl")  # such as the print area
            if not is_built_in and xml.name_of(element) not in _DISPENSABLE:
                raise
            remove_listed(element)
            continue
        if key:
            element.set(key, result)
        else:
            element.text = result


def shift_widths(sheet: Element, columns: Axis) -> None:
    for entry in sheet.findall("{*}cols/*"):
        first = columns.first_from(int(entry.get("min", 1)))
        last = columns.last_until(int(entry.get("max", 1)))
        entry.attrib.update({"min": str(first), "max": str(last)})
        if first > last:
            remove_listed(entry)


def roots_of(package: Package, part: str) -> Iterator[Element]:
    """All that may hold ranges of the sheet or workbook in `part`."""
    yield from (each for each in package.tree(part) if xml.name_of(each) != "sheetData")
    for holder in (part, *package.related(part, "drawing")):
        related = (each for kind in PARTS_WITH_RANGES for each in package.related(holder, kind))
        yield from map(package.tree, related)


def remove_listed(element: Element) -> None:
    """A list that is left empty goes too, since Excel refuses one."""
    parent = element.getparent()
    xml.remove(element)
    if parent is not None:
        recount(parent)
        is_empty = all(xml.name_of(child) == "sqref" for child in parent)
        if is_empty and parent.getparent() is not None and xml.name_of(parent) != "commentList":
            remove_listed(parent)


def recount(parent: Element) -> None:
    if parent.get("count"):
        parent.set("count", str(len(parent)))


def _ranges(roots: Iterable[Element]) -> Iterator[tuple[Element, str, str]]:
    """Each element, its attribute or else "", and the formula or range in that."""
    for element in (each for root in roots for each in root.iter()):
        yield from ((element, key, text) for key in ("ref", "sqref") if (text := element.get(key)))
        if xml.name_of(element) in _FORMULAS and (element.text or "").strip():
            yield element, "", element.text or ""
