"""How time and memory grow when the input is ten times as large."""

from importlib import import_module

from tests.bench.speed.measure import Row, cost_of

TARGET = 15
# Each has `WORKLOADS`: functions from a size to a `Workload`, with the largest size to try.
FAMILIES = ("tables", "conversions", "code")


def rows(only):
    for family in FAMILIES:
        for workload, size in import_module(f"tests.bench.speed.{family}").WORKLOADS.items():
            if only in f"{family} {workload.__name__}":
                yield from _growth(workload, size)


def _growth(workload, size):
    small, large = cost_of(workload, size // 10), cost_of(workload, size)
    name = f"{workload.__name__.replace('_', ' ')}, {size:,}"
    note = f"; {large.alarms} alarms" + "".join(f"; MISSED {text}" for text in large.missed)
    note += f"; not checked: {large.unchecked[0]}" if large.unchecked else ""
    time, memory = large.seconds / small.seconds, large.added_megabytes / small.added_megabytes
    yield Row(f"{name}: time", time, TARGET, f"x a tenth of it [{large.seconds:.1f} s{note}]")
    yield Row(f"{name}: memory", memory, TARGET, f"x a tenth of it [{large.megabytes:.0f} MB]")
