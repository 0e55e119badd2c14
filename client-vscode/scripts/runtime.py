"""Builds the Python that a self-contained extension carries: `runtime.py TARGET`.

It prints a folder that holds `python.tar.gz`, with undrift's dependencies but not undrift, and
`licenses/`. The folder is used again until this script or the dependencies change.
It needs micromamba, on Linux or macOS. It is an archive because a .vsix cannot hold links.
"""

import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

EXTENSION = Path(__file__).resolve().parent.parent
CACHE = EXTENSION / "runtimes"
PYTHON = "3.13"


@dataclass(frozen=True)
class Target:
    conda: str
    wheels: str
    site_packages: str


TARGETS = {
    "linux-x64": Target("linux-64", "x86_64-manylinux_2_28", f"lib/python{PYTHON}/site-packages"),
    "darwin-arm64": Target(
        "osx-arm64", "aarch64-apple-darwin", f"lib/python{PYTHON}/site-packages"
    ),
    "win32-x64": Target("win-64", "x86_64-pc-windows-msvc", "Lib/site-packages"),
}
# Packages are chosen for the oldest systems that VS Code runs on, and not for this one.
OLDEST_SYSTEMS = {
    "CONDA_OVERRIDE_GLIBC": "2.28",
    "CONDA_OVERRIDE_OSX": "11.0",
    "MACOSX_DEPLOYMENT_TARGET": "11.0",
}

# Build tools, terminal and window libraries, and what the system has. Python is linked statically.
UNUSED_PACKAGES = re.compile(
    r"pip|ld_impl.*|zstd|libgcc|libgomp|_openmp_mutex|vcomp14|libpython"
    r"|tk|ncurses|readline|tzdata|ca-certificates|ucrt"
)
USED_FILES = re.compile(
    r"bin/python(3\.\d\d)?|lib/lib(?!python)[^/]+\.(so[.\d]*|dylib)|lib/python3\.\d\d/.+\.(py|so)"
    r"|python\.exe|(python|vcruntime|zlib)\w*\.dll|DLLs/.+\.pyd|Lib/.+\.py"
    r"|Library/bin/(?!vc|msvc|concrt).+\.dll"
)
UNUSED_MODULES = re.compile(
    r"/(test|idlelib|tkinter|turtledemo|ensurepip|venv|pydoc_data|curses|config-[^/]+)/"
    r"|/(_\w*test|xx|_tkinter|_curses|readline\.)[^/]*(so|pyd)$"
)

# Older hooks name the `undrift` program of whichever environment is in use, so this one has it too.
# A console script would hold a path of this machine. These find Python from where they lie.
POSIX_PROGRAM = '#!/bin/sh\nexec "${0%/*}/python" -I -m undrift "$@"\n'
WINDOWS_SHEBANG = b"#!<launcher_dir>\\python.exe -I\n"
WINDOWS_MAIN = "import undrift.__main__\n"


def main(name: str) -> None:
    project = tomllib.loads((EXTENSION.parent / "pyproject.toml").read_text("utf-8"))["project"]
    recipe = Path(__file__).read_bytes() + repr(project["dependencies"]).encode()
    folder = CACHE / name / hashlib.sha256(recipe).hexdigest()[:12]
    if not folder.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.parent.mkdir(parents=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            build(TARGETS[name], project["dependencies"], Path(scratch)).rename(folder)
    print(folder)


def build(target: Target, dependencies: list[str], scratch: Path) -> Path:
    tree, result = scratch / "tree", scratch / "result"
    licenses = Licenses(result / "licenses")
    conda_create(scratch / "conda", "--platform", target.conda, f"python={PYTHON}")
    for record in sorted((scratch / "conda/conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        unpacked = Path(package["link"]["source"])
        if not UNUSED_PACKAGES.fullmatch(package["name"]) and copy_package(unpacked, tree):
            licenses.add_conda(package, unpacked)

    # pip would judge markers such as `sys_platform == 'linux'` by this machine.
    conda_create(scratch / "tools", "uv")
    install = [str(scratch / "tools/bin/uv"), "pip", "install", "--quiet", "--only-binary=:all:"]
    install += [f"--python={sys.executable}", f"--python-version={PYTHON}"]
    install += [f"--python-platform={target.wheels}", "--link-mode=copy", "--target"]
    site_packages = tree / target.site_packages
    run(*install, site_packages, *dependencies)
    shutil.rmtree(site_packages / "bin")  # scripts that name this machine's Python
    licenses.add_wheels(site_packages)

    if (tree / "python.exe").exists():
        arrange_as_venv(tree)
        run(*install, scratch / "distlib", "distlib")
        licenses.add_wheels(scratch / "distlib")
        write_windows_program(tree / "Scripts/undrift.exe", scratch / "distlib/distlib/t64.exe")
    else:
        (tree / "bin/undrift").write_text(POSIX_PROGRAM)
        (tree / "bin/undrift").chmod(0o755)

    with tarfile.open(result / "python.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(tree, ".", filter=without_owner)
    return result


def conda_create(prefix: Path, *arguments: str) -> None:
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *arguments)


def run(*command: str | Path) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"A self-contained extension is built with {command[0]}, which is not on PATH")
    subprocess.run(command, env=os.environ | OLDEST_SYSTEMS, stdout=sys.stderr, check=True)


def copy_package(unpacked: Path, tree: Path) -> bool:
    """Copies the files that undrift uses, and says whether there were any.

    They come from the unpacked package, and not from the environment. Installing writes the
    environment's path into programs, and macOS kills one that no longer matches its signature.
    """
    used = [
        file
        for file in json.loads((unpacked / "info/paths.json").read_bytes())["paths"]
        if USED_FILES.fullmatch(file["_path"]) and not UNUSED_MODULES.search(file["_path"])
    ]
    for file in used:
        copy = tree / file["_path"]
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(unpacked / file["_path"], copy, follow_symlinks=False)
        if (
            not copy.is_symlink()
            and hashlib.sha256(copy.read_bytes()).hexdigest() != file["sha256"]
        ):
            sys.exit(f"{unpacked / file['_path']} was changed: run `micromamba clean --all`")
    return bool(used)


def arrange_as_venv(tree: Path) -> None:
    """Hooks name Scripts/python.exe. Python finds Lib above it, and DLLs beside its modules."""
    (tree / "Scripts").mkdir()
    for file in [*tree.glob("*.exe"), *tree.glob("*.dll")]:
        file.rename(tree / "Scripts" / file.name)
    for file in [*tree.glob("Library/bin/*")]:
        file.rename(tree / "DLLs" / file.name)
    shutil.rmtree(tree / "Library")


def write_windows_program(program: Path, launcher: Path) -> None:
    """As pip makes them: distlib's launcher, a shebang line, and a zip file for Python to run."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", WINDOWS_MAIN)
    program.write_bytes(launcher.read_bytes() + WINDOWS_SHEBANG + script.getvalue())


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


class Licenses:
    """A folder of licence texts for each package, and an index of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True)

    def add_conda(self, package: dict[str, str], unpacked: Path) -> None:
        self._index(package["name"], package["version"], package["license"])
        if (unpacked / "info/licenses").exists():  # SQLite, in the public domain, has none
            shutil.copytree(unpacked / "info/licenses", self._folder / package["name"])

    def add_wheels(self, site_packages: Path) -> None:
        for info in sorted(site_packages.glob("*.dist-info")):
            fields = metadata.Distribution.at(info).metadata
            terms = fields.get("License-Expression") or fields.get("License") or "see its text"
            self._index(fields["Name"], fields["Version"], terms.splitlines()[0])
            texts = [*info.glob("licenses/**/*"), *info.glob("LICEN*"), *info.glob("COPYING*")]
            for text in filter(Path.is_file, texts):
                copy = self._folder / fields["Name"] / text.relative_to(info)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(text, copy)

    def _index(self, name: str, version: str, terms: str) -> None:
        with (self._folder / "index.txt").open("a", encoding="utf-8") as index:
            print(f"{name} {version}: {terms}", file=index)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one target: {', '.join(TARGETS)}")
    main(sys.argv[1])
