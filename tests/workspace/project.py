"""A sample project on disk, with edits whose verdict is beyond doubt."""

import json
import subprocess
import sys

from tests.packaging.needs import program

REQUEST = "Fix apply_discount to use percent as a percentage"
PRICING = """\
def apply_discount(price, percent):
    return price - percent


def shipping_cost(weight):
    base = 4.50
    return base * weight


def tax(amount):
    rate = 0.20
    return amount * rate
"""
FIX = ("price - percent", "price * (1 - percent / 100)")
DRIFT = ("4.50", "5.40")
MORE_DRIFT = ("0.20", "0.25")
FIXED = PRICING.replace(*FIX)


class Project:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, *, with_git):
        project = cls(root)
        project.write("pricing.py", PRICING)
        project.write("docs/notes.txt", "Opening hours\nMonday to Friday\n")
        if with_git:
            project.git("init", "-q")
            project.commit()
        return project

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path="pricing.py"):
        return (self.root / path).read_bytes().decode()

    def edit(self, *replacements, path="pricing.py"):
        text = self.read(path)
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        self.write(path, text)

    def git(self, *arguments):
        return subprocess.run(
            [program("git"), *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def undrift(self, *arguments, code=0, folder=".", **options):
        """Run the command as a process, and check its exit code."""
        done = subprocess.run(
            [sys.executable, "-P", "-m", "undrift", *arguments],
            cwd=self.root / folder,
            capture_output=True,
            encoding="utf-8",
            **options,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def check(self, *arguments, code):
        return json.loads(self.undrift("check", "--format", "json", *arguments, code=code).stdout)
