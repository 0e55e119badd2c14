"""Each command, as a process."""

import json
import os
import shlex
import shutil
import sys

import openpyxl
import pytest

from tests.platforms.abilities import needs_git, needs_symlinks
from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST, Project
from undrift import __version__


def alarms(report):
    return [entry for entry in report["findings"] if entry["severity"] != "info"]


def test_a_turn_from_start_to_undo(project):
    project.undrift("start", REQUEST)
    project.edit(FIX, DRIFT, MORE_DRIFT)
    assert project.check(code=1)["turns"][0]["open"]
    assert "2 unrequested" in project.undrift("stop", folder="docs").stdout
    first, second = alarms(project.check(code=1))
    assert {"path": "pricing.py", "side": "after", "lines": [6, 6]} in first["spans"]
    project.undrift("keep", second["id"])
    assert first["id"] in project.undrift("revert", "--all").stdout
    assert project.read() == FIXED.replace(*MORE_DRIFT)
    assert project.check(code=0)["integrity"] == 1
    project.undrift("undo")
    assert alarms(project.check(code=1)) == [first]
    project.undrift("keep", "--all")
    project.undrift("check")


def test_a_refusal_gives_its_reason_and_changes_nothing(repository):
    repository.undrift("start", REQUEST)
    repository.edit(FIX, DRIFT)
    repository.undrift("stop")
    (entry,) = alarms(repository.check(code=1))
    repository.edit(("5.40", "6.00"))
    assert "pricing.py:6" in repository.undrift("revert", entry["id"], code=1).stderr
    assert "no finding nope" in repository.undrift("keep", "nope", code=1).stderr
    assert "no revert" in repository.undrift("undo", code=1).stderr
    assert repository.read() == FIXED.replace("4.50", "6.00")


def test_run_wraps_a_command_and_passes_on_its_output_and_exit_code(repository):
    script = f"open('pricing.py', 'w').write({FIXED.replace(*DRIFT)!r}); print('--', 1); exit(3)"
    done = repository.undrift("run", REQUEST, "--", sys.executable, "-c", script, "--", code=3)
    assert done.stdout == "-- 1\n"
    assert "5.40" in done.stderr
    repository.undrift("run", REQUEST, "--", "no-such-command", code=127)
    assert [turn["open"] for turn in repository.check(code=1)["turns"]] == [False, False]


def test_a_request_can_be_given_afterwards(repository):
    repository.undrift("start")
    repository.edit(FIX, DRIFT)
    repository.undrift("stop")
    assert "from now on" in repository.undrift("check", "--request", "Tidy", code=0).stderr
    assert "It was: Tidy" in repository.undrift("check", "--request", REQUEST, code=1).stderr
    assert len(alarms(repository.check(code=1))) == 1
    repository.undrift("revert", "--all")
    assert repository.read() == FIXED


def test_check_against_a_revision_stores_nothing(repository, isolated_home):
    repository.edit(FIX, DRIFT)
    repository.commit()
    repository.edit(MORE_DRIFT)
    assert len(alarms(repository.check("--against", "HEAD~", "--request", REQUEST, code=1))) == 2
    assert "no revision nope" in repository.undrift("check", "--against", "nope", code=2).stderr
    assert not (isolated_home / "state").exists()


@needs_git
def test_findings_against_a_revision_revert_as_the_output_says_and_can_be_undone(repository):
    repository.edit(FIX, DRIFT, MORE_DRIFT)
    drifted, flags = repository.read(), ("--against", "HEAD", "--request", REQUEST)
    hint = repository.undrift("check", *flags, code=1).stdout.splitlines()[-1]
    for entry in alarms(repository.check(*flags, code=1)):
        repository.undrift(*shlex.split(hint)[2:-1], entry["id"])
    assert repository.read() == FIXED
    assert "no finding nope" in repository.undrift("revert", *flags, "nope", code=1).stderr
    repository.undrift("undo")
    repository.undrift("undo")
    assert repository.read() == drifted


def test_compare_files_and_folders(repository, tmp_path):
    shutil.copytree(repository.root, tmp_path / "old")
    repository.undrift("compare", "../old", ".")
    repository.edit(FIX, DRIFT)
    for pair in (("../old", "."), ("../old/pricing.py", "pricing.py")):
        done = repository.undrift(
            "compare", *pair, "--request", REQUEST, "--format", "json", code=1
        )
        (entry,) = alarms(json.loads(done.stdout))
        assert entry["spans"][0]["path"] == "pricing.py"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "missing", "pricing.py"], "missing does not exist"),
        (["compare", "docs", "pricing.py"], "one is a folder"),
        (["check", "--request", "x"], "no turn"),
        (["revert"], "either ids or --all"),
        (["revert", "--against", "HEAD", "--all"], "your own changes"),
        (["revert", "--request", "x", "id"], "only with --against"),
        (["run", "x"], "needs a command"),
        (["demo", "docs"], "not empty"),
    ],
)
def test_bad_input_names_its_cause(repository, arguments, cause):
    assert cause in repository.undrift(*arguments, code=2).stderr


@needs_symlinks
def test_what_was_not_checked_is_not_called_clean(repository):
    assert "nothing was checked" in repository.undrift("check", code=2).stderr
    assert repository.check(code=2)["turns"] == []
    repository.undrift("start", REQUEST)
    (repository.root / "link").symlink_to("docs")
    assert "1 not checked" in repository.undrift("check").stdout


def test_a_check_in_the_wrong_folder_does_not_make_it_the_workspace(project):
    project.undrift("check", folder="..", code=2)
    assert f"in {project.root}." in project.undrift("start").stdout


def test_a_damaged_store_is_an_error(repository, isolated_home):
    repository.undrift("start")
    (store,) = isolated_home.rglob("store.sqlite")
    store.write_bytes(b"damaged" * 1000)
    assert str(store) in repository.undrift("check", code=2).stderr


def test_control_characters_never_reach_the_terminal(repository):
    repository.undrift("start", f"{REQUEST} \x1b[2J")
    repository.edit(FIX, ("4.50", "'\x1b]0;title\x07\x9b\u202e'"))
    if os.name != "nt":  # Windows allows no such name.
        repository.write("a\x1b[1m.txt", "x\n")
    output = repository.undrift("stop").stdout
    output += repository.undrift("keep", "--all").stdout
    output += repository.undrift("check", "--explained").stdout
    assert "\\x1b]0;title" in output
    assert output.replace("\n", "").isprintable()


def test_colour_is_for_terminals_and_can_be_turned_off(repository):
    repository.write("old.py", PRICING)
    for variables, is_coloured in (
        ({}, False),
        ({"FORCE_COLOR": "1", "NO_COLOR": ""}, True),
        ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
    ):
        done = repository.undrift("compare", "old.py", "pricing.py", env=os.environ | variables)
        assert ("\x1b[" in done.stdout) == is_coloured


def test_the_demo_finds_each_turns_drift_and_reverting_it_leaves_the_work(repository):
    assert "6 unrequested" in repository.undrift("demo", "sample").stdout
    sample = Project(repository.root / "sample")
    assert [entry["turn"] for entry in alarms(sample.check(code=1))] == [1, 1, 1, 2, 3, 4]
    sample.undrift("revert", "--all")
    for text in ("percent / 100", "4.50", "# The tax office"):
        assert text in sample.read()
    assert "test_light_parcel" in sample.read("test_pricing.py")
    products = [row.split(",")[1] for row in sample.read("stock.csv").splitlines()[1:]]
    assert products == ["Apron", "Grater", "Ladle", "Napkin", "Teapot", "Towel", "Whisk"]
    assert "Staff with hay fever can take 10 mg" in sample.read("first-aid.md")
    rows = list(openpyxl.load_workbook(sample.root / "budget.xlsx")["Budget"].values)
    assert (rows[2], rows[5][3]) == (("Toner", 5, 62, "=B3*C3"), "=SUM(D2:D5)")


def test_an_archived_finding_is_not_counted_but_can_be_listed_and_reverted(repository):
    repository.undrift("start", REQUEST)
    repository.edit(FIX, DRIFT)
    repository.undrift("stop")
    repository.git("commit", "-am", "Fix the discount")
    (entry,) = repository.check(code=0)["archived"]
    plain = repository.undrift("check").stdout
    assert "1 archived finding" in plain
    assert entry["id"] not in plain
    assert f"archived  {entry['message']}" in repository.undrift("check", "--archived").stdout
    repository.undrift("revert", "--all")
    assert repository.read() == FIXED.replace(*DRIFT)
    assert entry["message"] in repository.undrift("revert", entry["id"]).stdout
    assert repository.read() == FIXED


def test_version(repository):
    assert repository.undrift("--version").stdout == f"undrift {__version__}\n"
