"""Only what is new since the turn began is shown, and only while it lasts."""

import os
import subprocess
import sys

import pytest

from tests.checks.checking import BAD, LINT, OLD_BAD, PYTHON, Checked, places
from tests.workspace.project import DRIFT, FIX
from tests.workspace.turns import finding, revert, turn

SHIFT = ("def apply_discount", "import math\n\n\ndef apply_discount")


def test_the_first_turn_shows_only_its_own_failure_and_it_follows_the_text(project):
    project.edit(OLD_BAD)
    with Checked(project) as checked:
        checked.approve()
        assert places(checked.play(SHIFT, BAD)) == [("pricing.py", 14)]
        assert project.read().count("BAD") == 2
        project.edit(("import math\n", "import math\nimport os\n"))
        assert places(checked.shown()[0]) == [("pricing.py", 15)]
        (view,) = checked.workspace.view({"pricing.py": f"\n{project.read()}"}).turns
        assert places(view.checks[0]) == [("pricing.py", 16)]


def test_the_last_run_is_the_next_baseline_unless_the_user_edited_since(checked):
    checked.approve(checked.counted())
    assert checked.play(FIX).state == "passed"
    assert places(checked.play(BAD)) == [("pricing.py", 11)]
    assert checked.runs() == ["workspace", "workspace"]
    checked.project.edit(OLD_BAD)
    assert checked.play(SHIFT).state == "passed"
    assert checked.runs()[2:] == ["workspace", "copy"]
    assert places(checked.shown()[1]) == [("pricing.py", 14)]


def test_a_failure_goes_with_a_revert_and_returns_with_its_undo(checked):
    workspace = checked.workspace
    checked.approve('! grep -Hn "5.40" *.py')
    assert checked.play(FIX, DRIFT).state == "failed"
    revert(workspace, finding(workspace, "5.40"))
    assert checked.results()[0].state == "passed"
    workspace.commit(workspace.plan_undo())
    assert places(checked.results()[0]) == [("pricing.py", 6)]
    workspace.commit(workspace.plan_rewind(workspace.view().turns[0].id))
    assert checked.results()[0].state == "passed"


@pytest.mark.parametrize("command", [LINT, "! grep -q BAD pricing.py"])
def test_a_failure_that_was_fixed_and_made_again_is_the_later_turns(checked, command):
    checked.approve(command)
    checked.play(BAD)
    checked.play(BAD[::-1])
    assert [check.state for check in checked.shown()] == ["passed", "passed"]
    checked.play(FIX, BAD)
    assert [check.state for check in checked.shown()] == ["passed", "passed", "failed"]


def test_waiting_notices_a_fix_by_hand(checked):
    checked.approve()
    checked.play(BAD)
    checked.project.edit(BAD[::-1])
    checked.workspace.wait_for_checks()
    assert checked.shown()[0].state == "passed"


def test_old_failures_stay_old_when_their_file_is_renamed(checked):
    checked.project.edit(OLD_BAD)
    checked.approve()
    with turn(checked.workspace):
        (checked.project.root / "pricing.py").rename(checked.project.root / "prices.py")
        checked.project.edit(BAD, path="prices.py")
    assert places(checked.results()[0]) == [("prices.py", 11)]


def test_a_real_linter_with_a_twin_of_an_old_error(checked):
    checked.project.edit(("base * weight", "base * lost"))
    checked.approve(f"{PYTHON} -m ruff check --select F .")
    check = checked.play(SHIFT, ("price - percent", "price - lost + math.e"))
    assert places(check) == [("pricing.py", 5)]
    assert "F821" in check.failures[0].message


def test_real_tests_of_a_package_that_is_installed_editable(checked):
    project = checked.project
    project.write("src/shop/__init__.py", "RATE = 1\n")
    tests = (
        "def test_old():\n    assert object() is None\n\ndef test_new():\n    assert RATE == 1\n"
    )
    project.write("test_shop.py", f"from shop import RATE\n\n{tests}")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"])
    (packages,) = project.root.glob(".venv/lib/*/site-packages")
    ours = os.path.dirname(os.path.dirname(pytest.__file__))
    (packages / "shop.pth").write_text(f"{project.root / 'src'}\n{ours}\n")
    checked.approve("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/python -m pytest")
    check = checked.play(("1", "2"), path="src/shop/__init__.py")
    assert places(check) == [("test_shop.py", 7)]
    assert "test_new" in check.failures[0].message


def test_a_linked_package_is_the_copys_own_and_builds_stay_in_the_copy(checked):
    project = checked.project
    project.write(".gitignore", "build/\n")
    project.write("build/out", "")
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/shop").symlink_to("..")
    checked.approve("cp pricing.py build/out; ! grep -q BAD node_modules/shop/pricing.py")
    assert checked.play(BAD).state == "failed"
    assert "BAD" in project.read("build/out")


def test_a_script_that_reaches_the_real_files_gives_no_baseline(checked):
    checked.project.write("lint.sh", f"cd {checked.project.root}; {LINT}")
    checked.approve("sh lint.sh")
    check = checked.play(BAD)
    assert check.state == "unknown"
    assert "full path" in check.note


def test_an_old_failure_that_a_copy_lacks_is_not_blamed_on_the_turn(checked):
    checked.project.write(".git/only-here", "")
    checked.approve("test ! -e .git/only-here")
    check = checked.play(FIX)
    assert (check.state, check.failures) == ("unknown", ())
    assert "other results on a copy" in check.note
