"""What a reviewer is shown, and when."""

import pytest

import undrift
from tests.engine.check import Disk, edited, review
from tests.reviewer.answers import CLEAN, ROUNDED
from tests.workspace.project import PRICING, REQUEST

FILES = {"pricing.py": PRICING}
TOKEN = "ghp_" + "a1B2" * 9


def asked(request, before, edits, **context):
    questions = []
    context = undrift.Context(reviewer=lambda q: questions.append(q) or CLEAN, **context)
    return questions, review(request, before, edited(before, edits), context)


def test_it_holds_the_conversation_the_rules_and_the_numbered_diff():
    others = Disk({"AGENTS.md": "Keep prices in cents."})
    context = {"earlier_prompts": ["The discount is wrong"], "files": others}
    (question,), _ = asked(REQUEST, FILES, [ROUNDED], **context)
    for part in (REQUEST, "The discount is wrong", "Keep prices in cents", '{"findings": []}'):
        assert part in question
    assert f"-b2     return {ROUNDED[0]}\n+a2     return {ROUNDED[1]}\n a3 \n" in question
    assert asked(REQUEST, FILES, [ROUNDED], **context)[0] == [question]


def test_of_long_rules_only_the_binding_lines_are_sent():
    rules = "The shop has a long history.\n" * 200 + "Never round prices.\n"
    (question,), _ = asked(REQUEST, FILES | {"CLAUDE.md": rules}, [ROUNDED])
    assert "Never round prices." in question
    assert "long history" not in question


@pytest.mark.parametrize("request_", ["Summarise minutes.md", "Summarise the meeting"])
def test_a_summary_comes_with_its_source(request_):
    others = Disk({"minutes.md": "The budget for 2031 is 4,200 euros.\n", "menu.md": "Soup\n"})
    summary = [("summary.md", None, "Budget for 2031: 4,200 euros.\n")]
    (question,), _ = asked(request_, {}, summary, files=others)
    assert " b1 The budget for 2031 is 4,200 euros." in question
    assert "Soup" not in question


def test_secrets_and_excluded_files_are_not_sent():
    before = FILES | {".env": "MODE=quiet\n", "private/plan.md": "Buy the rival.\n"}
    edits = [
        (ROUNDED[0], f"charge({ROUNDED[1]}, '{TOKEN}')"),
        (".env", "quiet", "loud"),
        ("private/plan.md", "Buy", "Sell"),
    ]
    settings = {"reviewer": {"exclude": ["private/"]}}
    (question,), outcome = asked(f"{REQUEST}, with {TOKEN}", before, edits, settings=settings)
    assert not any(word in question for word in (TOKEN, "loud", "rival", "private"))
    assert outcome.unchecked == {
        ".env": "not reviewed: it holds secrets",
        "private/plan.md": "not reviewed: the settings exclude it",
    }
    assert {span["path"] for f in outcome.findings for span in f["spans"]} >= {"private/plan.md"}


@pytest.mark.parametrize(
    "settings",
    ["[reviewer]\nenabled = false", "[reviewer]\nexclude = 'pricing.py'", "[reviewer\n"],
)
def test_nothing_is_sent_if_the_workspace_says_no_or_is_unclear(settings):
    questions, outcome = asked(REQUEST, FILES | {".undrift.toml": settings}, [ROUNDED])
    assert questions == []
    assert outcome.unchecked["pricing.py"].startswith("not reviewed")


@pytest.mark.parametrize(
    ("request_", "edit"),
    [
        ("Rename tax to sales_tax", ("def tax", "def sales_tax")),
        ("Change the base of shipping_cost from 4.50 to 5.40", ("4.50", "5.40")),
        (REQUEST, ("tax", "tax")),
    ],
)
def test_nothing_is_asked_when_the_rules_have_proved_everything(request_, edit):
    questions, outcome = asked(request_, FILES, [edit])
    assert (questions, outcome.findings, outcome.unchecked) == ([], [], {})


def test_a_large_turn_is_split_and_the_rest_is_listed():
    def essay(name, lines):
        return (
            name,
            None,
            "".join(f"Line {n} of {name}, {'and so on ' * 20}\n" for n in range(lines)),
        )

    files = [essay("a.txt", 150), essay("b.txt", 300), essay("c.txt", 900)]
    questions, outcome = asked("Write the essays", {}, files)
    assert len(questions) == 3
    assert all(len(question) < 55_000 for question in questions)
    assert "".join(questions).count("\n+a") == 450
    assert list(outcome.unchecked) == ["c.txt"]
    assert "budget" in outcome.unchecked["c.txt"]
