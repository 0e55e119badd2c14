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


@contextmanager
def playing(script):
    """Answers with each step in turn, then with text. Yields the list of requests so answered."""
    steps, numbers, requests = iter(script), itertools.count(1), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path, step = urlsplit(self.path).path, {"text": "Done."}
            if not wire.stream(path, step, 0):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            # A request that offers no tools is an aside, such as for a title.
            if request.get("tools"):
                requests.append(request)
                step = next(steps, step)
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(wire.stream(path, step, next(numbers)).encode())

    with ThreadingHTTPServer(ADDRESS, Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield requests
        server.shutdown()
