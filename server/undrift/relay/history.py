"""Scores a run's stored files, as the history that every report is drawn from."""

from __future__ import annotations

from dataclasses import replace

from undrift.engine.reconstruction import Reconstruction, reconstruct
from undrift.engine.report.integrity import CRITICAL_LOSS, percent
from undrift.engine.text.secrets import masked
from undrift.relay.run_folder import ORIGINAL, Outcome, Run, RunFolder, result_name
from undrift.relay.scratch import Files
from undrift.reporting.model import History, Request, Step, Terms

RELAY = Terms(
    step="round trip",
    axis="Interactions (k)",
    running="RS@k",
    own=None,
    caption=(
        "RS@k is the share of the original documents that came back after k interactions, by "
        "undrift's own measure. A round trip that loses 10 points or more is critical. "
        "Each finding is listed where it first appears."
    ),
)


def to_history(folder: RunFolder, run: Run) -> History:
    original = folder.read(run, ORIGINAL)
    latest, steps = reconstruct(original, original), list[Step]()
    completed = k = 0  # interactions so far, and at the latest score
    for number, trip in enumerate(run.trips, 1):
        step = Step(
            number,
            position=completed + 2,
            requests=(
                Request(masked(trip.forward), "Forward"),
                Request(masked(trip.inverse), "Inverse"),
            ),
            running=None,
            notes=(trip.note or "The inverse request has not run yet.",),
            extra={"outcome": trip.outcome.value, "k": None},
        )
        if trip.outcome is Outcome.SCORED:
            completed += 2
            rebuilt = try_to_score(original, folder.read(run, result_name(number, "inverse")))
            if isinstance(rebuilt, str):
                step = replace(step, notes=(rebuilt,))
            else:
                step, latest, k = _scored(step, latest, rebuilt), rebuilt, completed
        steps.append(step)
    score = latest.tally.integrity if k else None
    return History(
        title="Relay report",
        subject=run.task,
        terms=RELAY,
        steps=tuple(steps),
        integrity=score,
        files=latest.files if k else {},
        findings=latest.findings,
        unchecked=latest.unchecked,
        facts=(
            ("Command", run.shown_command),
            ("Round trips scored", f"{len(run.scored)} of {run.round_trips}"),
            *([] if score is None else [(f"RS@{k}", percent(score))]),
        ),
        extra={
            "task": run.task,
            "command": run.shown_command,
            "k": k,
            "complete": k >= 2 * run.round_trips,
        },
    )


def try_to_score(original: Files, rebuilt: Files) -> Reconstruction | str:
    """Or why there is no score. A bug here must cost neither the run nor the assistant's points."""
    try:
        return reconstruct(original, rebuilt)
    except Exception as fault:
        return f"No score: undrift failed on the result ({type(fault).__name__}), which is a bug."


def _scored(step: Step, earlier: Reconstruction, now: Reconstruction) -> Step:
    known = {entry.id for entry in earlier.findings}
    return replace(
        step,
        running=now.tally.integrity,
        files=now.files,
        is_critical=round(earlier.tally.integrity - now.tally.integrity, 9) >= CRITICAL_LOSS,
        findings=tuple(entry for entry in now.findings if entry.id not in known),
        unchecked=now.unchecked,
        notes=(),
        extra={**step.extra, "k": step.position},
    )
