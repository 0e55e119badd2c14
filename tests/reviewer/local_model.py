"""A round trip through llama.cpp and a small real model. It checks the plumbing, not accuracy.

    .venv/bin/python -m tests.reviewer.local_model

The first run needs micromamba and the network, and keeps 2 GB in ~/.cache/undrift-ci.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests.assistants.real.installs import CACHE
from tests.reviewer.answers import take_turn
from tests.workspace.project import Project

LLAMA, TOOLS = CACHE.with_name("llama"), CACHE.with_name("gguf")
SERVER, MODEL = LLAMA / "bin/llama-server", LLAMA / "SmolLM2-135M-Instruct.gguf"
START_SECONDS = 120
LIMITS = "--threads 1 --temp 0 --predict 600 --log-disable"


def install():
    if not SERVER.exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", LLAMA]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *channel, "llama.cpp=*=cpu*"], check=True)
    if not MODEL.exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
        python, converter = TOOLS / "bin/python", Path(__file__).with_name("to_gguf.py")
        packages = ["gguf", "huggingface_hub", "safetensors"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        subprocess.run([python, converter, f"HuggingFaceTB/{MODEL.stem}", MODEL], check=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_up(url, server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), opener.open(f"{url}/health"):
            return
        time.sleep(0.5)
    sys.exit("llama-server did not start")


def review(url, home):
    os.environ.update(HOME=home, XDG_CONFIG_HOME=home, UNDRIFT_STATE_DIR=f"{home}/state")
    project = Project.create(Path(home, "shop"), with_git=False)
    take_turn(project)
    undrift = [sys.executable, "-m", "undrift"]
    flags = ["--url", f"{url}/v1", "--model", MODEL.stem, "--timeout", "600"]
    subprocess.run([*undrift, "review", *flags], cwd=project.root)
    command = [*undrift, "check", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=project.root, capture_output=True).stdout)
    return report["turns"][0]["review"]["state"]


if __name__ == "__main__":
    install()
    port = free_port()
    # One thread, since several wait for each other on a busy machine.
    flags = ["--model", MODEL, "--port", str(port), *LIMITS.split()]
    with subprocess.Popen([SERVER, *flags]) as server, tempfile.TemporaryDirectory() as home:
        try:
            wait_until_up(f"http://127.0.0.1:{port}", server)
            state = review(f"http://127.0.0.1:{port}", home)
        finally:
            server.terminate()
    sys.exit(0 if state == "reviewed" else "The round trip failed")
