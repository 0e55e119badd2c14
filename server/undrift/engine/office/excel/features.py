"""What a workbook has besides its cells, each as one line: `Validation: C2:C40 list "Yes,No"`.

Free text stands in quotes, so that it is never taken for a reference.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from undrift.engine.office import embedded, xml
from undrift.engine.office.embedded import quoted
from undrift.engine.office.excel.cells import numbered_rows, text_in
from undrift.engine.office.excel.references import letters
from undrift.engine.office.excel.shift import NAMED_RANGE
from undrift.engine.office.package import Package
from undrift.engine.office.xml import Element

HIDDEN, COMMENT, PIVOT = "Hidden", "Comment", "Pivot table"
# Rules of the other types are told by their type, and each program writes its own formula for them.
_RULES_WITH_FORMULAS = ("cellIs", "expression")
# These are reported when they are lost, and come back only with the whole file.
_OTHER_PARTS = {
    "slicer": "Slicer",
    "timeline": "Timeline",
    "ctrlProp": "Form control",
    "oleObject": "Object",
    "threadedComment": "Discussion",
    "connections": "Data connection",
}


class Feature(NamedTuple):
    text: str
    part: str
    elements: Sequence[Element]

    @property
    def label(self) -> str:
        return self.text.partition(":")[0]


def of_workbook(package: Package) -> list[Feature]:
    main, found = package.main, list[Feature]()
    for name in package.tree(main).iterfind("{*}definedNames/*"):
        # Print areas, filters and other programs' notes to themselves are kept as names too.
        if not (name.get("name", "").startswith("_xl") or xml.is_on(name.get("hidden"))):
            text = _line(NAMED_RANGE, quoted(name.get("name", "")), name.text)
            found.append(Feature(text, main, [name]))
    macros = [Feature(embedded.MACROS, main, [])] * embedded.has_macros(package)
    return [*found, *macros, *_other_parts(package, main)]


def of_sheet(package: Package, entry: Element, part: str) -> list[Feature]:
    """`entry` is the sheet's element in the workbook's list."""
    found = [*_hidden(package, entry, part), *_in_sheet(package, part), *_attached(package, part)]
    return [each for each in found if each.text]


def _hidden(package: Package, entry: Element, part: str) -> Iterator[Feature]:
    if entry.get("state", "visible") != "visible":
        yield Feature(f"{HIDDEN}: the sheet", package.main, [entry])
    root = package.tree(part)
    rows = ((n, n, row) for n, row in numbered_rows(root.iterfind("{*}sheetData/*")))
    for first, last, elements in _hidden_runs(rows):
        yield Feature(f"{HIDDEN}: rows {first}:{last}", part, elements)
    columns = ((int(e.get("min", 0)), int(e.get("max", 0)), e) for e in root.iterfind("{*}cols/*"))
    for first, last, elements in _hidden_runs(columns):
        yield Feature(f"{HIDDEN}: columns {letters(first)}:{letters(last)}", part, elements)


def _hidden_runs(
    spans: Iterable[tuple[int, int, Element]],
) -> list[tuple[int, int, list[Element]]]:
    runs: list[tuple[int, int, list[Element]]] = []
    for first, last, element in (span for span in spans if xml.is_on(span[2].get("hidden"))):
        first, _, elements = runs.pop() if runs and runs[-1][1] == first - 1 else (first, 0, [])
        elements.append(element)
        runs.append((first, last, elements))
    return runs


def _in_sheet(package: Package, part: str) -> Iterator[Feature]:
    names = "dataValidation cfRule hyperlink sheetProtection sparklineGroup tablePart autoFilter"
    for element in package.tree(part).iter(*(f"{{*}}{name}" for name in names.split())):
        yield Feature(_describe(package, part, element), part, [element])


def _describe(package: Package, part: str, element: Element) -> str:
    name, kind = xml.name_of(element), element.get("type", "none")
    targets = [relation.target for relation in package.targets(part, element)]
    if name == "dataValidation" and kind != "none":
        operator = "" if kind in ("list", "custom") else element.get("operator", "between")
        bounds = _formulas(element)[: 1 + operator.lower().endswith("between")]
        return _line("Validation", _area(element), kind, operator, *bounds)
    if name == "cfRule" and not (kind == "dataBar" and element.get("id")):
        return _rule(element, kind)  # a data bar's second element only adds to its look
    if name == "hyperlink":
        address = targets[0].rstrip("/") if targets else "within the workbook"
        return _line("Link", element.get("ref"), quoted(address))
    if name == "sheetProtection" and xml.is_on(element.get("sheet")):
        return "Protection: the sheet is locked"
    if name == "sparklineGroup":
        return _line("Sparklines", *(e.text for e in element.iter("{*}sqref")))
    if name == "tablePart" and targets and package.has(targets[0]):
        table = package.tree(targets[0])
        return _line("Table", quoted(table.get("displayName", "")), table.get("ref"))
    is_filter = name == "autoFilter" and element.getparent() is package.tree(part)
    return "Filter: on the header" if is_filter else ""


def _rule(rule: Element, kind: str) -> str:
    parent = rule.getparent()
    assert parent is not None
    operator = rule.get("operator") if kind == "cellIs" else ""
    formulas = _formulas(rule) if kind in _RULES_WITH_FORMULAS else []
    return _line("Conditional format", _area(parent), kind, operator, *formulas)


def _attached(package: Package, part: str) -> Iterator[Feature]:
    for drawing in package.related(part, "drawing"):
        for anchor in package.tree(drawing):
            words = "".join(word.text or "" for word in anchor.iter("{*}t"))
            text = _line("Text box", quoted(words)) if words.strip() else ""
            yield Feature(embedded.describe(package, drawing, anchor) or text, drawing, [anchor])
    for comments in package.related(part, "comments"):
        for comment in package.tree(comments).iter("{*}comment"):
            words = "".join(map(text_in, comment.iterchildren("{*}text")))
            yield Feature(_line(COMMENT, comment.get("ref"), quoted(words)), comments, [comment])
    for pivot in package.related(part, "pivotTable"):
        yield Feature(_line(PIVOT, quoted(package.tree(pivot).get("name", ""))), pivot, [])
    yield from _other_parts(package, part)


def _other_parts(package: Package, part: str) -> Iterator[Feature]:
    for kind, label in _OTHER_PARTS.items():
        yield from (Feature(f"{label}: untitled", each, []) for each in package.related(part, kind))


def _area(element: Element) -> str:
    return " ".join(sorted((element.get("sqref") or element.findtext("{*}sqref", "")).split()))


def _formulas(element: Element) -> list[str]:
    found = element.iterchildren("{*}formula", "{*}formula1", "{*}formula2", "{*}f")
    return ["".join(each.itertext()).strip().removeprefix("=") for each in found]


def _line(label: str, *words: str | None) -> str:
    return f"{label}: {' '.join(filter(None, words))}".replace("\n", " ").replace("\r", "")
