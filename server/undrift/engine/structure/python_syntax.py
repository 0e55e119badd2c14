"""Asks Python's own parser, because the grammar accepts wrong indentation."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from undrift.engine.recent import recent
from undrift.engine.structure.base import Fault, Range, Structure
from undrift.engine.structure.stack import ANY_DEPTH, on_deep_stack
from undrift.engine.structure.validity import TOO_DEEP, PastLimitError

# The parser recurses for every sign, and far more for a bracket.
_STACK_PER_CHARACTER, _STACK_PER_BRACKET = 300, 5000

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
    """Raises `PastLimitError` if Python cannot tell."""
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
    functions = set()
    for where in changed:
        around = [u for u in new.units_at(where.start) if u.kind != "class"]
        if not around or not around[0].range.covers(where):
            return False
        functions.add(new.source.whole_lines(around[0].range))
    texts = (new.source[function] for function in sorted(functions))
    return not any(_error(f"if 1:\n{text}" if text[:1] in " \t" else text) for text in texts)


@recent
def _error(content: str) -> _Error | None:
    need = _STACK_PER_CHARACTER * len(content) + _STACK_PER_BRACKET * sum(map(content.count, "([{"))
    return on_deep_stack(partial(_compile, content), min(need, ANY_DEPTH))


def _compile(content: str) -> _Error | None:
    """The tree has to be freed on the same deep stack."""
    try:
        ast.parse(content, _NAME)
    except SyntaxError as error:
        line = max((error.lineno or 1) - 1, 0)
        return _Error(line, error.msg, isinstance(error, IndentationError))
    except (RecursionError, MemoryError):
        raise PastLimitError(TOO_DEEP) from None
    except ValueError:
        return None
    return None
