"""Runs `OPENCODE run PROMPT` against a server that stays up until undrift has ended the turn.

That is how OpenCode's terminal UI works. Alone, `run` exits before feedback can arrive.
"""

import json
import subprocess
import sys
import time

URL = "http://127.0.0.1:4096"


def undrift(command):
    line = [sys.executable, "-P", "-m", "undrift", command, "--format", "json"]
    return json.loads(subprocess.run(line, capture_output=True).stdout)


def has_stopped():
    hooks = (hook for assistant in undrift("doctor")["assistants"] for hook in assistant["hooks"])
    return any(hook["event"] == "Stop" and hook["last_fired"] for hook in hooks)


if __name__ == "__main__":
    opencode, _, prompt = sys.argv[1:]
    serve = [opencode, "serve", "--hostname", "127.0.0.1", "--port", "4096"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if URL in line)
            subprocess.run([opencode, "run", "--attach", URL, prompt], check=True)
            # In this order, since the hook that sends feedback ends the turn for a moment.
            while not has_stopped() or undrift("check")["turns"][-1]["open"]:
                time.sleep(1)
        finally:
            server.kill()
