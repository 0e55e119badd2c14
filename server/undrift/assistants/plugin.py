"""undrift's hooks as the text of a plugin, for an assistant that runs no commands itself.

It offers what `settings` does for a file of settings.
"""

from __future__ import annotations

import json
import re
from importlib import resources

from undrift.assistants import commands
from undrift.assistants.adapter import Adapter
from undrift.assistants.settings import EMPTY, Hook

_HOOK = re.compile(r"^const HOOK = (\{.*\});\r?$", re.MULTILINE)


def hooks_in(text: str, adapter: Adapter) -> list[Hook]:
    found = _HOOK.search(text)
    fields = json.loads(found[1]) if found else {}
    is_ours = commands.runs_hook(fields.get("command"), adapter)
    return [Hook(event, (), fields) for event in adapter.events] if is_ours else []


def with_hooks(text: str, adapter: Adapter, runs: commands.Runs) -> str:
    if text != EMPTY and not hooks_in(text, adapter):
        raise ValueError("it is someone else's plugin")
    source = resources.files(__package__).joinpath(adapter.setup.plugin).read_text("utf-8")
    line = f"const HOOK = {json.dumps({**runs, 'tools': adapter.tools})};"
    return _HOOK.sub(lambda _: line, source)


def without_hooks(text: str, adapter: Adapter) -> str:
    return EMPTY if hooks_in(text, adapter) else text


def preview(adapter: Adapter, runs: commands.Runs) -> str:
    return with_hooks(EMPTY, adapter, runs)
