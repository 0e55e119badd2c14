"""Plays an assistant's payloads to the hook command."""

import json
from pathlib import Path
from typing import NamedTuple

PAYLOADS = Path(__file__).parent / "payloads"

# Cursor and VS Code were not run, so these follow their vendors' docs.
_CURSOR = {"conversation_id": "c", "generation_id": "g", "cursor_version": "2", "cwd": ""}
_VS_CODE = {"session_id": "s", "timestamp": "2026-12-25T08:57:45.398Z"}
DOCUMENTED = {
    "cursor": {
        name: {**_CURSOR, "workspace_roots": ["/home/user/project"], "hook_event_name": name}
        for name in ("beforeSubmitPrompt", "afterFileEdit", "afterAgentResponse", "stop")
    },
    "vs-code": {
        name: {**_VS_CODE, "cwd": "/home/user/project", "hook_event_name": name}
        for name in ("UserPromptSubmit", "PostToolUse", "Stop")
    },
}


class Dialect(NamedTuple):
    folder: str
    assistant: str
    prompt: str = "UserPromptSubmit"
    after_tool: str = "PostToolUse"
    stop: str = "Stop"


CLAUDE = Dialect("claude-code", "claude-code")
CODEX = Dialect("codex", "codex")
GEMINI = Dialect("gemini-cli", "gemini-cli", "BeforeAgent", "AfterTool", "AfterAgent")
COPILOT = Dialect("copilot-cli-pascal", "copilot")
COPILOT_CAMEL = Dialect("copilot-cli", "copilot", "userPromptSubmitted", "postToolUse", "agentStop")
VS_CODE = Dialect("vs-code", "copilot")
CURSOR = Dialect("cursor", "cursor", "beforeSubmitPrompt", "afterFileEdit", "stop")
OPENCODE = Dialect("opencode", "opencode")
QWEN = Dialect("qwen-code", "qwen-code")
DROID = Dialect("droid", "droid")
RECORDED = [CLAUDE, CODEX, GEMINI, COPILOT, COPILOT_CAMEL, OPENCODE, QWEN, DROID]
DIALECTS = [*RECORDED, VS_CODE, CURSOR]


class Player:
    def __init__(self, project, dialect, *flags, hook=None):
        self.project, self.dialect = project, dialect
        self.arguments = ["hook", hook or dialect.assistant, *flags]

    def payload(self, name, **fields):
        if self.dialect.folder in DOCUMENTED:
            text = json.dumps(DOCUMENTED[self.dialect.folder][name])
        else:
            text = (PAYLOADS / self.dialect.folder / f"{name}.json").read_text()
        payload = json.loads(text.replace("/home/user/project", self.project.root.as_posix()))
        # The recordings come from several runs, and are played as one conversation.
        parents = payload.keys() & {"parent_agent_id", "parentAgentId"}
        payload |= dict.fromkeys(parents or payload.keys() & {"session_id", "sessionId"}, "one")
        return json.dumps(payload | fields)

    def fire(self, name, **fields):
        """The hook's reply, or None."""
        payload = self.payload(name, **fields)
        done = self.project.undrift(*self.arguments, input=payload, folder="..")
        assert done.stderr == ""
        return json.loads(done.stdout) if done.stdout else None

    def prompt(self, text, **fields):
        assert self.fire(self.dialect.prompt, prompt=text, **fields) is None

    def stop(self, **fields):
        return self.fire(self.dialect.stop, **fields)


def turns(project, code=0):
    return [(turn["request"], turn["open"]) for turn in project.check(code=code)["turns"]]


def by_folder(dialect):
    return dialect.folder
