"""Headless Neovim, set up exactly as docs/editors.md says, against the installed command."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

from tests.lsp.sample import BEFORE, DRIFTED_TWICE, FIXED, REQUEST, write
from tests.packaging import needs
from tests.run import ROOT


def stored(text):
    return text.replace("\n", "\r\n").encode()


def test_findings_and_a_requested_change_are_listed_and_reverted(tmp_path):
    neovim = needs.program("nvim")
    guide = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    [setup] = re.findall(r"```lua\n(.*?)```", guide, re.DOTALL)
    home, file = tmp_path / "home", tmp_path / "shop" / "pricing.py"
    write(home / "init.lua", setup)
    write(file, stored(BEFORE))
    write(tmp_path / "drifted", stored(DRIFTED_TWICE))
    script = Path(__file__).with_name("neovim.lua")

    run = subprocess.run(
        [neovim, "--headless", "--clean", "-n", "-l", script, home / "init.lua", file],
        cwd=file.parent,
        env={
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "UNDRIFT_STATE_DIR": str(tmp_path / "state"),
            "REQUEST": REQUEST,
            "DRIFTED": str(tmp_path / "drifted"),
            "AFTER_FIRST": str(tmp_path / "after-first"),
            "AFTER_SECOND": str(tmp_path / "after-second"),
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )

    logs = [log.read_text(encoding="utf-8") for log in home.rglob("lsp.log")]
    assert run.returncode == 0, "\n".join([run.stderr, *logs])
    first_reverted = FIXED.replace("return 3", "return 9")
    assert (tmp_path / "after-first").read_bytes() == stored(first_reverted)
    assert (tmp_path / "after-second").read_bytes() == stored(f"# my note\n{FIXED}")
    assert file.read_bytes() == stored(f"# my note\n{BEFORE}")
