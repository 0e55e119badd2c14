"""What import-linter cannot see."""

import re
from pathlib import Path

import undrift

SQL = re.compile(r"\b(SELECT .* FROM|INSERT .*INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA \w+)\b")


def test_all_sql_is_in_the_store():
    package = Path(undrift.__file__).parent / "workspace"
    with_sql = {f.parent for f in package.rglob("*.py") if SQL.search(f.read_text("utf-8"))}
    assert with_sql == {package / "store"}
