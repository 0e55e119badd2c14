"""The language server and the session, as real processes. Times are CPU times. It needs Linux."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import tree_sitter_python

import undrift
from tests.bench.speed import hooks, review
from tests.bench.speed.client import Client
from tests.bench.speed.hooks import FILES, UNDRIFT
from tests.bench.speed.measure import Row, ratio, seconds

IDLE_SECONDS, NEW_FOLDERS = 4, 1000
# The long session is in a small repository, where a look at the files hides no growth.
TURNS, SESSION_FILES, WORKED_FILES, DRIFT_EVERY = 500, 500, 25, 10
FUNCTIONS = 30  # in each file that is worked on, of ten lines each
SAMPLE = 20  # turns
ROUNDS = 9
# A process's peak memory starts at its parent's, so the parent has to be a small one.
LAUNCH = """
import os, sys
if not (child := os.fork()):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.execv(sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status) not in (0, 1))
"""

_cpu = partial(seconds, clock=time.process_time)


class Spent(NamedTuple):
    seconds: float
    megabytes: float


class Place(hooks.Place):
    def server(self):
        return Client([UNDRIFT, "server"], self.root, self._environment)

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(self.root), **fields}
        return self.undrift("hook", "claude-code", stdin=json.dumps(payload))

    def open_findings(self):
        """Of any severity. The server's status counts those to review for the latest turn alone."""
        options = {"cwd": self.root, "env": self._environment, "capture_output": True}
        done = subprocess.run([UNDRIFT, "check", "--format", "json"], **options)
        return len(json.loads(done.stdout)["findings"])

    def undrift(self, *arguments, stdin=""):
        command = [sys.executable, "-S", "-c", LAUNCH, UNDRIFT, *arguments]
        options = {"cwd": self.root, "env": self._environment, "capture_output": True, "text": True}
        done = subprocess.run(command, input=stdin, **options)
        if done.returncode or done.stderr:
            raise RuntimeError(f"{arguments}: {done.stderr}")
        return Spent(*map(float, done.stdout.split()))


def rows(only):
    for part in (large_plain, large_git, session, edits, files, findings):
        if only in part.__name__:
            with tempfile.TemporaryDirectory() as scratch:
                yield from part(Path(scratch))


def large_plain(scratch):
    yield from _watching(Place(scratch).fill(FILES), "50,000 files without git")


def large_git(scratch):
    place = Place(scratch).fill(FILES)
    place.commit_all()
    yield from _watching(place, "50,000 files in git")


def _watching(place, name):
    def cost_of(work):
        start = server.seconds() + server.seconds_of_children()
        work()
        server.settle()
        return server.seconds() + server.seconds_of_children() - start

    def new_folders(top, count):
        for number in range(count):
            (place.root / top / str(number)).mkdir(parents=True)
        (place.root / top / "0" / "new.py").write_text("size = 1\n")

    with place.server() as server:
        server.run("startTurn", request="Add comments")
        server.settle()
        write = cost_of(partial(place.edit, 1))
        one = cost_of(partial(new_folders, "one", 1))
        many = cost_of(partial(new_folders, "many", NEW_FOLDERS))
        server.run("endTurn")
        server.settle()
        spent, woken = server.seconds(), server.wake_ups()
        time.sleep(IDLE_SECONDS)
        spent, woken = server.seconds() - spent, server.wake_ups() - woken
        yield Row(f"{name}: peak memory", server.megabytes(), 200, "MB")
    yield Row(f"{name}: idle", 1000 * spent / IDLE_SECONDS, 0.1, "ms of CPU a second")
    yield Row(f"{name}: idle", woken / IDLE_SECONDS, 0, "wake-ups a second")
    yield Row(f"{name}: a write", 1000 * write, None, "ms")
    yield Row(f"{name}: a new folder", one / write, None, "writes")
    yield Row(f"{name}: {NEW_FOLDERS:,} new folders", many / write, None, "writes")


def session(scratch):
    """Each turn makes the change that it is asked for, and some make one more, which stays open."""
    place = Place(scratch).fill(SESSION_FILES)
    for number in range(WORKED_FILES):
        (place.root / f"rules_{number}.py").write_text(_rules(number * FUNCTIONS, FUNCTIONS))
    place.commit_all()
    turns = iter(range(10**6))

    def plan():
        """The next turn's request, and its work."""
        turn = next(turns)
        file, lap = turn % (WORKED_FILES - 2), turn // (WORKED_FILES - 2)
        path, rule = place.root / f"rules_{file}.py", file * FUNCTIONS + lap % FUNCTIONS
        text = path.read_text().replace(f'log("rule {rule}"', f'log("priced {rule}"')
        if turn % DRIFT_EVERY == 0:
            other = file * FUNCTIONS + (lap + FUNCTIONS // 2) % FUNCTIONS
            text = text.replace(f"if total > {other}:", f"if total < {other}:")
        return f'In rule_{rule}, change the log text to "priced {rule}"', path, text

    def by_server(count):
        start = server.seconds()
        for _ in range(count):
            request, path, text = plan()
            server.run("startTurn", request=request)
            path.write_text(text)
            server.run("endTurn")
        return (server.seconds() - start) / count

    def by_hooks():
        request, path, text = plan()
        place.hook("UserPromptSubmit", prompt=request)
        path.write_text(text)
        return place.hook("Stop").seconds, place.undrift("check").seconds

    early = [by_hooks() for _ in range(5)]
    with place.server() as server:
        by_server(5)
        first = by_server(SAMPLE)
        by_server(SAMPLE)
        memory = server.megabytes("VmRSS")
        by_server(TURNS - 3 * SAMPLE - 10)
        last = by_server(SAMPLE)
        grown = server.megabytes("VmRSS") / memory
    count = place.open_findings()
    if count < TURNS // DRIFT_EVERY * 0.9:
        raise RuntimeError(f"only {count} findings are open")
    late = [by_hooks() for _ in range(5)]
    name = f"{TURNS} turns, {count} findings open"
    yield Row(f"{name}: server's memory", grown, 1.25, "times turn 50")
    yield Row(f"{name}: server's turn", 1000 * last, None, "ms")
    yield Row(f"{name}: server's turn", last / first, 1.5, "times turn 20")
    for index, work in enumerate(("stop hook", "check")):
        before, after = (min(each[index] for each in side) for side in (early, late))
        yield Row(f"{name}: {work}", after / before, 1.5, "times turn 5")


def edits(scratch):
    source = review.SOURCES["Python's _pydecimal.py"]
    request, drifted, _ = review.edited(source)
    place = Place(scratch)
    file, uri = place.root / "long.py", (place.root / "long.py").as_uri()
    file.write_text(source)
    place.commit_all()
    before = {"long.py": source.encode()}
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    parse_it = partial(parser.parse, source.encode())
    lines = drifted.decode().splitlines(keepends=True)
    numbered = [n for n, line in enumerate(lines) if re.fullmatch(r" {8,}\w+ [-+]?= \d+\n", line)]
    versions = [drifted]

    def write(number):
        row = numbered[len(numbered) * number // (ROUNDS + 1)]
        lines[row] = lines[row].replace("\n", "7\n")
        versions.append("".join(lines).encode())
        file.write_bytes(versions[-1])

    def press(number):
        at = {"line": lines.index("\n", len(lines) // 20), "character": 0}
        change = {"range": {"start": at, "end": at}, "text": "\n"}
        document = {"uri": uri, "version": number + 2}
        server.notify("textDocument/didChange", textDocument=document, contentChanges=[change])
        server.notify("undrift/changeCause", **document, cause="typing")

    def measured(name, work):
        own, parses, children = [], [], server.seconds_of_children()
        for number in range(ROUNDS + 1):
            start = server.seconds()
            work(number)
            server.settle()
            own.append(server.seconds() - start)
            parses.append(_cpu(parse_it))
        parse = statistics.median(parses)
        git = (server.seconds_of_children() - children) / (ROUNDS + 1)
        yield Row(f"server, {name}", statistics.median(own[1:]) / parse, 0.5, "parses")
        yield Row(f"git beside it, {name}", git / parse, None, "parses")

    with place.server() as server:
        server.run("startTurn", request=request)
        file.write_bytes(drifted)
        server.settle()
        yield from measured("one more write in an open turn", write)
        if not any(turn["files"] for turn in server.status["folders"][0]["turns"]):
            raise RuntimeError("the turn has no finding")
        reviews = (partial(undrift.review, before, {"long.py": v}, request) for v in versions)
        alone = ratio([(_cpu(each), _cpu(parse_it)) for each in reviews][2:])
        yield Row("the engine alone, for those writes", alone, None, "parses")
        server.run("endTurn")
        item = {"uri": uri, "languageId": "python", "version": 1, "text": file.read_text()}
        server.notify("textDocument/didOpen", textDocument=item)
        server.settle()
        seen = server.statuses
        yield from measured("typing in a file with findings", press)
        if server.statuses - seen <= ROUNDS:
            raise RuntimeError("the findings did not follow the typing")


def files(scratch):
    yield from _tenfold(scratch, "2,000 files against 200", (200, 3), (2000, 3))


def findings(scratch):
    yield from _tenfold(scratch, "1,000 findings in a file against 100", (1, 300), (1, 3000))


def _tenfold(scratch, name, *sizes):
    small, big = (_whole_path(Path(tempfile.mkdtemp(dir=scratch)), *size) for size in sizes)
    for work in small:
        for index, unit in enumerate(("time", "memory")):
            yield Row(f"{name}: {work}", big[work][index] / small[work][index], 15, f"x {unit}")


def _whole_path(scratch, count, functions):
    """A turn that damages every third function. The user then adds a line to each file."""
    place, spent = Place(scratch), {}
    texts = {place.root / f"rules_{n}.py": _rules(n * functions, functions) for n in range(count)}
    for path, text in texts.items():
        path.write_text(text)
    (place.root / "README.md").write_text("Teh shop\n")
    place.commit_all()
    place.undrift("start", "Fix the typo in README.md. Only change README.md")
    (place.root / "README.md").write_text("The shop\n")
    for number, (path, text) in enumerate(texts.items()):
        parts = text.split("def ")
        for index in range(1, functions + 1, 3):
            rule = number * functions + index - 1
            parts[index] = parts[index].replace(f"> {rule}:", f"> {rule * 7 % 997 + rule + 1}:")
        path.write_text("def ".join(parts))
    spent["stop"] = place.undrift("stop")
    for path in texts:
        path.write_text(f"import math\n{path.read_text()}")
    spent["check"] = place.undrift("check")
    spent["report"] = place.undrift("report", "--format", "html")
    with place.server() as server:
        server.settle()
        spent["server"] = Spent(server.seconds(), server.megabytes())
        if len(server.marked) < count or server.status["count"] < count * functions // 3 * 0.9:
            raise RuntimeError(f"{server.status['count']} findings in {len(server.marked)} files")
    spent["revert --all"] = place.undrift("revert", "--all")
    if wrong := sum(path.read_text() != f"import math\n{text}" for path, text in texts.items()):
        raise RuntimeError(f"{wrong} files did not go back")
    return spent


def _rules(first, count):
    return "".join(review.FUNCTION.format(n, n % 13) for n in range(first, first + count))
