"""The real CLIs as reviewers, against a scripted model.

UNDRIFT_ASSISTANTS=all python3 tests/run.py tests/assistants/real/test_real_reviewers.py
"""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from tests.assistants.real import offline
from tests.assistants.real.recipes import RECIPES
from tests.packaging import needs
from tests.reviewer.answers import REASON, ROUNDED, UNROUND, take_turn
from tests.workspace.project import PRICING, REQUEST
from undrift.reviewers.catalog import REVIEWERS

# None is its CLI's default, or the model in its recipe.
MODELS = {
    "claude-code": "claude-haiku-4-5",
    "codex": "gpt-6-astra",
    "gemini-cli": "gemini-3.1-pro-preview",
    "copilot": "gpt-4.1",
}
EXPIRED = {"error": {"type": "authentication_error", "code": 401, "message": "token has expired"}}

pytestmark = pytest.mark.parametrize("user", MODELS, indirect=True)


@pytest.fixture
def run(user, tmp_path_factory):
    """Runs a command in the namespace, where the private install is the one assistant on PATH."""
    folder = tmp_path_factory.mktemp("bin")
    launcher = folder / REVIEWERS[user.name].program
    # This stands for a saved login. Copilot keeps its provider's variables from hooks.
    login = shlex.join(f"{name}={value}" for name, value in user.recipe.variables.items())
    launcher.write_text(f'#!/bin/sh\nexport {login}\nexec {shlex.join(user.command)} "$@"\n')
    launcher.chmod(0o755)
    for name in ("git", "node", "sh", "bash", "cat"):
        (folder / name).symlink_to(needs.program(name))
    path = f"{user.installation / 'bin'}:{folder}"

    def run(command, review, script=()):
        environment = {**user.environment, **user.recipe.variables, "PATH": path}
        try:
            return offline.run(command, script, user.project.root, environment, review)
        except offline.NotIsolatedError as error:
            needs.missing(str(error))

    return run


def review_command(name):
    return ["python", "-P", "-m", "undrift", "review", "--with", name, "--model", MODELS[name]]


def test_it_answers_with_the_chosen_model_no_tools_no_turn_and_no_session(run, user, isolated_home):
    project = user.project
    user.undrift("install", user.name, "--user")
    (isolated_home / "diary.txt").write_text("Dear diary")
    take_turn(project, ROUNDED, ("def tax", f"# See @{isolated_home}/diary.txt\ndef tax"))

    done = run(review_command(user.name), {"text": UNROUND})

    assert (done.code, REASON in done.output) == (1, True), done.output
    (request,) = done.reviews
    sent = json.dumps(request)
    assert MODELS[user.name] in request.get("model", request["path"])
    assert request.get("tools") in (None, [], [{"functionDeclarations": []}])
    assert "additional_tools" not in sent
    assert "Dear diary" not in sent
    assert len(project.check(code=1)["turns"]) == 1
    assert len(list((isolated_home / "state/workspaces").iterdir())) == 1, "a hook ran"
    shutil.rmtree(isolated_home / "state")
    own = (file for file in Path(isolated_home).glob(".[cg]*/**/*") if file.is_file())
    keeping = {file.name for file in own if REQUEST.encode() in file.read_bytes()}
    # Copilot's search index is the one trace that cannot be avoided.
    assert all(name.startswith("session-store.db") for name in keeping)


def test_an_expired_login_is_named(run, user):
    take_turn(user.project)
    done = run(review_command(user.name), {"status": 401, "text": json.dumps(EXPIRED)})
    assert (done.code, "the login has expired" in done.output) == (2, True), done.output


def test_an_assistant_gets_feedback_from_itself_as_the_reviewer(run, user):
    user.undrift("install", user.name, "--feedback")
    user.undrift("reviewer", "on", user.name, "--model", MODELS[user.name], "--yes")
    recipe = RECIPES[user.name](
        user.project.root / "pricing.py", PRICING, PRICING.replace(*ROUNDED)
    )

    done = run([*user.command, *recipe.arguments, REQUEST], {"text": UNROUND}, recipe.script)

    assert done.code == 0, done.output
    assert len(done.reviews) == 1, user.undrift("check", codes=(0, 1))
    assert REASON in json.dumps(done.requests[-1])
