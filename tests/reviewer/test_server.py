"""An OpenAI-compatible server, played on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.reviewer.answers import REASON, UNROUND, take_turn


def completion(text, tokens=900):
    return {"choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": tokens}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        status, reply = self.server.reply
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_it_gets_the_question_the_model_and_the_key(repository, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up")
    server.reply = 200, completion(UNROUND)
    take_turn(repository)
    flags = ["--url", server.url, "--model", "small", "--key-variable", "MY_KEY"]
    assert REASON in repository.undrift("review", *flags, code=1).stdout
    ((path, key, body),) = server.seen
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer made-up", "small")
    assert body["messages"][0]["content"] == repository.undrift("review", "--show-question").stdout
    assert "tools" not in body


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {"error": "no"}), "not logged in"),
        ((429, {"error": "no"}), "quota"),
        ((404, {"error": "model not found"}), "model not found"),
        ((200, {"hello": "there"}), "no chat completion"),
        ((200, completion(UNROUND, tokens=20)), "only a part of the question"),
    ],
)
def test_a_failure_names_its_cause(repository, server, reply, cause):
    server.reply = reply
    take_turn(repository)
    assert cause in repository.undrift("review", "--url", server.url, code=2).stderr
