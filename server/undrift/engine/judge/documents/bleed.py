"""Unrequested text that comes from another file of the workspace."""

from __future__ import annotations

from undrift.engine.judge.items import Case


def flag_bleed(case: Case) -> None:
    """Name the file that unrequested text comes from."""
