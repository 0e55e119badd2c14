"""A scratch copy of the workspace, in which a check can run on the files as they once were."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from undrift.workspace.checks.execution import NoAnswer
from undrift.workspace.checks.history import version_in
from undrift.workspace.snapshot.ignore import MAX_CONFIG_BYTES, IgnoreRules, steps_to
from undrift.workspace.snapshot.tree import Tree
from undrift.workspace.store.database import Store
from undrift.workspace.store.overlay import Overlay
from undrift.workspace.store.version import Version
from undrift.workspace.system import git, links, location
from undrift.workspace.system.disk import Disk

# Beyond this, a copy after a turn would cost more than its answer is worth.
MAX_WORKSPACE_BYTES = 2 * 1024**3
# Ignored files, such as a build, are copied up to these limits each. Larger ones are left out:
# through a link, a check would rebuild the user's own from old sources.
MAX_IGNORED_BYTES = 64 * 1024**2
MAX_IGNORED_FILES = 2000

_PACKAGES = "node_modules"
# Such a folder works only where it was made, so it is linked.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Scratch:
    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._home = store.signal_file.with_name("scratch")
        self.folder = self._home / root.name
        self._mention = re.compile(re.escape(str(root)) + r"""(?![\w.-])[^\s"':;,()]*""")
        self._room = 0
        self._inner_links: dict[Path, Path] = {}  # made last, when their goals are there

    def fill(self) -> None:
        """Copy the workspace as it is now."""
        self.remove()
        self._room, self._inner_links = MAX_WORKSPACE_BYTES, {}
        self._home.mkdir(mode=0o700)
        self.folder.mkdir()
        rules, tracked = IgnoreRules(self._root), list[str]()
        if location.is_repository(self._root):
            with suppress(git.GitError):
                tracked = git.tracked(self._root)
                # A repository of its own, since a check may stage or stash.
                clone = ("clone", "--quiet", "--shared", "--no-checkout", "--template=")
                git.run(self._root, *clone, "--", ".", str(self.folder))
                git.run(self.folder, "read-tree", "HEAD")
        covered = {*rules.walk(), *tracked}
        folders = {step for path in covered for step in steps_to(path)[:-1]}
        self._copy_folder("", covered | folders)
        self._make_inner_links()

    def set_files(self, files: Mapping[str, Version]) -> None:
        wrong = {p: v for p, v in files.items() if v != version_in(self.folder, p)}
        with self._store.writing():
            copies = Tree(self._root, self._store).copies(wrong.values())
        wrong = {path: copies[version] for path, version in wrong.items()}
        # Deletions go first, since a file may return where a folder was.
        for path, version in sorted(wrong.items(), key=lambda item: item[1].hash is not None):
            if version.cause:
                if version != self._last_seen(path):
                    raise NoAnswer(f"undrift has no copy of {path} as it was")
            else:
                self._write(path, version)
        self._make_inner_links()

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """With whatever pointed at the workspace pointing at the copy."""
        moved = {
            name: self._mention.sub(lambda found: self._moved(found[0]), value)
            for name, value in inherited.items()
        }
        python_path = (str(Path(__file__).with_name("startup")), moved.get("PYTHONPATH"))
        return moved | {
            "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
            "UNDRIFT_WORKSPACE": str(self._root),
            "UNDRIFT_COPY": str(self.folder),
            "UV_NO_SYNC": "1",  # or `uv run` would install the copy into the user's environment
        }

    def escapes(self, text: str) -> bool:
        """Whether a text names a file of the real workspace for which the copy has its own."""
        return any(
            os.path.exists(path) and self._moved(path) != path
            for path in set(self._mention.findall(text))
        )

    def command_escapes(self, command: str) -> bool:
        """The same for a command, and for the scripts and settings that it names."""
        names = (os.path.normpath(word) for word in re.findall(r"[\w./-]+", command))
        named = (Disk(self.folder).content(n, MAX_CONFIG_BYTES) for n in names if n[0] != "/")
        return any(map(self.escapes, [command, *map(os.fsdecode, filter(None, named))]))

    def remove(self) -> None:
        links.remove_folder(self._home)

    def _moved(self, path: str) -> str:
        """Its twin in the copy, unless that is only a link to the same thing."""
        if Path(path).is_relative_to(self._home.parent):
            return path
        twin = str(self.folder) + path.removeprefix(str(self._root))
        return path if os.path.realpath(twin) == os.path.realpath(path) else twin

    def _last_seen(self, path: str) -> Version | None:
        look = Overlay(self._store).get(path)
        return look[0] if look else None

    def _copy_folder(self, folder: str, covered: set[str] | None) -> None:
        """All of it, if nothing is `covered`."""
        (self.folder / folder).mkdir(exist_ok=True)
        for entry in _entries(self._root / folder):
            path = folder + entry.name
            if entry.name in (".git", "__pycache__") or Path(entry) == location.state_folder():
                continue
            is_folder = entry.is_dir(follow_symlinks=False)
            is_covered = covered is None or (f"{path}/" if is_folder else path) in covered
            if links.is_link(entry):
                self._link_like(path)
            elif not is_covered and is_folder and entry.name == _PACKAGES:
                self._link_packages(path)
            elif not is_covered and any(os.path.exists(Path(entry, m)) for m in _ENVIRONMENT_MARKS):
                links.make(self.folder / path, Path(entry))
            elif not is_covered and _is_bulky(Path(entry)):
                continue
            elif is_folder:
                self._copy_folder(f"{path}/", covered if is_covered else None)
            elif entry.is_file():
                self._copy_file(path)

    def _copy_file(self, path: str) -> None:
        with suppress(FileNotFoundError, PermissionError):
            self._room -= os.path.getsize(self._root / path)
            if self._room < 0:
                raise NoAnswer("the workspace is too large to copy")
            shutil.copy2(self._root / path, self.folder / path)

    def _link_packages(self, folder: str) -> None:
        """One by one, since some are links to the workspace's own packages."""
        (self.folder / folder).mkdir()
        for entry in _entries(self._root / folder):
            path = f"{folder}/{entry.name}"
            if links.is_link(entry):
                self._link_like(path)
            elif entry.name.startswith("@") or entry.name == ".bin":
                self._link_packages(path)
            elif entry.name != ".cache":
                links.make(self.folder / path, Path(entry))

    def _link_like(self, path: str) -> None:
        self._link(path, os.readlink(self._root / path))

    def _link(self, path: str, target: str) -> None:
        goal = links.goal_of(self._root / path, target)
        if goal.is_relative_to(self._root):
            self._inner_links[self.folder / path] = self.folder / goal.relative_to(self._root)
        else:
            links.make(self.folder / path, goal)

    def _make_inner_links(self) -> None:
        while self._inner_links:
            link, goal = self._inner_links.popitem()
            links.make(link, goal)

    def _write(self, path: str, version: Version) -> None:
        target = self.folder / path
        if any(links.is_link(self.folder / step) for step in steps_to(path)[:-1]):
            raise NoAnswer(f"{path} lies behind a link")  # The write would reach a real file.
        if target.is_dir() and not links.is_link(target):
            links.remove_folder(target)
        target.unlink(missing_ok=True)
        if version.hash is None:
            with suppress(OSError):
                os.removedirs(target.parent)  # An empty folder can still be imported.
            self.folder.mkdir(parents=True, exist_ok=True)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        data = self._store.load(version.hash)
        if stat.S_ISLNK(version.mode):
            self._link(path, os.fsdecode(data))
        else:
            target.write_bytes(data)
            target.chmod(version.mode)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as listing:
        return list(listing)
    return []


def _is_bulky(path: Path) -> bool:
    if not path.is_dir():
        return os.path.getsize(path) > MAX_IGNORED_BYTES
    size, count, folders = 0, 0, [path]
    while folders and size <= MAX_IGNORED_BYTES and count <= MAX_IGNORED_FILES:
        for entry in _entries(folders.pop()):
            with suppress(OSError):
                size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry))
    return size > MAX_IGNORED_BYTES or count > MAX_IGNORED_FILES
