"""`undrift report` as a process, and the text that it shares with `check`."""

import io
import json
import os
from dataclasses import replace

import pytest

from tests.reporting import samples
from tests.workspace.project import DRIFT, FIX, REQUEST
from undrift.cli import render
from undrift.cli.report import FORMATS
from undrift.cli.terminal import Terminal
from undrift.engine.report.integrity import Tally
from undrift.reporting.data import to_data
from undrift.reporting.wording import shares
from undrift.workspace.enums import Origin
from undrift.workspace.views import CheckState
from undrift.workspace.workspace import Workspace

SECOND_REQUEST = "Rename tax to sales_tax"


def play(project):
    """A turn that corrupts a little, and an open one that deletes a lot."""
    project.write("docs/notes.txt", "".join(f"Shelf {n} holds spare parts\n" for n in range(20)))
    with Workspace(project.root) as workspace:
        workspace.start_turn(REQUEST, Origin.CLI)
        project.edit(FIX, DRIFT)
        workspace.start_turn(SECOND_REQUEST, Origin.CLI)
    project.edit(("def tax", "def sales_tax"))
    project.write("docs/notes.txt", "")


def printed(show, *arguments):
    stream = io.StringIO()
    show(Terminal(stream), *arguments)
    return stream.getvalue()


def test_json_has_each_turn_and_agrees_with_check(repository):
    play(repository)
    data = json.loads(repository.undrift("report", "--format", "json").stdout)
    first, second = data["turns"]
    assert data["schema"] == 1
    assert (first["number"], first["request"], first["critical"]) == (1, REQUEST, False)
    assert (second["request"], second["open"], second["critical"]) == (SECOND_REQUEST, True, True)
    assert (first["deleted"], first["corrupted"]) == (0, len("4.50"))
    notes, pricing = second["files"]
    assert (notes["path"], notes["integrity"]) == ("docs/notes.txt", 0)
    assert notes["deleted"] == notes["size"] == data["deleted"] and pricing["integrity"] == 1
    assert first["running_integrity"] > second["running_integrity"] == data["integrity"]

    check = repository.check(code=1)
    assert check["integrity"] == data["integrity"]
    assert [e["id"] for t in data["turns"] for e in t["findings"]] == [
        entry["id"] for entry in check["findings"]
    ]
    for ours, theirs in zip(data["turns"], check["turns"], strict=True):
        assert all(ours[key] == theirs[key] for key in ("id", "request", "open"))
        assert ours["integrity"] == pytest.approx(theirs["integrity"], abs=1e-4)


def test_text_has_the_turns_then_the_files_then_the_findings(repository):
    play(repository)
    turns, files, rest = repository.undrift("report").stdout.split("\n\n", 2)
    _, first, second = turns.splitlines()
    assert first.endswith("1 unrequested") and "critical, still open" in second
    assert files.splitlines()[1].split() == ["0%", "100%", "0%", "docs/notes.txt"]
    assert "4.50 to 5.40" in rest and f"Turn 2: {SECOND_REQUEST}  (critical)" in rest


@pytest.mark.parametrize("name", FORMATS)
def test_odd_text_in_an_ascii_locale_and_secrets_are_safe(repository, name):
    odd = os.fsdecode(b"caf\xe9.txt")
    repository.write(odd, b"Prix: 30 \xe9cus\nOuvert\n")
    repository.write(".env", "API_KEY=first-secret\n")
    with Workspace(repository.root) as workspace:
        workspace.start_turn(f"{REQUEST} → now \x1b[2J", Origin.CLI)
    repository.edit(FIX)
    repository.write(odd, b"Prix: 40 \xe9cus\nOuvert\n")
    repository.write(".env", "API_KEY=second-secret\n")
    ascii_locale = {**os.environ, "PYTHONIOENCODING": "ascii"}
    output = repository.undrift("report", "--format", name, env=ascii_locale).stdout
    assert "API_KEY" in output and "-secret" not in output and "\x1b" not in output
    assert ("→" in output) == (name in ("markdown", "html"))
    assert (r"\udce9" if name == "json" else r"\xe9") in output


def test_with_no_snapshot_it_says_so_and_writes_nothing(repository):
    done = repository.undrift("report", "--format", "html", code=2)
    assert "no snapshot" in done.stderr and not done.stdout


@pytest.mark.parametrize("check", samples.CHECKS, ids=lambda check: check.state)
def test_only_a_check_that_passed_leaves_a_turn_clean(repository, check):
    with Workspace(repository.root) as workspace:
        for request in (REQUEST, SECOND_REQUEST):
            workspace.start_turn(request, Origin.CLI)
        workspace.stop_turn()
        view = workspace.view()
    view = replace(view, turns=tuple(replace(turn, checks=(check,)) for turn in view.turns))
    expected, times = {
        CheckState.FAILED: ("lint: 1 new failure\n  pricing.py:12  F821", 2),
        CheckState.UNAPPROVED: ("not approved: see `undrift checks`", 1),
        CheckState.UNKNOWN: ("tests: no result (stopped after 60 seconds)", 1),
        CheckState.RUNNING: ("build: still running", 1),
        CheckState.PASSED: ("check", 0),
    }[check.state]
    assert printed(render.show_session, view).count(expected) == times
    table = printed(render.show_history, samples.session(samples.turn(1, checks=(check,))))
    assert ("nothing to review" in table) == (check.state == CheckState.PASSED)


def test_a_failed_round_trip_has_no_score():
    history = samples.round_trips()
    failed = to_data(history)["round_trips"][1]
    assert failed["integrity"] is failed["running_integrity"] is failed["deleted"] is None
    assert (failed["forward"], failed["inverse"]) == ("Split it by year", "Join the years")
    text = printed(render.show_history, history)
    assert "no score" in text and "It timed out." in text and "Inverse: Join the years" in text
    assert "clean" not in text and "revert" not in text


@pytest.mark.parametrize(
    ("tally", "expected"),
    [
        (Tally(3, 1, 1), ("33.4%", "33.3%")),
        (Tally(100_000, 5000, 1), ("5.1%", "<0.1%")),
        (Tally(0), ("0%", "0%")),
    ],
)
def test_shares_add_up_and_hide_no_loss(tally, expected):
    assert shares(tally) == expected
