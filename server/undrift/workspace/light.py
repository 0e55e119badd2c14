"""Stand-ins for modules that are slow to import, for the code that runs before every prompt.

Each of `typing`, `hashlib` and `subprocess` costs a hook a quarter to a half of a Python start.
"""

from __future__ import annotations

import os
import sys
from collections import namedtuple
from collections.abc import Mapping

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "output_of", "sha256"]

# Python's own SHA-256 takes as long for this much as OpenSSL's takes to load.
MAX_SLOW_BYTES = 256 * 1024
_PIPE_BYTES = 64 * 1024

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NamedTuple
else:
    Any = object

    class _Fields(type):
        """Makes a named tuple of a class's annotations, defaults and methods."""

        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            made = namedtuple(name, fields, defaults=[body[f] for f in fields if f in body])
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_Fields):
        """For modules with `from __future__ import annotations`."""


_hashed_bytes = 0


def sha256(data: bytes) -> str:
    global _hashed_bytes
    if (module := sys.modules.get("hashlib")) is None or not hasattr(module, "sha256"):
        _hashed_bytes += len(data)
        own = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
        try:
            module = __import__(own if _hashed_bytes <= MAX_SLOW_BYTES else "hashlib")
        except ImportError:  # Some builds leave it out.
            module = __import__("hashlib")
    return str(module.sha256(data).hexdigest())


def output_of(
    command: list[str], environment: Mapping[str, str], stdin: bytes
) -> tuple[int, bytes, bytes]:
    """A command's exit code, output and error output."""
    if sys.platform == "win32" or len(stdin) > 512:  # Any pipe takes that much without a reader.
        import subprocess

        done = subprocess.run(command, env=environment, input=stdin, capture_output=True)
        return done.returncode, done.stdout, done.stderr
    import select

    (given, giving), (out, outgoing), (errors, erring) = os.pipe(), os.pipe(), os.pipe()
    try:
        try:
            os.write(giving, stdin)
            ends = [
                (os.POSIX_SPAWN_DUP2, end, n) for n, end in enumerate((given, outgoing, erring))
            ]
            process = os.posix_spawnp(command[0], command, environment, file_actions=ends)
        finally:
            for end in (given, giving, outgoing, erring):
                os.close(end)
        read, waiting, pipes = {out: bytearray(), errors: bytearray()}, {out, errors}, select.poll()
        for end in waiting:
            pipes.register(end, select.POLLIN)
        while waiting:
            for end, _ in pipes.poll():
                read[end] += (part := os.read(end, _PIPE_BYTES))
                if not part:
                    pipes.unregister(end)
                    waiting.remove(end)
    finally:
        os.close(out)
        os.close(errors)
    code = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    return code, bytes(read[out]), bytes(read[errors])
