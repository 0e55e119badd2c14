"""Edits JSON as text, so that the rest of a file keeps its layout, escapes and comments."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Route = Sequence[str | int]  # keys and indexes, from the top

_STRING, _COMMENT = r'"(?:[^"\\]|\\.)*"', r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_STRING}|[^\s\"{{}}\[\],:]+|\S", re.DOTALL)


class _Node(NamedTuple):
    head: int  # where its key begins, if it has one
    start: int
    end: int
    children: dict[str | int, _Node]


def read(text: str) -> Any:
    """Raises `ValueError` if `text` is not JSON. Comments are allowed."""
    return json.loads(_without_comments(text))


def replace(text: str, route: Route, value: object) -> str:
    node = _find(text, route)
    return text[: node.start] + json.dumps(value, ensure_ascii=False) + text[node.end :]


def append(text: str, route: Route, value: object, key: str | None = None) -> str:
    """Add a last item to an array, or with `key` to an object."""
    parent = _find(text, route)
    last = max(parent.children.values(), default=None)
    after = len(text[: parent.end - 1].rstrip())  # past any comment on the last item
    label = "" if key is None else f"{json.dumps(key)}: "
    if last and "\n" not in text[parent.start : parent.end]:
        addition = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        step, newline = found[1] if found else "  ", "\r\n" if "\r\n" in text else "\n"
        margin = _margin(text, last.head) if last else _margin(text, parent.head) + step
        lines = (label + json.dumps(value, indent=step, ensure_ascii=False)).split("\n")
        addition = "".join(newline + margin + line for line in lines)
        if "\n" not in text[after : parent.end] and not last:
            addition += newline + _margin(text, parent.head)
    text = text[:after] + addition + text[after:]
    return f"{text[: last.end]},{text[last.end :]}" if last else text


def remove(text: str, route: Route) -> str:
    """The inverse of `append`, for an item in any place."""
    parent, bare = _find(text, route[:-1]), _without_comments(text)
    node = parent.children[route[-1]]
    before, after = bare[: node.head].rstrip(), bare[node.end :].lstrip()
    start = len(text[: node.head].rstrip())
    # What follows on its line must not end up in a comment above it.
    is_commented = "//" in text[len(before) : start].rpartition("\n")[2]
    is_followed = text[node.end :].partition("\n")[0].strip()
    cuts = [(node.head if is_commented and is_followed else start, node.end)]
    if before.endswith(","):
        cuts.append((len(before) - 1, len(before)))
    elif after.startswith(","):
        cuts.append((len(text) - len(after), len(text) - len(after) + 1))
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + text[end:]
    return text


def _without_comments(text: str) -> str:
    """Comments and a byte order mark become blanks, so that all else keeps its offset."""
    return re.sub(
        rf"({_STRING})|{_COMMENT}|\A\ufeff",
        lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]),
        text,
        flags=re.DOTALL,
    )


def _margin(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, route: Route) -> _Node:
    tokens = (t for t in _TOKEN.finditer(_without_comments(text)) if t[0] not in (",", ":"))
    first = next(tokens)
    node = _node(first.start(), first, tokens)
    for step in route:
        node = node.children[step]
    return node


def _node(head: int, first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    children: dict[str | int, _Node] = {}
    token = first
    while first[0] in ("{", "[") and (token := next(tokens))[0] not in ("}", "]"):
        if first[0] == "{":
            children[json.loads(token[0])] = _node(token.start(), next(tokens), tokens)
        else:
            children[len(children)] = _node(token.start(), token, tokens)
    return _Node(head, first.start(), token.end(), children)
