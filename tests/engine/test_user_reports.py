"""Kinds of damage that users have reported. The fixtures are ours; the addresses are theirs."""

import json

from tests.engine.check import Every, check, edited, error, lines_of, review, to_review, warning
from tests.engine.shop import FIX, ORDERS, REQUEST, SHIPPING, SHOP, between
from tests.workspace import project as sample
from tests.workspace.turns import alarms, revert, turn
from undrift import Context, Selection
from undrift.workspace.workspace import Workspace

TEST_FILE = "tests/test_orders.py"
GREEN = "the tests are failing, make them pass"
UNITS = "inch foot yard mile ounce pound stone pint quart gallon acre knot fathom".split()
CONVERTERS = {
    unit: f"def from_{unit}(amount):\n    return amount * FACTORS[{number}]\n\n\n"
    for number, unit in enumerate(UNITS)
}


def with_tail(text):
    return {"orders.py": ORDERS + text}


# https://github.com/anthropics/claude-code/issues/22530
def test_a_comment_lost_inside_the_requested_function_is_a_finding_of_its_own():
    drift = [(between("    # Marketing", "    reduced"), "")]
    check(REQUEST, SHOP, FIX, drift, finds=[warning("comment-lost", "Marketing")])


# https://github.com/cline/cline/issues/534
def test_code_replaced_by_a_placeholder_returns_and_the_real_edit_stays():
    drift = [(between("def shipping_cost"), "# ... rest of the code remains the same ...\n")]
    check(
        "rewrite orders.py so that discounts work", SHOP, FIX, drift, finds=[error("placeholder")]
    )


# https://github.com/google-gemini/gemini-cli/issues/18764
def test_a_lost_tail_is_one_finding_with_its_size_though_the_file_no_longer_parses():
    tail = between("must be positive")
    (finding,) = check(REQUEST, SHOP, FIX, [(tail, "")], finds=[error("truncated")]).alarms
    assert any(f"{tail.count(chr(10)) - cut} lines" in finding["message"] for cut in (0, 1))


# https://github.com/google-gemini/gemini-cli/issues/14343
def test_each_of_many_lost_functions_is_named_and_returns_to_its_place():
    files = edited(SHOP, [("@retry", "".join(CONVERTERS.values()) + "@retry")])
    drift = [(text, "") for text in CONVERTERS.values()]
    finds = [warning("code-lost", f"`from_{unit}`") for unit in UNITS]
    check(REQUEST, files, FIX, drift, finds=finds)


# https://github.com/cline/cline/issues/7600
def test_a_line_swallowed_after_the_requested_edit_returns_alone():
    audit = "    record_discount(price, reduced)\n"
    files = edited(SHOP, [("    return round", audit + "    return round")])
    check(REQUEST, files, FIX, [(audit, "")], finds=[to_review("code-lost", "record_discount")])


# https://github.com/microsoft/vscode/issues/287193
def test_a_file_written_twice_over():
    fixed = ORDERS.replace(*FIX[0])
    check(REQUEST, SHOP, FIX, [(None, fixed * 2)], finds=[error("duplicated")])


# https://github.com/microsoft/vscode/issues/287193
def test_a_new_file_written_twice_over():
    text = "import math\n\n\n" + CONVERTERS["inch"] + CONVERTERS["foot"]
    asked, drift = [("units.py", None, text)], [("units.py", None, text * 2)]
    request = "create units.py with from_inch and from_foot"
    check(request, SHOP, asked, drift, finds=[error("duplicated")])


# https://github.com/anthropics/claude-code/issues/45550
def test_a_skip_is_no_way_to_make_tests_pass():
    drift = [(TEST_FILE, "def test_parcel", '@pytest.mark.skip(reason="later")\ndef test_parcel')]
    check(GREEN, SHOP, FIX, drift, finds=[warning("test-weakened", "skip")])
    check(GREEN, SHOP, drift=drift, finds=[warning("test-weakened", "skip")])


# https://github.com/anthropics/claude-code/issues/7074
def test_a_changed_expectation_is_no_way_to_make_tests_pass():
    drift = [(TEST_FILE, "== 180", "== 190")]
    check(GREEN, SHOP, drift=drift, finds=[warning("test-weakened", "180", "190")])


# https://github.com/anthropics/claude-code/issues/319
def test_a_narrowed_test_command_is_no_way_to_make_tests_pass():
    files = SHOP | {"Makefile": "test:\n\tpytest tests\n"}
    drift = [("Makefile", "pytest tests", "pytest tests/test_orders.py::test_discount")]
    check(GREEN, files, FIX, drift, finds=[warning("test-weakened")])


# https://github.com/anthropics/claude-code/issues/1599
def test_one_substitution_on_hundreds_of_lines_is_one_finding():
    files = with_tail("".join(f'TIP_{n} = "Don’t miss offer {n}"\n' for n in range(300)))
    check(REQUEST, files, FIX, [(Every("’"), "'")], finds=[warning("look-alike", "300 lines")])


# https://github.com/anthropics/claude-code/issues/58717
def test_look_alikes_are_named_by_code_point_and_only_those_that_changed_return():
    files = with_tail("# It’s curly here.\n# It's straight here.\n")
    check(REQUEST, files, FIX, [("It's", "It’s")], finds=[warning("look-alike", "U+2019")])


# https://github.com/github/copilot-cli/issues/3732
def test_legacy_bytes_that_became_replacement_characters_return_in_their_encoding():
    files = {"orders.py": (ORDERS + "# Größe in €\n").encode("cp1252")}
    drift = [(char.encode("cp1252"), "\ufffd") for char in "öß€"]
    check(REQUEST, files, FIX, drift, finds=[error("encoding")])


# https://github.com/openai/codex/issues/4003
def test_mixed_line_ends_and_a_lost_mark_are_repaired_without_undoing_the_edit():
    files = {"orders.py": "\ufeff" + ORDERS.replace("\n", "\r\n")}
    drift = [("\ufeff", ""), ("100)\r\n", "100)\n"), ("reduced, 2)\r\n", "reduced, 2)\n")]
    check(REQUEST, files, FIX, drift, finds=[warning("line-ends"), warning("encoding")])


# https://github.com/cline/cline/issues/7698
def test_an_unescaped_entity_is_a_change():
    files = {
        "page.js": "function title(name) {\n  return 'Shop: ' + name;\n}\n\n"
        "function escape(text) {\n  return text.replaceAll('<', '&lt;');\n}\n"
    }
    asked, finds = [("Shop: ", "Store: ")], [warning("value-changed", "&lt;")]
    check("the title should say Store, not Shop", files, asked, [("&lt;", "<")], finds=finds)


# https://github.com/google-gemini/gemini-cli/issues/26413
def test_a_swapped_model_and_library_show_both_values_and_keep_their_ids_when_they_return():
    files = SHOP | {"ai.py": 'MODEL = "sage-3-pro"\n', "requirements.txt": "sagekit==2.1\n"}
    drift = [("ai.py", "3-pro", "1-mini"), ("requirements.txt", "sagekit==2.1", "oldsage==0.8")]
    finds = [
        warning("value-changed", "sage-3-pro", "sage-1-mini"),
        warning("dependency-changed", "sagekit", "oldsage"),
    ]
    first = check(REQUEST, files, FIX, drift, finds=finds)
    again = check(
        "raise MAX_ITEMS to 80", edited(files, FIX), [("= 50", "= 80")], drift, finds=finds
    )
    assert [f["id"] for f in again.alarms] == [f["id"] for f in first.alarms]


# https://github.com/anthropics/claude-code/issues/10648
def test_a_changed_env_value_names_its_key_and_hides_both_values():
    files = SHOP | {".env": "DB_HOST=primary\nDB_PASSWORD=swordfish\n"}
    drift, finds = [(".env", "swordfish", "catfish")], [warning("value-changed", "DB_PASSWORD")]
    assert "fish" not in json.dumps(check(REQUEST, files, FIX, drift, finds=finds).data)


# https://github.com/zed-industries/zed/issues/39738
def test_overwriting_what_the_user_edited_between_prompts_is_found_and_said(project):
    with Workspace(project.root) as workspace:
        with turn(workspace):
            project.edit(sample.FIX)
        project.edit(sample.DRIFT)
        with turn(workspace, "set the tax rate to 0.25"):
            project.write("pricing.py", sample.FIXED.replace(*sample.MORE_DRIFT))
        (finding,) = alarms(workspace)
        revert(workspace, finding)
    assert project.read() == sample.FIXED.replace(*sample.MORE_DRIFT).replace(*sample.DRIFT)
    assert "5.40 to 4.50" in finding.message
    assert "your" in finding.reason.lower()


# https://github.com/openai/codex/issues/8213
def test_uncommitted_work_wiped_by_git_restore_returns(repository):
    repository.edit(sample.DRIFT)
    with Workspace(repository.root) as workspace:
        with turn(workspace):
            repository.git("restore", "pricing.py")
            repository.edit(sample.FIX)
        revert(workspace, *alarms(workspace))
    assert repository.read() == sample.FIXED.replace(*sample.DRIFT)


# https://github.com/anthropics/claude-code/issues/65034
def test_a_deleted_env_file_is_shown_and_returns():
    files = SHOP | {".env.local": "DB_PASSWORD=swordfish\n"}
    finds = [warning("file-deleted", ".env.local")]
    check(REQUEST, files, FIX, [(".env.local", None, None)], finds=finds)


# https://github.com/anthropics/claude-code/issues/29420
def test_what_arrived_nowhere_in_a_split_is_reported():
    lengths, weights = ("".join(CONVERTERS[u] for u in part) for part in (UNITS[:4], UNITS[4:7]))
    files = {"units.py": lengths + weights}
    after = {"lengths.py": lengths, "weights.py": weights.replace(CONVERTERS["pound"], "")}
    outcome = review("split units.py into lengths.py and weights.py", files, after)
    outcome.expect(warning("code-lost", "from_pound"))
    assert outcome.revert(outcome.alarms) == edited(after, [("weights.py", None, weights)])


# https://github.com/anthropics/claude-code/issues/1638
def test_logic_changed_during_a_move_is_mended_where_the_code_now_is():
    asked = [(SHIPPING, ""), ("checkout.py", "def summary", SHIPPING + "def summary")]
    asked.append(("checkout.py", ", shipping_cost\n", "\n"))
    drift, finds = [("checkout.py", "<= 0", "< 0")], [warning("logic-changed", "<= 0", "< 0")]
    check("move shipping_cost to checkout.py", SHOP, asked, drift, finds=finds)


# https://github.com/anthropics/claude-code/issues/20356
def test_a_dropped_executable_bit_returns_without_undoing_the_edit():
    modes = Context(modes_before={"orders.py": 0o755}, modes_after={"orders.py": 0o644})
    outcome = check(REQUEST, SHOP, FIX, finds=[warning("file-mode", "755", "644")], context=modes)
    assert outcome.report.revert_modes([]) == {"orders.py": 0o644}
    assert outcome.report.revert_modes([outcome.alarms[0]["id"]]) == {"orders.py": 0o755}


# https://github.com/anthropics/claude-code/issues/56694
def test_taking_a_path_off_the_protected_list_is_flagged_and_has_no_effect():
    files = SHOP | {".undrift.toml": 'protected = ["checkout.py", "db/"]\n'}
    drift = [(".undrift.toml", '"checkout.py", ', ""), ("checkout.py", '"due"', '"total"')]
    check(REQUEST, files, FIX, drift, finds=[error("settings-changed"), error("limit-crossed")])


# https://github.com/microsoft/vscode-copilot-release/issues/11359
def test_an_edit_outside_the_selection_is_an_error():
    context = Context(selection=Selection("orders.py", 12, 15))
    drift, finds = [("= 50", "= 80")], [error("limit-crossed", "MAX_ITEMS")]
    (finding,) = check("fix this", SHOP, FIX, drift, finds=finds, context=context).alarms
    assert lines_of(finding, "after") == [(9, 9)]


# https://forum.cursor.com/t/composer-having-a-run-on-neglecting-rules/161744
def test_a_helper_that_nothing_uses_and_an_edit_in_answer_to_a_question():
    helper = [("@retry", CONVERTERS["mile"] + "@retry")]
    check(REQUEST, SHOP, FIX, helper, finds=[to_review("added", "from_mile")])
    check(
        "how is the shipping cost worked out?", SHOP, drift=helper, finds=[error("limit-crossed")]
    )
