"""What was asked, and what follows from it, raises no alarm."""

import pytest

from tests.engine.check import Every, check, warning
from tests.engine.shop import FIX, REQUEST, RESERVE, SHIPPING, SHOP, between
from undrift import Context

TEST_FILE = "tests/test_orders.py"

WAYS_TO_ASK = {
    "by name": REQUEST,
    "symptom": "a customer used a 10% off code on a 200 euro basket and paid 190. should be 180",
    "test output": (
        "FAILED tests/test_orders.py::test_discount - assert 190 == 180\n"
        " +  where 190 = apply_discount(200, 10)"
    ),
    "traceback": (
        'Traceback (most recent call last):\n  File "/srv/shop/orders.py", line 14, in '
        "apply_discount\nAssertionError: result is negative"
    ),
    "typos": "fix aply_discont, the precent is handeld wrong",
    "German": "Der Rabatt wird als Betrag abgezogen statt als Prozent. Bitte korrigieren.",
    "Spanish": "arregla el descuento: resta el porcentaje como si fuera un importe",
    "Chinese": "apply_discount 的折扣算错了，应该按百分比计算",
    "polite question": "Could you fix the percent handling in apply_discount?",
}


@pytest.mark.parametrize("way", WAYS_TO_ASK)
def test_the_fix_is_explained_if_the_request_names_it_and_else_only_to_review(way):
    request = WAYS_TO_ASK[way]
    assert bool(check(request, SHOP, FIX).findings) == ("apply_discount" not in request)


@pytest.mark.parametrize("way", WAYS_TO_ASK)
def test_a_slip_is_told_from_the_fix_however_it_was_asked_for(way):
    finds = [warning("value-changed", "4.50 to 5.40")]
    check(WAYS_TO_ASK[way], SHOP, FIX, [("4.50", "5.40")], finds=finds)


WORK = {
    "lint output": (
        "checkout.py:1:1: I001 Import block is un-sorted\n"
        "orders.py:9:1: F841 `MAX_ITEMS` is assigned to but never used",
        [
            ("MAX_ITEMS = 50\n", ""),
            ("checkout.py", "order_total, shipping_cost", "shipping_cost, order_total"),
        ],
    ),
    "a signature and its callers": (
        "shipping_cost needs a country argument, abroad costs double",
        [
            ("(weight, express", "(weight, country, express"),
            ("    return base *", '    if country != "DE":\n        base *= 2\n    return base *'),
            ("order_total(lines)", "order_total(lines, country)"),
            ("(len(lines))", "(len(lines), country)"),
            ("checkout.py", "cart.weight", "cart.weight, cart.country"),
            ("checkout.py", "cart.lines", "cart.lines, cart.country"),
            (TEST_FILE, "cost(2)", 'cost(2, "DE")'),
            (TEST_FILE, "cost(0)", 'cost(0, "DE")'),
        ],
    ),
    "an import": (
        "round the weight up to whole kilos in shipping_cost",
        [("import re\n", "import math\nimport re\n"), ("* weight", "* math.ceil(weight)")],
    ),
    "a helper": (
        "apply_discount should never go below zero or above the original price",
        [
            ("round(reduced, 2)", "round(_clamp(reduced, 0, price), 2)"),
            ("@retry", "def _clamp(n, low, high):\n    return max(low, min(n, high))\n\n\n@retry"),
        ],
    ),
    "a test": (
        REQUEST,
        [
            *FIX,
            (
                TEST_FILE,
                "def test_parcel",
                "def test_half_off():\n    assert apply_discount(80, 50) == 40\n\n\n"
                "def test_parcel",
            ),
        ],
    ),
    "an expectation that follows": (
        "raise the base shipping cost to 5.50",
        [("4.50", "5.50"), (TEST_FILE, "== 9", "== 11")],
    ),
    "docs": (
        "raise MAX_ITEMS to 80",
        [("= 50", "= 80"), ("README.md", "at most 50 items", "at most 80 items")],
    ),
    "a rename": (
        "rename shipping_cost to delivery_fee",
        [(path, Every("shipping_cost"), "delivery_fee") for path in SHOP],
    ),
    "a move": (
        "move shipping_cost to its own module",
        [
            (SHIPPING, ""),
            ("import re\n", "import re\n\nfrom shipping import shipping_cost\n"),
            ("shipping.py", None, SHIPPING.rstrip() + "\n"),
            ("checkout.py", ", shipping_cost", "\nfrom shipping import shipping_cost"),
        ],
    ),
    "a moved file": (
        "move checkout.py into the web folder",
        [("checkout.py", None, None), ("web/checkout.py", None, SHOP["checkout.py"])],
    ),
    "an extraction": (
        "pull the summing loop out of order_total into a helper",
        [
            (between("    subtotal = 0", "    audit"), "    subtotal = sum_lines(lines)\n"),
            (
                "def order_total",
                f"def sum_lines(lines):\n{between('    subtotal = 0', '    audit')}"
                "    return subtotal\n\n\ndef order_total",
            ),
        ],
    ),
    "a deletion and what only it used": (
        "delete reserve, nobody calls it any more",
        [(RESERVE, ""), ("import logging\n", ""), ("log = logging.getLogger(__name__)\n\n", "")],
    ),
    "a deleted file": ("get rid of checkout.py", [("checkout.py", None, None)]),
    "a sweep": (
        "add type hints everywhere",
        [
            ("(price, percent):", "(price: float, percent: int) -> float:"),
            ("(weight, express=False):", "(weight: float, express: bool = False) -> float:"),
            ("(stock, item, count):", "(stock: Stock, item: str, count: int) -> str:"),
            ("(lines):", "(lines: list[Line]) -> float:"),
            ("checkout.py", "(cart):", "(cart: Cart) -> dict:"),
        ],
    ),
    "formatting": ("use single quotes in checkout.py", [("checkout.py", Every('"'), "'")]),
    "line ends": ("convert orders.py to CRLF line endings", [(Every("\n"), "\r\n")]),
    "comments": (
        "strip the comments and docstrings from the functions in orders.py",
        [(between("    # Marketing", "    reduced"), ""), (between('    """The', "    if"), "")],
    ),
    "a skip": (
        "skip test_parcel for now, it's flaky",
        [(TEST_FILE, "def test_parcel", '@pytest.mark.skip("flaky")\ndef test_parcel')],
    ),
    "a suppression": (
        "silence the F821 warning on the audit call",
        [("audit(subtotal)", "audit(subtotal)  # noqa: F821")],
    ),
}


@pytest.mark.parametrize("name", WORK)
def test_the_work_and_what_follows_from_it(name):
    request, asked = WORK[name]
    outcome = check(request, SHOP | {"README.md": "An order holds at most 50 items.\n"}, asked)
    assert outcome.data["integrity"] == 1


def test_a_slip_inside_a_sweep_is_not_swept_along():
    request, asked = WORK["a sweep"]
    finds = [warning("value-changed", "False", "True")]
    check(request, SHOP, asked, [("= False", "= True")], finds=finds)


def test_styles_for_new_markup():
    files = {
        "Cart.jsx": "export function Cart({ items }) {\n  return (\n    <div>\n"
        "      <List items={items} />\n    </div>\n  );\n}\n",
        "cart.css": ".list {\n  margin: 0;\n}\n",
    }
    badge = '      <span className="pill">{items.length}</span>\n'
    asked = [
        ("    </div>", badge + "    </div>"),
        ("cart.css", "}\n", "}\n\n.pill {\n  border-radius: 1em;\n  padding: 0 6px;\n}\n"),
    ]
    check("show how many items are in the cart", files, asked)


def test_a_lock_file_follows_its_manifest():
    files = {
        "Cargo.toml": '[dependencies]\nserde = "1.0.190"\n',
        "Cargo.lock": '[[package]]\nname = "serde"\nversion = "1.0.190"\n\n'
        '[[package]]\nname = "syn"\nversion = "2.0.38"\n',
    }
    asked = [("190", "210"), ("Cargo.lock", "190", "210"), ("Cargo.lock", "0.38", "0.79")]
    assert check("update serde", files, asked).findings == []


def test_a_short_reply_takes_its_meaning_from_the_prompt_before():
    context = Context(earlier_prompts=["should the base shipping cost go up to 5.40?"])
    finds = [warning("value-changed", "MAX_ITEMS")]
    check("yes, do it", SHOP, [("4.50", "5.40")], [("= 50", "= 80")], finds=finds, context=context)


def test_the_reason_points_at_the_request_or_at_the_work():
    request, asked = WORK["an import"]
    reasons = [entry["reason"] for entry in check(request, SHOP, asked).data["explained"]]
    assert reasons == [
        "The work changed what the file needs to import",
        "The request is about `shipping_cost`, and this is the only edit in it",
    ]
