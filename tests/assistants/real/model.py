"""A scripted model on loopback."""

import itertools
import json
import threading
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.assistants.real import wire

# Each run has a network of its own, so the port is always free.
ADDRESS = ("127.0.0.1", 8400)
URL = "http://{}:{}".format(*ADDRESS)
QUESTION_MARK = "An AI assistant edited"


@contextmanager
def playing(script, review=None):
    """Answers with each step in turn, then with text, and a reviewer's question with `review`.

    That step may have an HTTP `status`. Yields the requests of the first kind, and of the second.
    """
    steps, numbers, requests, reviews = iter(script), itertools.count(1), [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path, step = urlsplit(self.path).path, {"text": "Done."}
            if not wire.stream(path, step, 0):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            if QUESTION_MARK in json.dumps(request):
                reviews.append({**request, "path": path})
                step = review
            # A request that offers no tools is an aside, such as for a title.
            elif request.get("tools"):
                requests.append(request)
                step = next(steps, step)
            if "status" in step:
                self.send_response(step["status"])
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(step["text"].encode())
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(wire.stream(path, step, next(numbers)).encode())

    with ThreadingHTTPServer(ADDRESS, Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield requests, reviews
        server.shutdown()
