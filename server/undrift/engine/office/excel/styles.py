"""The styles of cells: which show a date, and how to take one over from another workbook."""

from __future__ import annotations

import re
from copy import deepcopy

from lxml import etree

from undrift.engine.office import xml
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

_ORDER = """numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors
    extLst""".split()
_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
_FIRST_CUSTOM_FORMAT = 164
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|e[+-]', re.IGNORECASE)


class Styles:
    def __init__(self, package: Package) -> None:
        parts = package.related(package.main, "styles")
        self._root = package.tree(parts[0]) if parts else etree.Element("styleSheet")
        self._adopted: dict[tuple[str, str], str] = {}
        self._codes = {e.get("numFmtId", ""): e.get("formatCode", "") for e in self._all("numFmts")}
        styles = enumerate(self._all("cellXfs"))
        self.dates = {str(n) for n, style in styles if self._is_date(style.get("numFmtId", "0"))}

    def adopt(self, donor: Styles, number: str, listing: str = "cellXfs") -> str:
        """The number here of an entry in one of the donor's lists. It is added if need be."""
        if (listing, number) not in self._adopted:
            found = donor._all(listing)[int(number) :]
            entry = deepcopy(found[0]) if found else None
            if entry is not None and listing == "cellXfs":
                self._adopt_parts(donor, entry)
            self._adopted[listing, number] = "0" if entry is None else self._add(listing, entry)
        return self._adopted[listing, number]

    def _adopt_parts(self, donor: Styles, style: Element) -> None:
        for part in ("font", "fill", "border"):
            style.set(f"{part}Id", self.adopt(donor, style.get(f"{part}Id", "0"), f"{part}s"))
        if int(style.get("xfId", "0")) >= len(self._all("cellStyleXfs")):
            style.set("xfId", "0")
        if code := donor._codes.get(style.get("numFmtId", "")):
            free = str(max([_FIRST_CUSTOM_FORMAT - 1, *map(int, self._codes)]) + 1)
            number = next((n for n, known in self._codes.items() if known == code), free)
            if number == free:
                self._codes[free] = code
                entry = xml.add(self._root, "numFmt", numFmtId=free, formatCode=code)
                self._add("numFmts", entry)
            style.set("numFmtId", number)

    def _add(self, listing: str, entry: Element) -> str:
        parent, wanted = xml.ensure(self._root, listing, _ORDER), _content(entry)
        number = next((n for n, each in enumerate(parent) if _content(each) == wanted), len(parent))
        if number == len(parent):
            parent.append(entry)
            parent.set("count", str(len(parent)))
        return str(number)

    def _all(self, listing: str) -> list[Element]:
        return self._root.findall(f"{{*}}{listing}/*")

    def _is_date(self, number: str) -> bool:
        if number in self._codes:
            return bool(re.search("[dmyhs]", _LITERAL.sub("", self._codes[number]).lower()))
        return int(number) in _BUILT_IN_DATES


def _content(element: Element) -> list[object]:
    return [(each.tag, sorted(each.items())) for each in element.iter()]
