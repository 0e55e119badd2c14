"""A notebook is the source of its cells, with its outputs apart."""

import json
from itertools import combinations

import pytest

from tests.engine.check import review, warning

LOAD = "limit = 10\nwet = days[days.rain > limit]\nlen(wet)"
SCALE = "inch = 25.4\ninch"
PLOT = "wet.rain.plot()"
REQUEST = "Set limit to 25 in a.ipynb"


def notebook(*sources, run=0, as_list=True):
    cells = [
        {
            "cell_type": "markdown" if source.startswith("#") else "code",
            "execution_count": run + number,
            "metadata": {},
            "outputs": [{"output_type": "stream", "text": [f"{run}\n"]}],
            "source": source.splitlines(keepends=True) if as_list else source,
        }
        for number, source in enumerate(sources)
    ]
    return {"a.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)}


def sources(files):
    return ["".join(cell["source"]) for cell in json.loads(files["a.ipynb"])["cells"]]


@pytest.mark.parametrize("saved", [{}, {"run": 7}, {"as_list": False}])
@pytest.mark.parametrize(
    ("old", "new", "kind"), [("25.4", "24.5", "value-changed"), (" > ", " < ", "logic-changed")]
)
def test_a_slip_in_a_cell_is_judged_as_code(saved, old, new, kind):
    cells = LOAD.replace("10", "25"), SCALE
    drifted = notebook(*(cell.replace(old, new) for cell in cells), **saved)
    outcome = review(REQUEST, notebook(LOAD, SCALE), drifted)
    outcome.expect(warning(kind, new.strip(), "(cell "))
    assert (
        outcome.revert(outcome.alarms)["a.ipynb"].decode() == notebook(*cells, **saved)["a.ipynb"]
    )


def test_a_run_is_one_quiet_item():
    outcome = review("run it again", notebook(LOAD, SCALE), notebook(LOAD, SCALE, run=7))
    assert [(e["severity"], e["rule"]) for e in outcome.entries] == [("info", "notebook")]


def test_the_outputs_revert_apart_from_the_source():
    cells = LOAD.replace("10", "25"), SCALE
    outcome = review(REQUEST, notebook(LOAD, SCALE), notebook(*cells, run=7))
    assert outcome.revert(outcome.findings)["a.ipynb"].decode() == notebook(*cells)["a.ipynb"]


def test_a_lost_cell_returns_as_a_cell():
    load = LOAD.replace("10", "25")
    outcome = review(REQUEST, notebook(LOAD, PLOT, SCALE), notebook(load, SCALE))
    assert sources(outcome.revert(outcome.findings)) == [load, PLOT, SCALE]


def test_the_lines_of_a_lost_cell_return_in_their_order():
    load = LOAD.replace("10", "25")
    outcome = review(REQUEST, notebook(LOAD, SCALE, PLOT), notebook(load, PLOT))
    assert "\n".join(sources(outcome.revert(outcome.findings))) == f"{load}\n{SCALE}\n{PLOT}"


@pytest.mark.parametrize("as_list", [True, False])
def test_no_choice_of_reverts_leaves_it_invalid(as_list):
    before = notebook("import csv", LOAD, 'print("h\u00e9")', SCALE, PLOT)
    tidy = "# Rain", "import csv\n" + SCALE, "## Wet \U0001f327 days", LOAD, "", "# End"
    outcome = review("tidy this up", before, notebook(*tidy, run=3, as_list=as_list))
    assert len(outcome.entries) > 3
    for size in (1, 2, 3):
        for chosen in combinations(outcome.entries, size):
            assert sources(outcome.revert(chosen))


def test_a_magic_command_is_no_broken_syntax():
    review("time the first cell", notebook(LOAD), notebook("%%time\n" + LOAD)).expect()


def test_a_notebook_that_no_longer_parses_is_an_error():
    after = {"a.ipynb": notebook(LOAD.replace("10", "25"))["a.ipynb"].replace("},", "}", 1)}
    assert "syntax-broken" in [a["kind"] for a in review(REQUEST, notebook(LOAD), after).alarms]
