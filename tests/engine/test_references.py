"""A requested rename or deletion that leaves uses of the old name behind."""

from tests.engine.check import Disk, Every, check, edited, error, lines_of, review
from tests.engine.shop import CHECKOUT, ORDERS, between
from undrift import Context

RENAME = "rename order_total to amount_due"
RENAMED = [("def order_total", "def amount_due")]
ALONE = {"orders.py": ORDERS}


def beside(files):
    return Context(files=Disk(files))


def test_uses_in_a_file_that_was_passed_are_renamed_by_the_revert():
    files = ALONE | {"checkout.py": CHECKOUT}
    outcome = review(RENAME, files, edited(files, RENAMED))
    outcome.expect(error("dangling-reference", "order_total", "amount_due", "checkout.py"))
    complete = [*RENAMED, ("checkout.py", Every("order_total"), "amount_due")]
    assert outcome.revert(outcome.alarms) == edited(files, complete)


def test_uses_in_a_file_that_only_the_context_has_are_shown():
    finds = [error("dangling-reference", "2 uses", "checkout.py")]
    outcome = check(RENAME, ALONE, RENAMED, finds=finds, context=beside({"checkout.py": CHECKOUT}))
    (finding,) = outcome.alarms
    assert lines_of(finding, "after") == [(1, 1), (6, 6)]
    assert finding["revertible"] is False


def test_a_deleted_function_that_is_still_called():
    asked = [("\n\n" + between("def order_total"), "")]
    finds = [error("dangling-reference", "`order_total`", "deleted", "checkout.py")]
    context = beside({"checkout.py": CHECKOUT})
    check("remove order_total", ALONE, asked, finds=finds, context=context)


def test_the_name_in_a_comment_a_string_or_another_language_is_no_use():
    others = {
        "notes.py": '# order_total was slow\nLABEL = "order_total"\n',
        "cart.rb": "puts order_total(cart)\n",
    }
    check(RENAME, ALONE, RENAMED, context=beside(others))


def test_a_file_with_its_own_definition_of_the_name_is_left_alone():
    others = {"report.py": "def order_total(rows):\n    return 0\n\n\nprint(order_total([]))\n"}
    check(RENAME, ALONE, RENAMED, context=beside(others))


def test_ignored_files_are_not_searched():
    others = {"old/checkout.py": CHECKOUT, ".undrift.toml": 'ignored = ["old/"]\n'}
    check(RENAME, ALONE, RENAMED, context=beside(others))
