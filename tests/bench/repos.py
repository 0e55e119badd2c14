"""Read-only access to clones of public repositories."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.bench.case import Files


@dataclass(frozen=True)
class Repo:
    name: str
    path: Path

    @classmethod
    def find(cls, folder: Path, name: str) -> Repo:
        home = folder / name.replace("/", "+")
        if not home.is_dir():
            raise SystemExit(f"no clone of {name} at {home}")
        return cls(name, home / "repo" if (home / "repo").is_dir() else home)

    def git(self, *args: str) -> bytes:
        command = ["git", "-C", str(self.path), "-c", "core.quotepath=off", *args]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def files(self, revision: str, paths: Iterable[str]) -> Files:
        """The named files at a revision, leaving out those that it does not have."""
        present = self.git("ls-tree", "-z", "--name-only", revision, "--", *paths).decode()
        return {p: self.git("show", f"{revision}:{p}") for p in present.split("\0") if p}


@dataclass(frozen=True)
class OtherFiles:
    """The rest of a workspace at one commit, as `undrift.OtherFiles` asks for it."""

    clone: str
    commit: str

    def read(self, path: str) -> bytes | None:
        return self._git("cat-file", "blob", f"{self.commit}:{path}")

    def search(self, text: str, limit: int) -> list[str]:
        found = self._git("grep", "-lFIz", "-e", text, self.commit) or b""
        return [name.partition(":")[2] for name in found.decode().split("\0") if name][:limit]

    def _git(self, *args: str) -> bytes | None:
        done = subprocess.run(["git", "-C", self.clone, *args], capture_output=True)
        return None if done.returncode else done.stdout
