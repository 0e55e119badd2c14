"""Code as a formatter sees it: statements, each in a form that does not depend on its layout.

That form leaves out white space, the kind of quotes, the case of numbers and escapes, closing
commas and semicolons, brackets around a whole expression, and where strings are split and comments
stand.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from undrift.engine.formats.base import Source
from undrift.engine.formats.languages import Language
from undrift.engine.text.tokens import indent_of

_STRING = (
    r'''"""(?s:.*?)"""|"(?:\\(?s:.)|[^"\\\n])*+"|'''
    r"""'''(?s:.*?)'''|'(?:\\(?s:.)|[^'\\\n])*+'|`[^`]*`"""
)
_COMMENTS = {True: r"#.*", False: r"//.*|/\*(?s:.*?)\*/"}  # by whether they start with a hash
_SIGNS = {key: re.compile(rf"[\n()\[\]{{}}]|{_STRING}|{c}|\\\n") for key, c in _COMMENTS.items()}
_TOKENS = {
    key: re.compile(
        rf"[uUfFrRbB]{{0,2}}(?:{_STRING})|\d*\.\d+|\d+\.(?!\w)|\w+|{comment}|[-+*/%<>=!&|^]+|[^\s\\;]"
    )
    for key, comment in _COMMENTS.items()
}
_HASH_COMMENTS = ("python", "ruby", "bash")
_ESCAPE = re.compile(r"""\\(?:x\w\w|u\w{4}|U\w{8}|(["']))|\\.""")
# A prefix changes nothing in a string that has no escape or field to read.
_PREFIX_MATTERS = {"r": "\\", "f": "{", "b": ""}
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
# Round brackets between one of each of these hold a whole expression.
_BEFORE_WHOLE = frozenset(
    "= += -= , ( [ : => return assert if elif while in import with for del except".split()
)
_AFTER_WHOLE = frozenset(", : ) ] } => in as =".split())


class Statement(NamedTuple):
    """With the blank lines and comments above it. Together they are all of a file's lines."""

    lines: range
    depth: int  # in blocks, where indentation makes those
    text: str


def statements_of(source: Source, language: Language) -> list[Statement]:
    content, found = source.content, list[Statement]()
    opened, indents, first = list[str](), [""], 0
    # A line break within these ends no statement.
    holding = "([{" if language.indented_block else "(["
    line_start = 0
    for sign in _SIGNS[language.grammar in _HASH_COMMENTS].finditer(content):
        if sign[0] in _OPENERS:
            opened.append(sign[0])
        elif sign[0] in _CLOSERS:
            del opened[-1:]
        elif sign[0] == "\n" and not (opened and opened[-1] in holding):
            text, line_start = content[line_start : sign.start()], sign.end()
            if text.strip()[:1] not in ("", "#"):
                depth = _depth(indents, indent_of(text)) if language.indented_block else 0
                stop = source.line_at(sign.start()) + 1
                whole = content[source.starts[first] : line_start]
                found.append(Statement(range(first, stop), depth, whole))
                first = stop
    rest = Statement(range(first, len(source.lines)), 0, content[source.starts[first] :])
    return [*found, rest] if rest.lines else found


def _depth(indents: list[str], indent: str) -> int:
    """Keeps the indentation of the open blocks in `indents`. It is -1 if this fits none of them."""
    if indent in indents:
        del indents[indents.index(indent) + 1 :]
    elif indent.startswith(indents[-1]):
        indents.append(indent)
    else:
        return -1
    return len(indents)


def canonical(text: str, language: Language) -> tuple[str, ...]:
    """The tokens of the code in one spelling, and then the words of its comments."""
    code: list[str] = []
    comments: list[str] = []
    opened: list[int] = []
    for token in _TOKENS[language.grammar in _HASH_COMMENTS].findall(text):
        if token[0] == "#" or token[:2] in ("//", "/*"):
            comments += token.lstrip("#/").split()
        elif token[-1] in "\"'" and len(token) > 1:
            if not code and language.indented_block and token[-3:] in ('"""', "'''"):
                comments += token.lstrip("uUrR")[3:-3].split()  # a docstring
            else:
                _add_string(code, token)
        elif token in _CLOSERS:
            _drop_closing_comma(code, opened.pop() if opened else -1)
            code.append(token)
        else:
            opened += [len(code)] * (token in _OPENERS)
            code.append(token if token[0] not in "0123456789." else _number(token))
    return *_without_idle_brackets(code), *comments


def _number(token: str) -> str:
    """`.5`, `1.` and `0XFF` as a formatter completes them."""
    return re.sub(r"^(?=\.\d)|(?<=\d\.)$", "0", token.lower())


def _add_string(code: list[str], token: str) -> None:
    """Strings that follow each other are one. Their prefixes stand after the text, each once."""
    text = token.lstrip("uUfFrRbB")
    quotes = 3 if text[:3] in ('"""', "'''") and len(text) > 5 else 1
    body = _ESCAPE.sub(
        lambda e: e[1] or (e[0].lower() if len(e[0]) > 2 else e[0]), text[quotes:-quotes]
    )
    prefix = token[: len(token) - len(text)].lower()
    letters = {
        letter for letter, sign in _PREFIX_MATTERS.items() if letter in prefix and sign in body
    }
    earlier, _, earlier_letters = (code.pop() if code and code[-1][0] == '"' else '"\0').rpartition(
        "\0"
    )
    code.append(f"{earlier}{body}\0{''.join(sorted({*letters, *earlier_letters}))}")


def _drop_closing_comma(code: list[str], opener: int) -> None:
    """Unless it is all that makes `(a,)` or `x[a,]` a tuple."""
    if code[-1:] != [","]:
        return
    is_after_name = opener > 0 and code[opener - 1] not in _BEFORE_WHOLE
    may_be_tuple = opener >= 0 and code[opener] == ("[" if is_after_name else "(")
    if not may_be_tuple or code[opener:].count(",") > 1 or code[opener - 1] == "import":
        code.pop()


def _without_idle_brackets(code: list[str]) -> list[str]:
    idle: set[int] = set()
    opened: list[tuple[int, bool]] = []  # each open bracket, and whether it holds a comma
    for index, token in enumerate(code if "(" in code else ()):
        if token in _OPENERS:
            opened.append((index, False))
        elif token == "," and opened:
            opened[-1] = opened[-1][0], True
        elif token in _CLOSERS and opened:
            start, has_comma = opened.pop()
            ahead, behind = code[start - 1 : start], code[index + 1 : index + 2]
            is_whole = _BEFORE_WHOLE.issuperset(ahead) and _AFTER_WHOLE.issuperset(behind)
            # Among other items, they are what keeps a list of items together.
            is_item = has_comma and (
                opened or "," in (*ahead, *behind) or ahead in (["assert"], ["in"])
            )
            if token == ")" and is_whole and not is_item and index > start + 1:
                idle |= {start, index}
    return [token for index, token in enumerate(code) if index not in idle]
