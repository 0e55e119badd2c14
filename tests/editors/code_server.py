"""Runs the packaged extension in code-server, and a browser that can reach nothing else."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.packaging import needs
from tests.run import LINUX_VSIX, TARGETS, VSIX

START_TIMEOUT_SECONDS = 120
HIDDEN_PROGRAMS = re.compile("python|pip|undrift")
SETTINGS = {
    "files.autoSave": "off",  # code-server's default would hide faults with unsaved buffers
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "extensions.autoUpdate": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
}
SERVER_FLAGS = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
    "--disable-getting-started-override",
    "--disable-workspace-trust",
    "--ignore-last-opened",
]
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass(frozen=True)
class Editor:
    url: str
    browser: Browser
    environment: dict
    data: Path  # VS Code's user data folder
    bin: Path  # first on the editor's PATH, which has no undrift, and a Python only if needed
    storage: Path  # the extension's global storage
    install: Callable[[Path], None]  # installs a .vsix, or updates to it


@contextmanager
def running_editor(home, package=LINUX_VSIX if TARGETS else VSIX):
    code_server, chromium = Path(needs.program("code-server")), needs.program("chromium")
    data, bin_folder = home / "data", home / "bin"
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(SETTINGS))
    # An assistant on this machine's PATH would bring up the offer, which has a test of its own.
    storage = data / "User/globalStorage/undrift.undrift"
    storage.mkdir(parents=True)
    (storage / "offered").touch()
    bin_folder.mkdir()
    if package != LINUX_VSIX:
        (bin_folder / "python3").symlink_to(Path(sys.executable).resolve())
    # conda-forge's launcher takes the first `node` on PATH, and needs the one beside it.
    _link_programs([code_server.parent, *os.get_exec_path()], home / "programs")
    environment = {
        **needs.offline_environment(home),
        "PATH": f"{bin_folder}{os.pathsep}{home / 'programs'}",
        "SHELL": "/bin/sh",
        "EXTENSIONS_GALLERY": "{}",
    }
    # Extensions get their variables from a login shell, and /etc/profile resets PATH.
    (home / ".profile").write_text(f"export PATH={shlex.quote(environment['PATH'])}\n")
    command = [code_server, "--user-data-dir", data, "--extensions-dir", home / "extensions"]

    def install(package):
        copy = shutil.copy(needs.prepared(package), home / "package.vsix")
        subprocess.run(
            [*inside, *command, "--install-extension", copy], env=environment, check=True
        )

    with ExitStack() as stack:
        inside = stack.enter_context(_loopback_only())
        install(package)
        url = stack.enter_context(_serving([*inside, *command, *SERVER_FLAGS], environment))
        # Playwright talks to the browser over pipes, so the tests can stay outside.
        launcher = home / "chromium"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*inside, chromium])} "$@"\n')
        launcher.chmod(0o755)
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=launcher, args=BROWSER_FLAGS)
        stack.callback(browser.close)
        yield Editor(url, browser, environment, data, bin_folder, storage, install)


def _link_programs(path, links):
    """Fills `links` with the programs on `path`, less those that a user need not have."""
    links.mkdir()
    for folder in map(Path, path):
        for program in folder.absolute().glob("*"):
            link = links / program.name
            if not HIDDEN_PROGRAMS.match(program.name) and not link.is_symlink():
                link.symlink_to(program)


@contextmanager
def _loopback_only():
    """A command prefix that enters a new network namespace, or none where that is not allowed."""
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])):
        yield []
        return
    hold = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        is_up = holder.stdout.readline()
        yield [shutil.which("nsenter"), f"--net=/proc/{holder.pid}/ns/net"] if is_up else []


@contextmanager
def _serving(command, environment):
    url = Future()

    def read_output():
        for line in server.stdout:
            print(line, end="")
            if found := re.search(r"HTTP server listening on (\S+)", line):
                url.set_result(found[1])
        if not url.done():
            url.set_exception(RuntimeError("code-server ended before it listened"))

    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as server:
        reader = threading.Thread(target=read_output, daemon=True)
        reader.start()
        try:
            yield url.result(START_TIMEOUT_SECONDS)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            reader.join(START_TIMEOUT_SECONDS)
