"""Every language is read by symbol, with its comments and strings."""

import re
import sys

import pytest

from tests.engine.check import Every, check, lines_of, review, warning
from tests.engine.languages import BUILT_IN, BUNDLED
from undrift.engine.formats import grammars
from undrift.engine.formats.languages import LANGUAGES

FIX = "parcel_fee should be 500 instead of 450"
FIXED = [("450", "500")]

needs_extra = pytest.mark.skipif(
    sys.version_info >= (3, 13), reason="the more-grammars extra has no wheels for this Python"
)


@pytest.fixture(
    params=[*BUILT_IN, *(pytest.param(sample, marks=needs_extra) for sample in BUNDLED)],
    ids=lambda sample: sample.path,
)
def sample(request):
    return request.param


def only_entry(path, before, after):
    outcome = review(None, {path: before}, {path: after})
    assert len(outcome.entries) == 1, outcome
    return outcome.entries[0]


def test_every_language_has_a_sample():
    suffixes = {"." + sample.path.rpartition(".")[2] for sample in (*BUILT_IN, *BUNDLED)}
    assert [lang.grammar for lang in LANGUAGES if suffixes.isdisjoint(lang.suffixes)] == []


def test_the_grammar_reads_valid_code(sample):
    suffix = "." + sample.path.rpartition(".")[2]
    (language,) = (language for language in LANGUAGES if suffix in language.suffixes)
    assert not grammars.parse(language, sample.program()).root_node.has_error


def test_an_insertion_is_named(sample):
    grown = sample.program("parcel_fee", "gift_wrap", "member_rebate", "storage_rent")
    entry = only_entry(sample.path, sample.program(), grown)
    assert entry["kind"] == "added"
    assert re.fullmatch(r"Added \w+ `\W?gift_wrap`", entry["message"])


def test_a_deletion_is_named(sample):
    lost = [(sample.define("member_rebate") + "\n", "")]
    finds = [warning("code-lost", "Lost", "member_rebate`")]
    check(FIX, {sample.path: sample.program()}, FIXED, lost, finds=finds)


def test_an_update_is_named_and_placed(sample):
    program = sample.program()
    finds = [warning("value-changed", "storage_rent", "72 to 27")]
    outcome = check(FIX, {sample.path: program}, FIXED, [("72", "27")], finds=finds)
    line = program[: program.index("72")].count("\n") + 1
    (finding,) = outcome.alarms
    assert lines_of(finding, "before") == lines_of(finding, "after") == [(line, line)]


def test_a_move_is_named_and_is_no_loss(sample):
    reordered = sample.program("member_rebate", "storage_rent", "parcel_fee")
    entry = only_entry(sample.path, sample.program(), reordered)
    assert entry["kind"] == "moved"
    assert re.fullmatch(r"Moved \w+ `\W?parcel_fee`", entry["message"])


def test_a_rename_is_named(sample):
    renamed = sample.program().replace("member_rebate", "loyalty_bonus")
    entry = only_entry(sample.path, sample.program(), renamed)
    assert entry["kind"] == "renamed"
    assert "Renamed `member_rebate` to `loyalty_bonus`" in entry["message"]


def test_layout_is_told_from_substance(sample):
    program = sample.program()
    wider = program.replace("\t", "    ") if "\t" in program else program.replace("  ", "    ")
    outcome = review(None, {sample.path: program}, {sample.path: wider.replace("72", "27")})
    entries = {entry["kind"]: entry for entry in outcome.entries}
    assert sorted(entries) == ["formatting", "value-changed"], outcome
    assert outcome.revert([entries["formatting"]]) == {
        sample.path: program.replace("72", "27").encode()
    }


def test_a_comment_is_recognised(sample):
    comment = sample.comment % "Agreed with the landlord in spring" + "\n"
    last = sample.define("storage_rent")
    files = {sample.path: sample.program().replace(last, comment + last)}
    check(FIX, files, FIXED, [(comment, "")], finds=[warning("comment-lost", "landlord")])


@pytest.mark.parametrize("words", ["shelf room billed", "shelf  space billed", "shelf # // billed"])
def test_a_string_is_recognised(sample, words):
    after = sample.program().replace("shelf space billed", words)
    assert only_entry(sample.path, sample.program(), after)["kind"] == "value-changed"


@pytest.mark.parametrize("sample", BUNDLED, ids=lambda sample: sample.path)
def test_without_the_extra_its_languages_are_compared_by_lines(sample, monkeypatch):
    monkeypatch.setattr(grammars, "bundled_grammars", lambda: None)
    finds = [warning("value-changed", f"72 to 27 in {sample.path}")]
    check(FIX, {sample.path: sample.program()}, FIXED, [("72", "27")], finds=finds)


def test_a_script_is_known_by_its_first_line():
    script = "#!/usr/bin/env python3\ndef pause():\n    sleep(72)\n"
    assert "`pause`" in only_entry("bin/wait", script, script.replace("72", "27"))["message"]


def test_characters_beyond_ascii_do_not_shift_the_symbols():
    program = "# 🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂\ndef größe():\n    return 1\n\n\ndef 幅():\n    return 2\n"
    files = {"box.py": program}
    finds = [warning("value-changed", "Changed 1 to 3 in `größe`")]
    check("幅 should return 5", files, [("2", "5")], [(Every("1"), "3")], finds=finds)


DEFINITIONS = [
    ("a.py", "class Cart:\n    LIMIT = 72\n", "Cart.LIMIT"),
    ("a.py", "@cache\nasync def fetch(tries=72):\n    pass\n", "fetch"),
    ("a.js", "class Cart {\n  get size() {\n    return 72;\n  }\n}\n", "size"),
    ("a.js", "exports.load = function () {\n  return 72;\n};\n", "load"),
    ("a.js", "app.get('/carts', (req, res) => {\n  res.send(72);\n});\n", "/carts"),
    ("a.js", "class Cart {\n  #limit = 72;\n}\n", "Cart.#limit"),
    ("a.ts", "export const LIMIT: number = 72;\n", "LIMIT"),
    ("a.ts", "enum Size {\n  Large = 72,\n}\n", "Size"),
    ("a.go", "package a\n\nfunc (c *Cart) Size() int {\n\treturn 72\n}\n", "Size"),
    ("a.go", "package a\n\nconst (\n\tLow = 1\n\tHigh = 72\n)\n", "High"),
    ("a.rs", "impl<T> Show for Cart<T> {\n    const LIMIT: u8 = 72;\n}\n", "Cart.LIMIT"),
    ("A.java", "class Cart {\n  static final Integer LIMIT = 72;\n}\n", "Cart.LIMIT"),
    ("a.c", "static const char *label(void) {\n  return names[72];\n}\n", "label"),
    ("a.c", "#define LIMIT 72\n", "LIMIT"),
    ("a.cpp", "template <class T>\nconst T &Cart::at() const {\n  return v[72];\n}\n", "Cart::at"),
    ("a.cpp", "Cart::~Cart() {\n  release(72);\n}\n", "Cart::~Cart"),
    ("a.cpp", "bool operator==(A a, A b) {\n  return a.n == 72;\n}\n", "operator=="),
    ("A.cs", "class Cart {\n  public Size Limit { get; } = 72;\n}\n", "Cart.Limit"),
    ("A.cs", "class Cart {\n  private Size limit = 72;\n}\n", "Cart.limit"),
    ("a.rb", "class Cart\n  def self.limit\n    72\n  end\nend\n", "limit"),
    ("a.rb", "class Cart\n  def size=(n)\n    @size = n + 72\n  end\nend\n", "size="),
    ("a.php", "<?php\nclass Cart {\n  const LIMIT = 72;\n}\n", "Cart.LIMIT"),
    ("a.php", "<?php\nclass Cart {\n  private int $limit = 72;\n}\n", "Cart.$limit"),
    ("A.kt", "class Cart {\n    val limit: Int = 72\n}\n", "Cart.limit"),
    ("A.kt", "fun Cart.limit(): Int {\n    return 72\n}\n", "limit"),
    ("A.swift", "struct Cart {\n    let limit: Int = 72\n}\n", "Cart.limit"),
    ("A.swift", "extension Cart {\n    init() {\n        fill(72)\n    }\n}\n", "init"),
    ("a.sh", "export LIMIT=72\n", "LIMIT"),
    ("a.sql", "CREATE TABLE carts (\n  size INT DEFAULT 72\n);\n", "carts.size"),
    ("a.sql", "CREATE INDEX big ON carts (size) WHERE size > 72;\n", "big"),
    ("a.css", "@media print {\n  nav a {\n    width: 72px;\n  }\n}\n", "nav a.width"),
    *(
        pytest.param(*case, marks=needs_extra)
        for case in (
            ("a.jl", "size(cart) = 72 * cart\n", "size"),
            ("A.hs", "size :: Int -> Int\nsize cart = 72\n", "size"),
        )
    ),
]


@pytest.mark.parametrize(("path", "program", "name"), DEFINITIONS)
def test_other_forms_of_definition_are_named(path, program, name):
    entry = only_entry(path, program, program.replace("72", "27"))
    assert entry["message"].endswith(f" in `{name}`")
