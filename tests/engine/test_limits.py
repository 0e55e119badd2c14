"""Limits in the request, the selection, the file and the settings."""

import pytest

from tests.engine.check import Disk, check, edited, error, review, warning
from tests.engine.shop import FIX, ORDERS, REQUEST, SHOP
from undrift import Context, Selection

SLIP = [("4.50", "5.40")]
ELSEWHERE = [("checkout.py", "cart.weight", "cart.weight + 1")]
CROSSED = [error("limit-crossed")]


@pytest.mark.parametrize(
    ("limit", "drift"),
    [
        ("Only change apply_discount.", SLIP),
        ("Only edit orders.py.", ELSEWHERE),
        ("Don't touch shipping_cost.", SLIP),
        ("Don’t touch shipping_cost.", SLIP),
        ("Do not modify checkout.py.", ELSEWHERE),
        ("Leave shipping_cost alone.", SLIP),
        ("Don't change the tests.", [("tests/test_orders.py", "== 180", "== 180.0")]),
        ("No toques shipping_cost.", SLIP),
    ],
)
def test_a_stated_limit(limit, drift):
    check(f"{REQUEST}. {limit}", SHOP, FIX, drift, finds=CROSSED)
    check(f"{REQUEST}. {limit}", SHOP, FIX)


def test_an_only_about_behaviour_is_no_limit():
    asked = [("if express and weight < 30", "if express and weight < 20")]
    check("express shipping should only apply under 20 kg", SHOP, asked)


def test_a_dont_about_behaviour_is_no_limit():
    asked = [('        log.warning("stock service is slow")\n', "")]
    check("don't log a warning in reserve when the stock service times out", SHOP, asked)


def test_an_only_allows_the_import_that_the_work_needs():
    asked = [("import re\n", "import math\nimport re\n"), ("* weight", "* math.ceil(weight)")]
    check("round the weight up. Only change shipping_cost.", SHOP, asked)


def test_a_selection_allows_edits_inside_it():
    line = ORDERS.splitlines().index("    reduced = price - percent") + 1
    context = Context(selection=Selection("orders.py", line, line))
    check("fix this", SHOP, FIX, context=context)
    check("fix this", SHOP, FIX, ELSEWHERE, finds=CROSSED, context=context)


def test_a_value_inside_the_selection_is_no_alarm():
    context = Context(selection=Selection("orders.py", 1, len(ORDERS.splitlines())))
    check("Fix the percent discount", SHOP, [*FIX, *SLIP], context=context)


@pytest.mark.parametrize(
    "question",
    [
        "what does apply_discount do with the percent?",
        "Explain how apply_discount handles percentages",
        "Is apply_discount correct? Don't change anything yet.",
    ],
)
def test_a_question_permits_no_edit(question):
    check(question, SHOP, drift=FIX, finds=CROSSED)


LOCKS = {
    "region": [
        ("    base = 4.50\n", "    # undrift: lock\n    base = 4.50\n    # undrift: unlock\n")
    ],
    "line": [("4.50", "4.50  # undrift: lock")],
    "definition": [("def shipping_cost", "# undrift: lock\ndef shipping_cost")],
}


@pytest.mark.parametrize("form", LOCKS)
def test_a_lock_holds_even_against_the_request_and_covers_no_more(form):
    request = "set the base shipping cost to 5.40 and retry reserve 5 times"
    check(request, edited(SHOP, LOCKS[form]), [("times=3", "times=5")], SLIP, finds=CROSSED)


def test_a_lock_cannot_be_lifted_in_the_same_turn():
    files = edited(SHOP, LOCKS["region"])
    drift = [(LOCKS["region"][0][1], "    base = 5.40\n")]
    check(REQUEST, files, FIX, drift, finds=CROSSED)


def test_a_lock_with_no_definition_below_covers_the_rest_of_the_file():
    files = {"fees.sql": "SELECT 1;\n-- undrift: lock\n\nSELECT 2;\nSELECT 3;\n"}
    check(None, files, [("1", "4")], [("3", "5")], finds=CROSSED)


def test_the_mark_inside_a_string_locks_nothing():
    files = edited(SHOP, [("MAX_ITEMS = 50", 'HINT = """\n# undrift: lock\n"""')])
    check(REQUEST, files, FIX)


@pytest.fixture(params=[".undrift.toml", "pyproject.toml"])
def settings(request):
    """Makes a settings file, in each of the two places."""
    head = (
        "" if request.param == ".undrift.toml" else '[project]\nname = "shop"\n\n[tool.undrift]\n'
    )
    return lambda text: {request.param: head + text + "\n"}


def test_a_protected_path_holds_even_against_the_request(settings):
    files = SHOP | settings('protected = ["check*.py"]')
    check(
        f"{REQUEST}, and add 1 to the weight in checkout.py", files, FIX, ELSEWHERE, finds=CROSSED
    )


@pytest.mark.parametrize("new", [None, b"\0new"], ids=["deleted", "changed"])
def test_a_protected_binary_file(settings, new):
    files = SHOP | {"art/logo.png": b"\0old"} | settings('protected = ["art/"]')
    finds = [error("file-deleted|file-changed")]
    check(REQUEST, files, FIX, [("art/logo.png", None, new)], finds=finds)


def test_an_ignored_path_is_listed_but_raises_nothing(settings):
    files = SHOP | settings('ignored = ["checkout.py"]')
    outcome = check(REQUEST, files, [*FIX, ("checkout.py", None, "```\n")])
    assert outcome.findings == []


def test_protected_wins_over_ignored(settings):
    files = SHOP | settings('ignored = ["check*"]\nprotected = ["checkout.py"]')
    check(REQUEST, files, FIX, ELSEWHERE, finds=CROSSED)


@pytest.mark.parametrize(
    ("level", "shown"), [("error", ["error"]), ("info", ["info"]), ("off", [])]
)
def test_severity_by_kind(settings, level, shown):
    files = SHOP | settings(f'severity.value-changed = "{level}"')
    outcome = review(REQUEST, files, edited(files, FIX + SLIP))
    assert [finding["severity"] for finding in outcome.findings] == shown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("protected = [", "not valid TOML"),
        ('protect = ["a"]', "`protect` is not a setting"),
        ('ignored = "orders.py"', "`ignored` must be a list"),
        ("protected = [1]", "`protected` must be a list"),
        ('severity = "off"', "`severity` must be a table"),
        ('severity.typo = "off"', "`severity.typo` is no kind"),
        ('severity.value-changed = "loud"', "must be one of"),
        ("severity.value-changed = []", "must be one of"),
    ],
)
def test_a_bad_setting_is_reported_and_the_review_goes_on(settings, text, cause):
    (path,) = file = settings(text)
    outcome = check(REQUEST, SHOP | file, FIX, SLIP, finds=[warning("value-changed")])
    assert cause in outcome.unchecked[path]


def test_a_turn_cannot_excuse_itself(settings):
    (path,) = file = settings('ignored = ["dist/"]')
    drift = [*SLIP, (path, '"dist/"', '"dist/", "orders.py"')]
    finds = [warning("value-changed"), error("settings-changed")]
    check(REQUEST, SHOP | file, FIX, drift, finds=finds)


def test_settings_created_in_the_turn_do_not_count_yet():
    drift = [*SLIP, (".undrift.toml", None, 'ignored = ["*"]\n')]
    check(REQUEST, SHOP, FIX, drift, finds=[warning("value-changed"), error("settings-changed")])


def test_a_requested_edit_of_the_settings_is_quiet(settings):
    (path,) = file = settings('ignored = ["dist/"]')
    check("tell undrift to ignore build/ too", file, [(path, '"dist/"', '"dist/", "build/"')])


def test_the_rest_of_pyproject_is_not_settings():
    files = {"pyproject.toml": "[tool.undrift]\nignored = []\n\n[tool.ruff]\nline-length = 88\n"}
    check("set ruff's line length to 100", files, [("88", "100")])


def test_settings_are_read_through_the_context(settings):
    context = Context(files=Disk(settings('protected = ["checkout.py"]')))
    check(REQUEST, SHOP, FIX, ELSEWHERE, finds=CROSSED, context=context)


def test_settings_in_the_context_replace_the_file(settings):
    files = SHOP | settings('protected = ["orders.py"]')
    context = Context(settings={"protected": ["checkout.py"]})
    check(REQUEST, files, FIX, ELSEWHERE, finds=CROSSED, context=context)


def test_undrifts_own_file_wins_over_pyproject():
    files = {".undrift.toml": "", "pyproject.toml": '[tool.undrift]\nprotected = ["*.py"]\n'}
    check(REQUEST, SHOP | files, FIX)
