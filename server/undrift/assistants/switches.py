"""Finds the setting that keeps an assistant from running any hook."""

from __future__ import annotations

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from undrift.assistants import install, json_text
from undrift.assistants.adapter import Adapter


def switched_off_by(adapter: Adapter, hooks_file: Path, root: Path) -> str | None:
    """The setting and its file. The first file that has the setting decides."""
    if (switch := adapter.setup.switch) is None:
        return None
    files = [root / name for name in switch.project_files]
    if switch.user_file:
        files.append(install.settings_file(adapter, None).with_name(switch.user_file))
    for file in files if hooks_file in files else [hooks_file, *files]:
        value = _settings(file)
        for key in switch.keys:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, bool):
            return f"`{'.'.join(switch.keys)}` in {file}" if value is switch.off else None
    return None


def _settings(file: Path) -> Any:
    with suppress(OSError, ValueError):  # The assistant cannot read it either.
        text = install.read(file) or ""
        return tomllib.loads(text) if file.suffix == ".toml" else json_text.read(text)
    return None
