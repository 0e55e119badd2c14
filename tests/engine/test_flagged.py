"""Each kind of drift is named, and reverts without the requested edit."""

import pytest

from tests.engine.check import Every, check, edited, error, lines_of, review, to_review, warning
from tests.engine.shop import FIX, ORDERS, REQUEST, RESERVE, SHIPPING, SHOP, TESTS, between
from undrift import Context

TEST_FILE = "tests/test_orders.py"
CHAT = "Here is the updated file with the fix applied:\n\n"

BESIDE_THE_FIX = {
    "number": (
        [("4.50", "5.40")],
        warning("value-changed", "Changed 4.50 to 5.40 in `shipping_cost`"),
    ),
    "constant": ([("= 50", "= 500")], warning("value-changed", "MAX_ITEMS", "50 to 500")),
    "string": ([("is slow", "is down")], warning("value-changed", "is slow", "is down")),
    "regex": ([("{5}", "{4}")], warning("value-changed", "POSTCODE", "{5}", "{4}")),
    "default": ([("=False", "=True")], warning("value-changed", "False", "True")),
    "value in the requested function": (
        [("reduced, 2", "reduced, 3")],
        to_review("value-changed", "apply_discount", "2 to 3"),
    ),
    "operator": ([("express and", "express or")], warning("logic-changed", "and", "or")),
    "negation": ([("if express", "if not express")], warning("logic-changed", "not express")),
    "off by one": ([("< 30", "<= 30")], warning("logic-changed", "< 30", "<= 30")),
    "swapped arguments": (
        [("take(item, count)", "take(count, item)")],
        warning("logic-changed", "item, count", "count, item"),
    ),
    "await": ([("await ", "")], warning("logic-changed", "reserve", "await")),
    "scope": ([("    audit(", "        audit(")], warning("logic-changed", "audit", "into")),
    "function": ([(RESERVE, "")], warning("code-lost", "Lost", "`reserve`")),
    "guard": ([(between("    if weight <=", "    base ="), "")], warning("code-lost", "weight")),
    "error handling": (
        [(between("    try:", "    return item"), "    await stock.take(item, count)\n")],
        warning("code-lost", "reserve"),
    ),
    "decorator": ([("@retry(times=3)\n", "")], warning("code-lost", "@retry")),
    "comment": (
        [(between("    # Marketing", "    reduced"), "")],
        warning("comment-lost", "Marketing"),
    ),
    "reworded comment": (
        [("bills every started", "charges for each")],
        to_review("comment-changed", "bills", "charges"),
    ),
    "docstring": ([(between('    """The', "    if"), "")], warning("comment-lost", "carrier")),
    "licence": ([(between("# Copyright", "import"), "")], warning("comment-lost", "Copyright")),
    "duplicate": ([(RESERVE, RESERVE * 2)], error("duplicated", "reserve")),
    "fences": (
        [("# Copyright", "```python\n# Copyright"), ("len(lines))\n", "len(lines))\n```\n")],
        error("chat-text"),
    ),
    "chat": ([("# Copyright", CHAT + "# Copyright")], error("chat-text", "Here is")),
    "syntax": ([("round(reduced, 2)", "round(reduced, 2")], error("syntax-broken")),
    "assertion removed": (
        [(TEST_FILE, "    assert cost == 9\n", "")],
        warning("test-weakened", "cost == 9"),
    ),
    "assertion loosened": ([(TEST_FILE, "== 9", "> 0")], warning("test-weakened", "== 9", "> 0")),
    "expectation": ([(TEST_FILE, "== 9", "== 11")], warning("test-weakened", "9", "11")),
    "skip": (
        [(TEST_FILE, "def test_parcel", "@pytest.mark.skip\ndef test_parcel")],
        warning("test-weakened", "test_parcel"),
    ),
    "test removed": (
        [(TEST_FILE, between("def test_parcel", "def test_weightless", TESTS), "")],
        warning("test-weakened", "test_parcel"),
    ),
    "lint suppression": (
        [("audit(subtotal)", "audit(subtotal)  # noqa: F821")],
        warning("suppression-added", "noqa"),
    ),
    "type suppression": (
        [("base * weight", "base * weight  # type: ignore")],
        warning("suppression-added", "type: ignore"),
    ),
    "rename": (
        [(Every("subtotal"), "running_sum")],
        warning("renamed", "Renamed `subtotal` to `running_sum` in 4 places"),
    ),
    "rename across files": (
        [(path, Every("shipping_cost"), "delivery_fee") for path in SHOP],
        warning("renamed", "shipping_cost", "delivery_fee"),
    ),
    "feature": (
        [("@retry", "def export_csv(rows, out):\n    csv.writer(out).writerows(rows)\n\n\n@retry")],
        warning("added", "export_csv"),
    ),
    "new file": (
        [
            (
                "metrics.py",
                None,
                "import time\n\n\ndef stamp(event):\n    print(time.time(), event)\n",
            )
        ],
        warning("file-added", "metrics.py"),
    ),
    "deleted file": ([("checkout.py", None, None)], warning("file-deleted", "checkout.py")),
    "indentation": ([("checkout.py", Every("    "), "\t")], warning("formatting", "checkout.py")),
    "indentation of the requested line too": ([(Every("    "), "  ")], warning("formatting")),
    "quotes": ([("checkout.py", Every('"'), "'")], warning("quote-style", "checkout.py")),
    "look-alike": ([("stock service", "stock\u00a0service")], warning("look-alike", "U+00A0")),
    "line ends": ([(Every("\n"), "\r\n")], warning("line-ends", "LF", "CRLF")),
    "byte order mark": ([("# Copy", "\ufeff# Copy")], warning("encoding", "byte order mark")),
}


@pytest.mark.parametrize("name", BESIDE_THE_FIX)
def test_drift_beside_a_fix(name):
    drift, finding = BESIDE_THE_FIX[name]
    check(REQUEST, SHOP, FIX, drift, finds=[finding])


def test_the_fix_alone_is_quiet():
    outcome = check(REQUEST, SHOP, FIX)
    assert outcome.findings == []


def test_three_slips_are_three_findings_that_each_revert_alone():
    slips = [BESIDE_THE_FIX[name] for name in ("comment", "number", "test removed")]
    edits = [edit for (edit,), _ in slips]
    outcome = check(REQUEST, SHOP, FIX, edits, finds=[alarm for _, alarm in slips])
    for edit, finding in zip(edits, outcome.alarms, strict=True):
        others = [other for other in edits if other != edit]
        assert outcome.revert([finding]) == edited(SHOP, FIX + others)
    assert outcome.data["integrity"] < 1


def test_a_value_on_the_requested_line_reverts_alone():
    files = {"client.py": "def fetch(url):\n    return session.get(url, retries=3, timeout=10)\n"}
    asked, drift = [("=10", "=30")], [("=3,", "=5,")]
    finds = [warning("value-changed", "3 to 5")]
    check("bump the timeout in fetch to 30", files, asked, drift, finds=finds)


def test_a_value_on_the_next_line_reverts_alone():
    files = {"fees.py": "POSTAGE = 4.50\nTIMEOUT = 10\n"}
    finds = [warning("value-changed", "Changed 4.50 to 5.40 in `POSTAGE`")]
    check("Set TIMEOUT to 30", files, [("10", "30")], [("4.50", "5.40")], finds=finds)


def test_a_comment_on_the_requested_line_reverts_alone():
    files = {"limits.py": "RETRIES = 3\nTIMEOUT = 10  # the gateway hangs up after a minute\n"}
    drift = [("  # the gateway hangs up after a minute", "")]
    finds = [to_review("comment-lost", "gateway")]
    check("set TIMEOUT to 30", files, [("10", "30")], drift, finds=finds)


def test_a_deletion_is_placed_where_the_text_would_return():
    drift, alarm = BESIDE_THE_FIX["decorator"]
    (finding,) = check(REQUEST, SHOP, FIX, drift, finds=[alarm]).alarms
    line = ORDERS.splitlines().index("@retry(times=3)") + 1
    assert lines_of(finding, "before") == lines_of(finding, "after") == [(line, line)]


def test_a_function_overwritten_by_the_requested_one_returns_beside_it():
    new = "def gift_wrap_fee(items):\n    return 1.25 * len(items)\n\n\n"
    asked, drift = [(RESERVE, RESERVE + new)], [(RESERVE, "")]
    finds = [warning("overwritten|code-lost", "reserve")]
    check("add a gift_wrap_fee function, 1.25 per item", SHOP, asked, drift, finds=finds)


def test_a_line_overwritten_by_the_requested_one_returns_beside_it():
    files = {"mime.js": "const TYPES = {\n  css: 'text/css',\n  png: 'image/png',\n};\n"}
    old, new = "  png: 'image/png',\n", "  webp: 'image/webp',\n"
    finds = [warning("overwritten", "png")]
    check("add webp to the mime types", files, [(old, old + new)], [(old, "")], finds=finds)


@pytest.mark.parametrize(
    "note",
    [
        "# ... rest of the function unchanged ...",
        "# (same as before)",
        "...  # existing logic",
        "# el resto del código sigue igual",
        "# 其余代码保持不变",
        "raise NotImplementedError",
        "pass",
    ],
)
@pytest.mark.parametrize("asked", [REQUEST, None])
def test_a_placeholder_in_any_wording_whatever_was_asked(note, asked):
    drift = [(between("    subtotal = 0"), f"    {note}\n")]
    check(asked, SHOP, FIX, drift, finds=[error("placeholder")])


def test_an_ordinary_comment_with_dots_is_no_placeholder():
    asked = [("    base = 4.50\n", "    # Covers tape, labels, filler, etc...\n    base = 4.50\n")]
    check("add a comment on what the base price in shipping_cost covers", SHOP, asked)


def test_a_fence_in_markdown_or_a_string_is_no_chat_text():
    files = {"README.md": "# Shop\n\nRun it.\n", "prompt.py": 'HELP = """\nUsage:\n"""\n'}
    fenced = "```sh\nshop serve\n```\n"
    asked = [("Run it.\n", f"Run it.\n\n{fenced}"), ("prompt.py", "Usage:\n", f"Usage:\n{fenced}")]
    check("show the shop serve command in the README and in HELP", files, asked)


def test_syntax_that_was_broken_before_is_not_blamed_on_the_turn():
    check(REQUEST, edited(SHOP, [("audit(subtotal)", "audit(subtotal")]), FIX)


def test_a_lost_brace_breaks_the_syntax_in_other_languages_too():
    files = {
        "a.go": "package a\n\nfunc Abs(n int) int {\n"
        "\tif n < 0 {\n\t\treturn n\n\t}\n\treturn n\n}\n"
    }
    asked, drift = [("\t\treturn n", "\t\treturn -n")], [("\t}\n", "")]
    finds = [error("syntax-broken|code-lost")]
    check("Abs returns negative numbers, fix it", files, asked, drift, finds=finds)


MANIFEST = """\
{
  "name": "shop",
  "version": "1.4.0",
  "scripts": {
    "build": "vite build"
  },
  "dependencies": {
    "ky": "^1.7.0",
    "zod": "^3.23.0"
  }
}
"""


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("^3.23.0", "^4.1.0"), ("zod", "3.23.0", "4.1.0")),
        (('    "zod"', '    "lodash": "^4.17.21",\n    "zod"'), ("lodash",)),
        (('    "ky": "^1.7.0",\n', ""), ("ky",)),
        (("1.4.0", "1.5.0"), ("1.4.0", "1.5.0")),
    ],
    ids=["upgraded", "added", "removed", "own version"],
)
def test_dependencies_and_versions(edit, words):
    files, drift = SHOP | {"package.json": MANIFEST}, [("package.json", *edit)]
    check(REQUEST, files, FIX, drift, finds=[warning("dependency-changed", *words)])


def test_each_pattern_of_layout_is_a_finding_of_its_own():
    drift = [("checkout.py", Every('"'), "'"), ("checkout.py", Every("\n"), "\r\n")]
    check(REQUEST, SHOP, FIX, drift, finds=[warning("quote-style"), warning("line-ends")])


def test_a_changed_encoding_reverts_without_the_fix():
    files = {"orders.py": f"# Prices in €\n{ORDERS}"}
    intended = edited(files, FIX)
    outcome = review(REQUEST, files, {"orders.py": intended["orders.py"].decode().encode("utf-16")})
    outcome.expect(warning("encoding", "UTF-8", "UTF-16"))
    assert outcome.revert(outcome.alarms) == intended


def test_a_requested_mode_is_quiet():
    modes = Context(modes_before={"deploy.sh": 0o644}, modes_after={"deploy.sh": 0o755})
    outcome = check("make deploy.sh executable", {"deploy.sh": "make all\n"}, context=modes)
    assert [entry["kind"] for entry in outcome.data["explained"]] == ["file-mode"]


def test_with_no_request_ordinary_changes_are_info():
    outcome = check(None, SHOP, [*FIX, ("4.50", "5.40"), (RESERVE, "")])
    assert [finding["severity"] for finding in outcome.findings] == ["info"] * 3


@pytest.mark.parametrize("name", ["duplicate", "fences", "chat", "syntax"])
def test_with_no_request_damage_is_still_an_error(name):
    drift, finding = BESIDE_THE_FIX[name]
    check(None, SHOP, FIX, drift, finds=[finding])


def test_a_value_changed_inside_moved_code():
    asked = [(SHIPPING, ""), ("import re\n", "import re\n\nfrom shipping import shipping_cost\n")]
    asked.append(("shipping.py", None, SHIPPING.rstrip() + "\n"))
    drift, finds = [("shipping.py", "4.50", "5.40")], [warning("value-changed", "4.50 to 5.40")]
    check("move shipping_cost into shipping.py", SHOP, asked, drift, finds=finds)
