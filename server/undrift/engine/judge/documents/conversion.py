"""Content that was converted or copied into another format or file: every record must arrive."""

from __future__ import annotations

from undrift.engine.judge.items import Case


def claim_conversions(case: Case) -> None:
    """Take the changes of a conversion as one explained item, and flag what did not arrive."""
