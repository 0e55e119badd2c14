"""Texts on which a grammar's hand-written scanner ends the process or never finishes.

A scanner saves its stack of open things in 1,024 bytes, and not all of them check that it fits.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

# Recovering from an error takes longer with every open bracket. Python itself allows 200.
MAX_BRACKET_DEPTH = 1000
# Python's scanner overflows from 384 levels and Scala's at 100. Real code stays under 30.
MAX_INDENT_LEVELS = {"python": 200, "scala": 90}
# HTML's scanner rebuilds its stack for every token. Browsers stop nesting at about this depth.
MAX_TAG_DEPTH = 512
# Of those 1,024 bytes. A heredoc takes its name and a few more, and so does each open string.
_MAX_HEREDOC_BYTES = 800
_ENTRY_BYTES = 8
# Julia's scanner exits at 1,024 open strings, and after an error any quote may open one.
MAX_JULIA_QUOTES = 1000
# Perl's scanner copies all open heredocs for every token, and after an error none may close.
MAX_PERL_HEREDOCS = 2000

_AS_ROUND = bytes.maketrans(b"[{]}", b"(())")
_NO_BRACKETS = bytes(set(range(256)).difference(b"([{}])"))
_INDENT = re.compile(r"\n[ \t\f\v\r]*+(?:\\\r?\n[ \t\f\v\r]*+)*+")
_CONTINUED_TWICE = re.compile(r"\\\r?\n[ \f\r]*+\\")
_HEREDOC = re.compile(r"""<<[~-]?[ \t]*+('[^']*+|"[^"]*+|`[^`]*+|[^\s<,)]*+)""")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)(?:[^<>]*?(/)>)?")
_VOID_TAGS = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()
)
_CLOSED_BY = {
    **{tag: (tag,) for tag in ("li", "p", "tr", "optgroup")},
    **dict.fromkeys(("td", "th"), ("td", "th", "tr")),
    **dict.fromkeys(("dt", "dd"), ("dt", "dd")),
}


def hazard(grammar: str, content: str) -> str | None:
    """Why this grammar must not read this text, if it must not."""
    check = _CHECKS.get(grammar)
    return _brackets(content) or (check(content) if check else None)


def _brackets(content: str) -> str | None:
    """It looks for a long row of opening ones, which is far quicker than counting the depth."""
    brackets = content.encode("ascii", "ignore").translate(_AS_ROUND, _NO_BRACKETS)
    is_deep = b"(" * MAX_BRACKET_DEPTH in brackets.replace(b"()", b"").replace(b"()", b"")
    return f"its brackets nest {MAX_BRACKET_DEPTH:,} or more deep" if is_deep else None


def _indentation(limit: int, content: str) -> str | None:
    is_narrow = " " * (limit // 2) not in content and "\t" not in content and "\v" not in content
    if is_narrow and not _CONTINUED_TWICE.search(content):
        return None
    is_deep = len(set(_INDENT.findall(content))) > limit
    return f"it has more than {limit} indentation levels" if is_deep else None


def _heredocs(content: str) -> str | None:
    """All heredocs of a line are open at once, and each level of `#{` may open as many."""
    if "<<" not in content:
        return None
    lines = (line for line in content.split("\n") if "<<" in line)
    widest = max(sum(len(name) + _ENTRY_BYTES for name in _HEREDOC.findall(n)) for n in lines)
    deepest = depth = 0
    opened: list[bool] = []
    for bracket in re.findall(r"#?\{|\}", content):
        if bracket != "}":
            opened.append(bracket != "{")
            depth += opened[-1]
            deepest = max(deepest, depth)
        elif opened:
            depth -= opened.pop()
    is_full = (deepest + 1) * widest > _MAX_HEREDOC_BYTES
    return "its heredocs are too many at once, too deep or too long-named" if is_full else None


def _tags(content: str) -> str | None:
    if content.count("<") <= MAX_TAG_DEPTH:
        return None
    stack: list[str] = []
    for closes, name, is_empty in _TAG.findall(content.lower()):
        if closes:
            while name in stack and stack.pop() != name:
                pass
            continue
        while stack and name in _CLOSED_BY.get(stack[-1], ()):
            stack.pop()
        if not is_empty and name not in _VOID_TAGS:
            stack.append(name)
        if len(stack) > MAX_TAG_DEPTH:
            return f"its tags nest more than {MAX_TAG_DEPTH} deep"
    return None


def _quotes(content: str) -> str | None:
    is_full = len(re.findall(r'(?<![\\"])"""|["`]', content)) > MAX_JULIA_QUOTES
    return f"it has more than {MAX_JULIA_QUOTES:,} quotation marks" if is_full else None


def _shifts(content: str) -> str | None:
    is_full = content.count("<<") > MAX_PERL_HEREDOCS
    return f"it has `<<` more than {MAX_PERL_HEREDOCS:,} times" if is_full else None


_CHECKS: dict[str, Callable[[str], str | None]] = {
    **{grammar: partial(_indentation, limit) for grammar, limit in MAX_INDENT_LEVELS.items()},
    "ruby": _heredocs,
    "html": _tags,
    "perl": _shifts,
    "julia": _quotes,
}
