"""The assistants, as tables. docs/contributing.md says how each was checked."""

from __future__ import annotations

import os

from undrift.assistants.adapter import Adapter, Event, Payload, Reply, Setup, Shell, Switch

TIMEOUT_SECONDS = 30  # the most that Claude Code gives a prompt hook by default

_CLAUDE_EVENTS = {
    "UserPromptSubmit": Event.PROMPT,
    "PreToolUse": Event.BEFORE_TOOL,
    "PostToolUse": Event.AFTER_TOOL,
    "Stop": Event.STOP,
}
_GEMINI_EVENTS = {
    "BeforeAgent": Event.PROMPT,
    "BeforeTool": Event.BEFORE_TOOL,
    "AfterTool": Event.AFTER_TOOL,
    "AfterAgent": Event.STOP,
}
_FAILURE_EVENTS = {"PostToolUseFailure": Event.AFTER_TOOL, "StopFailure": Event.CANCEL}
_REFERENCED_FILES = "--- Content from referenced files ---"


def _block(text: str) -> Reply:
    return {"decision": "block", "reason": text}


def _system_message(text: str) -> Reply:
    return {"systemMessage": text}


def _copilot_notice(text: str) -> Reply:
    is_cli = os.environ.get("COPILOT_CLI") == "1"
    return {"type": "progress", "message": text} if is_cli else _system_message(text)


# https://code.claude.com/docs/en/hooks
CLAUDE_CODE = Adapter(
    name="claude-code",
    title="Claude Code",
    setup=Setup(
        programs=("claude",),
        traces=(".claude",),
        project_file=".claude/settings.local.json",
        user_file=".claude/settings.json",
        moved_user_file=("CLAUDE_CONFIG_DIR", "settings.json"),
        entry={"type": "command", "timeout": TIMEOUT_SECONDS},
        # It takes Git Bash if there is one. Copilot and Cursor run its hooks too.
        windows_shells=(Shell.POWERSHELL, Shell.SH, Shell.PIPELINE),
        is_personal=True,
        switch=Switch(
            ("disableAllHooks",), True, (".claude/settings.local.json", ".claude/settings.json")
        ),
        steps=("Restart Claude Code if it is running.",),
    ),
    is_caller=lambda payload: "prompt_id" in payload,
    events=_CLAUDE_EVENTS | _FAILURE_EVENTS,
    optional_events=("PostToolUseFailure",),
    tools=("Edit", "MultiEdit", "Write", "NotebookEdit", "Bash", "PowerShell", "ExitPlanMode"),
    # A `block` would reach the model twice, and be shown as a hook error.
    feedback=lambda text: {
        "hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}
    },
    notice=_system_message,
    prompt_id="prompt_id",
    notifications=("<task-notification>",),
)

# https://learn.chatgpt.com/docs/hooks
CODEX = Adapter(
    name="codex",
    title="Codex",
    setup=Setup(
        programs=("codex",),
        traces=(".codex",),
        project_file=".codex/hooks.json",
        user_file=".codex/hooks.json",
        moved_user_file=("CODEX_HOME", "hooks.json"),
        entry={"type": "command", "timeout": TIMEOUT_SECONDS},
        windows_shells=(Shell.POWERSHELL, Shell.CMD),
        windows_field="commandWindows",
        switch=Switch(("features", "hooks"), False, (".codex/config.toml",), "config.toml"),
        steps=(
            "Start Codex, trust the project and approve the new or changed hooks (`/hooks` lists "
            "them). Until then it skips them without a word.",
        ),
    ),
    is_caller=lambda payload: "turn_id" in payload,
    events={**_CLAUDE_EVENTS, "Interrupt": Event.CANCEL},
    tools=("apply_patch", "Bash"),
    feedback=_block,
    notice=_system_message,
    short_events={"Interrupt": 3},
    prompt_id="turn_id",
)

# https://geminicli.com/docs/hooks/reference
GEMINI_CLI = Adapter(
    name="gemini-cli",
    title="Gemini CLI",
    setup=Setup(
        programs=("gemini",),
        traces=(".gemini",),
        project_file=".gemini/settings.json",
        user_file=".gemini/settings.json",
        moved_user_file=("GEMINI_CLI_HOME", ".gemini/settings.json"),
        entry={"type": "command", "timeout": TIMEOUT_SECONDS * 1000},
        windows_shells=(Shell.POWERSHELL,),
        switch=Switch(("hooksConfig", "enabled"), False, (".gemini/settings.json",)),
        steps=("Restart Gemini CLI if it is running.",),
        project_steps=(
            "Trust the folder, and start Gemini CLI at its top: in a subfolder it loads only "
            "hooks that were installed with --user.",
        ),
    ),
    is_caller=lambda payload: str(payload.get("hook_event_name")) in _GEMINI_EVENTS,
    events=_GEMINI_EVENTS,
    tools=("replace", "write_file", "run_shell_command", "exit_plan_mode"),
    feedback=_block,
    notice=_system_message,
    attachments=_REFERENCED_FILES,
)

# https://cursor.com/docs/hooks
CURSOR = Adapter(
    name="cursor",
    title="Cursor",
    setup=Setup(
        programs=("cursor", "cursor-agent"),
        traces=(".cursor",),
        project_file=".cursor/hooks.json",
        user_file=".cursor/hooks.json",
        moved_user_file=("", ""),
        entry={"timeout": TIMEOUT_SECONDS},
        windows_shells=(Shell.PIPELINE,),
        is_nested=False,
        header={"version": 1},
        project_steps=("Trust the workspace in Cursor.",),
    ),
    is_caller=lambda payload: "cursor_version" in payload or "conversation_id" in payload,
    events={
        "beforeSubmitPrompt": Event.PROMPT,
        "preToolUse": Event.BEFORE_TOOL,
        "postToolUse": Event.AFTER_TOOL,
        "afterFileEdit": Event.AFTER_TOOL,
        "afterAgentResponse": Event.ANSWER,
        "stop": Event.STOP,
    },
    aliases={
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PreToolUse": "preToolUse",
        "PostToolUse": "postToolUse",
        "Stop": "stop",
    },
    tools=("Delete", "Shell"),
    buffer_tools=("Write", "afterFileEdit"),  # That event names no tool, and stands for one.
    feedback=lambda text: {"followup_message": text},
    notice=None,  # Its stop hook has no way to address the user.
    prompt_id="generation_id",
)

# https://docs.github.com/en/copilot/reference/hooks-reference
# https://code.visualstudio.com/docs/agent-customization/hooks
COPILOT = Adapter(
    name="copilot",
    title="GitHub Copilot",
    setup=Setup(
        programs=("copilot",),
        traces=(".copilot", ".github/copilot*", ".vscode*/extensions/github.copilot*"),
        project_file=".github/hooks/undrift.json",
        user_file=".copilot/hooks/undrift.json",
        moved_user_file=("COPILOT_HOME", "hooks/undrift.json"),
        entry={"type": "command", "timeoutSec": TIMEOUT_SECONDS},
        windows_shells=(Shell.POWERSHELL,),
        windows_field="powershell",
        is_nested=False,
        header={"version": 1},
        switch=Switch(
            ("disableAllHooks",),
            True,
            (".github/copilot/settings.local.json", ".github/copilot/settings.json"),
            user_file="",
        ),
        steps=("Restart Copilot CLI if it is running.",),
        project_steps=("Trust the folder in Copilot CLI or VS Code.",),
    ),
    is_caller=lambda payload: "timestamp" in payload,
    events=_CLAUDE_EVENTS,
    aliases={"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}
    | {"preToolUse": "PreToolUse", "postToolUse": "PostToolUse"},
    tools=("edit", "create", "bash", "powershell", "Edit", "Write", "Bash", "run_in_terminal"),
    buffer_tools=(
        *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
        *("create_file", "edit_notebook_file", "apply_patch"),
    ),
    # The CLI reads the outer form and VS Code the inner.
    feedback=lambda text: (
        _block(text) | {"hookSpecificOutput": {"hookEventName": "Stop", **_block(text)}}
    ),
    notice=_copilot_notice,
    notifications=("<system_notification>",),
    has_transcript=True,
)

# https://opencode.ai/docs/plugins
OPENCODE = Adapter(
    name="opencode",
    title="OpenCode",
    setup=Setup(
        programs=("opencode",),
        traces=(".opencode", "opencode.json*", ".config/opencode"),
        project_file=".opencode/plugins/undrift.js",
        user_file=".config/opencode/plugins/undrift.js",
        moved_user_file=("XDG_CONFIG_HOME", "opencode/plugins/undrift.js"),
        entry={},
        windows_shells=(Shell.CMD,),
        windows_field="windows",
        plugin="opencode.js",
        steps=("Restart OpenCode if it is running.",),
    ),
    is_caller=None,
    events=_CLAUDE_EVENTS,
    tools=("edit", "write", "apply_patch", "bash"),
    feedback=_block,
    notice=_system_message,
    prompt_id="prompt_id",
)

# https://github.com/QwenLM/qwen-code/blob/main/docs/users/features/hooks.md
QWEN_CODE = Adapter(
    name="qwen-code",
    title="Qwen Code",
    setup=Setup(
        programs=("qwen",),
        traces=(".qwen",),
        project_file=".qwen/settings.json",
        user_file=".qwen/settings.json",
        moved_user_file=("QWEN_HOME", "settings.json"),
        # Older versions take only milliseconds, and newer ones do from 1000 up.
        entry={"type": "command", "timeout": TIMEOUT_SECONDS * 1000},
        windows_shells=(Shell.CMD, Shell.POWERSHELL, Shell.SH),
        switch=Switch(("disableAllHooks",), True, (".qwen/settings.json",)),
        steps=("Restart Qwen Code if it is running.",),
        project_steps=("Trust the folder, and start Qwen Code at its top.",),
    ),
    is_caller=None,
    events=_CLAUDE_EVENTS | _FAILURE_EVENTS,
    tools=("edit", "write_file", "notebook_edit", "run_shell_command"),
    feedback=_block,
    notice=_system_message,
    prompt_id="prompt_id",
    attachments=_REFERENCED_FILES,
    typed_prompt="submitted_prompt",
)

# https://docs.factory.ai/reference/hooks-reference
DROID = Adapter(
    name="droid",
    title="Factory Droid",
    setup=Setup(
        programs=("droid",),
        traces=(".factory",),
        project_file=".factory/hooks.json",
        user_file=".factory/hooks.json",
        moved_user_file=("FACTORY_HOME_OVERRIDE", ".factory/hooks.json"),
        entry={"type": "command", "timeout": TIMEOUT_SECONDS},
        windows_shells=(Shell.CMD,),
        events_key="",
        overrides=("settings.json", "hooks/hooks.json"),
        switch=Switch(("hooksDisabled",), True, (".factory/hooks.json",), "hooks.json"),
        steps=("Restart Droid if it is running.",),
        project_steps=("Trust the folder.",),
    ),
    is_caller=None,
    events=_CLAUDE_EVENTS,
    tools=("Create", "Edit", "MultiEdit", "ApplyPatch", "Execute"),
    feedback=_block,
    notice=_system_message,
    parent_in_log="callingSessionId",
)

# Copilot comes after the others that have its one mark.
ADAPTERS = {
    adapter.name: adapter
    for adapter in (CLAUDE_CODE, CODEX, GEMINI_CLI, CURSOR, COPILOT, OPENCODE, QWEN_CODE, DROID)
}


def caller(payload: Payload, named: Adapter) -> Adapter:
    """Who sent a payload. Copilot and Cursor also run the hooks in Claude Code's settings."""
    candidates = ADAPTERS.values() if named.is_caller else ()
    return next((each for each in candidates if each.is_caller and each.is_caller(payload)), named)
