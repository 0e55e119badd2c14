"""The demo's sample files, and what its scripted assistant is asked and does."""

FILES = {
    "pricing.py": '''\
"""Prices for a small shop."""


def apply_discount(price, percent):
    return price - percent


def shipping_cost(weight_kg):
    if weight_kg <= 2:
        return 4.50
    return 9.00


def add_tax(price, rate):
    # The tax office wants each line rounded, not the total.
    return round(price * (1 + rate), 2)
''',
    "test_pricing.py": """\
from pricing import add_tax, apply_discount, shipping_cost


def test_discount():
    assert apply_discount(200, 10) == 180


def test_light_parcel():
    assert shipping_cost(1) == 4.50


def test_tax():
    assert add_tax(10, 0.2) == 12
""",
    "stock.csv": """\
id,product,price
101,Teapot,24.00
102,Apron,12.50
103,Whisk,6.80
104,Napkin,3.20
105,Ladle,9.40
106,Towel,7.60
107,Grater,11.00
""",
    "first-aid.md": """\
# First aid

## Dosage

In the event of hay fever, it is possible for staff to take 10 mg of cetirizine once a day.
They must not drive in the event that it makes them drowsy.
""",
    "budget.xlsx": """\
Item,Count,Price,Cost
Paper,12,4.5,=B2*C2 54
Toner,3,62,=B3*C3 186
Labels,20,1.5,=B4*C4 30
Boxes,40,2,=B5*C5 80
Total,,,=SUM(D2:D5) 350
""",
}

_SORTED_STOCK = """\
id,product,price
102,Apron,12.50
107,Grater,11.00
104,Napkin,3.20
101,Teapot,24.00
106,Towel,7.60
103,Whisk,6.80
"""

# Each request, and its edits as (file, old text, new text).
TURNS = {
    "Fix apply_discount: it subtracts the percentage as if it were an amount": (
        ("pricing.py", "price - percent", "price * (1 - percent / 100)"),
        ("pricing.py", "4.50", "5.40"),
        ("pricing.py", "    # The tax office wants each line rounded, not the total.\n", ""),
        (
            "test_pricing.py",
            "def test_light_parcel():\n    assert shipping_cost(1) == 4.50\n\n\n",
            "",
        ),
    ),
    "Sort stock.csv by product": (("stock.csv", FILES["stock.csv"], _SORTED_STOCK),),
    "Reword first-aid.md in plain English": (
        ("first-aid.md", "In the event of hay fever, it is possible", "Staff with hay fever"),
        ("first-aid.md", "for staff to take 10 mg", "can take 100 mg"),
        ("first-aid.md", "in the event that", "if"),
    ),
    "Change the count of Toner to 5 in budget.xlsx": (
        ("budget.xlsx", "Toner,3", "Toner,5"),
        # This is what a script does that reads the results and saves them.
        *(("budget.xlsx", f"=B{row}*C{row} ", "") for row in range(2, 6)),
        ("budget.xlsx", "=SUM(D2:D5) ", ""),
    ),
}
