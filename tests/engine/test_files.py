"""Files that are not code, and arguments that are not right."""

import json

import pytest

import undrift
from tests.engine.check import as_bytes, check, edited, review, warning
from tests.engine.shop import FIX, REQUEST, SHOP


def test_plain_text_is_compared_by_lines_and_words():
    files = {"hours": "Open from 9 to 17 on weekdays.\nClosed on Sundays.\nRing 4410 for help.\n"}
    finds = [warning("value-changed", "4410", "4401")]
    check("we close at 18 on weekdays now", files, [("17", "18")], [("4410", "4401")], finds=finds)


def test_a_binary_file_is_unchecked_and_reverts_whole():
    files = SHOP | {"logo.png": b"\x89PNG\0old"}
    outcome = check(REQUEST, files, [*FIX, ("logo.png", b"old", b"new")])
    assert "binary" in outcome.unchecked["logo.png"]
    assert [(f["kind"], f["severity"]) for f in outcome.findings] == [("file-changed", "info")]
    assert outcome.revert(outcome.findings) == edited(files, FIX)


def test_an_oversize_file_is_unchecked_and_reverts_whole():
    dump = b"0123456789\n" * 2_000_000
    outcome = review("fix the dump", {"dump.sql": dump}, {"dump.sql": dump + b"more\n"})
    assert outcome.unchecked == {"dump.sql": "larger than the 20 MB limit"}
    assert outcome.revert(outcome.findings) == {"dump.sql": dump}


def test_code_that_the_grammar_cannot_take_is_compared_as_text_and_says_so():
    deep = "".join(" " * depth + "if ready:\n" for depth in range(600)) + " " * 600 + "go(1)\n"
    outcome = review(None, {"deep.py": deep}, {"deep.py": deep.replace("(1)", "(2)")})
    assert "compared as plain text" in outcome.unchecked["deep.py"]
    assert [finding["kind"] for finding in outcome.findings] == ["value-changed"]


@pytest.mark.parametrize(
    ("old", "new"), [(None, b""), (b"", None), (b"x = 1\n", b""), (b"", b"x = 1\n")]
)
def test_absent_and_empty_are_different(old, new):
    before, after = ({} if data is None else {"a.py": data} for data in (old, new))
    assert len(review(None, before, after).entries) == 1


def test_no_change_gives_an_empty_report():
    empty = {"schema": 1, "findings": [], "explained": [], "unchecked": [], "integrity": 1.0}
    assert review(REQUEST, SHOP, SHOP).data == review(None, {}, {}).data == empty


def test_a_report_outlives_changes_to_the_mappings_it_was_given():
    before, after = as_bytes(SHOP), edited(SHOP, FIX)
    report = undrift.review(before, after)
    before.clear()
    after.clear()
    assert report.revert([]) == edited(SHOP, FIX)


ENV = "# was hunter-one\nAPI_TOKEN=hunter-two\nREGION=north\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ENV, ENV.replace("hunter-two", "hunter-three")),
        (ENV, "REGION=north\n"),
        (ENV, ENV + 'KEY="hunter-four\nhunter-five=\n"\n'),
        (ENV, ENV.replace("hunter-two", "“hunter-two”")),
        (ENV, ENV * 2),
        (ENV, None),
        (None, ENV),
    ],
    ids=["changed", "lost", "continued", "quoted", "repeated", "deleted", "created"],
)
@pytest.mark.parametrize("asked", [None, REQUEST, "replace hunter-two in .env"])
def test_no_value_of_an_env_file_reaches_the_report(old, new, asked):
    before, after = ({} if text is None else {".env": text} for text in (old, new))
    outcome = review(asked, before, after)
    assert outcome.entries
    assert "hunter" not in json.dumps(outcome.data)


def test_an_example_env_file_is_not_masked():
    outcome = review(None, {".env.example": "PORT=80\n"}, {".env.example": "PORT=81\n"})
    assert "81" in outcome.findings[0]["message"]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((["a.py"], {}), {}, "`before` must map paths to bytes"),
        (({}, None), {}, "`after` must map paths to bytes"),
        (({"a.py": "text"}, {}), {}, "'a.py' maps str to str"),
        (({}, {1: b""}), {}, "1 maps int to bytes"),
        (({}, {}, b"fix"), {}, "`request` must be a str"),
        (({}, {}), {"context": {"is_prompt": True}}, "`context` must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, options, cause):
    with pytest.raises(TypeError, match=cause):
        undrift.review(*arguments, **options)


def test_revert_refuses_what_is_not_a_collection_of_its_ids():
    outcome = check(REQUEST, SHOP, FIX)
    with pytest.raises(ValueError, match="no entry nothing"):
        outcome.report.revert(["nothing"])
    with pytest.raises(TypeError, match="not one string"):
        outcome.report.revert(outcome.entries[0]["id"])
