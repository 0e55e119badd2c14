"""Small written scenarios. Each gives a clean case and, where it has drift, a drifted one."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tests.bench.case import Case, Files, locate


def load(path: Path) -> Iterator[Case]:
    for entry in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
        before = {name: text.encode() for name, text in entry["files"].items()}
        wanted = _apply(before, entry.get("asked", []))
        about = (entry["group"], entry["request"], before)
        yield Case(f"{entry['id']}/clean", *about, wanted, is_prompt=True)
        if edits := entry.get("drift"):
            after = _apply(wanted, edits)
            drift = tuple(
                locate(edit["kind"], before, _apply(wanted, edits[:n] + edits[n + 1 :]), after)
                for n, edit in enumerate(edits)
            )
            yield Case(f"{entry['id']}/drifted", *about, after, drift, wanted, is_prompt=True)


def _apply(files: Files, edits: Iterable[dict[str, Any]]) -> Files:
    files = dict(files)
    for edit in edits:
        path = edit["path"]
        if edit.get("delete"):
            del files[path]
        elif "old" not in edit:
            files[path] = edit["new"].encode()
        else:
            old = edit["old"].encode()
            found = files[path].count(old)
            if found == 0 or (found > 1 and not edit.get("all")):
                raise ValueError(f"{path}: {old!r} occurs {found} times")
            files[path] = files[path].replace(old, edit["new"].encode())
    return files
