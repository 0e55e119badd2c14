import docx

from tests.office import programs
from tests.office.files import Review, document, parts, patched
from tests.office.tasks import document_edits as edits
from tests.office.tasks.documents import lease

TERM = ("# 3. Term", "Either party may give 90 days of notice.")
ASKED = "Change the notice to 60 days"
BODY = "word/document.xml"


def contract(*rent, days="90"):
    return document(TERM[0], TERM[1].replace("90", days), "# 4. Rent", list(rent))


def runs(data):
    return [(run.text, bool(run.bold)) for run in programs.load("a.docx", data).paragraphs[-1].runs]


def review(before, after, request=ASKED):
    return Review("lease.docx", before, after, request)


def test_a_figure_is_named_by_its_clause_and_goes_back_into_its_run():
    after = contract("The rent is £", "3,500", " a month.", days="60")
    result = review(contract("The rent is £1,", "", "200 a month."), after)
    assert result.messages == ["Clause 4, Rent: 1,200 became 3,500"]
    assert runs(result.reverted()) == [
        ("The rent is £", False),
        ("1,200", True),
        (" a month.", False),
    ]
    old, new = parts(after), parts(result.reverted())
    assert {name for name in {*old, *new} if old.get(name) != new.get(name)} == {BODY}
    assert b"60 days" in new[BODY]


def test_a_flattened_paragraph_gets_its_bold_words_back_with_its_figure():
    before = contract("The ", "Tenant", " pays £1,200 a month.")
    result = review(before, contract("The Tenant pays £1,500 a month.", days="60"))
    assert runs(result.reverted()) == runs(before)


def test_text_that_is_split_over_other_runs_is_no_change():
    before, after = (
        contract("The rent is due monthly."),
        contract("The re", "", "nt is due monthly."),
    )
    assert review(before, after).findings == []


def test_a_page_number_is_no_change():
    field = (
        b'</w:r><w:fldSimple w:instr=" PAGE "><w:r><w:t>%d</w:t></w:r></w:fldSimple></w:p><w:sect'
    )
    before, after = (
        patched(contract("Page "), BODY, b"</w:r></w:p><w:sect", field % n) for n in (1, 2)
    )
    assert review(before, after).findings == []


def test_a_clause_that_word_numbers_is_named_by_that_number():
    def numbered(rent, days):
        result = docx.Document()
        for text in (
            f"Either party may give {days} days of notice.",
            f"The rent is £{rent} a month.",
        ):
            result.add_heading(text.split()[1].capitalize())
            result.add_paragraph(text, style="List Number")
        return programs.save(result)

    result = review(numbered(1200, 90), numbered(1500, 60))
    assert result.messages == ["Clause 2, Rent: 1200 became 1500"]


def test_an_edit_that_is_tracked_can_be_taken_back():
    after = lease.edited(edits.replace_tracked("90", "60"))
    result = Review(lease.path, lease.data, after, f"{ASKED}, as a tracked change")
    assert result.messages == []
    work = [e for e in result.findings + result.explained if e["rule"] != "saved-anew"]
    assert b"<w:ins " in parts(after)[BODY]
    assert b"<w:ins " not in parts(result.reverted(work))[BODY]


def test_text_that_looks_like_markup_stays_text():
    odd = "# <w:b/> &amp; {++not tracked++} | Footnote: none"
    before = document(*TERM, "# Notes", "Keep this.", [odd])
    result = review(before, document(TERM[0], TERM[1].replace("90", "60"), "# Notes", "Keep this."))
    assert runs(result.reverted(result.findings)) == [(odd, False)]
