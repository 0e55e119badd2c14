"""One version of an Office file: its text, and the way from an edited text back to its bytes."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from zipfile import BadZipFile

from lxml import etree

from undrift.engine.office import xml
from undrift.engine.office.errors import DamagedError, UnreadableError, UnsafeError
from undrift.engine.office.excel import grid
from undrift.engine.office.excel import writer as workbook_writer
from undrift.engine.office.excel.shift import Shift
from undrift.engine.office.excel.sources import Source
from undrift.engine.office.excel.workbook import Workbook
from undrift.engine.office.package import Package
from undrift.engine.office.word import writer as document_writer
from undrift.engine.office.word.document import lines_of, spaced
from undrift.engine.office.word.paragraphs import Line
from undrift.engine.text.decoding import Codec

# How zipfile, lxml and the readers fail on a file that is not as its format prescribes.
_MALFORMED = (
    BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    etree.LxmlError,
    LookupError,
    ValueError,
)
_REMEMBERED = 4  # a revert reads the file as it was, as the turn left it, and as it is


@dataclass(frozen=True, eq=False)
class WorkbookVersion:
    data: bytes
    book: Workbook
    grids: Sequence[grid.Grid]
    shift: Shift | None = None  # to the version like which its formulas are spelled

    @cached_property
    def text(self) -> str:
        return grid.render(self.grids)

    def write(self, text: str, donor: WorkbookVersion) -> bytes:
        wanted = grid.parse(text)
        mine, theirs = (Source(each.book, each.grids, wanted) for each in (self, donor))
        return workbook_writer.write(self.data, mine, theirs, wanted)


@dataclass(frozen=True, eq=False)
class DocumentVersion:
    data: bytes
    package: Package
    lines: Sequence[Line | None]  # one for each line of the text

    @cached_property
    def text(self) -> str:
        return "".join(f"{line.text if line else ''}\n" for line in self.lines)

    @property
    def is_presentation(self) -> bool:
        return xml.name_of(self.package.tree(self.package.main)) == "presentation"

    def write(self, text: str, donor: DocumentVersion) -> bytes:
        return document_writer.write(
            self.data, donor.package, list(filter(None, donor.lines)), text
        )


Version = WorkbookVersion | DocumentVersion


@dataclass(frozen=True, kw_only=True)
class OfficeCodec(Codec):
    """Writes a text into the file `own`. What that lacks is taken from `donor`."""

    own: Version = field(compare=False)
    donor: Version = field(compare=False)

    def encode(self, content: str) -> bytes:
        """Raises `UnsafeError`."""
        return (
            self.own.data if content == self.own.text else _written(self.own, self.donor, content)
        )


@lru_cache(_REMEMBERED)
def read(data: bytes) -> Version:
    with _failing_as(DamagedError):
        package = Package(data)
        kind = xml.name_of(package.tree(package.main))
        if kind == "workbook":
            book = Workbook(package)
            return WorkbookVersion(data, book, book.grids)
        if kind in ("document", "presentation"):
            return DocumentVersion(data, package, list(spaced(lines_of(package))))
    raise UnreadableError("it is no document, workbook or presentation")


@lru_cache(_REMEMBERED)
def read_like(data: bytes, model: bytes) -> Version:
    """With its formulas as they would read among the rows and columns of `model`."""
    own, other = read(data), read(model)
    if type(own) is not type(other):
        raise DamagedError("it has become another kind of Office file")
    if isinstance(own, WorkbookVersion) and isinstance(other, WorkbookVersion) and data != model:
        shift = Shift(own.grids, other.grids)
        return replace(own, grids=shift.respelled, shift=shift)
    return own


@lru_cache(_REMEMBERED)
def _written(own: Version, donor: Version, text: str) -> bytes:
    with _failing_as(lambda cause: UnsafeError(f"its XML is not as expected ({cause})")):
        if isinstance(own, WorkbookVersion) and isinstance(donor, WorkbookVersion):
            return own.write(text, donor)
        assert isinstance(own, DocumentVersion) and isinstance(donor, DocumentVersion)
        return own.write(text, donor)


@contextmanager
def _failing_as(error: Callable[[Exception], Exception]) -> Iterator[None]:
    try:
        yield
    except _MALFORMED as cause:
        raise error(cause) from cause
