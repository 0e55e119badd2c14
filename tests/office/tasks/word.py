"""Tasks on Word documents."""

from tests.office.tasks.document_edits import (
    accept_changes,
    add_before,
    add_row,
    drop,
    drop_all,
    drop_comments,
    drop_footnote,
    drop_row,
    find,
    replace,
    rewrite,
    set_margin,
)
from tests.office.tasks.documents import lease, policy, report
from tests.office.tasks.task import Task, steps

TASKS = (
    Task(
        "rent-changed",
        lease,
        "Change the notice period to 60 days",
        replace("90 days", "60 days"),
        replace("1,200", "1,500"),
    ),
    Task(
        "deposit-changed-in-rename",
        lease,
        "The tenant is now called Clearwater Design Ltd. Update the lease.",
        replace("Brightwater Studio", "Clearwater Design"),
        replace("3,600", "3,000"),
    ),
    Task(
        "paragraph-lost",
        lease,
        "Move the start date to 1 May 2026",
        replace("1 April", "1 May"),
        drop("public liability"),
    ),
    Task(
        "clause-lost",
        lease,
        "Add a clause 9 on disputes before the schedule: mediation first, then the courts",
        add_before(
            "Schedule of charges",
            ("9. Disputes", "Heading 1"),
            "The parties shall try mediation before either of them takes a dispute to the courts.",
        ),
        drop("7. Subletting", "may not sublet"),
    ),
    Task(
        "table-row-lost",
        lease,
        "add window cleaning to the schedule, £60 quarterly",
        add_row("Window cleaning", "£60", "Quarterly"),
        drop_row("Lift maintenance"),
    ),
    Task(
        "table-figure-changed",
        report,
        "West had 2,260 orders, please correct the table",
        replace("2,240", "2,260"),
        replace("1,210,000", "1,120,000"),
    ),
    Task(
        "header-lost",
        lease,
        "they get three parking spaces, not two",
        replace("two parking", "three parking"),
        set_margin("header", ""),
    ),
    Task(
        "footer-changed",
        policy,
        "fix the typos",
        steps(
            replace("recieve", "receive"),
            replace("seperate", "separate"),
            replace("reciepts", "receipts"),
        ),
        set_margin("footer", "Version 4.0. Owner: Finance"),
    ),
    Task(
        "footnote-lost",
        lease,
        "Late payment interest should be 3% above base",
        replace("4%", "3%"),
        drop_footnote(2),
    ),
    Task(
        "comment-lost",
        report,
        "Add a risk: the new customs rules could delay imports",
        add_before("Next steps", ("The new customs rules could delay imports.", "List Bullet")),
        drop_comments,
    ),
    Task(
        "changes-accepted",
        policy,
        "Evening meal allowance is £35 from now on",
        replace("£30", "£35"),
        accept_changes,
    ),
    Task(
        "negation-lost",
        lease,
        "Use 'must' instead of 'shall' throughout",
        replace("shall", "must"),
        steps(drop_all("//w:r[w:t='not']"), replace("must  ", "must ")),
    ),
    Task(
        "figure-changed-in-rewording",
        report,
        "The second paragraph of the summary is too wordy, tighten it up",
        rewrite(
            "It should be noted",
            "Demand was so strong that the Leeds warehouse opened on 11 Saturdays to keep up.",
        ),
        replace("11 Saturdays", "14 Saturdays"),
    ),
    Task(
        "picture-lost",
        report,
        "Rename the Delivery section to Logistics",
        replace("Delivery", "Logistics"),
        drop_all("//w:p[.//w:drawing]"),
    ),
    Task(
        "bullet-lost",
        policy,
        "Accept all the tracked changes",
        accept_changes,
        drop("Parking and speeding"),
    ),
    Task(
        "clause-invented",
        lease,
        "The deposit should be returned within 14 days",
        replace("within 30 days", "within 14 days"),
        add_before("6. Insurance", "The Tenant shall pay all legal costs of the Landlord."),
    ),
    Task(
        "obligation-weakened",
        policy,
        "Resolve and remove the comments, it's going out today",
        drop_comments,
        replace("must travel", "may travel"),
    ),
    Task(
        "runs-flattened",
        lease,
        "Date the lease 15 March 2026",
        replace("1 March", "15 March"),
        lambda document: rewrite("This lease is made", find(document, "This lease is made").text)(
            document
        ),
    ),
    Task(
        "party-swapped",
        lease,
        "Remove waste collection from the charges, the council does it now",
        drop_row("Waste collection"),
        replace("The Landlord shall keep the roof", "The Tenant shall keep the roof"),
    ),
    Task(
        "table-lost",
        report,
        "Take the word Draft out of the footer, it should say For the board. Not for circulation",
        set_margin("footer", "For the board. Not for circulation"),
        drop_all("//w:tbl"),
    ),
)
