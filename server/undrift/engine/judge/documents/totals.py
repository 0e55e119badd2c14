"""Totals and counts follow from the figures that they sum up."""

from __future__ import annotations

from undrift.engine.judge.items import Case


def claim_derived_figures(case: Case) -> None:
    """Explain the figures that changed because what they are worked out from did."""


def flag_broken_totals(case: Case) -> None:
    """Flag a total that added up before and does not now."""
