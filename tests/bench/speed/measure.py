"""What the parts of the benchmark share."""

import json
import re
import statistics
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[3]


class Row(NamedTuple):
    work: str
    figure: float
    target: float | None
    unit: str

    def __str__(self):
        verdict = "" if self.target is None else f"  (target {self.target:g})"
        verdict += "  MISSED" * (self.target is not None and self.figure > self.target)
        return f"{self.work:58}{self.figure:9.2f} {self.unit}{verdict}"


class Workload(NamedTuple):
    """A review to time. `drift` is text that some alarm has to show, so that no work is skipped."""

    before: dict[str, bytes]
    after: dict[str, bytes]
    request: str
    drift: tuple[str, ...] = ()


class Cost(NamedTuple):
    seconds: float  # of CPU
    megabytes: float  # at the peak
    added_megabytes: float  # over what the process held before it made the workload
    alarms: int
    missed: list[str]
    unchecked: list[str]


def seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def ratio(pairs):
    """The median over rounds in which both were timed back to back, so that noise hits both."""
    return statistics.median(work / floor for work, floor in pairs)


def cost_of(workload, *arguments, max_seconds=300, max_bytes=4 << 30):
    """Review `workload(*arguments)` in a process of its own, under a time and a memory cap."""
    call = json.dumps([workload.__module__, workload.__name__, arguments, max_seconds, max_bytes])
    command = [sys.executable, "-m", __name__, call]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{workload.__name__} ended with {done.returncode}\n{done.stderr}")
    return Cost(*json.loads(done.stdout))


def _measure(module, name, arguments, max_seconds, max_bytes):
    import resource  # here, since Windows lacks it and tests take workloads from this package

    from undrift import review

    resource.setrlimit(resource.RLIMIT_CPU, (max_seconds, max_seconds))
    resource.setrlimit(resource.RLIMIT_AS, (max_bytes, max_bytes))
    make, idle = getattr(import_module(module), name), _peak_megabytes()
    before, after, request, drift = make(*arguments)
    start = time.process_time()
    report = review(before, after, request).to_dict()
    spent, peak = time.process_time() - start, _peak_megabytes()
    alarms = [entry for entry in report["findings"] if entry["severity"] != "info"]
    shown = "\n".join(entry[key] for entry in alarms for key in ("message", "before", "after"))
    missed = [text for text in drift if text not in shown]
    reasons = [file["reason"] for file in report["unchecked"]]
    return Cost(spent, peak, peak - idle, len(alarms), missed, reasons)


def _peak_megabytes():
    """Not from `getrusage`, whose peak starts at the parent's."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


if __name__ == "__main__":
    print(json.dumps(_measure(*json.loads(sys.argv[1]))))
