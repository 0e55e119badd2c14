"""All that differs between programming languages: one small table each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Language:
    """Node types are those of the tree-sitter grammar. Comments and strings are found by name."""

    grammar: str
    suffixes: tuple[str, ...]
    units: Mapping[str, str]  # node type -> kind
    imports: frozenset[str] = frozenset()
    wrappers: frozenset[str] = frozenset()  # nodes around a definition that belong to it
    loader: str = "language"
    interpreters: tuple[str, ...] = ()
    indented_block: str | None = None  # the node type of a block, where indentation makes one
    bundled: bool = field(default=False, kw_only=True)  # only in the `more-grammars` extra

    @property
    def patchy(self) -> bool:
        """Whether valid code often fails to parse, because of macros, dialects or templates."""
        return self.bundled or self.grammar in ("c", "cpp", "sql", "html", "css", "kotlin", "swift")


def _language(
    grammar: str,
    suffixes: str,
    imports: str = "",
    wrappers: str = "",
    *,
    loader: str = "language",
    interpreters: str = "",
    indented_block: str | None = None,
    bundled: bool = False,
    **kinds: str,
) -> Language:
    return Language(
        grammar,
        tuple(suffixes.split()),
        {node: kind.rstrip("_") for kind, nodes in kinds.items() for node in nodes.split()},
        frozenset(imports.split()),
        frozenset(wrappers.split()),
        loader,
        tuple(interpreters.split()),
        indented_block,
        bundled=bundled,
    )


def _script(grammar: str, suffixes: str, loader: str, interpreters: str = "") -> Language:
    return _language(
        grammar,
        suffixes,
        "import_statement",
        "export_statement lexical_declaration variable_declaration expression_statement",
        loader=loader,
        interpreters=interpreters,
        function="function_declaration generator_function_declaration method_definition",
        class_="class_declaration abstract_class_declaration",
        type="interface_declaration type_alias_declaration enum_declaration",
        variable="variable_declarator field_definition public_field_definition property_signature",
        call="call_expression",
        assigned="assignment_expression pair",
    )


def _c_family(grammar: str, suffixes: str) -> Language:
    return _language(
        grammar,
        suffixes,
        "preproc_include using_declaration",
        "template_declaration",
        function="function_definition preproc_function_def",
        class_="class_specifier",
        type="struct_specifier enum_specifier union_specifier type_definition",
        variable="declaration field_declaration preproc_def enumerator",
    )


_JVM_TYPES = "interface_declaration enum_declaration record_declaration struct_declaration"

LANGUAGES = (
    _language(
        "python",
        ".py .pyi .pyw",
        "import_statement import_from_statement future_import_statement",
        "decorated_definition expression_statement",
        interpreters="python",
        indented_block="block",
        function="function_definition",
        class_="class_definition",
        variable="assignment",
    ),
    _script("javascript", ".js .jsx .mjs .cjs", "language", "node"),
    _script("typescript", ".ts .mts .cts", "language_typescript"),
    _script("typescript", ".tsx", "language_tsx"),
    _language(
        "go",
        ".go",
        "import_declaration",
        "type_declaration const_declaration var_declaration",
        function="function_declaration method_declaration",
        type="type_spec",
        variable="const_spec var_spec field_declaration method_elem",
    ),
    _language(
        "rust",
        ".rs",
        "use_declaration extern_crate_declaration",
        function="function_item function_signature_item macro_definition",
        type="struct_item enum_item union_item trait_item type_item",
        module="impl_item mod_item",
        variable="const_item static_item field_declaration enum_variant",
    ),
    _language(
        "java",
        ".java",
        "import_declaration",
        function="method_declaration constructor_declaration",
        class_="class_declaration",
        type=_JVM_TYPES,
        variable="field_declaration constant_declaration enum_constant",
    ),
    _c_family("c", ".c"),
    _c_family("cpp", ".h .cc .cpp .cxx .hh .hpp .hxx .ino"),
    _language(
        "c_sharp",
        ".cs",
        "using_directive",
        function="method_declaration constructor_declaration local_function_statement",
        class_="class_declaration",
        type=_JVM_TYPES,
        variable="field_declaration property_declaration enum_member_declaration",
    ),
    _language(
        "ruby",
        ".rb .rake .gemspec .ru Gemfile Rakefile",
        interpreters="ruby",
        function="method singleton_method",
        class_="class",
        module="module",
        variable="assignment",
        call="call",
    ),
    _language(
        "php",
        ".php",
        "namespace_use_declaration",
        loader="language_php",
        interpreters="php",
        function="function_definition method_declaration",
        class_="class_declaration",
        type="interface_declaration trait_declaration enum_declaration",
        variable="const_declaration property_declaration enum_case",
    ),
    _language(
        "kotlin",
        ".kt .kts",
        "import",
        function="function_declaration",
        class_="class_declaration object_declaration",
        variable="property_declaration enum_entry",
    ),
    _language(
        "swift",
        ".swift",
        "import_declaration",
        function="function_declaration protocol_function_declaration init_declaration",
        class_="class_declaration",
        type="protocol_declaration typealias_declaration",
        variable="property_declaration enum_entry",
    ),
    _language(
        "bash",
        ".sh .bash .zsh .bashrc .zshrc",
        wrappers="declaration_command",
        interpreters="sh bash zsh dash",
        function="function_definition",
        variable="variable_assignment",
    ),
    _language(
        "sql",
        ".sql",
        wrappers="statement",
        function="create_function create_procedure create_trigger",
        table="create_table",
        view="create_view create_materialized_view",
        index="create_index",
        variable="column_definition",
    ),
    _language("html", ".html .htm .vue .svelte", element="element script_element style_element"),
    _language(
        "css",
        ".css",
        "import_statement",
        rule="rule_set keyframes_statement",
        variable="declaration",
    ),
    # The bundle's Lua grammar is left out: it fails on valid code.
    _language(
        "scala",
        ".scala .sc",
        "import_declaration",
        bundled=True,
        function="function_definition",
        class_="class_definition object_definition trait_definition",
        variable="val_definition var_definition",
    ),
    _language("perl", ".pl .pm", "use_no_statement", bundled=True, function="function_definition"),
    _language(
        "julia",
        ".jl",
        "import_statement",
        bundled=True,
        function="function_definition short_function_definition",
    ),
    _language("haskell", ".hs", "import", bundled=True, function="function"),
    _language(
        "ocaml", ".ml", "open_module", "value_definition", bundled=True, function="let_binding"
    ),
    _language("erlang", ".erl", wrappers="fun_decl", bundled=True, function="function_clause"),
    _language("elm", ".elm", "import_clause", bundled=True, function="value_declaration"),
)
