"""kill -9 at seeded points of a revert, a rewind and an undo."""

import itertools
import os
import random
import shutil
import signal
import sys

import pytest

from tests.faults.harness import SWEEP, at_each_system_call, command, files, fork, succeed, view
from tests.workspace.project import DRIFT, FIX, PRICING, REQUEST, Project
from tests.workspace.turns import turn
from undrift.workspace.enums import Origin
from undrift.workspace.revert import writing
from undrift.workspace.system import atomic_rename
from undrift.workspace.system.location import state_folder, store_folder
from undrift.workspace.workspace import Workspace

KILLS = 6 * SWEEP
MODULES = [f"shop/part_{number}.py" for number in range(4)]


def one_file(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    return ["revert", "--all"]


def many_files(project, workspace):
    for number, path in enumerate(MODULES):
        project.write(path, f"def fee_{number}():\n    return {number}.50\n")
    with turn(workspace, f"{REQUEST}. Change only pricing.py"):
        project.edit(FIX, DRIFT)
        for path in MODULES:
            project.edit((".50", ".75"), path=path)
        project.write("extra/new.txt", "Made by the assistant\n")
        (project.root / "docs/notes.txt").unlink()
    return ["revert", "--all"]


def rewind(project, workspace):
    many_files(project, workspace)
    with turn(workspace, "Raise the fees"):
        for path in MODULES:
            project.edit((".75", ".99"), path=path)
    return ["rewind", "1"]


def undo(project, workspace):
    succeed(project, *many_files(project, workspace))
    return ["undo"]


def run_until(project, arguments, point):
    """The command dies at this call of its writing. If it lives, how many calls there were."""
    calls, commit = itertools.count(), writing.commit

    def watched(*parts):
        at_each_system_call(lambda: next(calls) == point and os.kill(os.getpid(), signal.SIGKILL))
        commit(*parts)
        sys.setprofile(None)

    def work():
        writing.commit = watched
        succeed(project, *arguments)
        return next(calls)

    return fork(work)()


def blamed(project):
    return {path for each in view(project).turns if each.request == "Wait" for path in each.paths}


@pytest.mark.parametrize("prepare", [one_file, many_files, rewind, undo])
def test_a_killed_write_loses_nothing_and_can_be_finished_or_undone(tmp_path, prepare):
    project = Project.create(tmp_path / "project", with_git=False)
    with Workspace(project.root) as workspace:
        arguments = prepare(project, workspace)
        workspace.start_turn("Wait", Origin.CLI)  # Any write now would be the assistant's.
        workspace.view()
    saved = {project.root: tmp_path / "files", state_folder(): tmp_path / "state"}
    for folder, copy in saved.items():
        shutil.copytree(folder, copy)
    old, calls, new = files(project), run_until(project, arguments, None), files(project)
    points, outcomes = range(calls - 1), set()
    # One from each stretch, so that a few cover the whole of the work.
    stretches = (
        points[n * len(points) // KILLS : (n + 1) * len(points) // KILLS] for n in range(KILLS)
    )
    chance = random.Random(7)
    chosen = [*(chance.choice(each) for each in stretches if each), points[-1]]
    for number, point in enumerate(chosen):
        for folder, copy in saved.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        assert run_until(project, arguments, point) is None, point
        left = files(project)
        assert all(left.get(path) in (old.get(path), new.get(path)) for path in {*old, *new}), point
        assert blamed(project) == set(), point
        now = files(project)
        assert now == {path: left[path] for path in left if path in {*old, *new}}, point
        assert not list(store_folder(project.root).glob("intent-*")), point
        outcomes.add(outcome := "old" if now == old else "new" if now == new else "mixed")
        assert ("cut short" in command(project, "check").text) == (outcome == "mixed"), point
        if prepare is not undo and outcome != "old" and number % 2:
            succeed(project, "undo")
            assert files(project) == old, point
        elif outcome != "new":
            succeed(project, *arguments)
            assert files(project) == new, point
        assert "cut short" not in command(project, "check").text, point
        assert blamed(project) == set(), point
    assert "old" in outcomes and ("new" if prepare is one_file else "mixed") in outcomes


def die_after_swap(project, before_swap=lambda: None):
    swap = atomic_rename.swap

    def dying(*names):
        before_swap()
        swap(*names)
        os.kill(os.getpid(), signal.SIGKILL)

    def work():
        atomic_rename.swap = dying
        return command(project, "revert", "--all")

    assert fork(work)() is None


def test_a_write_that_a_killed_revert_had_moved_aside_is_rescued(project):
    with Workspace(project.root) as workspace:
        one_file(project, workspace)
    die_after_swap(project, lambda: project.write("pricing.py", "Saved at the last moment\n"))
    assert "was kept in" in project.undrift("check").stderr
    (rescued,) = project.root.glob("pricing.py.*.undrift-rescued")
    assert rescued.read_text() == "Saved at the last moment\n"


def test_a_prompt_after_a_killed_revert_starts_from_the_reverted_text(project):
    with Workspace(project.root) as workspace:
        workspace.start_turn(REQUEST, Origin.CLI)
        project.edit(FIX, DRIFT)
    die_after_swap(project)
    succeed(project, "start", "Wait")
    assert (view(project).findings, project.read()) == ((), PRICING.replace(*FIX))
    succeed(project, "undo")
    assert len(view(project).findings) == 1
