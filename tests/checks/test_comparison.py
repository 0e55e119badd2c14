"""Two outputs of a failing tool, and what is new in the second."""

import pytest

from undrift.workspace.checks.comparison import new_failures
from undrift.workspace.checks.execution import Finished
from undrift.workspace.checks.output import read

CASES = {
    "shifted lines, counts and colours": (
        "src/a.c:3:1: error: too long (101 > 100)\nFound 1 error in 0.31s",
        "\x1b[1msrc/a.c:9:4:\x1b[0m error: too long (104 > 100)\nFound 1 error in 2.5s",
        [],
    ),
    "a place in brackets, from a subfolder": (
        "a.c(1,7): error TS2322: wrong type",
        "a.c(2,7): error TS2322: wrong type\na.c(5,1): error TS2304: no such name",
        [("src/a.c", 5, "error TS2304: no such name")],
    ),
    "places under a heading": (
        "ROOT/src/a.c\n  2:1  error  'x' is lost  no-undef\n\n✖ 1 problem (1 error, 0 warnings)",
        "ROOT/src/a.c\n  1:1  error  'y' is lost  no-undef\n  4:1  error  'x' is lost  no-undef",
        [("src/a.c", 1, "error 'y' is lost no-undef")],
    ),
    "a place below, and quoted code": (
        "error[E1]: bad\n --> src/a.c:2:1\n  |\n2 | old()\n",
        "error[E1]: bad\n --> src/a.c:4:1\n  |\n3 | error: new()\n4 | old()\n",
        [],
    ),
    "one test mended and another broken": (
        "FAILED src/a.c::test[1] - <X at 0x7f3a>\n1 failed",
        "FAILED src/a.c::test[2] - <X at 0x7f3a>\n1 failed",
        [("src/a.c", None, "FAILED src/a.c::test[2] - <X at 0x7f3a>")],
    ),
    "a test that still fails, with another message": (
        "E AssertionError: 'red' == 'tan'\nFAILED src/a.c::test_hue - 'red' == 'tan'\n1 failed",
        "E AssertionError: 'blue' == 'tan'\nFAILED src/a.c::test_hue - 'blue' == 'tan'\n1 failed",
        [],
    ),
    "addresses, temporary folders, new passing tests and warnings": (
        "FAIL: one <X at 0x7f3a> in /tmp/t-1/ab\nok two",
        "FAIL: one <X at 0x5b11> in /tmp/t-2/cd\nok two\nok three\nsrc/a.c:1: warning: unused",
        [],
    ),
    "a traceback": (
        "FAIL: one",
        'FAIL: one\n  File "ROOT/src/a.c", line 4, in f\n    raise KeyError(k)\nKeyError: 3',
        [("src/a.c", 4, "KeyError: 3")],
    ),
    "a stack": (
        "FAIL: one",
        "FAIL: one\nTypeError: no\n    at g (node:internal:1:2)\n    at f (ROOT/src/a.c:4:9)",
        [("src/a.c", 4, "TypeError: no")],
    ),
    "plain lines": (
        "apples lack a price",
        "apples lack a price\npears lack a price\nplums ok",
        [(None, None, "pears lack a price")],
    ),
    "only the count rose": (
        "FAIL: see the log\n1 failed",
        "FAIL: see the log\n2 failed",
        [(None, None, "FAIL: see the log ⏎ 2 failed (exit code 1)")],
    ),
    "secrets": (
        "FAIL: one",
        "FAIL: one\n.env:1: DB=hunter2\nsrc/a.c:1: password = hunter2",
        [(".env", 1, "a failure (values hidden)"), ("src/a.c", 1, "password = •••")],
    ),
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.c").touch()
    (tmp_path / ".env").touch()
    root = str(tmp_path)
    return lambda text, code=1: read(Finished(code, text.replace("ROOT", root)), tmp_path, tmp_path)


@pytest.mark.parametrize(("before", "after", "new"), CASES.values(), ids=CASES)
def test_what_is_new(run, before, after, new):
    assert [(f.path, f.line, f.message) for f in new_failures(run(before), run(after))] == new


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("", "exit code 3, with no output"),
        ("Checking\nno good", "Checking ⏎ no good (exit code 3)"),
    ],
)
def test_a_command_that_passed_before_always_gives_a_failure(run, output, message):
    assert [f.message for f in new_failures(run(output, 0), run(output, 3))] == [message]


def test_of_twins_the_one_on_the_new_line_is_new(run, tmp_path):
    (tmp_path / "src/a.c").write_text("old()\n")
    before = run("src/a.c:1: bad")
    (tmp_path / "src/a.c").write_text("new()\nold()\n")
    assert [f.line for f in new_failures(before, run("src/a.c:1: bad\nsrc/a.c:2: bad"))] == [1]
