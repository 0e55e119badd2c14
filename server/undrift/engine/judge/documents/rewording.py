"""A requested rewording may change the words, but not the facts."""

from __future__ import annotations

from undrift.engine.judge.items import Case


def claim_rewording(case: Case) -> None:
    """Take the changes of a rewording as explained, and flag the facts that did not survive."""
