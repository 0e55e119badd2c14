"""Source code, read through a tree-sitter tree and only where someone asks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from tree_sitter import Node, Tree

from undrift.engine.formats import python_syntax
from undrift.engine.formats.base import (
    Family,
    Fault,
    Range,
    Region,
    Role,
    Source,
    Structure,
    Unit,
)
from undrift.engine.formats.languages import Language
from undrift.engine.formats.validity import PastLimitError
from undrift.engine.text.tokens import open_brackets

# Units deeper than this are not named, which keeps a look-up cheap in generated code.
_MAX_DEPTH = 120
_MAX_FAULTS = 200
_MAX_NAME = 80

_COMMENT_NODES = ("comment", "comments", "pod_statement")  # by how their types end
_STRING_NODE = re.compile(
    r"(^|_)string(_literal|_value|_expression|_constant_expr|_\w+_quoted)?$"
    r"|^(regex(_literal|_pattern)?|heredoc_body|char(acter)?_literal|quoted_attribute_value)$"
)
_NAME_NODE = re.compile(
    r"identifier$|_name$|^(name|selectors|object_reference|constant|atom|variable|setter)$"
)
_NAME_FIELDS = ("name", "declarator", "left", "pattern", "property", "key")
_PREFIX_NODES = frozenset({"attribute_item", "decorator", "signature"})
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "do_block", "block"})
_LABELLED_CALL = re.compile(r"""([\w.]+)[( ]\s*(["'`])(.{1,200}?)\2""")
_TEST_CALLS = re.compile(r"(^|\.)[xf]?(it|test|specify|scenario|describe|context|suite)(\.|$)")
_ELEMENT_ID = re.compile(r"""<([\w-]+)(?:[^<>]*?\sid=["']?([\w-]+))?""")
_LANDMARKS = frozenset(
    [
        "head",
        "nav",
        "header",
        "footer",
        "main",
        "aside",
        "form",
        "table",
        "script",
        "style",
        "title",
    ]
)
_VISIBLE = re.compile(r"\S")
_OWN_SCOPE = frozenset({"function", "test", "handler"})


class CodeStructure(Structure):
    family = Family.CODE
    syntax_gap: str | None = None  # why `broken_since` could not tell

    def __init__(self, source: Source, language: Language, tree: Tree) -> None:
        super().__init__(source)
        self.language, self.tree = language, tree
        self._units: dict[int, Unit | None] = {}
        self._around: dict[int, tuple[Unit, ...]] = {}

    def regions(self, where: Range) -> list[Region]:
        nodes = self._walk(where, lambda node: _role(node) is Role.BODY)
        roles = ((node, _role(node)) for node in nodes)
        return [Region(self._trimmed(n), role) for n, role in roles if role is not Role.BODY]

    def units_at(self, offset: int) -> tuple[Unit, ...]:
        if offset not in self._around:
            self._around[offset] = self._find_units_at(offset)
        return self._around[offset]

    def _find_units_at(self, offset: int) -> tuple[Unit, ...]:
        units: list[Unit] = []
        for node in self._path(offset):
            for candidate in (node, *self._introduced_by(node)):
                unit = self._unit(candidate, units)
                if unit and unit not in units and unit.range.start <= offset < unit.range.end:
                    units.append(unit)
        return tuple(units)

    def units_in(self, where: Range) -> list[Unit]:
        found: list[Unit] = []
        around: list[Unit] = []
        for node in self._walk(where, lambda _: True):
            if node.type in self.language.units:
                while around and around[-1].range.end <= node.start_byte:
                    around.pop()
                if unit := self._unit(node, around):
                    around.append(unit)
                    found += [unit] * (where.start <= unit.name_offset < where.end)
        return found

    def nesting(self, offset: int) -> int:
        block = self.language.indented_block
        return sum(node.type == block for node in self._path(offset)) if block else 0

    def is_import(self, offset: int) -> bool:
        return any(node.type in self.language.imports for node in self._path(offset))

    @cached_property
    def faults(self) -> Sequence[Fault]:
        found: list[Fault] = []
        pending = [self.tree.root_node]
        while pending and len(found) < _MAX_FAULTS:
            node = pending.pop()
            if node.is_missing:
                found.append(Fault(node.start_byte, f"`{node.type}` is missing"))
            elif node.is_error:
                found.append(Fault(node.start_byte, "the code does not parse"))
            elif node.has_error:
                pending += reversed(node.children)
        return found

    def broken_since(self, old: Structure, changed: Sequence[Range]) -> Fault | None:
        more_faults = len(self.faults) > len(old.faults)
        if self.language.grammar == "python":
            try:
                return python_syntax.broken_since(old, self, changed, suspected=more_faults)
            except PastLimitError as cause:
                self.syntax_gap = str(cause)
        if not more_faults:
            return None
        # A grammar also fails on macros and on syntax newer than itself, but brackets never lie.
        if _open_brackets(self) == _open_brackets(old) and (old.faults or self.language.patchy):
            return None
        return min(self.faults, key=lambda f: min(abs(f.offset - c.start) for c in changed))

    def _walk(self, where: Range, enter: Callable[[Node], bool]) -> Iterator[Node]:
        """The named nodes that overlap `where`, parents first."""
        cursor, depth = self.tree.walk(), 0
        while True:
            node = cursor.node
            assert node is not None
            if node.start_byte >= where.end:
                return
            if node.is_named and node.end_byte > where.start:
                yield node
                may_enter = depth < _MAX_DEPTH and enter(node)
                if may_enter and cursor.goto_first_child_for_byte(where.start) is not None:
                    depth += 1
                    continue
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return
                depth -= 1

    def _path(self, offset: int) -> list[Node]:
        return list(self._walk(Range(offset, offset + 1), lambda _: True))

    def _introduced_by(self, node: Node) -> Iterator[Node]:
        """The definition that a comment, an attribute or a wrapper stands in front of."""
        following: Node | None = node
        for _ in range(_MAX_DEPTH):
            if following is None:
                return
            if _is_prefix(following):
                following = following.next_named_sibling
            elif following.type in self.language.wrappers:
                inner = (c for c in following.named_children if not _is_prefix(c))
                following = next(inner, None)
            elif following != node and following.type == "block":
                following = following.named_child(0) if following.named_child_count else None
            else:
                yield following
                return

    def _unit(self, node: Node, around: Sequence[Unit]) -> Unit | None:
        kind = self.language.units.get(node.type)
        if kind is None:
            return None
        if node.id not in self._units:
            self._units[node.id] = self._read_unit(node, kind)
        unit = self._units[node.id]
        is_local = unit and unit.kind == "variable" and any(u.kind in _OWN_SCOPE for u in around)
        return None if is_local else unit

    def _read_unit(self, node: Node, kind: str) -> Unit | None:
        head = self.source.content[node.start_byte : min(node.end_byte, node.start_byte + 400)]
        if kind == "call":
            return self._labelled_call(node, head)
        if kind == "element":
            tag = _ELEMENT_ID.match(head)
            if not tag or not (tag[2] or tag[1] in _LANDMARKS):
                return None
            name = f"#{tag[2]}" if tag[2] else tag[1]
            return Unit(kind, name, self._extent(node), node.start_byte)
        named = _name_node(node)
        is_mention = node.type.endswith("_specifier") and not node.child_by_field_name("body")
        if named is None or is_mention:
            return None
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if kind in ("variable", "assigned") and value and value.type in _FUNCTION_VALUES:
            kind = "function"
        elif kind == "assigned":
            return None
        name = " ".join(self.source[Range(*named.byte_range)].split())[:_MAX_NAME]
        return Unit(kind, name, self._extent(node), named.start_byte)

    def _labelled_call(self, node: Node, head: str) -> Unit | None:
        """`test("adds", () => ...)` or `get "/" do`: a block of code that a string names."""
        label = _LABELLED_CALL.match(head)
        body = node.child_by_field_name("block") or node.child_by_field_name("arguments")
        if not label or not body:
            return None
        if not any(part.type in _FUNCTION_VALUES for part in (body, *body.named_children[-1:])):
            return None
        kind = "test" if _TEST_CALLS.search(label[1]) else "handler"
        return Unit(kind, label[3], self._extent(node), node.start_byte + label.start(3))

    def _extent(self, node: Node) -> Range:
        while (parent := node.parent) and parent.type in self.language.wrappers:
            is_list = parent.named_child_count > _MAX_DEPTH
            if is_list or sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        start, first = node.start_byte, node
        for _ in range(_MAX_DEPTH):
            # A comment above a block's first statement is the block's sibling.
            above = first.prev_named_sibling or (first.parent and first.parent.prev_named_sibling)
            if not above or not _is_prefix(above) or not self._stands_above(above, start):
                break
            start, first = above.start_byte, above
        lines = self.source.whole_lines(Range(start, node.end_byte))
        return lines if self._opens_line(start) else Range(start, node.end_byte)

    def _stands_above(self, node: Node, start: int) -> bool:
        text = self._trimmed(node)
        between = self.source.content[text.end : start]
        return self._opens_line(text.start) and between.count("\n") <= 1 and not between.strip()

    def _opens_line(self, offset: int) -> bool:
        line_start = self.source.starts[self.source.line_at(offset)]
        return _VISIBLE.search(self.source.content, line_start, offset) is None

    def _trimmed(self, node: Node) -> Range:
        """Some grammars count the line end as part of a comment."""
        start, end = node.byte_range
        while end > start and self.source.content[end - 1 : end] in "\r\n":
            end -= 1
        return Range(start, end)


def _open_brackets(structure: Structure) -> int:
    whole = Range(0, len(structure.source.content))
    quoted = sum(open_brackets(structure.source[where]) for where, _ in structure.regions(whole))
    return open_brackets(structure.source.content) - quoted


def _role(node: Node) -> Role:
    kind = node.type
    if kind == "expression_statement" and node.child_count == 1:
        is_docstring = node.children[0].type == "string" and node.children[0].child_count <= 3
        opens = node.children[0].child(0) if is_docstring else None
        return Role.COMMENT if opens and opens.type == "string_start" else Role.BODY
    if kind == "literal":  # SQL has one type for numbers and strings
        return Role.STRING if (node.text or b"").endswith(b"'") else Role.BODY
    return _role_of_type(kind)


@cache
def _role_of_type(kind: str) -> Role:
    if kind.endswith(_COMMENT_NODES):
        return Role.COMMENT
    return Role.STRING if _STRING_NODE.search(kind) else Role.BODY


def _is_prefix(node: Node) -> bool:
    return node.type.endswith(_COMMENT_NODES) or node.type in _PREFIX_NODES


def _name_node(node: Node) -> Node | None:
    """Grammars name a definition by a field, through declarators, or by its first identifier."""
    for _ in range(_MAX_DEPTH):
        fields = (node.child_by_field_name(field) for field in _NAME_FIELDS)
        children = (
            child
            for child in node.named_children
            if _NAME_NODE.search(child.type) or child.type.endswith("_element")
        )
        inner = next(filter(None, fields), None)
        if node.type == "impl_item":
            inner = node.child_by_field_name("type")
        elif node.type == "function_declaration_left":  # Elm, where `pattern` is a parameter
            inner = node.named_child(0)
        declared = (child for child in node.named_children if "_declarat" in child.type)
        inner = inner or next(declared, None) or next(children, None)
        if inner is None or not inner.named_child_count or _NAME_NODE.search(inner.type):
            return inner
        node = inner
    return None
