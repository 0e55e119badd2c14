"""Held-out tasks on a deck."""

from tests.office.tasks.document_edits import (
    add_bullet,
    drop_slide,
    replace_in_slides,
    set_notes,
)
from tests.office.tasks.documents import deck
from tests.office.tasks.task import Task

TASKS = (
    Task(
        "slide-figure-changed",
        deck,
        "add a bullet to Risks about support capacity",
        add_bullet(5, "Support may lack capacity at launch"),
        replace_in_slides("£48 million", "£84 million"),
    ),
    Task(
        "slide-notes-changed",
        deck,
        "Drop the risks slide",
        drop_slide(5),
        set_notes(3, "Promise discounts beyond the first year."),
    ),
)
