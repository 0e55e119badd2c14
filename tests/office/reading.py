"""What an Office file says, as a list of facts, read without undrift.

It leaves out what differs between two programs' saves: ids, the division into runs, fonts, the
view and the stored results of formulas.
"""

import hashlib
import io
import zipfile
from itertools import groupby

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from tests.office import programs


def read(name, data):
    document = programs.load(name, data)
    if name.endswith(".docx"):
        return list(_word(document))
    if name.endswith(".pptx"):
        return list(_slides(document))
    return [*_workbook(document), *_macros(data)]


def _digest(data):
    return hashlib.sha1(data).hexdigest()[:8]


def _macros(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/vbaProject.bin" in archive.namelist():
            linked = b"vbaProject" in archive.read("xl/_rels/workbook.xml.rels")
            typed = b"macroEnabled" in archive.read("[Content_Types].xml")
            yield "macros", _digest(archive.read("xl/vbaProject.bin")), linked, typed


def _workbook(book):
    yield from sorted(("name", name, it.attr_text) for name, it in book.defined_names.items())
    for sheet in book:
        yield "sheet", sheet.title, sheet.sheet_state, sheet.protection.sheet
        for fact in (*_cells(sheet), *sorted(_features(sheet), key=repr)):
            yield sheet.title, *fact


def _cells(sheet):
    for row in sheet.rows:
        for cell in row:
            if cell.value is not None:
                number_format = cell.number_format.replace("\\", "")
                yield cell.coordinate, cell.value, number_format, bool(cell.font.b)
            if cell.comment:
                yield cell.coordinate, "comment", cell.comment.text


def _features(sheet):
    for rule in sheet.data_validations.dataValidation:
        yield "validation", str(rule.sqref), rule.type, rule.formula1
    for area in sheet.conditional_formatting:
        for rule in area.rules:
            colour = rule.dxf and rule.dxf.fill and rule.dxf.fill.bgColor.rgb
            yield "conditional format", str(area.sqref), rule.type, tuple(rule.formula), colour
    for chart in sheet._charts:
        yield "chart", *(series.val.numRef.f.replace("'", "") for series in chart.series)
    yield from (("image", _digest(image._data())) for image in sheet._images)
    yield from (("table", table.displayName, table.ref) for table in sheet.tables.values())
    yield from (("merged", str(area)) for area in sheet.merged_cells.ranges)
    yield from (("hidden row", row) for row, size in sheet.row_dimensions.items() if size.hidden)
    for size in sheet.column_dimensions.values():
        if size.hidden:
            yield "hidden columns", size.min, size.max


def _word(document):
    styles = {style.style_id: style.name.lower() for style in document.styles}
    for element in document.element.body.iter(qn("w:p"), qn("w:tbl"), qn("w:tr"), qn("w:tc")):
        if element.tag == qn("w:p"):
            yield styles.get(element.style, "normal"), *_stretches(element, document.part)
        else:
            yield (etree.QName(element).localname,)
    for section in document.sections:
        for which in ("header", "footer"):
            margin = getattr(section, which)
            for paragraph in margin.paragraphs:
                if paragraph.text:
                    yield which, *_stretches(paragraph._p, margin.part)


def _stretches(paragraph, part):
    """Its text, divided only where the formatting changes."""
    pieces = (piece for run in paragraph.iter(qn("w:r")) for piece in _pieces(run, part))
    for marks, group in groupby(pieces, key=lambda piece: piece[0]):
        yield *marks, "".join(text for _, text in group)


def _pieces(run, part):
    marks = [name for name in "biu" if getattr(run.find(qn("w:rPr")), name, None) is not None]
    for wrapper in run.iterancestors(qn("w:ins"), qn("w:del"), qn("w:hyperlink")):
        link = wrapper.get(qn("r:id"))
        marks.append(part.rels[link].target_ref if link else etree.QName(wrapper).localname)
    for child in run.iter(etree.Element):
        tag = etree.QName(child).localname
        if tag in ("t", "delText") and child.text:
            yield marks, child.text
        elif tag == "blip":
            yield ["picture"], _digest(part.related_parts[child.get(qn("r:embed"))].blob)
        elif tag == "footnoteReference":
            yield ["footnote"], _note(part, RELATIONSHIP_TYPE.FOOTNOTES, child)
        elif tag == "commentReference":
            yield ["comment"], _note(part, RELATIONSHIP_TYPE.COMMENTS, child)


def _note(part, kind, reference):
    notes = etree.fromstring(part.part_related_by(kind).blob)
    meant = (note for note in notes if note.get(qn("w:id")) == reference.get(qn("w:id")))
    return "".join(text.text or "" for note in meant for text in note.iter(qn("w:t"))).strip()


def _slides(show):
    for slide in show.slides:
        yield ("slide",)
        for shape in slide.shapes:
            if shape.has_text_frame:
                yield from (("text", paragraph.text) for paragraph in shape.text_frame.paragraphs)
            elif hasattr(shape, "image"):
                yield "picture", _digest(shape.image.blob)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text:
            yield "notes", notes.text
