"""A package that is being edited. Parts that are left alone keep their exact bytes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from copy import deepcopy
from io import BytesIO
from itertools import count
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from undrift.engine.office import xml
from undrift.engine.office.errors import UnsafeError
from undrift.engine.office.package import (
    ROOT,
    Package,
    Relation,
    relation_attributes,
    relations_part,
)
from undrift.engine.office.xml import Element

_TYPES = "[content_types].xml"
_NO_RELATIONS = (
    b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
)
# Many parts point at one of these, so a part that comes back uses the one that is there.
_SHARED = ("slideLayout", "slideMaster", "notesMaster", "theme")


class Draft(Package):
    def __init__(self, data: bytes) -> None:
        self._added: dict[str, bytes] = {}
        self._as_parsed: dict[str, bytes] = {}
        self.adopted: dict[str, str] = {}  # the name here of each part taken from the donor
        super().__init__(data)
        self._were_in_use = self.parts_under(ROOT)

    def has(self, part: str) -> bool:
        return part in self._added or super().has(part)

    def read(self, part: str) -> bytes:
        return self._added[part] if part in self._added else super().read(part)

    def tree(self, part: str) -> Element:
        root = super().tree(part)
        if part not in self._as_parsed:
            self._as_parsed[part] = _serialized(root)
        return root

    def link(self, part: str, like: Relation, target: str, name: str | None = None) -> str:
        """Adds a relation, and gives its id."""
        if not self.has(rels := relations_part(part)):
            self._added[rels] = _NO_RELATIONS
        taken = self.relations(part)
        name = name or next(f"rId{n}" for n in count(len(taken) + 1) if f"rId{n}" not in taken)
        element = xml.add(self.tree(rels), "Relationship", Id=name, Type=like.type, Target=target)
        if like.is_external:
            element.set("TargetMode", "External")
        else:
            folder = posixpath.dirname(f"/{part}")
            element.set("Target", quote(posixpath.relpath(f"/{self._spelled(target)}", folder)))
        taken[name] = like._replace(id=name, target=target)
        return name

    def unlink(self, part: str, relation: Relation) -> None:
        if self.relations(part).pop(relation.id, None):
            listed = self.tree(relations_part(part))
            xml.remove(next(each for each in listed if each.get("Id") == relation.id))

    def unlink_all(self, part: str, kind: str) -> None:
        for relation in [each for each in self.relations(part).values() if each.kind == kind]:
            self.unlink(part, relation)

    def discard(
        self, part: str, element: Element, remove: Callable[[Element], None] = xml.remove
    ) -> None:
        """Removes an element, and the relations that only it used."""
        own = self.targets(part, element)
        remove(element)
        in_use = self.targets(part, self.tree(part)) if own else []
        for relation in own:
            if relation not in in_use:
                self.unlink(part, relation)

    def graft(self, part: str, donor: Package, source: str, element: Element) -> Element:
        """A copy of an element of the donor's part `source`, with all that it points at."""
        if self.tree(self.main).tag != donor.tree(donor.main).tag:
            raise UnsafeError("one version is saved as Strict Open XML, and the other is not")
        copy, root = deepcopy(element), donor.tree(source)
        # Revision ids and the like, which this part may not have declared as safe to ignore.
        optional = (root.nsmap.get(prefix) for prefix in xml.attribute(root, "Ignorable").split())
        etree.strip_attributes(copy, *(f"{{{space}}}*" for space in optional if space))
        for node, key in relation_attributes(copy):
            if relation := donor.relations(source).get(node.get(key, "")):
                node.set(key, self.adopt(part, donor, relation))
        return copy

    def adopt(self, part: str, donor: Package, relation: Relation, name: str | None = None) -> str:
        """Gives `part` a relation of the donor's, with a copy of its target."""
        target = relation.target
        is_shared = relation.kind in _SHARED and self.has(target)
        if not (relation.is_external or is_shared) and donor.has(target):
            target = self.adopted.get(target) or self._copy_part(donor, target)
        return self.link(part, relation, target, name)

    def copy_type(self, part: str, donor: Package, source: str) -> None:
        """Gives `part` the content type that the donor's part `source` has."""
        xml.remove(_override(self, part))
        suffix = source.rpartition(".")[2]
        defaults = (e for e in donor.tree(_TYPES) if e.get("Extension", "").lower() == suffix)
        entry = _override(donor, source)
        if (entry := next(defaults, None) if entry is None else entry) is not None:
            name, kind = f"/{quote(self._spelled(part))}", entry.get("ContentType", "")
            xml.add(self.tree(_TYPES), "Override", PartName=name, ContentType=kind)

    def parts_under(self, part: str) -> set[str]:
        found, waiting = set[str](), [part]
        while waiting:
            relations = self.relations(waiting.pop()).values()
            news = {each.target for each in relations if not each.is_external} - found
            found |= news
            waiting += news
        return found

    def save(self) -> bytes:
        """The same edits always give the same bytes."""
        unused = (self._were_in_use | set(self.adopted.values())) - self.parts_under(ROOT)
        for part in unused:
            xml.remove(_override(self, part))
        unused |= set(map(relations_part, unused))
        result = BytesIO()
        with ZipFile(result, "w") as archive:
            for part in (part for part in {**self._infos, **self._added} if part not in unused):
                now = _serialized(self._trees[part]) if part in self._trees else None
                data = now if now and now != self._as_parsed[part] else self.read(part)
                archive.writestr(ZipInfo(self._spelled(part)), data, ZIP_DEFLATED)
        return result.getvalue()

    def _copy_part(self, donor: Package, source: str) -> str:
        stem, suffix = posixpath.splitext(donor._infos[source].filename)
        numbered = (f"{re.sub(r'[0-9]+$', '', stem)}{n}{suffix}" for n in count(1))
        name = stem + suffix
        while self.has(name.lower()):
            name = next(numbered)
        part = self.adopted[source] = name.lower()
        self._infos[part], self._added[part] = ZipInfo(name), donor.read(source)
        self.copy_type(part, donor, source)
        for relation in donor.relations(source).values():
            self.adopt(part, donor, relation, relation.id)
        return part

    def _spelled(self, part: str) -> str:
        """With its capitals, since some readers mind them."""
        if part in self._infos:
            return self._infos[part].filename
        owner = part.replace("_rels/", "").removesuffix(".rels")
        return relations_part(self._spelled(owner)) if owner != part else part


def _override(package: Package, part: str) -> Element | None:
    names = f"/{part}", f"/{quote(part).lower()}"
    return next((e for e in package.tree(_TYPES) if e.get("PartName", "").lower() in names), None)


def _serialized(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
