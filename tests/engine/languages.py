"""One small program, written in each language: three definitions with a number and a string."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    path: str
    comment: str
    definition: str  # with NAME, NUMBER and WORDS to fill in
    head: str = ""
    tail: str = ""

    def define(self, name):
        number, words = BODIES[name]
        filled = self.definition.replace("NAME", name).replace("NUMBER", number)
        return filled.replace("WORDS", words) + "\n"

    def program(self, *names):
        return self.head + "\n".join(map(self.define, names or NAMES)) + self.tail


NAMES = ("parcel_fee", "member_rebate", "storage_rent")
BODIES = {
    "parcel_fee": ("450", "sent by road within three days"),
    "member_rebate": ("15", "club card holders pay less"),
    "storage_rent": ("72", "shelf space billed per week"),
    "gift_wrap": ("8", "ribbon and paper chosen at checkout"),
}

_SCRIPT = 'function NAME(order) {\n  log("WORDS");\n  return order * NUMBER;\n}'
_TYPED = (
    'export function NAME(order: number): number {\n  log("WORDS");\n  return order * NUMBER;\n}'
)
_C = 'int NAME(int order) {\n  note("WORDS");\n  return order * NUMBER;\n}'
_METHOD = '  int NAME(int order) {\n    note("WORDS");\n    return order * NUMBER;\n  }'

BUILT_IN = (
    Sample("shop.py", "# %s", 'def NAME(order):\n    log("WORDS")\n    return order * NUMBER'),
    Sample("shop.js", "// %s", _SCRIPT),
    Sample("shop.ts", "// %s", _TYPED),
    Sample(
        "shop.tsx",
        "// %s",
        'const NAME = (order: Order) => {\n  log("WORDS");\n'
        "  return <Price of={order} cents={NUMBER} />;\n};",
    ),
    Sample(
        "shop.go",
        "// %s",
        'func NAME(order int) int {\n\tnote("WORDS")\n\treturn order * NUMBER\n}',
        "package shop\n\n",
    ),
    Sample(
        "shop.rs",
        "// %s",
        'pub fn NAME(order: u32) -> u32 {\n    note("WORDS");\n    order * NUMBER\n}',
    ),
    Sample("Shop.java", "// %s", _METHOD, "class Shop {\n", "}\n"),
    Sample("shop.c", "/* %s */", _C, '#include "note.h"\n\n'),
    Sample("shop.cpp", "// %s", _C, "namespace shop {\n\n", "\n}\n"),
    Sample("Shop.cs", "// %s", _METHOD, "class Shop {\n", "}\n"),
    Sample("shop.rb", "# %s", 'def NAME(order)\n  log("WORDS")\n  order * NUMBER\nend'),
    Sample("shop.php", "// %s", _SCRIPT.replace("order", "$order"), "<?php\n\n"),
    Sample(
        "Shop.kt",
        "// %s",
        'fun NAME(order: Int): Int {\n    note("WORDS")\n    return order * NUMBER\n}',
    ),
    Sample(
        "Shop.swift",
        "// %s",
        'func NAME(order: Int) -> Int {\n    note("WORDS")\n    return order * NUMBER\n}',
    ),
    Sample("shop.sh", "# %s", 'NAME() {\n  echo "WORDS"\n  charge --cents NUMBER\n}'),
    Sample(
        "shop.sql",
        "-- %s",
        "CREATE VIEW NAME AS\n  SELECT 'WORDS' AS note,\n    total * NUMBER AS due\n  FROM orders;",
    ),
    Sample(
        "shop.html",
        "<!-- %s -->",
        '<section id="NAME">\n  <img alt="WORDS">\n  <p>From NUMBER cents</p>\n</section>',
        "<body>\n",
        "</body>\n",
    ),
    Sample("shop.css", "/* %s */", '.NAME {\n  content: "WORDS";\n  z-index: NUMBER;\n}'),
)

BUNDLED = (
    Sample(
        "Shop.scala",
        "// %s",
        '  def NAME(order: Int): Int = {\n    note("WORDS")\n    order * NUMBER\n  }',
        "object Shop {\n",
        "}\n",
    ),
    Sample("shop.pl", "# %s", 'sub NAME {\n  note("WORDS");\n  return $order * NUMBER;\n}'),
    Sample("shop.jl", "# %s", 'function NAME(order)\n  note("WORDS")\n  order * NUMBER\nend'),
    Sample("Shop.hs", "-- %s", 'NAME order =\n  note "WORDS"\n    (order * NUMBER)'),
    Sample("shop.ml", "(* %s *)", 'let NAME order =\n  note "WORDS";\n  order * NUMBER'),
    Sample(
        "shop.erl",
        "%% %s",
        'NAME(Order) ->\n  note("WORDS"),\n  Order * NUMBER.',
        "-module(shop).\n\n",
    ),
    Sample(
        "Shop.elm",
        "-- %s",
        'NAME order =\n  note "WORDS"\n    (order * NUMBER)',
        "module Shop exposing (..)\n\n",
    ),
)
