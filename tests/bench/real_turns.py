"""Real agent turns with the person's real prompt, replayed from public Claude Code transcripts.

An entry names a transcript's git blob, and its numbers are 0-based lines of that blob. Most turns
are unlabelled and count as clean, though about one in twenty holds some drift.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from tests.bench.case import Case, Drift, Files, Span
from tests.bench.repos import Repo

Json = dict[str, Any]


def load(manifest: Path, clones: Path) -> Iterator[Case]:
    for line in manifest.read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        repo = Repo.find(clones, entry["repo"])
        rows = _rows(repo, entry["object"])
        earlier = [_words(rows[n]) for n in entry["earlier"]]
        reply = "".join(f"\n\n{_words(rows[n])}" for n in entry["reply"])
        if earlier:  # hooks also see the message that the prompt answers
            earlier[-1] += reply
        yield Case(
            entry["id"],
            entry["group"],
            _words(rows[entry["prompt"]]),
            *_files(entry, repo, rows),
            drift=tuple(
                Drift(x["kind"], tuple(Span(*s) for s in x["spans"])) for x in entry["drift"]
            ),
            excused=tuple(Span(*s) for s in entry["borderline"]),
            earlier=tuple(earlier),
            reply=reply,
            is_prompt=True,
        )


@lru_cache(maxsize=1)
def _rows(repo: Repo, blob: str) -> list[bytes]:
    return repo.git("cat-file", "blob", blob).split(b"\n")


def _files(entry: Json, repo: Repo, rows: list[bytes]) -> tuple[Files, Files]:
    before: Files = {}
    after: Files = {}
    for path, numbers in entry["edits"].items():
        results = [json.loads(rows[n])["toolUseResult"] for n in numbers]
        text = results[0].get("originalFile", results[0].get("originalFileContents"))
        if path in entry["bases"]:  # a transcript leaves out long files
            text = repo.git("cat-file", "blob", entry["bases"][path]).decode()
        if text is not None:
            before[path] = text.encode()
        for result in results:
            text = _replay(text or "", result)
        after[path] = text.encode()
    return before, after


def _words(row: bytes) -> str:
    """What the person or the assistant wrote, or the plan that it put up for approval."""
    content = json.loads(row)["message"]["content"]
    if isinstance(content, str):
        return content
    texts = [block.get("text") or block.get("input", {}).get("plan") or "" for block in content]
    return "\n".join(t for t in texts if t and not t.startswith(("<ide_", "<system-reminder>")))


def _replay(text: str, result: Json) -> str:
    """The file after one successful Write or Edit call."""
    if "content" in result:
        return str(result["content"])
    old, new = result["oldString"], result["newString"]
    if not new and not old.endswith("\n") and old + "\n" in text:
        old += "\n"  # Claude Code takes the line break along with deleted text
    return text.replace(old, new, -1 if result.get("replaceAll") else 1)
