"""Whole relays, with scripted assistants."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from undrift.relay.task import load_task, shipped_tasks


def curve(report):
    return [(trip["k"], trip["integrity"]) for trip in report["round_trips"]]


def outcomes(report):
    return [trip["outcome"] for trip in report["round_trips"]]


@pytest.mark.parametrize("name", shipped_tasks())
def test_a_faithful_assistant_scores_100_on_every_pair(bench, name):
    task = load_task(name)
    report = bench.report(f"{name} --round-trips {len(task.pairs)}", bench.assistant())
    assert curve(report) == [(2 * n + 2, 1) for n in range(len(task.pairs))]
    assert not any(trip["findings"] for trip in report["round_trips"])
    assert [request for request, _ in bench.calls] == [r for pair in task.pairs for r in pair]
    assert all(set(task.distractors) < set(files) for _, files in bench.calls)


def test_damage_builds_up_and_is_told_apart(bench):
    command = bench.assistant({2: "lose_three_rows", 4: "miscount", 8: "lose_a_fifth"})
    report = bench.report("table", command)
    first, second, third, fourth, *_, last = trips = report["round_trips"]
    assert (report["k"], report["complete"], len(bench.calls)) == (20, True, 20)
    assert first["integrity"] == pytest.approx(93 / 96, abs=0.005)
    assert (first["corrupted"], len(first["findings"])) == (0, 3)
    assert second["deleted"] == first["deleted"]
    assert second["corrupted"] / second["size"] == pytest.approx(24 / 96 / 8, abs=0.002)
    assert (third["integrity"], third["findings"]) == (second["integrity"], [])
    assert fourth["deleted"] / fourth["size"] == pytest.approx(21 / 96, abs=0.01)
    assert [trip["number"] for trip in trips if trip["critical"]] == [4]
    assert report["integrity"] == last["integrity"] == fourth["integrity"]
    assert "Round trip 10 of 10, inverse" in bench.err
    for format_name in ("text", "markdown", "html"):
        shown = bench.run(f"table --report --format {format_name}", command)
        assert all(words in shown for words in ("RS@20", "critical", "HW-"))
    assert len(bench.calls) == 20


@pytest.mark.parametrize("fault", ["idle", "keep_the_original"])
def test_a_forward_step_that_changes_no_document_gets_no_score(bench, fault):
    report = bench.report("table --round-trips 1", bench.assistant({1: fault}), code=2)
    assert (outcomes(report), report["integrity"]) == (["not attempted"], None)
    assert len(bench.calls) == 1


def test_a_failure_is_survived_and_made_up_for_on_request(bench):
    command = bench.assistant({2: "fail"})
    report = bench.report("table --round-trips 2 --run-dir run", command, code=2)
    assert curve(report) == [(None, None), (2, 1)]
    assert "inverse request, the command exited with 1" in report["round_trips"][0]["notes"][0]
    assert "out of credit" in Path("run/01-inverse.log").read_text()
    assert curve(bench.report("table --run-dir run", command))[2:] == [(4, 1)]


def test_a_command_that_keeps_failing_is_given_up(bench):
    report = bench.report("table", bench.assistant(dict.fromkeys(range(30), "fail")), code=2)
    assert (outcomes(report), report["integrity"]) == (["failed"] * 3, None)
    assert len(bench.calls) == 3


def test_a_hanging_command_is_stopped_at_the_time_limit(bench):
    report = bench.report("table --round-trips 1 --timeout 0.2", ["sleep", "60"], code=2)
    assert "time limit of 0.2 s" in report["round_trips"][0]["notes"][0]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_relay_resumes_where_it_was(bench, ending):
    command, options = bench.assistant({4: "hang"}), "table --round-trips 2 --run-dir run"
    relay = subprocess.Popen(
        [sys.executable, "-P", "-m", "undrift", "relay", *options.split(), "--", *command],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with relay, open(bench.pipe) as pipe:
        group = int(pipe.readline())
        try:
            bench.run(options, command, code=2)
        finally:
            relay.send_signal(ending)
        assert "another relay is running" in bench.err
        if ending == signal.SIGKILL:
            assert relay.wait() == -ending
            os.killpg(group, signal.SIGKILL)
        else:
            assert relay.wait() == 128 + ending
        assert pipe.read() == ""  # The command and its child are gone.
    assert outcomes(bench.report("--report --run-dir run", code=2)) == ["scored", "halfway"]
    assert curve(bench.report(options, command)) == [(2, 1), (4, 1)]
    assert len(bench.calls) == 5
    assert bench.calls[3] == bench.calls[4]
    assert os.listdir(os.environ["TMPDIR"]) == []


def test_a_run_is_extended_or_restarted_but_never_mixed(bench):
    command = bench.assistant()
    bench.run("table --round-trips 1 --run-dir run", command)
    assert Path("run").stat().st_mode & 0o077 == 0
    bench.run("table --run-dir run", command)
    assert (len(bench.calls), "finished already" in bench.err) == (2, True)
    assert bench.report("table --round-trips 2 --run-dir run", command)["k"] == 4
    bench.run("table --run-dir run", ["true"], code=2)
    assert "another command" in bench.err
    bench.run("prose --run-dir run", command, code=2)
    assert "other documents" in bench.err
    mine = bench.write("run/report.html", "mine")
    assert bench.report("prose --round-trips 1 --run-dir run --restart", command)["k"] == 2
    assert (len(bench.calls), mine.exists(), Path("run/02-forward").exists()) == (6, True, False)


def test_a_folder_that_is_not_a_run_of_ours_is_left_alone(bench):
    bench.write("other/original", "mine")
    bench.run("table --run-dir other --restart", ["true"], code=2)
    assert os.listdir("other") == ["original"]
    bench.run("table --round-trips 1 --run-dir run", bench.assistant())
    state = json.loads(Path("run/run.json").read_text())
    for text, cause in ((json.dumps(state | {"format": 2}), "newer undrift"), ("{", "damaged")):
        bench.write("run/run.json", text)
        bench.run("table --run-dir run", bench.assistant(), code=2)
        assert (cause in bench.err, Path("run/run.json").read_text()) == (True, text)


def test_a_fault_in_scoring_costs_no_points_and_no_calls(bench, monkeypatch):
    command = bench.assistant({2: "miscount"})
    with monkeypatch.context() as patch:
        patch.setattr("undrift.engine.reconstruction._in_row", None)
        report = bench.report("table --round-trips 1", command, code=2)
    assert report["integrity"] is None
    assert "undrift failed" in report["round_trips"][0]["notes"][0]
    assert 0.9 < bench.report("table", command)["integrity"] < 1
    assert len(bench.calls) == 2
