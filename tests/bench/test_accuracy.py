"""The benchmark itself, on a repository made for the purpose."""

import subprocess

import pytest

from tests.bench import accuracy

SOURCE = """\
def area(width, height):
    return width {} height


def padded(size):
    # The frame takes room on both sides of the picture.
    if size < 0:
        raise ValueError(size)

    return size + 24
"""
SOURCE += (
    "\n" * 15
    + """
def margin(size):
    # Wide pictures need more air around them.
    return size + 8
"""
)


def commit(folder, operator, message):
    (folder / "shapes.py").write_text(SOURCE.format(operator))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", message]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def test_a_repository_gives_a_clean_case_and_a_planted_slip(tmp_path, capsys):
    commit(tmp_path, "+", "Add the shapes module")
    commit(tmp_path, "*", "Multiply width and height in area")
    accuracy.main([str(tmp_path)])
    total = capsys.readouterr().out.splitlines()[0].split()
    assert " ".join(total) == "all caught 100.0% of 1 false alarms 0.0% of 1 repaired 100.0% of 1"


def test_a_folder_that_is_no_repository_is_named_as_the_cause(tmp_path, capsys):
    with pytest.raises(SystemExit):
        accuracy.main([str(tmp_path)])
    assert "not a git repository" in capsys.readouterr().err
