"""The tasks as regression tests. docs/office.md has their figures."""

import random

import pytest

import undrift
from tests.office import programs, score, tasks
from tests.office.reading import read
from tests.packaging import needs

TASKS = {task.name: task for held_out in (False, True) for task in tasks.load(held_out)}
NOT_CAUGHT = {
    "cell-changed-in-formatting",
    "negation-lost",
    "runs-flattened",
    "sentence-lost-in-proofreading",
    "validation-lost",  # it is flagged, and its range comes back one row short of the clean edit's
}
NOT_REPAIRED = NOT_CAUGHT | {"extra-row-deleted", "last-rows-lost", "row-lost-in-requested-freeze"}


def review(task):
    before, _, faulty = task.versions
    return undrift.review({task.base.path: before}, {task.base.path: faulty}, task.request)


@pytest.mark.parametrize("name", TASKS)
def test_a_task_is_judged_as_it_was(name):
    outcome = score.judge(TASKS[name])
    assert not outcome.broken
    assert not outcome.false_alarms
    assert outcome.caught == (name not in NOT_CAUGHT), outcome.details
    assert outcome.repaired == (name not in NOT_REPAIRED), outcome.details


@pytest.mark.parametrize("name", list(TASKS)[::6])
def test_any_set_of_entries_reverts_alike_in_any_order(name):
    path, report = TASKS[name].base.path, review(TASKS[name])
    ids = [e["id"] for e in report.to_dict()["findings"] + report.to_dict()["explained"]]
    chosen = random.Random(name).sample(ids, len(ids) - 1)
    result = report.revert(chosen)
    assert review(TASKS[name]).revert(chosen[::-1]) == result
    assert read(path, result[path])


def test_libreoffice_opens_repairs_and_reads_them_as_undrift_wrote_them():
    needs.program("soffice")
    names = "chart-lost sheet-lost row-lost-in-sort cell-comment-lost footnote-lost slide-lost"
    chosen = [TASKS[name] for name in names.split()]
    repairs = [(task.base.path, score.judge(task).reverted) for task in chosen]
    for (path, data), saved in zip(repairs, programs.through_libreoffice(repairs), strict=True):
        assert saved, path
        again = undrift.review({path: data}, {path: saved}, "Save it again").to_dict()
        assert (again["findings"], again["unchecked"]) == ([], [])
