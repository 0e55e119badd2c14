"""Tasks on a deck."""

from tests.office.tasks.document_edits import (
    drop_slide,
    replace_in_slides,
    set_notes,
)
from tests.office.tasks.documents import deck
from tests.office.tasks.task import Task

TASKS = (
    Task(
        "slide-price-changed",
        deck,
        "The launch has moved to October, update the timeline slide",
        replace_in_slides("September", "October"),
        replace_in_slides("£49", "£59"),
    ),
    Task(
        "slide-notes-lost",
        deck,
        "Starter is £24 now",
        replace_in_slides("£19", "£24"),
        set_notes(3, ""),
    ),
    Task(
        "slide-lost",
        deck,
        "Change the meeting date on the first slide to 19 May",
        replace_in_slides("12 May", "19 May"),
        drop_slide(4),
    ),
    Task(
        "slide-picture-lost",
        deck,
        "market growth should say 7%",
        replace_in_slides("6%", "7%"),
        lambda show: (picture := show.slides[1].shapes[-1]._element).getparent().remove(picture),
    ),
)
