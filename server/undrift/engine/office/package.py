"""An Office file is a zip of parts, most of them XML, that point at each other by relations."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from undrift.engine.office.errors import DamagedError, UnreadableError
from undrift.engine.office.xml import PARSING, Element

# 50,000 rows of ten cells are about 20 MB of XML, and take two seconds to read.
MAX_XML_BYTES = 60_000_000
MAX_UNPACKED_BYTES = 300_000_000
ROOT = ""  # the package itself, as the source of relations


class Relation(NamedTuple):
    id: str
    type: str
    target: str  # a part, or an address outside the file, which is never followed
    is_external: bool

    @property
    def kind(self) -> str:
        return self.type.rpartition("/")[2]


class Package:
    """Parts are known by their names in lower case, since case does not count in them."""

    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(BytesIO(data))
        files = [info for info in self._zip.infolist() if not info.is_dir()]
        self._infos = {info.filename.replace("\\", "/").lower(): info for info in files}
        self._trees: dict[str, Element] = {}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._xml_left = MAX_XML_BYTES
        if any(info.flag_bits & 1 for info in files):
            raise UnreadableError("it is encrypted")
        if sum(info.file_size for info in files) > MAX_UNPACKED_BYTES:
            raise UnreadableError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        if not (main := self.related(ROOT, "officeDocument")):
            raise DamagedError("it has no main part")
        self.main = main[0]

    def has(self, part: str) -> bool:
        return part in self._infos

    def read(self, part: str) -> bytes:
        if part not in self._infos:
            raise DamagedError(f"it lacks {part}")
        return self._zip.read(self._infos[part])

    def tree(self, part: str) -> Element:
        if part not in self._trees:
            parser = etree.XMLParser(**PARSING)
            self._trees[part] = _without_entities(etree.fromstring(self._read_xml(part), parser))
        return self._trees[part]

    def stream(self, part: str, name: str) -> Iterator[Element]:
        """The elements of a large part as they are parsed, to be dropped as they are read.

        What is not dropped is the part's tree from then on.
        """
        data = self.read(part) if part in self._trees else self._read_xml(part)
        events = etree.iterparse(BytesIO(data), tag=f"{{*}}{name}", **PARSING)
        yield from (element for _, element in events)
        assert events.root is not None
        self._trees.setdefault(part, _without_entities(events.root))

    def relations(self, part: str) -> dict[str, Relation]:
        if part not in self._relations:
            listed = self.tree(rels) if self.has(rels := relations_part(part)) else ()
            self._relations[part] = {r.id: r for r in (_relation(part, each) for each in listed)}
        return self._relations[part]

    def related(self, part: str, kind: str) -> list[str]:
        found = (each.target for each in self.relations(part).values() if each.kind == kind)
        return list(filter(self.has, found))

    def targets(self, part: str, element: Element) -> list[Relation]:
        """What the element and those inside it point at."""
        known = self.relations(part)
        ids = (node.get(key, "") for node, key in relation_attributes(element))
        return [known[name] for name in ids if name in known]

    def _read_xml(self, part: str) -> bytes:
        self._xml_left -= self._infos[part].file_size if part in self._infos else 0
        if self._xml_left < 0:
            raise UnreadableError(f"it holds more than {MAX_XML_BYTES // 10**6} MB of XML")
        return self.read(part)


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relation_attributes(element: Element) -> Iterator[tuple[Element, str]]:
    return ((e, key) for e in element.iter() for key in e.attrib if "/relationships}" in key)


def _relation(part: str, element: Element) -> Relation:
    target, is_external = element.get("Target", ""), element.get("TargetMode") == "External"
    if not is_external:
        path = posixpath.join("/", posixpath.dirname(part), unquote(target).replace("\\", "/"))
        target = posixpath.normpath(path).lstrip("/").lower()
    return Relation(element.get("Id", ""), element.get("Type", ""), target, is_external)


def _without_entities(root: Element) -> Element:
    if root.getroottree().docinfo.doctype:
        raise UnreadableError("its XML declares entities, which undrift does not resolve")
    return root
