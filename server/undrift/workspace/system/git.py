"""What undrift asks of git. Nothing here writes to the repository or takes its index lock."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.system import command_lines, location

SUBMODULE = 0o160000
# Beyond this many paths, listing a whole tree is safer than a long command line.
MAX_PATH_ARGUMENTS = 100

# A git hook that runs undrift would otherwise point it at another index or repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Whatever the repository says: run no monitor, and trust no write time, which can be put back.
_SETTINGS = ("core.fsmonitor=false", "core.trustctime=true", "core.checkStat=default")
# To compare a file, Git LFS would copy it into the repository. This way it shows as changed.
_NO_LFS = ("filter.lfs.process=", "filter.lfs.clean=", "filter.lfs.required=false")
_REWRITING = {"filter", "ident", "working-tree-encoding"}
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}
_HUNK = rb"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@"
_SCISSORS = rb"(?m)^\S+ -{24} >8 -{24}\r?$"

_T = TypeVar("_T")


class GitError(WorkspaceError):
    pass


class Status(NamedTuple):
    """Untracked and ignored folders end in a slash. Such an untracked one is a repository."""

    commit: str | None
    changed: list[str]
    untracked: list[str]
    ignored: list[str]


class TreeEntry(NamedTuple):
    mode: int
    blob: str
    size: int


class Index(NamedTuple):
    written: list[str]  # the files that changed on disk since a given time, as git last saw them
    unwatched: list[str]  # with assume-unchanged or skip-worktree
    submodules: list[str]


class Commit(NamedTuple):
    parents: int
    message: str  # without its trailers


class Folders(NamedTuple):
    """They differ in a linked worktree."""

    own: Path
    shared: Path


def own_environment() -> dict[str, str]:
    """This process's, less what would keep git from finding the repository that it is run in."""
    return {key: value for key, value in os.environ.items() if key not in _REDIRECTING}


def run(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    allow: int = 0,
    index: str | None = None,
    settings: Iterable[str] = (),
) -> bytes:
    """Git's output. `allow` is an exit code that is no failure."""
    environment = own_environment()
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_LITERAL_PATHSPECS="1", GIT_NO_LAZY_FETCH="1")
    environment["GIT_FLUSH"] = "0"  # or it writes each line by itself
    if index:
        environment["GIT_INDEX_FILE"] = os.path.abspath(index)
    options = (part for setting in (*_SETTINGS, *settings) for part in ("-c", setting))
    command = ["git", "-C", os.fspath(root), *options, *arguments]
    try:
        line = command_lines.of_program(command, outside=root)
        done = subprocess.run(line, env=environment, input=stdin, capture_output=True)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if done.returncode not in (0, allow):
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def meanwhile(query: Callable[..., _T], *arguments: object) -> Callable[[], _T]:
    """Start one of the queries below. The result waits for its answer."""
    answers: list[_T] = []
    errors: list[BaseException] = []

    def ask() -> None:
        try:
            answers.append(query(*arguments))
        except BaseException as error:
            errors.append(error)

    def answer() -> _T:
        thread.join()
        if errors:
            raise errors[0]
        return answers[0]

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    return answer


def refusal(root: Path) -> str | None:
    """Why git cannot work in a repository, as when it is missing or distrusts the owner."""
    try:
        run(root, "rev-parse", "--git-dir")
    except GitError as error:
        return str(error)
    return None


def is_usable(root: Path) -> bool:
    return location.is_repository(root) and not refusal(root)


def status(root: Path) -> Status:
    output = run(
        root,
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
        *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"),
        settings=_NO_LFS,
    )
    commit = None
    paths: dict[str, list[str]] = {kind: [] for kind in _FIELDS_BEFORE_PATH}
    for line in split_names(output):
        if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
            commit = line.split()[2]
        elif line[0] in paths:
            paths[line[0]].append(line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1])
    return Status(commit, paths["1"] + paths["u"], paths["?"], paths["!"])


def tree_of(root: Path, revision: str) -> str | None:
    """The tree id of a revision, or None if git does not have it."""
    return _resolved(root, f"{revision}^{{tree}}")


def commit_of(root: Path, revision: str) -> str | None:
    return _resolved(root, f"{revision}^{{commit}}")


def head(root: Path) -> str | None:
    return _resolved(root, "HEAD")


def merge_base(root: Path, commit: str, other: str = "HEAD") -> str | None:
    """Where `other` branched off from that commit's history."""
    return run(root, "merge-base", commit, other, allow=1).decode().strip() or None


def is_shallow(root: Path) -> bool:
    return run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def is_partial(root: Path) -> bool:
    """Whether the clone was made with `--filter`, so that it lacks objects."""
    pattern = r"^remote\..*\.promisor$|^extensions\.partialclone$"
    return bool(run(root, "config", "--get-regexp", pattern, allow=1))


def commits_since(root: Path, commit: str) -> list[Commit]:
    """Those that HEAD has and `commit` lacks, oldest first."""
    output = run(
        root,
        *("log", "-z", "--reverse", "--no-show-signature", "--encoding=UTF-8"),
        *("--format=%P%x00%B%x00%(trailers)", f"{commit}..HEAD", "--"),
    )
    fields = [field.strip() for field in output.decode(errors="replace").split("\0")[:-1]]
    return [
        Commit(len(parents.split()), message.removesuffix(trailers).strip())
        for parents, message, trailers in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    ]


def drafted_message(root: Path, draft: bytes) -> str:
    """What a commit-msg hook is given, less git's comments, a verbose diff and the trailers."""
    draft = run(root, "stripspace", "--strip-comments", stdin=re.split(_SCISSORS, draft)[0])
    has_trailers = run(root, "interpret-trailers", "--parse", "--no-divider", stdin=draft)
    message = draft.decode(errors="replace").strip()
    return message.rpartition("\n\n")[0] if has_trailers else message


def staged(root: Path) -> dict[str, TreeEntry | None]:
    """What the next commit changes, with None for a file that it deletes."""
    arguments = ("diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev")
    fields = split_names(run(root, *arguments, index=_commit_index()))
    found = {path: facts.split() for facts, path in zip(fields[::2], fields[1::2], strict=True)}
    sizes = _sizes(root, (facts[3] for facts in found.values()))
    return {
        path: TreeEntry(int(mode, 8), blob, size) if int(mode, 8) else None
        for (path, (_, mode, _, blob, _)), size in zip(found.items(), sizes, strict=True)
    }


def staged_lines(root: Path, path: str) -> list[range]:
    """The lines that the next commit writes in a file. For a deletion, those on either side."""
    arguments = (
        "diff",
        "--cached",
        "-U0",
        "--text",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
    )
    output = run(root, *arguments, "--", path, index=_commit_index())
    hunks = ((int(start), int(size or 1)) for start, size in re.findall(_HUNK, output))
    return [range(start, start + (size or 2)) for start, size in hunks]


def folders(root: Path) -> Folders:
    if (root / ".git").is_dir():
        return Folders(root / ".git", root / ".git")
    # As gitrepository-layout(5) has it. Asking git would take another process in every hook.
    try:
        own = root / _line_in(root / ".git").removeprefix("gitdir: ")
        is_linked = (own / "commondir").exists()
        return Folders(own, own / _line_in(own / "commondir") if is_linked else own)
    except OSError as error:
        raise GitError(f"cannot read {error.filename}: {error.strerror}") from error


def is_linked_worktree(folder: Path) -> bool:
    """A submodule has a `.git` file too, but no repository that it shares."""
    with suppress(GitError):
        return os.path.isfile(folder / ".git") and len(set(folders(folder))) == 2
    return False


def share_repository(one: Path, other: Path) -> bool:
    with suppress(GitError, OSError):
        return os.path.samefile(folders(one).shared, folders(other).shared)
    return False


def indexed_at(root: Path) -> int:
    """When git last wrote its index, which it does after the files."""
    return written_at(folders(root).own / "index")


def written_at(file: Path) -> int:
    try:
        return os.stat(file).st_mtime_ns
    except OSError:
        return 0


def entries(root: Path, tree: str, paths: Collection[str] | None = None) -> dict[str, TreeEntry]:
    """The files and submodules of a tree: all, or at least those among `paths`."""
    if paths is not None and not paths:
        return {}
    if paths and len(paths) > MAX_PATH_ARGUMENTS:
        return entries_among(root, listing(root, tree), paths)
    return entries_in(listing(root, tree, "-l", "--", *(paths or ())))


def listing(root: Path, tree: str, *options: str) -> bytes:
    """All of a tree, for `entries_in`. With `-l` it has sizes, for which git opens every blob."""
    return run(root, "ls-tree", "-r", "-z", tree, *options)


def entries_in(listing: bytes) -> dict[str, TreeEntry]:
    found = {}
    for line in split_names(listing):
        facts, _, path = line.partition("\t")
        mode, _, blob, *size = facts.split()
        found[path] = TreeEntry(int(mode, 8), blob, _size(size[0]) if size else -1)
    return found


def entries_among(root: Path, listing: bytes, paths: Iterable[str]) -> dict[str, TreeEntry]:
    """These files of a listing, each with its size if git still has it."""
    listed = entries_in(listing)
    found = {path: listed[path] for path in paths if path in listed}
    sizes = _sizes(root, (entry.blob for entry in found.values()))
    return {p: e._replace(size=size) for (p, e), size in zip(found.items(), sizes, strict=True)}


def blobs(root: Path, ids: Iterable[str]) -> dict[str, bytes]:
    """The contents of those blobs that git still has."""
    request = "".join(f"{blob}\n" for blob in ids).encode()
    output = run(root, "cat-file", "--batch", stdin=request) if request else b""
    found, position = {}, 0
    while position < len(output):
        end = output.index(b"\n", position)
        blob, _, *size = output[position:end].decode().split()
        position = end + 1
        if size:
            found[blob] = output[position : position + int(size[0])]
            position += int(size[0]) + 1
    return found


def checked_out(root: Path, blob: str, path: str) -> bytes:
    """A blob as a checkout to `path` would write it."""
    return run(root, "cat-file", "--filters", f"--path={path}", blob)


def is_blob(data: bytes | None, blob: str | None) -> bool:
    """Whether git would store these bytes under this id. None is an absent file."""
    if data is None or blob is None:
        return data is None and blob is None
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == blob


def differences(root: Path, old_tree: str, new_tree: str) -> list[str]:
    arguments = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", old_tree, new_tree)
    return split_names(run(root, *arguments))


def tracked(root: Path) -> list[str]:
    return split_names(run(root, "ls-files", "-z"))


def index(root: Path, since: int | None) -> Index:
    """`since` is in seconds. Without it, every file counts as written."""
    if since is None:
        lines = written = split_names(run(root, "ls-files", "-s", "-v", "-z"))
    else:
        # Five lines of what git knows about a file follow its name. The first has the change time.
        first, *rest = os.fsdecode(run(root, "ls-files", "-s", "-v", "-z", "--debug")).split("\0")
        if not all(part.startswith("  ctime: ") and part.count("\n") >= 5 for part in rest[-1:]):
            return index(root, None)  # Git does not promise this form.
        lines = [first, *(part.split("\n", 5)[5] for part in rest)][:-1]
        pairs = zip(lines, rest, strict=True)
        if os.name == "nt":  # There it is the creation time, so the write time has to do.
            pairs = zip(lines, [facts.partition("\n")[2] for facts in rest], strict=True)
        times = ((line, int(facts[9 : facts.index(":", 9)])) for line, facts in pairs)
        # After a reset git may have no time or size, and would not notice new line ends.
        written = [line for line, at in times if at >= since or (at == 0 and line[0] == "H")]

    def paths(chosen: Iterable[str]) -> list[str]:
        return [line.partition("\t")[2] for line in chosen]

    submodule = f"{SUBMODULE:o}"
    return Index(
        paths(written),
        paths(line for line in lines if line[0] == "S" or line[0].islower()),
        paths(line for line in lines if line.startswith(submodule, 2)),
    )


def filtered(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that a checkout may rewrite in other ways than their line ends."""
    request = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = split_names(
        run(root, "check-attr", "-z", "--stdin", "-a", stdin=request) if request else b""
    )
    answers = zip(fields[0::3], fields[1::3], fields[2::3], strict=True)
    return {path for path, name, value in answers if name in _REWRITING and value != "unset"}


def exclude_file(root: Path) -> Path:
    """The repository's personal ignore rules."""
    return root / os.fsdecode(run(root, "rev-parse", "--git-path", "info/exclude")).rstrip("\n")


def search(root: Path, text: str) -> list[str]:
    """The text files, tracked or not, that contain `text`."""
    return split_names(
        run(root, "grep", "-l", "-z", "-I", "-F", "--untracked", "-e", text, allow=1)
    )


def _sizes(root: Path, blobs: Iterable[str]) -> list[int]:
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    output = run(root, "cat-file", "--batch-check=%(objectsize)", stdin=request)
    return list(map(_size, output.decode().splitlines()))


def _size(text: str) -> int:
    return int(text) if text.isdigit() else -1


def _line_in(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")


def _commit_index() -> str | None:
    """`git commit -a` and `git commit PATH` give their hooks a temporary index."""
    return os.environ.get("GIT_INDEX_FILE")


def _resolved(root: Path, name: str) -> str | None:
    arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", name)
    return run(root, *arguments, allow=1).decode().strip() or None


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
