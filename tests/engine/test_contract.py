"""The contract, over generated edits. `review` checks most of it; see check.py.

The examples are the same on every run. For a wider sweep, set UNDRIFT_EXAMPLES and pass
`--hypothesis-seed`.
"""

import os
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.engine.check import review
from tests.engine.languages import BUILT_IN, NAMES
from undrift import Context, Selection

SWEEP = int(os.environ.get("UNDRIFT_EXAMPLES", 0))
seeded = settings(
    max_examples=SWEEP or 150,
    derandomize=not SWEEP,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

TEXTS = {sample.path: sample.program() for sample in BUILT_IN} | {
    "tests/test_shop.py": (
        "import pytest\nfrom shop import parcel_fee\n\n\nclass TestFees:\n"
        '    """Prices as of spring."""\n\n    @pytest.mark.slow\n    def test_parcel(self):\n'
        "        # Two kilos\n        if not ready():\n            return\n"
        "        assert parcel_fee(2) == 900\n"
    ),
    "package.json": '{\n  "version": "1.2.0",\n  "dependencies": {\n    "ky": "^1.7.0"\n  }\n}\n',
    "rates.csv": 'id,town,fee\n1,Málaga,4.50\n2,"Graz, Nord",5.10\n3,Oslo,7\n4,Oslo,7\n',
    "deploy.yaml": "# Staging\nweb:\n  replicas: 2\n  hosts:\n    - a.example\n    - b.example\n",
    "rates.toml": '[parcel]\nfee = 450 # cents\n\n[member]\nrebate = 15\nname = "club"\n',
    "guide.md": (
        "# Shop\n\nParcels cost 4.50 €. Members don’t pay.\nAsk at the desk.\n\n## Hours\n\n"
        "1. Monday\n2. Friday\n\n"
        "| Day | Opens |\n|---|---|\n| Monday | 9 |\n\n```sh\nshop open\n```\n"
    ),
    "notes.txt": "Café 🙂 opens at nine.\n\n倉庫は月曜日に閉まります。\nSame\nSame\nSame\n",
    ".env": "# Keys\nTOKEN=abc123\nREGION=north\n",
}
FRAGMENTS = (
    *("", " ", "\t", "\r", "\x0c", "\u2028", "\ufeff", "\ufffd", "é", "🙂", "“", "Ã©"),
    *("(", "}", '"', "'", '"""', "/*", ",", "not ", "0", "5.40", "parcel_fee", "```", "..."),
    *("# a note", "// ... rest unchanged ...", "# noqa", "# undrift: lock", "def half(", "x = 1"),
)
REQUESTS = (
    None,
    "",
    "Fix parcel_fee",
    "add gift_wrap",
    "rename parcel_fee to postage",
    "Remove storage_rent and don't touch member_rebate",
    "only change shop.py",
    "move member_rebate to the other file",
    "reformat everything",
    "sort the rows by town",
    "why is the rebate so low?",
    "运费算错了，请修复",
    'File "shop.py", line 3, in parcel_fee\nTypeError: bad operand',
)
ENCODINGS = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1", "replace"),
    "invalid bytes": lambda text: text.encode().replace(b"ee", b"e\xc3"),
    "binary": lambda text: b"\0" + text.encode(),
}
LINE_ENDS = (["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"], ["\r\n", "\n", "\r"])

requests = st.sampled_from(REQUESTS)
fragments = st.sampled_from(FRAGMENTS)
storages = st.just(("utf-8", ["\n"], True)) | st.tuples(
    st.sampled_from(list(ENCODINGS)), st.sampled_from(LINE_ENDS), st.booleans()
)


def stored(lines, storage):
    encoding, ends, has_final_newline = storage
    # A line keeps its end wherever it goes, as it does in a real file with mixed ends.
    text = "".join(line + ends[len(line) % len(ends)] for line in lines)
    return ENCODINGS[encoding](text if has_final_newline else text.rstrip("\r\n"))


def insert(draw, lines, block, others):
    known = st.sampled_from(draw(st.sampled_from(list(TEXTS.values()))).splitlines())
    lines[block.start : block.start] = draw(st.lists(fragments | known, min_size=1, max_size=4))


def delete(draw, lines, block, others):
    del lines[block]


def change(draw, lines, block, others):
    for number in range(len(lines))[block][:2]:
        tokens = re.findall(r"\w+|\W", lines[number]) or [""]
        tokens[draw(st.integers(0, len(tokens) - 1))] = draw(fragments)
        lines[number] = "".join(tokens)


def move(draw, lines, block, others):
    moved, target = lines[block], draw(st.sampled_from(others))
    del lines[block]
    place = draw(st.integers(0, len(target)))
    target[place:place] = moved


def repeat(draw, lines, block, others):
    lines[block] *= 2


def reindent(draw, lines, block, others):
    indent = draw(st.sampled_from(["", "\t", "  ", "        "]))
    lines[block] = [indent + line.lstrip() for line in lines[block]]


def rewrap(draw, lines, block, others):
    lines[block] = " ".join(lines[block]).replace("(", "(\n").split("\n")


def substitute(draw, lines, block, others):
    pairs = [("parcel_fee", "postage"), ("order", "item"), ('"', "'"), ("  ", "\t"), ("’", "'")]
    old, new = draw(st.sampled_from(pairs))
    lines[:] = [line.replace(old, new) for line in lines]


EDITS = (insert, delete, change, move, repeat, reindent, rewrap, substitute)


@st.composite
def turns(draw):
    paths = draw(st.lists(st.sampled_from(list(TEXTS)), min_size=1, max_size=3, unique=True))
    old = {path: TEXTS[path].splitlines() for path in paths}
    if draw(st.booleans()):
        old[f"new_{paths[0].rpartition('/')[2]}"] = []
    new = {path: list(lines) for path, lines in old.items()}
    for edit in draw(st.lists(st.sampled_from(EDITS), min_size=1, max_size=6)):
        lines = new[draw(st.sampled_from(list(new)))]
        start = draw(st.integers(0, len(lines)))
        edit(draw, lines, slice(start, start + draw(st.integers(1, 9))), list(new.values()))
    if draw(st.integers(0, 5)) == 5:
        old, new = new, old
    before, after = {}, {}
    for path in old:
        storage = draw(storages)
        converted = draw(storages) if draw(st.integers(0, 4)) == 4 else storage
        for files, lines, how in ((before, old[path], storage), (after, new[path], converted)):
            if lines or draw(st.booleans()):
                files[path] = stored(lines, how)
    return before, after


@seeded
@given(turns(), requests, st.randoms(use_true_random=False))
def test_a_revert_depends_only_on_the_set_of_ids(turn, asked, random):
    outcome = review(asked, *turn)
    chosen = [entry for entry in outcome.entries if random.random() < 0.5]
    shuffled = random.sample(chosen * 2, 2 * len(chosen))
    assert outcome.revert(shuffled) == outcome.revert(chosen)


@seeded
@given(turns(), requests)
def test_the_report_does_not_depend_on_the_order_of_files_or_on_bystanders(turn, asked):
    bystanders = {"logo.png": b"\x89PNG\0", "empty.cfg": b""}
    reordered = (bystanders | dict(reversed(files.items())) for files in turn)
    assert review(asked, *reordered).data == review(asked, *turn).data


@seeded
@given(turns(), requests, st.integers(1, 12), st.integers(0, 6))
def test_the_contract_holds_with_a_selection(turn, asked, first, more):
    selection = Selection(next(iter(turn[0]), "gone.py"), first, first + more)
    review(asked, *turn, Context(selection=selection, is_prompt=True))


scraps = st.lists(
    st.sampled_from([b"\n", b"\r", b"\r\n", b"\xff\xfe", b"\xef\xbb\xbf", b"\xe9", b"\0", b"a"])
    | fragments.map(str.encode)
    | st.binary(max_size=3),
    max_size=12,
).map(b"".join)


@seeded
@given(st.sampled_from(list(TEXTS)), st.none() | scraps, st.none() | scraps, requests)
def test_any_two_contents_differ_exactly_when_there_is_an_entry(path, old, new, asked):
    before, after = ({} if data is None else {path: data} for data in (old, new))
    assert bool(review(asked, before, after).entries) == (old != new)


@seeded
@given(st.sampled_from(BUILT_IN), storages, requests)
def test_a_revert_writes_only_its_own_bytes(sample, storage, asked):
    def version(*edits):
        text = sample.program()
        for edit in edits:
            text = text.replace(*edit)
        return {sample.path: stored(text.splitlines(), storage)}

    first, second = ("450", "540"), ("72", "27")
    outcome = review(asked, version(), version(first, second))
    alone = [outcome.revert([entry]) for entry in outcome.entries]
    if storage[0] == "binary":
        assert alone == [version()]
    else:
        assert alone in ([version(first), version(second)], [version(second), version(first)])


@seeded
@given(st.sampled_from(BUILT_IN), st.integers(1, 30), requests)
def test_ids_stay_when_unrelated_lines_shift_the_change(sample, shift, asked):
    def ids(padding):
        before, after = (
            {sample.path: sample.head + padding + text.removeprefix(sample.head)}
            for text in (sample.program(), sample.program(*NAMES[:2]).replace("15", "51"))
        )
        return {entry["id"] for entry in review(asked, before, after).entries}

    assert ids("") == ids("".join(sample.comment % f"Remark {n}" + "\n\n" for n in range(shift)))
