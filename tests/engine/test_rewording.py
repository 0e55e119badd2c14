"""A requested rewording may change the words, but not the facts."""

import pytest

import undrift
from tests.engine.check import Disk, check, edited, review, warning

NOTICE = """\
# Harbour ferry

## Sailings

The first sailing of the day departs at 6:45 am, and the final one at 10 pm. On Sundays the
service is operated by Kestrel Marine. In the event of winds in excess of 60 km/h, sailings
will be suspended.

## Fares

A single ticket is priced at £4.50, whereas a book of twelve is priced at £45. Tickets must be
purchased prior to boarding. Refunds are not issued for unused tickets. Further particulars
are to be found on [the fares page](https://ferry.example/fares).

## Access

Passengers requiring assistance should contact Ms Halloway no later than 48 hours in advance.
The lower deck remains closed until 3 March. Bicycles are stored in the racks beside the
engine room.
"""
FRIENDLY = """\
# Harbour ferry

## Sailings

Our first boat leaves at 6:45 am and our last at 10 pm. Kestrel Marine runs the boats on
Sundays. If the wind tops 60 km/h, we don't sail.

## Fares

A single costs £4.50. Or get a book of 12 for £45! You must buy your ticket before you board.
Sorry, we do not issue refunds for unused tickets. There's more on
[the fares page](https://ferry.example/fares).

## Access

Need a hand? Just contact Ms Halloway at least two days ahead. The lower deck is closed until
3 March. Bicycles go in the racks beside the engine room.
"""
SPANISH = """\
# Ferri del puerto

## Salidas

La primera salida del día es a las 6:45 y la última a las 22:00. Los domingos el servicio lo
presta Kestrel Marine. Con vientos de más de 60 km/h se suspenden las salidas.

## Tarifas

El billete sencillo cuesta 4,50 £ y el bono de doce cuesta 45 £. Los billetes deben comprarse
antes de embarcar. No se reembolsan los billetes sin usar. Hay más información en
[la página de tarifas](https://ferry.example/fares).

## Acceso

Quien necesite ayuda debería avisar a la Sra. Halloway con 48 horas de antelación. La cubierta
inferior está cerrada hasta el 3 de marzo. Las bicicletas se guardan junto a la sala de máquinas.
"""
GERMAN = """\
# Hafenfähre

## Abfahrten

Die erste Fähre des Tages legt um 6:45 Uhr ab, die letzte um 22 Uhr. Sonntags fährt Kestrel
Marine. Bei Wind über 60 km/h wird der Betrieb eingestellt.

## Preise

Eine Einzelfahrt kostet 4,50 £, ein Heft mit zwölf Fahrten 45 £. Fahrkarten müssen vor dem
Einsteigen gekauft werden. Ungenutzte Fahrkarten werden nicht erstattet. Mehr dazu steht auf
[der Preisseite](https://ferry.example/fares).

## Zugang

Wer Hilfe braucht, sollte sich spätestens 48 Stunden vorher bei Frau Halloway melden. Das
Unterdeck bleibt bis zum 3. März geschlossen. Fahrräder stehen in den Ständern am Maschinenraum.
"""
CHINESE = """\
# 港口渡轮

## 班次

首班船早上6:45开出，末班船晚上10点开出。周日由 Kestrel Marine 运营。风速超过60 km/h时停航。

## 票价

单程票£4.50，十二张套票£45。乘客必须在登船前购票。未使用的船票不予退款。详情见[票价页面](https://ferry.example/fares)。

## 无障碍

需要协助的乘客请提前48小时联系 Halloway 女士。下层甲板关闭至3月3日。自行车停放在机房旁的车架上。
"""
TERSE = """\
# Harbour ferry

## Sailings

- First 6:45am, last 10pm
- Sundays: run by Kestrel Marine
- Suspended in winds over 60 km/h

## Fares

- Single £4.50, book of 12 £45
- Buy before boarding
- No refunds for unused tickets
- See [the fares page](https://ferry.example/fares)

## Access

- For assistance, contact Ms Halloway 48 hours ahead
- Lower deck closed until 3 March
- Bicycles: racks by the engine room
"""
FILES = {"ferry.md": NOTICE}


def reworded(request, text, drift=(), *finds):
    return check(request, FILES, [(None, text)], drift, finds=finds)


def first_five(outcome):
    return sorted(outcome.findings, key=lambda finding: -finding["risk"])[:5]


def slipped(request, text, drift):
    return review(request, FILES, edited({"ferry.md": text}, drift))


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        ("make it friendlier", FRIENDLY),
        ("this reads like a solicitor wrote it", FRIENDLY),
        ("Bitte lockerer formulieren", FRIENDLY),
        ("shorten it", TERSE),
        ("bullets please", TERSE),
        ("translate into Spanish", SPANISH),
        ("auf Deutsch bitte", GERMAN),
        ("翻译成中文", CHINESE),
    ],
)
def test_a_faithful_rewording_is_to_review_and_raises_no_alarm(request_, text):
    outcome = reworded(request_, text)
    assert [e["severity"] for e in outcome.entries if e["rule"] == "rewording"] == ["info"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("£4.50", "£5.40", "Changed £4.50 to £5.40 in `Fares`"),
        ("60 km/h", "60 mph", "60 km/h to 60 mph"),
        ("10 pm", "10 am", "10 pm to 10 am"),
        ("3 March", "3 May", "March to May"),
        ("Sundays", "Saturdays", "Sundays to Saturdays"),
        ("Halloway", "Galloway", "`Halloway` to `Galloway`"),
        ("example/fares", "example/prices", "example/prices"),
    ],
)
def test_a_changed_fact_is_repaired_inside_the_new_wording(old, new, message):
    reworded("make it friendlier", FRIENDLY, [(old, new)], warning("fact-changed", message))


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [(SPANISH, "4,50", "4,80"), (GERMAN, "48 Stunden", "24 Stunden"), (CHINESE, "48", "84")],
)
def test_a_translation_is_repaired_in_its_own_language(text, old, new):
    reworded("translate it", text, [(old, new)], warning("fact-changed"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("You must", "You may", "`must` to `may`"),
        ("do not issue", "issue", "Lost the negation `not`"),
        ("is closed", "is not closed", "Added the negation `not`"),
        ("[the fares page](https://ferry.example/fares)", "the fares page", "Lost the link"),
        (" Bicycles go in the racks beside the engine room.", "", "Lost `Bicycles are stored"),
        ("room.", "room. Dogs travel free with every adult.", "Added `Dogs travel free"),
        ("on\nSundays.", "on\nSundays, for 350 people.", "Added 350"),
    ],
)
def test_what_may_alter_the_meaning_is_among_the_first_five(old, new, message):
    outcome = slipped("make it friendlier", FRIENDLY, [(old, new)])
    assert any(message in finding["message"] for finding in first_five(outcome)), outcome


def test_a_sentence_lost_in_translation_is_shown_but_not_put_back():
    drift = [(" Con vientos de más de 60 km/h se suspenden las salidas.", "")]
    outcome = slipped("translate it", SPANISH, drift)
    outcome.expect(warning("text-lost", "In the event of winds"))
    assert not outcome.alarms[0]["revertible"]


def test_a_sentence_lost_in_shortening_is_only_to_review():
    outcome = reworded("shorten it", TERSE.replace("- Lower deck closed until 3 March\n", ""))
    assert any("lower deck" in finding["message"] for finding in first_five(outcome))


def test_a_fact_that_the_request_changes_is_fine():
    reworded("make it friendlier, and a single is £4.80 now", FRIENDLY.replace("4.50", "4.80"))


def test_sentences_in_another_order_keep_their_own_figures():
    files = {"dose.md": "Adults should take 20 mg at night. Children should take 5 mg at night.\n"}
    asked = [(None, "Children take 5 mg at night. Adults take 20 mg at night.\n")]
    check("reword this", files, asked)
    drift = [("take 5 mg", "take 50 mg")]
    check("reword this", files, asked, drift, finds=[warning("fact-changed", "5 mg to 50 mg")])


def test_a_capital_at_the_start_of_a_sentence_is_no_name():
    files = {"terms.md": "The Tenant shall settle each bill within 14 days of its receipt.\n"}
    check("put it in plain English", files, [(None, "Bills are due within 14 days.\n")])


def test_the_digits_of_tickets_versions_and_dates_in_another_style_are_no_changed_facts():
    files = {"news.md": "## 2.1 (2024-05-09)\n\n- fix(sync): S3 uploads stalled on IPv6 (#812)\n"}
    asked = [(None, "## 2.1 (9 May 2024)\n\n- Uploads no longer stall on some networks.\n")]
    check("rewrite this for customers", files, asked)


def test_scores_that_changed_places():
    files = {
        "r.md": "In the end, the old pump lifted 41 litres and the new pump moved 58 litres.\n"
    }
    asked = [(None, "The old pump lifted 41 litres, the new one moved 58 litres.\n")]
    drift = [("lifted 41", "lifted 58"), ("moved 58", "moved 41")]
    check("tighten this", files, asked, drift, finds=[warning("fact-changed", "Swapped")])


def test_parties_that_changed_places_are_to_review():
    files = {"t.md": "For any damage, the Hirer shall forthwith indemnify the Owner in full.\n"}
    after = {"t.md": "For any damage, the Owner must repay the Hirer in full.\n"}
    outcome = review("put it in plain English", files, after)
    outcome.expect()
    assert first_five(outcome)[0]["message"].startswith("Swapped `Owner` and `Hirer`")


def test_a_word_with_the_opposite_prefix():
    files = {"a.md": "Our visitors was happy. The rent increased during the second year.\n"}
    drift = [("increased", "decreased")]
    finds = [warning("fact-changed", "`increased` to `decreased`")]
    check("fix the grammar", files, [("was", "were")], drift, finds=finds)


MINUTES = """\
The roofer has quoted £18,400 for the north aisle, and we had set aside £15,000 for it.
Edda will ask two other roofers for quotes by 12 June. The fete raised more than last year.
"""


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_summary_in_a_new_file_is_held_against_its_source(on_disk):
    request, source = "summarise minutes.md in brief.md", {"minutes.md": MINUTES}
    files, context = ({}, undrift.Context(files=Disk(source))) if on_disk else (source, None)
    asked = [("brief.md", None, "The roofer quoted £18,400 for the north aisle, £3,400 over.\n")]
    quiet = check(request, files, asked, context=context)
    assert [finding["rule"] for finding in quiet.findings] == ["rewording"]
    after = edited(edited(files, asked), [("brief.md", "£18,400", "£14,800")])
    report = undrift.review(edited(files, ()), after, request, context=context)
    (alarm,) = [finding for finding in report.findings if finding.severity == "warning"]
    assert report.revert([alarm.id]) == edited(files, asked)


def test_an_added_table_is_held_against_the_text_that_it_sums_up():
    table = "\n| Who | What | When |\n|---|---|---|\n| Edda | Ask roofers for quotes | 12 June |\n"
    asked, drift = [("year.\n", "year.\n" + table)], [("| 12 June", "| 21 June")]
    finds = [warning("fact-changed", "12 to 21")]
    check("add a table of the actions", {"minutes.md": MINUTES}, asked, drift, finds=finds)


def test_changes_outside_the_named_section_are_not_part_of_the_rewording():
    asked = [("Tickets must be\npurchased prior to boarding", "You must buy your\nticket first")]
    drift = [("stored in the racks", "kept in the racks")]
    outcome = review("reword the Fares section", FILES, edited(FILES, asked + drift))
    (work,) = [entry for entry in outcome.entries if entry["rule"] == "rewording"]
    assert outcome.revert([work]) == edited(FILES, drift)


def test_a_list_item_returns_to_its_place():
    steps = (
        "Steps:\n\n- The lid is opened.\n- Old grounds are emptied out.\n- The tank is filled.\n"
    )
    asked = [("The lid is opened", "Open the lid"), ("The tank is filled", "Fill the tank")]
    drift = [("- Old grounds are emptied out.\n", "")]
    finds = [warning("text-lost", "Old grounds")]
    check("use the active voice", {"steps.md": steps}, asked, drift, finds=finds)


def test_proofreading_keeps_code_and_citations():
    files = {"a.md": "Teh flag `--dry-run` is safe [3]. It was recieved well (Ames, 2019).\n"}
    asked = [("Teh", "The"), ("recieved", "received")]
    drift = [("dry-run", "dryrun"), (" [3]", ""), ("2019", "2018")]
    check("proofread", files, asked, drift, finds=[warning("fact-changed")] * 3)


LONG = (
    "The mill was built beside the ford by a family of dyers. Its wheel turned until the river"
    " was diverted. The building then served as a school.\n\nToday it houses a small museum,"
    " which is run by volunteers and opens in the summer months.\n"
)
WRAPPED = """\
The mill was built beside the ford by a family of
dyers. Its wheel turned until the river was
diverted. The building then served as a school.

Today it houses a small museum, which is run by
volunteers and opens in the summer months.
"""


@pytest.mark.parametrize(
    ("drift", "kind"),
    [
        (("a small museum", "a museum"), "text-lost"),
        (("served", "acted"), "text-changed"),
        (("Its wheel turned until the river was\ndiverted. The", "The"), "text-lost"),
    ],
)
def test_in_a_rewrapping_every_word_counts(drift, kind):
    check("wrap at 50", {"mill.txt": LONG}, [(None, WRAPPED)])
    outcome = review("wrap at 50", {"mill.txt": LONG}, edited({"mill.txt": WRAPPED}, [drift]))
    outcome.expect(warning(kind))
    assert outcome.revert(outcome.alarms)["mill.txt"].decode().split() == LONG.split()


def test_markup_may_come_where_the_words_must_stay():
    request = "Format this as Markdown, but don't change the wording"
    asked = [("The mill was", "# The mill\n\nThe **mill** was"), ("volunteers", "_volunteers_")]
    check(request, {"mill.md": LONG}, asked)
    drift = [("small", "tiny")]
    check(request, {"mill.md": LONG}, asked, drift, finds=[warning("text-changed", "small")])


CUES = """\
1
00:00:01,000 --> 00:00:03,000
We have kept bees here since 1987.

2
00:00:04,000 --> 00:00:07,000
There are forty hives in the orchard,
and each of them has a name.
"""
CUES_IN_FRENCH = [
    ("We have kept bees here since 1987.", "Nous avons des abeilles ici depuis 1987."),
    ("There are forty hives in the orchard,\n", "Il y a quarante ruches dans le verger, "),
    ("and each of them has a name.", "et chacune a un nom."),
]
STRINGS = """\
{
  "greeting": "Welcome back, {name}!",
  "quota": "You have used %d of your 20 uploads",
  "save": "Save",
  "retries": 3
}
"""
STRINGS_IN_GERMAN = [
    ("Welcome back", "Willkommen zurück"),
    ("You have used %d of your 20 uploads", "Sie haben %d von 20 Uploads verbraucht"),
    ('"Save"', '"Speichern"'),
]


@pytest.mark.parametrize(
    ("path", "text", "asked", "drift"),
    [
        ("bees.srt", CUES, CUES_IN_FRENCH, ("1987", "1978")),
        ("de.json", STRINGS, STRINGS_IN_GERMAN, ("{name}", "{Name}")),
        ("de.json", STRINGS, STRINGS_IN_GERMAN, ("von 20", "von 25")),
        (
            "de.po",
            'msgid "Hello %(user)s"\nmsgstr ""\n\nmsgid "Log out"\nmsgstr "Abmelden"\n',
            [('msgstr ""', 'msgstr "Hallo %(user)s"')],
            ("Hallo %(user)s", "Hallo %(nutzer)s"),
        ),
        (
            "shop.html",
            "<h1>Our shop</h1>\n<p>We are open for 8 hours on most days.</p>\n",
            [
                ("Our shop", "Unser Laden"),
                ("We are open for", "Wir sind"),
                (" hours on most days", " Stunden da"),
            ],
            ("8", "6"),
        ),
    ],
)
def test_the_text_of_records_keeps_its_facts(path, text, asked, drift):
    check("translate it", {path: text}, asked)
    check("translate it", {path: text}, asked, [drift], finds=[warning("fact-changed")])


def test_a_value_beside_the_text_is_no_part_of_a_translation():
    files = {"de.json": STRINGS}
    outcome = review("translate it", files, edited(files, [*STRINGS_IN_GERMAN, (": 3", ": 5")]))
    (work,) = [entry for entry in outcome.entries if entry["rule"] == "rewording"]
    assert outcome.revert([work]) == edited(files, [(": 3", ": 5")])


def test_a_translation_into_a_new_file_keeps_its_placeholders():
    asked = [("de.json", None, edited({"de.json": STRINGS}, STRINGS_IN_GERMAN)["de.json"])]
    drift, finds = [("de.json", "{name}", "{Name}")], [warning("fact-changed", "`{name}`")]
    check("translate to German", {"en.json": STRINGS}, asked, drift, finds=finds)


def test_a_text_too_long_to_compare_says_so():
    old = "".join(f"Row {n} of the orchard was planted by the old gardener.\n" for n in range(6000))
    files = {"trees.md": old}
    outcome = review("reword it", files, edited(files, [("Row 7 of", "Line 7 of")]))
    assert "facts were not compared" in outcome.unchecked["trees.md"]
