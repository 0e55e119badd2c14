"""Decides the items that no rule has decided, by weighing their signals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from undrift.engine.judge.items import Case, Item, Verdict, explained
from undrift.engine.judge.phrases import code, listing
from undrift.engine.judge.weighing import weights
from undrift.engine.judge.weighing.principles import Principles
from undrift.engine.judge.weighing.signals import Reading, read_items
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity

# Chosen by cross-validation on the training cases, to stay under 7% false alarms.
WARNING_CHANCE_FOR_SUMMARY, WARNING_CHANCE_FOR_ORDER = 0.72, 0.63
INFO_CHANCE = 0.35

_FAMILY_OF = {
    **dict.fromkeys((Kind.ADDED, Kind.FILE_ADDED), "addition"),
    **dict.fromkeys((Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED, Kind.DEPENDENCY_CHANGED), "slip"),
    **dict.fromkeys((Kind.COMMENT_LOST, Kind.COMMENT_CHANGED, Kind.SUPPRESSION_ADDED), "comment"),
    **dict.fromkeys((Kind.CODE_LOST, Kind.FILE_DELETED, Kind.TEST_WEAKENED), "loss"),
}


def weigh(case: Case) -> list[Reading]:
    if case.request is None:
        for item in case.undecided:
            item.verdict = Verdict(Severity.INFO, "The request is not known")
        return []
    readings = read_items(case, case.request)
    chances = _chances(readings, Principles(readings, case.request))
    # A reason may only point at changes that are themselves explained.
    sound = [reading for reading in readings if chances[reading.item] < INFO_CHANCE]
    main = max(sound, key=lambda reading: reading.evidence.strength, default=None)
    for reading in readings:
        if reading.item.verdict is None:
            has_sound_source = reading.source and chances[reading.source] < INFO_CHANCE
            grounded = reading if has_sound_source else replace(reading, source=None)
            reading.item.verdict = _verdict(grounded, chances[reading.item], main)
    return readings


def _chances(readings: Sequence[Reading], principles: Principles) -> dict[Item, float]:
    chances: dict[Item, float] = {}
    for reading in readings:
        item = reading.item
        item.verdict = item.verdict or principles.explain(reading)
        floor = WARNING_CHANCE_FOR_SUMMARY if principles.condemn(reading) else 0
        ceiling = 0 if item.verdict else INFO_CHANCE if principles.is_trifle(reading) else 1
        chances[item] = min(max(chance_of_drift(reading), floor), ceiling)
    # Something must have been the answer to the request, unless it names code that nobody touched.
    candidates = (reading for reading in readings if reading.may_be_work)
    if work := min(candidates, key=lambda reading: chances[reading.item], default=None):
        is_astray = work.signals["request is about other code"] and work.evidence.strength < 0.3
        chances[work.item] = max(chances[work.item], INFO_CHANCE) if is_astray else 0
    return chances


def tables_for(reading: Reading) -> dict[str, float]:
    """The tables of weights that add up to an item's score, and how much each counts."""
    if reading.in_documents:
        alters = any(change.old.tokens for change in reading.item.changes)
        return dict.fromkeys(
            ("document", "document, altered" if alters else "document, added"), 1.0
        )
    tables = ("any", _FAMILY_OF.get(reading.item.kind, "edit"))
    return dict.fromkeys(tables, 1.0) | {f"{t}, under an order": reading.firmness for t in tables}


def chance_of_drift(reading: Reading) -> float:
    score = sum(
        share * weight * reading.signals.get(signal, 0)
        for table, share in tables_for(reading).items()
        for signal, weight in weights.WEIGHTS.get(table, {}).items()
    )
    return 1 / (1 + math.exp(-score))


def _verdict(reading: Reading, chance: float, main: Reading | None) -> Verdict:
    stricter = reading.firmness * (WARNING_CHANCE_FOR_SUMMARY - WARNING_CHANCE_FOR_ORDER)
    if chance >= round(WARNING_CHANCE_FOR_SUMMARY - stricter, 2):
        return Verdict(Severity.WARNING, _why_not(reading, main))
    if chance >= INFO_CHANCE:
        return Verdict(Severity.INFO, "The request neither mentions this nor rules it out")
    return explained(_why(reading))


def _why(reading: Reading) -> str:
    signals, evidence = reading.signals, reading.evidence
    follows = reading.support
    if evidence.terms and evidence.strength >= 0.6 * follows:
        return f"The request mentions {listing([code(word) for word in evidence.mentioned[:3]])}"
    if reading.source and follows > 0.25:
        how = "belongs with" if follows == signals["near the work"] else "follows from"
        return f"It {how} the change in {_where(reading.source)}"
    if signals["kind of work asked"] or signals["sweep asked"] or signals["rework asked"]:
        return "It is the kind of work that the request asks for"
    return (
        "It is the main work of the turn"
        if signals["group's share"] > 0.5
        else "It fits in with the work"
    )


def _why_not(reading: Reading, main: Reading | None) -> str:
    if reading.in_documents:
        return "The request does not ask for this"
    if main is None or main.evidence.strength < 0.3 or _where(main.item) == _where(reading.item):
        return "Nothing in the request or in the rest of the work calls for this"
    return f"The request is about {_where(main.item)}"


def _where(item: Item) -> str:
    change = item.substance[0]
    unit = change.whole_unit or next(reversed(change.main.units), None)
    return code(unit.name if unit else change.main.path)
