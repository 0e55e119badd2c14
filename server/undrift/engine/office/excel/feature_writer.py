"""Gives a sheet, or the workbook, the wanted features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy

from undrift.engine.office import embedded, xml
from undrift.engine.office.draft import Draft
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.excel import features, ranges
from undrift.engine.office.excel.features import COMMENT, HIDDEN, PIVOT, Feature
from undrift.engine.office.excel.grid import Grid
from undrift.engine.office.excel.ranges import Twins
from undrift.engine.office.excel.references import references
from undrift.engine.office.excel.shift import Host, SheetShift
from undrift.engine.office.excel.sources import Source
from undrift.engine.office.excel.styles import Styles
from undrift.engine.office.excel.workbook import Sheet, sheets_of
from undrift.engine.office.xml import Element

# The children of a workbook, and then those of a sheet.
ORDER = """fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups
    externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr
    smartTagTypes webPublishing fileRecoveryPr webPublishObjects
    sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
    protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells
    phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup
    headerFooter rowBreaks colBreaks customProperties cellWatches ignoredErrors smartTags drawing
    legacyDrawing legacyDrawingHF drawingHF picture oleObjects controls webPublishItems tableParts
    extLst""".split()


class FeatureWriter:
    """`sheet` is None for the workbook. The draft's sheet is a copy of the one in `base`."""

    def __init__(
        self,
        draft: Draft,
        styles: Styles,
        sheet: Sheet | None,
        wanted: Grid,
        base: Source,
        donor: Source,
    ) -> None:
        self._draft, self._styles, self._sheet, self._wanted = draft, styles, sheet, wanted
        self._base, self._donor, self._giver = base, donor, donor.book.package
        mine = base.shift.into(wanted)
        assert mine is not None
        self._mine, self._theirs = mine, donor.shift.into(wanted)
        self._part = sheet.part if sheet else draft.main
        name = self._theirs.old.name if self._theirs else ""
        self._source = donor.book.sheets[name].part if name else self._giver.main

    def remove_unwanted(self) -> None:
        """Call it first, while the features stand as they were read."""
        draft, sheet = self._draft, self._sheet
        found = features.of_sheet(draft, *sheet) if sheet else features.of_workbook(draft)
        for feature in _beyond(found, self._mine.old.features, self._wanted.features):
            if feature.text == embedded.MACROS:
                draft.unlink_all(draft.main, "vbaProject")
            for relation in list(draft.relations(self._part).values()):
                if feature.label == PIVOT and relation.target == feature.part:
                    draft.unlink(self._part, relation)
            for element in feature.elements:
                if feature.label == HIDDEN:
                    del element.attrib[_hiding(element)]
                else:
                    draft.discard(feature.part, element, ranges.remove_listed)

    def shift_ranges(self) -> None:
        twins, donor = None, self._donor
        if self._theirs and self._base is not donor:
            between, host = self._base.shift_from(donor), Host(self._theirs.old.name)
            twins = Twins(ranges.roots_of(self._giver, self._source), host, donor.shift, between)
        roots = ranges.roots_of(self._draft, self._part)
        ranges.shift_ranges(roots, self._base.shift, Host(self._mine.old.name), twins)
        ranges.shift_widths(self._draft.tree(self._part), self._mine.columns)
        self._restore_table_columns()

    def restore_missing(self) -> None:
        missing = Counter(self._wanted.features) - Counter(self._mine.old.features)
        if not (missing and (theirs := self._theirs)):
            return
        found = self._donor.book.features[theirs.old.name]
        kept = (Counter(theirs.old.features) - missing).elements()
        lost = _beyond(found, theirs.old.features, kept)
        for feature in lost:
            self._restore(feature, theirs)
        if any(feature.label == COMMENT for feature in lost):
            self._restore_comments(_beyond(found, theirs.old.features, self._wanted.features))

    def adopt_formats(self, root: Element) -> None:
        """Of what came from the donor."""
        for element in root.iter():
            for key, value in element.items():
                if key.lower().endswith("dxfid") or (key, xml.name_of(element)) == ("style", "col"):
                    listing = "cellXfs" if key == "style" else "dxfs"
                    element.set(
                        key, self._styles.adopt(self._donor.book.cells.styles, value, listing)
                    )

    def _restore(self, feature: Feature, theirs: SheetShift) -> None:
        if feature.text == embedded.MACROS:
            embedded.restore_macros(self._draft, self._giver)
        elif feature.label == HIDDEN:
            for element in feature.elements:
                self._hide(element, theirs)
        elif feature.label == PIVOT:
            relations = self._giver.relations(self._source).values()
            relation = next(each for each in relations if each.target == feature.part)
            self._draft.adopt(self._part, self._giver, relation)
            self._settle(self._draft.tree(self._draft.adopted[feature.part]))
        elif not feature.elements:
            raise UnsafeError(f"undrift cannot put back a {feature.label.lower()} alone")
        elif feature.label != COMMENT:
            part = self._part if feature.part == self._source else self._drawing(feature.part)
            self._graft(part, feature.part, feature.elements[0])

    def _graft(self, part: str, source: str, element: Element) -> Element:
        """Puts a copy where the donor has it, inside the same kind of parents."""
        parent = self._draft.tree(part)
        for model in reversed(list(element.iterancestors())[:-1]):
            parent = self._parent_like(model, parent)
        copy = self._draft.graft(part, self._giver, source, element)
        xml.insert_in_order(parent, copy, ORDER)
        if xml.name_of(copy) == "cfRule" and (area := parent.find("{*}sqref")) is not None:
            area.addprevious(copy)
        ranges.recount(parent)
        self._settle(copy)
        for relation in self._draft.targets(part, copy):
            if relation.kind in ranges.PARTS_WITH_RANGES:
                self._settle(self._draft.tree(relation.target))
        return copy

    def _parent_like(self, model: Element, parent: Element) -> Element:
        is_own = xml.name_of(model) == "conditionalFormatting"  # it holds the rule's range
        alike = (e for e in parent.iterchildren(str(model.tag)) if e.get("uri") == model.get("uri"))
        if is_own or (found := next(alike, None)) is None:
            found = deepcopy(model)
            found[:] = found.findall("{*}sqref")
            xml.insert_in_order(parent, found, ORDER)
            self._settle(found)
        return found

    def _drawing(self, source: str) -> str:
        """The part that holds the sheet's charts and images. A new one starts empty."""
        draft = self._draft
        if not draft.related(self._part, "drawing"):
            pointer = self._giver.tree(self._source).find("{*}drawing")
            assert pointer is not None
            copy = draft.graft(self._part, self._giver, self._source, pointer)
            xml.insert_in_order(draft.tree(self._part), copy, ORDER)
            for anchor in list(draft.tree(draft.adopted[source])):
                draft.discard(draft.adopted[source], anchor)
        return draft.related(self._part, "drawing")[0]

    def _restore_comments(self, unwanted: Sequence[Feature]) -> None:
        """Their text and their boxes are two parts that have to agree, so both are replaced."""
        draft, part = self._draft, self._part
        if (boxes := draft.tree(part).find("{*}legacyDrawing")) is not None:
            draft.discard(part, boxes)
        draft.unlink_all(part, "comments")
        for boxes in self._giver.tree(self._source).iterfind("{*}legacyDrawing"):
            self._graft(part, self._source, boxes)
        relation = next(
            r for r in self._giver.relations(self._source).values() if r.kind == "comments"
        )
        draft.adopt(part, self._giver, relation)
        comments = draft.tree(draft.adopted[relation.target])
        cells = {each.elements[0].get("ref") for each in unwanted if each.label == COMMENT}
        for comment in [each for each in comments.iter("{*}comment") if each.get("ref") in cells]:
            xml.remove(comment)
        self._settle(comments)

    def _hide(self, model: Element, theirs: SheetShift) -> None:
        assert self._sheet is not None
        root, name = self._draft.tree(self._part), xml.name_of(model)
        if name == "sheet":
            self._sheet.entry.set("state", model.get("state", "hidden"))
        elif name == "row":
            number = theirs.rows.follow(int(model.get("r", 0)))
            for row in root.iterfind(f"{{*}}sheetData/*[@r='{number}']"):
                row.set("hidden", "1")
        else:
            first = theirs.columns.first_from(int(model.get("min", 1)))
            last = theirs.columns.last_until(int(model.get("max", 1)))
            _column(xml.ensure(root, "cols", ORDER), first, last, model).set("hidden", "1")

    def _settle(self, root: Element) -> None:
        """Fits what came from the donor to its new place."""
        self.adopt_formats(root)
        host = Host(self._theirs.old.name if self._theirs else "")
        if (position := root.get("localSheetId")) is not None:
            old = self._donor.book.grids[int(position) + 1].name
            sheet = self._donor.shift.sheets.get(old.casefold())
            if sheet is None:
                raise UnsafeError(f"a name belongs to the sheet {old}, which is gone")
            root.set("localSheetId", str(list(sheets_of(self._draft)).index(sheet.new.name)))
        ranges.shift_ranges([root], self._donor.shift, host)

    def _restore_table_columns(self) -> None:
        """A table lists its columns, and has to have as many as its range."""
        olds = map(self._giver.tree, self._giver.related(self._source, "table"))
        models = {table.get("displayName"): table.find("{*}tableColumns") for table in olds}
        for table in map(self._draft.tree, self._draft.related(self._part, "table")):
            first, last = references(table.get("ref", "A1"))[0].columns
            own, model = table.find("{*}tableColumns"), models.get(table.get("displayName"))
            if own is not None and model is not None and len(own) != last.number - first.number + 1:
                table.replace(own, copy := deepcopy(model))
                self.adopt_formats(copy)


def _beyond(found: Sequence[Feature], texts: Sequence[str], kept: Iterable[str]) -> list[Feature]:
    """The features whose texts are not among those kept."""
    left, others = Counter(kept), []
    for feature, text in zip(found, texts, strict=True):
        left[text] -= 1
        if left[text] < 0:
            others.append(feature)
    return others


def _column(columns: Element, first: int, last: int, model: Element) -> Element:
    """An entry for just these columns, cut out of those that cover them."""
    for each in list(columns):
        start, end = int(each.get("min", 1)), int(each.get("max", 1))
        if start <= last and first <= end:
            for a, b in ((start, first - 1), (last + 1, end)):
                if a <= b:
                    each.addprevious(rest := deepcopy(each))
                    rest.attrib.update({"min": str(a), "max": str(b)})
            columns.remove(each)
    entry = xml.add(columns, "col", min=str(first), max=str(last), width=model.get("width", "9"))
    columns[:] = sorted(columns, key=lambda each: int(each.get("min", 1)))
    return entry


def _hiding(element: Element) -> str:
    return "state" if xml.name_of(element) == "sheet" else "hidden"
