import sys
from pathlib import Path

from undrift.workspace.processes import exiting_on_signals
from undrift.workspace.workspace import Workspace

with exiting_on_signals(), Workspace(Path(sys.argv[1])) as workspace:
    workspace.run_checks()
