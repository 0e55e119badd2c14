"""The background process: `python -m undrift.workspace JOB ROOT`."""

import sys
from pathlib import Path

from undrift.workspace.system.processes import exiting_on_signals
from undrift.workspace.workspace import Workspace

JOBS = {
    "snapshot": Workspace.finish_snapshot,
    "checks": Workspace.run_checks,
    "judge": Workspace.judge_deferred,
}

with exiting_on_signals(), Workspace(Path(sys.argv[2])) as workspace:
    JOBS[sys.argv[1]](workspace)
