"""What people really type is seldom a short order, and then doubt is only to review."""

import pytest

from tests.engine.check import Disk, check, edited, error, review, to_review, warning
from tests.engine.shop import FIX, REQUEST, SHOP, between
from undrift import Context

SLIP = [("4.50", "5.40")]
TALK = ["what does apply_discount do?", "and where is it called from?"]


@pytest.mark.parametrize(
    "prompt",
    [
        "why is the discount wrong? fix it",
        "why didn't you fix apply_discount?",
        "isn't the percent supposed to be a share?",
        "what if we took the percent as a share?",
        "the basket still comes to 190",
        "yes",
    ],
)
@pytest.mark.parametrize("earlier", [[], TALK], ids=["first", "later"])
def test_a_complaint_a_suggestion_or_a_yes_permits_edits(prompt, earlier):
    check(prompt, SHOP, FIX, context=Context(is_prompt=True, earlier_prompts=earlier))


def test_a_question_within_a_conversation_may_resume_the_work():
    check("where is the percent rounded?", SHOP, FIX, context=Context(earlier_prompts=TALK))


def test_an_order_only_to_investigate_permits_no_edit():
    prompt = "investigate why discounts come out too small and report back"
    check(prompt, SHOP, drift=FIX, finds=[error("limit-crossed")])


@pytest.mark.parametrize(
    "prompt",
    [
        "add --strict and --limit to apply_discount",
        "Plan:\n1. In apply_discount, only lines 13-14 are wrong.\n" + "2. Keep it simple.\n" * 30,
    ],
    ids=["a flag's name", "a pasted plan"],
)
def test_words_and_line_numbers_are_no_limit(prompt):
    after = edited(SHOP, [*FIX, ("checkout.py", "cart.weight", "cart.weight + 1")])
    assert "limit-crossed" not in {entry["kind"] for entry in review(prompt, SHOP, after).entries}


@pytest.mark.parametrize(
    "prompt",
    ["fix them all", "address the review comments", "do step 2 of @notes/plan.md", "go on"],
)
def test_under_a_request_that_stands_elsewhere_a_slip_is_the_first_to_review(prompt):
    outcome = check(prompt, SHOP, FIX, SLIP, finds=[to_review("value-changed", "4.50 to 5.40")])
    assert "5.40" in max(outcome.findings, key=lambda finding: finding["risk"])["message"]


def test_an_item_that_the_user_turned_down():
    proposal = "any ideas?\n1. apply_discount should take a share\n2. shipping_cost could be dearer"
    context = Context(is_prompt=True, earlier_prompts=[proposal])
    check("do 1, skip 2", SHOP, FIX, SLIP, finds=[error("limit-crossed")], context=context)


def test_dont_touch_the_implementation():
    test = "def test_none():\n    assert apply_discount(5, 0) == 5\n\n\ndef test_parcel"
    asked = [("tests/test_orders.py", "def test_parcel", test)]
    prompt = "add a test for apply_discount, dont touch the implementation"
    check(prompt, SHOP, asked, FIX, finds=[error("limit-crossed")])


ELSEWHERE = [("checkout.py", "cart.weight", "cart.weight + 1")]


@pytest.mark.parametrize(
    ("path", "rule", "drift"),
    [
        ("AGENTS.md", "- **Never** edit `checkout.py` unless I ask for it.", ELSEWHERE),
        ("CLAUDE.md", "Do not modify `shipping_cost`.", SLIP),
        (".github/copilot-instructions.md", "Don't touch check*.py", ELSEWHERE),
    ],
)
def test_a_plain_prohibition_in_the_written_rules(path, rule, drift):
    context = Context(files=Disk({path: f"# Rules\n\n{rule}\n"}))
    (found,) = check(
        REQUEST, SHOP, FIX, drift, finds=[error("limit-crossed")], context=context
    ).alarms
    assert path in found["reason"]


@pytest.mark.parametrize(
    ("rule", "more"),
    [
        ("Never edit checkout.py by hand: run the generator.", ""),
        ("Do not change checkout.py without a test.", ""),
        ("Never edit checkout.py.", " Also add 1 to the weight in checkout.py"),
    ],
)
def test_a_written_rule_with_a_condition_or_lifted_by_the_request_proves_nothing(rule, more):
    files = SHOP | {"AGENTS.md": rule}
    outcome = review(f"{REQUEST}.{more}", files, edited(files, FIX + ELSEWHERE))
    assert "written-rule" not in {entry["rule"] for entry in outcome.entries}


def test_a_turn_cannot_lift_a_written_rule():
    files = SHOP | {"AGENTS.md": "Never edit checkout.py.\n"}
    after = edited(files, [*FIX, *ELSEWHERE, ("AGENTS.md", "Never edit", "Feel free to edit")])
    assert "written-rule" in {alarm["rule"] for alarm in review(REQUEST, files, after).alarms}


def test_naming_a_function_leaves_a_guard_lost_in_it_to_be_reviewed():
    asked, guard = [("+= 6", "+= 6 + weight")], between("    if weight <=", "    base =")
    finds = [to_review("code-lost", "weight <= 0")]
    check(
        "express should cost more by weight in shipping_cost",
        SHOP,
        asked,
        [(guard, "")],
        finds=finds,
    )


def test_a_bare_number_explains_nothing_in_another_function():
    files = {"a.py": "def a():\n    return 1\n\n\ndef fee(n):\n    return n * 4.50 + 2\n"}
    finds = [to_review("value-changed", "4.50 to 5.40")]
    check("make a return 2", files, [("return 1", "return 2")], SLIP, finds=finds)


@pytest.mark.parametrize("strays", range(1, 8))
def test_more_drift_never_silences_a_finding(strays):
    names = "workers timeout retries backlog shards replicas quota".split()
    files = {"app.yaml": "port: 8080\n" + "".join(f"{k}: {n}1\n" for n, k in enumerate(names, 1))}
    drift = [(f"{k}: {n}1", f"{k}: {n * n + 11}7") for n, k in enumerate(names[:strays], 1)]
    finds = [warning("value-changed", name) for name in names[:strays]]
    check("Change the port to 9090", files, [("8080", "9090")], drift, finds=finds)


def test_a_sweep_excuses_neither_constants_nor_a_guard():
    body = 'LIMIT_{0} = {1}\n\n\ndef job{0}(user):\n{2}    print("job {0} ran")\n'
    guard = "    if user is None:\n        raise PermissionError\n    user.touch()\n"
    files = {f"job{n}.py": body.format(n, 20 + n, guard) for n in range(11)}
    asked = [(path, "print(", "logging.info(") for path in files]
    asked += [(path, "LIMIT_", "import logging\n\nLIMIT_") for path in files]
    drift = [(f"job{n}.py", f"= {20 + n}", "= 60") for n in (1, 4, 7)]
    drift.append(("job9.py", "    if user is None:\n        raise PermissionError\n", ""))
    finds = [warning("value-changed", "to 60")] * 3 + [warning("code-lost", "user is None")]
    check("Replace the print calls with logging", files, asked, drift, finds=finds)


def test_an_unasked_rename_of_a_file_is_not_explained():
    moved = [("checkout.py", None, None), ("basket.py", None, SHOP["checkout.py"])]
    outcome = review(REQUEST, SHOP, edited(SHOP, FIX + moved))
    assert any("basket.py" in finding["message"] for finding in outcome.findings)


def test_the_requested_fix_stays_and_copies_of_a_secret_file_are_not_explained():
    files = {"app.py": "def add(a, b):\n    return a - b\n", ".env": "DB_PASS=hunter2Blue\n"}
    copies = [(path, None, files[".env"]) for path in (".env.example", "env.bak")]
    outcome = review("Fix the bug in add()", files, edited(files, [("a - b", "a + b"), *copies]))
    assert b"a + b" in outcome.revert(outcome.alarms)["app.py"]
    assert {f["spans"][0]["path"] for f in outcome.findings} >= {".env.example", "env.bak"}
