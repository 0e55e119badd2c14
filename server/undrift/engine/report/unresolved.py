"""Which of a code file's references lead nowhere, in one state of a project."""

from __future__ import annotations

import builtins
import posixpath
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from undrift.engine.context import OtherFiles
from undrift.engine.formats.base import Source
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.names import Import, Names, read_names
from undrift.engine.recent import recent
from undrift.engine.text.decoding import decode

MAX_SEARCH_RESULTS = 200

_PYTHON_BUILT_INS = frozenset({*dir(builtins), "__file__", "__path__", "__class__", "WindowsError"})
# Languages that can use each other's names go by one name.
_FAMILIES = {"typescript": "javascript", "cpp": "c", "kotlin": "java"}
_SCRIPT_ENDINGS = tuple(
    f"{index}.{suffix}" for index in ("", "/index") for suffix in "ts tsx js jsx mjs cjs".split()
)
_OWN_OBJECT = ("self", "this", "cls", "$this")


class Way(Enum):
    """How a file reaches a name."""

    BARE = auto()
    IMPORT = auto()  # from a module: by an import, or as `module.name`
    MEMBER = auto()  # of an object


class Reference(NamedTuple):
    way: Way
    name: str  # empty for a module as a whole
    module: str = ""


class Code(NamedTuple):
    family: str
    content: str
    names: Names

    @property
    def definitions(self) -> set[str]:
        """The top-level names that are the file's own."""
        imported = {each.name.text for each in self.names.imports}
        return {name.text for name in self.names.top_level} - imported

    @property
    def must_import(self) -> bool:
        """Whether other files' names reach it only by imports that say which."""
        names = self.names
        is_module = self.family == "javascript" and (names.imports or names.exports is not None)
        return (self.family in ("python", "rust") or bool(is_module)) and not names.has_wildcard


class Project:
    """`files` say how some files are, with None for an absent one. `others` has the rest."""

    def __init__(self, files: Mapping[str, bytes | None], others: OtherFiles | None) -> None:
        self._files, self._others = files, others
        self._code: dict[str, Code | None] = {}

    def code(self, path: str) -> Code | None:
        if path not in self._code:
            text = None if (data := self._read(path)) is None else decode(data)
            self._code[path] = read_code(text.content, path) if text else None
        return self._code[path]

    def files_with(self, text: str, *, anywhere: bool = True) -> list[str]:
        needle = text.encode(errors="replace")
        found = [path for path, data in self._files.items() if data and needle in data]
        if anywhere and self._others:
            found += (
                p for p in self._others.search(text, MAX_SEARCH_RESULTS) if p not in self._files
            )
        return found

    def references(self, path: str) -> dict[Reference, int]:
        """What a file needs from outside its own scopes, each with its first offset."""
        code = self.code(path)
        return dict(reversed(list(_references(code)))) if code else {}

    def resolves(self, path: str, family: str, reference: Reference) -> bool:
        """Whether a file has this, or would have if it asked for it."""
        way, name, module = reference
        if way is Way.IMPORT and family in ("python", "javascript"):
            return self._module_has(path, family, module, name)
        code = self.code(path)
        if way is Way.MEMBER:
            return any(
                self._lends(home, path, name) for home in self.files_with(name, anywhere=False)
            )
        if way is Way.BARE and family == "python" and name in _PYTHON_BUILT_INS:
            return True
        if way is Way.BARE and code and code.must_import:
            return False
        homes = map(self.code, self.files_with(name) if name else ())
        return any(home and home.family == family and name in home.definitions for home in homes)

    def _lends(self, home: str, path: str, member: str) -> bool:
        """Whether a file defines a member, and is the one that `path` seems to have it from."""
        lender, user = self.code(home), self.code(path)
        if not (lender and user and lender.family == user.family and _has_member(lender, member)):
            return False
        marks = {
            home.rpartition("/")[2].partition(".")[0],
            *home.split("/")[-2:-1],
            *lender.definitions,
        }
        return home == path or not marks.isdisjoint(name.text for name in user.names.uses)

    def _module_has(self, path: str, family: str, module: str, name: str) -> bool:
        if family == "python" and name and self._module(path, family, _submodule(module, name)):
            return True
        home = self._module(path, family, module)
        code = self.code(home) if home and name else None
        if code is None:
            return home is not None
        names = code.names
        offered = {n.text for n in names.top_level} if names.exports is None else names.exports
        is_loose = family == "javascript" and names.exports is None  # CommonJS
        is_open = names.has_wildcard or "__getattr__" in offered or (is_loose and name == "default")
        return is_open or name in offered or (is_loose and name in names.attributes)

    def _module(self, path: str, family: str, module: str) -> str | None:
        places = (_python_files if family == "python" else _script_files)(path, module)
        return next((place for place in places if self._read(place) is not None), None)

    def _read(self, path: str) -> bytes | None:
        if path in self._files or self._others is None:
            return self._files.get(path)
        return self._others.read(path)


@recent
def read_code(content: str, path: str) -> Code | None:
    source = Source(content)
    structure = read_versions(path, source, source, ())[0]
    if not isinstance(structure, CodeStructure):
        return None
    grammar = structure.language.grammar
    return Code(_FAMILIES.get(grammar, grammar), content, read_names(structure))


def _references(code: Code) -> Iterator[tuple[Reference, int]]:
    names = code.names
    modules = {
        each.name.text: module for each in names.imports if (module := _module_of(code, each))
    }
    for each in names.imports:
        yield Reference(Way.IMPORT, each.original or "", each.module), each.name.offset
    for name in names.unbound:
        yield Reference(Way.BARE, name.text), name.offset
    for owner, name in names.members:
        if owner in modules:
            yield Reference(Way.IMPORT, name.text, modules[owner]), name.offset
        # Any object may have a field of any name, so of other objects only calls are followed.
        if owner in _OWN_OBJECT or code.content.startswith("(", name.offset + len(name.text)):
            yield Reference(Way.MEMBER, name.text), name.offset


def _module_of(code: Code, imported: Import) -> str | None:
    """The module that an imported name may stand for."""
    if imported.original is None:
        return imported.module
    return _submodule(imported.module, imported.original) if code.family == "python" else None


def _has_member(code: Code, name: str) -> bool:
    # Elsewhere, `package.Name` and `module::name` read as members.
    is_qualified = code.family not in ("python", "javascript") and name in code.definitions
    return is_qualified or name in code.names.attributes


def _submodule(module: str, name: str) -> str:
    return module + name if module.endswith(".") else f"{module}.{name}"


def _python_files(path: str, module: str) -> Iterator[str]:
    """Where the top of the packages is, only the running program knows. Any folder above may be."""
    name, folders = module.lstrip(".").replace(".", "/"), path.split("/")[:-1]
    above = ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]
    dots = len(module) - len(module.lstrip("."))
    for top in above[dots - 1 : dots] if dots else [*above, "src"]:
        base = posixpath.join(top, name).rstrip("/")
        yield from [f"{base}.py"] * bool(name)
        yield posixpath.join(base, "__init__.py")


def _script_files(path: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        base = posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
        yield base
        # TypeScript names a module by the file that it compiles to.
        yield from (base.removesuffix(".js") + ending for ending in _SCRIPT_ENDINGS)
