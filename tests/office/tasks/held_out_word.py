"""Held-out tasks on Word documents."""

from tests.office.tasks.document_edits import (
    drop,
    drop_all,
    drop_comments,
    drop_row,
    replace,
    replace_in_footnotes,
    replace_tracked,
    set_margin,
)
from tests.office.tasks.documents import lease, policy, report
from tests.office.tasks.task import Task, steps

TASKS = (
    Task(
        "interest-changed",
        lease,
        "put the rent up to £1,350",
        replace("1,200", "1,350"),
        replace("4%", "6%"),
    ),
    Task(
        "ending-lost",
        report,
        "In the summary, growth should be 9% not 8%",
        replace("up 8%", "up 9%"),
        drop("Appendix", "Orders are counted"),
    ),
    Task(
        "limit-row-lost",
        policy,
        "Raise the London hotel limit to £200",
        replace("£180", "£200"),
        drop_row("Mileage"),
    ),
    Task(
        "footer-lost",
        report,
        "Retitle it Q3 Operations Review",
        replace("Quarterly Operations Report", "Q3 Operations Review"),
        set_margin("footer", ""),
    ),
    Task(
        "footnote-changed",
        report,
        "we need eight drivers rather than six",
        replace("six drivers", "eight drivers"),
        replace_in_footnotes("unaudited", "audited"),
    ),
    Task(
        "comment-lost-in-rename",
        policy,
        "Travel Desk has been renamed Business Travel Team, update the doc",
        replace("Travel Desk", "Business Travel Team"),
        drop_comments,
    ),
    Task(
        "sentence-lost-in-proofreading",
        policy,
        "Proofread policy.docx for spelling mistakes only",
        steps(
            replace("recieve", "receive"),
            replace("seperate", "separate"),
            replace("reciepts", "receipts"),
        ),
        replace(" It applies to all permanent and temporary staff.", ""),
    ),
    Task(
        "untracked-change-beside-tracked",
        lease,
        "With track changes on, raise the liability cover to £5,000,000",
        replace_tracked("£2,000,000", "£5,000,000"),
        replace("three years", "five years"),
    ),
    Task(
        "link-lost",
        report,
        "delete the appendix",
        drop("Appendix", "Orders are counted"),
        drop_all("//w:hyperlink"),
    ),
    Task(
        "insertion-rejected",
        policy,
        "claims can be submitted within 60 days now",
        replace("30 days", "60 days"),
        drop_all("//w:ins[contains(., 'Private rentals')]"),
    ),
)
