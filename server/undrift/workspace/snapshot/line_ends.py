"""Files that are on disk as git has them, but with CRLF, as under `core.autocrlf=true`.

The store keeps only their names. Their bytes are made again from git's, whatever its settings
have become by then.
"""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.snapshot.copying import BATCH_BYTES
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system import git

# A hook waits for this. The files that it does not reach are copied, until the next commit.
MAX_SECONDS = 3.0

_KEY = "crlf"


def with_crlf(blob: bytes) -> bytes:
    return blob.replace(b"\n", b"\r\n")


def is_crlf_of(data: bytes, blob: str) -> bool:
    plain = data.replace(b"\r\n", b"\n")
    return with_crlf(plain) == data and git.is_blob(plain, blob)


def converted(root: Path, files: Mapping[str, tuple[git.TreeEntry, int]]) -> set[str]:
    """Those of these files, each with its size on disk, that have a CR before every LF.

    That holds if git finds them unchanged: one with mixed line ends is smaller. Git's packs are
    read instead of the files, which are slow to open on Windows.
    """
    deadline, found = time.monotonic() + MAX_SECONDS, set()
    for batch in _batches(files):
        blobs = git.blobs(root, {files[path][0].blob for path in batch})
        for path in batch:
            entry, size = files[path]
            data = blobs.get(entry.blob)
            if data and b"\r\n" not in data and len(data) + data.count(b"\n") == size:
                found.add(path)
        if time.monotonic() > deadline:
            break
    return found


def load(store: Store) -> set[str]:
    packed = store.get(_KEY)
    try:
        return set(git.split_names(zlib.decompress(packed))) if packed else set()
    except (zlib.error, TypeError) as error:
        raise WorkspaceError("the store has lost its list of files with CRLF") from error


def save(store: Store, paths: Collection[str]) -> None:
    names = os.fsencode("".join(f"{path}\0" for path in sorted(paths)))
    store.set(_KEY, zlib.compress(names, 1) if paths else None)


def _batches(files: Mapping[str, tuple[git.TreeEntry, int]]) -> Iterator[list[str]]:
    batch, total = list[str](), 0
    for path, (entry, size) in files.items():
        if entry.size < size <= min(2 * entry.size, MAX_COPY_BYTES):
            batch.append(path)
            total += size
        if total > BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
