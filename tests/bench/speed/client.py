"""A bare client of the real server process, which also reads what that process costs on Linux."""

import itertools
import json
import os
import subprocess
import threading
import time
from pathlib import Path

TIMEOUT = 600
# Longer than the server's pause, so that it has nothing left to do.
QUIET_SECONDS = 0.45


class Client:
    def __init__(self, command, root, environment):
        self.status, self.statuses, self.marked = None, 0, set()
        self._answers, self._ids = {}, itertools.count()
        self._news, self._sending = threading.Condition(), threading.Lock()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe)
        self._facts = Path(f"/proc/{self._process.pid}")
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.request("initialize", capabilities={}, workspaceFolders=folders)
        self.notify("initialized")

    def __enter__(self):
        try:
            self.until(lambda: self.status)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._reader.join()
        self._process.communicate()

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        number = next(self._ids)
        self._send(id=number, method=method, params=params)
        self.until(lambda: number in self._answers)
        return self._answers.pop(number)["result"]

    def run(self, name, **argument):
        command = f"undrift.server.{name}"
        result = self.request("workspace/executeCommand", command=command, arguments=[argument])
        if not result["ok"]:
            raise RuntimeError(result["message"])

    def until(self, condition):
        with self._news:
            if not self._news.wait_for(condition, TIMEOUT):
                raise TimeoutError(str(self.status)[:500])
        if self.status and self.status["state"] == "failed":
            raise RuntimeError(self.status["message"])

    def settle(self):
        """Wait until the server has stopped working."""
        last, since = None, 0
        while last is None or time.monotonic() < since + QUIET_SECONDS:
            time.sleep(QUIET_SECONDS / 10)
            children = (task.read_text() for task in self._facts.glob("task/*/children"))
            if (now := self.seconds()) != last or any(children):
                last, since = now, time.monotonic()

    def seconds(self):
        """Its own CPU time, read from the process's clock as `clock_getcpuclockid` names it."""
        return time.clock_gettime(~self._process.pid << 3 | 2)

    def seconds_of_children(self):
        """That of git. It is counted in ticks, so add up many rounds."""
        fields = (self._facts / "stat").read_text().rpartition(")")[2].split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, field="VmHWM"):
        return _figure(self._facts / "status", field) / 1024

    def wake_ups(self):
        threads = self._facts.glob("task/*/status")
        return sum(_figure(thread, "voluntary_ctxt_switches") for thread in threads)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._sending:
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._process.stdin.flush()

    def _read(self):
        stream = self._process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split(b":")[1])) or "{}")
            method, params = message.get("method"), message.get("params")
            with self._news:
                if method == "undrift/status":
                    self.status, self.statuses = params, self.statuses + 1
                elif method == "textDocument/publishDiagnostics" and params["diagnostics"]:
                    self.marked.add(params["uri"])
                elif "id" in message and method:
                    self._send(id=message["id"], result=None)
                elif "id" in message:
                    self._answers[message["id"]] = message
                self._news.notify_all()


def _figure(file, field):
    lines = file.read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
