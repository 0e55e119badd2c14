"""Each case has the files before the turn, as they are now, and as a revert would leave them."""

import pytest

from undrift.engine.report.lost_imports import with_import
from undrift.engine.report.merge import merge
from undrift.engine.report.revert_check import check_revert


class Others:
    def __init__(self, files):
        self.read, self._files = files.get, files

    def search(self, text, limit):
        return [path for path, data in self._files.items() if text.encode() in data][:limit]


def problems(path, original, before, after, others=()):
    sides = [{path: None if text is None else text.encode()} for text in (before, after, original)]
    rest = Others({name: text.encode() for name, text in dict(others).items()})
    return list(map(str, check_revert(*sides[:2], originals=sides[2], others=rest)))


A, HELPER = "def a():\n    return 1\n", "def helper():\n    return 2\n"
JS_A, JS_HELPER = "export const a = 1;\n", "export function helper() {}\n"
GO = "package shop\nfunc A() {}\n"
BOX = "class Box:\n    def a(self):\n        return 1\n"
METHOD = "    def helper(self):\n        return 2\n"

# The revert takes `helper` out of the first file, and the other one uses it.
USED_ELSEWHERE = {
    "from": ("cart.py", A, HELPER, "page.py", "from cart import helper as h\n"),
    "module": ("cart.py", A, HELPER, "web/page.py", "import cart\ncart.helper\n"),
    "relative": ("shop/cart.py", A, HELPER, "shop/page.py", "from . import cart\ncart.helper\n"),
    "src": ("src/shop/cart.py", A, HELPER, "tests/t.py", "from shop.cart import helper\n"),
    "wildcard": ("cart.py", A, HELPER, "page.py", "from cart import *\nhelper()\n"),
    "script": ("cart.ts", JS_A, JS_HELPER, "ui/p.ts", "import {helper} from '../cart.js';\n"),
    "namespace": ("c/index.js", JS_A, JS_HELPER, "p.js", "import * as c from './c'; c.helper;\n"),
    "require": (
        *("cart.js", "exports.a = 1;\n", "exports.helper = 2;\n"),
        *("page.js", "const {helper} = require('./cart');\n"),
    ),
    "package": ("cart.go", GO, "func helper() {}\n", "page.go", "package shop\nvar b = helper()\n"),
    "crate": ("cart.rs", "fn a() {}\n", "pub fn helper() {}\n", "p.rs", "use crate::cart::helper;"),
    "method": ("box.py", BOX, METHOD, "page.py", "import box\nbox.Box().helper()\n"),
}


@pytest.mark.parametrize("case", USED_ELSEWHERE)
def test_a_name_that_another_file_uses(case):
    path, kept, added, user, text = USED_ELSEWHERE[case]

    assert problems(path, kept, kept + added, kept) == []
    assert problems(path, kept, kept + added, kept, {user: text}) == [
        f"in {user}, `helper` would not be defined"
    ]


def test_a_created_file_that_another_imports():
    assert problems("cart.py", None, A, None, {"page.py": "import cart\n"}) == [
        "in page.py, `cart` would not be defined"
    ]


def test_an_export_that_is_taken_back():
    plain = JS_A + JS_HELPER.removeprefix("export ")
    assert problems("c.js", plain, JS_A + JS_HELPER, plain, {"p.js": "import {helper} from './c'"})


def test_a_namesake_elsewhere_is_no_use():
    others = {"other.py": HELPER + "helper()\n", "page.py": "from other import helper\n"}
    assert problems("cart.py", A, A + HELPER, A, others) == []
    assert problems("box.py", BOX, BOX + METHOD, BOX, {"page.py": "input().helper()\n"}) == []


BROKEN = {
    "syntax": ("a.py", "f([\n1])\n", "f(\n[1]\n)\n", "f([\n[1]\n)\n", "would not parse"),
    "empty block": ("a.py", A, "if a:\n    b = 1\nc = 2\n", "if a:\nc = 2\n", "would not parse"),
    "json": ("a.json", '{"a": 1}', '{"a": 2, "b": 3}', '{"a": 2, }', "would not parse"),
    "ragged": ("a.csv", "a,b\n1,2\n", "a,b,c\n1,2,3\n4,5,6\n", "a,b,c\n1,2\n4,5,6\n", "not parse"),
    "helper": ("a.py", A, HELPER + "b = helper()\n", "b = helper()\n", "`helper` would not"),
    "self": (
        *("a.py", BOX, BOX.replace("1", "self.helper()") + METHOD),
        *(BOX.replace("1", "self.helper()"), "`helper` would not"),
    ),
    "renamed": (
        *("a.js", "function t() {}\nt(JSON);\n", "function s() {}\n"),
        *("function s() {}\nt(JSON);\n", "`t` would not"),
    ),
    "definition": (
        "a.py",
        A + HELPER,
        HELPER + "def a(b): pass\n",
        A + HELPER + "def a(b): pass\n",
        "twice",
    ),
    "import": (
        *("a.js", "import {a} from 'm';\n", "import {a, b} from 'm';\n"),
        *("import {a} from 'm';\nimport {a, b} from 'm';\n", "twice"),
    ),
    "row": ("a.csv", "id,n\n1,5\n2,6\n", "id,n\n2,6\n1,7\n", "id,n\n1,5\n2,6\n1,7\n", "twice"),
    "key": ("a.yml", "a: 1\nb: 2\n", "b: 2\na: 3\n", "a: 1\nb: 2\na: 3\n", "twice"),
    "record": (
        *(
            "a.jsonl",
            '{"id": 1, "n": 5}\n{"id": 2, "n": 6}\n',
            '{"id": 2, "n": 6}\n{"id": 1, "n": 5}\n',
        ),
        *('{"id": 1, "n": 5}\n{"id": 2, "n": 6}\n{"id": 1, "n": 5}\n', "twice"),
    ),
    "sentence": (
        *("a.md", "The shop opens at nine.\n", "Welcome. The shop opens at nine.\n"),
        *("The shop opens at nine.\n\nWelcome. The shop opens at nine.\n", "twice"),
    ),
}
SOUND = {
    "broken before the turn too": ("a.py", "f(\nb = 1\n", "f()\nb = 2\n", "f(\nb = 2\n"),
    "broken now too": ("a.py", "f()\nb = 1\n", "f(\nb = 2\n", "f(\nb = 1\n"),
    "built-in": ("a.py", "a = len([])\nb = 1\n", "b = 2\n", "a = len([])\nb = 2\n"),
    "injected": ("a.py", "a = _('x')\nb = 1\n", "b = 2\n", "a = _('x')\nb = 2\n"),
    "global": ("a.js", "fetch(1);\nlet b;\n", "let c;\n", "fetch(1);\nlet c;\n"),
    "overload": (
        *("A.java", "class A {\nvoid f() {}\n}", "class A {\nvoid f(int a) {}\n}"),
        "class A {\nvoid f() {}\nvoid f(int a) {}\n}",
    ),
    "setter": (
        *("a.js", "class A {\nget x() {}\n}", "class A {\nset x(v) {}\n}"),
        "class A {\nget x() {}\nset x(v) {}\n}",
    ),
    "twice before too": ("a.csv", "a,b\n1,2\n1,2\n", "a,b\n1,2\n3,4\n", "a,b\n1,2\n1,2\n3,4\n"),
    "one key in two places": (
        *("a.yml", "a:\n  n: 1\nb:\n  m: 1\n", "a:\n  k: 1\nb:\n  n: 1\n"),
        "a:\n  n: 1\n  k: 1\nb:\n  n: 1\n",
    ),
}


@pytest.mark.parametrize("case", BROKEN)
def test_what_a_revert_would_break(case):
    *versions, expected = BROKEN[case]
    (problem,) = problems(*versions)
    assert expected in problem


@pytest.mark.parametrize("case", SOUND)
def test_what_is_not_the_reverts_fault(case):
    assert problems(*SOUND[case]) == []


@pytest.mark.parametrize(
    ("path", "original", "now", "expected"),
    [
        ("a.py", "import json\r\n", "import math\r\n", "import json\r\nimport math\r\n"),
        ("a.py", "from m import a, json, b\n", "from m import b\n", "from m import json, b\n"),
        ("a.py", "from m import a, json\n", "import n\n", "from m import json\nimport n\n"),
        (
            "a.js",
            "import {a, json} from 'm';\n",
            "import {a} from 'm';\n",
            "import {a, json} from 'm';\n",
        ),
        (
            *("a.go", 'package p\nimport (\n\t"a/json"\n\t"os"\n)\n'),
            *('package p\nimport (\n\t"os"\n)\n', 'package p\nimport (\n\t"a/json"\n\t"os"\n)\n'),
        ),
    ],
)
def test_an_import_comes_back_alone(path, original, now, expected):
    assert next(with_import(path, now.encode(), original.encode(), "json")).decode() == expected


def test_an_import_that_came_back_early_does_not_come_twice():
    merged = merge(b"import math\n", b"import json\n", b"import json\nimport math\n")
    assert merged.data == b"import json\n"
