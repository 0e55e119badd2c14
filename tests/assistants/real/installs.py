"""Private, pinned installs of the assistants' CLIs, in the user's cache folder.

UNDRIFT_ASSISTANTS chooses which are installed and tested: `all`, or names joined by commas.
"""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CHOICE = "UNDRIFT_ASSISTANTS"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "undrift-ci/assistants")


@dataclass(frozen=True)
class Install:
    package: str
    version: str
    script: str

    @property
    def folder(self):
        return CACHE / f"{self.package.split('/')[-1]}-{self.version}"

    @property
    def stamp(self):
        return self.folder / "ready"

    @property
    def command(self):
        script = self.folder / "node_modules" / self.package / self.script
        return [shutil.which("node"), str(script)] if script.suffix else [str(script)]

    def fill(self):
        print(f"== Installing {self.package} {self.version} in {self.folder}", flush=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        # No install scripts, since one could start the assistant outside its namespace.
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        pinned = f"{self.package}@{self.version}"
        subprocess.run([*npm, "--prefix", self.folder, pinned], check=True)
        self.stamp.touch()


PROCESSOR = "arm64" if platform.machine() == "aarch64" else "x64"
INSTALLS = {
    "claude-code": Install("@anthropic-ai/claude-code", "2.1.358", "cli-wrapper.cjs"),
    "codex": Install("@openai/codex", "0.177.3", "bin/codex.js"),
    "gemini-cli": Install("@google/gemini-cli", "0.72.0", "bundle/gemini.js"),
    "copilot": Install("@github/copilot", "1.0.102", "npm-loader.js"),
    # `opencode-ai` holds only an install script, which fetches this.
    "opencode": Install(f"opencode-linux-{PROCESSOR}", "1.19.5", "bin/opencode"),
    "qwen-code": Install("@qwen-code/qwen-code", "0.24.4", "cli-entry.js"),
    "droid": Install(f"@factory/cli-linux-{PROCESSOR}", "0.225.2", "bin/droid"),
}


def chosen():
    choice = os.environ.get(CHOICE, "")
    names = list(INSTALLS) if choice == "all" else [name for name in choice.split(",") if name]
    if unknown := [name for name in names if name not in INSTALLS]:
        sys.exit(f"{CHOICE} takes all, or some of {', '.join(INSTALLS)}, and not {unknown[0]}")
    return names


if __name__ == "__main__":
    for name in chosen():
        if not INSTALLS[name].stamp.exists():
            INSTALLS[name].fill()
