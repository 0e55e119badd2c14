"""Score undrift on edits of Office files.

    python -m tests.office.score [--held-out] [--libreoffice] [-v] [NAME...]

The figures are defined in docs/accuracy.md, and given in docs/office.md.
These files have no lines, so a finding is on the fault
if the clean edit has no such finding, and its revert alters a fact that the fault altered. Since a
repair may be unsafe, the revert may also do nothing or undo everything. A file is repaired if it
reads like the clean edit.
The exit status is 1 if a review raised, broke a guarantee or reverted to a file that does not open.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, field

import undrift
from tests.bench.scoring import FIRST, Score
from tests.office import programs, tasks
from tests.office.checks import broken_guarantees, describe
from tests.office.reading import read
from tests.office.tasks.task import Versions


@dataclass
class Outcome:
    caught: bool = False
    shown: bool = False
    repaired: bool = False
    false_alarms: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    reverted: bytes | None = None  # the faulty edit, once every alarm is reverted
    details: list[str] = field(default_factory=list)


def judge(task, versions=None):
    path, (before, clean, faulty) = task.base.path, versions or task.versions
    wanted, got = read(path, clean), read(path, faulty)
    assert wanted != got, f"{task.name}: the fault changes nothing"
    outcome = Outcome()
    _, usual = _review(task, before, clean, "clean", outcome)
    report, findings = _review(task, before, faulty, "faulty", outcome)
    outcome.false_alarms = [describe(entry) for entry in usual if _is_alarm(entry)]

    def revert(entries):
        return report.revert([entry["id"] for entry in entries])[path]

    def reading(data):
        try:
            return read(path, data)
        except Exception as error:  # the libraries have no error type of their own
            outcome.broken.append(f"a reverted file cannot be read: {error!r}")
            return got

    def is_on_fault(entry):
        if _wording(entry) in map(_wording, usual):
            return False
        result = reading(revert([entry]))
        touches = _difference(got, result) & _difference(got, wanted)
        return bool(touches) or result in (got, read(path, before))

    alarms = list(filter(_is_alarm, findings))
    doubts = [entry for entry in findings if not _is_alarm(entry)][: max(FIRST - len(alarms), 0)]
    outcome.caught = any(map(is_on_fault, alarms))
    outcome.shown = outcome.caught or any(map(is_on_fault, doubts))
    outcome.reverted = revert(alarms)
    result = reading(outcome.reverted)
    outcome.repaired = result == wanted
    for label, some, others in (("lacks", wanted, result), ("has", result, wanted)):
        outcome.details += [f"repair {label}: {f}" for f in [*Counter(some) - Counter(others)][:4]]
    return outcome


def _review(task, before, after, label, outcome):
    sides = {task.base.path: before}, {task.base.path: after}
    report = undrift.review(*sides, task.request, context=undrift.Context(is_prompt=True))
    result = report.to_dict()
    outcome.broken += broken_guarantees(report, *sides)
    outcome.details += [f"{label}: {describe(e)}" for e in result["findings"] + result["explained"]]
    outcome.details += [f"{label}: not checked: {file['reason']}" for file in result["unchecked"]]
    return report, sorted(result["findings"], key=lambda entry: -entry["risk"])


def _is_alarm(entry):
    return entry["severity"] != "info"


def _wording(entry):
    return [entry[key] for key in ("severity", "message", "before", "after")]


def _difference(some, others):
    return (Counter(some) - Counter(others)) + (Counter(others) - Counter(some))


def saved_by_libreoffice(chosen):
    """Two more rounds. A task is left out of them if LibreOffice changes what its files say."""
    files = list({(task.base.path, data) for task in chosen for data in task.versions})
    saved = dict(zip(files, programs.through_libreoffice(files), strict=True))
    edits, everything = {}, {}
    for task in chosen:
        path = task.base.path
        again = Versions(*(saved[path, data] for data in task.versions))
        pairs = zip(task.versions, again, strict=True)
        if all(new and read(path, old) == read(path, new) for old, new in pairs):
            edits[task], everything[task] = again._replace(before=task.versions.before), again
        else:
            print(f"left out, since LibreOffice changes its content: {task.name}")
    return {"edits saved by LibreOffice": edits, "all saved by LibreOffice": everything}


def main(arguments=None):
    options = _parse(arguments)
    chosen = [
        task
        for task in tasks.load(options.held_out)
        if not options.names
        or any(name in f"{task.name} {task.base.path}" for name in options.names)
    ]
    if not chosen:
        raise SystemExit("no task has such a name")
    rounds = {"as the scripts saved them": {task: task.versions for task in chosen}}
    if options.libreoffice:
        rounds |= saved_by_libreoffice(chosen)
    broken = False
    for title, cases in rounds.items():
        outcomes = {task: _try(task, versions) for task, versions in cases.items()}
        if options.libreoffice:
            _open_repairs(outcomes)
        _print(title, outcomes, options.verbose)
        broken |= any(outcome.broken for outcome in outcomes.values())
    return int(broken)


def _try(task, versions):
    try:
        return judge(task, versions)
    except Exception as error:  # one task must not end the run
        return Outcome(broken=[f"raised {error!r}"])


def _open_repairs(outcomes):
    repairs = {task: outcome.reverted for task, outcome in outcomes.items() if outcome.reverted}
    saved = programs.through_libreoffice([(t.base.path, data) for t, data in repairs.items()])
    for task, data in zip(repairs, saved, strict=True):
        if not data:
            outcomes[task].broken.append("LibreOffice does not open the repaired file")


def _print(title, outcomes, verbose):
    print(f"\n{title}")
    scores = {}
    for task, outcome in outcomes.items():
        figures = {name: getattr(outcome, name) for name in ("caught", "shown", "repaired")}
        misses = [f"not {name}" for name, good in figures.items() if not good]
        misses += [f"false alarm: {alarm}" for alarm in outcome.false_alarms[:1]]
        misses += [f"BROKEN: {problem}" for problem in outcome.broken]
        if misses or verbose:
            print(f"  {task.name}: {', '.join(misses) or 'ok'}")
        if verbose:
            print(*(f"      {line}" for line in (repr(task.request), *outcome.details)), sep="\n")
        for group in ("all", task.base.path.rpartition(".")[2]):
            score = scores.setdefault(group, Score())
            for name, hit in (*figures.items(), ("false_alarms", bool(outcome.false_alarms))):
                getattr(score, name).add(hit)
    for group, score in scores.items():
        print(f"{group:5} {score}", flush=True)


def _parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="part of a task's name, or of its file's")
    parser.add_argument("--held-out", action="store_true", help="score the held-out tasks instead")
    parser.add_argument("--libreoffice", action="store_true", help="also score its re-saves")
    parser.add_argument("-v", "--verbose", action="store_true", help="print the findings")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    raise SystemExit(main())
