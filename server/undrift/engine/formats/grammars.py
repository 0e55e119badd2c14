"""Loads tree-sitter grammars on first use, and parses with them safely."""

from __future__ import annotations

import ctypes
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import tree_sitter

from undrift.engine.formats import metering
from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.hazards import hazard
from undrift.engine.formats.languages import Language
from undrift.engine.formats.metering import Parse, UnparsableError
from undrift.engine.formats.versions import spread
from undrift.engine.recent import recent

# Telling a tree of an edit takes as long as parsing a line, or far longer in a flat tree.
_MAX_EDITS = 1000

_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")


def is_available(language: Language) -> bool:
    return not language.bundled or bundled_grammars() is not None


def parse(language: Language, content: str) -> tree_sitter.Tree:
    return metering.parse(_load(language), _parser_input(language, content)).tree


def parse_versions(
    language: Language, old: Source, new: Source, differences: Sequence[tuple[Range, Range]]
) -> tuple[tree_sitter.Tree, Parse]:
    """Both trees. `differences` covers all lines that differ."""
    parsed = _parsed(old.content, language)
    if not isinstance(parsed, _Parsed):
        raise UnparsableError(*parsed)
    source, last = parsed.latest or (None, None)
    again = None
    if source and last and (edit := spread(source, new.content)):
        with suppress(UnparsableError):
            again = _reparse(language, last, source, new, [edit])
    # How a parser recovers from an error depends on where it starts, and a review must not.
    if again is None or again.tree.root_node.has_error:
        again = _reparse(language, parsed.tree, old, new, differences)
    parsed.latest = None if again.tree.root_node.has_error else (new, again.tree)
    return parsed.tree, again


@dataclass
class _Parsed:
    """An old version's tree, and the last new version that had no error."""

    tree: tree_sitter.Tree
    latest: tuple[Source, tree_sitter.Tree] | None = None


@recent
def _parsed(content: str, language: Language) -> _Parsed | tuple[str, float]:
    """Or why it cannot be parsed, which may have taken as long to find out."""
    try:
        return _Parsed(parse(language, content))
    except UnparsableError as cause:
        return cause.reason, cause.steps


def _reparse(
    language: Language,
    tree: tree_sitter.Tree,
    old: Source,
    new: Source,
    differences: Sequence[tuple[Range, Range]],
) -> Parse:
    """Parse `new`, reusing the tree of `old` everywhere but in the differing lines."""
    edited = tree.copy()
    if len(differences) > _MAX_EDITS:
        (first_old, first_new), (last_old, last_new) = differences[0], differences[-1]
        differences = [(Range(first_old.start, last_old.end), Range(first_new.start, last_new.end))]
    for was, now in reversed(differences):
        start = _point(old, was.start)
        last_row, last_column = _point(new, now.end)
        new_end = (start[0] + last_row - _point(new, now.start)[0], last_column)
        edited.edit(was.start, was.end, was.start + now.size, start, _point(old, was.end), new_end)
    return metering.parse(_load(language), _parser_input(language, new.content), edited)


def _point(source: Source, offset: int) -> tuple[int, int]:
    if offset == len(source.content) and source.content.endswith("\n"):
        return len(source.lines), 0
    row = source.line_at(offset)
    return row, offset - source.starts[row]


def _parser_input(language: Language, content: str) -> bytes:
    """One byte for each character, so that the tree's offsets are the text's."""
    if cause := hazard(language.grammar, content):
        raise UnparsableError(cause)
    if not content.isascii():
        content = _FOREIGN_LETTER.sub("x", content)
    return content.encode("ascii", "replace")


@cache
def _load(language: Language) -> tree_sitter.Language:
    if not language.bundled:
        module = import_module(f"tree_sitter_{language.grammar}")
        return tree_sitter.Language(getattr(module, language.loader)())
    # The bundle's own loader fails with current tree-sitter, but its grammars are sound.
    grammar = getattr(bundled_grammars(), f"tree_sitter_{language.grammar}")
    grammar.restype = ctypes.c_void_p
    signature = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    capsule = signature(("PyCapsule_New", ctypes.pythonapi))
    return tree_sitter.Language(capsule(grammar(), b"tree_sitter.Language", None))


@cache
def bundled_grammars() -> ctypes.CDLL | None:
    spec = find_spec("tree_sitter_languages")
    if spec is None or not spec.submodule_search_locations:
        return None
    library = "languages.dll" if sys.platform == "win32" else "languages.so"
    return ctypes.CDLL(f"{spec.submodule_search_locations[0]}/{library}")
