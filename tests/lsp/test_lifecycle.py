"""What LSP asks of a server before `initialize`, after `shutdown`, and when its client dies."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def server(tmp_path):
    command = [sys.executable, "-P", "-m", "undrift", "server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        yield process
        process.kill()


def ask(server, method, params=None):
    body = json.dumps({"jsonrpc": "2.0", "id": 0, "method": method, "params": params}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    while True:
        headers = dict(line.split(b":") for line in iter(server.stdout.readline, b"\r\n"))
        message = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
        if "method" not in message:
            return message


def test_requests_out_of_turn_get_their_errors(server):
    hover = {"textDocument": {"uri": "file:///a"}, "position": {"line": 0, "character": 0}}

    assert ask(server, "textDocument/hover", hover)["error"]["code"] == -32002
    assert "result" in ask(server, "initialize", {"capabilities": {}, "processId": None})
    assert "error" not in ask(server, "shutdown")
    assert ask(server, "textDocument/hover", hover)["error"]["code"] == -32600


@pytest.mark.skipif(sys.platform == "win32", reason="there the end of stdin tells")
def test_the_server_ends_with_its_client(server):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        ask(server, "initialize", {"capabilities": {}, "processId": client.pid})
        assert server.poll() is None
        client.communicate(b"\n")
    assert server.wait(30) == 1
