import pytest

from undrift.engine.formats.base import Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.names import read_names

# Each file, its top-level names, and the names that it uses and does not bind.
FILES = {
    "patterns.py": (
        "a, (b, *c) = source\nfor i in rows: pass\nwith opened as (d, e): pass\n"
        "squares = [n * n for n in c]\n"
        "match a:\n  case Point(x=px, y=[first, *rest]) as whole: px, first, rest, whole\n",
        "a b c i d e squares px first rest whole",
        "source rows opened Point",
    ),
    "scopes.py": (
        "@wrap\ndef f(p, q: Kind = default, *r, **s) -> list[Row]:\n  global g\n  g = local = p\n"
        "  call(key=local).member\n\n"
        "class K(Base):\n  size = 1\n  def m(self):\n    return size, local, g\n",
        "f g K",
        "wrap Kind default list Row call Base size local",
    ),
    "imports.py": ("import a.b, c as d\nfrom .m import x as y\na, c, d, x, y\n", "a d y", "c x"),
    "é.py": ("größe = 1\ngrüße + größe\n", "größe", "grüße"),
    "a.ts": (
        "import d, {a as b} from './m';\nconst {c, k: e = fallback, ...f} = source, [g] = f;\n"
        "function h<U>(p: Kind, {q}: U) { try {} catch (err) { err; }"
        "return {q, other, key: p.m}; }\n"
        "class K { m() { return m; } }\n",
        "d b c e f g h K",
        "fallback source Kind other m",
    ),
    "a.jsx": ("const A = () => <Row size={n} />;\n", "A", "Row n"),
    "a.go": (
        'package p\nimport (f "fmt"; "a/b")\n'
        "func M(a int) { x, y := f.P(a), b.Q; os.Exit(x, y) }\n",
        "f b M",
        "p int os",
    ),
    "a.rs": (
        "use a::b::{c as d, e};\nfn g((q, r): U) { let v = h(q.k); d(v, e, r); }\n",
        "d e g",
        "U h",
    ),
    "K.java": (
        "import a.b.C;\nclass K { int f(C p) { for (X i : j) { i.m(g(), f(p)); } } }\n",
        "C K",
        "X j g",
    ),
    "a.c": ("static int *f(int p) { T v = h(p); return v.a; }\n", "f", "T h"),
    "a.rb": ("def f(p)\n  a, b = g(p)\n  a.m { |z| z + b }\nend\n", "f", "g"),
    "a.php": ("<?php use A\\C; function f($p) { $x = g($p); new C($x, $y); }", "C f", "g $y"),
    "a.sh": ("f() { local a=1; g $a; }\nf\n", "f", "g"),
}


def names_in(path, text):
    source = Source(text)
    return read_names(read_versions(path, source, source, ())[1])


@pytest.mark.parametrize("path", FILES)
def test_bound_and_unbound_names(path):
    text, top_level, unbound = FILES[path]
    names = names_in(path, text)

    assert {name.text for name in names.top_level} == set(top_level.split())
    assert [name.text for name in names.unbound] == unbound.split()
    assert all(text.startswith(*name) for name in names.uses)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b, c as d", [("a.b", "a.b", None), ("d", "c", None)]),
        ("a.py", "from ..m import x as y, z", [("y", "..m", "x"), ("z", "..m", "z")]),
        ("a.js", "import d, {a as b} from './m'", [("d", "./m", "default"), ("b", "./m", "a")]),
        ("a.js", "import * as n from 'm'", [("n", "m", None)]),
        ("a.js", "export {a} from './m'", [("a", "./m", "a")]),
        ("a.js", "const {a, b: c} = require('./m')", [("a", "./m", "a"), ("c", "./m", "b")]),
    ],
)
def test_imports_say_where_a_name_comes_from(path, text, expected):
    imports = names_in(path, text).imports
    assert [(each.name.text, each.module, each.original) for each in imports] == expected


def test_exports_and_members():
    names = names_in(
        "a.js",
        "export const a = 1, {b} = o; const c = 2; export {c as d}; export default a;\n"
        "this.size = cart.items.total;",
    )
    assert names.exports == {"a", "b", "d", "default"}
    assert {(m.owner, m.name.text) for m in names.members} == {
        ("cart", "items"),
        ("cart.items", "total"),
    }
    assert "size" in names.bound
