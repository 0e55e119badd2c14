"""The parts of LSP's lifecycle that pygls 3.0 leaves out."""

from __future__ import annotations

import os
import select
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcServerNotInitialized

from undrift.lsp.flattened import UnflatteningProtocol

POLL_SECONDS = 3  # where the system cannot tell of another process's end


class Protocol(UnflatteningProtocol):
    """Answers a request that comes before `initialize` or after `shutdown` with its error."""

    _has_begun = False

    def handle_message(self, message: Any) -> None:
        method, request = getattr(message, "method", None), getattr(message, "id", None)
        self._has_begun |= method == types.INITIALIZE
        if method in (None, types.EXIT) or (self._has_begun and not self._shutdown):
            super().handle_message(message)
        elif request is not None:
            error = JsonRpcInvalidRequest() if self._has_begun else JsonRpcServerNotInitialized()
            self._send_response(request, None, error.to_response_error())


def exit_with(process: int) -> None:
    """End this process with the client's. On Windows, only the end of stdin tells that."""

    def wait() -> None:
        with suppress(ProcessLookupError):
            _wait_for(process)
        os._exit(1)  # The store and any revert are safe against that.

    if sys.platform != "win32" and 0 < process < 2**31:
        threading.Thread(target=wait, name="undrift-parent", daemon=True).start()


def _wait_for(process: int) -> None:
    with suppress(AttributeError, OSError):
        ending = select.poll()
        ending.register(os.pidfd_open(process), select.POLLIN)
        ending.poll()
        return
    while True:
        time.sleep(POLL_SECONDS)
        with suppress(PermissionError):
            os.kill(process, 0)
