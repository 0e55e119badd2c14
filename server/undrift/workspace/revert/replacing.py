"""Puts one file in another's place in one step, and never through a link."""

from __future__ import annotations

import ctypes
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from undrift.engine.judge.history.files import FileState
from undrift.workspace.errors import Refused
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system import atomic_rename
from undrift.workspace.system.disk import is_junction
from undrift.workspace.views import DiskWrite

IS_WINDOWS = os.name == "nt"
# A name that is used through its open folder cannot be led elsewhere by a link. Windows has none.
HAS_OPEN_FOLDERS = os.open in os.supports_dir_fd
RESCUED_SUFFIX = ".undrift-rescued"

# At four bytes a character, this leaves room for the suffix in a name of 255 bytes.
_RESCUED_NAME_LENGTH = 50
_NO_LINK = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
# Windows reads these as another folder, a drive, a stream, a device or a shorter name.
_NOT_ON_WINDOWS = re.compile(r"(?i)[\\:]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|^git~\d$")
# The system drops this one whenever a file is written.
_CAPABILITIES = "security.capability"
_COPYFILE_XATTR = 4
# Windows replaces no file that a program has open. Virus scanners and indexers soon let go.
_IN_USE = (5, 32, 33)  # access denied, sharing violation, lock violation
_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5)


def changed(path: str) -> Refused:
    return Refused(f"{path} changed while undrift was working on it: try again")


def parts_of(path: str) -> list[str]:
    """Raises `Refused` for a path that could name anything but one of the workspace's files."""
    parts = path.split("/")
    for part in parts:
        if part.lower() in ("", ".", "..", ".git") or (IS_WINDOWS and _NOT_ON_WINDOWS.search(part)):
            raise Refused(f"cannot write {path}: it is not the name of a file in the workspace")
    return parts


def write(root: Path, change: DiskWrite, temporary: str) -> None:
    """Make this change if the file is still as planned. `temporary` is a free name beside it."""
    for pause in (*_PAUSES, None):
        try:
            with _folder_of(root, change.path, may_create=change.old is None) as folder:
                _Replacement(folder, change, temporary).make()
            return
        except (FileNotFoundError, FileExistsError) as error:
            raise changed(change.path) from error
        except OSError as error:
            refusal = f"cannot write {change.path}: {error.strerror}"
            if getattr(error, "winerror", None) not in _IN_USE:
                raise Refused(refusal) from error
            if pause is None:
                hint = "Close any program that has it open, and see that it is not read-only"
                raise Refused(f"{refusal.rstrip('.')}. {hint}") from error
            time.sleep(pause)


def sync_folders(root: Path, paths: Iterable[str]) -> None:
    """Make these files' new names last. Once at the end, since each wait can be long."""
    for path in {path.rpartition("/")[0]: path for path in paths}.values():
        with suppress(Refused, OSError), _folder_of(root, path, may_create=False) as folder:
            if folder.descriptor is not None:
                os.fsync(folder.descriptor)


def clear_away(
    root: Path, path: str, temporary: str, is_spare: Callable[[bytes], bool]
) -> str | None:
    """Remove what a killed write left beside `path`. Returns its new name if it had to be kept."""
    with suppress(Refused, OSError), _folder_of(root, path, may_create=False) as folder:
        left = folder.read(temporary)
        if left is None or not is_spare(left.data):
            return folder.rescue(temporary, path)
        folder.remove(temporary)
    return None


class _Folder:
    def __init__(self, path: Path, descriptor: int | None) -> None:
        self.path, self.descriptor = path, descriptor

    def at(self, name: str) -> str:
        return str(self.path / name) if self.descriptor is None else name

    def open(self, name: str, flags: int) -> int:
        return os.open(self.at(name), flags | _NO_LINK, 0o600, dir_fd=self.descriptor)

    def facts(self, name: str) -> os.stat_result:
        return os.stat(self.at(name), dir_fd=self.descriptor, follow_symlinks=False)

    def read(self, name: str) -> FileState | None:
        """None for anything but a plain file."""
        if not stat.S_ISREG((facts := self.facts(name)).st_mode):
            return None
        with open(self.open(name, os.O_RDONLY), "rb") as file:
            return FileState(file.read(MAX_COPY_BYTES + 1), stat.S_IMODE(facts.st_mode))

    def move(self, name: str, free_name: str) -> None:
        atomic_rename.move_to_free_name(self.descriptor, self.at(name), self.at(free_name))

    def remove(self, name: str) -> None:
        if IS_WINDOWS:
            os.chmod(self.at(name), stat.S_IWRITE)
        os.unlink(self.at(name), dir_fd=self.descriptor)

    def rescue(self, name: str, path: str) -> str:
        """Give what someone else wrote to `path` a name that the user can see."""
        above, slash, own = path.rpartition("/")
        visible = f"{own[:_RESCUED_NAME_LENGTH]}.{os.urandom(3).hex()}{RESCUED_SUFFIX}"
        self.move(name, visible)
        return above + slash + visible


@contextmanager
def _folder_of(root: Path, path: str, *, may_create: bool) -> Iterator[_Folder]:
    with ExitStack() as stack:

        def held(descriptor: int) -> int:
            stack.callback(os.close, descriptor)
            return descriptor

        folder = _Folder(root, held(os.open(root, os.O_RDONLY)) if HAS_OPEN_FOLDERS else None)
        for name in parts_of(path)[:-1]:
            if may_create:
                with suppress(FileExistsError):
                    os.mkdir(folder.at(name), dir_fd=folder.descriptor)
            facts, inner = folder.facts(name), folder.path / name
            if not stat.S_ISDIR(facts.st_mode) or is_junction(facts):
                step = inner.relative_to(root).as_posix()
                raise Refused(f"cannot write {path}: {step} is a link or a file, not a folder")
            opened = held(folder.open(name, os.O_DIRECTORY)) if HAS_OPEN_FOLDERS else None
            folder = _Folder(inner, opened)
        yield folder


class _Replacement:
    """The old file is moved aside and compared there, so a write at the last moment is seen."""

    def __init__(self, folder: _Folder, change: DiskWrite, temporary: str) -> None:
        self._folder, self._change, self._temporary = folder, change, temporary
        self._name = change.path.rpartition("/")[2]

    def make(self) -> None:
        folder, change = self._folder, self._change
        if change.new is None:
            self._require_old()
            folder.move(self._name, self._temporary)
            self._finish(lambda: folder.move(self._temporary, self._name))
            return
        try:
            self._stage(change.new)
            is_swapped = self._install()
        except (OSError, Refused):
            with suppress(OSError):
                folder.remove(self._temporary)
            raise
        if is_swapped:
            self._finish(self._swap)

    def _stage(self, new: FileState) -> None:
        folder = self._folder
        with open(folder.open(self._temporary, os.O_CREAT | os.O_EXCL | os.O_WRONLY), "wb") as file:
            file.write(new.data)
            file.flush()
            if self._change.old:
                with open(folder.open(self._name, os.O_RDONLY), "rb") as old:
                    _copy_properties(old.fileno(), file.fileno())
            os.chmod(folder.at(self._temporary) if IS_WINDOWS else file.fileno(), new.mode)
            os.fsync(file.fileno())

    def _install(self) -> bool:
        """Whether the old file now has the temporary name."""
        folder, at = self._folder, self._folder.at
        if self._change.old is None:
            with suppress(FileNotFoundError):
                if stat.S_ISDIR(folder.facts(self._name).st_mode):
                    os.rmdir(at(self._name), dir_fd=folder.descriptor)  # only if it is empty
            folder.move(self._temporary, self._name)
            return False
        before = _signature(folder.facts(self._name))
        self._require_old()
        if self._swap():
            return True
        # Reading a large file takes a while, so the very last look is at its times.
        if _signature(folder.facts(self._name)) != before:
            raise changed(self._change.path)
        here = folder.descriptor
        os.replace(at(self._temporary), at(self._name), src_dir_fd=here, dst_dir_fd=here)
        return False

    def _swap(self) -> bool:
        return atomic_rename.swap(self._folder.descriptor, self._name, self._temporary)

    def _require_old(self) -> None:
        if self._folder.read(self._name) != self._change.old:
            raise changed(self._change.path)

    def _finish(self, put_back: Callable[[], object]) -> None:
        """Drop the file that was moved aside, or put it back if it is not the one planned for."""
        folder, change = self._folder, self._change
        if self._holds(change.old):
            with suppress(OSError):  # The write is made, and must not pass for a failed one.
                folder.remove(self._temporary)
            return
        with suppress(FileExistsError, FileNotFoundError):
            put_back()
        if self._holds(change.new):
            folder.remove(self._temporary)
            raise changed(change.path)
        kept = folder.rescue(self._temporary, change.path)  # If it is gone, that says "changed".
        raise Refused(f"{change.path} changed twice as undrift wrote it: one version is in {kept}")

    def _holds(self, state: FileState | None) -> bool:
        with suppress(OSError):
            if state is not None and (held := self._folder.read(self._temporary)):
                # Windows calls a file executable by its name, which the temporary one lacks.
                ignored = 0o111 if IS_WINDOWS else 0
                return (held.data, held.mode | ignored) == (state.data, state.mode | ignored)
        return False


def _signature(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _copy_properties(old: int, new: int) -> None:
    """The owner, group and extended attributes, as far as this user may set them."""
    if sys.platform == "darwin":  # Python has no `listxattr` there.
        ctypes.CDLL(None).fcopyfile(old, new, None, _COPYFILE_XATTR)
    elif hasattr(os, "listxattr"):
        with suppress(OSError):
            names = set(os.listxattr(old)) - {_CAPABILITIES}
            # An access list goes last, since it can take away the right to set the others.
            for name in sorted(names | set(os.listxattr(new)), reverse=True):
                with suppress(PermissionError):
                    if name in names:
                        os.setxattr(new, name, os.getxattr(old, name))
                    else:
                        os.removexattr(new, name)
    if hasattr(os, "fchown"):
        facts = os.fstat(old)
        for owner, group in ((-1, facts.st_gid), (facts.st_uid, -1)):
            with suppress(OSError):
                os.fchown(new, owner, group)
