"""Claude Code: https://code.claude.com/docs/en/hooks"""

from __future__ import annotations

from undrift.assistants.adapter import Adapter, Event, Payload


def _has_running_subagent(payload: Payload) -> bool:
    # A background shell does not count: a development server would keep the turn open for good.
    return any(
        (task.get("type"), task.get("status")) == ("subagent", "running")
        for task in payload.get("background_tasks") or ()
    )


CLAUDE_CODE = Adapter(
    name="claude-code",
    title="Claude Code",
    project_settings=".claude/settings.local.json",
    user_settings=".claude/settings.json",
    home_variable="CLAUDE_CONFIG_DIR",
    events={"UserPromptSubmit": Event.PROMPT, "Stop": Event.STOP},
    timeout=30,
    prompt_id="prompt_id",
    notifications=("<task-notification>",),
    is_still_working=_has_running_subagent,
)
