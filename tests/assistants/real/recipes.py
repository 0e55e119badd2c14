"""How to point each CLI at the scripted model, and the tool calls with which it rewrites a file."""

import json
from dataclasses import dataclass, field

from tests.assistants.real.model import URL

KEY = "made-up"


@dataclass(frozen=True)
class Recipe:
    arguments: list  # the prompt follows them
    variables: dict
    script: list
    home_files: dict = field(default_factory=dict)
    waits_for_feedback: bool = True
    driver: str = ""  # a script in this folder that runs the CLI


def claude_code(file, old, new):
    quiet = ["TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING"]
    return Recipe(
        ["--permission-mode", "acceptEdits", "-p"],
        {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": f"sk-ant-{KEY}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **{f"DISABLE_{name}": "1" for name in quiet},
        },
        [
            _call("Read", file_path=str(file)),
            _call("Edit", file_path=str(file), old_string=old, new_string=new),
        ],
    )


def codex(file, old, new):
    config = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{plugins = false, apps = false}}
[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects.{json.dumps(str(file.parent))}]
trust_level = "trusted"
"""
    lines = [sign + line for sign, text in [("-", old), ("+", new)] for line in text.splitlines()]
    patch = ["*** Begin Patch", f"*** Update File: {file.name}", "@@", *lines, "*** End Patch", ""]
    return Recipe(
        # A user approves the hooks in the terminal UI, which `exec` does not have.
        ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
        {"SCRIPTED_KEY": KEY},
        [{"tool": "apply_patch", "arguments": "\n".join(patch)}],
        {".codex/config.toml": config},
    )


def gemini_cli(file, old, new):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    return Recipe(
        ["--model", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p"],
        {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
        [_call("replace", file_path=file.name, instruction="Fix", old_string=old, new_string=new)],
        {".gemini/settings.json": json.dumps(settings)},
    )


def copilot(file, old, new):
    return Recipe(
        ["--allow-all-tools", "-p"],
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # trusts the folder, without which its hooks are skipped
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        },
        [_call("edit", path=str(file), old_str=old, new_str=new)],
    )


def opencode(file, old, new):
    options = {"baseURL": f"{URL}/v1", "apiKey": KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": options}
    settings = {"model": "scripted/m", "share": "disabled", "provider": {"scripted": provider}}
    quiet = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
    return Recipe(
        ["run"],
        {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in quiet}},
        [_call("edit", filePath=str(file), oldString=old, newString=new)],
        {".config/opencode/opencode.json": json.dumps(settings)},
        waits_for_feedback=False,
    )


def qwen_code(file, old, new):
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "memory": {"enableManagedAutoMemory": False},  # It would ask the model after each turn.
    }
    return Recipe(
        ["--approval-mode", "auto-edit", "-p"],
        {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "scripted"},
        [
            _call("read_file", file_path=str(file)),
            _call("edit", file_path=str(file), old_string=old, new_string=new),
        ],
        {".qwen/settings.json": json.dumps(settings)},
    )


def droid(file, old, new):
    model = {"model": "scripted", "displayName": "scripted", "baseUrl": f"{URL}/v1", "apiKey": KEY}
    settings = {"customModels": [{**model, "provider": "generic-chat-completion-api"}]}
    return Recipe(
        ["exec"],
        {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"},
        [
            _call("Read", file_path=str(file)),
            _call("Edit", file_path=str(file), old_str=old, new_str=new),
        ],
        {".factory/settings.json": json.dumps(settings)},
        driver="droid_session.py",
    )


def _call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


RECIPES = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "copilot": copilot,
    "opencode": opencode,
    "qwen-code": qwen_code,
    "droid": droid,
}
