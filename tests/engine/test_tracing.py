"""Values and words are followed through a restructuring, whatever the format."""

import pytest

from tests.engine.check import check, edited, review, warning
from undrift import Context

KILNS = [
    ("Ashby", "stoneware", 1260, "48.50", "K70412"),
    ("Brill", "porcelain", 1310, "62.00", "K81937"),
    ("Corfe", "raku", 980, "19.75", "K55208"),
    ("Deal", "earthenware", 1080, "27.40", "K93364"),
    ("Eype", "terracotta", 1040, "23.10", "K26771"),
    ("Fowey", "bone china", 1230, "71.25", "K64085"),
]


def card(kiln, lead=""):
    name, clay, heat, fee, serial = kiln
    return f"@@ {lead}{name}\n~ fires {clay} at {heat} degrees\n~ fee {fee} ~ serial {serial}\n\n"


FILES = {"kilns.pot": "".join(map(card, KILNS))}
NUMBER = "Give each entry a running tag such as T01"
NUMBERED = [(None, "".join(card(kiln, f"T0{n} ") for n, kiln in enumerate(KILNS, 1)))]
SPLIT = "Put the hot ones in hot.pot and the others in cool.pot, with a running tag on each"
PARTS = [
    ("kilns.pot", None, None),
    ("hot.pot", None, "".join(card(k, f"T0{n} ") for n, k in enumerate(KILNS) if k[2] > 1200)),
    ("cool.pot", None, "".join(card(k, f"T0{n} ") for n, k in enumerate(KILNS) if k[2] < 1200)),
]


@pytest.mark.parametrize(("request_", "asked"), [(NUMBER, NUMBERED), (SPLIT, PARTS)])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("27.40", "24.70", ("27.40", "24.70")),
        ("earthenware", "slipware", ("earthenware", "slipware")),
        ("fires raku at", "fires at", ("Lost", "raku")),
    ],
)
def test_a_lone_edit_among_intact_neighbours(request_, asked, old, new, words):
    check(request_, FILES, asked)
    path = "cool.pot" if asked is PARTS else "kilns.pot"
    finds = [warning("value-changed|text-changed|record-lost|text-lost", *words)]
    check(request_, FILES, asked, [(path, old, new)], finds=finds)


def test_two_values_that_swapped_their_neighbours_are_one_finding():
    drift = [("fee 19.75", "fee X"), ("fee 27.40", "fee 19.75"), ("fee X", "fee 27.40")]
    check(NUMBER, FILES, NUMBERED, drift, finds=[warning("value-changed", "Swapped", "19.75")])


def test_what_the_request_states_is_no_stray():
    check(f"{NUMBER}, and Corfe costs 21.00 now", FILES, [*NUMBERED, ("19.75", "21.00")])


def test_a_routine_is_no_stray():
    dearer = [(kiln[3], f"{float(kiln[3]) + 2:.2f}") for kiln in KILNS]
    check(f"{NUMBER}, and put the prices up a little", FILES, NUMBERED + dearer)


REGISTER = "Make me a register of them in register.txt, one line each, serial first"


def register(kilns):
    lines = (f"{serial} / {fee} / {heat} / {name}\n" for name, _, heat, fee, serial in kilns)
    return [("register.txt", None, "".join(lines))]


def test_a_value_with_one_wrong_character_needs_no_neighbours():
    check(REGISTER, FILES, register(KILNS))
    drift, finds = [("register.txt", "K93364", "K93634")], [warning("value-changed", "K93634")]
    check(REGISTER, FILES, register(KILNS), drift, finds=finds)


def test_a_record_whose_values_are_gone_from_everywhere():
    asked = [(*PARTS[2][:2], PARTS[2][2].replace(card(KILNS[3], "T03 "), ""))]
    outcome = review(SPLIT, FILES, edited(FILES, PARTS + asked))
    outcome.expect(warning("record-lost|text-lost", "Lost", "earthenware"))


GUIDE = """\
# Lending

Tools go out for one week at a time. Bring them back clean, and tell us about any damage.

1. Show your card at the desk.
2. Sign the book by the door.

Ladders need two people to carry them. The shed closes at dusk in winter.
"""
PAGE = """\
<h1>Lending</h1>
<p>Tools go out for one week at a time. Bring them back clean, and tell us about any damage.</p>
<ol>
<li>Show your card at the desk.</li>
<li>Sign the book by the door.</li>
</ol>
<p>Ladders need two people to carry them. The shed closes at dusk in winter.</p>
"""


@pytest.mark.parametrize(
    ("drift", "finds"),
    [
        ([], []),
        ([("one week", "one month")], [warning("value-changed", "week", "month")]),
        ([("clean, and tell", "and tell")], [warning("record-lost", "clean")]),
        ([("them. The", "them. Children may not borrow saws. The")], [warning("added", "saws")]),
    ],
)
def test_text_keeps_its_words_in_other_markup(drift, finds):
    drift = [("a.html", *edit) for edit in drift]
    check("make a web page of it", {"a.md": GUIDE}, [("a.html", None, PAGE)], drift, finds=finds)


def test_a_text_that_took_the_place_of_its_source_is_one_item():
    outcome = review("convert it to HTML", {"a.md": GUIDE}, {"a.html": PAGE})
    assert [entry["message"] for entry in outcome.findings] == ["Converted a.md to a.html"]


def test_a_summary_is_no_copy_of_its_source():
    brief = "Tools go out for one week. Bring them back clean. Show your card at the desk.\n"
    for request in ("Sum up a.md in b.md", "Put the gist of a.md in b.md"):
        check(request, {"a.md": GUIDE}, [("b.md", None, brief)])


def test_a_sentence_lost_while_two_documents_are_merged_is_shown():
    files = {"a.md": GUIDE, "b.md": "# Keys\n\nKeys stay with the warden. Never lend your fob.\n"}
    merged = GUIDE + "\n## Keys\n\nKeys stay with the warden.\n"
    outcome = review("merge these two docs", files, {"a.md": merged})
    riskiest = max(outcome.findings, key=lambda finding: finding["risk"])
    assert "Never lend your fob" in riskiest["message"]


def test_a_table_turned_to_long_form_is_quiet():
    years, rows = (
        (2022, 2023, 2024),
        {"York": (11, 15, 19), "Lund": (21, 26, 28), "Graz": (31, 37, 33)},
    )
    wide = "city,2022,2023,2024\n" + "".join(f"{c},{a},{b},{d}\n" for c, (a, b, d) in rows.items())
    long = (
        f"{c},{y},{n}\n" for c, values in rows.items() for y, n in zip(years, values, strict=True)
    )
    check("turn it to long form", {"a.csv": wide}, [(None, "city,year,value\n" + "".join(long))])


def test_a_number_that_changed_while_it_was_given_a_name():
    files = {"net.py": "import http\n\n\ndef get(url):\n    return http.get(url, timeout=30)\n"}
    asked = [("timeout=30", "timeout=TIMEOUT"), ("import http\n", "import http\n\nTIMEOUT = 30\n")]
    request = "extract the magic number into a constant"
    check(request, files, asked)
    finds = [warning("value-changed", "30 to 45", "`TIMEOUT`")]
    check(request, files, asked, [("= 30", "= 45")], finds=finds)


def test_a_word_changed_beside_a_note_is_no_alarm_after_a_loose_request():
    plan = "# Move\n\nThe owner is Ana and the state is open since last week.\n\n## Notes\n"
    note = (
        "\nThe van is booked for the morning, the lift is free until noon, "
        "and the keys go back to the porter once every room is swept.\n"
    )
    edits = [("open", "settled"), ("## Notes\n", f"## Notes\n{note}")]
    request = "Good, add a note on that to the plan, and then commit and push it all"
    check(request, {"plan.md": plan}, edits, context=Context(is_prompt=True))
