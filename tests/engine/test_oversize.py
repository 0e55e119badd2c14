"""No file ends or stalls the process, and whatever a limit cut short is listed as unchecked."""

import json
import subprocess
import sys
import threading
from functools import partial

import pytest

from tests.bench.speed.code import SLIP, functions
from tests.bench.speed.measure import ROOT, cost_of
from tests.bench.speed.oversize import oversize
from tests.engine.check import review, warning
from tests.lsp.editor import Editor
from tests.lsp.sample import BEFORE, DRIFTED, REQUEST, start_turn, stop_turn, write
from tests.platforms.abilities import needs_posix
from undrift.engine import effort, inputs
from undrift.engine.formats import versions

AS_TEXT, NO_SYNTAX = "compared as plain text, because ", "its syntax was not checked, because "
SMALL_STACK = 512 << 10


def indented(head, step=" ", end="\n", levels=600):
    return "".join(step * n + head + end for n in range(levels)) + step * levels + 'x = "a"\n'


def entities(count, uses):
    chain = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * uses}">\n' for n in range(count))
    return f'<!DOCTYPE a [<!ENTITY e0 "ha">\n{chain}]>\n<a>&e{count};</a>\n'


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))
# From 3.14 on, Python's own parsers go as deep as the stack allows.
TOO_DEEP_FOR_PYTHON = "nested too deeply" if sys.version_info < (3, 14) else ""
# Each has ended a parser's process, stalled it, or is known to do so to others. With the reason
# that it is not checked: None if it is read in full, and "" if either will do.
HOSTILE = {
    "spaces.py": (indented("if a:"), "indentation levels"),
    "tabs.py": (indented("if a:", "\t"), "indentation levels"),
    "form_feeds.py": (indented("if a:", end="\n\f"), "indentation levels"),
    "returns.py": (indented("if a:", end="\n \r"), "indentation levels"),
    "continued.py": (indented("if a:", " \\\n", levels=210), "indentation levels"),
    "comments.py": ("x = " + "/*" * 6000 + "1" + "*/" * 6000 + "\n", ""),
    "errors.py": ("x = " + "<!--" * 6000 + "\n", "too much work"),
    "signs.py": ("x = " + "-" * 20_000 + "1\n", "nested too deeply"),
    "sum.py": ("x = " + "a+" * 20_000 + "1\n", TOO_DEEP_FOR_PYTHON),
    "brackets.js": ("x = " + "[" * 50_000 + "]" * 50_000 + "\n", "brackets nest"),
    "generics.ts": ("x = " + "a<b," * 20_000 + "\n", "too much work"),
    "tags.tsx": ("x = " + "(<a>" * 6000 + "\n", "brackets nest"),
    "signs.h": ("x = " + "{-" * 12_000 + "\n", "brackets nest"),
    "pipes.sh": ("a|" * 20_000 + "\n", "too much work"),
    "heredoc.rb": (f"x = <<{'A' * 1019}\na\n{'A' * 1019}\n", "heredocs"),
    "tags.html": ("<div>" * 40_000 + "\n", "tags nest"),
    "deep.yaml": (indented("a:"), "nested too deeply"),
    "flow.yaml": ("a: " + "[" * 50_000 + "]" * 50_000 + "\n", "nested too deeply"),
    "aliases.yaml": (ALIASES, None),
    "deep.json": ("[" * 100_000 + "]" * 100_000 + "\n", TOO_DEEP_FOR_PYTHON),
    "arrays.toml": ("a = " + "[" * 5000 + "]" * 5000 + "\n", "nested too deeply"),
    "keys.toml": ("a" + ".a" * 50_000 + " = 1\n", "nested too deeply"),
    "chain.xml": (entities(5000, 1), "entities refer"),
    "laughs.xml": (entities(12, 10), None),
}
if sys.version_info < (3, 13):  # the more-grammars extra has no later wheels
    HOSTILE |= {
        "deep.scala": (indented("def f =", levels=150), "indentation levels"),
        "strings.jl": ("x = " + '"$(a' * 900 + '"' * 1500 + "\n", "quotation marks"),
        "heredocs.pl": ("x = " + "<<A " * 20_000 + "\n", "`<<` more than"),
    }


def hostile_turn():
    """Each file gains a line, and an ordinary one has a slip."""
    before = {path: text for path, (text, _) in HOSTILE.items()}
    after = {path: f"{text}\n" for path, text in before.items()}
    return before | {"pricing.py": BEFORE}, after | {"pricing.py": DRIFTED}


def print_hostile_report():
    def work():
        print(json.dumps(review(REQUEST, *hostile_turn()).data))

    threading.stack_size(SMALL_STACK)
    threading.Thread(target=work).start()


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, timeout=300)
    assert done.returncode in (0, 1) and done.stdout, done
    return json.loads(done.stdout)


def test_no_hostile_file_ends_a_thread_with_a_small_stack():
    report = run("-c", "from tests.engine.test_oversize import *; print_hostile_report()")
    reasons = {file["path"]: file["reason"] for file in report["unchecked"]}
    for path, (_, reason) in HOSTILE.items():
        if reason:
            assert reasons[path].startswith((AS_TEXT, NO_SYNTAX)) and reason in reasons[path], (
                reasons
            )
        elif reason is None:
            assert path not in reasons
    assert any("Changed 4.50 to 5.75" in finding["message"] for finding in report["findings"])


def test_the_command_survives_a_file_that_crashes_its_grammar(tmp_path):
    text = HOSTILE["form_feeds.py"][0]
    write(tmp_path / "old.py", text)
    write(tmp_path / "new.py", text.replace('"a"', '"b"'))
    files = tmp_path / "old.py", tmp_path / "new.py"
    report = run("-m", "undrift", "compare", *files, "--format", "json")
    assert [file["reason"].startswith(AS_TEXT) for file in report["unchecked"]] == [True]
    assert [finding["kind"] for finding in report["findings"]] == ["code-changed"]


@pytest.mark.asyncio
async def test_the_server_survives_files_that_crash_their_grammars(tmp_path):
    before, after = hostile_turn()
    paths = ("form_feeds.py", "heredoc.rb", "signs.py", "pricing.py")
    for path in paths:
        write(tmp_path / path, before[path])
    editor = Editor()
    await editor.start(tmp_path)
    try:
        start_turn(tmp_path)
        for path in paths:
            write(tmp_path / path, after[path])
        stop_turn(tmp_path)
        await editor.until(
            lambda: (
                editor.diagnostics(tmp_path / "pricing.py")
                and len(editor.status.folders[0].unchecked) == len(paths) - 1
            )
        )
    finally:
        await editor.stop()


@needs_posix  # for the caps on time and memory
@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("minified JS, one edit", AS_TEXT),
        ("minified JSON, one edit", None),
        ("minified JS, many edits", "too many changes"),
        ("code, shuffled", "too many changes"),
        ("code, one edit", AS_TEXT),
        ("table, created", None),
    ],
)
def test_megabytes_stay_under_the_caps_and_the_rest_is_reviewed(name, reason):
    cost = cost_of(oversize, name, 3_000_000, max_seconds=60, max_bytes=2 << 30)
    assert not cost.missed
    assert [reason in each for each in cost.unchecked] == [True] * bool(reason)


def test_a_file_with_too_much_to_judge_reverts_whole(monkeypatch):
    monkeypatch.setattr(effort, "MAX_WORK", 50_000)
    before = {"pricing.py": BEFORE, "rules.py": functions(range(200))}
    outcome = review(
        REQUEST, before, {"pricing.py": DRIFTED, "rules.py": functions(range(200), range(200))}
    )
    outcome.expect(warning("value-changed", "4.50"))
    assert list(outcome.unchecked) == ["rules.py"]
    assert [finding["kind"] for finding in outcome.findings[1:]] == ["file-changed"]


def test_such_a_file_is_a_warning_if_most_of_it_is_gone(monkeypatch):
    monkeypatch.setattr(effort, "MAX_WORK", 50_000)
    sides = {"rules.py": functions(range(200))}, {"rules.py": functions(range(50))}
    review("Fix rule_1", *sides).expect(warning("file-changed", "rules.py", "% shorter"))
    review("Remove the unused rules", *sides).expect()


def test_files_past_the_count_revert_whole(monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILES", 2)
    paths = ("a.py", "b.py", "c.py")
    outcome = review(None, dict.fromkeys(paths, BEFORE), dict.fromkeys(paths, DRIFTED))
    assert outcome.unchecked == {"c.py": "past the limit of 2 changed files"}


def test_a_created_file_holds_nothing_of_those_read_before_it():
    for content in ("first = 1\n", "second = 2\n"):
        assert list(versions.sources("", content)[1].key_counts) == [content.strip()]


def test_one_edit_in_a_minified_line_is_found():
    line = "".join(f"f{n}(a,{n}.25);" for n in range(12_000))
    outcome = review(None, {"a.js": line}, {"a.js": line.replace("(a,7000.25)", f"(a,{SLIP})")})
    assert outcome.unchecked == {"a.js": f"{AS_TEXT}a changed line has over 100,000 characters"}
    assert [finding["message"] for finding in outcome.findings] == [
        f"Changed 7000.25 to {SLIP} in a.js"
    ]


def test_broken_syntax_is_seen_in_long_yaml():
    text = "".join(f"key{n}: [{n}, b]\n" for n in range(20_000))
    outcome = review("Set key7 to c", {"a.yaml": text}, {"a.yaml": text.replace("[7, b]", "[7, c")})
    assert [finding["severity"] for finding in outcome.alarms] == ["error"]
    assert not outcome.unchecked


def test_the_unread_middle_of_a_request_is_reported_only_if_it_states_a_limit():
    log = "worker 7 finished its batch\n" * 500
    with_middle = partial("{0}\n{1}{middle}\n{1}".format, REQUEST, log)
    files = {"pricing.py": BEFORE}, {"pricing.py": DRIFTED}
    assert not review(with_middle(middle="All is well."), *files).unchecked
    unchecked = review(with_middle(middle="Do not touch retry_limit."), *files).unchecked
    assert "stated limits may have been missed" in unchecked["pricing.py"]


def test_a_value_that_changed_in_a_reformatting_is_flagged():
    after = functions(range(8), {5}).replace(b"    ", b"\t")
    outcome = review("Reformat the code with tabs", {"a.py": functions(range(8))}, {"a.py": after})
    outcome.expect(warning("value-changed", SLIP))
