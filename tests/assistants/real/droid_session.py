"""Runs `DROID ARGUMENT... PROMPT` as a session over JSON-RPC, the way its terminal UI does.

A plain `droid exec PROMPT` fires no prompt hook.
"""

import json
import os
import subprocess
import sys


def send(droid, method, **params):
    envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": method}
    print(
        json.dumps({**envelope, "method": method, "params": params}), file=droid.stdin, flush=True
    )


def wait_for(droid, text):
    for line in droid.stdout:
        print(line, end="")
        if "error" in json.loads(line):
            break
        if text in line:
            return
    sys.exit(f"Droid never sent {text}")


if __name__ == "__main__":
    *command, prompt = sys.argv[1:]
    command += ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as droid:
        settings = {"modelId": "custom:scripted-0", "autonomyLevel": "low"}
        send(droid, "droid.initialize_session", machineId="test", cwd=os.getcwd(), **settings)
        wait_for(droid, '"result"')
        send(droid, "droid.add_user_message", text=prompt)
        wait_for(droid, "agent_turn_completed")
