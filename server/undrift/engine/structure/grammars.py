"""Loads tree-sitter grammars on first use, and parses with them safely."""

from __future__ import annotations

import ctypes
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import tree_sitter

from undrift.engine.recent import recent
from undrift.engine.structure.base import Range, Source
from undrift.engine.structure.languages import Language
from undrift.engine.structure.versions import spread

# The Python grammar kills the interpreter at 511 indentation levels. Real code stays under 30.
MAX_INDENT_LEVELS = 200

_BY_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")


class UnparsableError(Exception):
    """The grammar must not be run on this text. The message says why."""


def is_available(language: Language) -> bool:
    return not language.bundled or _bundle() is not None


def parse(language: Language, content: str) -> tree_sitter.Tree:
    return tree_sitter.Parser(_load(language)).parse(_parser_input(language, content))


def parse_versions(
    language: Language, old: Source, new: Source, differences: Sequence[tuple[Range, Range]]
) -> tuple[tree_sitter.Tree, tree_sitter.Tree]:
    """Both trees. `differences` covers all lines that differ."""
    parsed = _parsed(old.content, language)
    source, last = parsed.latest or (None, None)
    tree = None
    if source and last and (edit := spread(source, new.content)):
        tree = _reparse(language, last, source, new, [edit])
    # How a parser recovers from an error depends on where it starts, and a review must not.
    if tree is None or tree.root_node.has_error:
        tree = _reparse(language, parsed.tree, old, new, differences)
    parsed.latest = None if tree.root_node.has_error else (new, tree)
    return parsed.tree, tree


@dataclass
class _Parsed:
    """An old version's tree, and the last new version that had no error."""

    tree: tree_sitter.Tree
    latest: tuple[Source, tree_sitter.Tree] | None = None


@recent
def _parsed(content: str, language: Language) -> _Parsed:
    return _Parsed(parse(language, content))


def _reparse(
    language: Language,
    tree: tree_sitter.Tree,
    old: Source,
    new: Source,
    differences: Sequence[tuple[Range, Range]],
) -> tree_sitter.Tree:
    """Parse `new`, reusing the tree of `old` everywhere but in the differing lines."""
    edited = tree.copy()
    for was, now in reversed(differences):
        start = _point(old, was.start)
        last_row, last_column = _point(new, now.end)
        new_end = (start[0] + last_row - _point(new, now.start)[0], last_column)
        edited.edit(was.start, was.end, was.start + now.size, start, _point(old, was.end), new_end)
    return tree_sitter.Parser(_load(language)).parse(_parser_input(language, new.content), edited)


def _point(source: Source, offset: int) -> tuple[int, int]:
    if offset == len(source.content) and source.content.endswith("\n"):
        return len(source.lines), 0
    row = source.line_at(offset)
    return row, offset - source.starts[row]


def _parser_input(language: Language, content: str) -> bytes:
    """One byte for each character, so that the tree's offsets are the text's."""
    may_be_deep = " " * MAX_INDENT_LEVELS in content or "\t" * (MAX_INDENT_LEVELS // 8) in content
    if language.indented_block and may_be_deep:
        levels = set(_BY_INDENT.findall(content))
        if len(levels) > MAX_INDENT_LEVELS:
            raise UnparsableError(f"it has more than {MAX_INDENT_LEVELS} indentation levels")
    if not content.isascii():
        content = _FOREIGN_LETTER.sub("x", content)
    return content.encode("ascii", "replace")


@cache
def _load(language: Language) -> tree_sitter.Language:
    if not language.bundled:
        module = import_module(f"tree_sitter_{language.grammar}")
        return tree_sitter.Language(getattr(module, language.loader)())
    # The bundle's own loader fails with current tree-sitter, but its grammars are sound.
    grammar = getattr(_bundle(), f"tree_sitter_{language.grammar}")
    grammar.restype = ctypes.c_void_p
    signature = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    capsule = signature(("PyCapsule_New", ctypes.pythonapi))
    return tree_sitter.Language(capsule(grammar(), b"tree_sitter.Language", None))


@cache
def _bundle() -> ctypes.CDLL | None:
    spec = find_spec("tree_sitter_languages")
    if spec is None or not spec.submodule_search_locations:
        return None
    library = "languages.dll" if sys.platform == "win32" else "languages.so"
    return ctypes.CDLL(f"{spec.submodule_search_locations[0]}/{library}")
