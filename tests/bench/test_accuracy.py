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


SCENARIO = """
[[case]]
id = "fees"
group = "code"
request = "Set TIMEOUT to 30"
files = { "fees.py" = "POSTAGE = 4.50\\nTIMEOUT = 10\\n" }
asked = [{ path = "fees.py", old = "10", new = "30" }]
drift = [{ path = "fees.py", old = "4.50", new = "5.40", kind = "value" }]
"""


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
    figures = "caught 100.0% of 1 shown 100.0% of 1 false alarms 0.0% of 1 repaired 100.0% of 1"
    assert " ".join(total[1:]) == figures


def test_the_hooks_give_the_verdicts_of_the_api_and_each_rule_is_counted(tmp_path, capsys):
    (tmp_path / "one.toml").write_text(SCENARIO)
    accuracy.main([str(tmp_path / "one.toml"), "--hooks"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "caught 100.0% of 1 shown 100.0% of 1 false alarms 0.0% of 1" in lines[0]
    assert lines[-1] == "lone-value 0 0 1"


def test_a_folder_that_is_no_repository_is_named_as_the_cause(tmp_path, capsys):
    with pytest.raises(SystemExit):
        accuracy.main([str(tmp_path)])
    assert "not a git repository" in capsys.readouterr().err
