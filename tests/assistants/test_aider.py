import sys

from tests.assistants.playing import turns
from tests.workspace.project import DRIFT, FIX, PRICING, REQUEST
from undrift.assistants.aider import find_request

HISTORY = ".aider.input.history"


def test_commands_are_no_requests(repository):
    entries = ["+/add a.py", "+First\n++ line", "+/ask Why?", "+/code Second", "+!ls"]
    repository.write(HISTORY, "".join(f"\n# 2026-01-02 10:00:00.25\n{e}\n" for e in entries))
    assert find_request(repository.root, 0) == "First\n+ line\n\nSecond"
    assert find_request(repository.root / "docs", 0) is None


def test_run_without_a_request_takes_what_aider_logged_meanwhile(repository):
    repository.write(".gitignore", ".aider*\n")
    repository.write(HISTORY, "\n# 2020-01-02 10:00:00.25\n+Set the base to 5.40\n")
    script = f"""
import datetime, pathlib
with open({HISTORY!r}, "a") as history:
    print(f"\\n# {{datetime.datetime.now()}}\\n+{REQUEST}", file=history)
pathlib.Path("pricing.py").write_text({PRICING.replace(*FIX).replace(*DRIFT)!r})
"""
    assert "5.40" in repository.undrift("run", "--", sys.executable, "-c", script).stderr
    assert turns(repository, code=1) == [(REQUEST, False)]
