"""The names that a code file binds, imports and uses, read from its syntax tree.

Grammars name their nodes and fields alike, so one set of tables serves them all. Scopes are
functions and classes, never blocks. That errs towards a name being bound, so a use in `unbound`
has no binding in the file, though it may be a built-in or come from another file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from undrift.engine.formats.base import Range
from undrift.engine.formats.code import CodeStructure

_WITHOUT_NAMES = ("html", "css", "sql")
_NAME = re.compile(r"identifier(_pattern)?$|^(name|constant|variable_name|command_name)$")
# These name a member or a label wherever they stand.
_NO_VARIABLE = re.compile(r"^(private_)?(property|field|statement)_identifier$")
_SCOPE = re.compile(
    r"^(generator_|arrow_|local_|anonymous_)?(func(tion)?|method|singleton_method|constructor)"
    r"(_definition|_declaration|_item|_expression|_literal|_statement)?$"
    r"|^(lambda|closure)(_expression|_literal)?$|_comprehension$|^generator_expression$"
)
_CLASS = re.compile(r"^class(_definition|_declaration|_specifier)?$|^(impl|trait)_item$")

# A place is a node's type and the field that a child has in it, as in `assignment.left`.
_BINDING_PLACE = re.compile(
    r"\.(name|declarator|pattern|alias|parameters?|type_parameters|bound_identifier)$"
    r"|^(assignment|for_\w+|foreach_statement|range_clause|short_var_declaration)\.left$"
    r"|^(type_alias_statement\.left|(pair|dict)_pattern\.value|for_statement\.variable)$"
    r"|^(case_clause|global_statement|parameter|variable_declaration)\.$"
    r"|(parameters|_params)\.$|field_definition\.property$"
)
# In a binding place, the parts of these bind too: `(a, *b)`, `{c, d: e}`, `*f[]`.
_PATTERN = re.compile(
    r"pattern|parameter|declarator$|_list$|^(tuple|list|list_splat|type|generic_type|dotted_name)$"
)
_USED_FIELDS = frozenset({"type", "value", "right", "key", "size", "default_value"})
_MEMBER_PLACE = re.compile(
    r"^(attribute\.attribute|member_expression\.property|scope_resolution\.name|call\.method"
    r"|(selector_expression|field_expression|field_access)\.field"
    r"|(method_invocation|member_\w+|scoped_\w+|qualified_\w+|nested_type_identifier)\.name)$"
)
_USING_PLACE = re.compile(
    r"^(export_specifier|jsx_\w+|(marker_)?annotation|attribute|command|generic_name)\.name$"
    r"|^method_invocation\.name$"
)
# Python reads a method's annotations and defaults in its class.
_HEADER_PLACE = re.compile(r"\.(return_type|superclasses)$|_parameter\.(type|value)$")
_LABEL_PLACE = re.compile(
    r"^(keyword_argument\.name|(value_)?argument\.name|export_specifier\.alias|\w+\.label)$"
)
_IMPORTED_ITEM = re.compile(
    r"^(import_specifier|export_specifier|namespace_import|import_require_clause|aliased_import"
    r"|import_spec|use_as_clause|use_wildcard|namespace_use_clause|wildcard_import"
    r"|dotted_name|(scoped_|qualified_)?identifier)$"
)


class Name(NamedTuple):
    text: str
    offset: int


class Member(NamedTuple):
    """The use of `owner.name`. The owner is empty unless it is a plain or dotted name."""

    owner: str
    name: Name


class Import(NamedTuple):
    name: Name  # as this file calls it
    module: str  # as written: `.cart`, `./cart.js`. Empty where the language has no such part
    original: str | None  # what the module calls it, or None for the module itself
    item: Range  # its part of the statement
    statement: Range


@dataclass
class Names:
    top_level: list[Name] = field(default_factory=list)  # bound outside functions and classes
    bound: set[str] = field(default_factory=set)  # in any scope, or as a member
    attributes: set[str] = field(default_factory=set)  # methods and fields that it defines
    imports: list[Import] = field(default_factory=list)
    uses: list[Name] = field(default_factory=list)
    unbound: list[Name] = field(default_factory=list)  # the uses that no binding reaches
    members: list[Member] = field(default_factory=list)
    exports: set[str] | None = None  # where a file has to say what others may import
    has_wildcard: bool = False  # an import or export of all that a module has


def read_names(structure: CodeStructure) -> Names:
    """This walks the whole tree, which takes several times as long as parsing it."""
    if structure.language.grammar in _WITHOUT_NAMES:
        return Names()
    return _Reader(structure).read()


@dataclass(eq=False)
class _Scope:
    outer: _Scope | None
    is_class: bool = False
    is_hidden_from_inner: bool = False  # a Python class's names are not its methods'
    names: set[str] = field(default_factory=set)

    def has(self, name: str) -> bool:
        scope: _Scope | None = self
        while scope and (name not in scope.names or (scope.is_hidden_from_inner and scope != self)):
            scope = scope.outer
        return scope is not None


class _Visit(NamedTuple):
    node: Node
    scope: _Scope
    binds_in: _Scope | None = None  # set in a binding place


class _Reader:
    def __init__(self, structure: CodeStructure) -> None:
        self._structure, self._grammar = structure, structure.language.grammar
        self._names, self._top = Names(), _Scope(None)
        self._uses: list[tuple[Name, _Scope]] = []

    def read(self) -> Names:
        pending = [_Visit(self._structure.tree.root_node, self._top)]
        while pending:  # No recursion, since generated code nests without limit.
            pending += reversed(list(self._visit(*pending.pop())))
        self._names.uses = [name for name, _ in self._uses]
        self._names.unbound = [name for name, scope in self._uses if not scope.has(name.text)]
        return self._names

    def _visit(self, node: Node, scope: _Scope, binds_in: _Scope | None) -> Iterator[_Visit]:
        kind = node.type
        if kind == "export_statement":
            self._export(node)
        is_reexport = kind == "export_statement" and node.child_by_field_name("source")
        if kind in self._structure.language.imports or is_reexport:
            self._import(node, None if is_reexport else scope)
        elif _is_name(node) or (binds_in and kind == "word"):
            if binds_in:
                self._bind(self._name(node), None if _NO_VARIABLE.match(kind) else binds_in)
            elif not _NO_VARIABLE.match(kind):
                self._uses.append((self._name(node), scope))
        else:
            if kind == "variable_declarator":
                self._require(node)
            yield from self._children(node, scope, binds_in)

    def _children(self, node: Node, scope: _Scope, binds_in: _Scope | None) -> Iterator[_Visit]:
        kind, inner = node.type, scope
        if _SCOPE.search(kind) or _CLASS.match(kind):
            is_class = bool(_CLASS.match(kind))
            inner = _Scope(scope, is_class, is_class and self._grammar == "python")
        elif kind == "global_statement":
            scope = inner = self._top
        is_pattern = binds_in is not None and _is_pattern(node)
        for role, child in _fields(node):
            place = f"{kind}.{role}"
            if _LABEL_PLACE.match(place) or (kind == "keyword_pattern" and child == node.child(0)):
                continue
            if _is_member(node, place, child):
                self._member(node, child, is_assigned=binds_in is not None)
            elif _USING_PLACE.match(place):
                yield _Visit(child, scope)
            elif role in ("name", "declarator"):  # A definition's own name is outside it.
                yield _Visit(child, inner, binds_in or scope)
            elif _BINDING_PLACE.search(place) or (self._grammar == "php" and role == "left"):
                yield _Visit(child, inner, inner)
            elif self._grammar == "python" and _HEADER_PLACE.search(place):
                yield _Visit(child, inner.outer or inner)
            else:
                is_part = is_pattern and role not in _USED_FIELDS
                yield _Visit(child, inner, binds_in if is_part else None)

    def _bind(self, name: Name, scope: _Scope | None) -> None:
        self._names.bound.add(name.text)
        if scope:
            scope.names.add(name.text)
        if scope is None or scope.is_class:
            self._names.attributes.add(name.text)
        if scope is self._top:
            self._names.top_level.append(name)

    def _member(self, access: Node, member: Node, *, is_assigned: bool) -> None:
        is_target = access.parent and access.parent.child_by_field_name("left") == access
        if is_assigned or (is_target and access.parent and "assignment" in access.parent.type):
            self._bind(self._name(member), None)
            return
        owner = access.named_children[0]
        is_short = owner.end_byte - owner.start_byte < 100
        is_dotted = is_short and re.fullmatch(r"[\w$.]+", self._text(owner))
        self._names.members.append(
            Member(self._text(owner) if is_dotted else "", self._name(member))
        )

    def _import(self, statement: Node, scope: _Scope | None) -> None:
        source = statement.child_by_field_name("module_name") or _source_of(statement)
        module = self._text(source).strip("\"'`") if source else ""
        items = [item for item in _items(statement) if item != source]
        self._names.has_wildcard |= self._text(statement).rstrip("; ").endswith("*") or (
            statement.type == "export_statement" and not items
        )
        for item in items:
            if "wildcard" in item.type:
                self._names.has_wildcard = True
            elif imported := self._imported(item, module):
                name, home, original = imported
                places = Range(*item.byte_range), Range(*statement.byte_range)
                self._names.imports.append(Import(name, home, original, *places))
                self._bind(name._replace(text=name.text.partition(".")[0]), scope)

    def _imported(self, item: Node, module: str) -> tuple[Name, str, str | None] | None:
        """What one item of an import binds, with its module and its name there."""
        leaves = [self._name(leaf) for leaf in _leaves(item)]
        if item.type == "import_spec":  # Go
            path = self._text(item.named_children[-1]).strip('"`')
            own = Name(re.sub(r"/v\d+$", "", path).rpartition("/")[2], item.start_byte)
            return leaves[0] if leaves else own, path, None
        if not leaves:
            return None
        if self._grammar == "python" and not module:  # `import a.b` goes by its whole name.
            whole = item.child_by_field_name("name") or item
            return leaves[-1] if whole != item else self._name(item), self._text(whole), None
        if item.type in ("namespace_import", "import_require_clause"):
            return leaves[0], module, None
        if item.parent and item.parent.type == "import_clause":
            return leaves[0], module, "default"
        return leaves[-1], module, leaves[-2 if item.child_by_field_name("alias") else -1].text

    def _require(self, declarator: Node) -> None:
        """`const cart = require("./cart")` and `const {total} = require("./cart")`."""
        target, call = (declarator.child_by_field_name(role) for role in ("name", "value"))
        if not (target and call and declarator.parent and call.end_byte - call.start_byte < 300):
            return
        if found := re.fullmatch(r"""require\(["']([^"']+)["']\)""", self._text(call)):
            is_whole, statement = _is_name(target), Range(*declarator.parent.byte_range)
            for item in [target] if is_whole else target.named_children:
                if leaves := [self._name(leaf) for leaf in _leaves(item)]:
                    original = None if is_whole else leaves[0].text
                    self._names.imports.append(
                        Import(leaves[-1], found[1], original, Range(*item.byte_range), statement)
                    )

    def _export(self, statement: Node) -> None:
        exports = self._names.exports = self._names.exports or set()
        declaration = statement.child_by_field_name("declaration")
        if any(child.type == "default" for child in statement.children):
            exports.add("default")
        elif declaration:
            declarators = [c for c in declaration.named_children if "declarator" in c.type]
            targets = (node.child_by_field_name("name") for node in declarators or [declaration])
            exports.update(self._text(n) for target in targets if target for n in _leaves(target))
        else:
            exports.update(self._text(n) for item in _items(statement) for n in _leaves(item)[-1:])

    def _name(self, node: Node) -> Name:
        return Name(self._text(node), node.start_byte)

    def _text(self, node: Node) -> str:
        """From the source, since the tree has only stand-ins for letters outside ASCII."""
        return self._structure.source[Range(*node.byte_range)]


def _is_name(node: Node) -> bool:
    is_whole = node.type in ("variable_name", "command_name") or not node.named_child_count
    return is_whole and bool(_NAME.search(node.type))


def _is_pattern(node: Node) -> bool:
    # In a `case`, `Point(...)` and `Colour.RED` are used, and only a lone name is bound.
    if node.type == "dotted_name":
        return node.named_child_count == 1 and bool(node.parent and "class" not in node.parent.type)
    return bool(_PATTERN.search(node.type))


def _is_member(access: Node, place: str, child: Node) -> bool:
    is_placed = _MEMBER_PLACE.match(place) or access.type == "navigation_expression"
    return bool(is_placed) and child != access.named_child(0) and _is_name(child)


def _fields(node: Node) -> Iterator[tuple[str, Node]]:
    """The named children, each with its field or else an empty name."""
    cursor = node.walk()
    has_more = cursor.goto_first_child()
    while has_more:
        if (child := cursor.node) and child.is_named:
            yield cursor.field_name or "", child
        has_more = cursor.goto_next_sibling()


def _source_of(statement: Node) -> Node | None:
    holders = (statement, *statement.named_children)
    return next(filter(None, (node.child_by_field_name("source") for node in holders)), None)


def _items(statement: Node) -> list[Node]:
    """The parts of an import that each bring in one name."""
    found, pending = [], statement.named_children[::-1]
    while pending:
        node = pending.pop()
        if _IMPORTED_ITEM.match(node.type):
            found.append(node)
        elif node.type != "relative_import":
            pending += [child for role, child in _fields(node) if role != "path"][::-1]
    return found


def _leaves(node: Node) -> list[Node]:
    found, pending = [], [node]
    while pending:
        if _is_name(node := pending.pop()):
            found.append(node)
        else:
            pending += node.named_children[::-1]
    return found
