"""Small Office files, and a review of one."""

import io
import zipfile

import docx
import openpyxl

import undrift
from tests.office import programs
from tests.office.checks import broken_guarantees


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return programs.save(book)


def document(*paragraphs):
    """A paragraph is a text, or a list of runs of which every second is bold."""
    result = docx.Document()
    for paragraph in paragraphs:
        if paragraph[0] == "#":
            result.add_heading(paragraph[2:])
            continue
        added = result.add_paragraph()
        for n, text in enumerate([paragraph] if isinstance(paragraph, str) else paragraph):
            added.add_run(text).bold = bool(n % 2) or None
    return programs.save(result)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(contents):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return stream.getvalue()


def patched(data, part, old, new):
    contents = parts(data)
    assert old in contents[part]
    return packed(contents | {part: contents[part].replace(old, new)})


def rows(data, sheet):
    return [list(row) for row in programs.load("a.xlsx", data)[sheet].values]


class Review:
    def __init__(self, path, before, after, request):
        self.path, sides = path, ({path: before}, {path: after})
        self.report = undrift.review(*sides, request, context=undrift.Context(is_prompt=True))
        assert not list(broken_guarantees(self.report, *sides))
        result = self.report.to_dict()
        self.findings, self.explained = result["findings"], result["explained"]
        self.unchecked = [file["reason"] for file in result["unchecked"]]
        self.alarms = [entry for entry in self.findings if entry["severity"] != "info"]
        self.messages = [entry["message"] for entry in self.alarms]

    def reverted(self, entries=None):
        return self.report.revert(entry["id"] for entry in entries or self.alarms)[self.path]
