"""Steps of a script that edits a Word document or a deck. Each returns a function of the file."""

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from lxml import etree

from tests.office.tasks.documents import track


def replace(old, new):
    """Wherever it stands, even across runs. The new text goes into the first of them."""

    def edit(document):
        for paragraph in _holders(document, old):
            start = 0
            while (start := "".join(run.text for run in paragraph.runs).find(old, start)) >= 0:
                _splice(paragraph.runs, start, start + len(old), new)
                start += len(new)

    return edit


def replace_tracked(old, new):
    def edit(document):
        paragraph = find(document, old)
        run = next(run for run in paragraph.runs if old in run.text)
        run.text, _, rest = run.text.partition(old)
        removed, added, tail = map(paragraph.add_run, (old, new, rest))
        for piece in (tail, added, removed):
            run._r.addnext(piece._r)
        track(removed, "w:del")
        track(added, "w:ins")

    return edit


def rewrite(words, text):
    """Set the paragraph's text, which drops its runs and all that they hold."""
    return lambda document: setattr(find(document, words), "text", text)


def add_before(words, *paragraphs):
    """Each paragraph is a text, or a text and a style."""

    def edit(document):
        anchor = find(document, words)
        for paragraph in paragraphs:
            text, style = (paragraph, None) if isinstance(paragraph, str) else paragraph
            anchor.insert_paragraph_before(text, style)

    return edit


def drop(*phrases):
    return lambda document: _remove([find(document, words)._p for words in phrases])


def drop_all(path):
    return lambda document: _remove(document.element.xpath(path))


def add_row(*values):
    def edit(document):
        for cell, value in zip(document.tables[0].add_row().cells, values, strict=True):
            cell.text = value

    return edit


def drop_row(words):
    return lambda document: _remove([next(find(document, words)._p.iterancestors(qn("w:tr")))])


def set_margin(which, text):
    """`which` is "header" or "footer"."""
    return lambda document: setattr(
        getattr(document.sections[0], which).paragraphs[0], "text", text
    )


def replace_in_footnotes(old, new):
    def edit(document):
        part = document.part.part_related_by(RELATIONSHIP_TYPE.FOOTNOTES)
        part._blob = part.blob.replace(old.encode(), new.encode())

    return edit


def drop_footnote(number):
    def edit(document):
        drop_all(f"//w:r[w:footnoteReference/@w:id={number}]")(document)
        part = document.part.part_related_by(RELATIONSHIP_TYPE.FOOTNOTES)
        notes = etree.fromstring(part.blob)
        _remove([note for note in notes if note.get(qn("w:id")) == str(number)])
        part._blob = etree.tostring(notes)

    return edit


def drop_comments(document):
    drop_all("//w:commentRangeStart | //w:commentRangeEnd | //w:r[w:commentReference]")(document)
    _remove([comment._comment_elm for comment in document.comments])


def accept_changes(document):
    drop_all("//w:del")(document)
    etree.strip_tags(document.element, qn("w:ins"))


def replace_in_slides(old, new):
    def edit(show):
        shapes = (shape for slide in show.slides for shape in slide.shapes if shape.has_text_frame)
        for run in (r for shape in shapes for p in shape.text_frame.paragraphs for r in p.runs):
            run.text = run.text.replace(old, new)

    return edit


def add_bullet(number, text):
    def edit(show):
        show.slides[number - 1].placeholders[1].text_frame.add_paragraph().text = text

    return edit


def set_notes(number, text):
    return lambda show: setattr(show.slides[number - 1].notes_slide.notes_text_frame, "text", text)


def drop_slide(number):
    def edit(show):
        entry = show.slides._sldIdLst[number - 1]
        show.part.drop_rel(entry.rId)
        _remove([entry])

    return edit


def find(document, words):
    (paragraph,) = _holders(document, words)
    return paragraph


def _holders(document, words):
    paragraphs = (Paragraph(p, document) for p in document.element.iter(qn("w:p")))
    found = [paragraph for paragraph in paragraphs if words in paragraph.text]
    assert found, words
    return found


def _splice(runs, start, end, new):
    for run in runs:
        text = run.text
        if text and start < len(text) and end > 0:
            run.text, new = text[: max(start, 0)] + new + text[end:], ""
        start, end = start - len(text), end - len(text)


def _remove(elements):
    assert elements
    for element in elements:
        element.getparent().remove(element)
