"""What comes back from the stop hook."""

import pytest

from tests.assistants.playing import (
    CLAUDE,
    COPILOT,
    CURSOR,
    DIALECTS,
    Player,
    by_folder,
    turns,
)
from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST


def context_of(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def drift(player):
    player.prompt(REQUEST)
    player.project.edit(FIX, DRIFT)


@pytest.mark.parametrize("dialect", DIALECTS, ids=by_folder)
def test_by_default_the_user_gets_one_line_and_the_assistant_nothing(repository, dialect):
    player = Player(repository, dialect)
    drift(player)
    reply = player.stop()
    assert turns(repository, code=1) == [(REQUEST, False)]
    assert player.stop() is None
    if dialect == CURSOR:
        assert reply is None
    else:
        ((key, line),) = reply.items()
        assert key == "systemMessage"
        assert line.startswith("undrift: 1 unrequested: pricing.py:6")
        assert "\n" not in line


def test_copilots_cli_gets_the_line_as_progress(repository, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    copilot = Player(repository, COPILOT)
    drift(copilot)
    reply = copilot.stop()
    assert reply["type"] == "progress"
    assert "5.40" in reply["message"]


@pytest.mark.parametrize("dialect", DIALECTS, ids=by_folder)
def test_feedback_comes_once_in_the_assistants_own_format(repository, dialect):
    player = Player(repository, dialect, "--feedback")
    drift(player)
    reply = player.stop()
    text = reply.get("reason") or reply.get("followup_message") or context_of(reply)
    block = {"decision": "block", "reason": text}
    assert reply == {
        "claude-code": {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}},
        "cursor": {"followup_message": text},
        "copilot": {**block, "hookSpecificOutput": {"hookEventName": "Stop", **block}},
    }.get(dialect.assistant, block)
    assert "was: base = 4.50" in text

    player.prompt(text)
    assert set(player.stop() or ()) <= {"systemMessage"}
    assert turns(repository, code=1) == [(REQUEST, False)]


def test_an_assistant_that_undoes_its_drift_ends_in_silence(repository):
    claude = Player(repository, CLAUDE, "--feedback")
    drift(claude)
    assert "5.40" in context_of(claude.stop())
    repository.edit(DRIFT[::-1])
    assert claude.fire("Stop.continued") is None
    assert turns(repository) == [(REQUEST, False)]


def test_a_cancelled_turn_is_not_sent_back_to_work(repository):
    cursor = Player(repository, CURSOR, "--feedback")
    drift(cursor)
    assert cursor.stop(status="aborted") is None


@pytest.mark.parametrize(("dialect", "key"), [(COPILOT, "reason"), (CURSOR, "followup_message")])
def test_an_assistant_that_also_runs_claudes_hooks(repository, dialect, key):
    own = Player(repository, dialect)
    borrowed = Player(repository, dialect, "--feedback", hook="claude-code")
    borrowed.prompt(REQUEST)
    drift(own)
    own.stop()
    assert "5.40" in borrowed.stop()[key]
    assert [request for request, _ in turns(repository, code=1)] == [REQUEST]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env", "SHOP={}\n"),
        ("settings.py", 'DB_PASSWORD = "{}"\n'),
        ("urls.py", 'DATABASE = "postgres://shop:{}@localhost/shop"\n'),
        ("client.py", 'HEADER = "k_{}4eC39HqLyjWDarjtT1zdp"\n'),
    ],
)
def test_secrets_are_masked(repository, path, text):
    repository.write(path, text.format("opensesame"))
    claude = Player(repository, CLAUDE, "--feedback")
    claude.prompt(REQUEST)
    repository.edit(FIX)
    repository.write(path, text.format("swordfish"))
    for reply in (context_of(claude.stop()), claude.fire("Stop.continued")["systemMessage"]):
        assert path in reply
        assert "sesame" not in reply
        assert "swordfish" not in reply


def test_a_review_is_suggested_once_and_only_where_the_user_sees_it(repository):
    def gut(player, prompt_id):
        repository.write("pricing.py", PRICING)
        player.prompt(REQUEST, prompt_id=prompt_id)
        repository.write("pricing.py", FIXED[: FIXED.index("\n\n")] + f"\n# {prompt_id}\n")
        return player.stop()

    assert gut(Player(repository, CURSOR), "one") is None
    assert "Review it" in gut(Player(repository, CLAUDE), "two")["systemMessage"]
    assert "Review it" not in gut(Player(repository, CLAUDE), "three")["systemMessage"]
