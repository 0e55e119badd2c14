"""Plays a case to the installed command as Claude Code would, one process for each hook."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench import scoring

UNDRIFT = Path(sys.executable).with_name("undrift")
# Each earlier prompt costs two processes, and those further back hardly matter.
EARLIER_PROMPTS = 4


def answer(case):
    """The findings of the last turn. Nothing is reverted, so no case counts as repaired."""
    with tempfile.TemporaryDirectory() as folder:
        chat = Chat(Path(folder))
        chat.write(case.before)
        earlier = list(case.earlier[-EARLIER_PROMPTS:])
        for number, prompt in enumerate(earlier, 1):
            reply = case.reply if number == len(earlier) else ""
            chat.hook("UserPromptSubmit", prompt=prompt.removesuffix(reply).strip() or "Go on")
            chat.hook("Stop", stop_hook_active=False, last_assistant_message=reply)
        chat.hook("UserPromptSubmit", prompt=case.request)
        tool = {"tool_name": "Bash", "tool_input": {"command": "sh"}}
        chat.hook("PreToolUse", **tool)
        chat.write({**dict.fromkeys(case.before), **case.after})
        chat.hook("PostToolUse", **tool)
        chat.hook("Stop", stop_hook_active=False, last_assistant_message="Done.")
        findings = json.loads(chat.run("check", "--format", "json"))["findings"]
    return scoring.answer_from(findings, revert=lambda _: case.after)


class Chat:
    def __init__(self, folder):
        self.root, self.prompts = folder / "project", 0
        self.root.mkdir()
        home = {"HOME": str(folder), "UNDRIFT_STATE_DIR": str(folder / "state")}
        self.environment = {"PATH": os.defpath, **home}

    def write(self, files):
        """None deletes a file."""
        for name, data in files.items():
            path = self.root / name
            if not path.resolve().is_relative_to(self.root.resolve()):
                raise ValueError(f"{name} lies outside the project")
            path.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                path.unlink()
            else:
                path.write_bytes(data)

    def hook(self, event, **fields):
        self.prompts += event == "UserPromptSubmit"
        known = {"session_id": "bench", "prompt_id": f"p{self.prompts}", "cwd": str(self.root)}
        self.run(
            "hook", "claude-code", stdin=json.dumps({**known, "hook_event_name": event, **fields})
        )

    def run(self, *arguments, stdin=""):
        done = subprocess.run(
            [UNDRIFT, *arguments],
            input=stdin,
            cwd=self.root,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        if done.returncode > 1:
            raise RuntimeError(f"undrift {arguments[0]} failed: {done.stderr}")
        return done.stdout
