import json
import os
import sys
from pathlib import Path

import pytest

from undrift.cli.dispatch import dispatch


class Bench:
    """Runs `undrift relay` in this process, from an empty folder."""

    def __init__(self, folder, capfd):
        self.folder, self._capfd = folder, capfd
        self.pipe = folder / "pipe"
        self.out = self.err = ""

    def assistant(self, faults=None):
        plan = {"calls": str(self.folder / "calls"), "pipe": str(self.pipe), "faults": faults or {}}
        script = Path(__file__).with_name("assistant.py")
        return [sys.executable, "-S", str(script), json.dumps(plan)]

    @property
    def calls(self):
        """The request and the files of each call of the scripted assistant."""
        log = self.folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def run(self, options, command=(), code=0):
        ended = dispatch(["relay", *options.split(), *(["--", *command] if command else [])])
        self.out, self.err = self._capfd.readouterr()
        assert ended == code, self.out + self.err
        return self.out

    def report(self, options, command=(), code=0):
        return json.loads(self.run(f"{options} --format json", command, code))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name


@pytest.fixture
def bench(tmp_path, monkeypatch, capfd):
    for name in ("user", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "user")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    bench = Bench(tmp_path / "user", capfd)
    os.mkfifo(bench.pipe)
    return bench
