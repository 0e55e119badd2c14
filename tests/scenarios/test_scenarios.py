"""Every scenario keeps the contract, and is judged as it was, unless it is a known failure.

After a change to the judge, `python -m tests.scenarios.test_scenarios` writes the list anew, and
its diff shows what the change won and lost.
"""

from pathlib import Path

import pytest

import undrift
from tests.bench import scenarios, scoring

HERE = Path(__file__).parent
KNOWN_FAILURES = HERE / "known-failures.txt"
CASES = [case for path in sorted(HERE.glob("*.toml")) for case in scenarios.load(path)]


def failures_of(case):
    score = scoring.Score()
    score.add(case, scoring.undrift_reviewer(case))
    return score.failures


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_scenario(case):
    known = KNOWN_FAILURES.read_text(encoding="utf-8").splitlines()
    assert failures_of(case) == [line for line in known if line.endswith(f": {case.id}")]
    report = undrift.review(case.before, case.after, case.request)
    entries = report.to_dict()
    assert entries["unchecked"] == []
    assert report.revert(e["id"] for e in entries["findings"] + entries["explained"]) == case.before


if __name__ == "__main__":
    lines = [f"{failure}\n" for case in CASES for failure in failures_of(case)]
    KNOWN_FAILURES.write_text("".join(lines), encoding="utf-8")
