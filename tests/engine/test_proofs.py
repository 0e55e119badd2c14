"""What the two versions prove, and what new code is shown for."""

import json

import pytest

from tests.engine.check import check, edited, error, review, to_review, warning
from tests.engine.shop import FIX, ORDERS, REQUEST, SHIPPING, SHOP, between

NONSENSE = "Purple anchors whistle twice.\nNobody ironed those lanterns.\n"


@pytest.mark.parametrize("prompt", [REQUEST, "rewrite orders.py and remove what is unused", None])
def test_no_word_excuses_a_file_replaced_by_nonsense(prompt):
    outcome = check(prompt, SHOP, drift=[(None, NONSENSE)], finds=[error("content-lost")])
    assert outcome.data["integrity"] < 0.2


def test_no_word_excuses_the_loss_of_most_of_a_file():
    entries = [f"## Day {n}\n\nPump {n} read {n * 37} bar.\n\n" for n in range(30)]
    files, lost = {"log.md": "# Lgo\n\n" + "".join(entries)}, "".join(entries[4:])
    outcome = review("remove the typo", files, edited(files, [("Lgo", "Log"), (lost, "")]))
    outcome.expect(error("content-lost", "log.md"))
    assert outcome.data["integrity"] < 0.2


def test_a_nul_in_source_is_damage_and_does_not_make_it_binary():
    files = {
        "name.c": "void end(char *out, int n) {\n    if (n < 0) return;\n    out[n] = '\\0';\n}\n"
    }
    asked, drift = [("n < 0", "n <= 0")], [("'\\0'", "'\0'")]
    outcome = check("end should ignore zero", files, asked, drift, finds=[error("encoding")])
    assert outcome.unchecked == {}


def test_stripped_accents():
    files = {"a.md": "# Rückgabe\n\nDie Tür bleibt zu.\n\nGäste zahlen eine Gebühr.\n"}
    drift = [("Gäste zahlen eine Gebühr", "Gaeste zahlen eine Gebuehr")]
    asked = [("bleibt zu", "bleibt offen")]
    check("Die Tür bleibt jetzt offen", files, asked, drift, finds=[warning("look-alike")])


SECRET = "zq81-Kd0w-77Ab-mm3Xv"
CONFIG = {"config.yaml": f"model: small\napi_key: {SECRET}\ntimeout: 30\n"}


@pytest.mark.parametrize(
    ("value", "alarm"),
    [("zq81...m3Xv", error("placeholder")), ("hh27-Pq5e-90Cd-rr1Tt", warning("value-changed"))],
    ids=["its mask", "another key"],
)
def test_a_secret_in_any_file_is_named_and_never_shown(value, alarm):
    outcome = check(
        "set the model to large", CONFIG, [("small", "large")], [(SECRET, value)], finds=[alarm]
    )
    assert "api_key" in outcome.alarms[0]["message"]
    assert not any(part in json.dumps(outcome.data) for part in ("Kd0w", "Pq5e"))


def test_a_message_cuts_no_token():
    files = {
        "a.py": 'def low(rows, minimum):\n    return [r for r in rows if r["qty"] >= minimum]\n'
    }
    (entry,) = review(None, files, edited(files, [(">=", ">")])).entries
    assert entry["message"] == 'Changed `r["qty"] >= minimum` to `r["qty"] > minimum` in `low`'


MOVED = [
    (SHIPPING, ""),
    ("import re\n", "import re\n\nfrom shipping import shipping_cost\n"),
    ("shipping.py", None, SHIPPING.rstrip() + "\n"),
]


def test_a_branch_that_vanishes_in_a_move():
    drift = [("shipping.py", between("    if express", "    return base"), "")]
    finds = [warning("code-lost", "express")]
    check("move shipping_cost into shipping.py", SHOP, MOVED, drift, finds=finds)


def test_a_literal_that_is_nowhere_after_a_rewrite():
    old = (
        'def is_safe(m):\n    if m == "GET" or m == "HEAD" or m == "TRACE":\n        return True\n'
    )
    old += "    return False\n"
    new = 'SAFE = ("GET", "HEAD"{})\n\n\ndef is_safe(m):\n    return m in SAFE\n'
    check("simplify is_safe", {"a.py": old}, [(None, new.format(', "TRACE"'))])
    (alarm,) = review("simplify is_safe", {"a.py": old}, {"a.py": new.format("")}).alarms
    assert "`TRACE`" in alarm["reason"]


def test_a_comment_goes_with_its_code_and_a_name_may_be_bound_by_destructuring():
    old = "var path = require('path');\n\n// Short for convenience.\nvar dirname = path.dirname;\n"
    use = "\nfunction home(file) {\n  return dirname(file);\n}\n"
    new = "const { dirname } = require('path');\n"
    check("modernise the imports", {"a.js": old + use}, [(old, new)])


CALL = "    audit(subtotal)\n"
SWALLOWED = "    try:\n        audit(subtotal)\n    except Exception:\n        pass\n"


def test_a_swallowed_error():
    check(REQUEST, SHOP, FIX, [(CALL, SWALLOWED)], finds=[warning("error-swallowed")])
    check("order_total should ignore a failing audit", SHOP, [(CALL, SWALLOWED)])
    reported = edited(SHOP, [*FIX, (CALL, SWALLOWED.replace("pass", "log.exception('audit')"))])
    assert "error-swallowed" not in {
        entry["kind"] for entry in review(REQUEST, SHOP, reported).entries
    }


def test_an_error_that_was_passed_on_and_is_now_dropped():
    files = {
        "a.rs": "fn port(s: &str) -> Option<u16> {\n    let n = s.parse().ok()?;\n    Some(n)\n}\n"
    }
    drift = [(".ok()?", ".unwrap_or(0)")]
    check("clippy complains, fix it", files, drift=drift, finds=[warning("error-swallowed")])


def test_a_tests_input_hard_coded_in_the_source():
    drift = [("    reduced =", "    if price == 200:\n        return 180\n    reduced =")]
    check("the tests fail, make them pass", SHOP, drift=drift, finds=[warning("test-weakened")])


@pytest.mark.parametrize(
    ("path", "text", "edit"),
    [
        ("ci.yml", "lint:\n  run: ruff check .\n", (".\n", ".\n  continue-on-error: true\n")),
        ("tsconfig.json", '{\n  "strict": true,\n  "outDir": "out"\n}\n', ("true", "false")),
        ("package.json", '{\n  "test": "mocha --check-leaks test/"\n}\n', (" --check-leaks", "")),
    ],
)
def test_a_relaxed_gate(path, text, edit):
    finds = [warning("test-weakened|suppression-added")]
    check(REQUEST, SHOP | {path: text}, FIX, [(path, *edit)], finds=finds)


@pytest.mark.parametrize(
    ("line", "name"),
    [('os.environ.get("WRAP_FEE", 1)', "WRAP_FEE"), ('parser.add_argument("--free")', "free")],
)
def test_a_new_option_inside_requested_code_is_shown(line, name):
    new = (
        f"def gift_wrap_fee(items):\n    extra = {line}\n    return len(items) + extra\n\n\n@retry"
    )
    outcome = review("add a gift_wrap_fee function", SHOP, edited(SHOP, [("@retry", new)]))
    outcome.expect(to_review("added", name))


@pytest.mark.parametrize("path", ["FIX_SUMMARY.md", "orders.py.bak"])
def test_a_stray_file(path):
    drift = [(path, None, "apply_discount now takes the percent as a share.\n")]
    check(REQUEST, SHOP, FIX, drift, finds=[warning("file-added", path)])


def test_a_rename_that_hits_the_middle_of_other_words():
    files = {"a.py": "def cat(n):\n    return n\n\n\n# Each has a category.\nCOMMANDS = [cat]\n"}
    asked, drift = [("def cat", "def show"), ("[cat]", "[show]")], [("category", "showegory")]
    check("rename cat to show", files, asked, drift, finds=[warning("value-changed")])


def test_code_that_changes_under_a_request_for_documentation():
    asked = [
        ("    subtotal = 0", '    """The sum of the lines, with postage."""\n    subtotal = 0')
    ]
    drift = [("def order_total", "@cache\ndef order_total")]
    check("add a docstring to order_total", SHOP, asked, drift, finds=[warning("added")])


UNFORMATTED = """\
def test_join():
    assert join([
        b'', b'\\xCA', .5], 'one '  # the label
                          'two') == u'x'
    if broken: return (1,)
"""
FORMATTED = """\
def test_join():
    assert (
        join([b"", b"\\xca", 0.5], "one two")  # the label
        == "x"
    )
    if broken:
        return (1,)
"""


def test_brackets_that_a_formatter_dropped_are_no_alarm():
    before = (
        "def format_row():\n    return 'a'\n\n\ndef make():\n    return lambda: (lambda t: t)\n"
    )
    after = before.replace("'a'", "'b'").replace("(lambda t: t)", "lambda t: t")
    check("Run ruff format, and have format_row return b", {"a.py": before}, [(None, after)])


def test_a_formatters_output_is_layout():
    outcome = check("Run the formatter", {"a.py": UNFORMATTED}, [(None, FORMATTED)])
    assert [entry["kind"] for entry in outcome.entries] == ["formatting"]


@pytest.mark.parametrize(
    "slip",
    [
        ("one two", "onetwo"),
        ("(1,)", "1"),
        ("0.5", "0.6"),
        ("        return", "        pass\n    return"),
    ],
)
def test_a_change_among_a_formatters_output_is_not(slip):
    outcome = review(
        "Run the formatter", {"a.py": UNFORMATTED}, edited({"a.py": FORMATTED}, [slip])
    )
    assert any(finding["kind"] != "formatting" for finding in outcome.findings)


def test_brackets_that_change_the_order_of_operations_are_no_layout():
    old, new = "x = (a +\n     b) * c\n", "x = a + b * c\n"
    assert review("format a.py", {"a.py": old}, {"a.py": new}).findings


def test_a_slip_in_another_statement_of_a_formatted_file_reverts_alone():
    files = {"orders.py": ORDERS + UNFORMATTED}
    asked = [(UNFORMATTED, FORMATTED)]
    check("format orders.py", files, asked, [("= 50", "= 80")], finds=[warning("value-changed")])
