"""Asks Python's own parser, because the grammar accepts wrong indentation."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from undrift.engine.recent import recent
from undrift.engine.structure.base import Fault, Range, Structure

_NAME = "<undrift review>"
_MAX_FUNCTIONS = 50

# A bad escape in the reviewed code is not ours to warn of.
warnings.filterwarnings("ignore", module=_NAME)


class _Error(NamedTuple):
    line: int
    message: str
    is_indentation: bool


def broken_since(
    old: Structure, new: Structure, changed: Sequence[Range], *, suspected: bool
) -> Fault | None:
    if not suspected and _functions_compile(new, changed):
        return None
    error = _error(new.source.content)
    # Other errors may only mean that the code is newer than this interpreter.
    if error is None or not (suspected or error.is_indentation):
        return None
    if _error(old.source.content):
        return None
    return Fault(new.source.of_lines(error.line, error.line).start, error.message)


def _functions_compile(new: Structure, changed: Sequence[Range]) -> bool:
    """A cheap first look, which spares compiling a large file for a small edit."""
    if len(changed) > _MAX_FUNCTIONS:
        return False
    for where in changed:
        around = [u for u in new.units_at(where.start) if u.kind != "class"]
        if not around or not around[0].range.covers(where):
            return False
        text = new.source[new.source.whole_lines(around[0].range)]
        if _error(f"if 1:\n{text}" if text[:1] in " \t" else text):
            return False
    return True


@recent
def _error(content: str) -> _Error | None:
    try:
        ast.parse(content, _NAME)
    except SyntaxError as error:
        line = max((error.lineno or 1) - 1, 0)
        return _Error(line, error.msg, isinstance(error, IndentationError))
    except (ValueError, RecursionError, MemoryError):
        return None
    return None
