"""Damaged samples of every format, through each of our own readers. `review` checks the contract.

The inputs are the same on every run. UNDRIFT_FUZZ=50 tries fifty times as many.
"""

import json
import os
import random
from pathlib import Path

import pytest

from tests.engine.check import review
from tests.engine.mutations import FRAGMENTS, REQUESTS, SAMPLES, mutated, turn
from tests.engine.notations import ROWS, delimited
from undrift import Context
from undrift.assistants import json_text, payloads
from undrift.engine import settings
from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.judge.tables.cells import cells_in
from undrift.engine.report.merge import PositionMap, merge
from undrift.engine.request.reader import read_request
from undrift.engine.text.decoding import decode, decode_pair

WIDTH = int(os.environ.get("UNDRIFT_FUZZ", 1))
PAYLOADS = sorted((Path(__file__).parents[1] / "assistants/payloads").glob("*/*.json"))
HOOKS = '{\n  // ours\n  "hooks": {"Stop": [{"command": "a \\" b"}, 2]}, /* c */\n  "n": null\n}\n'


def seeded(count, fuzz):
    for seed in range(count * WIDTH):
        try:
            fuzz(seed)
        except Exception as fault:
            fault.add_note(f"in {fuzz.__name__}({seed})")
            raise


def a_turn(seed):
    review(*turn(seed))


def a_structure(seed):
    rng = random.Random(seed)
    path = rng.choice(sorted(SAMPLES))
    source = Source(mutated(rng, SAMPLES[path], 8))
    structure, whole = read_versions(path, source, source, [])[1], Range(0, len(source.content))
    atoms = structure.atoms(whole)
    assert "".join(source[atom] for atom in atoms) == source.content
    ranges = [*structure.records, *(Range(f.offset, f.offset) for f in structure.faults)]
    for atom in atoms:
        units = structure.units_at(rng.randint(*atom))
        found = (*structure.fields(atom), *structure.cells(atom), *structure.regions(atom), *units)
        ranges += (each.range for each in found)
    assert all(0 <= start <= end <= whole.end for start, end in ranges)


def some_bytes(rng):
    text = mutated(rng, rng.choice(list(SAMPLES.values())))
    encoding = rng.choice(("utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"))
    data = text.replace("\n", rng.choice(("\n", "\r\n", "\r"))).encode(encoding, "replace")
    cut = rng.randint(0, len(data))
    return data[:cut] + rng.randbytes(rng.choice((0, 0, 1, 2))) + data[cut:]


def a_decoding(seed):
    rng = random.Random(seed)
    old, new = some_bytes(rng), some_bytes(rng)
    assert (text := decode(old)) is None or text.encode() == old
    assert (texts := decode_pair(old, new)) is None or [t.encode() for t in texts] == [old, new]


def a_merge(seed):
    rng = random.Random(seed)
    base = mutated(rng, rng.choice(list(SAMPLES.values())))
    target, current = mutated(rng, base), mutated(rng, base)
    merged = merge(base.encode(), target.encode(), current.encode())
    assert set(merged.data.decode()) <= set(base + target + current)
    assert merge(some_bytes(rng), target.encode(), current.encode()).data is not None
    line, column = PositionMap(base, current).start(rng.randint(1, base.count("\n") + 1), 0)
    assert 0 <= column <= len(current.split("\n")[line - 1])


def a_request(seed):
    rng = random.Random(seed)
    text = mutated(rng, " ".join(filter(None, rng.sample(REQUESTS, 2))), 6)
    request = read_request(text, Context(is_prompt=seed % 2 == 0))
    if request:
        assert all(limit.clause for limit in request.limits)
        assert all(line >= 0 for _, line in request.locations)


def some_settings(seed):
    rng = random.Random(seed)
    data = mutated(rng, SAMPLES[".undrift.toml"]).encode()
    own = settings.load(None, lambda path: data, ["moved"])
    assert own.protected.match("a/b") in (True, False)
    assert all(own.problems)


def a_json_edit(seed):
    text = mutated(random.Random(seed), HOOKS, 2)
    try:
        value = json_text.read(text)
    except ValueError:
        return
    if isinstance(value, dict):
        longer = json_text.append(text, [], [1], key="added")
        assert repr(json_text.read(longer)) == repr(value | {"added": [1]})
        for key in (key for key in value if text.count(key) == 1):
            rest = {name: other for name, other in value.items() if name != key}
            assert repr(json_text.read(json_text.replace(text, [key], 7))) == repr(value | {key: 7})
            assert repr(json_text.read(json_text.remove(text, [key]))) == repr(rest)


def a_payload(seed):
    rng = random.Random(seed)
    fields = json.loads(rng.choice(PAYLOADS).read_bytes())
    odd = (None, 1, [], [None], {"path": [], "replacements": [1]}, *FRAGMENTS[::9])
    fields |= {key: rng.choice(odd) for key in rng.sample(sorted(fields), min(len(fields), 2))}
    try:
        payload = payloads.parse(mutated(rng, json.dumps(fields), 1).encode())
    except ValueError as error:
        assert str(error).startswith("the payload is not")
        return
    assert all(path.is_absolute() for path in payloads.folders(payload) + payloads.paths(payload))
    assert isinstance(payloads.session(payload) + payloads.approved_plan(payload), str)
    assert payloads.has_running_subagent(payload) in (True, False)


COUNTS = {
    a_turn: 100,
    a_structure: 300,
    a_decoding: 300,
    a_merge: 200,
    a_request: 100,
    some_settings: 200,
    a_json_edit: 300,
    a_payload: 200,
}


@pytest.mark.parametrize("fuzz", COUNTS, ids=lambda fuzz: fuzz.__name__)
def test_damaged_input(fuzz):
    seeded(COUNTS[fuzz], fuzz)


def test_a_key_may_have_no_name():
    source = Source('"":\n- one\n')
    cells = cells_in(source, Range(0, len(source.content)))
    assert [(cell.name, cell.text) for cell in cells] == [("#text", "one")]


def test_half_a_surrogate_pair_in_a_lost_record_returns_as_it_was_written():
    rows = [*ROWS[:3], {**ROWS[3], "town": "Port\\ud800land"}, *ROWS[4:]]
    before, after = {"a.csv": delimited(rows)}, {"a.tsv": delimited(rows[:3] + rows[4:], "\t")}
    outcome = review("Convert a.csv to TSV", before, after)
    assert outcome.revert(outcome.alarms) == {"a.tsv": delimited(rows, "\t").encode()}


@pytest.mark.parametrize("text", [f"a = {'9' * 4400}", 'ignored = ["[z-a]"]'])
def test_settings_that_a_library_refuses_are_a_problem(text):
    assert settings.load(None, lambda path: text.encode(), []).problems


def test_a_payload_may_nest_too_deeply():
    assert payloads.paths({"tool_input": "[" * 100_000}) == []
    with pytest.raises(ValueError, match="not JSON"):
        payloads.parse(b"[" * 100_000)


def test_removing_an_item_below_a_comment_keeps_the_rest_of_its_line():
    assert json_text.read(json_text.remove('{ // c\n "a": 1, "b": 2}', ["a"])) == {"b": 2}


def test_a_loss_with_no_place_to_return_to_still_comes_back():
    lines = [f"{word} is ripe\n" for word in "pear fig kiwi lime plum date yam leek kale".split()]
    after = {"a.log": "".join(lines[:4]), "b.log": "".join(lines[:4:-1] + lines[3:4])}
    outcome = review("Split all.log in two", {"all.log": "".join(lines)}, after)
    assert lines[4].encode() in b"".join(outcome.revert(outcome.findings).values())


def test_a_rewrap_may_be_asked_for_with_a_hyphen():
    before = {"a.md": "We open at nine and close at five,\nexcept on Sundays.\n"}
    after = {"a.md": "We open at nine and\nclose at five, except on\nSundays.\n"}
    review("Re-wrap a.md at 25 columns", before, after).expect()
