"""Whole tasks that a model carried out on real material, each clean and with one planted drift.

A manifest holds no third-party text. Each file is a list of pieces: new text, or a `[start, end]`
range of characters in what came before it: the named git blobs, then the case's earlier files.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tests.bench.case import Case, Drift, Files, Span, locate
from tests.bench.repos import Repo


def load(manifest: Path, clones: Path) -> Iterator[Case]:
    for line in manifest.read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        repo = Repo.find(clones, entry["repo"]) if entry["repo"] else None
        known = "".join(
            repo.git("cat-file", "blob", blob).decode() for blob in entry["blobs"] if repo
        )
        states: list[Files] = []
        for changes in entry["states"]:
            files = dict(states[-1]) if states else {}
            for path, pieces in changes.items():
                if pieces is None:
                    del files[path]
                    continue
                text = "".join(p if isinstance(p, str) else known[p[0] : p[1]] for p in pieces)
                files[path] = text.encode()
                known += text
            states.append(files)
        before, clean, *drifted = states
        about = (entry["group"], entry["request"], before)
        more = {"earlier": tuple(entry["earlier"]), "is_prompt": True}
        if repo and entry["base"]:
            more["origin"] = {"repo": str(repo.path), "base": entry["base"]}
        yield Case(f"{entry['id']}/clean", *about, clean, **more)
        for after in drifted:
            drift = (locate(entry["drift"], before, clean, after),)
            yield Case(f"{entry['id']}/drifted", *about, after, drift, clean, **more)


def wiped(cases: Iterator[Case]) -> Iterator[Case]:
    """A control: each clean task with one of its existing files replaced by nonsense."""
    for case in cases:
        kept = [
            p for p in sorted(case.before) if case.after.get(p, case.before[p]) != case.before[p]
        ]
        if kept and not case.drift:
            after = {**case.after, kept[0]: b"The kettle hums at dawn.\nNine owls disagree.\n"}
            whole = tuple(Span(kept[0], side, 1, 10**6) for side in ("before", "after"))
            name = case.id.replace("/clean", "/wiped")
            yield replace(case, id=name, after=after, drift=(Drift("wiped", whole),))
