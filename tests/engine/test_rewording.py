"""A requested rewording may change the words, but not the facts."""

import pytest

from tests.engine.check import check, edited, review, warning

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
def test_a_faithful_rewording_is_one_explained_entry(request_, text):
    outcome = reworded(request_, text)
    assert [e["kind"] for e in outcome.entries if e["kind"] != "formatting"] == ["text-changed"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("£4.50", "£5.40", "£4.50 became £5.40"),
        ("60 km/h", "60 mph", "60 km/h became 60 mph"),
        ("10 pm", "10 am", "10 pm became 10 am"),
        ("3 March", "3 May", "March became May"),
        ("Sundays", "Saturdays", "Sundays became Saturdays"),
        ("Halloway", "Galloway", "`Halloway` became `Galloway`"),
        ("Kestrel", "Osprey", "`Kestrel` became `Osprey`"),
        ("example/fares", "example/prices", "example/prices"),
        ("You must", "You may", "`must` became `may`"),
        ("[the fares page](https://ferry.example/fares)", "the fares page", "link"),
        ("do not issue", "issue", "negation lost"),
        ("is closed", "is not closed", "negation added"),
    ],
)
def test_a_changed_fact_is_repaired_inside_the_new_wording(old, new, message):
    reworded("make it friendlier", FRIENDLY, [(old, new)], warning("fact-changed", message))


def test_a_finding_names_its_section():
    drift = [("£4.50", "£5.40")]
    reworded("less stuffy, please", FRIENDLY, drift, warning("fact-changed", "`Fares`: "))


def test_figures_that_changed_places_are_both_found():
    drift = [("costs £4.50", "costs £45"), ("for £45!", "for £4.50!")]
    reworded("make it friendlier", FRIENDLY, drift, *[warning("fact-changed", "£45")] * 2)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (SPANISH, "4,50", "4,80"),
        (SPANISH, "marzo", "mayo"),
        (SPANISH, "48 horas", "24 horas"),
        (GERMAN, "3. März", "3. Juni"),
        (GERMAN, "Frau Halloway", "Frau Hallmann"),
        (CHINESE, "48", "84"),
    ],
)
def test_a_translation_is_repaired_in_its_own_language(text, old, new):
    reworded("translate it", text, [(old, new)], warning("fact-changed"))


def test_a_lost_negation_falls_back_on_the_old_sentence():
    outcome = slipped(
        "make it friendlier", FRIENDLY, [("we do not issue refunds", "refunds get issued")]
    )
    outcome.expect(warning("fact-changed", "negation lost"))
    assert b"Refunds are not issued for unused" in outcome.revert(outcome.alarms)["ferry.md"]


def test_a_sentence_lost_in_translation_is_shown_but_not_put_back():
    drift = [(" Con vientos de más de 60 km/h se suspenden las salidas.", "")]
    outcome = slipped("translate it", SPANISH, drift)
    outcome.expect(warning("text-lost", "In the event of winds"))
    assert not outcome.alarms[0]["revertible"]


def test_shortening_may_lose_a_sentence_but_not_one_with_a_fact():
    reworded("shorten it", TERSE.replace("- Bicycles: racks by the engine room\n", ""))
    outcome = slipped("shorten it", TERSE, [("- Lower deck closed until 3 March\n", "")])
    outcome.expect(warning("text-lost", "lower deck"))


def test_a_fact_that_the_request_changes_is_fine():
    reworded("make it friendlier, and a single is £4.80 now", FRIENDLY.replace("4.50", "4.80"))


def test_sentences_in_another_order_keep_their_own_figures():
    files = {"dose.md": "Adults should take 20 mg at night. Children should take 5 mg at night.\n"}
    asked = [(None, "Children take 5 mg at night. Adults take 20 mg at night.\n")]
    check("reword this", files, asked)
    drift = [("take 5 mg", "take 50 mg")]
    check("reword this", files, asked, drift, finds=[warning("fact-changed", "5 mg became 50 mg")])


@pytest.mark.parametrize("part", ["the Fares section", "the second paragraph"])
def test_changes_outside_the_named_part_are_not_part_of_the_rewording(part):
    asked = [("Tickets must be\npurchased prior to boarding", "You must buy your\nticket first")]
    drift = [("stored in the racks", "carried at the owner's risk")]
    outcome = review(f"simplify {part}", FILES, edited(FILES, asked + drift))
    (work,) = [entry for entry in outcome.entries if "reworded" in entry["message"]]
    assert outcome.revert([work]) == edited(FILES, drift)


def test_a_list_item_returns_to_its_place():
    steps = (
        "Steps:\n\n- The lid is opened.\n- Old grounds are emptied out.\n- The tank is filled.\n"
    )
    asked = [("The lid is opened", "Open the lid"), ("The tank is filled", "Fill the tank")]
    drift = [("- Old grounds are emptied out.\n", "")]
    finds = [warning("text-lost", "list item", "Old grounds")]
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
        (("in the summer", "in the warm summer"), "text-changed"),
        (("Its wheel turned until the river was\ndiverted. The", "The"), "text-lost"),
    ],
)
def test_in_a_rewrapping_every_word_counts(drift, kind):
    check("wrap at 50", {"mill.txt": LONG}, [(None, WRAPPED)], [drift], finds=[warning(kind)])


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
    (work,) = [entry for entry in outcome.entries if "reworded" in entry["message"]]
    assert outcome.revert([work]) == edited(files, [(": 3", ": 5")])
