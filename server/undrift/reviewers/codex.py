"""Codex, with the user's login. https://learn.chatgpt.com/docs/non-interactive-mode"""

from __future__ import annotations

import json
import os
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice
from undrift.workspace.errors import ReviewerError

_LOGIN = "Run `codex login`."
_COMMAND = ("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only")
# There is no one switch for all tools. Some come with features, and some with the model.
_FEATURES = """hooks shell_tool unified_exec apps plugins multi_agent goals view_image sleep_tool
    image_generation browser_use computer_use tool_suggest memories shell_snapshot
    unbounded_connection_retries""".split()
_MODEL_WITHOUT_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_SETTINGS = (
    *("web_search=disabled", "notify=[]", "project_doc_max_bytes=0"),
    *(
        "skills.include_instructions=false",
        "tools.experimental_request_user_input.enabled=false",
        f"instructions={programs.ROLE}",
    ),
)


def ask(question: str, choice: Choice) -> str:
    with tempfile.TemporaryDirectory() as folder:
        catalog = Path(folder, "models.json")
        catalog.write_text(_models_without_tools(choice))
        settings = [
            *_SETTINGS,
            f"model_catalog_json={catalog}",
            # Unlike `--disable`, this lets a version lack a feature.
            *(f"features.{name}=false" for name in _FEATURES),
            *(f"mcp_servers.{name}.enabled=false" for name in _mcp_servers()),
        ]
        flags = [f"--config={setting}" for setting in settings]
        command = [*_COMMAND, *flags, *programs.model_flag(choice), "-"]
        return programs.run(command, question, choice, _LOGIN)


def _models_without_tools(choice: Choice) -> str:
    listed = programs.run(["codex", "debug", "models"], "", choice, _LOGIN)
    try:
        models = [model | _MODEL_WITHOUT_TOOLS for model in json.loads(listed)["models"]]
    except (ValueError, LookupError, TypeError) as error:
        raise ReviewerError("its tools cannot be switched off", "Update Codex.") from error
    return json.dumps({"models": models})


def _mcp_servers() -> list[str]:
    """Ignoring the user's configuration would stop these too, but lose their model provider."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    with suppress(OSError, ValueError):
        return list(tomllib.loads((home / "config.toml").read_text("utf-8")).get("mcp_servers", ()))
    return []
