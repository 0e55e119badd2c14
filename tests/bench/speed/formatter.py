"""A formatter's run over 1,000 files of Python's own library. It needs ruff."""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from tests.bench.speed.measure import Row, Workload, cost_of

FILES = 1000
MAX_BYTES = 20_000


def rows(_only):
    cost = cost_of(formatted)
    yield Row(f"ruff format over {FILES:,} files", cost.seconds, 15, "seconds")
    yield Row("its alarms", cost.alarms, 0, "alarms")


def formatted():
    library = Path(sysconfig.get_path("stdlib"))
    own = (path for path in sorted(library.rglob("*.py")) if "site-packages" not in path.parts)
    chosen = (path for path in own if path.stat().st_size <= MAX_BYTES)
    before = {f"m{number}.py": path.read_bytes() for number, path in enumerate(chosen)}
    with tempfile.TemporaryDirectory() as folder:
        for name, data in before.items():
            Path(folder, name).write_bytes(data)
        # Some of the files do not parse, on purpose. They stay as they are.
        command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", folder]
        subprocess.run(command, capture_output=True)
        after = {name: Path(folder, name).read_bytes() for name in before}
    changed = [name for name in before if before[name] != after[name]][:FILES]
    assert len(changed) == FILES, f"ruff changed only {len(changed)} files"
    sides = ({name: side[name] for name in changed} for side in (before, after))
    return Workload(*sides, "Run ruff format over the project")
