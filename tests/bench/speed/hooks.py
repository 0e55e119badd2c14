"""Snapshots as whole processes, against git and a bare Python, and the store that they leave.

The command is the `undrift` beside this Python, so a clean environment times a real install.
"""

import compileall
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.bench.speed.measure import Row, ratio, seconds

FILES, FILES_PER_FOLDER = 50_000, 20
IGNORED = "*.pyc *.log *.o *.so *.egg-info/ build/ dist/ /out .env .cache/ coverage/ *.tmp".split()
WARM_ROUNDS, FIRST_ROUNDS, TURNS = 31, 5, 100
UNDRIFT = shutil.which("undrift", path=os.path.dirname(sys.executable))
WALK = """
import os
def files(folder):
    for entry in os.scandir(folder):
        yield from files(entry.path) if entry.is_dir() else [entry]
"""
STAT_ALL = f"{WALK}for file in files('.'): file.stat()"
READ_ALL = f"""{WALK}import hashlib
for file in files('.'):
    with open(file, 'rb') as stream: hashlib.sha256(stream.read()).digest()
"""


def rows(only):
    for part in (small, large, plain):
        if only in part.__name__:
            with tempfile.TemporaryDirectory() as scratch:
                yield from part(Place(Path(scratch)))


def small(place):
    place.fill(100).commit_all()
    bare = partial(place.run, sys.executable, "-c", "pass")
    row = partial(_row, floor=bare, target=4, unit="Python starts")
    yield row("small repository: start", place.start)
    hook = partial(row, target=6)
    yield hook("small repository: prompt hook", place.prompt)
    place.edit(5)
    yield row("small repository, 5 dirty files: start", place.start)
    yield hook("small repository, 5 dirty files: prompt hook", place.prompt)
    yield hook("small repository: hook before a tool", partial(place.tool, "PreToolUse"))
    after_tool, edit = partial(place.tool, "PostToolUse"), partial(place.edit, 1)
    yield hook("small repository: hook after a tool's edit", after_tool, prepare=edit)

    def small_turn():
        place.prompt()
        place.tool("PreToolUse")
        edit()
        after_tool()

    yield row("small repository: stop hook", place.stop, target=14, prepare=small_turn)


def large(place):
    place.fill(FILES).commit_all()
    status = partial(place.run, "git", "status")
    row = partial(_row, floor=status, unit="git statuses")
    first = partial(row, work=place.start, target=10, rounds=FIRST_ROUNDS)
    yield first("50,000 files: first snapshot", prepare=place.forget)
    yield row("50,000 files: start", place.start, target=2.5)
    yield row("50,000 files: prompt hook", place.prompt, target=2.5)
    yield from _growth(place)
    yield first("50,000 files: first snapshot of a fresh clone", prepare=place.clone, rounds=3)


def plain(place):
    place.fill(FILES)
    read, walk = (partial(place.run, sys.executable, "-c", code) for code in (READ_ALL, STAT_ALL))
    row = partial(_row, work=place.start, rounds=FIRST_ROUNDS)
    name = "50,000 files without git"
    yield row(f"{name}: first snapshot", floor=read, target=2, unit="reads", prepare=place.forget)
    yield row(f"{name}: start", floor=walk, target=None, unit="stat walks")


def _growth(place):
    def grown(name, work):
        before = place.stored()
        work()
        return Row(name, (place.stored() - before) / 1024, None, "KB")

    def turns(edits):
        for _ in range(TURNS):
            place.edit(edits)
            place.prompt()

    def switch():
        place.run("git", "switch", "-q", "-")
        place.start()

    place.run("git", "switch", "-qc", "other")
    place.edit(FILES // 10)
    place.run("git", "commit", "-qam", "Other")
    place.forget()
    place.start()
    yield Row("store: a clean tree", 100 * place.stored() / place.size, 10, "% of the tree")
    yield grown("store: a switch of 5,000 files adds", switch)
    yield grown(f"store: {TURNS} turns without edits add", partial(turns, 0))
    yield grown(f"store: {TURNS} turns that edit one file add", partial(turns, 1))


def _row(name, work, floor, target, unit, rounds=WARM_ROUNDS, prepare=lambda: None):
    pairs = []
    for _ in range(rounds + 1):
        prepare()
        pairs.append((seconds(work), seconds(floor)))
    return Row(name, ratio(pairs[1:]), target, unit)


class Place:
    """A project, and a home folder that has the store in its usual place."""

    def __init__(self, scratch):
        self.root, self._home = scratch / "project", scratch / "home"
        self.root.mkdir()
        self._home.mkdir()
        (self._home / ".gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(self._home), "LANG": "C.UTF-8"}
        self._paths, self._numbers, self.size = [], itertools.count(), 0

    def fill(self, count):
        """Files of 10 to 70 lines of real source, about 1.5 KB each."""
        lines = Path(compileall.__file__).read_bytes().splitlines(keepends=True)
        chance = random.Random(7)
        for number in range(count):
            folder = number // FILES_PER_FOLDER
            path = self.root / f"package_{folder // 50}/part_{folder}/module_{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            start = chance.randrange(len(lines) - 70)
            body = b"".join(lines[start : start + chance.randint(10, 70)])
            self.size += path.write_bytes(b"# module %d\n%s" % (number, body))
            self._paths.append(path)
        (self.root / ".gitignore").write_text("\n".join(IGNORED))
        time.sleep(1.1)  # Git reads every file that is as new as its index.
        return self

    def commit_all(self):
        for command in ("init -q", "add -A", "commit -qm First", "gc -q"):
            self.run("git", *command.split())

    def clone(self):
        origin = self.root.with_name("origin")
        shutil.rmtree(self.root) if origin.exists() else self.root.rename(origin)
        self.root.mkdir()
        self.run("git", "clone", "-q", origin, ".")
        self.forget()

    def edit(self, count):
        for path in self._paths[:count]:
            with path.open("a") as file:
                file.write(f"# edit {next(self._numbers)}\n")

    def forget(self):
        for store in list(self._home.rglob("workspaces")):
            shutil.rmtree(store)

    def stored(self):
        return sum(file.stat().st_size for file in self._home.rglob("store.sqlite*"))

    def start(self):
        self.run(UNDRIFT, "start", "Fix the bug")

    def prompt(self):
        self._hook("UserPromptSubmit", prompt="Fix the bug", prompt_id=str(next(self._numbers)))

    def stop(self):
        self._hook("Stop", last_assistant_message="Done.")

    def tool(self, event):
        self._hook(event, tool_name="Edit", tool_input={"file_path": str(self._paths[0])})

    def run(self, *command, stdin=b""):
        done = subprocess.run(
            command, cwd=self.root, env=self._environment, input=stdin, capture_output=True
        )
        if done.returncode or done.stderr:  # A hook that fails still exits with 0.
            raise RuntimeError(f"{command}: {done.stderr.decode()}")

    def _hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(self.root), **fields}
        self.run(UNDRIFT, "hook", "claude-code", stdin=json.dumps(payload).encode())
