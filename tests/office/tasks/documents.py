"""The starting Word documents and the slide deck."""

import docx
import pptx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from pptx.util import Inches

from tests.office import programs
from tests.office.tasks.task import base, picture

# A line is a paragraph, and "|" divides it into runs. The first character of a run may make it
# *bold, _italic, a tracked +insertion or ~deletion, a ^footnote, a ?comment on the run before it,
# or an @address with a link. Lines that start with ";" are a table's rows, and "!" is a picture.
STYLES = {"#": "Heading 1", "=": "Title", "-": "List Bullet", "1.": "List Number"}

LEASE = """\
= Commercial Lease
This lease is made on 1 March 2026 between |*Oakfield Estates Ltd| (the Landlord) and \
|*Bright|*water Studio Ltd| (the Tenant).
# 1. Premises
The Landlord lets Unit 7, Canal Wharf, to the Tenant, together with two parking spaces.
The Tenant may use the premises as an office and design studio only.
# 2. Term
The term is |*three years|, starting on 1 Ap|ril 2026.
Either party may end this lease after the first year by giving 90 days' written notice.\
|^Notice by email counts only if the other party confirms receipt.
# 3. Deposit
The Tenant shall pay a deposit of |*£3,600| on signing. The Landlord shall return it within 30 \
days of the end of the term, less the cost of any damage.
# 4. Rent
The rent is |*£1,|*200| per month, payable in advance on the first working day.
Late payments bear interest at 4|% above the base rate.|^The base rate is that of the Bank of \
England on the due date.
# 5. Repairs
The Landlord shall keep the roof, structure and drains in good repair.
The Tenant shall keep the interior clean and decorated.|?Check whether this includes the windows.
The Tenant shall |_not| make structural alterations without written consent.
# 6. Insurance
The Landlord shall insure the building against fire, flood and storm.
The Tenant shall hold public liability insurance of at least £2,000,000.
# 7. Subletting
The Tenant may not sublet or assign any part of the premises.
# 8. Governing law
This lease is governed by the law of England and Wales.
# Schedule of charges
;Service;Charge;Due
;Cleaning of common areas;£85;Monthly
;Waste collection;£40;Monthly
;Lift maintenance;£150;Quarterly
;Security patrol;£310;Quarterly
;Fire inspection;£120;Yearly
Signed for the Landlord and the Tenant by their directors.
"""

REPORT = """\
= Quarterly Operations Report
# Summary
Revenue for the third quarter was |*£4.|*2 million|, up 8% on the year before.|^Figures are \
unaudited and exclude VAT.
It should be noted that, due to the fact that demand was really very strong, the warehouse in \
Leeds had to operate on 11 Saturdays in order to be able to keep up with orders.
# Sales
The North region grew fastest, helped by a new contract with Harbour Foods.
;Region;Orders;Revenue;Returns
;North;5,120;£1,480,000;2.1%
;South;4,310;£1,210,000;3.4%
;East;2,870;£860,000;1.8%
;West;2,240;£650,000;2.9%
!
Figure 1. Orders by week
# Delivery
We delivered 94% of orders on time, against a target of 96%. Most delays came from a shortage of \
drivers in August. Two agency contracts have since been signed.
Customers can follow their parcels at |@https://example.com/tracking| at any hour.
# Risks
- Fuel prices may rise by up to 12% this winter.
- The lease of the Hull depot ends in February 2027.|?Property team to confirm the date.
- One supplier provides 60% of our packaging.
# Next steps
1. Recruit six drivers by the end of November.
1. Tender for a second packaging supplier.
1. Review the returns process in the South region.
# Appendix
Orders are counted on the day of dispatch. Cancelled orders are left out.
"""

POLICY = """\
= Travel and Expenses Policy
# Purpose
This policy explains how employees recieve repayment for costs that they incur at work. It \
applies to all permanent and temporary staff.
# Booking travel
Book all travel through the Travel Desk at least |~7|+14| days ahead.
Employees must travel in standard class. Flights need seperate approval from a director.
The Travel Desk keeps a list of approved hotels.|+ Private rentals are not allowed.
# Limits
;Expense;Limit;Receipt needed
;Hotel in London;£180 a night;Yes
;Hotel elsewhere;£120 a night;Yes
;Evening meal;£30;Yes
;Mileage;45p a mile;No
We do not repay the following:
- Parking and speeding fines
- Alcohol|?HR would like an exception for client dinners.
- Travel between home and the usual place of work
# Making a claim
Submit your claim within |*30 days| of the expense.|^Later claims need the approval of the \
finance director.
Your line manager approves the claim, and it is paid with your next salary.
Keep the original reciepts for six years.
# Questions
Ask the Tra|vel De|sk about bookings, and Payroll about payments.
"""

SLIDES = (
    ("Product launch plan", "Board meeting, 12 May 2026", "Thank the pilot customers."),
    (
        "Market",
        "The market is worth £48 million\nIt grows by 6% a year\nThree rivals hold half of it",
        "The estimate comes from the trade association's survey.",
    ),
    (
        "Pricing",
        "Starter costs £19 a month\nTeam costs £49 a month\nYearly plans get 15% off",
        "Do not promise discounts beyond the first year.",
    ),
    ("Timeline", "Beta opens in June\nLaunch in September\nFirst review in December", ""),
    ("Risks", "Hiring may slip\nThe payment provider is not yet signed", "Legal has the contract."),
)


@base("lease.docx")
def lease():
    return write(LEASE, "Lease of Unit 7, Canal Wharf", "Confidential. Reference OE-2291")


@base("report.docx")
def report():
    return write(REPORT, "Fenwick Lane Supplies Ltd", "Draft for the board. Not for circulation")


@base("policy.docx")
def policy():
    return write(POLICY, "Staff handbook, part 6", "Version 3.1. Owner: Finance")


@base("launch.pptx")
def deck():
    show = pptx.Presentation()
    for number, (title, body, notes) in enumerate(SLIDES):
        slide = show.slides.add_slide(show.slide_layouts[min(number, 1)])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        if notes:
            slide.notes_slide.notes_text_frame.text = notes
    show.slides[1].shapes.add_picture(picture("teal"), Inches(7), Inches(6))
    return programs.save(show)


def write(text, header, footer):
    document, notes, table = docx.Document(), [], None
    for line in text.splitlines():
        mark, _, rest = line.partition(" ")
        if line.startswith(";"):
            values = line.split(";")[1:]
            table = table or document.add_table(0, len(values), "Table Grid")
            for cell, value in zip(table.add_row().cells, values, strict=True):
                cell.paragraphs[0].add_run(value).bold = len(table.rows) == 1 or None
            continue
        table = None
        if line == "!":
            document.add_picture(picture("teal"))
            continue
        paragraph = document.add_paragraph(style=STYLES.get(mark))
        for piece in (rest if mark in STYLES else line).split("|"):
            _add_run(document, paragraph, piece, notes)
    document.sections[0].header.paragraphs[0].text = header
    document.sections[0].footer.paragraphs[0].text = footer
    _add_footnotes(document, notes)
    return programs.save(document)


def track(run, tag):
    """Make a run a tracked insertion (`w:ins`) or deletion (`w:del`)."""
    number = 900 + len(run._r.xpath("//w:ins | //w:del"))
    marks = {"w:id": str(number), "w:author": "Legal", "w:date": "2026-02-10T09:00:00Z"}
    _wrap(run, tag, marks)
    if tag == "w:del":
        run._r.find(qn("w:t")).tag = qn("w:delText")


def _add_run(document, paragraph, piece, notes):
    mark, text = (piece[0], piece[1:]) if piece[0] in "*_+~^?@" else ("", piece)
    if mark == "?":
        document.add_comment(paragraph.runs[-1], text, author="Legal")
        return
    run = paragraph.add_run("" if mark == "^" else text)
    if mark == "^":
        notes.append(text)
        run.font.superscript = True
        run._r.append(OxmlElement("w:footnoteReference", {qn("w:id"): str(len(notes))}))
    elif mark == "@":
        link = document.part.relate_to(text, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        _wrap(run, "w:hyperlink", {"r:id": link})
    elif mark in ("+", "~"):
        track(run, "w:ins" if mark == "+" else "w:del")
    elif mark:
        setattr(run, "bold" if mark == "*" else "italic", True)


def _wrap(run, tag, attributes):
    wrapper = parse_xml(f"<{tag} {nsdecls('w', 'r')}/>")
    wrapper.attrib.update({qn(name): value for name, value in attributes.items()})
    run._r.addprevious(wrapper)
    wrapper.append(run._r)


def _add_footnotes(document, notes):
    rules = "".join(
        f'<w:footnote w:type="{kind}" w:id="{n}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
        for n, kind in enumerate(("separator", "continuationSeparator"), -1)
    )
    texts = "".join(
        f'<w:footnote w:id="{n}"><w:p><w:r><w:footnoteRef/></w:r>'
        f'<w:r><w:t xml:space="preserve"> {text}</w:t></w:r></w:p></w:footnote>'
        for n, text in enumerate(notes, 1)
    )
    xml = f"<w:footnotes {nsdecls('w')}>{rules}{texts}</w:footnotes>".encode()
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, xml, package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
