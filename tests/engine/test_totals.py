"""Totals and counts follow from the figures that they sum up."""

import pytest

from tests.engine.check import check, edited, review, warning

INVOICE = """\
# Invoice

| Item     | Qty | Price | Amount |
|----------|-----|-------|--------|
| Hinges   | 12  |  3.50 |  42.00 |
| Brackets | 4   | 11.25 |  45.00 |
| Varnish  | 2   | 18.00 |  36.00 |
| Subtotal |     |       | 123.00 |
| VAT 20%  |     |       |  24.60 |
| Total    |     |       | 147.60 |

Thank you.
"""
FILES = {"invoice.md": INVOICE}
REQUEST = "make it 3 tins of varnish"
THREE_TINS = [
    ("2   | 18.00 |  36.00", "3   | 18.00 |  54.00"),
    ("123.00", "141.00"),
    ("24.60", "28.20"),
    ("147.60", "169.20"),
]
CHANGED = "value-changed|fact-changed|pattern-broken"


def test_product_subtotal_tax_and_total_follow():
    outcome = check(REQUEST, FILES, THREE_TINS)
    assert sum("follows from the other" in entry["reason"] for entry in outcome.entries) == 4


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("169.20", "147.60"), ("169.20", "196.20"), ("28.20", "24.60"), ("54.00", "36.00")],
)
def test_a_stale_or_miscalculated_figure_gets_the_expected_value(right, wrong):
    finds = [warning("total-broken", wrong, f"expected {right}")]
    check(REQUEST, FILES, THREE_TINS, [(right, wrong)], finds=finds)


def test_totals_bent_to_fit_a_finding_revert_with_it():
    drift = [
        ("3.50 |  42.00", "4.50 |  54.00"),
        ("141.00", "153.00"),
        ("28.20", "30.60"),
        ("169.20", "183.60"),
    ]
    check(REQUEST, FILES, THREE_TINS, drift, finds=[warning(CHANGED, "3.50", "4.50")])


def test_a_lost_row_is_the_finding_and_not_the_total():
    drift = [("| Brackets | 4   | 11.25 |  45.00 |\n", "")]
    check(REQUEST, FILES, THREE_TINS, drift, finds=[warning("record-lost|text-lost", "Brackets")])


def test_a_new_row_must_multiply_out():
    asked = [
        (
            "| Subtotal |     |       | 123.00",
            "| Screws   | 5   |  2.00 |  10.00 |\n| Subtotal |     |       | 133.00",
        ),
        ("24.60", "26.60"),
        ("147.60", "159.60"),
    ]
    finds = [warning("total-broken", "expected 10.00")]
    check("add 5 screws at 2.00", FILES, asked, [("10.00", "12.00")], finds=finds)


@pytest.mark.parametrize(
    ("path", "text", "rent", "total"),
    [
        (
            "a.csv",
            "item,cost\nRent,900\nFood,310\nBus,45\nTotal,1255\n",
            ("900", "950"),
            ("1255", "1305"),
        ),
        (
            "a.csv",
            "Posten;Betrag\nRent;1.900,00\nEssen;310,50\nBus;45,00\nSumme;2.255,50\n",
            ("1.900,00", "950,00"),
            ("2.255,50", "1.305,50"),
        ),
        (
            "a.txt",
            "MARCH\n\nRent     $900\nFood     $310\nBus       $45\n-------------\nTOTAL  $1,255\n",
            ("900", "950"),
            ("1,255", "1,305"),
        ),
        (
            "a.yaml",
            "rent: 900\nfood: 310\nbus: 45\ntotal: 1255\n",
            ("900", "950"),
            ("1255", "1305"),
        ),
        (
            "a.json",
            '{\n "total": 1210,\n "lines": [\n  {\n   "name": "rent",\n   "cost": 900\n  },\n'
            '  {\n   "name": "food",\n   "cost": 310\n  }\n ]\n}\n',
            ("900", "950"),
            ("1210", "1260"),
        ),
        (
            "a.csv",
            "flat,cost\nRent,900\nB,300\nC,600\nAverage,600.0\n",
            ("900", "950"),
            ("600.0", "616.7"),
        ),
    ],
)
def test_totals_in_any_notation(path, text, rent, total):
    check("rent is 950 now", {path: text}, [rent, total])
    finds = [warning("total-broken", f"expected {total[1]}")]
    check("rent is 950 now", {path: text}, [rent, total], [total[::-1]], finds=finds)


def test_a_running_balance_follows():
    files = {
        "cash.csv": "what,in,out,balance\nopen,,,100\ntea,,7,93\nsale,40,,133\nstamps,,12,121\n"
    }
    asked = [("7,93", "9,91"), ("133", "131"), ("121", "119")]
    check("the tea was 9", files, asked)
    check("the tea was 9", files, asked, [("119", "121")], finds=[warning("total-broken", "119")])


def test_a_total_that_never_added_up_is_left_alone():
    files = {"a.csv": "item,cost\nRent,900\nFood,310\nTotal,2000\n"}
    check("rent is 950 now", files, [("900", "950")])


def test_a_total_that_the_request_gives_is_left_alone():
    check("round the total down to 145.00", FILES, [("147.60", "145.00")])


@pytest.mark.parametrize(
    ("path", "text", "asked"),
    [
        (
            "kit.md",
            "Pack these three things:\n\n- map\n- torch\n- whistle\n",
            [("three", "four"), ("- whistle\n", "- whistle\n- compass\n")],
        ),
        (
            "kit.dat",
            "HDR KIT\nITM map\nITM torch\nITM whistle\nTRL 0003\n",
            [("TRL 0003", "ITM compass\nTRL 0004")],
        ),
    ],
)
def test_a_count_follows(path, text, asked):
    outcome = check("add a compass", {path: text}, asked)
    assert any("follows from the other" in entry["reason"] for entry in outcome.entries)


def test_a_table_that_changes_along_with_code_is_not_audited():
    after = edited(FILES, THREE_TINS[:1]) | {"a.py": "TINS = 3\n"}
    review(REQUEST, FILES | {"a.py": "TINS = 2\n"}, after).expect()


def test_nothing_is_said_of_totals_when_the_request_is_not_known():
    review(None, FILES, edited(FILES, THREE_TINS[:1])).expect()
