"""A revert leaves files that work, takes along what it needs, and otherwise says why not."""

import subprocess
import sys

import pytest

from tests.faults.harness import command, succeed, view
from tests.workspace.project import DRIFT, FIX, FIXED, REQUEST, Project

TOTAL = "def total(items):\n    return sum(items)\n"
DUMP = "def dump(items):\n    return json.dumps(items)\n"
SLUGIFY = "def slugify(text):\n    return text.lower()\n"


@pytest.fixture
def shop(tmp_path):
    return Project.create(tmp_path / "shop", with_git=False)


def play(shop, request, **files):
    succeed(shop, "start", request)
    for name, text in files.items():
        shop.write(f"{name}.py", text)
    succeed(shop, "stop")


def id_of(shop, text):
    """The change whose text has this, whatever the verdict on it."""
    summary = view(shop).summary
    return next(e.id for e in (*summary.findings, *summary.explained) if text in e.old + e.new)


def run_python(shop, code):
    subprocess.run([sys.executable, "-B", "-c", code], cwd=shop.root, check=True)


def test_a_function_comes_back_with_its_import(shop):
    original = f"import json\n\n\n{TOTAL}\n\n{DUMP}"
    shop.write("cart.py", original)
    play(
        shop,
        "Make total use math.fsum",
        cart="import math\n\n\n" + TOTAL.replace("sum", "math.fsum"),
    )

    said = succeed(shop, "revert", id_of(shop, "def dump"))

    assert "Took along" in said
    run_python(shop, "import cart; assert (cart.dump([1]), cart.total([1])) == ('[1]', 1.0)")
    succeed(shop, "rewind", "1")
    assert shop.read("cart.py") == original


def test_a_function_comes_back_with_the_lost_one_that_it_calls(shop):
    kept, mean = (
        "def size(items):\n    return 0\n",
        "def mean(items):\n    return total(items) / 2\n",
    )
    shop.write("cart.py", f"{TOTAL}\n\n{kept}\n\n{mean}")
    play(shop, "Make size return 7", cart=kept.replace("0", "7"))

    said = succeed(shop, "revert", id_of(shop, "def mean"))

    assert said.count("Reverted") == 2
    run_python(shop, "import cart; assert (cart.mean([4]), cart.size([])) == (2, 7)")


def test_a_requested_rename_is_not_taken_along(shop):
    size = "def size(items):\n    return len(items)\n"
    shop.write("cart.py", f"{TOTAL}\n\n{size}\n\ndef mean(items):\n    return total(items) / 2\n")
    renamed = f"{TOTAL.replace('total', 'subtotal')}\n\n{size}"
    play(shop, "Rename total to subtotal", cart=renamed)

    done = command(shop, "revert", id_of(shop, "def mean"))

    assert (done.code, shop.read("cart.py")) == (1, renamed)
    assert "in cart.py, `total` would not be defined" in done.text


@pytest.mark.parametrize("is_users", [False, True])
def test_what_later_work_uses_goes_only_by_force(shop, is_users):
    shop.write("cart.py", TOTAL)
    play(shop, "Explain the code", cart=f"{TOTAL}\n\n{SLUGIFY}")
    page = "from cart import slugify\n\nHOME = slugify('Home')\n"
    shop.write("page.py", page) if is_users else play(shop, "Add page.py", page=page)
    name = id_of(shop, "def slugify")

    assert "in page.py, `slugify` would not be defined" in command(shop, "revert", name).text
    command(shop, "revert", "--all")
    assert command(shop, "rewind", "1", "--dry-run").code == is_users
    run_python(shop, "import page")
    succeed(shop, "revert", name, "--force")
    assert shop.read("cart.py") == TOTAL


def test_a_dry_run_shows_the_diff_and_the_revert_says_what_it_did(shop):
    shop.write("pricing.py", f'PASSWORD = "open sesame"\n{shop.read()}')
    succeed(shop, "start", REQUEST)
    shop.edit(FIX, DRIFT, ("sesame", "barley"))
    succeed(shop, "stop")
    drifted = shop.read()

    said = succeed(shop, "revert", "--all", "--dry-run")

    assert "--- a/pricing.py\n+++ b/pricing.py\n@@ -1," in said
    assert "\n-    base = 5.40\n+    base = 4.50\n" in said
    assert "sesame" not in said.partition("---")[2]
    assert (shop.read(), view(shop).can_undo) == (drifted, False)
    assert "That changed pricing.py." in succeed(shop, "revert", "--all")
    assert shop.read().endswith(FIXED)
