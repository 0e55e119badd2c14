"""Runs a command beside the scripted model, in a network namespace that has only loopback.

There is no other way to start an assistant here: without the namespace, nothing runs.
"""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass

from tests.assistants.real import model
from tests.run import ROOT

TIMEOUT_SECONDS = 180


class NotIsolatedError(Exception):
    pass


@dataclass(frozen=True)
class Run:
    code: int
    output: str
    requests: list  # what the model was sent, oldest first
    reviews: list  # the same, as a reviewer


def run(command, script, folder, environment, review=None):
    """`environment` is all that the command gets."""
    user = ["--map-root-user"] if os.geteuid() else []
    # A namespace of processes too, so that nothing that the assistant starts outlives it.
    unshare = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    try:
        subprocess.run([*unshare, "ip", "link", "set", "lo", "up"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise NotIsolatedError(f"Cannot make a loopback-only network namespace: {error}") from error
    job = {"command": command, "script": script, "folder": str(folder), "environment": environment}
    job["review"] = review
    inside = [*unshare, sys.executable, "-m", __name__]
    result = subprocess.check_output(inside, input=json.dumps(job), text=True, cwd=ROOT)
    return Run(**json.loads(result))


def _run_inside(command, script, folder, environment, review):
    if subprocess.check_output(["ip", "link", "show", "up"]).strip():
        raise NotIsolatedError("This is no new network namespace: it has an interface that is up")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with model.playing(script, review) as (requests, reviews):
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    return Run(done.returncode, done.stdout, requests, reviews)


if __name__ == "__main__":
    json.dump(asdict(_run_inside(**json.load(sys.stdin))), sys.stdout)
