"""One tokenizer for every language and format."""

from __future__ import annotations

import re

BLANKS = " \t\r\n"

# Scripts written without spaces: each character is a token.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0dff"  # combining signs, which `\w` leaves out

_NUMBER = r"0[xXbB][\da-fA-F_]+|(?:\d+(?:[._]\d+)*|(?<![\w.])\.\d+)(?:[eE][+-]?\d+(?!\w))?"
_WORD = rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]+|[{_MARKS}])+"
_OPERATOR = r"[=!]==?|[<>+\-*/|&:]=|&&|\|\||[-=]>|::|\+\+|\*\*|\?[?.]|\.\.[.=]?"

# The look-ahead only saves time, since most places are no start of anything.
TOKEN = re.compile(rf"(?=[^{BLANKS}])(?:{_NUMBER}|{_WORD}|{_OPERATOR}|.)")
WORD = re.compile(rf"(?=[^{BLANKS}])(?:{_NUMBER}|{_WORD})")
NUMBER = re.compile(_NUMBER)
_ALPHANUMERIC = re.compile(r"[^\W_]")
# An escaped quote opens nothing, or each would start the search for a closing one again.
_QUOTED = re.compile(r"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')""")


def has_substance(text: str) -> bool:
    return _ALPHANUMERIC.search(text) is not None


def is_number(token: str) -> bool:
    return NUMBER.fullmatch(token) is not None


def is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] == "_"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def open_brackets(text: str) -> int:
    """How many more brackets `text` opens than it closes."""
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def open_code_brackets(text: str) -> int:
    """The same, without the brackets inside one-line strings."""
    return open_brackets(_QUOTED.sub("", text))
